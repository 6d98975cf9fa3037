"""One section's layout, icons and pictures."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel

from langgraph_app.core.ports import Fault
from langgraph_app.pages.page import LAYOUTS, Picture, Section
from langgraph_app.pages.render.icons import PLAIN, icons_for, offered

ICONIC = ("offer", "features")
"""The kinds whose items each have an icon."""


class Look(BaseModel):
    id: str
    layout: str
    icons: list[str] = []
    images: list[int] = []


def dressed(section: Section, look: Look, pictures: Sequence[Picture]) -> Section:
    items = section.items
    if section.kind in ICONIC:
        pairs = zip(items, look.icons, strict=True)
        items = tuple(item.model_copy(update={"icon": icon}) for item, icon in pairs)
    placed = tuple(pictures[n] for n in look.images)
    return section.model_copy(update={"layout": look.layout, "items": items, "pictures": placed})


def look_faults(
    looks: Sequence[Look], sections: Sequence[Section], pictures: Sequence[Picture]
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
        if section.kind in ICONIC and (len(look.icons) != count or {*look.icons} - {*offered()}):
            yield Fault("design", f"Give {count} icons, from those listed.", ("looks", n))


def plain_looks(
    sections: Sequence[Section], pictures: Sequence[Picture], layouts: Mapping[str, str]
) -> list[Look]:
    """Looks that follow from the content alone. `layouts` holds any that are already settled."""
    looks = [
        Look(id=s.id, layout=layouts.get(s.id) or _fitting(s, sections), icons=list(_icons(s)))
        for s in sections
    ]
    homes = [looks[0], *(look for look in looks[1:] if look.id == "about")]
    gallery = next((look for look in looks if look.id in ICONIC), homes[-1])
    for n in range(len(pictures)):
        (homes[n] if n < len(homes) else gallery).images.append(n)
    return looks


def _fitting(section: Section, sections: Sequence[Section]) -> str:
    priced = sum(bool(item.price) for item in section.items)
    after_tiles = any(other.kind == "offer" for other in sections)
    second = {
        "features": after_tiles and len(section.items) <= 5,
        "about": len(section.text) > 160,
        "pricing": priced > 4,
    }
    return LAYOUTS[section.kind][second.get(section.kind, False)]


def _icons(section: Section) -> Iterator[str]:
    used = set()
    for item in section.items if section.kind in ICONIC else ():
        suited = icons_for(f"{item.title} {item.text}") or [PLAIN]
        used.add(icon := next((name for name in suited if name not in used), suited[0]))
        yield icon
