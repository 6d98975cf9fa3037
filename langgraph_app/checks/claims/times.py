"""Checks that each date of a claim is in the evidence, for the same event."""

import re
from collections.abc import Iterator

from dataclasses import replace

from langgraph_app.checks.claims.binding import rival_subject
from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch
from langgraph_app.checks.claims.dates import Date
from langgraph_app.checks.claims.mentions import Mention

_NEIGHBOURING_YEAR = re.compile(
    r"\b(?:(?:previous|prior|preceding|last|next|following) (?:fiscal )?year"
    r"|year (?:earlier|before|later|after|ago)|year[ -]o(?:n|ver)[ -]year)"
)
_SIDES = {"before": -1, "until": -1, "after": 1, "since": 1}


def check_dates(case: Case) -> Iterator[Objection]:
    for claimed, found in case.date_matches.items():
        missing = [end for end in claimed.item.ends() if not _is_given(case, end)]
        if missing:
            yield _missing(case, claimed, missing[0])
        elif found:
            objections = [_misplaced(case, claimed, match) for match in found]
            if all(objections) and objections[0]:
                yield objections[0]


def _is_given(case: Case, date: Date) -> bool:
    if any(mention.item.gives(date) for mention in case.dates):
        return True
    if date.first is None:
        return False
    if date.month or date.quarter:
        # "March 4" in a passage whose year is given once.
        without_year = [m.item for m in case.dates if m.item.first is None]
        same_day = any(
            (d.month, d.quarter) == (date.month, date.quarter) and date.day in (None, d.day)
            for d in without_year
        )
        return same_day and any(m.item.first == date.first for m in case.dates)
    return _is_within_a_period(case, date.first) or _is_implied(case, date.first)


def _is_within_a_period(case: Case, year: int) -> bool:
    periods = (date for mention in case.figures for date in mention.dates)
    spanned = any(d.first and d.last and d.first < year < d.last for d in periods)
    written_as_a_number = any(m.item.text == str(year) for m in case.figures)
    return (spanned and any(case.matches.values())) or written_as_a_number


def _is_implied(case: Case, year: int) -> bool:
    """2022, where the evidence has 2023 and "a year earlier", or 2019 and "three years later"."""
    for statement in case.ranked[:2]:
        gaps = [1] if _NEIGHBOURING_YEAR.search(statement.text) else []
        gaps += [
            round(figure.value / 31_557_600)
            for figure in statement.figures
            if figure.kind == "time"
            and re.match(" (?:later|earlier)", statement.text[figure.end :])
        ]
        years = {m.item.first for m in case.dates if m.item.first}
        if year not in years and any(abs(year - known) in gaps for known in years):
            return True
    return False


def _missing(case: Case, claimed: Mention[Date], date: Date) -> Objection:
    if not case.dates:
        return mismatch(f"The evidence does not give the date “{date.text}”.")
    nearest = next((m for m in case.dates if m.statement is case.nearest), case.dates[0])
    reason = f"The evidence gives “{nearest.item.text}”, not “{date.text}”."
    yearless = replace(date, first=None, last=None)
    if (
        (date.month or date.quarter)
        and any(not m.item.first and m.item.gives(yearless) for m in case.dates)
        and not any(m.item.first for m in case.dates)
    ):
        return doubt(f"The evidence does not give the year of “{date.text}”.")
    # "After 2055" for "from 2056" is one fact, seen from its other side.
    for other in (m.item for m in case.dates if m.item.first and date.first):
        step = _SIDES.get(date.relation, 0) or -_SIDES.get(other.relation, 0)
        if step and date.relation != other.relation and other.first == (date.first or 0) + step:
            if {date.relation, other.relation} & {"before", "after"}:
                return doubt(reason)
    return mismatch(reason, nearest.statement)


def _misplaced(case: Case, claimed: Mention[Date], match: Mention[Date]) -> Objection | None:
    relations = (claimed.item.relation, match.item.relation)
    opposed = _SIDES.get(relations[0], 0) * _SIDES.get(relations[1], 0) < 0
    if opposed and _reverses(claimed, match):
        reason = f"The evidence says {relations[1]} {match.item.text}, not {relations[0]}."
        return mismatch(reason, match.statement)
    # Beside a figure, a date is judged by which figure it belongs to.
    dated = any(m.statement is match.statement for found in case.matches.values() for m in found)
    if (
        dated
        or _is_said_with(case, claimed)
        or match.statement.is_row
        or any(match.statement in s.above for s in case.ranked[:3])
    ):
        return None
    stated = case.date_matches[claimed]
    rivals = [m for m in case.dates if m not in stated and m.item.first and not m.statement.is_row]
    others = {
        m for other, found in case.date_matches.items() if other is not claimed for m in found
    }
    if "name" in relations or any(f.incidental is False for f in case.claim.figures):
        rivals = [m for m in rivals if m not in others]
    return rival_subject(case, claimed, list(case.date_matches), match, rivals)


def _is_said_with(case: Case, claimed: Mention[Date]) -> bool:
    """Whether the nearest statement has this date and no other."""
    dates = case.nearest.dates
    alone = bool(dates) and all(date.overlaps(claimed.item) for date in dates)
    return alone and len(case.nearest.terms & case.claim.terms) >= 0.7 * len(case.claim.terms)


def _reverses(claimed: Mention[Date], match: Mention[Date]) -> bool:
    """Whether both say the same of the two sides of a date, and not one thing and its opposite."""
    words = (*claimed.words, *match.words)
    if any(word.entry.negates for word in words):
        return False
    return len(claimed.terms & match.terms) >= max(1, 0.6 * len(claimed.terms))
