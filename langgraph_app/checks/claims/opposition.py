"""Finds the words by which two clauses can disagree: negators and opposites."""

import re
from functools import lru_cache
from itertools import pairwise

from langgraph_app.checks.claims.lexicon import FALL, RISE
from langgraph_app.checks.claims.reading import Clause, Statement, Word
from langgraph_app.checks.claims.units import PERIODS

_NOT_A_DENIAL = re.compile(
    r"(?:not|n['’]t) (?:only|just|merely|until|all\b|every|always|necessarily)"
    r"|no (?:matter|doubt)|no\. ?_",
    re.IGNORECASE,
)
_STOPS_DOING = re.compile(r"(?:stopped|ceased) \w+ing\b")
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
        if (word.entry.negates or _STOPS_DOING.match(text, word.start))
        and not _NOT_A_DENIAL.search(text, word.start, word.end + 12)
        and not _IN_AN_ASIDE.search(text, max(clause.start, word.start - 20), word.start)
    ]


@lru_cache(maxsize=4096)
def poles_in(statement: Statement, start: int, end: int) -> dict[int, Word]:
    polar = (word for word in statement.between(start, end) if word.entry.poles)
    words = (word for word in polar if not _is_a_particle(statement, word))
    return {pole: word for word in words for pole in word.entry.poles}


def _is_a_particle(statement: Statement, word: Word) -> bool:
    """The "up" of "made up 5%" or "set up a fund" is no rise."""
    if word.entry.folded not in ("up", "down"):
        return False
    text = statement.plain
    phrasal = _PHRASAL.search(text, max(0, word.start - 14), word.start)
    return bool(phrasal) or not _MEASURES.match(text, word.end)


@lru_cache(maxsize=4096)
def opposites(claimed: Clause, source: Clause) -> list[tuple[Word, Word]]:
    """Each word of the claim whose opposite the source has in its stead."""
    ours, theirs = (poles_in(c.statement, c.start, c.end) for c in (claimed, source))
    flipped = (
        pole for pole in ours if -pole in theirs and pole not in theirs and -pole not in ours
    )
    pairs = [(ours[pole], theirs[-pole]) for pole in flipped]
    others = (_before_the_same_word, _other_period, _prefixed)
    return [*pairs, *(pair for find in others for pair in find(claimed, source))]


def _other_period(claimed: Clause, source: Clause) -> list[tuple[Word, Word]]:
    """ "Weekly" for "monthly", unless a figure may have been converted from one to the other."""
    ours, theirs = ([w for w in c.words if w.entry.folded in PERIODS] for c in (claimed, source))
    if len(ours) != 1 or not theirs or claimed.statement.figures:
        return []
    return [] if ours[0].entry.term in source.terms else [(ours[0], theirs[0])]


def _before_the_same_word(claimed: Clause, source: Clause) -> list[tuple[Word, Word]]:
    """A long clause may have both sides somewhere. "Raise X" still contradicts its "cut X"."""
    ours, theirs = (_with_objects(clause) for clause in (claimed, source))
    pairs = []
    for word, following in ours:
        others = [other for other, term in theirs if term == following]
        if others and all(excludes(word, other) for other in others):
            pairs.append((word, others[0]))
    return pairs


@lru_cache(maxsize=4096)
def _with_objects(clause: Clause) -> list[tuple[Word, str]]:
    pairs = pairwise(word for word in clause.words if word.entry.term)
    return [(a, b.entry.term) for a, b in pairs if a.entry.poles or a.entry.folded in PERIODS]


def excludes(a: Word, b: Word) -> bool:
    """Whether they are opposites, or two different periods."""
    periods = {PERIODS.get(a.entry.folded), PERIODS.get(b.entry.folded)} - {None}
    opposed = any(-pole in b.entry.poles for pole in a.entry.poles)
    return len(periods) == 2 or (opposed and not a.entry.poles & b.entry.poles)


def _prefixed(claimed: Clause, source: Clause) -> list[tuple[Word, Word]]:
    ours, theirs = _long_words(claimed), _long_words(source)
    return [
        (ours[word], theirs[other])
        for word in ours
        if word not in theirs
        for other in _with_and_without_prefixes(word)
        if other in theirs and other not in ours
    ]


@lru_cache(maxsize=4096)
def _long_words(clause: Clause) -> dict[str, Word]:
    return {w.entry.folded: w for w in clause.words if w.entry.term and len(w.entry.folded) > 4}


@lru_cache(maxsize=4096)
def _with_and_without_prefixes(word: str) -> list[str]:
    bare = (word.removeprefix(prefix) for prefix in _PREFIXES if word.startswith(prefix))
    return [*bare, *(prefix + word for prefix in _PREFIXES)]
