"""Tables, from any kind of file. This module parses one cell's figure or date.

`spreadsheets` reads CSV and XLSX into grids, `grids` finds a grid's title and header, and
`columns` types each column.
"""

import datetime
import re
from typing import NamedTuple

from langgraph_app.core.caches import text_cache

CURRENCY = (
    r"(?:US|AU|A|CA|C|NZ|HK|S|R)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK"
    r"|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|KRW|AED|kr\.?|zł|Kč|Rs\.?"
)
_SPACES = " \u00a0\u202f\u2009'’"
_FIGURE = re.compile(
    rf"(?P<before>[-−–+(]?) ?(?P<currency>{CURRENCY})? ?(?P<between>[-−–+(]?) ?"
    rf"(?P<digits>\d{{1,3}}(?:[{_SPACES}]\d{{3}})+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)"
    r"(?P<power>[eE][-+]?\d{1,2})?(?P<after> ?\)|-(?!\w))?\s?"
    rf"(?P<unit>%|(?:(?:[kKMB]|m|bn|mn|thousand|[mb]illion)\b ?)?(?:{CURRENCY})?"
    r"|pp|bps|x|[kMG]Wh?|kg|km|t|h|°[CF])(?P<last> ?\))?(?P<mark> ?[*†‡⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾˒]*)"
)
_POINT = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?")
_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?")
_NARROW = str.maketrans("０１２３４５６７８９．，－％", "0123456789.,-%")
_UNSPACED = str.maketrans("", "", _SPACES)
YEAR = re.compile(r"(?:19|20)\d\d")
NO_VALUE = re.compile(
    r"[-–—?.*$ ]*|#?n/?a|n\.a\.|nan|none|null|nil|tb[acd]|unknown|pending|#[a-z/0]+[!?]",
    re.IGNORECASE,
)
NUMERIC_DATE = re.compile(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)((?:,? \d\d?:\d\d.{0,9})?)")
_ISO_DATE = re.compile(r"(\d{4})([./-])(\d\d?)\2(\d\d?)(?:[T ](\d\d:\d\d(?::\d\d)?)\S{0,13})?")
_MONTHS = (
    "jan(?:uary?|vier)?|enero",
    "feb(?:ruary?|rero)?|février",
    "mar(?:ch|s|zo)?|märz",
    "apr(?:il)?|a[vb]ril",
    "mayo?|mai",
    "jun[ei]?|juin|junio",
    "jul[yi]?|juillet|julio",
    "aug(?:ust)?|août|agosto",
    "sep(?:t|tember|tembre|tiembre)?",
    "o[ck]t(?:ober|obre|ubre)?",
    "nov(?:ember|embre|iembre)?",
    "de[cz](?:ember)?|décembre|diciembre",
)
_MONTH = "|".join(_MONTHS)
WRITTEN_DATE = re.compile(
    rf"\b(?:(?P<first>\d\d?)(?:st|nd|rd|th|\.)?[ -](?:de |of )?)?(?P<month>{_MONTH})\b\.?"
    r"(?: (?P<day>\d\d?)(?:st|nd|rd|th)?)?,?[ -](?:de )?(?P<year>\d{4})\b",
    re.IGNORECASE,
)


class Rounded(str):
    """What a spreadsheet's cell shows, where its value has more digits."""

    exact: float


class CellFigure(NamedTuple):
    digits: str
    """With the marks as they were written."""
    negative: bool
    bracketed: bool
    currency: str
    unit: str
    power: str
    mark: str
    """Of a footnote."""

    @property
    def decimal_marks(self) -> str:
        """The decimal marks under which it is a well-formed number."""
        if self.digits.isdigit():
            return ".,"
        digits = self.digits.translate(_UNSPACED)
        if digits != self.digits and not digits.isdigit():
            return "," if "," in digits else "."
        return ("." if _POINT.fullmatch(digits) else "") + ("," if _COMMA.fullmatch(digits) else "")

    def plain(self, decimal_mark: str) -> str:
        """With a decimal point and no grouping, and without its sign."""
        digits = self.digits.translate(_UNSPACED).replace("," if decimal_mark == "." else ".", "")
        return digits.replace(",", ".") + self.power


@text_cache(maxsize=4096)
def figure_of(cell: str) -> CellFigure | None:
    if len(cell) < 40 and cell.isdigit() and cell.isascii():
        return CellFigure(cell, False, False, "", "", "", "")
    found = _FIGURE.fullmatch(cell.translate(_NARROW)) if len(cell) < 40 else None
    if not found:
        return None
    signs = "".join(found[part] or "" for part in ("before", "between", "after", "last"))
    signs = signs.replace(" ", "")
    if signs not in ("", "+", "-", "−", "–", "()"):
        return None
    currency, unit = found["currency"] or "", found["unit"]
    negative, power = signs not in ("", "+"), found["power"] or ""
    figure = CellFigure(
        found["digits"], negative, signs == "()", currency, unit, power, found["mark"]
    )
    return figure if figure.decimal_marks else None


def is_figure(cell: str) -> bool:
    """Whether the cell is a figure. A year is not, since it may head a column."""
    return not YEAR.fullmatch(cell) and figure_of(cell) is not None


def is_callout(text: str) -> bool:
    """A figure that stands alone, as in `~70%` or `10,000+`."""
    return is_figure(text.lstrip("~≈<>").removesuffix("+"))


def are_labels(row: list[str], words: int = 16) -> bool:
    """Whether no cell is long or a figure. `(1,200` counts as one: its bracket may follow."""
    return not any(
        len(cell.split()) > words or is_figure(cell) or (cell[:1] == "(" and is_figure(f"{cell})"))
        for cell in row
    )


def iso_date(text: str) -> str:
    """`2031-03-04`, or `2031-03` for a month. Empty unless the text is a date in a plain order."""
    if found := _ISO_DATE.fullmatch(text):
        day = calendar_day(int(found[1]), int(found[3]), int(found[4]))
        return f"{day} {found[5]}" if day and (found[5] or "").strip("0:") else day
    if found := WRITTEN_DATE.fullmatch(text):
        month = next(
            n for n, names in enumerate(_MONTHS, 1) if re.fullmatch(f"(?i){names}", found["month"])
        )
        number = found["first"] or found["day"]
        day = calendar_day(int(found["year"]), month, int(number or 1))
        return day if number else day[:7]
    return text if re.fullmatch(r"(?:19|20)\d\d-(?:0[1-9]|1[0-2])", text) else ""


def calendar_day(year: int, month: int, day: int) -> str:
    try:
        return datetime.date(year, month, day).isoformat()
    except ValueError:
        return ""
