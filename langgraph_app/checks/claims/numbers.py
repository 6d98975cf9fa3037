"""Checks that the evidence holds or yields each figure of a claim, and with the same sign."""

import re
from collections.abc import Iterator

from langgraph_app.checks.claims.amounts import is_close, same
from langgraph_app.checks.claims.case import Case, Objection, doubt, gap, mismatch
from langgraph_app.checks.claims.derived import is_derived
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.foreign import values_in
from langgraph_app.checks.claims.leeway import is_possible
from langgraph_app.checks.claims.lexicon import FALL
from langgraph_app.checks.claims.mentions import Mention, family
from langgraph_app.checks.claims.placement import misplaced
from langgraph_app.checks.claims.workings import Result, work_out
from langgraph_app.core.caches import text_cache

_BELOW_ZERO = re.compile(
    r"\b(?:los[st]\w*|losing|deficit|negative|minus|below|shortfall|short|red|under|less|lower"
    r"|fewer|outflow|owed?|overdrawn|unprofitable|contract\w+|not|no)\b"
)
_ABOVE_ZERO = re.compile(r"\b(?:profit\w*|surplus|earned|positive|above)\b")


def check_figures(case: Case) -> Iterator[Objection]:
    computed = computed_figures(case)
    for claimed, found in case.matches.items():
        if claimed in computed:
            continue
        if claimed.item.incidental:
            objection = None if found else _small_number(case, claimed)
        elif found:
            objection = _other_sign(claimed, found) or misplaced(case, claimed, found)
        else:
            objection = _missing(case, claimed)
        if objection:
            yield objection
    yield from _check_labels(case)


@text_cache(maxsize=1024)
def computed_figures(case: Case) -> frozenset[Mention[Figure]]:
    """Those that the evidence does not give as they are, and that arithmetic on it does."""
    results, _ = _worked(case)
    return frozenset(
        claimed
        for claimed, found in case.matches.items()
        if (not found or (not claimed.item.incidental and misplaced(case, claimed, found)))
        and (any(_yields(result, claimed.item) for result in results) or is_derived(case, claimed))
    )


def _worked(case: Case) -> tuple[list[Result], list[str]]:
    if not case.workings:
        return [], []
    given = [mention.item.number * mention.item.scale for mention in case.figures]
    dates = (mention.item for mention in case.dates)
    given += [part for d in dates for part in (d.first, d.last, d.month, d.day) if part]
    given += [value for text in case.foreign for value in values_in(text)]
    return work_out(case.workings, given)


def _yields(result: Result, figure: Figure) -> bool:
    values = [value * figure.unit.size for value in result.values()]
    if figure.kind in ("percent", "points"):
        values += [100 * value for value in values]
    sign = -1 if figure.number < 0 else 1
    near = (sign * v for v in values if abs(v - abs(figure.value)) <= abs(figure.value) / 2)
    return any(is_close(figure, value) for value in near)


def _other_sign(claimed: Mention[Figure], found: list[Mention[Figure]]) -> Objection | None:
    figure = claimed.item
    if any((match.item.number < 0) == (figure.number < 0) for match in found):
        return None
    negative, other = (claimed, found[0]) if figure.number < 0 else (found[0], claimed)
    clause = other.statement.clause_at(other.item.start)
    words = other.statement.text[clause.start : clause.end].lower()
    if clause.change < 0 or _BELOW_ZERO.search(words):
        return None
    side = "a positive" if negative is claimed else "a negative"
    reason = f"In the evidence “{figure.text}” is {side} amount."
    # "Spent $40" is a fair way to give a ledger's -40, and "a profit of $40" is not.
    is_a_gain = clause.change > 0 or bool(_ABOVE_ZERO.search(words))
    unworded = negative is not claimed and claimed.statement.terms <= negative.statement.terms
    whole = other.statement
    certain = (is_a_gain or unworded) and not (
        FALL in whole.terms or _BELOW_ZERO.search(whole.text.lower())
    )
    return (mismatch if certain else gap)(reason, found[0].statement)


def _missing(case: Case, claimed: Mention[Figure]) -> Objection | None:
    figure = claimed.item
    if figure.kind == "count" and any(m.item.first == figure.value for m in case.dates):
        return None
    labels = (f for s in case.evidence for f in s.figures if f.kind == "label")
    if figure.kind == "count" and any(label.number == figure.value for label in labels):
        return None
    translated = (value for text in case.foreign for value in values_in(text))
    if any(is_close(figure, value * figure.unit.size) for value in translated):
        return None
    level = gap if is_possible(case, claimed) else mismatch
    if case.workings:
        results, faults = _worked(case)
        gave = ", ".join(f"{result.value:,.4f}".rstrip("0").rstrip(".") for result in results)
        return level(" ".join(faults) or f"The workings give {gave}, not “{figure.text}”.")
    akin = [
        m for m in case.figures if same(m.item.number, figure.number) and m.item.kind != "ordinal"
    ]
    akin += [m for m in case.figures if family(m.item) == family(figure) and not m.item.incidental]
    if not akin:
        return level(f"The evidence does not give the figure “{figure.text}”.")
    # In "from 18% to 4%", the 18% is no candidate for what the 4% should have been.
    quoted = {match for found in case.matches.values() for match in found}
    nearest = next((m for m in akin if m not in quoted), akin[0])
    if same(nearest.item.value, figure.value) and nearest.item.per != figure.per:
        return level(f"The evidence gives “{figure.text}” per another unit.", nearest.statement)
    theirs = nearest.item.text
    if theirs == figure.text:
        return level(f"The evidence gives “{theirs}” in another scale or unit.", nearest.statement)
    return level(f"The evidence gives “{theirs}”, not “{figure.text}”.", nearest.statement)


def _small_number(case: Case, claimed: Mention[Figure]) -> Objection | None:
    """A number such as "three" may be the writer's own count, or a turn of phrase."""
    figure = claimed.item
    if figure.number == 1 or figure.kind == "ordinal":
        return None
    for rival in case.figures:
        other = rival.item
        counts_the_same = other.noun == figure.noun and (figure.noun or figure.kind != "count")
        if other.kind == figure.kind and counts_the_same and len(rival.terms & claimed.terms) > 1:
            level = gap if is_possible(case, claimed) else mismatch
            return level(
                f"The evidence gives “{other.text}”, not “{figure.text}”.", rival.statement
            )
    return doubt(f"The evidence does not give “{figure.text}”.")


def _check_labels(case: Case) -> Iterator[Objection]:
    """Catches "Phase 3" where the evidence has only other phases."""
    labels = [figure for figure in case.claim.figures if figure.kind == "label"]
    figures = [figure for statement in case.evidence for figure in statement.figures if labels]
    # "The second phase" gives Phase 2, as does "Phases 1 and 2".
    given = {f.number for f in figures if f.kind in ("label", "ordinal") or f.form == "digits"}
    for label in (label for label in labels if label.number not in given):
        if any((other.kind, other.noun) == ("label", label.noun) for other in figures):
            yield gap(f"The evidence has no {label.noun} {label.text}.", case.nearest)
