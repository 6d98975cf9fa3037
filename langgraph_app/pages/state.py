"""The request for a landing page, and the state of the run that makes it."""

from collections.abc import Awaitable, Callable, Iterable
from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

from langgraph_app.article.findings import Finding, NotChecked, Report
from langgraph_app.article.outputs import Revision
from langgraph_app.article.record import Publication
from langgraph_app.core.ports import Tool
from langgraph_app.core.state import ContractState
from langgraph_app.core.types import Line, Text, Value
from langgraph_app.pages.page import (
    Domain,
    Item,
    Kind,
    Language,
    Page,
    PagePicture,
    PageSection,
    Theme,
)

MAX_IMAGES = 12
_BASE64 = r"^([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
Topic = Literal["offer", "story", "audience", "step", "price", "testimonial", "contact"]
Tone = Literal["friendly", "professional", "refined", "energetic", "calm"]
PLACED: dict[Kind, Topic] = {
    "pricing": "price",
    "testimonials": "testimonial",
    "contact": "contact",
}
"""The sections whose rows code copies from the inventory, so that no model can alter them."""
_CONTACT_ORDER = {"phone": 1, "mail": 2, "globe": 3, "at-sign": 3, "map-pin": 4, "clock": 5}

BROWSER = Tool[Callable[[str], Awaitable[tuple[bytes, ...]]]]("browser")
"""Takes PNG screenshots of a self-contained page. Present only where Chromium is installed."""


class PageImage(PagePicture):
    data: str = Field(pattern=_BASE64, max_length=8_000_000)
    """The file, in base64."""

    def picture(self) -> PagePicture:
        return PagePicture(file=self.file, alt=self.alt)


class PageBrief(Value):
    """A request for one landing page."""

    model_config = ConfigDict(extra="forbid")

    description: Text = Field(min_length=2, max_length=12_000)
    """The business, in the owner's words. The page states no fact that is not here."""
    name: Line = Field(default="", max_length=100)
    """By default, the name that the description gives."""
    language: Language | None = None
    """By default, the description's."""
    images: tuple[PageImage, ...] = Field(default=(), max_length=MAX_IMAGES)
    custom: tuple[Annotated[Line, Field(min_length=1, max_length=1000)], ...] = Field(
        default=(), max_length=3
    )
    """Sections for the model to build in HTML and CSS, each described in a line."""
    domains: tuple[Domain, ...] = Field(default=(), max_length=20)
    """The hosts that those sections may load from or link to."""


class PageEdit(Value):
    """A published page as its owner changed it."""

    model_config = ConfigDict(extra="forbid")

    page: Page
    images: tuple[PageImage, ...] = Field(default=(), max_length=MAX_IMAGES)
    """The files of the pictures that are new to it."""


class Fact(Value):
    text: str
    """One sentence or line of the description."""
    topic: Topic
    items: tuple[Item, ...] = ()
    """Its prices, contact details, quotation or list, as the page will show them."""


class Inventory(Value):
    language: str
    names: tuple[str, ...] = ()
    """What the business may be called, likeliest first."""
    facts: tuple[Fact, ...]
    wishes: tuple[str, ...] = ()
    """What the description asks of the page. A wish is no evidence."""
    gaps: tuple[str, ...] = ()

    def on(self, *topics: Topic) -> tuple[int, ...]:
        """The indexes of the facts on these topics."""
        return tuple(n for n, fact in enumerate(self.facts) if fact.topic in topics)

    def rows(self, facts: Iterable[int]) -> tuple[Item, ...]:
        """The items of these facts, each once, with contact details in their usual order."""
        rows = dict.fromkeys(item for n in facts for item in self.facts[n].items)
        return tuple(sorted(rows, key=lambda item: _CONTACT_ORDER.get(item.icon, 0)))


class Strategy(Value):
    name: str
    audience: str = ""
    promise: str = ""
    tone: Tone


class PageSlot(Value):
    """A section that is yet to be written."""

    id: str
    kind: Kind
    facts: tuple[int, ...] = ()
    """Indexes into the inventory's facts."""
    purpose: str = ""


class Design(Value):
    theme: Theme
    sections: tuple[PageSection, ...]
    """The copy, with layouts, icons, pictures and custom markup."""
    made_from: str
    """The digest of that copy."""
    notes: tuple[Finding, ...] = ()


class Copy(Value):
    sections: tuple[PageSection, ...]


class Inspection(Value):
    findings: tuple[Finding, ...] = ()
    skipped: NotChecked | None = None


@dataclass(frozen=True, kw_only=True)
class PageInput:
    brief: PageBrief


@dataclass(frozen=True, kw_only=True)
class PageState(ContractState):
    brief: PageBrief
    revision: Revision | None = None
    instructions: tuple[str, ...] = ()
    """Those of every revision so far. What the owner states in one counts as given."""
    parent_page: Page | None = None

    inventory: Inventory | None = None
    strategy: Strategy | None = None
    slots: tuple[PageSlot, ...] | None = None
    copy: Copy | None = None
    design: Design | None = None
    page: Page | None = None
    html: str | None = None
    inspection: Inspection | None = None
    gate: Report | None = None
    publication: Publication | None = None
