"""Checks that the people, places and bodies that a claim names are those of the evidence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch
from langgraph_app.checks.claims.lexicon import is_common, is_place
from langgraph_app.checks.claims.reading import Statement, Word, terms_of

_JOINS = re.compile(r"[ -]|\.? [A-Z]\. | (?:of|for|de|van|von|der|&)(?: the)? ")
_OPENS = re.compile(r"(?:^|[:;.!?•*>|] |[\"“‘(])[\W]*$")
_TITLES = frozenset(
    ("mr", "mrs", "ms", "dr", "prof", "sir", "jr", "inc", "ltd", "corp", "co", "llc")
)
_SAME_NAME = (
    frozenset(
        (
            "us",
            "usa",
            "america",
            "american",
            "americans",
            "united",
            "states",
            "federal",
            "washington",
        )
    ),
    frozenset(("uk", "britain", "british", "united", "kingdom")),
    frozenset(("eu", "europe", "european", "union")),
    frozenset(("france", "french")),
    frozenset(("spain", "spanish")),
    frozenset(("netherlands", "dutch", "holland")),
    frozenset(("denmark", "danish")),
    frozenset(("china", "chinese")),
)


@dataclass(frozen=True)
class Name:
    text: str
    words: tuple[Word, ...]
    certain: bool
    """False for a lone word that may have its capital only because it opens the sentence."""

    @property
    def initials(self) -> str:
        return "".join(word.entry.folded[0] for word in self.words)


@lru_cache(maxsize=8192)
def names_in(statement: Statement) -> tuple[Name, ...]:
    runs: list[list[Word]] = []
    for word in statement.words:
        if word.text.islower() or word.text.isdigit() or not word.entry.term:
            continue
        if word.entry.folded in _TITLES or _is_a_header(statement, word):
            continue
        if runs and _JOINS.fullmatch(statement.text, runs[-1][-1].end, word.start):
            runs[-1].append(word)
        else:
            runs.append([word])
    return tuple(name for run in runs if (name := _name(statement, run)))


def name_terms(statement: Statement) -> frozenset[str]:
    return terms_of(word for name in names_in(statement) for word in name.words)


def _is_a_header(statement: Statement, word: Word) -> bool:
    cell = statement.text[statement.text.rfind(";", 0, word.start) + 1 : word.start]
    return statement.is_row and ":" not in cell


def _name(statement: Statement, words: list[Word]) -> Name | None:
    first = words[0]
    opens = _OPENS.search(
        statement.text[: first.start][-4:] if first.start > 3 else statement.text[: first.start]
    )
    opens = opens if first.start <= 3 or (opens and opens[0].strip()) else None
    marked = not first.text[1:].islower() or is_place(first.entry.folded)
    if not any(character.isupper() for character in first.text):
        return None
    if opens and not marked and len(words) == 1:
        if is_common(first.entry.folded):
            return None
        return Name(first.text, (first,), certain=False)
    if opens and not marked and statement.text[first.end : words[1].start] != " ":
        words = words[1:] if is_common(first.entry.folded) else words
    return Name(statement.text[words[0].start : words[-1].end], tuple(words), certain=True)


def check_names(case: Case) -> Iterator[Objection]:
    nearest = case.nearest
    for name in names_in(case.claim):
        if is_named(name, (nearest, *nearest.above)):
            continue
        anywhere = is_named(name, case.evidence)
        if displaced := _displaced(case, name, anywhere):
            yield mismatch(
                f"The evidence names “{displaced.text}” here, not “{name.text}”.", nearest
            )
        elif name.certain and not anywhere:
            yield doubt(f"The evidence does not name “{name.text}”.")


def is_named(name: Name, statements: Iterable[Statement]) -> bool:
    """Whether they hold the name: in full, in a shorter form, by its initials, or spelt out."""
    missing = list(name.words)
    for statement in statements:
        spelt = _spellings(statement)
        if len(name.words) > 1 and _is_abbreviated(name, statement):
            return True
        missing = [word for word in missing if not _is_spelt(word, spelt)]
        if not missing:
            return True
    opening = name.words[0]
    return (
        len(name.words) > 1
        and missing == [opening]
        and opening.start == 0
        and is_common(opening.entry.folded)
    )


def _is_abbreviated(name: Name, statement: Statement) -> bool:
    acronyms = (word.entry.folded for word in statement.words if word.text.isupper())
    return any(len(a) > 1 and _abbreviates(a, name.initials) for a in acronyms)


def _abbreviates(acronym: str, initials: str) -> bool:
    # The "of" may be spelt, as in DOI, and a name that holds "and" is read as two.
    return initials in (acronym, acronym.replace("o", "")) or (
        len(initials) > 1
        and len(acronym) > 3
        and (acronym.startswith(initials) or acronym.endswith(initials))
    )


def _is_spelt(word: Word, spelt: frozenset[str]) -> bool:
    folded = word.entry.folded
    forms = {folded, word.entry.term, folded.removesuffix("s")}
    forms.update(*(group for group in _SAME_NAME if folded in group))
    if len(folded) > 5 and re.search("(?:an|ese|ish|i)s?$", folded):
        forms.add(f"{folded[:4]}…")
    elif is_place(folded):
        forms.add(f"…{folded[:4]}")
    return not forms.isdisjoint(spelt)


@lru_cache(maxsize=8192)
def _spellings(statement: Statement) -> frozenset[str]:
    """Its words and terms, the acronyms that its words could have, and its places as adjectives."""
    spelt = {word.entry.folded for word in statement.words} | statement.terms
    for word in (word for word in statement.words if word.text[0].isupper()):
        folded = word.entry.folded
        if is_place(folded):
            spelt.add(f"{folded[:4]}…")
        elif re.search("(?:an|ese|ish|i)s?$", folded):
            spelt.add(f"…{folded[:4]}")
    capitals = [w for w in statement.words if w.text[0].isupper() and w.entry.term]
    with_of = [w for w in statement.words if w.text[0].isupper() or w.text == "of"]
    content = [w for w in statement.words if w.entry.term]
    for words, shortest in ((capitals, 2), (with_of, 3), (content, 3)):
        initials = "".join(word.entry.folded[0] for word in words)
        for size in range(shortest, 7):
            spelt.update(initials[n : n + size] for n in range(len(initials) - size + 1))
    return frozenset(spelt)


def _displaced(case: Case, name: Name, named_elsewhere: bool) -> Name | None:
    """The name that the nearest statement has where the claim has this one."""
    claim, nearest = case.claim, case.nearest
    own = terms_of(name.words)
    rest = claim.terms - own
    share = len(rest & (nearest.terms | nearest.context)) / len(rest) if rest else 1
    anchored = any(
        m.statement is nearest
        for c, ms in case.matches.items()
        if not c.item.incidental
        for m in ms
    )
    anchored = anchored or any(
        m.statement is nearest for ms in case.date_matches.values() for m in ms
    )
    if share < 0.5 and not (anchored and share >= 0.25):
        return None
    others = [other for other in names_in(nearest) if not is_named(other, [claim])]
    if named_elsewhere and _is_said_of_it(case, name, rest & nearest.terms):
        return None
    for other in others:
        if _is_short_for(other, name):
            continue
        same_slot = bool(_slot(claim, name) & _slot(nearest, other))
        if name.certain and not named_elsewhere:
            if same_slot or (
                other.certain and _is_same_sort(name, other) and (anchored or share >= 0.7)
            ):
                return other
        elif (
            same_slot
            and share >= 0.6
            and (named_elsewhere or name.certain or other.certain or share == 1)
        ):
            if name.certain or not named_elsewhere or other.certain:
                return other
    return (
        _displaced_above(case, name)
        if name.certain and not named_elsewhere and share >= 0.6
        else None
    )


def _displaced_above(case: Case, name: Name) -> Name | None:
    """The subject that the nearest statement takes from an earlier one, if the claim's is new."""
    candidates = (other for s in case.ranked[:6] for other in names_in(s) if other.certain)
    for other in candidates:
        same_head = other.words[-1].entry.term == name.words[-1].entry.term
        if same_head and len(other.words) > 1 and not is_named(other, [case.claim]):
            return None if _is_short_for(other, name) else other
    return None


def _is_short_for(a: Name, b: Name) -> bool:
    """ "Varga" and "Ines Varga"."""
    ours, theirs = terms_of(a.words), terms_of(b.words)
    return ours <= theirs or theirs <= ours


def _is_same_sort(a: Name, b: Name) -> bool:
    places = [any(is_place(word.entry.folded) for word in name.words) for name in (a, b)]
    return places[0] == places[1] or len(a.words) == len(b.words)


def _is_said_of_it(case: Case, name: Name, shared: frozenset[str]) -> bool:
    """Whether another statement says as much of this name as the nearest does of its own."""
    return any(
        len(shared & statement.terms) >= 0.75 * len(shared) and is_named(name, [statement])
        for statement in case.ranked[1:8]
    ) and not any(case.matches.values())


def _slot(statement: Statement, name: Name) -> set[tuple[str, str]]:
    """The words on either side of a name."""
    start, end = name.words[0].start, name.words[-1].end
    before = [
        w
        for w in statement.between(max(0, start - 30), start)
        if w.entry.folded not in ("the", "a", "an", *_TITLES)
    ]
    after = statement.between(end, end + 30)
    slot = set()
    if before:
        slot.add(("after", before[-1].entry.term or before[-1].entry.folded))
    if content := next((word for word in after if word.entry.term), None):
        slot.add(("before", content.entry.term))
    if not before and start < 12:
        slot.add(("opens", ""))
    return slot - {("after", "and"), ("after", "of")}
