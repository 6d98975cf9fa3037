"""One claim beside its evidence, and what a comparison of the two can find."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from langgraph_app.checks.claims.amounts import gives, same
from langgraph_app.checks.claims.dates import Date
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.lexicon import FALL, RISE
from langgraph_app.checks.claims.mentions import Mention, dates_in, figures_in
from langgraph_app.checks.claims.opposition import opposites
from langgraph_app.checks.claims.reading import Clause, Statement

_MOST_MATCHES = 12
"""A figure or year that a long table repeats is compared in its likeliest places only."""


class Objection(NamedTuple):
    verdict: Literal["unsupported", "weak"]
    reason: str
    against: Statement | None = None
    """The statement of the evidence that shows it."""


def mismatch(reason: str, against: Statement | None = None) -> Objection:
    return Objection("unsupported", reason, against)


def doubt(reason: str) -> Objection:
    return Objection("weak", reason)


@dataclass(eq=False)
class Case:
    claim: Statement
    evidence: Sequence[Statement]

    @cached_property
    def known(self) -> frozenset[str]:
        """Every term of the evidence."""
        return frozenset().union(*(statement.terms for statement in self.evidence))

    @cached_property
    def figures(self) -> list[Mention[Figure]]:
        """The figures of the evidence, those most like the claim first."""
        found = [m for s in self.evidence if s.figures for m in figures_in(s)]
        return sorted(found, key=self.likeness, reverse=True)

    @cached_property
    def dates(self) -> list[Mention[Date]]:
        found = [m for s in self.evidence if s.dates for m in dates_in(s)]
        return sorted(found, key=lambda m: len(m.terms & self.claim.terms), reverse=True)

    @cached_property
    def matches(self) -> dict[Mention[Figure], list[Mention[Figure]]]:
        """For each figure of the claim, those of the evidence that have its value."""
        return {claimed: self._giving(claimed.item) for claimed in figures_in(self.claim)}

    def _giving(self, figure: Figure) -> list[Mention[Figure]]:
        found = [m for m in self.figures if gives(m.item, m.statement, figure)]
        if figure.bound in ("over", "under"):
            # Many figures are under 60. One that is "over 60" is the one that the claim is about.
            equal = [m for m in self.figures if m.item.bound and same(m.item.value, figure.value)]
            found = [m for m in found if m in equal] if equal else found
        return found[:_MOST_MATCHES]

    @cached_property
    def date_matches(self) -> dict[Mention[Date], list[Mention[Date]]]:
        return {
            claimed: [m for m in self.dates if any(map(m.item.gives, claimed.item.ends()))][
                :_MOST_MATCHES
            ]
            for claimed in dates_in(self.claim)
        }

    @cached_property
    def ranked(self) -> list[Statement]:
        """The statements of the evidence, the nearest to the claim first."""
        scores = {s: len(s.terms & self.claim.terms) - len(s.terms) / 1000 for s in self.evidence}
        for claimed, found in self.matches.items():
            for statement in {mention.statement for mention in found}:
                scores[statement] += 1 if claimed.item.incidental else 3
        for dates in self.date_matches.values():
            for statement in {mention.statement for mention in dates}:
                scores[statement] += 1.5
        return sorted(self.evidence, key=scores.__getitem__, reverse=True)

    @property
    def nearest(self) -> Statement:
        return self.ranked[0]

    def counterparts(self, clause: Clause, wanted: frozenset[str]) -> list[Clause]:
        """The clauses of the evidence with most of these terms of a clause, if they have half."""
        scores = {
            other: self._closeness(clause, wanted, other)
            for statement in self.ranked[:8]
            for other in statement.clauses
        }
        best = max(scores.values(), default=0)
        return [c for c, score in scores.items() if score == best >= max(1, len(wanted) / 2)]

    def _closeness(self, clause: Clause, wanted: frozenset[str], other: Clause) -> float:
        # "Fishing is banned" answers to "fishing is allowed", and not to "swimming is banned".
        shared = wanted & (other.terms | other.understood)
        pairs = opposites(clause, other) if len(wanted) / 3 <= len(shared) < len(wanted) else ()
        opposed = {ours.entry.term for ours, _ in pairs} & wanted
        same_time = bool(shared) and any(a.gives(b) for a in other.dates for b in clause.dates)
        # Between two that share as much, one that says little else is meant.
        mirrored = len(other.terms - clause.terms) <= min(len(shared) - 1, 2)
        return (
            len(shared)
            - 0.1 * len(shared - other.terms)
            + 0.9 * len(opposed - shared)
            + 0.5 * same_time
            + 0.05 * all(not c.terms.isdisjoint((RISE, FALL)) for c in (clause, other))
            + 0.01 * mirrored
            + 2 * self.anchors(clause, other)
        )

    def anchors(self, clause: Clause, other: Clause) -> bool:
        """Whether a clause of the evidence gives a figure of a clause of the claim."""
        return any(
            other.holds(match.statement, match.item.start)
            for claimed, found in self.matches.items()
            if clause.holds(self.claim, claimed.item.start)
            and (not claimed.item.incidental or claimed.item.number > 3)
            for match in found
        )

    def likeness(self, mention: Mention[Figure]) -> int:
        same_time = any(a.first == b.first for a in mention.dates for b in self.claim.dates)
        return len(mention.terms & self.claim.terms) + 3 * same_time


def unanimous(objections: Iterable[Objection | None]) -> Iterator[Objection]:
    """The first objection, if no reading of the evidence is free of one."""
    found = list(objections)
    if all(found):
        yield from filter(None, found[:1])
