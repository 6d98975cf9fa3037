"""Measures how much of a claim its evidence says at all."""

from collections.abc import Iterator

from langgraph_app.checks.claims.case import Case, Objection, doubt

ENOUGH = 0.6
NEXT_TO_NOTHING = 0.2
_ANCHOR = 2
"""A figure or date that the evidence bears out counts as this many words."""


def overlap(case: Case) -> float:
    """The share of the claim's terms, figures and dates that the evidence holds."""
    anchors = _ANCHOR * (sum(not f.incidental for f in case.claim.figures) + len(case.claim.dates))
    total = len(case.claim.terms) + anchors
    return (len(case.claim.terms & case.known) + anchors) / total if total else 0.0


def check_coverage(case: Case) -> Iterator[Objection]:
    if overlap(case) < ENOUGH:
        yield doubt("The evidence has too little in common with this to tell.")
