"""The templates, styles, verticals and platforms that a brief can name, and the rules they give."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Literal, TypeVar

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import BlockKind
from langgraph_app.article.rules import ForbiddenClaim, PreferredTerm, Rules, Slot
from langgraph_app.catalog.entries import CatalogEntry, Platform, Style, Template, Vertical, name_of
from langgraph_app.catalog.files import key_of, nearest
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Tier, Value

EntryT = TypeVar("EntryT", bound=CatalogEntry)
_STANCES = ("none", "light", "full")
_CHARACTERS_A_WORD = 6
_UNSPACED_CHARACTERS_A_WORD = 2


class Listed(Value):
    name: str
    description: str


class ListedTemplate(Listed):
    words: int
    tiers: tuple[Tier, ...]
    research: Literal["required", "possible"]
    inputs: dict[str, str]
    """Needed unless the brief has sources or details."""


class Listing(Value):
    templates: tuple[ListedTemplate, ...]
    styles: tuple[Listed, ...]
    verticals: tuple[Listed, ...]
    platforms: tuple[Listed, ...]


def find(kind: str, entries: Mapping[str, EntryT], wanted: str) -> tuple[str, EntryT]:
    """Hyphens aside, so that `whitepaper` and `HowTo` are found too."""
    names = {name.replace("-", ""): name for name in entries}
    name = name_of(wanted)
    name = name if name in entries else names.get(name.replace("-", ""), name)
    if name not in entries:
        raise BadInput(
            f"There is no {kind} named {wanted}.{nearest(name, entries)}",
            remedy=f"Choose from: {', '.join(entries)}.",
        )
    return name, entries[name]


@dataclass(frozen=True)
class Catalog:
    templates: Mapping[str, Template]
    styles: Mapping[str, Style]
    verticals: Mapping[str, Vertical]
    platforms: Mapping[str, Platform]

    def resolve(self, brief: Brief) -> Rules:
        """The rules for writing `brief`, or `BadInput` if it cannot be written."""
        name, template = find("template", self.templates, brief.template)
        rules = self.rules_for(brief)
        check_tier(brief, name, template)
        _check_inputs(brief, name, template)
        return rules

    def rules_for(self, brief: Brief) -> Rules:
        """The rules alone, for a draft that exists: it needs no tier and no inputs."""
        template_name, template = find("template", self.templates, brief.template)
        style_name, style = find("style", self.styles, brief.style or template.style)
        vertical_name, vertical = find("vertical", self.verticals, brief.vertical or "general")
        platform_name, platform = (
            find("platform", self.platforms, brief.platform)
            if brief.platform
            else (None, Platform())
        )
        disclosures = tuple(
            dict.fromkeys((*vertical.disclosures, *platform.disclosures, *brief.disclosures))
        )
        words, fewest, most = _length(brief, template, platform, disclosures)
        return Rules(
            template=template_name,
            style=style_name,
            vertical=vertical_name,
            platform=platform_name,
            purpose=template.purpose,
            language=brief.language,
            words=words,
            min_words=fewest,
            max_words=most,
            max_characters=platform.max_characters,
            outline=_outline(brief, template, platform),
            titled=template.titled and platform.titled,
            contents=template.contents and platform.headings,
            blocks=_blocks(template, platform),
            research=template.research,
            uncited_cap=template.uncited_cap,
            markers=template.markers,
            date=date.today().isoformat(),
            seo_stance=min(template.seo_stance, platform.seo_stance, key=_STANCES.index),
            seo_title_limit=platform.seo_title_limit,
            seo_description_limit=platform.seo_description_limit,
            schema_type=template.schema_type,
            voice=style.voice,
            reading_grade=style.reading_grade,
            banned_terms=_not_lifted(style, style.banned_terms),
            preferred_terms=_preferences(style),
            stock_phrases=_not_lifted(style, style.stock_phrases),
            stock_phrase_limit=style.stock_phrase_limit,
            forbidden_claims=tuple(
                ForbiddenClaim(pattern=claim.expression, reason=claim.reason)
                for claim in vertical.forbidden_claims
            ),
            disclosures=disclosures,
        )

    def describe(self) -> Listing:
        return Listing(
            templates=tuple(
                ListedTemplate(name=name, **template.model_dump())
                for name, template in self.templates.items()
            ),
            styles=_listed(self.styles),
            verticals=_listed(self.verticals),
            platforms=_listed(self.platforms),
        )


def _listed(entries: Mapping[str, CatalogEntry]) -> tuple[Listed, ...]:
    return tuple(Listed(name=name, description=e.description) for name, e in entries.items())


def _base(language: str) -> str:
    return language.partition("-")[0].lower()


def check_tier(brief: Brief, name: str, template: Template) -> None:
    if brief.tier not in template.tiers:
        raise BadInput(
            f"The template {name} is not written in the {brief.tier} tier.",
            remedy=f"Use --tier {' or '.join(template.tiers)}.",
        )


def _check_inputs(brief: Brief, name: str, template: Template) -> None:
    """Facts that the user's own material can supply are not asked for again."""
    if brief.sources or brief.required_sources or brief.collections or brief.details.strip():
        return
    given = {key_of(key) for key, text in brief.inputs.items() if text.strip()}
    if missing := [key for key in template.inputs if key not in given]:
        needs = " and ".join(f"{key} ({template.inputs[key]})" for key in missing)
        options = " ".join(f'--input {key}="..."' for key in missing)
        raise BadInput(
            f"The template {name} needs {needs}.",
            remedy=f"Add {options}, set `inputs` in the brief, or give a --source that says so.",
        )


def _length(
    brief: Brief, template: Template, platform: Platform, disclosures: tuple[str, ...]
) -> tuple[int, int, int]:
    """The words to aim at, and the fewest and most that pass."""
    room = _room(brief, platform, disclosures)
    words = brief.words or template.words
    if template.platform_sets_length and not brief.words:
        words = max(20, min(platform.words or words, room))
    if words > room:
        raise _too_long(brief, platform, words, room, bool(disclosures))
    fewest, most = word_range(words)
    return words, fewest, min(most, platform.max_words or most)


def word_range(words: int) -> tuple[int, int]:
    # One sentence more or less must not fail a very short piece.
    slack = max(words // 10, min(20, words * 2 // 5))
    return words - slack, words + slack


def _room(brief: Brief, platform: Platform, disclosures: tuple[str, ...]) -> int:
    unspaced = _base(brief.language) in ("zh", "ja")
    characters = (platform.max_characters or math.inf) - sum(len(text) + 2 for text in disclosures)
    fitting = characters / (_UNSPACED_CHARACTERS_A_WORD if unspaced else _CHARACTERS_A_WORD)
    return int(max(0, min(fitting, platform.max_words or 1_000_000)))


def _too_long(brief: Brief, platform: Platform, words: int, room: int, disclosed: bool) -> BadInput:
    if room == platform.max_words:
        limit = f"{room} words"
    else:
        limit = (
            f"{platform.max_characters} characters{' with the disclosures' if disclosed else ''}"
        )
    shorter = f"Use --words {room} or fewer" if room >= 20 else "Shorten the disclosures"
    return BadInput(
        f"{words} words cannot fit the platform {brief.platform}, which allows {limit}.",
        remedy=f"{shorter}, or choose another platform.",
    )


def _outline(brief: Brief, template: Template, platform: Platform) -> tuple[Slot, ...]:
    """In another language than the template's, the planner writes the headings."""
    slots = []
    for slot in template.outline:
        heading = slot.heading if platform.headings else ""
        if heading and _base(brief.language) != _base(template.language):
            heading = None
        slots.append(Slot(**{**slot.model_dump(), "heading": heading}))
    if not brief.outline:
        return tuple(slots)
    body = [
        Slot(purpose=f'Write on "{text}".', heading=text if platform.headings else "")
        for text in brief.outline
    ]
    named = {text.casefold() for text in brief.outline}
    frame = [slot for slot in slots if (slot.heading or "").casefold() not in named]
    share = sum(slot.share for slot in slots if slot.role == "body") / len(body) or 1
    return (
        *(slot for slot in frame if slot.role == "opening"),
        *(slot.model_copy(update={"share": share}) for slot in body),
        *(slot for slot in frame if slot.role == "ending"),
    )


def _blocks(template: Template, platform: Platform) -> tuple[BlockKind, ...]:
    shown = [kind for kind in template.blocks if platform.blocks is None or kind in platform.blocks]
    kinds = ("paragraph", *(kind for kind in shown if platform.headings or kind != "subheading"))
    return tuple(dict.fromkeys(kinds))


def _not_lifted(style: Style, terms: tuple[str, ...]) -> tuple[str, ...]:
    lifted = {term.casefold() for term in style.allowed_terms}
    return tuple(term for term in terms if term.casefold() not in lifted)


def _preferences(style: Style) -> tuple[PreferredTerm, ...]:
    """The later preference wins, so that a style can reverse one that it inherits."""
    kept: list[PreferredTerm] = []
    settled = set(style.allowed_terms)
    for preference in reversed(style.preferred_terms):
        if others := tuple(term for term in preference.instead_of if term not in settled):
            kept.append(PreferredTerm(use=preference.use, instead_of=others))
        settled.update((preference.use, *others))
    return tuple(reversed(kept))
