"""Checks that a claim does not deny what its evidence asserts, or assert what it denies."""

import re
from collections.abc import Iterator
from itertools import dropwhile

from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch, unanimous
from langgraph_app.checks.claims.lexicon import ALLOW, ALLOWING, is_general
from langgraph_app.checks.claims.opposition import negators_in, opposites, topic_of
from langgraph_app.checks.claims.reading import Clause, Word, terms_of
from langgraph_app.checks.terms import stem

_ENDS_A_SCOPE = frozenset(
    ("and", "or", "under", "in", "on", "at", "with", "during", "that", "since")
)
_SAME_MATTER = 0.65
_PRONOUNS = ("it", "they", "he", "she", "this", "these")
_NEGATIVE = re.compile("free|exempt|excluded|optional|banned|prohibited|forbidden")
_ASSERTED = "The evidence asserts what the claim denies."
_DENIED = "The evidence denies what the claim asserts."


def check_negation(case: Case) -> Iterator[Objection]:
    for clause in case.claim.clauses:
        sources = case.counterparts(clause, topic_of(clause))
        yield from unanimous(_compare(clause, source) for source in sources)


def _compare(claimed: Clause, source: Clause) -> Objection | None:
    ours, theirs = negators_in(claimed), negators_in(source)
    topic, said = _topic(claimed, source), source.terms | source.understood
    shared = topic & (said | source.statement.context)
    same_matter = len(shared) >= _SAME_MATTER * len(
        shared | {t for t in topic if not is_general(t)}
    )
    if ours and theirs and same_matter and _is_undone(claimed, source):
        return mismatch(_DENIED, source.statement)
    if bool(ours) == bool(theirs) or _is_a_condition(claimed) != _is_a_condition(source):
        return None
    denial, assertion = (claimed, source) if ours else (source, claimed)
    if _implied(assertion) - _implied(denial) or opposites(claimed, source):
        return None
    # "Nobody has paid since 1985" says when a thing last held.
    if ours and _has_since(claimed) and not (_has_since(source) and topic <= said):
        return None
    denied = same_matter and any(_denies(w, denial, assertion, topic) for w in ours or theirs)
    if denied or (theirs and _asserts_in_other_words(claimed, source)):
        return mismatch(_ASSERTED if ours else _DENIED, source.statement)
    if ours and not any(map(negators_in, source.statement.clauses)):
        return doubt("The evidence does not deny this.")
    return None


def _topic(claimed: Clause, source: Clause) -> frozenset[str]:
    """The claim's terms, but for a subject that the source gives as "it" or "they"."""
    if not (source.words and source.words[0].entry.folded in _PRONOUNS):
        return topic_of(claimed)
    said = dropwhile(lambda word: word.entry.term not in source.terms, claimed.words)
    return topic_of(claimed) & terms_of(said) or topic_of(claimed)


def _is_undone(claimed: Clause, source: Clause) -> bool:
    """Whether two negatives make a yes, as "is not free" does beside "does not charge"."""
    following = claimed.statement.between(negators_in(claimed)[0].end, claimed.end)[:1]
    doubled = any(_NEGATIVE.fullmatch(word.entry.folded) for word in following)
    return doubled and not _implied(source) and not terms_of(following) <= source.terms


def _asserts_in_other_words(claimed: Clause, denial: Clause) -> bool:
    """As "pets may travel in the cabin" does, of "pets are not allowed in the cabin".

    A faithful rewording of a denial has some negative word of its own.
    """
    if claimed.statement.figures or len(claimed.statement.clauses) > 1 or _implied(claimed):
        return False
    scope = terms_of(denial.statement.between(negators_in(denial)[0].end, denial.end))
    ours, theirs = ({t for t in c.terms if not is_general(t)} for c in (claimed, denial))
    shared = ours & theirs
    if len(shared) < max(1, len(ours) / 2):
        return False
    if ALLOW in scope and any(ALLOWING in word.entry.poles for word in claimed.words):
        return True
    return len(shared) >= 2 and bool(shared & scope) and len(theirs - ours) <= len(shared) + 1


def _is_a_condition(clause: Clause) -> bool:
    return bool(clause.words) and clause.words[0].entry.folded in ("if", "when", "unless")


def _has_since(clause: Clause) -> bool:
    return any(word.entry.folded == "since" for word in clause.words)


def _implied(clause: Clause) -> set[str]:
    return {stem(word.entry.folded) for word in clause.words if word.entry.implies_negation}


def _denies(negator: Word, denial: Clause, assertion: Clause, topic: frozenset[str]) -> bool:
    """Whether what the negator governs is what the other clause asserts."""
    scope = _scope(negator, denial)
    common = (denial.terms | denial.understood) & (assertion.terms | assertion.understood)
    if not scope:
        return topic <= common
    verb, *objects = (term in assertion.terms for term in scope)
    if all(objects) and (verb or (objects and len(common) > 1)):
        return len(common) >= min(2, len(topic))
    return verb and topic <= common | assertion.statement.context | denial.statement.context


def _scope(negator: Word, clause: Clause) -> list[str]:
    """The first few terms after a negator."""
    scope: list[str] = []
    end = negator.end
    for word in clause.statement.between(negator.end, clause.end):
        stops = word.entry.folded in _ENDS_A_SCOPE or "," in clause.statement.text[end : word.start]
        if len(scope) == 3 or (scope and stops):
            break
        if word.entry.term and word.entry.folded != "longer":
            scope.append(word.entry.term)
        end = word.end
    return scope
