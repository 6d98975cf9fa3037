"""Checks that a claim does not say the opposite of its evidence: negation and direction."""

import re
from collections.abc import Iterator

from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.lexicon import CHANGE, COMPARISON, FALL, RISE
from langgraph_app.checks.claims.mentions import Mention, figures_in
from langgraph_app.checks.claims.reading import Clause, Statement, Word, terms_of

_NOT_A_DENIAL = re.compile(
    r"(?:not|n['’]t) (?:only|just|merely|until|all\b|every|always|necessarily)|no (?:matter|doubt)|no\. ?_",
    re.IGNORECASE,
)
_IN_AN_ASIDE = re.compile(
    r"\b(?:or|who|whatever|those that)(?: (?:is|are|was|were|do|does|did|have|has))? $"
)
_THAN_BEFORE = re.compile(
    r"(?: \w+)? than (?:\w+ ){0,2}(?:year|month|quarter|before|previous|last)"
)
_ENDS_A_SCOPE = frozenset(
    ("and", "or", "under", "in", "on", "at", "with", "during", "that", "since")
)


def check_polarity(case: Case) -> Iterator[Objection]:
    for clause in case.claim.clauses:
        counterparts = case.counterparts(clause, _topic(clause))
        for compare in (_negation, _opposite):
            objections = [compare(clause, other) for other in counterparts]
            if objections and all(objections) and objections[0]:
                yield objections[0]
    yield from _check_figure_directions(case)
    yield from _check_own_trend(case)


def _topic(clause: Clause) -> frozenset[str]:
    return clause.terms - {RISE, FALL}


def _negators(clause: Clause) -> list[Word]:
    text = clause.statement.plain
    return [
        word
        for word in clause.words
        if word.entry.negates
        and not _NOT_A_DENIAL.search(text, word.start, word.end + 12)
        and not _IN_AN_ASIDE.search(text, max(clause.start, word.start - 20), word.start)
    ]


def _negation(claimed: Clause, source: Clause) -> Objection | None:
    ours, theirs = _negators(claimed), _negators(source)
    if bool(ours) == bool(theirs):
        return None
    denial, assertion = (claimed, source) if ours else (source, claimed)
    implied = {w.entry.folded for w in assertion.words if w.entry.implies_negation}
    if implied - {w.entry.folded for w in denial.words} or _opposed(claimed, source):
        return None
    near = len(
        _topic(claimed) & (source.terms | source.understood | source.statement.context)
    ) >= 0.65 * len(_topic(claimed))
    if near and any(_denies(negator, denial, assertion, claimed) for negator in ours or theirs):
        reason = "The evidence says this is so." if ours else "The evidence says this is not so."
        return mismatch(f"{reason[:-1]}, and the claim says the opposite.", source.statement)
    return (
        doubt("The evidence does not deny this.")
        if ours and not any(map(_negators, source.statement.clauses))
        else None
    )


def _denies(negator: Word, denial: Clause, assertion: Clause, claimed: Clause) -> bool:
    """Whether what the negator governs is what the other clause asserts."""
    scope = _scope(negator, denial)
    common = (denial.terms | denial.understood) & (assertion.terms | assertion.understood)
    if not scope:
        return _topic(claimed) <= common
    shared = [term in assertion.terms for term in scope]
    if all(shared) or (len(scope) > 1 and all(shared[1:]) and len(common) > 1):
        return len(common) >= min(2, len(claimed.terms))
    return (
        shared[0]
        and claimed.terms <= common | assertion.statement.context | denial.statement.context
    )


def _scope(negator: Word, clause: Clause) -> list[str]:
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


def _poles(words: list[Word], text: str) -> dict[int, Word]:
    return {
        pole: word
        for word in words
        for pole in word.entry.poles
        if word.entry.folded not in ("up", "down")
        or re.match(r" (?:_|from|by)|[,.]", text[word.end : word.end + 5])
        and not re.search(
            r"(?:ma[dk]\w+|set|t[ao]+k\w*|add\w*|put|\w+ed) $",
            text[max(0, word.start - 12) : word.start],
        )
    }


def _opposed(claimed: Clause, source: Clause) -> list[tuple[Word, Word]]:
    ours = _poles(claimed.words, claimed.statement.plain)
    theirs = _poles(source.words, source.statement.plain)
    pairs = [
        (ours[p], theirs[-p]) for p in ours if -p in theirs and p not in theirs and -p not in ours
    ]
    spelt = {word.entry.folded: word for word in source.words}
    said = {word.entry.folded for word in claimed.words}
    for word in (
        word for word in claimed.words if word.entry.folded not in spelt and word.entry.term
    ):
        folded = word.entry.folded
        bare = re.sub("^(?:non|un|dis|in)(?=.{5})", "", folded)
        forms = {bare, f"non{folded}", f"un{folded}", f"dis{folded}"} | (
            {f"in{folded}"} if len(folded) > 5 else set()
        )
        pairs += [(word, spelt[form]) for form in sorted(forms - said) if form in spelt]
    return pairs


def _opposite(claimed: Clause, source: Clause) -> Objection | None:
    if bool(_negators(claimed)) != bool(_negators(source)):
        return None
    for ours, theirs in _opposed(claimed, source):
        rest = _topic(claimed) - {ours.entry.term}
        enough = len(rest & source.terms) >= max(1, len(rest) / 2)
        if enough and not _is_converse(claimed, ours, source, theirs):
            return _reversed(ours, theirs, source)
    return None


def _is_converse(claimed: Clause, ours: Word, source: Clause, theirs: Word) -> bool:
    """ "B is lower than A" says what "A is higher than B" does."""
    if ours.entry.poles & {CHANGE, -CHANGE}:
        return False
    (left, right), (other_left, other_right) = _sides(claimed, ours), _sides(source, theirs)
    return bool(
        (left - right) & (other_right - other_left) and (right - left) & (other_left - other_right)
    )


def _sides(clause: Clause, word: Word) -> tuple[frozenset[str], frozenset[str]]:
    between = clause.statement.between
    return terms_of(between(clause.start, word.start)), terms_of(between(word.end, clause.end))


def _reversed(ours: Word, theirs: Word, source: Clause) -> Objection:
    return mismatch(f"The evidence says “{theirs.text}”, not “{ours.text}”.", source.statement)


def _check_figure_directions(case: Case) -> Iterator[Objection]:
    """A figure that rose in the claim and fell in the evidence."""
    for claimed, found in case.matches.items():
        ours = _changes(case.claim, claimed.start, claimed.end)
        if len(ours) != 1 or not found or claimed.item.incidental:
            continue
        ((pole, word),) = ours.items()
        theirs = [_changes(m.statement, m.start, m.end) for m in found]
        if all(set(poles) == {-pole} for poles in theirs):
            source = found[0].statement.clause_at(found[0].item.start)
            near = _topic(case.claim.clause_at(word.start)) & (source.terms | found[0].terms)
            if near and not _negators(source) and not _negators(case.claim.clause_at(word.start)):
                yield _reversed(word, theirs[0][-pole], source)
        elif pole > 0 and all(m.item.value < 0 for m in found):
            yield mismatch(f"The evidence gives a fall, not “{word.text}”.", found[0].statement)


def _changes(statement: Statement, start: int, end: int) -> dict[int, Word]:
    poles = _poles(statement.between(start, end), statement.plain)
    changes = {pole: word for pole, word in poles.items() if abs(pole) == CHANGE}
    for pole, word in poles.items():
        # "11% more than last year" is a rise, where "11% more than a rival" is not.
        if abs(pole) == COMPARISON and _THAN_BEFORE.match(statement.text, word.end):
            changes[CHANGE if pole > 0 else -CHANGE] = word
    return changes


def _check_own_trend(case: Case) -> Iterator[Objection]:
    """ "Rose from 9 to 7", and "rose" between two years whose figures fell."""
    changes = _changes(case.claim, 0, len(case.claim.text))
    if len(changes) != 1 or any(word.entry.negates for word in case.claim.words):
        return
    ((pole, word),) = changes.items()
    if pair := _from_and_to(case) or _at_both_dates(case):
        earlier, later = pair
        if (later.item.value - earlier.item.value) * pole < 0:
            reason = f"From “{earlier.item.text}” to “{later.item.text}” is not “{word.text}”."
            yield mismatch(reason)


def _from_and_to(case: Case) -> tuple[Mention[Figure], Mention[Figure]] | None:
    stated = [m for m in figures_in(case.claim) if not m.item.incidental]
    for origin in stated:
        others = [m for m in stated if m is not origin and m.item.kind == origin.item.kind]
        if len(others) == 1 and case.claim.text.lower().endswith("from ", 0, origin.item.start):
            before = case.claim.text[: others[0].item.start]
            if (
                before.endswith("to ")
                or re.search(r"\b(?:up|down) from $", case.claim.text[: origin.item.start])
                and origin.item.kind != "percent"
            ):
                return origin, others[0]
    return None


def _at_both_dates(case: Case) -> tuple[Mention[Figure], Mention[Figure]] | None:
    years = sorted({end.first for date in case.claim.dates for end in date.ends() if end.first})
    if (
        len(case.claim.dates) == len(years) == 1
        and not case.claim.figures
        and not case.claim.dates[0].relation
    ):
        years.insert(0, years[0] - 1)
    if len(years) != 2:
        return None
    earlier, later = (
        next((m for m in case.figures if [d.first for d in m.dates] == [year]), None)
        for year in years
    )
    if (
        earlier
        and later
        and earlier.terms == later.terms
        and len(earlier.terms & case.claim.terms) >= len(_topic(case.claim.clauses[0])) / 3 > 0
    ):
        return (earlier, later) if earlier.item.kind == later.item.kind else None
    return None
