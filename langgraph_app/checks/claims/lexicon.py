"""The little that reading figures and names needs to know of English words."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from langgraph_app.checks.terms import STOPWORDS, fold, stem
from langgraph_app.core.caches import text_cache

RISE, FALL = "<rise>", "<fall>"
# They tell a change from an amount, and give an unsigned figure its sign.
_RISES = """
    rise rose risen increase grow grew grown growth climb jump gain surge soar expand boost raised
    up upward swell rebound uptick hike leap leapt spike
"""
_FALLS = """
    fall fell fallen decrease decline drop shrink shrank shrunk slide slid slip dip plunge plummet
    sink sank reduce reduction cut lowered down downward slump tumble contracted eased slash lose
    lost shed
"""
_COMMON_ENDING = re.compile(
    r"(?:[^aiu]s|ing|ed|ly|[ts]ion|ment|ity|ness|ship|[ae]nce|ure|age|ive|ous|ful|al|ic|able|ism"
    r"|[cg]y)$"
)


class Entry(NamedTuple):
    folded: str
    term: str
    """The same for all of a word's forms. Empty for a word that carries no content."""
    change: int = 0
    """1 for a word of rising, and -1 for one of falling."""


@text_cache(maxsize=1 << 16)
def look_up(word: str) -> Entry:
    folded = fold(word).replace("-", "").replace(".", "")
    change = _changes().get(folded, 0)
    is_acronym = len(word) > 1 and word.isupper() and folded not in ("no", "not")
    if (folded in STOPWORDS and not is_acronym) or len(folded) < 2:
        return Entry(folded, "", change)
    return Entry(folded, {1: RISE, -1: FALL}.get(change) or stem(folded), change)


def is_place(folded: str) -> bool:
    return folded in _places()


def is_common(folded: str) -> bool:
    """Whether a word that opens a sentence looks like an ordinary one, and not a name."""
    return folded in STOPWORDS or folded in _changes() or bool(_COMMON_ENDING.search(folded))


@cache
def _changes() -> dict[str, int]:
    sides = ((1, _RISES), (-1, _FALLS))
    return {form: sign for sign, words in sides for word in words.split() for form in _forms(word)}


def _forms(word: str) -> set[str]:
    bases = (word.removesuffix("e"), word + word[-1])
    return {word, f"{word}s", *(base + ending for base in bases for ending in ("ed", "ing"))}


@cache
def _places() -> frozenset[str]:
    lines = Path(__file__).with_name("places.txt").read_text(encoding="utf-8").splitlines()
    return frozenset(" ".join(line for line in lines if not line.startswith("#")).lower().split())
