"""Checks that each date of a claim is in the evidence, for the same event."""

import re
from collections.abc import Iterator
from dataclasses import replace

from langgraph_app.checks.claims.binding import rival_subject
from langgraph_app.checks.claims.case import Case, Objection, doubt, mismatch, unanimous
from langgraph_app.checks.claims.dates import Date
from langgraph_app.checks.claims.mentions import Mention
from langgraph_app.checks.claims.reading import terms_of
from langgraph_app.checks.claims.units import UNITS

_NEIGHBOURING_YEAR = re.compile(
    r"\b(?:(?:previous|prior|preceding|last|next|following) (?:fiscal )?year"
    r"|year (?:earlier|before|later|after|ago)|year[ -]o(?:n|ver)[ -]year)"
)
_SIDES = {"before": -1, "until": -1, "after": 1, "since": 1}


def check_dates(case: Case) -> Iterator[Objection]:
    for claimed, found in case.date_matches.items():
        if missing := [end for end in claimed.item.ends() if not _is_given(case, end)]:
            yield _missing(case, missing[0])
        else:
            in_the_body = [match for match in found if not match.statement.is_title] or found
            yield from unanimous(_misplaced(case, claimed, match) for match in in_the_body)


def _is_given(case: Case, date: Date) -> bool:
    if any(mention.item.gives(date) for mention in case.dates):
        return True
    if date.first is None:
        return False
    if date.month or date.quarter:
        yearless = replace(date, first=None, last=None)
        if _is_implied(case, date.first) and any(m.item.gives(yearless) for m in case.dates):
            return True
        # "March 4", in a passage that gives its year elsewhere.
        return _is_given_yearless(case, date) and any(
            m.item.first == date.first for m in case.dates
        )
    return _is_within_a_period(case, date.first) or _is_implied(case, date.first)


def _is_given_yearless(case: Case, date: Date) -> bool:
    yearless = replace(date, first=None, last=None)
    found = (m.item for m in case.dates if not m.item.first)
    return bool(date.month or date.quarter) and any(other.gives(yearless) for other in found)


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
            round(figure.value / UNITS["year"].size)
            for figure in statement.figures
            if figure.kind == "time"
            and re.match(" (?:later|earlier)", statement.text[figure.end :])
        ]
        years = {m.item.first for m in case.dates if m.item.first}
        if year not in years and any(abs(year - known) in gaps for known in years):
            return True
    return False


def _missing(case: Case, date: Date) -> Objection:
    if not case.dates:
        return mismatch(f"The evidence does not give the date “{date.text}”.")
    if _is_given_yearless(case, date) and not any(m.item.first for m in case.dates):
        return doubt(f"The evidence does not give the year of “{date.text}”.")
    nearest = next((m for m in case.dates if m.statement is case.nearest), case.dates[0])
    reason = f"The evidence gives “{nearest.item.text}”, not “{date.text}”."
    if any(_borders(date, m.item) or _borders(m.item, date) for m in case.dates):
        return doubt(reason)
    return mismatch(reason, nearest.statement)


def _borders(a: Date, b: Date) -> bool:
    """Whether they draw one line, as "after 2055" and "from 2056" do."""
    step = {"before": -1, "after": 1}.get(a.relation)
    return bool(step and a.first and a.relation != b.relation and b.first == a.first + step)


def _misplaced(case: Case, claimed: Mention[Date], match: Mention[Date]) -> Objection | None:
    ours, theirs = claimed.item.relation, match.item.relation
    if _SIDES.get(ours, 0) * _SIDES.get(theirs, 0) < 0 and _reverses(claimed, match):
        reason = f"The evidence says {theirs} {match.item.text}, not {ours}."
        return mismatch(reason, match.statement)
    if ours == "name" and (named := _year_in_the_name(case, claimed)):
        reason = f"The evidence has {named.item.text} in this name, not {claimed.item.text}."
        return mismatch(reason, named.statement)
    if ours == "name" and theirs in _SIDES:
        return doubt(f"The evidence does not give {claimed.item.text} as part of this name.")
    if _dates_a_figure(case, match) or _is_said_with(case, claimed):
        return None
    listed = (found for other, found in case.date_matches.items() if other.start == claimed.start)
    taken = {match for found in listed for match in found}
    if "name" in (ours, theirs) or not all(figure.incidental for figure in case.claim.figures):
        taken.update(*case.date_matches.values())
    # A date that only says less, as 2017 does beside 22 August 2017, is no rival.
    taken.update(m for m in case.dates if claimed.item.gives(m.item))
    rivals = [m for m in case.dates if m not in taken and m.item.first and not m.statement.is_row]
    return rival_subject(case, claimed, list(case.date_matches), match, rivals)


def _year_in_the_name(case: Case, claimed: Mention[Date]) -> Mention[Date] | None:
    """The same law with another year, if the evidence never gives it with this one."""

    def law(date: Mention[Date]) -> frozenset[str]:
        words = date.statement.between(max(0, date.item.start - 40), date.item.start)[-3:]
        return terms_of(words) if words and words[0].text.istitle() else frozenset()

    same = [m for m in case.dates if m.item.relation == "name" and law(m) == law(claimed)]
    differs = law(claimed) and same and not any(m.item.gives(claimed.item) for m in same)
    return same[0] if differs else None


def _dates_a_figure(case: Case, match: Mention[Date]) -> bool:
    """Beside a figure, in a row or in a title, a date is judged by the figure it belongs to."""
    statement = match.statement
    stated = (found for claimed, found in case.matches.items() if claimed.item.kind != "ordinal")
    beside = any(m.statement is statement for found in stated for m in found)
    return beside or statement.is_row or any(statement in s.above for s in case.ranked[:3])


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
