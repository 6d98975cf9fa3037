"""Checks that each date of a claim is in the evidence."""

import re
from collections.abc import Iterator
from dataclasses import replace

from langgraph_app.checks.claims.alignment import ClaimCase, CodeObjection, gap, mismatch
from langgraph_app.checks.claims.dates import MONTHS, Date
from langgraph_app.checks.claims.units import UNITS

_NEIGHBOURING_YEAR = re.compile(
    r"\b(?:(?:previous|prior|preceding|last|next|following) (?:fiscal )?year"
    r"|year (?:earlier|before|later|after|ago)|year[ -]o(?:n|ver)[ -]year)"
)
_RELATIVE = re.compile(
    r"\b(?:(?:this|last|next|previous|prior|following|coming|same) (?:fiscal )?"
    r"(?:year|quarter|month|week|spring|summer|autumn|fall|winter)|ago|yesterday|today|tomorrow"
    r"|(?:year|month|week|day)s? (?:later|earlier|after|before)|year[ -]end)\b",
    re.IGNORECASE,
)
_RANKS = ("first", "second", "third", "fourth")
_FISCAL = re.compile(r"\b(?:FY|fiscal|financial year)", re.IGNORECASE)


def check_dates(case: ClaimCase) -> Iterator[CodeObjection]:
    for claimed in case.date_matches:
        if missing := [end for end in claimed.item.ends() if not _is_given(case, end)]:
            yield _missing(case, missing[0])


def _is_given(case: ClaimCase, date: Date) -> bool:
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
    return _is_implied(case, date.first)


def _is_given_yearless(case: ClaimCase, date: Date) -> bool:
    yearless = replace(date, first=None, last=None)
    found = (m.item for m in case.dates if not m.item.first)
    return bool(date.month or date.quarter) and any(other.gives(yearless) for other in found)


def _is_implied(case: ClaimCase, year: int) -> bool:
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


def _missing(case: ClaimCase, date: Date) -> CodeObjection:
    level = gap if _is_possible(case, date) else mismatch
    if not case.dates:
        return level(f"The evidence does not give the date “{date.text}”.")
    if _is_given_yearless(case, date) and not any(m.item.first for m in case.dates):
        return gap(f"The evidence does not give the year of “{date.text}”.")
    nearest = next((m for m in case.dates if m.statement is case.nearest), case.dates[0])
    return level(f"The evidence gives “{nearest.item.text}”, not “{date.text}”.", nearest.statement)


def _is_possible(case: ClaimCase, date: Date) -> bool:
    """Whether the evidence may give the date in a way that code does not read."""
    given = [mention.item for mention in case.dates]
    text = "\n".join(statement.text for statement in case.evidence)
    if any(_borders(date, other) or _borders(other, date) for other in given):
        return True
    # A story's "October last year" often stands a sentence before what happened.
    yearless = (m for m in case.dates if not m.item.first)
    dated = [m.statement for m in yearless if date.month and m.item.month == date.month]
    if any(_RELATIVE.search(statement.text) for statement in (*case.ranked[:2], *dated)):
        return True
    if date.first and not _may_have_the_year(case, date.first, date, text):
        return False
    if date.quarter:
        return not any(other.quarter for other in given) or bool(
            re.search(rf"the {_RANKS[date.quarter - 1]}\b(?![ -]quarter)", text)
        )
    if date.month is None or case.foreign:
        return True
    if any(other.month and other.day for other in given if date.day):
        return False
    name = next(name for name, number in MONTHS.items() if number == date.month)
    spelt = rf"(?i:\b{name})|(?:\d[-/]|(?i:month): )0?{date.month}\b|\b0?{date.month}/\d"
    unread = bool(re.search(spelt, text))
    same_month = any(other.month == date.month for other in given)
    if date.day:
        return unread and bool(re.search(rf"(?<!\d)0?{date.day}(?!\d)", text))
    months = [other.month for other in given if other.month]
    # A reader may know in which months a quarter or a fiscal year begins and ends.
    has_periods = any(other.quarter or _FISCAL.search(other.text) for other in given)
    return (unread and not same_month) or (has_periods and not months)


def _may_have_the_year(case: ClaimCase, year: int, date: Date, text: str) -> bool:
    years = [y for m in case.dates for y in (m.item.first, m.item.last) if y]
    if date.is_decade:
        return f"{year % 100:02}s" in text or "century" in text
    if re.search(rf"{year}|(?:['’]|\d/|[a-z]-|Q\d ?){year % 100:02}\b", text):
        return True
    # Fiscal 2024 may begin in 2023, or end in 2025.
    fiscal = [bool(_FISCAL.search(one)) for one in (date.text, text)]
    if fiscal[0] != fiscal[1] and (date.month or fiscal[0]) and {year - 1, year + 1} & {*years}:
        return True
    size = UNITS["year"].size
    spans = {round(m.item.value / size) for m in case.figures if m.item.kind == "time"} - {0}
    ranges = re.search(r"\d{4} (?:to|through|until|and) (?:\w+ )?\d{4}", text)
    within = bool(ranges and years) and min(years) < year < max(years)
    return within or any(abs(year - known) in spans for known in years)


def _borders(a: Date, b: Date) -> bool:
    """Whether they mark the same boundary, as "after 2055" and "from 2056" do."""
    step = {"before": -1, "after": 1}.get(a.relation)
    return bool(step and a.first and a.relation != b.relation and b.first == a.first + step)
