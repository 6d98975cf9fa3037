"""Design: palette, type, icons, layouts and the places of the user's images."""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from langgraph_app.article.findings import Finding
from langgraph_app.article.outputs import Revision
from langgraph_app.checks.claims import MEANING
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.pages.checks.contrast import contrast_problems
from langgraph_app.pages.page import LAYOUTS, Custom, Palette, Picture, Section, Theme, Typeface
from langgraph_app.pages.render.icons import emblems_for, offered
from langgraph_app.pages.render.palettes import MANNERS, SUITS, palette_named, palettes_for
from langgraph_app.pages.stages.custom import propose_custom
from langgraph_app.pages.stages.grounds import GIVEN_REQUIRES, given_of
from langgraph_app.pages.stages.looks import ICONIC, Look, dressed, look_faults, plain_looks
from langgraph_app.pages.state import Copy, Design, PageState, Slot, Strategy
from langgraph_app.prompts.loader import render_prompt

CONTRACT = Contract(
    name="design",
    owner="production",
    purpose="Choose palette, type, icons and layouts, place images, and propose custom sections.",
    kind="model",
    role="planner",
    requires={**GIVEN_REQUIRES, "strategy": Strategy, "slots": tuple[Slot, ...], "copy": Copy},
    may_read={"revision": Revision, "design": Design},
    writes={"design": Design},
    tools=(MEANING.name,),
    next_steps=("assembly",),
    budget=Budget(seconds=600, calls=120, tokens=400_000),
)
_HEX = re.compile(r"#[0-9a-fA-F]{6}\b")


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
    choose = _choose_simply if ports.small_model else _choose
    jobs = (_proposal(state, n, sections[n].custom, ports) for n in places)
    reply, *customs = await all_of([choose(state, written, pictures, ports), *jobs])
    assert isinstance(reply, DesignReply)
    for n, section, look, custom in zip(places, written, reply.looks, customs, strict=True):
        sections[n] = dressed(section, look, pictures).model_copy(update={"custom": custom})
    theme, notes = (
        (state.design.theme, state.design.notes) if state.design else _theme(state, reply)
    )
    made = Design(theme=theme, sections=tuple(sections), made_from=state.copy.digest(), notes=notes)
    write_stage_output(state, "design", made)


async def _proposal(
    state: PageState, n: int, earlier: Custom | None, ports: Ports
) -> Custom | None:
    assert state.slots and state.copy
    if state.slots[n].kind != "custom":
        return None
    instruction = state.revision.instruction if state.revision else ""
    asked = (
        state.slots[n],
        state.copy.sections[n],
        state.brief,
        given_of(state, ports),
    )
    return await propose_custom(*asked, ports, earlier, instruction)


async def _choose(
    state: PageState, sections: Sequence[Section], pictures: Sequence[Picture], ports: Ports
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
        icons=list(offered()),
        sections=sections,
        layouts=LAYOUTS,
        iconic=ICONIC,
        pictures=pictures,
    )
    options = {} if state.design else {"palette": list(SUITS), "emblem": list(offered())}
    narrow = {name: {"enum": names} for name, names in options.items()}
    unasked = ("hero", *(("palette", "typeface", "emblem") if state.design else ()))

    def audit(reply: DesignReply) -> Iterator[Fault]:
        yield from _option_faults(reply, options)
        yield from look_faults(reply.looks, sections, pictures)

    words = 40 + sum(20 + 4 * len(section.items) for section in sections) + 20 * len(pictures)
    return await ports.ask(
        Ask(prompt, DesignReply, "looks", words, narrow | dict.fromkeys(unasked), audit)
    )


async def _choose_simply(
    state: PageState, sections: Sequence[Section], pictures: Sequence[Picture], ports: Ports
) -> DesignReply:
    """A small model gets only the options that suit the trade, since of many it takes the first."""
    assert state.inventory and state.strategy
    if state.design and state.revision:
        earlier = state.design.sections[state.revision.named_section].layout
        return DesignReply(looks=plain_looks(sections, pictures, {sections[0].id: earlier}))
    # Later sentences mislead: a firm that moves pianos is not in music.
    trade = state.inventory.facts[state.inventory.on("offer")[0]].text
    by_trade = palettes_for(f"{trade} {state.strategy.name}") or list(SUITS)
    suited = palettes_for(" ".join(state.inventory.wishes)) or by_trade
    options = {
        "palette": suited,
        "emblem": emblems_for(trade, state.strategy.name),
        "typeface": list(dict.fromkeys(MANNERS[name][0] for name in by_trade)),
        "hero": list(dict.fromkeys(MANNERS[name][1] for name in by_trade)),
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
    return reply.model_copy(update={"looks": plain_looks(sections, pictures, {"hero": reply.hero})})


def _option_faults(reply: DesignReply, options: dict[str, list[str]]) -> Iterator[Fault]:
    for field, names in options.items():
        if getattr(reply, field) not in names:
            yield Fault("design", f"Choose the {field} from those listed.", (field,))


def _theme(state: PageState, reply: DesignReply) -> tuple[Theme, tuple[Finding, ...]]:
    palette, notes = _branded(palette_named(reply.palette), state.brief.description)
    return Theme(palette=palette, typeface=reply.typeface, emblem=reply.emblem), notes


def _branded(palette: Palette, description: str) -> tuple[Palette, tuple[Finding, ...]]:
    """A colour that the owner names becomes the accent, wherever it can be read."""
    if not (named := _HEX.search(description)):
        return palette, ()
    for role in ("accent", "glow"):
        if not any(contrast_problems(branded := palette.model_copy(update={role: named[0]}))):
            return branded, ()
    message = f"The colour {named[0]} was not used: text in it would be hard to read."
    return palette, (Finding(check="contrast", message=message, blocking=False),)
