"""Design: palette, type, icons, layouts, the places of the user's images, and custom sections."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel, Field

from langgraph_app.article.findings import Finding
from langgraph_app.article.outputs import Revision
from langgraph_app.checks.claims import MEANING
from langgraph_app.checks.language import name_of
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.pages.checks.custom import Approved, custom_faults, root_id
from langgraph_app.pages.checks.gate import custom_copy_faults
from langgraph_app.pages.checks.invention import GIVEN_REQUIRES, given_facts
from langgraph_app.pages.page import (
    LAYOUTS,
    Custom,
    PagePicture,
    PageSection,
    Palette,
    Theme,
    Typeface,
)
from langgraph_app.pages.state import Copy, Design, PageSlot, PageState, Strategy
from langgraph_app.pages.theme import (
    DEFAULT_ICON,
    SCHEMES,
    SUITS,
    contrast_problems,
    emblems_for,
    icons_for,
    offered_icons,
    palette_named,
    palettes_for,
)
from langgraph_app.prompts.loader import render_prompt

CONTRACT = Contract(
    name="design",
    owner="production",
    purpose="Choose palette, type, icons and layouts, place images, and propose custom sections.",
    kind="model",
    role="planner",
    requires={**GIVEN_REQUIRES, "strategy": Strategy, "slots": tuple[PageSlot, ...], "copy": Copy},
    may_read={"revision": Revision, "design": Design},
    writes={"design": Design},
    tools=(MEANING.name,),
    next_steps=("assembly",),
    budget=Budget(seconds=600, calls=120, tokens=400_000),
)
_HEX = re.compile(r"#[0-9a-fA-F]{6}\b")
_WITH_ICONS = ("offer", "features")
"""The kinds whose items each have an icon."""


class Look(BaseModel):
    id: str
    layout: str
    icons: list[str] = []
    images: list[int] = []


class CustomReply(BaseModel):
    html: str = Field(max_length=50_000)
    css: str = Field(max_length=50_000)
    dependencies: list[str] = Field(max_length=10)


class DesignReply(BaseModel):
    palette: str = ""
    typeface: Typeface = "modern"
    emblem: str = ""
    hero: str = ""
    looks: list[Look] = []


@stage(CONTRACT)
async def design(state: PageState, ports: Ports) -> None:
    assert state.copy
    sections = list(state.design.sections if state.design else state.copy.sections)
    places = [state.revision.named_section] if state.revision else list(range(len(sections)))
    written = [state.copy.sections[n] for n in places]
    pictures = [image.picture() for image in state.brief.images]
    if state.revision:
        pictures = list(sections[state.revision.named_section].pictures)
    choose = _ask_small_model if ports.small_model else _ask_for_design
    jobs = (_custom_section(state, n, sections[n].custom, ports) for n in places)
    reply, *customs = await all_of([choose(state, written, pictures, ports), *jobs])
    assert isinstance(reply, DesignReply)
    for n, section, look, custom in zip(places, written, reply.looks, customs, strict=True):
        sections[n] = _with_look(section, look, pictures).model_copy(update={"custom": custom})
    theme, notes = (
        (state.design.theme, state.design.notes) if state.design else _theme(state, reply)
    )
    made = Design(theme=theme, sections=tuple(sections), made_from=state.copy.digest(), notes=notes)
    write_stage_output(state, "design", made)


async def _custom_section(
    state: PageState, n: int, earlier: Custom | None, ports: Ports
) -> Custom | None:
    assert state.slots and state.copy
    if state.slots[n].kind != "custom":
        return None
    instruction = state.revision.instruction if state.revision else ""
    slot, given = state.slots[n], given_facts(state, ports)
    parent = CustomReply.model_validate(earlier.model_dump()) if earlier else None
    prompt = render_prompt(
        "page_design",
        "custom",
        root=root_id(slot.id),
        purpose=slot.purpose,
        heading=state.copy.sections[n].heading,
        facts=given.evidence,
        language=name_of(given.language),
        domains=state.brief.domains,
        earlier=parent and parent.model_dump_json(),
        instruction=instruction,
    )

    def audit(reply: CustomReply) -> Iterator[Fault]:
        custom = Custom(**reply.model_dump())
        faults = custom_faults(custom, slot.id, Approved(state.brief.domains))
        yield from faults or custom_copy_faults(custom, given)

    reply = await ports.ask(Ask(prompt, CustomReply, slot.id, 600, audit=audit, parent=parent))
    return Custom(**reply.model_dump())


async def _ask_for_design(
    state: PageState, sections: Sequence[PageSection], pictures: Sequence[PagePicture], ports: Ports
) -> DesignReply:
    assert state.inventory and state.strategy
    prompt = render_prompt(
        "page_design",
        "looks",
        strategy=state.strategy,
        wishes=[state.revision.instruction] if state.revision else state.inventory.wishes,
        earlier=state.design
        and state.revision
        and state.design.sections[state.revision.named_section],
        palettes=SUITS,
        icons=list(offered_icons()),
        sections=sections,
        layouts=LAYOUTS,
        iconic=_WITH_ICONS,
        pictures=pictures,
    )
    options = {} if state.design else {"palette": list(SUITS), "emblem": list(offered_icons())}
    narrow = {name: {"enum": names} for name, names in options.items()}
    unasked = ("hero", *(("palette", "typeface", "emblem") if state.design else ()))

    def audit(reply: DesignReply) -> Iterator[Fault]:
        yield from _option_faults(reply, options)
        yield from _look_faults(reply.looks, sections, pictures)

    words = 40 + sum(20 + 4 * len(section.items) for section in sections) + 20 * len(pictures)
    return await ports.ask(
        Ask(prompt, DesignReply, "looks", words, narrow | dict.fromkeys(unasked), audit)
    )


async def _ask_small_model(
    state: PageState, sections: Sequence[PageSection], pictures: Sequence[PagePicture], ports: Ports
) -> DesignReply:
    """Offer only what suits the trade, since a small model takes the first of many options."""
    assert state.inventory and state.strategy
    if state.design and state.revision:
        earlier = state.design.sections[state.revision.named_section].layout
        return DesignReply(looks=_default_looks(sections, pictures, {sections[0].id: earlier}))
    # Later sentences mislead: a firm that moves pianos is not in music.
    trade = state.inventory.facts[state.inventory.on("offer")[0]].text
    by_trade = palettes_for(f"{trade} {state.strategy.name}") or list(SUITS)
    suited = palettes_for(" ".join(state.inventory.wishes)) or by_trade
    options: dict[str, list[str]] = {
        "palette": suited,
        "emblem": emblems_for(trade, state.strategy.name),
        "typeface": list(dict.fromkeys(SCHEMES[name].typeface for name in by_trade)),
        "hero": list(dict.fromkeys(SCHEMES[name].hero_layout for name in by_trade)),
    }
    prompt = render_prompt(
        "page_design",
        "theme",
        trade=trade,
        tone=state.strategy.tone,
        palettes={name: SUITS[name] for name in suited},
    )
    narrow = {name: {"enum": names} for name, names in options.items()} | {"looks": None}
    reply = await ports.ask(
        Ask(prompt, DesignReply, "theme", 40, narrow, lambda r: _option_faults(r, options))
    )
    return reply.model_copy(
        update={"looks": _default_looks(sections, pictures, {"hero": reply.hero})}
    )


def _option_faults(reply: DesignReply, options: dict[str, list[str]]) -> Iterator[Fault]:
    for field, names in options.items():
        if getattr(reply, field) not in names:
            yield Fault("design", f"Choose the {field} from those listed.", (field,))


def _theme(state: PageState, reply: DesignReply) -> tuple[Theme, tuple[Finding, ...]]:
    palette, notes = _with_brand_colour(palette_named(reply.palette), state.brief.description)
    return Theme(palette=palette, typeface=reply.typeface, emblem=reply.emblem), notes


def _with_brand_colour(palette: Palette, description: str) -> tuple[Palette, tuple[Finding, ...]]:
    """A colour that the owner names becomes the accent, if its contrast is enough."""
    if not (named := _HEX.search(description)):
        return palette, ()
    for role in ("accent", "glow"):
        if not any(contrast_problems(branded := palette.model_copy(update={role: named[0]}))):
            return branded, ()
    message = f"The colour {named[0]} was not used: text in it would be hard to read."
    return palette, (Finding(check="contrast", message=message, blocking=False),)


def _with_look(section: PageSection, look: Look, pictures: Sequence[PagePicture]) -> PageSection:
    items = section.items
    if section.kind in _WITH_ICONS:
        pairs = zip(items, look.icons, strict=True)
        items = tuple(item.model_copy(update={"icon": icon}) for item, icon in pairs)
    placed = tuple(pictures[n] for n in look.images)
    return section.model_copy(update={"layout": look.layout, "items": items, "pictures": placed})


def _look_faults(
    looks: Sequence[Look], sections: Sequence[PageSection], pictures: Sequence[PagePicture]
) -> Iterator[Fault]:
    ids = [section.id for section in sections]
    if [look.id for look in looks] != ids:
        yield Fault("design", f"Give one look for each of {', '.join(ids)}, in order.", ("looks",))
        return
    if sorted(n for look in looks for n in look.images) != list(range(len(pictures))):
        yield Fault("design", f"Place each of the {len(pictures)} images once.", ("looks",))
    for n, (look, section) in enumerate(zip(looks, sections, strict=True)):
        if look.layout not in (layouts := LAYOUTS[section.kind]):
            yield Fault("design", f"Choose a layout among: {', '.join(layouts)}.", ("looks", n))
        count = len(section.items)
        if section.kind in _WITH_ICONS and (
            len(look.icons) != count or {*look.icons} - {*offered_icons()}
        ):
            yield Fault("design", f"Give {count} icons, from those listed.", ("looks", n))


def _default_looks(
    sections: Sequence[PageSection], pictures: Sequence[PagePicture], layouts: Mapping[str, str]
) -> list[Look]:
    """Looks that follow from the content alone. `layouts` holds any that are already settled."""
    looks = [
        Look(
            id=s.id,
            layout=layouts.get(s.id) or _default_layout(s, sections),
            icons=list(_default_icons(s)),
        )
        for s in sections
    ]
    homes = [looks[0], *(look for look in looks[1:] if look.id == "about")]
    gallery = next((look for look in looks if look.id in _WITH_ICONS), homes[-1])
    for n in range(len(pictures)):
        (homes[n] if n < len(homes) else gallery).images.append(n)
    return looks


def _default_layout(section: PageSection, sections: Sequence[PageSection]) -> str:
    priced = sum(bool(item.price) for item in section.items)
    after_tiles = any(other.kind == "offer" for other in sections)
    second = {
        "features": after_tiles and len(section.items) <= 5,
        "about": len(section.text) > 160,
        "pricing": priced > 4,
    }
    return LAYOUTS[section.kind][1 if second.get(section.kind) else 0]


def _default_icons(section: PageSection) -> Iterator[str]:
    used = set()
    for item in section.items if section.kind in _WITH_ICONS else ():
        suited = icons_for(f"{item.title} {item.text}") or [DEFAULT_ICON]
        used.add(icon := next((name for name in suited if name not in used), suited[0]))
        yield icon
