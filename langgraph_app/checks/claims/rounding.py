"""Decides whether a claimed figure is a fair rounding or conversion of one in the evidence."""

import math
from dataclasses import replace

from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.units import CURRENCIES, UNITS

_LOWER, _UPPER = ("over", "at least"), ("under", "at most", "nearly")


def gives(source: Figure, claimed: Figure) -> bool:
    """Whether a figure of the evidence supports the claimed one."""
    if {source.kind, claimed.kind} == {"times", "percent"}:
        source, claimed = _as_a_change(source), _as_a_change(claimed)
    if not _same_measure(source, claimed):
        return False
    return any(_agrees(claimed, source, value) for value in _readings(source, claimed))


def _as_a_change(figure: Figure) -> Figure:
    """A multiple as a percent change: halved is 50%, and tripled is 200%."""
    if figure.form != "multiple" or figure.incidental:
        return figure
    return replace(figure, number=100 * abs(figure.number - 1), unit=UNITS["%"], form="fraction")


def is_close(claimed: Figure, value: float) -> bool:
    """Whether the claimed figure, with its bound, fairly states an exact value."""
    stated = claimed.value
    if same(stated, value):
        return claimed.bound not in ("over", "under") or _may_be_a_duration(claimed)
    if claimed.bound == "over":
        return stated < value <= 2 * stated
    if claimed.bound == "under":
        return stated / 2 <= value < stated
    if claimed.bound == "nearly":
        return 0.85 * stated <= value < stated and stated - value <= max(
            _grain(claimed), stated / 50
        )
    if claimed.bound == "at least":
        return 0 < value - stated < min(_grain(claimed), stated / 4)
    if claimed.bound == "at most" and value > stated * 1.005:
        return False
    return claimed.bound != "exactly" and _rounds(claimed, value)


def rounds_to(claimed: Figure, value: float) -> bool:
    """Whether the value, rounded to the digits that the figure shows, is that figure."""
    last_digit = claimed.step * claimed.scale * claimed.unit.size
    plain = claimed.form == "digits" and claimed.bound in ("", "about")
    excess = (abs(value) - abs(claimed.value)) / last_digit
    return plain and excess != 0 and -0.5001 <= excess < 0.4999


def _may_be_a_duration(figure: Figure) -> bool:
    """As in "paid over seven years"."""
    return figure.kind == "time" and figure.text.lower().startswith("over ")


def same(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-11)


def _same_measure(source: Figure, claimed: Figure) -> bool:
    # "$3 per acre a year" has two rates, and a claim may leave either out.
    for of_time in (True, False):
        ours, theirs = (
            {u for u in f.per if (u.kind == "time") == of_time} for f in (claimed, source)
        )
        if ours and theirs and not ours & theirs:
            return False
    kinds = {source.kind, claimed.kind}
    if len(kinds) == 1 or kinds == {"£", "mass"}:
        return True
    if "ordinal" in kinds or "count" not in kinds:
        return False
    # A number that counts nothing, as in a table's cell, may be in any unit.
    if source.kind == "count":
        exact = claimed.kind in CURRENCIES or same(claimed.number * claimed.scale, source.value)
        if claimed.kind == "times" and claimed.form != "multiple":
            return exact  # "Scored 26 times", for 26 goals.
        return (
            not source.noun
            and source.form == "digits"
            and (
                exact
                or min(claimed.step, source.step) < 1
                or claimed.scale > 1
                or claimed.bound != ""
            )
        )
    return not claimed.noun and same(claimed.number * claimed.scale, source.number * source.scale)


def _readings(source: Figure, claimed: Figure) -> list[float]:
    """The values that it may have, in the units of the claimed figure."""
    value = source.value
    if source.kind != claimed.kind:
        value = source.number * source.scale * claimed.unit.size
    if _is_a_ratio(source, claimed):
        return [value, 100 * value, -100 * value]
    # A fall of 3% is as often written -3%. The sign is checked apart.
    return [value, -value] if (value < 0) != (claimed.value < 0) else [value]


def _is_a_ratio(source: Figure, claimed: Figure) -> bool:
    """Whether the source is a bare ratio and the claim a percentage: 0.732 and 73%."""
    bare = source.kind == "count" and not source.noun and source.scale == 1
    return bare and claimed.kind == "percent" and source.step < 1 and abs(source.number) < 10


def _agrees(claimed: Figure, source: Figure, value: float) -> bool:
    if source.form == "fraction" and claimed.form != "fraction" and abs(claimed.value - value) < 1:
        value = claimed.value
    equal = same(claimed.value, value)
    if source.bound in ("", "exactly") or (_may_be_a_duration(source) and not claimed.bound):
        return is_close(claimed, value)
    if claimed.bound == "exactly":
        return False
    if source.bound == "about":
        return (equal and claimed.bound not in ("over", "under")) or is_close(claimed, value)
    same_side, other_side = (_LOWER, _UPPER) if source.bound in _LOWER else (_UPPER, _LOWER)
    if claimed.bound in other_side and not (source.bound == "nearly" and value > claimed.value):
        return False
    if claimed.bound in same_side and source.bound != "nearly":
        # A limit is itself the fact: "under 20 minutes" does not report "under 15 minutes".
        return equal or (is_close(claimed, value) and abs(claimed.value - value) <= abs(value) / 20)
    return equal or is_close(claimed, value)


def _rounds(claimed: Figure, value: float) -> bool:
    error = abs(claimed.value - value)
    relative = error / abs(value) if value else math.inf
    hedged = claimed.bound == "about"
    if claimed.form in ("fraction", "multiple"):
        return relative <= (0.12 if hedged else 0.1 if claimed.form == "multiple" else 0.05)
    last_digit = claimed.step * claimed.scale * claimed.unit.size
    grain = _grain(claimed)
    if hedged:
        to_fives = (
            round(claimed.value / grain) % 5 == 0 and error <= 2.5 * grain and relative <= 0.05
        )
        cut_off = error < grain * 0.999 and relative <= 0.05
        return to_fives or cut_off or (error <= grain * 0.5001 and relative <= 0.2)
    if error <= last_digit * 0.5001:
        return relative <= 0.1
    return error <= grain * 0.5001 and relative <= 0.02


def _grain(figure: Figure) -> float:
    """The place of its last digit that is not a trailing zero: 100 for 4,200."""
    if figure.form == "fraction":
        return 6
    digits = f"{abs(figure.number):.0f}"
    zeros = len(digits) - len(digits.rstrip("0")) if figure.step == 1 and figure.number else 0
    return 10.0**zeros * figure.step * figure.scale * figure.unit.size
