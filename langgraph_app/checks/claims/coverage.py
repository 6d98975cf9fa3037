"""Measures how much of a claim its evidence says at all."""

from collections.abc import Iterator

from langgraph_app.checks.claims.case import Case, Objection, doubt
from langgraph_app.checks.claims.lexicon import is_general

ENOUGH = 0.55
"""The one number that was fitted to labelled claims."""
NEXT_TO_NOTHING = 0.2
TOO_LITTLE = "The evidence has too little in common with this to tell."
_ANCHOR = 3.0
_GENERAL = 0.3
"""What a figure or date, and a general word, count for beside a specific word."""
_ROOT = 5


def overlap(case: Case) -> float:
    """The share of the claim's terms, figures and dates that the evidence holds."""
    return _share(case, 0, len(case.claim.text), case.claim.terms)


def check_coverage(case: Case) -> Iterator[Objection]:
    if overlap(case) < ENOUGH:
        yield doubt(TOO_LITTLE)
    for clause in case.claim.clauses if len(case.claim.clauses) > 1 else ():
        # A true sentence with an invented tail still has most of its words in the evidence.
        added = [term for term in _missing(case, clause.terms) if not is_general(term)]
        if len(added) >= 3 and _share(case, clause.start, clause.end, clause.terms) < 0.4:
            words = case.claim.text[clause.start : clause.end].strip(" ,;—.")
            yield doubt(f"The evidence does not say “{words}”.")
    ranks = any(word.entry.is_superlative for s in case.evidence for word in s.words)
    for word in case.claim.words if not ranks else ():
        if word.entry.is_superlative and sum(bool(s.figures) for s in case.ranked[:3]) < 2:
            yield doubt(f"The evidence does not say “{word.text}”.")


def _share(case: Case, start: int, end: int, terms: frozenset[str]) -> float:
    anchors = [bool(found) for c, found in case.date_matches.items() if start <= c.item.start < end]
    anchors += [
        not claimed.item.incidental or bool(found)
        for claimed, found in case.matches.items()
        if start <= claimed.item.start < end and (found or not claimed.item.incidental)
    ]
    anchored = _ANCHOR * sum(anchors) if case.figures or case.dates else 0
    total = _weight(terms) + _ANCHOR * len(anchors)
    return (_weight(terms - _missing(case, terms)) + anchored) / total if total else 0.0


def _missing(case: Case, terms: frozenset[str]) -> frozenset[str]:
    """Those that the evidence lacks, even as another word of the same root."""
    unknown = terms - case.known
    roots = {term.removeprefix("non")[:_ROOT] for term in case.known} if unknown else ()
    return frozenset(term for term in unknown if len(term) < _ROOT or term[:_ROOT] not in roots)


def _weight(terms: frozenset[str]) -> float:
    general = sum(map(is_general, terms))
    return len(terms) - general + _GENERAL * general
