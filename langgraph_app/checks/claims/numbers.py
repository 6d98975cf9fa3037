"""Checks that each figure of a claim is in the evidence, for the same subject and time."""

import re
from collections.abc import Iterator

from langgraph_app.checks.claims.amounts import same
from langgraph_app.checks.claims.binding import rival_subject
from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch
from langgraph_app.checks.claims.derived import is_derived
from langgraph_app.checks.claims.figures import Figure
from langgraph_app.checks.claims.lexicon import PEOPLE, is_general, look_up
from langgraph_app.checks.claims.mentions import (
    Mention,
    end_of_change,
    exceptions_in,
    family,
    figures_in,
)
from langgraph_app.checks.claims.naming import names_in
from langgraph_app.checks.claims.reading import terms_of

_EXCEPTS = re.compile(
    r"\b(?:except\w*|exclud\w+|other|apart|aside|outside|but|bar|besides|save|not|unlike|while)\b",
    re.I,
)
_PART_OF = re.compile(r"([a-z]+) _+ (?:out )?of (?:its |their |the )?$")
_LIMITS = re.compile(
    r"\b(?:cap|limit|ceiling|maximum|threshold|within|most|exceed|allow|authori|can\b|may\b|top)",
    re.I,
)


def check_figures(case: Case) -> Iterator[Objection]:
    for claimed, found in case.matches.items():
        if not claimed.item.incidental:
            objection = _misplaced(case, claimed, found) if found else _missing(case, claimed)
            if objection and not is_derived(case, claimed):
                yield objection


def _missing(case: Case, claimed: Mention[Figure]) -> Objection | None:
    figure = claimed.item
    if figure.kind == "count" and any(m.item.first == figure.value for m in case.dates):
        return None
    labels = (f for s in case.evidence for f in s.figures if f.kind == "label")
    if figure.kind == "count" and any(label.number == figure.value for label in labels):
        return None
    akin = [
        m for m in case.figures if same(m.item.number, figure.number) and m.item.kind != "ordinal"
    ]
    akin += [m for m in case.figures if family(m.item) == family(figure) and not m.item.incidental]
    if not akin:
        return mismatch(f"The evidence does not give the figure “{figure.text}”.")
    # In "from 18% to 4%", the 18% is no candidate for what the 4% should have been.
    quoted = {match for found in case.matches.values() for match in found}
    nearest = next((m for m in akin if m not in quoted), akin[0])
    if same(nearest.item.value, figure.value) and nearest.item.per != figure.per:
        return mismatch(f"The evidence gives “{figure.text}” per another unit.", nearest.statement)
    reason = f"The evidence gives “{nearest.item.text}”, not “{figure.text}”."
    return mismatch(reason, nearest.statement)


def _misplaced(
    case: Case, claimed: Mention[Figure], found: list[Mention[Figure]]
) -> Objection | None:
    """An objection, unless one of the places where the evidence has this figure fits the claim."""
    families = {family(mention.item) for mention in (claimed, *found)}
    rivals = [m for m in case.figures if family(m.item) in families and m not in found]
    objections = []
    for match in found:
        objection = (
            other_time(claimed, match, rivals)
            or _other_thing_counted(claimed, match, rivals)
            or _other_subject(case, claimed, match, rivals)
            or _other_pair(case, claimed, match)
            or _out_of_turn(claimed, match)
            or _whole_for_part(claimed, match)
            or _other_end(claimed, match)
            or _lost_limit(claimed, match)
        )
        if objection is None:
            return None
        objections.append(objection)
    return max(objections, key=lambda objection: objection.verdict == "weak")


def other_time(
    claimed: Mention[Figure], match: Mention[Figure], rivals: list[Mention[Figure]]
) -> Objection | None:
    if not claimed.dates:
        return None
    if not match.dates:
        return _other_year_understood(claimed, match, rivals)
    if any(a.overlaps(b) for a in claimed.dates for b in match.dates):
        return None
    when, said = claimed.dates[0], match.dates[0]
    taken = any(when.overlaps(date) for rival in rivals for date in rival.dates)
    reason = f"The evidence gives “{match.item.text}” for {said.text}, not for {when.text}."
    if taken or len(claimed.statement.dates) == 1:
        return mismatch(reason, match.statement)
    return doubt(reason)


def _other_year_understood(
    claimed: Mention[Figure], match: Mention[Figure], rivals: list[Mention[Figure]]
) -> Objection | None:
    """A figure with no date of its own, where the claim's subject and year have another."""
    when = claimed.dates[0]
    if when.relation or any(date.overlaps(when) for date in match.statement.setting):
        return None
    for rival in (rival for rival in rivals if rival.item.noun == match.item.noun):
        same_year = any(d.first == when.first for d in rival.dates or rival.statement.setting)
        shared = match.terms & claimed.terms
        if same_year and shared and shared <= rival.terms:
            ours, theirs = claimed.item.text, rival.item.text
            return mismatch(
                f"For {when.text} the evidence gives “{theirs}”, not “{ours}”.", rival.statement
            )
    return None


def _other_thing_counted(
    claimed: Mention[Figure], match: Mention[Figure], rivals: list[Mention[Figure]]
) -> Objection | None:
    noun, counted = claimed.item.noun, match.item.noun
    if not (noun and counted) or noun == counted or counted in claimed.terms:
        return None
    reason = f"In the evidence, “{match.item.text}” counts something else."
    if any(rival.item.noun == noun for rival in rivals):
        return mismatch(reason, match.statement)
    # In a sentence that is otherwise the evidence's own, a new noun is unlikely to be a synonym.
    alone = claimed.terms - match.statement.terms == {noun} and len(claimed.terms) > 2
    return doubt(reason) if alone and not (is_general(noun) or noun == PEOPLE) else None


def _other_subject(
    case: Case, claimed: Mention[Figure], match: Mention[Figure], rivals: list[Mention[Figure]]
) -> Objection | None:
    excepted = terms_of(exceptions_in(match.statement))
    if excepted and excepted <= claimed.terms and not _EXCEPTS.search(case.claim.text):
        return mismatch(
            f"The evidence makes this an exception to “{match.item.text}”.", match.statement
        )
    at_that_time = [
        rival
        for rival in rivals
        if _could_be_confused(match.item, rival.item)
        and (
            not (rival.dates and claimed.dates)
            or any(a.overlaps(b) for a in rival.dates for b in claimed.dates)
        )
    ]
    return rival_subject(case, claimed, list(case.matches), match, at_that_time)


def _other_pair(case: Case, claimed: Mention[Figure], match: Mention[Figure]) -> Objection | None:
    """The price of the 256 GB model, given for the 128 GB one."""
    beside = [m for m in figures_in(match.statement) if match.start <= m.item.start < match.end]
    for partner, found in case.matches.items():
        kind = family(partner.item)
        if kind == family(claimed.item) or not claimed.start <= partner.item.start < claimed.end:
            continue
        parallel = found and all(m.statement is match.statement and m not in beside for m in found)
        own = [m for m in beside if family(m.item) == kind and m.item.noun == partner.item.noun]
        if parallel and own and not partner.item.incidental and own[0].terms == found[0].terms:
            reason = f"The evidence gives “{match.item.text}” with “{own[0].item.text}”."
            return mismatch(reason, match.statement)
    return None


def _out_of_turn(claimed: Mention[Figure], match: Mention[Figure]) -> Objection | None:
    """Catches "B got 5" where the evidence has "A and B got 5 and 7 respectively"."""
    source = match.statement
    if "respectively" not in source.plain or len(claimed.statement.figures) > 1:
        return None
    figures = [figure for figure in source.figures if figure.kind == match.item.kind]
    names = [terms_of(name.words) for name in names_in(source)]
    named = [terms for terms in names if terms <= claimed.statement.terms]
    if len(names) != len(figures) or not named:
        return None
    meant = figures[names.index(max(named, key=len))]
    reason = f"In their order, the evidence gives “{meant.text}”, not “{claimed.item.text}”."
    return None if same(meant.value, match.item.value) else mismatch(reason, source)


def _whole_for_part(claimed: Mention[Figure], match: Mention[Figure]) -> Objection | None:
    """Catches "won 38 matches" where the evidence has "won 22 of its 38 matches"."""
    found = _PART_OF.search(match.statement.plain, 0, match.item.start)
    ours = claimed.statement.between(0, claimed.item.start)[-1:]
    if found and ours and ours[0].entry.term == look_up(found[1]).term != "":
        return mismatch(f"In the evidence, “{match.item.text}” is the whole.", match.statement)
    return None


def _could_be_confused(a: Figure, b: Figure) -> bool:
    """A count of 11 states is no rival to a sum of billions that lacks its currency sign."""
    small, large = sorted((abs(a.value), abs(b.value)))
    return a.kind != "count" or a.noun == b.noun or large <= 10_000 * small


def _other_end(claimed: Mention[Figure], match: Mention[Figure]) -> Objection | None:
    """Where a figure moved from, where it moved to and by how much are three things."""
    ours, theirs = end_of_change(claimed), end_of_change(match)
    # In a series, one year's "to" is the next one's "from".
    in_a_series = claimed.dates and match.dates and "by" not in (ours, theirs)
    if not (ours and theirs) or ours == theirs or in_a_series:
        return None
    reason = f"The evidence says “{theirs} {match.item.text}”, not “{ours} {claimed.item.text}”."
    return mismatch(reason, match.statement)


def _lost_limit(claimed: Mention[Figure], match: Mention[Figure]) -> Objection | None:
    dropped = match.item.bound in ("at most", "under") and not claimed.item.bound
    if dropped and not _LIMITS.search(claimed.statement.text):
        return doubt(f"The evidence gives a limit, “{match.item.text}”, not an amount.")
    return None
