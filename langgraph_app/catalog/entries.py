"""What a catalog file may hold."""

import re
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from langgraph_app.article.document import BlockKind
from langgraph_app.catalog.files import key_of
from langgraph_app.core.types import Line, Settings, Tier

T = TypeVar("T")


def name_of(text: str) -> str:
    """`Blog Post` and `blog_post` are both `blog-post`."""
    return key_of(text).replace("_", "-")


def _lowered(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str | dict) else value


def _on_commas(value: object) -> object:
    if isinstance(value, str):
        return [part for part in re.split(r"[,\n]", value) if part.strip()]
    return value


def _compiles(pattern: str, info: ValidationInfo) -> str:
    # Compiling is most of the time that loading takes, and a test covers the shipped patterns.
    if info.context and info.context.get("shipped"):
        return pattern
    import regex

    if re.search(r"\{\d{3,}", pattern):
        raise ValueError("a pattern may not demand 100 repeats or more")
    try:
        matches_nothing = regex.compile(pattern).match("", timeout=1)
    except (regex.error, RecursionError, TimeoutError) as error:
        raise ValueError(f"not a valid regular expression ({error})") from error
    if matches_nothing:
        raise ValueError("it matches empty text, so it would refuse every sentence")
    return pattern


def _kept_its_backslashes(pattern: object) -> object:
    # In double quotation marks, YAML turns \b into a backspace.
    if isinstance(pattern, str) and "\b" in pattern:
        raise ValueError("put a pattern that holds a backslash in 'single' quotation marks")
    return pattern


Filled = Annotated[Line, Field(min_length=1, max_length=4000)]
Name = Annotated[Filled, AfterValidator(name_of)]
Pattern = Annotated[Filled, BeforeValidator(_kept_its_backslashes), AfterValidator(_compiles)]
Choice = Annotated[T, BeforeValidator(_lowered)]
Many = Annotated[tuple[T, ...], BeforeValidator(_listed), Field(max_length=5000)]
Terms = Annotated[tuple[T, ...], BeforeValidator(_on_commas), Field(max_length=20_000)]
Length = Annotated[int, Field(ge=20, le=20_000)]
Stance = Choice[Literal["none", "light", "full"]]


class Part(Settings):
    @model_validator(mode="before")
    @classmethod
    def _as_people_write(cls, data: Any) -> Any:
        """Keys may be in any case, and a key with nothing after it is not set."""
        if not isinstance(data, dict):
            return data
        if len({key_of(key) for key in data}) < len(data):
            raise ValueError("a key is given twice, in two spellings")
        return {key_of(key): value for key, value in data.items() if value is not None}


class CatalogEntry(Part):
    adds_up: ClassVar[tuple[str, ...]] = ()
    """The lists to which an entry adds. Any other key replaces that of the entry it extends."""

    description: Line = ""
    extends: Name | None = None

    def laid_over(self, parent: Self) -> Self:
        own = {key: getattr(self, key) for key in self.model_fields_set}
        for key in self.adds_up:
            own[key] = tuple(dict.fromkeys((*getattr(parent, key), *getattr(self, key))))
        return parent.model_copy(update=own)


class OutlineSlot(Part):
    purpose: Filled
    role: Choice[Literal["opening", "body", "ending"]] = "body"
    heading: Line | None = None
    share: float = Field(default=1.0, gt=0, le=100)
    repeats: bool = False
    loose: bool = False


def _in_order(outline: tuple[OutlineSlot, ...]) -> tuple[OutlineSlot, ...]:
    roles = [slot.role for slot in outline]
    if roles != sorted(roles, key=("opening", "body", "ending").index):
        raise ValueError("an opening must come first, and an ending last")
    return outline


class Template(CatalogEntry):
    purpose: Line = ""
    words: Length = 800
    platform_sets_length: bool = False
    """Whether a platform's usual length replaces `words`."""
    outline: Annotated[Many[OutlineSlot], Field(max_length=40), AfterValidator(_in_order)] = ()
    language: Line = "en"
    """That of the outline's fixed headings."""
    inputs: dict[Annotated[Filled, AfterValidator(key_of)], Filled] = {}
    """The facts that the format cannot do without, each with what is meant by it."""
    tiers: Annotated[Terms[Choice[Tier]], Field(min_length=1)] = tuple(Tier)
    research: Choice[Literal["required", "possible"]] = "possible"
    uncited_cap: float = Field(default=1, ge=0, le=1)
    markers: bool | Literal["auto"] = "auto"
    style: Name = "default"
    titled: bool = True
    contents: bool = False
    blocks: Terms[Choice[BlockKind]] = ("paragraph", "list", "subheading", "quote")
    seo_stance: Stance = "full"
    schema_type: Line = Field(default="Article", pattern=r"^\w+$")


class Preference(Part):
    use: Filled
    instead_of: Annotated[Terms[Filled], Field(min_length=1)]


class ClaimRule(Part):
    phrase: Filled | None = None
    pattern: Pattern | None = None
    reason: Filled

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if bool(self.phrase) == bool(self.pattern):
            raise ValueError("give either a phrase or a pattern")
        return self

    @property
    def expression(self) -> str:
        words = re.split(r"[\s-]+", (self.phrase or "").replace("’", "'"))
        spelt = r"[\s-]+".join(map(re.escape, words))
        # Latin letters only, because Chinese and Japanese have no gap between words.
        return self.pattern or rf"(?<![\p{{Latin}}\d]){spelt}(?![\p{{Latin}}\d])"


class Style(CatalogEntry):
    adds_up = ("banned_terms", "preferred_terms", "stock_phrases", "allowed_terms")

    voice: Line = Field(default="", max_length=4000)
    reading_grade: float | None = Field(default=None, ge=1, le=20)
    banned_terms: Terms[Filled] = ()
    preferred_terms: Many[Preference] = ()
    stock_phrases: Terms[Filled] = ()
    stock_phrase_limit: int = Field(default=1, ge=0)
    allowed_terms: Terms[Filled] = ()
    """Lifts terms that an extended style bans, replaces or counts as stock."""


class Vertical(CatalogEntry):
    adds_up = ("disclosures", "forbidden_claims")

    disclosures: Many[Filled] = ()
    forbidden_claims: Many[ClaimRule] = ()


class Platform(CatalogEntry):
    adds_up = ("disclosures",)

    words: Length | None = None
    """The usual length, for templates that take theirs from the platform."""
    max_words: Length | None = None
    max_characters: int | None = Field(default=None, ge=100)
    titled: bool = True
    headings: bool = True
    blocks: Terms[Choice[BlockKind]] | None = None
    """What the platform can show. None is everything."""
    seo_stance: Stance = "full"
    seo_title_limit: int = Field(default=60, ge=20, le=300)
    seo_description_limit: int = Field(default=160, ge=50, le=1000)
    disclosures: Many[Filled] = ()


KEYS = frozenset(
    key
    for model in (Template, OutlineSlot, Style, Preference, Vertical, ClaimRule, Platform)
    for key in model.model_fields
)
