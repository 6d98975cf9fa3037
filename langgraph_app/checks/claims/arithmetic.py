"""Recomputes a figure: from the working that its writer shows, or from the wording of the claim."""

import ast
import math
import operator
import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from langgraph_app.checks.claims.alignment import ClaimCase, Mention
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.rounding import is_close
from langgraph_app.checks.claims.units import UNITS

_SHAPE = re.compile(r"[\d.+\-*/() ]{1,300}")
_SIGNS = str.maketrans("×÷−–", "*/--", "$€£%")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FACTORS = (*range(2, 13), 24, 26, 30, 52, 60, 365, 3600, *(10**n for n in range(13)))
"""Counts of terms, calendar conversions and powers of ten. They may multiply or divide."""
_TERMS = (1, 100)
"""The constants that may be added or subtracted, as in `118 / 72 - 1`."""
_SCALES = tuple(10.0**n for n in (0, 3, 6, 9, 12, -2, -3, -6, -9))
_MOST_OPERANDS = 6
_SUM = re.compile(
    r"\b(?:total\w*|combined|together|altogether|in all|sum|both|between them|collectively|jointly"
    r"|overall|across|cumulative\w*|(?:the|these|those|all) (?:two|three|four|five))\b"
)
_CHANGES = "increase|rise|drop|fall|decline|decrease|gain|jump|growth|reduction|cut"
_COMPARED = re.compile(
    rf" (?:\w+ )?(?:{_CHANGES}|more|less|fewer|higher|lower|cheaper|\w+er than|above|below|ahead"
    r"|behind|over|under|short|apart|extra|additional)\b"
)
_BY = re.compile(
    rf"\b(?:by|(?:{_CHANGES}|gap|difference|margin) (?:\w+ )?(?:of|was|is)|added|another|extra"
    r"|additional) (?:an? )?$"
)
_REST = re.compile(r"\b(?:remain\w*|rest|other|left|leav\w+|not|no)\b|n['’]t")
_SHARE = re.compile(r"\b(?:share|account(?:ed|s)|ma[dk]es? up|represent\w*|out of)\b")
_OF_A_WHOLE = (" of ", " the ", " as ", " that ")
_MEAN = re.compile(r"\b(?:averag\w+|mean)\b")
Operands = list[Mention[Figure]]


class WorkedValue(NamedTuple):
    value: float
    scales: frozenset[float]
    """What it may be multiplied by, since its operands were written without their scale."""
    grounded: bool = True
    """Whether a figure of the evidence went into it."""

    def values(self) -> list[float]:
        return [abs(self.value) * scale for scale in self.scales]


class Unsound(ValueError):
    """Says what is wrong with a working."""


def work_out(
    workings: Sequence[str], figures: Sequence[float]
) -> tuple[list[WorkedValue], list[str]]:
    """The results of the sound workings, and what is wrong with each of the others."""
    results: list[WorkedValue] = []
    faults: dict[str, str] = {}
    waiting = list(workings[:20])
    # One working may use the result of another, in any order.
    while waiting:
        faults = {}
        for working in waiting:
            try:
                results.append(_evaluate(working, figures, results))
            except Unsound as error:
                faults[working] = f"The working “{working}” {error}."
        waiting = list(faults) if len(faults) < len(waiting) else []
    return results, list(faults.values())


def _evaluate(
    working: str, figures: Sequence[float], earlier: Sequence[WorkedValue]
) -> WorkedValue:
    text = re.sub(r",(?=\d{3})", "", working.partition("=")[0].translate(_SIGNS)).strip()
    if not _SHAPE.fullmatch(text):
        raise Unsound("may hold only digits, + - * / and brackets")
    try:
        result = _value(ast.parse(text, mode="eval").body, _TERMS, figures, earlier)
    except (SyntaxError, ZeroDivisionError, OverflowError) as error:
        raise Unsound("cannot be worked out") from error
    if not result.grounded or not math.isfinite(result.value):
        raise Unsound("uses no figure of the evidence")
    return result


def _value(
    node: ast.expr,
    constants: Sequence[int],
    figures: Sequence[float],
    earlier: Sequence[WorkedValue],
) -> WorkedValue:
    match node:
        case ast.Constant(value=int() | float() as number):
            return _operand(float(number), constants, figures, earlier)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            inner = _value(operand, constants, figures, earlier)
            return inner._replace(value=-inner.value)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            allowed = _TERMS if isinstance(op, ast.Add | ast.Sub) else _FACTORS
            a, b = (_value(side, allowed, figures, earlier) for side in (left, right))
            value = _OPERATORS[type(op)](a.value, b.value)
            return WorkedValue(value, _scales(op, a, b), a.grounded or b.grounded)
    raise Unsound("may hold only digits, + - * / and brackets")


def _scales(op: ast.operator, a: WorkedValue, b: WorkedValue) -> frozenset[float]:
    if isinstance(op, ast.Add | ast.Sub):
        return a.scales & b.scales or a.scales | b.scales
    scales = (_OPERATORS[type(op)](x, y) for x in a.scales for y in b.scales)
    return frozenset(10.0 ** round(math.log10(scale)) for scale in scales if 1e-16 < scale < 1e16)


def _operand(
    number: float,
    constants: Sequence[int],
    figures: Sequence[float],
    earlier: Sequence[WorkedValue],
) -> WorkedValue:
    digits = f"{number:.12g}".partition("e")[0].replace(".", "").strip("0")
    scales = {s for s in _SCALES for given in figures if _rounds_to(given / s, number, digits)}
    for result in earlier:
        if _rounds_to(result.value, number, digits):
            scales |= result.scales
    if constants is _FACTORS and any(math.isclose(abs(1 - number) * 100, f) for f in figures):
        scales.add(1.0)  # 30% off is 0.7 times as much.
    if number in constants:
        # Dividing by a million gives a result in millions.
        unscaling = {1 / number} if number >= 1000 and digits == "1" else set()
        return WorkedValue(number, frozenset({1.0, *scales, *unscaling}), bool(scales))
    if not scales:
        raise Unsound(f"uses {number:.12g}, which the evidence does not give")
    return WorkedValue(number, frozenset(scales))


def _rounds_to(given: float, number: float, digits: str) -> bool:
    """An operand may be rounded, to no fewer than two digits and by no more than 1%."""
    rounded = float(f"{abs(given):.{max(2, len(digits))}g}")
    return math.isclose(rounded, number) and math.isclose(abs(given), number, rel_tol=0.01)


def is_derived(case: ClaimCase, claimed: Mention[Figure]) -> bool:
    """Whether a sum, difference, share, ratio or mean of the evidence's figures gives this one.

    Among enough figures some pair gives any number. So only the figures nearest to the claim are
    tried, and only in the ways that its own words ask for.
    """
    stated = claimed.item.value
    # "More than" is true of too many results to show that the writer had this one in mind.
    near = (value for value in _candidates(case, claimed) if abs(value - stated) <= abs(stated) / 4)
    return any(is_close(claimed.item, value) for value in near)


def _candidates(case: ClaimCase, claimed: Mention[Figure]) -> Iterator[float]:
    figure, text = claimed.item, case.claim.text.lower()
    if figure.kind == "time":
        years = [m.item.first for m in case.dates[:_MOST_OPERANDS] if m.item.first]
        spans = [(m.item.last or 0) - (m.item.first or 0) for m in case.dates[:2]]
        gaps = [abs(a - b) for a, b in combinations(years, 2)] + [n + 1 for n in spans if n] + spans
        gaps += [max(years) - min(years) + 1] if len(set(years)) > 1 else []
        yield from (span * UNITS["year"].size for span in gaps if span)
        months = [m.item.month for m in case.dates[:_MOST_OPERANDS] if m.item.month]
        counted = (abs(a - b) + both for a, b in combinations(months, 2) for both in (0, 1))
        yield from (count * UNITS["month"].size for count in counted if count)
    for nearest in _operands(case):
        # No figure is worked out from itself.
        operands = [m for m in nearest if m not in case.matches[claimed]]
        kind = nearest[0].item.kind
        if operands and (kind == figure.kind or (kind, figure.kind) == ("percent", "points")):
            yield from _totals(operands, text)
        for a, b in combinations(operands, 2):
            yield from _of_a_pair(claimed, a, b, text)


def _operands(case: ClaimCase) -> list[Operands]:
    """The nearest figures of each kind."""
    kinds: dict[str, Operands] = {}
    quoted = [found[0] for found in case.matches.values() if found]
    for mention in dict.fromkeys((*quoted, *case.figures)):
        if mention.item.value > 0 and mention.item.kind != "ordinal":
            kinds.setdefault(mention.item.kind, []).append(mention)
    kinds = {kind: found[:_MOST_OPERANDS] for kind, found in kinds.items()}
    top = max((case.likeness(m) for found in kinds.values() for m in found), default=0)
    return [
        found
        for found in kinds.values()
        if max(map(case.likeness, found)) >= top or found[0] in quoted
    ]


def _totals(operands: Operands, text: str) -> Iterator[float]:
    values = [mention.item.value for mention in operands]
    if _SUM.search(text):
        yield from (a + b for a, b in combinations(values, 2))
        yield from (sum(values[:count]) for count in range(3, len(values) + 1))
    if _MEAN.search(text) and len(values) > 1:
        yield sum(values) / len(values)
    if _REST.search(text):
        if operands[0].item.kind == "percent":
            yield from (100 - value for value in (*values[:2], sum(values)))
        elif len(distinct := list(dict.fromkeys(values))) > 1:
            yield abs(distinct[0] - distinct[1])


def _of_a_pair(
    claimed: Mention[Figure], a: Mention[Figure], b: Mention[Figure], text: str
) -> Iterator[float]:
    figure, kind = claimed.item, a.item.kind
    low, high = sorted((a.item.value, b.item.value))
    direction, actual = _direction(claimed), _trend(a, b)
    if direction * actual < 0:
        return
    comparable = a.item.noun == b.item.noun or not (a.item.noun and b.item.noun) or bool(actual)
    if figure.kind == "times":
        yield high / low if figure.number >= 1 else low / high
    elif comparable and _is_a_change(claimed, text):
        if figure.kind == ("points" if kind == "percent" else kind):
            yield high - low
        elif figure.kind == "percent" and (kind != "percent" or actual or a.terms == b.terms):
            bases = {1: [low], -1: [high], 0: [low, high]}[direction]
            yield from (100 * (high - low) / base for base in bases)
    elif figure.kind == "percent" != kind and (
        figure.form == "fraction" or _SHARE.search(text) or text.startswith(_OF_A_WHOLE, figure.end)
    ):
        yield 100 * low / high


def _is_a_change(claimed: Mention[Figure], text: str) -> bool:
    figure = claimed.item
    before = claimed.statement.between(max(0, figure.start - 14), figure.start)
    moved = any(w.entry.change and w.end + 1 == figure.start for w in before)
    moved = moved or bool(re.search(r" (?:more|fewer|additional|extra) (?!than)", figure.text))
    return moved or bool(_BY.search(text[: figure.start]) or _COMPARED.match(text, figure.end))


def _direction(claimed: Mention[Figure]) -> int:
    if re.search("(?:ed|ing)$", claimed.item.text) and claimed.item.form == "multiple":
        return 1 if claimed.item.number > 1 else -1
    clause = claimed.statement.clause_at(claimed.item.start)
    return clause.change


def _trend(a: Mention[Figure], b: Mention[Figure]) -> int:
    """1 if the later of two figures is the greater, -1 if the smaller, and 0 if undated."""
    if not (a.dates and b.dates and a.dates[0].first and b.dates[0].first):
        return 0
    product = (a.dates[0].first - b.dates[0].first) * (a.item.value - b.item.value)
    return (product > 0) - (product < 0)
