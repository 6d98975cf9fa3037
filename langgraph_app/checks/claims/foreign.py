"""The checks that hold in any language: figures in digits, and words in common.

The evidence may be in another language than the claim, so each number is read with both a
decimal point and a decimal comma, and scale words are not compared.
"""

import math
import re
from collections.abc import Iterator, Sequence

from langgraph_app.checks.claims.case import Objection, doubt, mismatch
from langgraph_app.checks.claims.figures import find_figures
from langgraph_app.checks.claims.quotations import misquoted

_NUMBER = re.compile(
    r"\d{1,3}(?:[ \u00a0\u202f'’]\d{3}){1,6}(?:[.,]\d{1,9})?(?!\d)|\d{1,18}(?:[.,]\d{1,9}){0,6}"
)
_SCALES = (1, 1e3, 1e4, 1e6, 1e8, 1e9, 1e12)
_SMALL = 12
"""Up to here a number may stand for a month or be spelt out in the evidence."""


def check_digits(claim: str, evidence: Sequence[str]) -> Iterator[Objection]:
    given = {value for text in evidence for value in _values(text)}
    for number in _NUMBER.findall(claim):
        readings = list(_readings(number))
        if any(_gives(value, *reading) for value in given for reading in readings):
            continue
        reason = f"The evidence does not give the figure “{number}”."
        yield doubt(reason) if number.isdigit() and int(number) <= _SMALL else mismatch(reason)
    for quotation in misquoted(claim, evidence):
        yield doubt(f"The evidence does not have the words “{quotation}”, unless in translation.")


def _values(text: str) -> Iterator[float]:
    for number in _NUMBER.findall(text):
        for part in {
            number,
            *number.split(),
            *(number.split(".") if number.count(".") == 2 else ()),
        }:
            yield from (value for value, _ in _readings(part))
    yield from (figure.number * figure.scale for figure in find_figures(text))


def _readings(number: str) -> Iterator[tuple[float, float]]:
    """Each value that it may have, with the place of its last digit."""
    groups = re.split("[.,]", re.sub(r"[^\d.,]", "", number))
    if all(len(group) == 3 for group in groups[1:]):
        whole = "".join(groups)
        zeros = len(whole) - len(whole.rstrip("0")) if len(groups) > 1 else 0
        yield float(whole), 10.0**zeros
    if len(groups) > 1:
        yield float(f"{''.join(groups[:-1])}.{groups[-1]}"), 10.0 ** -len(groups[-1])


def _gives(given: float, claimed: float, step: float) -> bool:
    return any(
        abs(given / scale - claimed) <= min(step / 2, claimed / 20)
        or math.isclose(given * scale, claimed)
        for scale in _SCALES
    )
