"""Reads dates: days, months, quarters, years, fiscal years, decades and spans of years."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from langgraph_app.checks.claims.units import unit_at

_MONTH_NAMES = (
    "January February March April May June July August September October November December"
)
MONTHS = {name[:3].lower(): number for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_MONTH = (
    rf"(?:{_MONTH_NAMES.replace(' ', '|')}|(?:Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec)\b\.?)"
)
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_YEAR = r"(?:1[5-9]|20)\d\d"
_END = r"(?!\w|[.,]\d|\s?%)"
_FISCAL = r"(?:FY ?'?|(?i:fiscal|financial)(?: (?i:years?))? (?:\(FY\) )?|(?i:calendar years?) )"
_QUARTERS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "final": 4, "last": 4}
_HINT = re.compile(r"\d|Jan|Feb|Ma[ry]|Apr|Ju[nl]|Aug|Sep|Oct|Nov|Dec|quarter")
_DATE = re.compile(
    rf"""(?<![\w$€£¥])(?<!\d[.,])(?:
      (?P<iso>{_YEAR})[-/](?P<iso_month>[01]\d)[-/](?P<iso_day>[0-3]\d)(?!\d)
    | (?P<left>{_DAY})[/.](?P<right>{_DAY})[/.](?P<slashed>{_YEAR})
    | (?:(?P<day_first>{_DAY})(?:st|nd|rd|th)?[ -](?:of\ )?)?(?P<month>{_MONTH})(?![a-z])
      (?:\ (?P<day>{_DAY})(?:st|nd|rd|th)?{_END})?
      (?:(?:,?\ |-|\ of\ )(?P<month_year>{_YEAR}){_END})?
    | (?:Q(?P<q>[1-4])\b|(?P<quarter>(?i:{"|".join(_QUARTERS)}))[ -]quarter\b)
      (?:\ (?:of\ )?{_FISCAL.replace(" ", "[ ]")}?(?P<quarter_year>{_YEAR}))?
    | (?P<decade>{_YEAR})'?s\b
    | FY\ ?'?(?P<short>\d\d){_END}
    | {_FISCAL.replace(" ", "[ ]")}?(?P<year>{_YEAR})
      (?:(?:\ ?[–—-]\ ?|/)(?:FY\ ?)?(?P<until>{_YEAR}|\d\d))?{_END}
    )""",
    re.VERBOSE,
)
_RELATIONS = {
    **dict.fromkeys(("before", "prior to", "pre", "earlier than"), "before"),
    **dict.fromkeys(("until", "till", "through", "up to"), "until"),
    **dict.fromkeys(("after", "post", "later than"), "after"),
    **dict.fromkeys(("since", "from", "beginning in", "starting in"), "since"),
    **dict.fromkeys(("than", "than in", "compared with", "compared to", "over", "versus"), "base"),
    **dict.fromkeys(("act of", "law of", "act"), "name"),
}
_RELATION = re.compile(rf"\b({'|'.join(_RELATIONS)})[ -](?:the )?$")
_COUNTED = re.compile(
    r"\b(?:nearly|almost|roughly|approximately|(?:more|less|fewer) than|some|least"
    r"|section|rule|article|form|no\.) $"
)
_LEADS_TO_A_MONTH = re.compile(
    r"\b(?:in|of|by|between|during|before|after|since|until|from|to|and|through|last|next|each"
    r"|early|late|mid)[ -]$|: $"
)
_OTHER_END = re.compile(rf"(?: ?[-–—] ?| to | and | through ){_MONTH}")
_NAMES_A_LAW = re.compile(r" (?:law|act|statute|amendment|treaty)\b")


@dataclass(frozen=True, slots=True, eq=False)
class Date:
    text: str
    start: int
    end: int
    first: int | None = None
    last: int | None = None
    """The years it runs from and to."""
    month: int | None = None
    day: int | None = None
    quarter: int | None = None
    relation: str = ""
    """`before`, `until`, `after`, `since`, a comparison's `base`, or part of a law's `name`."""
    either_order: bool = False
    """3/4/2019 is in March or in April."""

    def gives(self, claimed: "Date") -> bool:
        """Whether this date says all that the claimed one does."""
        if claimed.first and not self._has_years_of(claimed):
            return False
        readings = [(self.month, self.day)]
        if self.either_order or claimed.either_order:
            readings.append((self.day, self.month))
        quarter = self.quarter or (self.month and (self.month + 2) // 3)
        return claimed.quarter in (None, quarter) and any(
            claimed.month in (None, month) and claimed.day in (None, day) for month, day in readings
        )

    def overlaps(self, other: "Date") -> bool:
        """Whether the two can be the same time."""
        parts = ((self.month, other.month), (self.quarter, other.quarter))
        if not self.either_order and any(a and b and a != b for a, b in parts):
            return False
        if self.relation == other.relation != "":
            return self.first == other.first
        (first, last), (other_first, other_last) = self._reach(), other._reach()
        return first <= other_last and other_first <= last

    def ends(self) -> list["Date"]:
        """A span as its first and last year. A decade, like any other date, stays whole."""
        if self.first == self.last or self.is_decade:
            return [self]
        return [replace(self, first=year, last=year) for year in (self.first, self.last)]

    @property
    def is_decade(self) -> bool:
        return self.text.endswith("s")

    def _has_years_of(self, claimed: "Date") -> bool:
        if not (self.first and self.last and claimed.first and claimed.last):
            return False
        if claimed.is_decade:
            return claimed.first <= self.last and self.first <= claimed.last
        return not self.is_decade and self.first <= claimed.first and claimed.last <= self.last

    def _reach(self) -> tuple[int, int]:
        first, last = self.first or 0, self.last or 9999
        if self.relation in ("before", "until"):
            return 0, last - 1 if self.relation == "before" else last
        return (first, 9999) if self.relation in ("after", "since") else (first, last)


def find_dates(text: str) -> Iterator[Date]:
    if not _HINT.search(text):
        return
    for found in _DATE.finditer(text):
        before = text[max(0, found.start() - 20) : found.start()].lower()
        if _is_a_date(found, before):
            relation = _RELATION.search(before)
            name = "name" if _NAMES_A_LAW.match(text, found.end()) else ""
            yield _date(found, name or (_RELATIONS[relation[1]] if relation else ""))


def _is_a_date(found: re.Match[str], before: str) -> bool:
    if found[0] == found["month"]:
        # Alone, May, March, April and August are as often verbs or first names.
        ambiguous = found[0] in ("May", "March", "Mar", "April", "June", "August", "Jan")
        in_a_range = _OTHER_END.match(found.string, found.end()) or before.endswith(("-", "–"))
        return not ambiguous or bool(in_a_range or _LEADS_TO_A_MONTH.search(before))
    if found[0] == found["year"]:
        unit = unit_at(found.string, found.end())
        return not (_COUNTED.search(before) or (unit and unit[0].kind != "time"))
    return True


def _date(found: re.Match[str], relation: str) -> Date:
    numbers = {name: int(v) for name, v in found.groupdict().items() if v and v.isdigit()}
    first, last = _years(numbers)
    month = MONTHS[found["month"][:3].lower()] if found["month"] else None
    return Date(
        found[0],
        *found.span(),
        first,
        last,
        month=month or numbers.get("iso_month") or numbers.get("left"),
        day=next(
            (numbers[n] for n in ("day", "day_first", "iso_day", "right") if n in numbers), None
        ),
        quarter=numbers.get("q") or _QUARTERS.get((found["quarter"] or "").lower()),
        relation=relation if first == last else "",
        either_order="left" in numbers,
    )


def _years(numbers: dict[str, int]) -> tuple[int | None, int | None]:
    if decade := numbers.get("decade"):
        return decade, decade + (9 if decade % 100 else 99)
    if "short" in numbers:
        year = numbers["short"] + (2000 if numbers["short"] < 70 else 1900)
        return year, year
    names = ("year", "iso", "slashed", "month_year", "quarter_year")
    first = next((numbers[name] for name in names if name in numbers), None)
    if first is None or "until" not in numbers:
        return first, first
    until = numbers["until"]
    return first, max(first, until if until > 99 else first // 100 * 100 + until)
