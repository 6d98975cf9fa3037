"""Checks that a claim does not deny what its evidence asserts, or assert what it denies."""

from collections.abc import Iterator

from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch, unanimous
from langgraph_app.checks.claims.opposition import negators_in, opposites, topic_of
from langgraph_app.checks.claims.reading import Clause, Word

_ENDS_A_SCOPE = frozenset(
    ("and", "or", "under", "in", "on", "at", "with", "during", "that", "since")
)
_SAME_MATTER = 0.65


def check_negation(case: Case) -> Iterator[Objection]:
    for clause in case.claim.clauses:
        sources = case.counterparts(clause, topic_of(clause))
        yield from unanimous(_compare(clause, source) for source in sources)


def _compare(claimed: Clause, source: Clause) -> Objection | None:
    ours, theirs = negators_in(claimed), negators_in(source)
    if bool(ours) == bool(theirs) or _is_a_condition(claimed) != _is_a_condition(source):
        return None
    denial, assertion = (claimed, source) if ours else (source, claimed)
    if _implied(assertion) - _implied(denial) or opposites(claimed, source):
        return None
    topic, said = topic_of(claimed), source.terms | source.understood | source.statement.context
    same_matter = len(topic & said) >= _SAME_MATTER * len(topic)
    if same_matter and any(_denies(word, denial, assertion, claimed) for word in ours or theirs):
        reason = "asserts what the claim denies" if ours else "denies what the claim asserts"
        return mismatch(f"The evidence {reason}.", source.statement)
    if ours and not any(map(negators_in, source.statement.clauses)):
        return doubt("The evidence does not deny this.")
    return None


def _is_a_condition(clause: Clause) -> bool:
    return bool(clause.words) and clause.words[0].entry.folded in ("if", "when", "unless")


def _implied(clause: Clause) -> set[str]:
    return {word.entry.folded for word in clause.words if word.entry.implies_negation}


def _denies(negator: Word, denial: Clause, assertion: Clause, claimed: Clause) -> bool:
    """Whether what the negator governs is what the other clause asserts."""
    scope = _scope(negator, denial)
    common = (denial.terms | denial.understood) & (assertion.terms | assertion.understood)
    if not scope:
        return topic_of(claimed) <= common
    verb, *objects = (term in assertion.terms for term in scope)
    if all(objects) and (verb or (objects and len(common) > 1)):
        return len(common) >= min(2, len(claimed.terms))
    titles = assertion.statement.context | denial.statement.context
    return verb and claimed.terms <= common | titles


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
