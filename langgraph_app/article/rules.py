"""The house rules of one run: its template, style, vertical and platform, resolved.

They are kept in the run's state, so a later change to the catalog cannot alter a run under way.
"""

from collections.abc import Callable
from typing import Literal

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import BlockKind
from langgraph_app.core.ports import Tool
from langgraph_app.core.types import Value


class Slot(Value):
    """A place in a template's outline."""

    purpose: str
    """What the section must do, as told to the planner and the writer."""
    role: Literal["opening", "body", "ending"] = "body"
    heading: str | None = None
    """Fixed text, or "" for a section without a heading. None leaves it to the planner."""
    share: float = 1.0
    """Its weight in the length."""
    repeats: bool = False
    """Whether it becomes as many even sections as the length calls for."""
    loose: bool = False
    """On a slot that repeats: whether a whole piece's writer may take the outline as a guide."""


class PreferredTerm(Value):
    use: str
    instead_of: tuple[str, ...]


class ForbiddenClaim(Value):
    pattern: str
    reason: str


class Rules(Value):
    template: str
    style: str
    vertical: str
    platform: str | None = None
    purpose: str
    """What this kind of piece is, in a sentence for the models."""
    language: str = "en"

    words: int
    min_words: int
    max_words: int
    max_characters: int | None = None
    """A platform's limit on the whole text, disclosures included."""
    outline: tuple[Slot, ...]
    titled: bool = True
    contents: bool = False
    blocks: tuple[BlockKind, ...] = ("paragraph", "list")
    """What the writer may use. With `figure`, the image helper may add one."""

    research: Literal["required", "possible"] = "possible"
    uncited_cap: float = 1.0
    """The share of sentences that may cite nothing before the record notes it."""
    markers: bool | Literal["auto"] = True
    """Whether a reader sees citation markers and the list of references.

    With `auto` they see the list, and markers only if a reference has an address.
    """
    date: str = ""
    """The day on which the run began, as ISO 8601."""

    seo_stance: Literal["none", "light", "full"] = "full"
    """`none` when the platform or the template wants no SEO."""
    seo_title_limit: int = 60
    seo_description_limit: int = 160
    schema_type: str = "Article"
    """The schema.org type of the JSON-LD."""

    voice: str = ""
    reading_grade: float | None = None
    banned_terms: tuple[str, ...] = ()
    preferred_terms: tuple[PreferredTerm, ...] = ()
    stock_phrases: tuple[str, ...] = ()
    stock_phrase_limit: int = 0
    """How many stock phrases the whole piece may hold."""
    forbidden_claims: tuple[ForbiddenClaim, ...] = ()
    disclosures: tuple[str, ...] = ()
    """The vertical's, the platform's and the brief's, without repeats."""


CATALOG = Tool[Callable[[Brief], Rules]]("catalog")
"""Resolves a brief's template, style, vertical and platform."""
