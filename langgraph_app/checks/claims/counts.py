"""Checks small numbers, ordinals and labels, which are often a writer's own or a turn of phrase.

One is held against a claim only where the evidence has another in its place.
"""

import re
from collections.abc import Iterator

from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch, unanimous
from langgraph_app.checks.claims.derived import is_derived
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.mentions import Mention
from langgraph_app.checks.claims.numbers import other_time


def check_counts(case: Case) -> Iterator[Objection]:
    for claimed, found in case.matches.items():
        if claimed.item.incidental and (objection := _check(case, claimed, found)):
            yield objection
    yield from _check_labels(case)


def _check(case: Case, claimed: Mention[Figure], found: list[Mention[Figure]]) -> Objection | None:
    figure = claimed.item
    alike = [m for m in case.figures if _counts_the_same(claimed, m)]
    nearby = any(m.statement is case.nearest and not (m.item.noun and figure.noun) for m in found)
    if same := [m for m in found if m in alike]:
        rivals = [m for m in alike if m not in found]
        objections = (other_time(claimed, match, rivals) for match in same if rivals)
        return next(unanimous(objections), None)
    if nearby or is_derived(case, claimed):
        return None
    rivals = [m for m in alike if len(m.statement.terms & case.claim.terms) >= 2]
    rivals += [m for m in case.figures if not found and _stands_in_its_place(case, claimed, m)]
    for rival in rivals:
        reason = f"The evidence gives “{rival.item.text}”, not “{figure.text}”."
        return mismatch(reason, rival.statement)
    if found or figure.number == 1 or figure.kind == "ordinal" or _is_listed(case, figure):
        return None
    return doubt(f"The evidence does not give “{figure.text}”.")


def _counts_the_same(claimed: Mention[Figure], source: Mention[Figure]) -> bool:
    figure = claimed.item
    if source.item.kind != figure.kind:
        return False
    both_bare = (
        figure.kind == "count" and figure.number > 1 and not (figure.noun or source.item.noun)
    )
    if figure.kind not in ("count", "ordinal") or both_bare:
        return len(source.terms & claimed.terms) >= max(2, len(claimed.terms) / 2)
    if not figure.noun or source.item.noun == figure.noun:
        return bool(figure.noun)
    return figure.kind == "count" and figure.number > 1 and _head(claimed) == _head(source) != ""


def _stands_in_its_place(case: Case, claimed: Mention[Figure], source: Mention[Figure]) -> bool:
    """As the nine of "employs nine people" does, in "has six employees"."""
    counts = claimed.item.kind == source.item.kind == "count" and claimed.item.number > 2
    if not (counts and claimed.item.noun and source.statement.terms & case.claim.terms):
        return False
    roots = {term[:6] for term in source.statement.clause_at(source.item.start).terms}
    return claimed.item.noun[:6] in roots and not _is_listed(case, claimed.item)


def _head(mention: Mention[Figure]) -> str:
    """What a count counts: "office" in "twelve field offices"."""
    head, end = "", mention.item.end
    for word in mention.statement.between(end, end + 40):
        if not word.entry.term or mention.statement.text[end : word.start] not in (" ", "-"):
            break
        head, end = word.entry.term, word.end
        if word.text.endswith("s"):
            break
    return head


def _is_listed(case: Case, figure: Figure) -> bool:
    """Whether the writer may have counted the items of a list or the rows of a table."""
    joints = (re.findall(r",? (?:and|or) |[,;] ", s.text) for s in (case.claim, *case.ranked[:2]))
    lines = sum(not s.text.endswith(".") and bool(s.figures or s.above) for s in case.evidence)
    countable = figure.kind == "count" or len(case.claim.dates) == figure.number
    return countable and max(lines, *(len(j) + 1 for j in joints)) >= figure.number


def _check_labels(case: Case) -> Iterator[Objection]:
    """Catches "Phase 3" where the evidence has only other phases."""
    labels = [figure for figure in case.claim.figures if figure.kind == "label"]
    figures = (figure for statement in case.evidence for figure in statement.figures if labels)
    # "The second phase" gives Phase 2, as does "Phases 1 and 2". "Two depots" does not.
    plain = (
        f
        for f in figures
        if f.kind in ("label", "ordinal") or (f.kind, f.form) == ("count", "digits")
    )
    given = {figure.number for figure in plain}
    for label in (label for label in labels if label.number not in given):
        reason = f"The evidence has no {label.noun} {label.text}."
        named = {other.number for other in labels if other.noun == label.noun}
        for statement in case.ranked[:3]:
            others = {
                f.number for f in statement.figures if (f.kind, f.noun) == ("label", label.noun)
            }
            if others:
                # "Phase 1 and Phase 2" adds to a passage on Phase 2, and replaces nothing in it.
                yield doubt(reason) if others & named else mismatch(reason, statement)
                break
