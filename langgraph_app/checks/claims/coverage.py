"""Measures how much of a claim its evidence says at all."""

import re
from collections.abc import Container, Iterator

from langgraph_app.checks.claims.case import Case, Objection, doubt
from langgraph_app.checks.claims.lexicon import is_general
from langgraph_app.checks.claims.naming import names_in
from langgraph_app.checks.claims.reading import terms_of

ENOUGH = 0.6
"""Chosen on labelled claims: `benchmarks/claims.py` cross-validates it."""
_NEXT_TO_NOTHING = 0.2
TOO_LITTLE = "The evidence has too little in common with this to tell."
_ANCHOR = 3.0
_GENERAL = 0.3
"""What a figure or date, and a general word, count for beside a specific word."""
_MOST_ADDED = 5
_FIGURES_ALONE = 0.3
"""Below this share of words, the figures may be right and be about something else."""
_SHORT = 7
_ROOT = 5
_LIGHT_VERBS = ("get", "gets", "got", "take", "takes", "took", "saw", "came", "went")
_REMAINDER = re.compile(r"\b(?:[Tt]he (?:remaining|other) _|remainder|[Tt]he rest\b)")


def overlap(case: Case) -> float:
    """The share of the claim's terms, figures and dates that the evidence holds."""
    return _share(case, 0, len(case.claim.text), case.claim.terms)


def is_baseless(case: Case) -> bool:
    found = any(case.date_matches.values()) or any(case.matches.values())
    return not found and _word_share(case) < _NEXT_TO_NOTHING


def check_coverage(case: Case) -> Iterator[Objection]:
    added = _added(case, case.claim.terms)
    if unsaid := _unsaid_of_a_remainder(case):
        yield doubt(f"The evidence does not say this of the remainder: {_words(case, unsaid)}.")
    if overlap(case) < ENOUGH:
        yield doubt(TOO_LITTLE)
    elif len(added) > _room_for_new_words(case):
        yield doubt(f"The evidence lacks much that this speaks of: {_words(case, added)}.")
    elif unsaid := _unsaid_predicate(case):
        words = _words(case, unsaid)
        yield doubt(f"The evidence has this subject, but not what is said of it: {words}.")
    for clause in case.claim.clauses if len(case.claim.clauses) > 1 else ():
        # A true sentence with an invented tail still has most of its words in the evidence.
        if (
            len(_added(case, clause.terms)) >= 3
            and _share(case, clause.start, clause.end, clause.terms) < 0.4
        ):
            tail = case.claim.text[clause.start : clause.end].strip(" ,;—.")
            yield doubt(f"The evidence does not say “{tail}”.")
    ranks = any(word.entry.is_superlative for s in case.evidence for word in s.words)
    for word in case.claim.words if not ranks else ():
        if word.entry.is_superlative and sum(bool(s.figures) for s in case.ranked[:3]) < 2:
            yield doubt(f"The evidence does not say “{word.text}”.")


def _words(case: Case, terms: Container[str]) -> str:
    return ", ".join(dict.fromkeys(w.text for w in case.claim.words if w.entry.term in terms))


def _unsaid_of_a_remainder(case: Case) -> frozenset[str]:
    """Anyone can work out what is left of a whole. Where it goes must come from the evidence."""
    found = _REMAINDER.search(case.claim.plain)
    if not found or any(_REMAINDER.search(statement.plain) for statement in case.evidence):
        return frozenset()
    return _missing(case, terms_of(case.claim.between(found.end(), len(case.claim.text))))


def _room_for_new_words(case: Case) -> int:
    found = sum(map(bool, (*case.matches.values(), *case.date_matches.values())))
    return _MOST_ADDED if _word_share(case) >= _FIGURES_ALONE else 1 + found


def _unsaid_predicate(case: Case) -> frozenset[str]:
    """The terms that the evidence lacks, if they outweigh all that the claim adds to its topic.

    A passage's topic is in every sentence written from it, so sharing that proves nothing.
    """
    anchored = case.claim.dates or any(
        ms or not c.item.incidental for c, ms in case.matches.items()
    )
    if anchored or len(case.claim.terms) > _SHORT:
        return frozenset()
    missing = _missing(case, case.claim.terms)
    if len(missing) < 2 - bool(_added(case, missing)):
        return frozenset()
    topic = case.nearest.context | (case.nearest.terms if case.nearest.is_title else frozenset())
    repeated = {
        t
        for t in case.claim.terms
        if sum(t in s.terms for s in case.evidence) > max(2, len(case.evidence) / 2)
    }
    opening = [name for name in names_in(case.claim) if name.start < len("The A")]
    subject = terms_of(opening[0].words) if opening and case.nearest.above else frozenset()
    nearby = frozenset().union(*(s.terms for s in [s for s in case.ranked if not s.is_title][:2]))
    said = (case.claim.terms - topic - repeated - subject) & nearby
    return missing if _weight(missing) > _weight(said) else frozenset()


def _share(case: Case, start: int, end: int, terms: frozenset[str]) -> float:
    # A figure or date that the evidence lacks is a mismatch, which is another check's to find.
    anchors = sum(start <= date.start < end for date in case.claim.dates) + sum(
        start <= claimed.item.start < end and bool(found or not claimed.item.incidental)
        for claimed, found in case.matches.items()
    )
    total = _weight(terms) + _ANCHOR * anchors
    return 1 - _weight(_missing(case, terms)) / total if total else 0.0


def _word_share(case: Case) -> float:
    terms = case.claim.terms
    return 1 - _weight(_missing(case, terms)) / _weight(terms) if terms else 0.0


def _added(case: Case, terms: frozenset[str]) -> list[str]:
    return [term for term in _missing(case, terms) if not is_general(term)]


def _missing(case: Case, terms: frozenset[str]) -> frozenset[str]:
    """Those that the evidence lacks, even as another word of the same root."""
    unknown = frozenset(t for t in terms - case.known if t.removeprefix("un") not in case.known)
    unknown -= terms_of(word for word in case.claim.words if word.entry.folded in _LIGHT_VERBS)
    if unknown and any(word.entry.negates for word in case.nearest.words):
        # "Is exempt" is a way to say "does not apply".
        unknown -= terms_of(word for word in case.claim.words if word.entry.implies_negation)
    roots = {term.removeprefix("non")[:_ROOT] for term in case.known} if unknown else ()
    return frozenset(term for term in unknown if len(term) < _ROOT or term[:_ROOT] not in roots)


def _weight(terms: frozenset[str]) -> float:
    general = sum(map(is_general, terms))
    return len(terms) - general + _GENERAL * general
