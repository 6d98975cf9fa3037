"""Turns a brief and its four catalog entries into the rules of one run."""

import math

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import BlockKind
from langgraph_app.article.rules import PreferredTerm, Slot
from langgraph_app.catalog.entries import Platform, Style, Template
from langgraph_app.catalog.files import key_of
from langgraph_app.core.errors import BadInput

_CHARACTERS_A_WORD = 6
_UNSPACED_CHARACTERS_A_WORD = 2


def _base(language: str) -> str:
    return language.partition("-")[0].lower()


def check_tier(brief: Brief, name: str, template: Template) -> None:
    if brief.tier not in template.tiers:
        raise BadInput(
            f"The template {name} is not written in the {brief.tier} tier.",
            remedy=f"Use --tier {' or '.join(template.tiers)}.",
        )


def check_inputs(brief: Brief, name: str, template: Template) -> None:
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


def length(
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
        limit = f"{platform.max_characters} characters{' with the disclosures' * disclosed}"
    shorter = f"Use --words {room} or fewer" if room >= 20 else "Shorten the disclosures"
    return BadInput(
        f"{words} words cannot fit the platform {brief.platform}, which allows {limit}.",
        remedy=f"{shorter}, or choose another platform.",
    )


def outline(brief: Brief, template: Template, platform: Platform) -> tuple[Slot, ...]:
    """Fixed headings give way to the planner's when the piece is in another language."""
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


def blocks(template: Template, platform: Platform) -> tuple[BlockKind, ...]:
    shown = [kind for kind in template.blocks if platform.blocks is None or kind in platform.blocks]
    kinds = ("paragraph", *(kind for kind in shown if platform.headings or kind != "subheading"))
    return tuple(dict.fromkeys(kinds))


def not_lifted(style: Style, terms: tuple[str, ...]) -> tuple[str, ...]:
    lifted = {term.casefold() for term in style.allowed_terms}
    return tuple(term for term in terms if term.casefold() not in lifted)


def preferences(style: Style) -> tuple[PreferredTerm, ...]:
    """The later preference wins, so that a style can reverse one that it inherits."""
    kept: list[PreferredTerm] = []
    settled = set(style.allowed_terms)
    for preference in reversed(style.preferred_terms):
        if others := tuple(term for term in preference.instead_of if term not in settled):
            kept.append(PreferredTerm(use=preference.use, instead_of=others))
        settled.update((preference.use, *others))
    return tuple(reversed(kept))
