"""Checks a claim that is a sentence of its evidence with one thing changed.

However tangled that sentence is, the words on both sides show what the change replaced.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from operator import attrgetter

from langgraph_app.checks.claims.amounts import gives
from langgraph_app.checks.claims.case import Case, Objection, mismatch, unanimous
from langgraph_app.checks.claims.dates import Date
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.naming import is_named, names_in
from langgraph_app.checks.claims.opposition import excludes
from langgraph_app.checks.claims.reading import Statement, Word

Token = Word | Figure | Date
_LEAST_UNCHANGED = 6
_MOST_CHANGED = 3


def check_edit(case: Case) -> Iterator[Objection]:
    edits = {source: _edits(case.claim, source) for source in case.ranked[:3]}
    single = {source: found[0] for source, found in edits.items() if found and len(found) == 1}
    if [] not in edits.values():
        yield from unanimous(
            mismatch(_reason(*edit), source) if _alters(case, source, *edit) else None
            for source, edit in single.items()
        )


def _reason(ours: list[Token], theirs: list[Token]) -> str:
    claimed, given = (" ".join(token.text for token in side) for side in (ours, theirs))
    if claimed and given:
        return f"The evidence gives “{given}” here, not “{claimed}”."
    return f"The evidence says this {'with' if given else 'without'} “{given or claimed}”."


def _edits(claim: Statement, source: Statement) -> list[tuple[list[Token], list[Token]]] | None:
    """What the claim has in place of what. None if it is no copy of any part of the source."""
    if len(claim.terms - source.terms) > _MOST_CHANGED:
        return None
    ours, theirs = _tokens(claim), _tokens(source)
    keys = ([token.text.lower() for token in side] for side in (ours, theirs))
    steps = SequenceMatcher(None, next(keys), next(keys), autojunk=False).get_opcodes()
    if sum(end - start for step, start, end, _, _ in steps if step == "equal") < _LEAST_UNCHANGED:
        return None
    return [
        (ours[start:end], theirs[first:last])
        for step, start, end, first, last in steps
        # The source may begin earlier and run on.
        if step != "equal" and not (step == "insert" and start in (0, len(ours)))
    ]


def _tokens(statement: Statement) -> list[Token]:
    figures = (figure for figure in statement.figures if figure.kind != "label")
    return sorted((*statement.words, *figures, *statement.dates), key=attrgetter("start"))


def _alters(case: Case, source: Statement, ours: list[Token], theirs: list[Token]) -> bool:
    match ours, theirs:
        case ([Word() as word], []) | ([], [Word() as word]):
            return word.entry.folded in ("not", "never")
        case [Figure() as claimed], [Figure() as given]:
            return claimed.kind == given.kind and not gives(given, source, claimed)
        case [Date() as claimed_date], [Date() as given_date]:
            return not given_date.overlaps(claimed_date)
        case [Word() as word], [Word() as other] if excludes(word, other):
            return True
    strangers = (n for n in names_in(case.claim) if n.certain and not is_named(n, case.evidence))
    are_names = all(token.text.istitle() for token in (*ours, *theirs)) and bool(theirs)
    return are_names and any(word in ours for name in strangers for word in name.words)
