"""Checks that what rises in a claim rises in its evidence, and likewise for other opposites."""

import re
from collections.abc import Iterator
from itertools import pairwise

from langgraph_app.checks.claims.case import Case, Objection, mismatch, unanimous
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.lexicon import CHANGE, COMPARISON, PRICE
from langgraph_app.checks.claims.mentions import Mention, figures_in
from langgraph_app.checks.claims.opposition import negators_in, opposites, poles_in, topic_of
from langgraph_app.checks.claims.reading import Clause, Statement, Word, terms_of

_THAN_BEFORE = re.compile(
    r"(?: \w+)? than (?:\w+ ){0,2}(?:year|month|quarter|before|previous|last)"
    r"|(?: \w+){0,4} (?:_+ )?than (?:\w+ ){0,2}in _"
)
_MORE_OR_LESS = ("more", "fewer", "less")
_BECAME = re.compile(r"\b(?:bec[oa]mes?|got|gets?) (?:\S+ ){0,2}$")
_PASSIVE = re.compile(r"\b(?:is|are|was|were|been) $")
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
    # In "won 22 and lost 7", the claim's figure tells which clause it is about.
    giving = [other for other in source.statement.clauses if case.anchors(claimed, other)]
    if giving and source not in giving and any(topic_of(claimed) & c.terms for c in giving):
        return None
    if poles := _turned_round(claimed, source):
        reason = "The evidence compares these the other way round."
        return mismatch(reason, source.statement) if poles[0] & poles[1] else None
    for ours, theirs in opposites(claimed, source):
        rest = topic_of(claimed) - {ours.entry.term}
        shared = len(rest & (source.terms | source.understood)) + case.anchors(claimed, source)
        if shared >= max(1, len(rest) / 2) and not _is_converse(claimed, ours, source, theirs):
            return _reversed(ours, theirs, source.statement)
    return None


def _turned_round(claimed: Clause, source: Clause) -> list[set[int]]:
    """If one says "A … than B" and the other "B … than A", the poles that each compares by."""
    ours, theirs = ([w for w in c.words if w.text == "than"] for c in (claimed, source))
    if len(ours) != 1 or len(theirs) != 1 or not all(_crossed(claimed, ours[0], source, theirs[0])):
        return []
    sides = ((claimed, ours[0]), (source, theirs[0]))
    return [set(poles_in(clause.statement, clause.start, than.start)) for clause, than in sides]


def _is_converse(claimed: Clause, ours: Word, source: Clause, theirs: Word) -> bool:
    """Whether the two sides changed places too, as in "B is lower than A" for "A is higher"."""
    if ours.entry.poles & {CHANGE, -CHANGE}:
        return False
    crossed = _crossed(claimed, ours, source, theirs)
    if theirs.entry.term in ("buy", "sell"):
        # What A sold, B bought. Only the same party, doing the opposite, is a reversal.
        passive = _PASSIVE.search(claimed.statement.text, 0, ours.start)
        same_party = _sides(claimed, ours)[0] & _sides(source, theirs)[0]
        return bool(passive) or any(crossed) or source.statement.is_row or not same_party
    if source.statement.is_row:
        return False
    return all(crossed) or (any(crossed) and theirs.entry.term in ("win", "lose"))


def _crossed(claimed: Clause, ours: Word, source: Clause, theirs: Word) -> tuple[bool, bool]:
    """Whether what stands on each side of the claim's word is on the other side in the source."""
    (left, right), (other_left, other_right) = _sides(claimed, ours), _sides(source, theirs)
    return (
        bool((left - right) & (other_right - other_left)),
        bool((right - left) & (other_left - other_right)),
    )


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
        compared = abs(pole) == COMPARISON and _THAN_BEFORE.match(statement.plain, word.end)
        # So is "fewer patients in 2023", with nothing else to compare them with.
        measured = statement.dates or statement.plain.endswith("_ ", 0, word.start)
        alone = word.text in _MORE_OR_LESS and measured and " than " not in statement.text
        became = abs(pole) in (COMPARISON, PRICE) and _BECAME.search(statement.text, 0, word.start)
        if abs(pole) == CHANGE or compared or alone or became:
            changes[1 if pole > 0 else -1] = word
    return changes.popitem() if len(changes) == 1 else None


def _check_trend(case: Case) -> Iterator[Objection]:
    """Catches "rose from 9 to 7", and "rose" between two years whose figures fell."""
    change = _only_change(case.claim, 0, len(case.claim.text))
    if change is None or any(word.entry.negates for word in case.claim.words):
        return
    sign, word = change
    years = [date.first or 0 for date in case.claim.dates]
    if COMPARISON in map(abs, word.entry.poles) and years != sorted(years, reverse=True):
        sign = -sign  # "More in 2022 than in 2023" is a fall.
    if span := _from_and_to(case) or _at_both_dates(case) or _in_the_evidence(case):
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


def _in_the_evidence(case: Case) -> Span | None:
    """The two ends of the one change that the evidence gives for the claim's subject."""
    nearest, subject = case.nearest, topic_of(case.claim.clauses[0])
    if not all(figure.incidental for figure in case.claim.figures) or case.claim.dates:
        return None
    for first, second in pairwise(figures_in(nearest)):
        is_a_span = nearest.text.endswith("from ", 0, first.item.start) and (
            nearest.text[first.item.end : second.item.start] == " to "
        )
        before = terms_of(
            nearest.between(nearest.clause_at(first.item.start).start, first.item.start)
        )
        if is_a_span and "rang" not in before and len(subject & before) >= max(1, len(before) / 2):
            return first, second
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
