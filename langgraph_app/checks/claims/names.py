"""Finds the names in a claim, and checks that the evidence has each in some spelling."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from langgraph_app.checks.claims.alignment import ClaimCase, CodeObjection, doubt, gap, mismatch
from langgraph_app.checks.claims.statements import (
    Evidence,
    Statement,
    Word,
    is_common,
    is_place,
    statements_of,
    terms_of,
)
from langgraph_app.core.caches import text_cache

TITLES = frozenset(
    ("mr", "mrs", "ms", "dr", "prof", "sir", "jr", "inc", "ltd", "corp", "co", "llc")
)
_JOINS = re.compile(r"[ -]|\.? [A-Z]\. | (?:of|for|de|van|von|der|&)(?: the)? ")
_OPENS = re.compile(r"(?:^\W*|[:;.!?•*>|] \W*|[\"“‘])$")
_OF_A_PLACE = re.compile(r".{4,}(?:an|ese|ish|i)s?")
_SAME_NAME = tuple(
    frozenset(group.split())
    for group in (
        "us usa america american americans united states federal washington",
        "uk britain british united kingdom",
        "eu europe european union",
        "france french",
        "spain spanish",
        "netherlands dutch holland",
        "denmark danish",
        "china chinese",
    )
)


@dataclass(frozen=True, eq=False)
class Name:
    text: str
    words: tuple[Word, ...]
    certain: bool
    """False for a lone word that may have its capital only because it opens the sentence."""

    @property
    def start(self) -> int:
        return self.words[0].start


def check_names(case: ClaimCase, elsewhere: Sequence[Evidence]) -> Iterator[CodeObjection]:
    for name in names_in(case.claim):
        meant = garbled(name, case.evidence)
        if not meant and is_named(name, case.evidence):
            continue
        if not (name.certain or _opens_in_place_of_another(case, name)):
            continue
        reason = f"The evidence does not name “{name.text}”."
        if case.foreign or _is_elsewhere(name, elsewhere):
            yield doubt(reason)
        elif meant := meant or _displaced(case, name):
            yield mismatch(f"The evidence names “{meant[0].text}”, not “{name.text}”.", meant[1])
        elif name.text.isupper() or any(_forms(word) & case.known for word in name.words):
            yield doubt(reason)
        else:
            yield gap(reason)


def _is_elsewhere(name: Name, elsewhere: Sequence[Evidence]) -> bool:
    # Reading every passage of a large collection would take seconds.
    holders = (one for one in elsewhere if name.words[-1].text[:4] in one.whole)
    return any(is_named(name, statements_of(one)) for one in holders)


def check_formal_names(case: ClaimCase) -> Iterator[CodeObjection]:
    """For headings in Title Case: objects to a garbled long name, or a made-up law or firm."""
    text = case.claim.text
    for run in names_in(case.claim):
        # In "Clean Water Act Turns Fifty", the name may end at any word.
        for count, last in enumerate(run.words, 1):
            name = Name(text[run.start : last.end], run.words[:count], certain=True)
            if meant := garbled(name, case.evidence):
                yield gap(f"The evidence names “{meant[0].text}”, not “{name.text}”.", meant[1])
            elif _is_formal(text, name) and not is_named(name, case.evidence):
                yield gap(f"The evidence does not name “{name.text}”.")


def _is_formal(heading: str, name: Name) -> bool:
    before, after = heading[: name.start].lower(), heading[name.words[-1].end :]
    if re.match(r",? (?:Inc|Ltd|LLC|Corp)\b", after):
        return not before
    # Not "Smart Companies Act Early", nor "The Great Balancing Act".
    is_a_law = len(name.words) > 2 and re.search("(?<!ing) Act$", name.text)
    return bool(is_a_law) and (before.endswith("the ") or not (before or after[1:2].isupper()))


def _opens_in_place_of_another(case: ClaimCase, name: Name) -> bool:
    """Whether a first word that may be a name stands where the evidence has one that may be."""
    following = _neighbours(case.claim, name)
    return any(
        not is_named(other, [case.claim]) and _neighbours(statement, other)[-1:] == following[-1:]
        for statement in case.ranked[:2]
        for other in names_in(statement)
    )


def _displaced(case: ClaimCase, name: Name) -> tuple[Name, Statement] | None:
    """The full name that stands in this one's place, in what is otherwise the same sentence.

    A single word or an acronym may be a translation or a short form, so neither counts.
    """
    nearest, own = case.nearest, terms_of(name.words)
    rest = case.claim.terms - own
    if len(name.words) < 2 or own & case.known or len(rest) < 2 or not rest <= nearest.terms:
        return None
    for other in names_in(nearest):
        alike = len(other.words) == len(name.words) and not is_named(other, [case.claim])
        if alike and _neighbours(nearest, other) == _neighbours(case.claim, name):
            spelt_alike = {w.text[:3] for w in name.words} & {w.text[:3] for w in other.words}
            return None if spelt_alike else (other, nearest)
    return None


def _neighbours(statement: Statement, name: Name) -> list[str]:
    before = statement.between(0, name.start)[-1:]
    after = statement.between(name.words[-1].end, len(statement.text))[:1]
    return [word.entry.folded for word in (*before, *after)]


@text_cache(maxsize=8192)
def names_in(statement: Statement) -> tuple[Name, ...]:
    runs: list[list[Word]] = []
    for word in statement.words:
        if word.text == word.text.lower() or not word.entry.term or word.entry.folded in TITLES:
            continue
        if statement.is_row and ":" not in statement.text[: word.start].rpartition(";")[2]:
            continue
        last = runs[-1][-1] if runs else None
        owns = last and last.text.endswith(("'s", "’s"))
        if last and not owns and _JOINS.fullmatch(statement.text, last.end, word.start):
            runs[-1].append(word)
        else:
            runs.append([word])
    return tuple(name for run in runs if (name := _name(statement, run)))


def _name(statement: Statement, words: list[Word]) -> Name | None:
    first = words[0]
    is_a_cell = statement.is_row and len(statement.text[first.start :].partition(";")[0]) < 60
    marked = not first.text[1:].islower() or is_place(first.entry.folded) or is_a_cell
    if not marked and _OPENS.search(statement.text, max(0, first.start - 4), first.start):
        common = is_common(
            first.entry.folded.removesuffix("s") if "'" in first.text else first.entry.folded
        )
        if len(words) == 1:
            return None if common else Name(first.text, (first,), certain=False)
        if (common and words[1].start > first.end + 1) or statement.text.startswith(
            " for ", first.end
        ):
            words = words[1:]
    return Name(statement.text[words[0].start : words[-1].end], tuple(words), certain=True)


def is_named(name: Name, texts: Iterable[Statement]) -> bool:
    """Whether they hold the name: in full, by its initials, spelt out, or as an adjective."""
    missing = list(name.words)
    for text in texts:
        if any(_abbreviates(word, name) for word in text.words):
            return True
        if "".join(word.entry.folded for word in name.words) in _spellings(text):
            return True
        missing = [word for word in missing if _forms(word).isdisjoint(_spellings(text))]
        if not missing:
            return True
    # "Yesterday Varga spoke" does not name a Yesterday Varga.
    first = name.words[0]
    return (
        missing == [first] != list(name.words)
        and first.start == 0
        and is_common(first.entry.folded)
    )


def garbled(name: Name, evidence: Sequence[Statement]) -> tuple[Name, Statement] | None:
    """A long name in the evidence that differs from this one only by an inner word."""
    ours = [word.entry.term for word in name.words]
    others = (
        [(n, s) for s in evidence if ours[-1] in s.terms for n in names_in(s)] if ours[2:] else []
    )
    found = None
    for other, statement in others:
        theirs = [word.entry.term for word in other.words]
        if len(theirs) < 3 or theirs[-1] != ours[-1] or theirs[0] not in ours[:-2]:
            continue
        span = ours[ours.index(theirs[0]) :]
        if set(span) <= set(theirs):
            return None
        changed = sum(a != b for a, b in zip(span, theirs, strict=False))
        # "Nat. Resources" shortens a word, and does not replace it.
        replaces = any(all(a[:3] != b[:3] for b in span) for a in theirs)
        if replaces and (span[:2] == theirs[:2] or (len(span), changed) == (len(theirs), 1)):
            found = found or (other, statement)
    return found


def _abbreviates(word: Word, name: Name) -> bool:
    if not word.text.isupper() or len(acronym := word.entry.folded) < 2:
        return False
    initials = "".join(part.entry.folded[0] for part in name.words)
    if len(initials) == 1:
        return False
    # The "of" may be spelt, as in DOI, and a name that holds "and" is read as two.
    part_of_it = len(acronym) > 3 and (acronym.startswith(initials) or acronym.endswith(initials))
    return part_of_it or initials in (acronym, acronym.replace("o", ""))


@text_cache(maxsize=8192)
def _forms(word: Word) -> frozenset[str]:
    folded = word.entry.folded
    forms = {folded, word.entry.term, folded.removesuffix("s")}
    forms.update(*(group for group in _SAME_NAME if folded in group))
    if word.text.removesuffix("s").isupper():
        forms.add(word.text.removesuffix("s").replace(".", ""))
    if is_place(folded):
        forms.add(f"of {folded[:4]}")
    elif _OF_A_PLACE.fullmatch(folded):
        forms.add(f"place {folded[:4]}")
    return frozenset(forms)


@text_cache(maxsize=8192)
def _spellings(text: Statement) -> frozenset[str]:
    """Its words and terms, the acronyms that its words could have, and its places as adjectives."""
    spelt = {word.entry.folded for word in text.words} | text.terms
    capitals = [word for word in text.words if word.text[0].isupper() and word.entry.term]
    for folded in (word.entry.folded for word in capitals):
        if is_place(folded):
            spelt.add(f"place {folded[:4]}")
        elif _OF_A_PLACE.fullmatch(folded):
            spelt.add(f"of {folded[:4]}")
    with_of = [word for word in text.words if word.text[0].isupper() or word.text == "of"]
    content = [word for word in text.words if word.entry.term]
    return frozenset(
        spelt.union(_acronyms(capitals, 2), _acronyms(with_of, 3), _acronyms(content, 3))
    )


def _acronyms(words: Sequence[Word], shortest: int) -> set[str]:
    initials = "".join(word.text[0] for word in words).upper()
    sizes = range(shortest, 7)
    return {initials[n : n + size] for size in sizes for n in range(len(initials) - size + 1)}
