"""A landing page as data. This is what `page.json` holds, and all that `index.html` is made of."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field

from langgraph_app.core.types import Line, Text, Value

Kind = Literal[
    "hero", "offer", "features", "steps", "about", "pricing", "testimonials", "custom", "contact"
]
LAYOUTS: dict[Kind, tuple[str, ...]] = {
    "hero": ("split", "bold", "centered"),
    "offer": ("tiles",),
    "features": ("cards", "rows"),
    "steps": ("numbered", "rows"),
    "about": ("statement", "split"),
    "pricing": ("plans", "menu"),
    "testimonials": ("quotes",),
    "custom": ("custom",),
    "contact": ("panel",),
}
"""The layouts that can show each kind of section."""
Typeface = Literal["warm", "elegant", "modern", "technical"]
MAX_SECTIONS = 20
MAX_ITEMS = 100

Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]
Domain = Annotated[
    str,
    Field(pattern=r"^([A-Za-z0-9][A-Za-z0-9-]*\.)+[A-Za-z]{2,}$", max_length=253),
    AfterValidator(str.lower),
]
Language = Annotated[str, Field(pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$")]
ImageFile = Annotated[
    str, Field(pattern=r"^assets/[A-Za-z0-9_][A-Za-z0-9._-]*\.(?i:webp|jpe?g|png|gif|avif)$")
]

# Only spellings that every browser reads in the same way.
HTTPS_ADDRESS = re.compile(r"https://([a-z0-9.-]+)(?:[/?#][\w.~:/?#@!$&()*+,;=%-]*)?", re.I | re.A)
LOADS_NOTHING = re.compile(r"mailto:[\w.+'-]+@[\w.-]+|tel:\+?\d{3,20}|#[\w-]*")


def is_link(address: str) -> bool:
    return bool(HTTPS_ADDRESS.fullmatch(address) or LOADS_NOTHING.fullmatch(address))


class PagePart(Value):
    """People edit these by hand, so a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid")


class Palette(PagePart):
    background: Colour
    tint: Colour
    """Behind every other section."""
    card: Colour
    text: Colour
    muted: Colour
    accent: Colour
    """Buttons, icons and labels."""
    deep: Colour
    """Behind dark sections."""
    glow: Colour
    """The accent on `deep`."""


class Theme(PagePart):
    palette: Palette
    typeface: Typeface
    emblem: str
    """The icon beside the name."""


class PagePicture(PagePart):
    file: ImageFile
    alt: Line = Field(min_length=1, max_length=500)


class Item(PagePart):
    """A feature, a step, a price, a way to get in touch, or a quotation and its speaker."""

    title: Line = ""
    text: Line = ""
    price: Line = ""
    icon: str = ""
    href: str = ""

    @property
    def words(self) -> tuple[str, str, str]:
        return self.title, self.price, self.text


class Custom(PagePart):
    """A proposal. It is inspected each time that it is rendered."""

    html: Text = Field(max_length=50_000)
    css: Text = Field(default="", max_length=50_000)
    dependencies: tuple[str, ...] = Field(default=(), max_length=10)
    """The addresses of scripts that it needs."""


class PageSection(PagePart):
    id: str = Field(pattern=r"^[a-z][a-z0-9-]{0,40}$")
    kind: Kind
    layout: str = ""
    label: Line = ""
    """Above the heading, and in the menu."""
    heading: Line = ""
    text: Line = ""
    items: tuple[Item, ...] = Field(default=(), max_length=MAX_ITEMS)
    action: Line = ""
    """The words on the hero's button."""
    href: str = ""
    """Where that button leads."""
    pictures: tuple[PagePicture, ...] = Field(default=(), max_length=MAX_ITEMS)
    custom: Custom | None = None

    def lines(self) -> Iterator[str]:
        """All that a visitor reads, a custom section's own markup aside."""
        fields = (field for item in self.items for field in item.words)
        return filter(None, (self.label, self.heading, self.text, self.action, *fields))


class Page(PagePart):
    schema_version: Literal[1] = 1
    name: Line = Field(min_length=1)
    language: Language = "en"
    domains: tuple[Domain, ...] = ()
    """The hosts that a custom section may load from or link to."""
    theme: Theme
    sections: tuple[PageSection, ...] = Field(min_length=1, max_length=MAX_SECTIONS)
