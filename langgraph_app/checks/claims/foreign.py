"""Compares figures in digits when the claim or its evidence is not in English."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from text_to_num import alpha2digit

from langgraph_app.checks.claims.alignment import CodeObjection, gap, mismatch
from langgraph_app.checks.claims.arithmetic import work_out
from langgraph_app.checks.claims.statements import Evidence, is_foreign, statements_of
from langgraph_app.checks.language import other_language, tag_of
from langgraph_app.checks.text import base_language, fold
from langgraph_app.core.caches import text_cache

_NUMBER = re.compile(
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}){1,6}(?:[.,]\d{1,9})?(?!\d)|\d{1,18}(?:[.,]\d{1,9}){0,6}"
)
_SCALE_WORD = re.compile(r"\s?(mil (?:millones|milhões)|[万萬億亿兆만억조]|[^\W\d_]+)", re.I)
_SCALE_WORDS = (
    (1e9, r"mil mil.*|mil+[ij]ard.*|mrd|mlrd|mld|mds?|milyar|миллиард.*|млрд|bilh.*|bn"),
    (1e6, r"mil+[ij]?o.*|milh(?:ao|oes)|miljoe?n.*|milyon|mio|mln|миллион.*|млн"),
    (1e3, r"thousand|tausend|tsd|mille|mil|mila|duizend|tusen|tys.*|тыс.*"),
    (1e4, r"[万萬]"),
    (1e8, r"[億亿]"),
    (1e12, r"兆|trillion|trilh.*"),
)
_FOREIGN_SCALE = re.compile(
    r"\d ?(?:mil+[ij]ard|mil+ion[ei]|millones|milh|mio\b|mrd|mld|[万億亿])", re.I
)
_BILLION = re.compile(r"bil+[ij]?[oa].*")
_LONG_SCALE = frozenset("cs da de es fi fr hu it nb nl no pl pt sv".split())
"""The languages whose "billion" is a million million."""
_SPELT = frozenset("de es fr it nl pt".split())
_ANY_SCALE = (1, 1e3, 1e4, 1e6, 1e8, 1e9, 1e12)
_SMALL = 12
"""Up to here a number may stand for a month, or be the writer's own count."""
_MOST_OPERANDS = 12


class Number(NamedTuple):
    value: float
    step: float
    """The place of its last digit that counts."""
    scale: float | None
    """What the word after it multiplies it by. None where that is no word that is known."""


def check_digits(
    claim: str, evidence: Sequence[Evidence], language: str, workings: Sequence[str]
) -> tuple[list[CodeObjection], bool]:
    """The objections, and whether a figure was worked out."""
    given = [value for one in evidence for value in _values_of(one)]
    results, faults = work_out(workings, given)
    worked = [v * percent for result in results for v in result.values() for percent in (1, 100)]
    objections, computed = [], False
    for found in _NUMBER.finditer(claim):
        readings = list(_readings(found, base_language(language)))
        if _any_gives(given, readings):
            continue
        if _any_gives(worked, readings):
            computed = True
            continue
        reason = " ".join((f"The evidence does not give the figure “{found[0]}”.", *faults))
        small = found[0].isdigit() and int(found[0]) <= _SMALL and not readings[0].scale
        # A working's scale may be stated elsewhere, and its result rounded coarsely.
        possible = small or _any_gives(list(_possible(given)), readings)
        possible = possible or any(_rounds_to(v, one) for v in worked for one in readings)
        objections.append(gap(reason) if possible else mismatch(reason))
    return objections, computed


def has_foreign_figures(evidence: Evidence) -> bool:
    """A passage too short for its language to be told may still have "2,4 Milliarden"."""
    return is_foreign(evidence) or bool(_FOREIGN_SCALE.search(evidence.text))


@text_cache(maxsize=1024)
def values_in(text: str) -> tuple[float, ...]:
    """Each value that the numbers of a text may have, with either decimal mark."""
    language = tag_of(other_language(text, "en") or "English") or ""
    if language in _SPELT:
        spelt = alpha2digit(re.sub(r"\d[\d.,]*\s?\w*", "", text), language, 0)
        text = f"{text}\n{spelt}"
    values = []
    for found in _NUMBER.finditer(text):
        values += [one.value * (one.scale or 1) for one in _readings(found, language)]
        # A date such as 4.3.2019, or two numbers side by side.
        parts = found[0].split(".") if found[0].count(".") == 2 else found[0].split()
        values += [float(part) for part in parts if part.isdigit()]
    return tuple(dict.fromkeys(values))


def _values_of(evidence: Evidence) -> Iterator[float]:
    yield from values_in(evidence.whole)
    for statement in () if is_foreign(evidence) else statements_of(evidence):
        yield from (abs(figure.number * figure.scale) for figure in statement.figures)
        yield from (year for date in statement.dates for year in (date.first, date.last) if year)


def _readings(found: re.Match[str], language: str) -> Iterator[Number]:
    word = _SCALE_WORD.match(found.string, found.end())
    scale = _scale_of(fold(word[1]), language) if word else None
    groups = re.split("[.,]", re.sub(r"[^\d.,]", "", found[0]))
    if all(len(group) == 3 for group in groups[1:]):
        whole = "".join(groups)
        is_a_year = len(found[0]) == 4 and 1500 <= int(whole) <= 2100
        zeros = 0 if is_a_year else len(whole) - len(whole.rstrip("0"))
        yield Number(float(whole), 10.0**zeros, scale)
    if len(groups) > 1:
        value = float(f"{''.join(groups[:-1])}.{groups[-1]}")
        yield Number(value, 10.0 ** -len(groups[-1]), scale)


def _scale_of(word: str, language: str) -> float | None:
    known = next((scale for scale, words in _SCALE_WORDS if re.fullmatch(words, word)), None)
    if known is None and _BILLION.fullmatch(word):
        return 1e12 if language in _LONG_SCALE else 1e9
    return known


def _any_gives(given: Sequence[float], readings: Sequence[Number]) -> bool:
    return any(_gives(value, claimed) for claimed in readings for value in given)


def _gives(given: float, claimed: Number) -> bool:
    if claimed.scale:
        values = [given / claimed.scale]
    else:
        values = [*(given / scale for scale in _ANY_SCALE), *([given * 100] if given < 1 else [])]
    room = min(claimed.step / 2 * 1.0001, claimed.value / 20)
    return any(abs(v - claimed.value) <= room or math.isclose(v, claimed.value) for v in values)


def _rounds_to(given: float, claimed: Number) -> bool:
    return any(abs(given / scale - claimed.value) <= claimed.step / 2 for scale in _ANY_SCALE)


def _possible(given: Sequence[float]) -> Iterator[float]:
    """What one step of arithmetic gives, or a table whose scale is stated elsewhere."""
    distinct = [value for value in dict.fromkeys(given) if value]
    yield from (value * scale for value in distinct if value < 1e6 for scale in (1e3, 1e6))
    for a, b in permutations(distinct[:_MOST_OPERANDS], 2):
        is_a_year = [1900 <= value <= 2100 and value.is_integer() for value in (a, b)]
        if all(is_a_year):
            yield abs(a - b)
        elif not any(is_a_year) and a / 100 < b < a * 100:
            yield from (a + b, abs(a - b), a / b, 100 * a / b, 100 * abs(a - b) / b)
