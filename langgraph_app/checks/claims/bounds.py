"""Reads the words that make a figure a limit or an estimate."""

import re
from typing import Literal

Bound = Literal["", "exactly", "about", "nearly", "over", "under", "at least", "at most"]

_NOT = r"(?:no|not|cannot|\w+n['’]t|never|neither|none)(?: (?!for|to |in |of )\w+){0,3}"
_MORE = "more|greater|higher|longer|deeper|larger|older|heavier|bigger|faster|taller|wider|better"
_LESS = "less|fewer|lower|shorter|smaller|younger|lighter|slower|cheaper|shallower"
_PHRASES: dict[Bound, str] = {
    "at most": rf"{_NOT} (?:(?:{_MORE}) than|exceed(?:ing)?|above|over)|up to|at most|≤"
    r"|as (?:much|many|high|long) as|(?:maximum|cap|ceiling|limit) of|capped at|limited to",
    "at least": rf"{_NOT} (?:(?:{_LESS}) than|below)|at least|minimum of|≥"
    r"|as (?:little|few|low) as",
    "nearly": r"nearly|almost|(?:just|slightly|a little) (?:under|below|less than|fewer than)"
    r"|(?:just )?(?:short|shy) of|approaching",
    "over": rf"(?:{_MORE}) than|over|above|in excess of|exceed(?:s|ed|ing)?|upwards? of|north of"
    r"|topp(?:ed|ing)|surpass(?:ed|es|ing)|>",
    "under": rf"(?:{_LESS}) than|under|below|<",
    "about": r"about|around|roughly|approximately|approx\.|some|estimated|close to|circa|near|[~≈]",
    "exactly": r"exactly|precisely",
}
_BEFORE = re.compile(rf"(?<![a-z])(?:{'|'.join(f'({p})' for p in _PHRASES.values())}) ?(?:an? )?$")
_PHRASAL = re.compile(
    r"\b(?:(?:hand|turn|roll|fork|spread|scatter|sprawl|split)(?:s|ed|ing)? over"
    r"|(?:add(?:s|ed|ing)?|back|went|go(?:es|ne)?) up to) $"
)
_AFTER = re.compile(
    rf"(?: [a-z]+)?(?:(\+|-plus| (?:or|and) (?:{_MORE}|over|above)\b)"
    rf"| (?:or|and) (?:{_LESS}|under|below)\b)(?! than| _| \w+ing)"
)


def bound_of(text: str, start: int, end: int) -> tuple[Bound, int]:
    """The bound of the figure at this span of lower-case text, and where the two begin."""
    if _PHRASAL.search(text, max(0, start - 20), start):
        return "", start
    if before := _BEFORE.search(text, max(0, start - 40), start):
        return list(_PHRASES)[(before.lastindex or 1) - 1], before.start()
    if after := _AFTER.match(text, end):
        return "at least" if after[1] else "at most", start
    return "", start
