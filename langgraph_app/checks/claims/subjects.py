"""Checks that a claim says a thing of the same person, place or body as its evidence does."""

import re
from collections.abc import Iterator

from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch
from langgraph_app.checks.claims.lexicon import is_general, look_up
from langgraph_app.checks.claims.naming import TITLES, Name, garbled, is_named, names_in
from langgraph_app.checks.claims.reading import Clause, Statement, heads_of, terms_of

_SKIPPED = frozenset(("the", "a", "an", *TITLES))
_REFERS_BACK = re.compile(r"(?:Its?|He|She|They|Their|His|Her|This|The [a-z]+)\b")
_PREPOSITIONS = frozenset(("in", "of", "to", "from", "at", "on", "for", "with", "by", "under"))
_PASSIVE = re.compile(r"(?: (?:ha[sd]|have|will|can|must|also))* (?:is|are|was|were|be|been)\b")
_OPENS = ("opens", "")


def check_subjects(case: Case) -> Iterator[Objection]:
    for name in names_in(case.claim):
        if meant := garbled(name, case.evidence):
            objection: Objection | None = _instead(meant[0], name, meant[1])
        elif is_named(name, case.evidence):
            objection = _other_role(case, name)
        else:
            objection = _stranger(case, name)
        if objection:
            yield objection
    for clause in case.claim.clauses:
        if objection := _other_kind(case, clause):
            yield objection


def _instead(other: Name, name: Name, source: Statement) -> Objection:
    return mismatch(f"The evidence names “{other.text}” here, not “{name.text}”.", source)


def _other_role(case: Case, name: Name) -> Objection | None:
    """The evidence has the name, but says this of another."""
    clause = case.claim.clause_at(name.start)
    joined = [n for n in names_in(case.claim) if _are_joined(case.claim, n, name)]
    rest = clause.terms - terms_of(word for one in (name, *joined) for word in one.words)
    sources = case.counterparts(clause, rest)
    if joined and any(is_named(name, [source.statement]) for source in sources):
        return None
    if not sources:
        return None
    if any(is_named(name, [source]) for source in sources):
        return _other_part(case, name, sources[0]) if len(sources) == 1 else None
    source = sources[0]
    if len(rest & source.terms) < 0.6 * len(rest):
        return None
    for other in _left_out(source, clause):
        same_verb = (_slot(case.claim, name) & _slot(source.statement, other)) - {_OPENS}
        same_sort = (
            name.is_place
            and other.is_place
            and not is_named(name, (source.statement, *source.statement.above))
        )
        if (same_verb or same_sort) and (other.certain or _is_a_name(case, other)):
            return (
                _instead(other, name, source.statement)
                if name.certain or _is_a_name(case, name)
                else None
            )
    return None


def _are_joined(statement: Statement, a: Name, b: Name) -> bool:
    first, second = sorted((a, b), key=lambda name: name.start)
    return statement.text[first.words[-1].end : second.start] == " and "


def _other_part(case: Case, name: Name, source: Clause) -> Objection | None:
    """One clause has both names, and the claim gives one the other's part: who bought whom."""
    statement, wanted = source.statement, _slot(case.claim, name) - {_OPENS}
    names = [n for n in names_in(statement) if source.holds(statement, n.start)]
    ours = [n for n in names if terms_of(n.words) & terms_of(name.words)]
    if len(ours) != 1 or wanted & _slot(statement, ours[0]) or not name.certain:
        return None
    for other in (n for n in names if n is not ours[0] and wanted & _slot(statement, n)):
        first, last = sorted((other.start, ours[0].start))
        if any(w.text.islower() and w.entry.term for w in statement.between(first, last)):
            return _instead(other, name, statement)
    return None


def _stranger(case: Case, name: Name) -> Objection | None:
    """The evidence lacks the name. That is a mismatch where it has another in its place."""
    nearest = case.nearest
    rest = case.claim.terms - terms_of(name.words)
    share = len(rest & (nearest.terms | nearest.context)) / len(rest) if rest else 0
    holders = [m.statement for found in case.matches.values() for m in found]
    holders += [m.statement for found in case.date_matches.values() for m in found]
    anchored = nearest in holders
    if (share >= 0.5 or anchored) and not _is_named_in_short(case, name):
        for other in _left_out(nearest, case.claim):
            if _takes_the_place_of(
                case, name, other, closely=share >= 0.7 or (anchored and (share >= 0.5 or not rest))
            ):
                return _instead(other, name, nearest)
        if name.certain and (topic := _topic_replaced(case, name)):
            return _instead(topic, name, nearest)
    if name.certain and not _is_named_in_short(case, name):
        return doubt(f"The evidence does not name “{name.text}”.")
    return None


def _is_named_in_short(case: Case, name: Name) -> bool:
    """Whether the evidence has the greater part of a name, such as a surname, as a whole name."""
    terms = terms_of(name.words)
    # "Helen Abara of Oakridge" is two names.
    if (
        " of " in name.text
        and look_up(name.text.split(" of ")[-1].split()[0]).term not in case.known
    ):
        return False
    others = (
        terms_of(other.words)
        for statement in case.ranked[:20]
        for other in names_in(statement)
        if other.certain or other.text == name.words[-1].text
    )
    return any(other < terms and 2 * len(other) >= len(terms) for other in others)


def _takes_the_place_of(case: Case, name: Name, other: Name, *, closely: bool) -> bool:
    slot = _slot(case.claim, name) & _slot(case.nearest, other)
    if not name.certain:
        return bool(slot) and closely and (other.certain or bool(slot - {_OPENS}))
    if not other.certain:
        return bool(slot - {_OPENS}) or (bool(slot) and closely and len(case.claim.terms) < 4)
    ours, theirs = terms_of(name.words), terms_of(other.words)
    # A long run of capitals is a menu or a headline.
    if ours > theirs or len(other.words) > len(name.words) + 3:
        return False
    alike = (name.is_place and other.is_place) or (closely and bool(ours & theirs))
    same_shape = _shape(name) == _shape(other)
    return alike or bool(slot) or (closely and same_shape)


def _shape(name: Name) -> tuple[int, bool, bool]:
    return len(name.words), name.text.isupper(), name.is_place


def _topic_replaced(case: Case, name: Name) -> Name | None:
    """The passage's own subject, where the nearest statement only refers back to it."""
    nearest = case.nearest
    position = case.evidence.index(nearest)
    earlier = (*nearest.above, *case.evidence[max(0, position - 4) : position])
    opening = [word.entry.term for word in nearest.words if word.entry.term][:3]
    acts = any(
        ("does", term) in _slot(case.claim, name) or ("undergoes", term) in _slot(case.claim, name)
        for term in opening
    )
    refers = acts and bool(_REFERS_BACK.match(nearest.text))
    refers = refers and not any(is_named(n, earlier) for n in names_in(case.claim))
    for other in (n for statement in earlier for n in _left_out(statement, case.claim)):
        same_head = other.words[-1].entry.term == name.words[-1].entry.term
        same_shape = _shape(name) == _shape(other)
        if other.certain and ((same_head and len(other.words) > 1) or (refers and same_shape)):
            return None if terms_of(other.words) < terms_of(name.words) else other
    return None


def _left_out(source: Statement | Clause, claim: Statement | Clause) -> list[Name]:
    statement = source if isinstance(source, Statement) else source.statement
    inside = (name for name in names_in(statement) if name.words[0] in source.words)
    return [name for name in inside if not is_named(name, [claim])]


def _is_a_name(case: Case, name: Name) -> bool:
    """Whether the evidence elsewhere shows a sentence's first word to be a name."""
    term = name.words[0].entry.term
    others = (other for statement in case.ranked[:20] for other in names_in(statement))
    return any(other.certain and term in terms_of(other.words) for other in others)


def _slot(statement: Statement, name: Name) -> set[tuple[str, str]]:
    """What a name does, or what stands before it. "Led by X" is the same as "X led"."""
    end = name.words[-1].end
    # A date or figure stands between "In" and the name in "In 2017, Canada left".
    start = max(0, name.start - 40, statement.plain.rfind("_,", 0, name.start))
    before = statement.between(start, name.start)
    before = [word for word in before if word.entry.folded not in _SKIPPED]
    verbs = [word.entry.term for word in before if word.entry.term]
    last = before[-1].entry.folded if before else ""
    after = statement.between(end, statement.clause_at(name.start).end)
    verb = next((word.entry.term for word in after if word.entry.term), "")
    slot = set() if before else {_OPENS}
    if verb and last not in _PREPOSITIONS and not statement.text.startswith((",", " (", ";"), end):
        slot.add(("undergoes" if _PASSIVE.match(statement.text, end) else "does", verb))
    if "say" in verbs[-3:] and re.search(r'["”]', statement.text[: name.start]):
        slot.add(("does", "say"))
    if verbs and last == "by":
        clause = statement.between(statement.clause_at(name.start).start, name.start)
        participles = [word.entry.term for word in clause if word.text.endswith("ed")]
        slot.update(("does", term) for term in (verbs[-1], *participles[-1:]))
    elif verbs:
        slot.add(("after", f"{verbs[-1]} {last}"))
    return slot


def _other_kind(case: Case, clause: Clause) -> Objection | None:
    """A clause that is the evidence's but for one qualifier: "wheat yields" for "barley yields"."""
    sources = case.counterparts(clause, clause.terms)
    if len(sources) != 1:
        return None
    source = sources[0]
    foreign = clause.terms - source.terms - source.statement.context
    if len(foreign) > 1:
        foreign -= source.statement.terms
    if len(foreign) != 1 or any(map(is_general, foreign)) or len(clause.terms) < 3:
        return None
    dropped = {term for term in source.terms - case.claim.terms if not is_general(term)}
    heads = heads_of(clause.words, foreign) & heads_of(source.words, dropped)
    word = next(word.text for word in clause.words if word.entry.term in foreign)
    reason = f"The evidence says this of something other than “{word}”."
    if any(heads & heads_of(other.words, foreign) for other in case.ranked[:8]):
        return mismatch(reason, source.statement)
    # A word that the evidence never uses may be a synonym, but is worth a look before a figure.
    opens = clause.words[0].text == word and case.anchors(clause, source)
    if not (heads and opens):
        return None
    # One that opens another clause of the evidence is another subject, unless that is the first
    # clause or this one says "the company": either may be the same thing by another name.
    others = [other for statement in case.evidence for other in statement.clauses][1:]
    rival = any(_opening(other)[:1] == [word.lower()] for other in others)
    if rival and _opening(source)[:1] != ["the"]:
        return mismatch(reason, source.statement)
    return doubt(reason)


def _opening(clause: Clause) -> list[str]:
    return [
        word.text.lower() for word in clause.words[:2] if word.text not in ("and", "but", "while")
    ]
