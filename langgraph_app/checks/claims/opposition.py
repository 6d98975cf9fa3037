"""Finds the words by which two clauses can disagree: negators and opposites."""

import re

from langgraph_app.checks.claims.lexicon import FALL, RISE
from langgraph_app.checks.claims.reading import Clause, Statement, Word

_NOT_A_DENIAL = re.compile(
    r"(?:not|n['’]t) (?:only|just|merely|until|all\b|every|always|necessarily)"
    r"|no (?:matter|doubt)|no\. ?_",
    re.IGNORECASE,
)
_IN_AN_ASIDE = re.compile(
    r"\b(?:or|who|whatever|those that)(?: (?:is|are|was|were|do|does|did|have|has))? $"
)
_MEASURES = re.compile(r" (?:_|from|by|slightly|sharply)|[,.]")
_PHRASAL = re.compile(r"\b(?:ma[dk]\w+|sets?|t[ao]+k\w*|adds?|put|(?!moved|edged|ticked)\w+ed) $")
_PREFIXES = ("non", "un", "dis", "in", "il", "im")


def topic_of(clause: Clause) -> frozenset[str]:
    """What a clause is about, whichever way it says that moved."""
    return clause.terms - {RISE, FALL}


def negators_in(clause: Clause) -> list[Word]:
    text = clause.statement.plain
    return [
        word
        for word in clause.words
        if word.entry.negates
        and not _NOT_A_DENIAL.search(text, word.start, word.end + 12)
        and not _IN_AN_ASIDE.search(text, max(clause.start, word.start - 20), word.start)
    ]


def poles_in(statement: Statement, start: int, end: int) -> dict[int, Word]:
    words = (word for word in statement.between(start, end) if not _is_a_particle(statement, word))
    return {pole: word for word in words for pole in word.entry.poles}


def _is_a_particle(statement: Statement, word: Word) -> bool:
    """The "up" of "made up 5%" or "set up a fund" is no rise."""
    if word.entry.folded not in ("up", "down"):
        return False
    text = statement.plain
    phrasal = _PHRASAL.search(text, max(0, word.start - 14), word.start)
    return bool(phrasal) or not _MEASURES.match(text, word.end)


def opposites(claimed: Clause, source: Clause) -> list[tuple[Word, Word]]:
    """Each word of the claim whose opposite the source has in its stead."""
    ours, theirs = (poles_in(c.statement, c.start, c.end) for c in (claimed, source))
    flipped = (
        pole for pole in ours if -pole in theirs and pole not in theirs and -pole not in ours
    )
    return [*((ours[pole], theirs[-pole]) for pole in flipped), *_prefixed(claimed, source)]


def _prefixed(claimed: Clause, source: Clause) -> list[tuple[Word, Word]]:
    ours, theirs = ({w.entry.folded: w for w in c.words if w.entry.term} for c in (claimed, source))
    return [
        (ours[word], theirs[other])
        for word in ours
        if word not in theirs
        for prefix in _PREFIXES
        for other in (prefix + word, word.removeprefix(prefix))
        if other in theirs and other not in ours and min(len(word), len(other)) > 4
    ]
