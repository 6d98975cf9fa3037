"""Checks that what rises in a claim rises in its evidence, and likewise for other opposites."""

import re
from collections.abc import Iterator

from langgraph_app.checks.claims.case import Case, Objection, mismatch, unanimous
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.lexicon import CHANGE, COMPARISON, PRICE
from langgraph_app.checks.claims.mentions import Mention
from langgraph_app.checks.claims.opposition import negators_in, opposites, poles_in, topic_of
from langgraph_app.checks.claims.reading import Clause, Statement, Word, terms_of

_THAN_BEFORE = re.compile(
    r"(?: \w+)? than (?:\w+ ){0,2}(?:year|month|quarter|before|previous|last)"
)
Span = tuple[Mention[Figure], Mention[Figure]]
"""An earlier figure and a later one."""


def check_direction(case: Case) -> Iterator[Objection]:
    for clause in case.claim.clauses:
        sources = case.counterparts(clause, topic_of(clause))
        yield from unanimous(_compare(case, clause, source) for source in sources)
    for claimed, found in case.matches.items():
        if not claimed.item.incidental:
            yield from unanimous(_compare_figures(claimed, match) for match in found)
    yield from _check_trend(case)


def _reversed(ours: Word, theirs: Word, source: Statement) -> Objection:
    return mismatch(f"The evidence says “{theirs.text}”, not “{ours.text}”.", source)


def _compare(case: Case, claimed: Clause, source: Clause) -> Objection | None:
    if bool(negators_in(claimed)) != bool(negators_in(source)):
        return None
    for ours, theirs in opposites(claimed, source):
        rest = topic_of(claimed) - {ours.entry.term}
        shared = len(rest & (source.terms | source.understood)) + case.anchors(claimed, source)
        if shared >= max(1, len(rest) / 2) and not _is_converse(claimed, ours, source, theirs):
            return _reversed(ours, theirs, source.statement)
    return None


def _is_converse(claimed: Clause, ours: Word, source: Clause, theirs: Word) -> bool:
    """Whether the two sides changed places too, as in "B is lower than A" for "A is higher"."""
    if ours.entry.poles & {CHANGE, -CHANGE}:
        return False
    (left, right), (other_left, other_right) = _sides(claimed, ours), _sides(source, theirs)
    crossed = (
        (left - right) & (other_right - other_left),
        (right - left) & (other_left - other_right),
    )
    # "A sold it to B" and "B bought it" name only one side twice.
    return all(crossed) or (any(crossed) and theirs.entry.term in ("buy", "sell", "win", "lose"))


def _sides(clause: Clause, word: Word) -> tuple[frozenset[str], frozenset[str]]:
    between = clause.statement.between
    return terms_of(between(clause.start, word.start)), terms_of(between(word.end, clause.end))


def _compare_figures(claimed: Mention[Figure], match: Mention[Figure]) -> Objection | None:
    """A figure that rose in the claim and fell in the evidence."""
    ours = _only_change(claimed.statement, claimed.start, claimed.end)
    theirs = _only_change(match.statement, match.start, match.end)
    clauses = [m.statement.clause_at(m.item.start) for m in (claimed, match)]
    if ours is None or any(map(negators_in, clauses)):
        return None
    if ours[0] > 0 > match.item.value:
        return mismatch(f"The evidence gives a fall, not “{ours[1].text}”.", match.statement)
    # A rate of change is tied to its direction. An amount may have risen here and fallen there.
    tied = claimed.item.kind in ("percent", "points") or claimed.terms & match.terms
    if theirs and theirs[0] != ours[0] and tied:
        return _reversed(ours[1], theirs[1], match.statement)
    return None


def _only_change(statement: Statement, start: int, end: int) -> tuple[int, Word] | None:
    """1 and the word for a rise, or -1 for a fall, if a stretch of text has just one of them."""
    changes = {}
    for pole, word in poles_in(statement, start, end).items():
        # "11% more than last year" is a rise, where "11% more than a rival" is not.
        compared = abs(pole) == COMPARISON and _THAN_BEFORE.match(statement.text, word.end)
        priced = abs(pole) == PRICE and re.search(r"\b(?:bec[oa]me|got)", statement.text)
        if abs(pole) == CHANGE or compared or priced:
            changes[1 if pole > 0 else -1] = word
    return changes.popitem() if len(changes) == 1 else None


def _check_trend(case: Case) -> Iterator[Objection]:
    """Catches "rose from 9 to 7", and "rose" between two years whose figures fell."""
    change = _only_change(case.claim, 0, len(case.claim.text))
    if change is None or any(word.entry.negates for word in case.claim.words):
        return
    sign, word = change
    if span := _from_and_to(case) or _at_both_dates(case):
        earlier, later = (mention.item for mention in span)
        if (later.value - earlier.value) * sign < 0:
            yield mismatch(f"From “{earlier.text}” to “{later.text}” is not “{word.text}”.")


def _from_and_to(case: Case) -> Span | None:
    """The claim's two figures, in the order of the evidence's dates if it gives them."""
    stated = [m for m in case.matches if not m.item.incidental]
    text = case.claim.text.lower()
    for origin in (m for m in stated if text.endswith("from ", 0, m.item.start)):
        others = [m for m in stated if m is not origin and m.item.kind == origin.item.kind]
        level = origin.item.kind != "percent" and text.endswith(
            ("up from ", "down from "), 0, origin.item.start
        )
        if len(others) == 1 and (level or text.endswith("to ", 0, others[0].item.start)):
            first, second = (_year_of(case.matches[m]) for m in (origin, others[0]))
            return (
                (others[0], origin) if first and second and first > second else (origin, others[0])
            )
    return None


def _year_of(found: list[Mention[Figure]]) -> int | None:
    return found[0].dates[0].first if len(found) == 1 and found[0].dates else None


def _at_both_dates(case: Case) -> Span | None:
    """The evidence's figures for the claim's two years, or for its one and the year before."""
    claim = case.claim
    years = sorted({end.first for date in claim.dates for end in date.ends() if end.first})
    if len(claim.dates) == len(years) == 1 and not (claim.figures or claim.dates[0].relation):
        years.insert(0, years[0] - 1)
    dated = [[m for m in case.figures if [d.first for d in m.dates] == [year]] for year in years]
    if len(dated) != 2 or not all(dated):
        return None
    earlier, later = dated[0][0], dated[1][0]
    one_series = earlier.terms == later.terms and earlier.item.kind == later.item.kind
    named = len(earlier.terms & claim.terms) >= len(topic_of(claim.clauses[0])) / 3 > 0
    return (earlier, later) if one_series and named else None
