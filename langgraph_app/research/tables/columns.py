"""Settles what each column holds: its type, unit and scale, decimal mark and order of dates."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest

from langgraph_app.article.corpus import Column, DataTable
from langgraph_app.research.cleaning import tidy
from langgraph_app.research.tables import (
    CURRENCY,
    NO_VALUE,
    NUMERIC_DATE,
    YEAR,
    CellFigure,
    Rounded,
    calendar_day,
    figure_of,
    iso_date,
)

Datum = float | str | None
_SCALES = {"k": "thousand", "t": "thousand", "0": "thousand", "m": "million", "b": "billion"}
_FACTORS = {"": 1, "thousand": 1e3, "million": 1e6, "billion": 1e9}
_SCALE = re.compile(
    rf"(?:\b[Ii]n |\bIN |\(|(?:{CURRENCY}),? ?|, )(?P<word>(?i:thousands?|[mb]illions?))\b"
    rf"(?! of (?!{CURRENCY}|(?i:u\.?s|(?:\w+ )?(?:dollar|euro|pound|franc|yen|rupee))))"
    rf"|(?:{CURRENCY}) ?(?P<short>['’]?000s?|k|K|mn?|MM?|bn|Mio)\b(?![.,]\d)"
    r"|\((?P<zeros>['’]?000)s?\)"
)
_MONEY = re.compile(
    r"\b(?:revenue|sales|turnover|cost|income|profit|loss|expense|spend|budget|ebit|cash|asset"
    r"|liabilit|debt|earning|amount|capex|opex|depreciation|amorti|impairment|tax|dividend"
    r"|interest|equity|invest|payment|payroll|funding|fee|saving|balance|umsatz|kosten|gewinn)",
    re.IGNORECASE,
)
_NOT_SCALED = re.compile(
    r"(?<!\bas )\bper\b|%|\b(?:percent(?:age)?|ratio|rate|margin|eps|price|number of|headcount"
    r"|employees|shares|rank|days)\b|^notes?$",
    re.IGNORECASE,
)
_CODE = re.compile(r"\b(?:id|zip|postcode|code|phone|sku|isbn|version|section)\b", re.IGNORECASE)
_IDENTIFIER = re.compile(r"0\d+|\d{16,}")
_TOTAL = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|insgesamt|totaal|totale"
_LOOK_BACK = 200


@dataclass
class TypedTable:
    data: DataTable
    shown: Iterable[Sequence[str]]
    """Its rows in a notation that cannot be misread."""
    gaps: list[str]


@dataclass
class _Column:
    name: str
    cells: Sequence[str]
    figures: set[str] = field(default_factory=set)
    """Only the cells: all columns' parsed figures together would double a large table's memory."""
    dates: dict[str, re.Match[str]] = field(default_factory=dict)
    """Those whose day and month are both numbers."""
    column: Column = field(init=False)
    shown: Sequence[str] = ()
    values: Sequence[Datum] = ()
    doubt: str = ""

    def __post_init__(self) -> None:
        self.column, self.shown = Column(name=self.name), self.cells
        self.filled = [cell for cell in dict.fromkeys(self.cells) if not NO_VALUE.fullmatch(cell)]
        coded = _CODE.search(self.name)
        figures = {} if coded else {cell: one for cell in self.filled if (one := figure_of(cell))}
        if len(figures) < len(self.filled) / 2 or any(map(_IDENTIFIER.fullmatch, figures)):
            figures = {}
        self.figures = set(figures)
        # Those that some cell leaves no doubt of.
        self.decimal_marks = {figure.decimal_marks for figure in figures.values()} - {".,"}
        self.is_money = any(one.currency for one in figures.values()) or _MONEY.search(self.name)
        self.dates = {cell: day for cell in self.filled if (day := NUMERIC_DATE.fullmatch(cell))}

    @property
    def orders(self) -> set[str]:
        return {order for date in self.dates.values() if (order := _order(date))}

    @property
    def is_years(self) -> bool:
        named = re.search(r"year|\bfy\b|jahr|date|opened|founded|since|period", self.name.lower())
        years = all(map(YEAR.fullmatch, self.figures))
        return years and (bool(named) or len(self.figures) > 1)


def type_table(
    header: list[str], rows: list[list[str]], title: str, place: str, decimal_mark: str
) -> TypedTable:
    """A column goes by its own cells, then by the other columns, then by `decimal_mark`."""
    columns = [
        _Column(name, cells or [""] * len(rows))
        for name, cells in zip_longest(header, zip_longest(*rows, fillvalue=""), fillvalue="")
    ]
    marks = set[str]().union(*(column.decimal_marks for column in columns))
    orders = set[str]().union(*(column.orders for column in columns))
    labels = _labels(columns, len(rows))
    for column, scale in zip(columns, _scales(columns, title), strict=True):
        if column.figures:
            mark = _only(column.decimal_marks or marks or {decimal_mark})
            _type_numbers(column, mark, scale, labels, columns[0].cells)
        else:
            _type_text(column, _only(column.orders or orders))
    names = _distinct(column.name for column in columns)
    # Validating would copy every cell.
    data = DataTable.model_construct(
        title=title,
        locator=place,
        columns=tuple(
            one.column.model_copy(update={"name": name})
            for one, name in zip(columns, names, strict=True)
        ),
        rows=tuple(zip(*(column.values for column in columns), strict=True)),
        totals=tuple(_totals(columns, labels)),
    )
    where = f" ({place})" if place else ""
    gaps = [
        f'has a column "{name}"{where} {column.doubt}'
        for name, column in zip(names, columns, strict=True)
        if column.doubt
    ]
    return TypedTable(data, zip(*(column.shown for column in columns), strict=True), gaps)


def _only(choices: set[str]) -> str:
    return next(iter(choices)) if len(choices) == 1 else ""


def _distinct(names: Iterable[str]) -> list[str]:
    seen = Counter[str]()
    distinct = []
    for at, given in enumerate(names, 1):
        name = given or f"Column {at}"
        seen[name.casefold()] += 1
        distinct.append(name if seen[name.casefold()] == 1 else f"{name} ({at})")
    return distinct


def _labels(columns: list[_Column], count: int) -> list[str]:
    """What each row is called: the last of its first few cells that is not a figure."""
    labels = [""] * count
    for column in columns[:3]:
        if column.figures and not column.is_years and column is not columns[0]:
            break
        labels = [
            cell if cell and cell not in column.figures and not _is_total(label) else label
            for label, cell in zip(labels, column.cells, strict=True)
        ]
    return labels


def _is_total(label: str) -> bool:
    return bool(re.fullmatch(f"(?i)(?:{_TOTAL}):?", label))


def scale_in(text: str) -> tuple[str, str]:
    """The currency and the scale that a title or a header gives, as in `(€ millions)`."""
    scales = {_SCALES[(a or b or c).lstrip("'’")[0].lower()] for a, b, c in _SCALE.findall(text)}
    currency = re.search(rf"(?<!\w)(?:{CURRENCY})(?![a-z]{{3}}| ?[1-9])", text)
    named = re.search(r"(?i)\b(?:dollar|euro)s\b", text)
    spelled = {"d": "$", "e": "€"}[named[0][0].lower()] if named else ""
    return (currency[0] if currency else spelled), _only(scales)


def _scales(columns: list[_Column], title: str) -> Iterator[tuple[str, str]]:
    """A title's scale is for the columns of money, if any are known to be."""
    above = scale_in(title)
    some_money = any(column.figures and column.is_money for column in columns)
    for column in columns:
        own = scale_in(column.name)
        period = re.search(r"\d\d|\b[QH][1-4]\b|(?i:total)", column.name)
        exempt = _NOT_SCALED.search(column.name) or (some_money and not (column.is_money or period))
        if column.is_years:
            yield "", ""
        else:
            yield own if own[1] or exempt or not above[1] else (own[0] or above[0], above[1])


def _type_numbers(
    column: _Column, mark: str, given: tuple[str, str], labels: list[str], groups: Sequence[str]
) -> None:
    currency, scale = given
    figures = {cell: one for cell in column.filled if (one := figure_of(cell))}
    units = Counter(map(_unit, figures.values()))
    currencies = {unit[0] for unit in units} - {""}
    sizes = {unit[1] for unit in units}
    kinds = {unit[2] for unit in units} - {""}
    common = _only(sizes - {""}) if "" not in sizes else ""
    read = {cell: _number(cell, figure, mark) for cell, figure in figures.items()}
    shown: list[str] = []
    values: list[Datum] = []
    for cell, label, group in zip(column.cells, labels, groups, strict=True):
        if cell not in read:
            shown.append(cell)
            values.append(None if NO_VALUE.fullmatch(cell) else tidy(cell))
            continue
        (text, value), figure = read[cell], figures[cell]
        if value is None:
            column.doubt = (
                f"in which {cell} could have a decimal point or a decimal comma, so such figures "
                "were left out. Write them without thousands separators, or save the file as XLSX."
            )
        elif figure.bracketed and not label and labels[0]:
            text, value = cell, None  # A standard error or a base, under the figure it is about.
        else:
            value = math.copysign(cell.exact, value) if isinstance(cell, Rounded) else value
            if figure.unit and (size := _unit(figure)[1]):
                value *= _FACTORS[size] / _FACTORS[common or scale]
            elif scale and not figure.unit and not _NOT_SCALED.search(f"{group} {label}"):
                text = _scaled(text, figure, currency, scale)
        shown.append(text)
        values.append(value)
    column.shown, column.values = shown, values
    if len(currencies) > 1 or len(kinds) > 1 or (currencies and kinds) or column.doubt:
        # Adding them up would mean nothing.
        column.values = [tidy(cell) or None for cell in shown]
        return
    size = common or scale
    percent = "%" if "%" in column.name and not currencies else ""
    unit = [_only(currencies) or _only(kinds) or percent or currency, size and f"{size}s"]
    column.column = Column(name=column.name, type="number", unit=" ".join(filter(None, unit)))


def _scaled(text: str, figure: CellFigure, currency: str, scale: str) -> str:
    if currency and not figure.currency:
        sign, digits = ("-", text[1:]) if text[0] == "-" else ("", text)
        text = f"{sign}{currency}{' ' if currency[-1].isalpha() else ''}{digits}"
    return f"{text.removesuffix(figure.mark)} {scale}{figure.mark}"


def _unit(figure: CellFigure) -> tuple[str, str, str]:
    """Its currency, its scale and any other unit."""
    if not figure.unit:
        return figure.currency, "", ""
    money = re.search(f"(?:{CURRENCY})$", figure.unit)
    rest = figure.unit[: money.start() if money else None].strip()
    currency = figure.currency or (money[0] if money else "")
    # A bare "m" may be metres.
    if re.fullmatch("[kKMB]|bn|mn|thousand|[mb]illion", rest) or (rest == "m" and currency):
        return currency, _SCALES[rest[0].lower()], ""
    return currency, "", rest


def _number(cell: str, figure: CellFigure, mark: str) -> tuple[str, float | None]:
    marks = figure.decimal_marks
    if marks != ".,":
        mark = marks
    elif not mark and re.search("[.,]", figure.digits):
        return "(unclear figure)", None
    plain = figure.plain(mark or ".")
    value = -float(plain) if figure.negative else float(plain)
    english = re.fullmatch(r"\d+" if mark == "," else r"[\d,.]+", figure.digits)
    if english and not figure.negative:
        return cell, value
    space = " " if figure.currency[-1:].isalpha() else ""
    unit = figure.unit if len(figure.unit) < 2 and figure.unit not in "€£$" else f" {figure.unit}"
    digits = figure.digits + figure.power if english else plain
    sign = "-" if figure.negative else ""
    return f"{sign}{figure.currency}{space}{digits}{unit}".rstrip() + figure.mark, value


def _order(date: re.Match[str]) -> str:
    first, second = int(date[1]), int(date[3])
    if second > 12 >= first:
        return "month"
    return "day" if first > 12 >= second or (date[2] == "." and len(date[4]) == 4) else ""


def _type_text(column: _Column, order: str) -> None:
    dates = {cell: iso for cell in column.filled if len(cell) < 40 and (iso := iso_date(cell))}
    rewritten = {}
    # "1.2.10" is more likely a version or a section than a date.
    numeric = {
        cell: d for cell, d in column.dates.items() if d[2] != "." or len(d[1] + d[3] + d[4]) > 5
    }
    for cell, date in numeric.items() if 2 * len(dates | numeric) >= len(column.filled) else ():
        first, second = int(date[1]), int(date[3])
        year = int(date[4]) if date[4][2:] else int(date[4]) + (2000 if date[4] < "69" else 1900)
        own = _order(date) or order
        if not own and first != second:
            rewritten[cell] = f"{year} (day and month unclear)"
            column.doubt = (
                f"in which {cell} could have the day or the month first, so only the years were "
                "read. Write the dates as 2031-12-25, or with the month's name."
            )
        elif day := calendar_day(year, *((second, first) if own == "day" else (first, second))):
            rewritten[cell] = dates[cell] = day + date[5].lstrip(",")
    if rewritten:
        column.shown = [rewritten.get(cell, cell) for cell in column.cells]
    if dates and all(cell in dates or _is_total(cell) for cell in column.filled):
        column.column = Column(name=column.name, type="date")
        column.values = [
            dates.get(cell, cell if _is_total(cell) else None) for cell in column.cells
        ]
    else:
        clean = {cell: tidy(cell) or None for cell in set(column.shown)}
        column.values = [clean[cell] for cell in column.shown]


def _totals(columns: list[_Column], labels: list[str]) -> Iterator[int]:
    """Rows called Total, and those that may be totals and do add up the rows above them."""
    hint = re.compile(rf"^$|\b(?:{_TOTAL})\b|^(?:all|overall|combined)\b", re.IGNORECASE)
    numbers = [c.values for c in columns if c.column.type == "number" and not c.is_years]
    found: set[int] = set()
    for at, label in enumerate(labels):
        if not hint.search(label) or not (label or (labels[0] and at == len(labels) - 1)):
            continue
        reach = at if at == len(labels) - 1 else min(at, _LOOK_BACK)
        above = [row for row in range(at - 1, at - 1 - reach, -1) if row not in found]
        if _is_total(label) or any(_adds_up(values, at, above) for values in numbers):
            found.add(at)
            yield at


def _adds_up(values: Sequence[Datum], at: int, above: list[int]) -> bool:
    total = values[at]
    if not isinstance(total, float) or not total:
        return False
    sums = accumulate(value for row in above if isinstance(value := values[row], float))
    return any(math.isclose(one, total, rel_tol=0.002) for one in sums)
