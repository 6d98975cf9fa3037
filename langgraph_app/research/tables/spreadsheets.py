"""Reads CSV text and workbooks into rows of cells, for sources and for sheets of briefs alike."""

import csv
import datetime
import io
import operator
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

from langgraph_app.core.caches import text_cache
from langgraph_app.research.elements import BROKEN, Unreadable, check_table, lowered, raised
from langgraph_app.research.tables import Rounded

_TOKEN = re.compile(
    r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)|[0#?][0#?,.]*(?:[Ee][+-]0+)?|\.0[0#?,]*|.'
)
_CONDITION = re.compile(r"\[([<>=]{1,2})(-?\d+(?:\.\d+)?)\]")
_TESTS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class Unusable:
    """A cell, or a whole row, whose meaning is lost."""

    why: str


class GridRow(NamedTuple):
    number: int
    """As a spreadsheet shows it."""
    cells: list[Any]


@dataclass
class Worksheet:
    title: str
    visible: bool
    part: str
    """Its path in the archive."""
    rows: list[GridRow] = field(default_factory=list)
    filtered: int = 0
    """How many rows were left out that a filter hides."""


def regularity(rows: Iterator[GridRow]) -> int:
    """How many of the first rows are cut alike. `csv.Sniffer` is misled by a title line."""
    widths = Counter(len(row.cells) for row in islice(rows, 50))
    return max((count for width, count in widths.items() if width > 1), default=0)


def separator_of(text: str, fit: Callable[[Iterator[GridRow]], int] = regularity) -> str:
    if declared := re.match(r'"?sep=([\t;,|])', text):
        return declared[1]
    return max("\t;,|", key=lambda separator: fit(csv_rows(text[:100_000], separator)))


def csv_rows(text: str, separator: str) -> Iterator[GridRow]:
    """A stray quotation mark spoils its own line, and reading goes on from the next."""
    lines = re.sub(r'\A"?sep=."?\n', "", text).split("\n")
    lines = lines if lines[-1] else lines[:-1]
    start = number = 0
    while start < len(lines):
        rest = (f"{lines[at]}\n" for at in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        read = 0
        try:
            for cells in reader:
                number, read = number + 1, reader.line_num
                yield GridRow(number, cells)
        except csv.Error:
            number += 1
            yield GridRow(number, _loosely(lines[start + read], separator))
        start += read + 1


def _loosely(line: str, separator: str) -> list[Any]:
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return [Unusable("It has a stray quotation mark, or a cell that is too long.")]
    # Typed by hand, as in `"Smart" hives,300`: the marks belong to the text.
    return re.findall(rf'((?:"[^"]*"|[^"{separator}])*){re.escape(separator)}', line + separator)


@contextmanager
def _as_broken() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    except (Unreadable, MemoryError):
        raise
    except Exception as error:
        # A damaged workbook raises whatever the library runs into.
        raise Unreadable(BROKEN) from error


def worksheets(archive: io.BytesIO, *, as_shown: bool) -> list[Worksheet]:
    """Cells hold values or, `as_shown`, the text that a reader sees and that is not struck out."""
    from openpyxl import load_workbook

    with _as_broken():
        book = load_workbook(archive, read_only=True, data_only=True, rich_text=as_shown)
        reader = _Workbook(book, as_shown)
        return [reader.read(sheet) for sheet in book.worksheets]


class _Workbook:
    """The library's streaming parser is used directly, since its rows omit hiding and merging."""

    def __init__(self, book: Any, as_shown: bool) -> None:
        self.book, self.as_shown = book, as_shown
        self.styles: dict[int, tuple[str, bool]] = {}
        self.cells = self.characters = 0
        # A table's style, a conditional format or a drawing may put a colour behind a cell.
        painters = (
            name
            for name in book._archive.namelist()
            if re.match(r"xl/(?:tables|pivotTables|media|drawings/drawing)", name)
        )
        self.unpainted = not (any(painters) or book._differential_styles.styles)

    def read(self, source: Any) -> Worksheet:
        sheet = Worksheet(source.title, source.sheet_state == "visible", source._worksheet_path)
        if self.as_shown and not sheet.visible:
            return sheet
        rows: dict[int, list[Any]] = {}
        hidden: set[int] = set()
        with source._get_source() as stream:
            parser = self._parser(stream, source._shared_strings)
            for number, cells in parser.parse():
                if _is_hidden(parser.row_dimensions.pop(str(number), {}), "ht"):
                    hidden.add(number)
                if row := self._row(source, cells):
                    rows[number] = row
        for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
            self._merge(rows, merged)
        if self.as_shown:
            _hide_columns(rows, parser.column_dimensions)
            sheet.filtered = len(hidden & rows.keys()) if hasattr(parser, "auto_filter") else 0
            for number in hidden & rows.keys():
                rows[number] = []
        sheet.rows = [GridRow(*row) for row in sorted(rows.items(), key=lambda row: row[0])]
        return sheet

    def _parser(self, stream: Any, strings: Any) -> Any:
        from openpyxl.worksheet import _reader

        book = self.book
        formats = book._date_formats, book._timedelta_formats
        parser: Any = _reader.WorkSheetParser(
            stream, strings, True, book.epoch, *formats, self.as_shown
        )
        parse_cell = parser.parse_cell

        def with_formulas(element: Any) -> Any:
            cell = parse_cell(element)
            unsaved = cell["value"] is None and cell["data_type"] == "n"
            cell["unsaved"] = unsaved and element.find(_reader.FORMULA_TAG) is not None
            return cell

        parser.parse_cell = with_formulas
        return parser

    def _row(self, source: Any, cells: list[dict[str, Any]]) -> list[Any]:
        """Only the cells that hold something: formatting can stretch a sheet to a million rows."""
        filled = [cell for cell in cells if cell["value"] is not None or cell["unsaved"]]
        row: list[Any] = [None] * max((cell["column"] for cell in filled), default=0)
        for cell in filled:
            row[cell["column"] - 1] = self._value(source, cell)
        if (
            self.as_shown
            and filled
            and self._style(source, filled[0]["style_id"])[1]
            and filled[0] is not filled[-1]
            and isinstance(filled[0]["value"], str)
        ):
            row = [None] * len(row)  # With its label struck out, the whole row is withdrawn.
        self._count(len(row), sum(len(cell) for cell in row if isinstance(cell, str)))
        return row

    def _count(self, cells: int, characters: int) -> None:
        self.cells, self.characters = self.cells + cells, self.characters + characters
        check_table(self.cells, self.characters)

    def _value(self, source: Any, cell: dict[str, Any]) -> Any:
        value = cell["value"]
        if cell["unsaved"] or cell["data_type"] == "e":
            from openpyxl.utils import get_column_letter

            name = f"Cell {get_column_letter(cell['column'])}{cell['row']}"
            unsaved = "a formula with no saved result. Open the workbook and save it again"
            return Unusable(f"{name} holds {f'the error {value}' if value else unsaved}.")
        if not self.as_shown:
            return value
        form, struck = self._style(source, cell["style_id"])
        if isinstance(value, list):
            return "".join(_run_text(run, struck) for run in value)
        return None if struck else shown(value, form)

    def _style(self, source: Any, style: int) -> tuple[str, bool]:
        """Its number format, and whether it is struck out."""
        if style not in self.styles:
            from openpyxl.cell.read_only import ReadOnlyCell

            cell = ReadOnlyCell(source, 1, 1, None, style_id=style)
            self.styles[style] = ("General", False)
            if self.book._cell_styles:
                form = ";;;" if self._is_white_on_white(cell) else cell.number_format
                self.styles[style] = (form or "General", bool(cell.font.strike))
        return self.styles[style]

    def _is_white_on_white(self, cell: Any) -> bool:
        ink = cell.font.color
        white = (
            ink
            and not ink.tint
            and ink.value in (0, "FFFFFFFF", "00FFFFFF")
            and ink.type != "indexed"
        )
        return bool(white and self.unpainted and not cell.fill.fill_type)

    def _merge(self, rows: dict[int, list[Any]], merged: Any) -> None:
        """Copies a merged cell into each row that it covers and, `as_shown`, each column."""
        left, top, right, bottom = merged.bounds
        value = next(iter(rows.get(top, [])[left - 1 :]), None)
        right = min(right, left + 200) if self.as_shown else left
        self._count(bottom - top, 0)
        for number in range(top, bottom + 1) if value is not None else ():
            if (row := rows.get(number)) is not None:
                self._count(right - left, (right - left + 1) * len(str(value)))
                row += [None] * (right - len(row))
                row[left - 1 : right] = [value] * (right - left + 1)


def _is_hidden(dimension: dict[str, str], size: str) -> bool:
    return dimension.get("hidden") in ("1", "true") or float(dimension.get(size, 1)) == 0


def _hide_columns(rows: dict[int, list[Any]], dimensions: dict[str, dict[str, str]]) -> None:
    hidden = [
        (int(one["min"]), int(one["max"]))
        for one in dimensions.values()
        if _is_hidden(one, "width")
    ]
    for first, last in sorted(hidden, reverse=True):
        for row in rows.values():
            del row[first - 1 : last]


def _run_text(run: Any, struck: bool) -> str:
    if isinstance(run, str):
        return "" if struck else run
    if run.font.strike:
        return ""
    shift = {"superscript": raised, "subscript": lowered}.get(run.font.vertAlign, str)
    return str(shift(run.text))


class _Section(NamedTuple):
    before: str
    digits: str
    after: str
    percent: bool
    condition: tuple[str, float] | None


def shown(value: object, form: str) -> str:
    if value is None or form.startswith(";;;"):
        return ""
    if isinstance(value, datetime.datetime):
        return _date(value, re.sub(r'"[^"]*"|\[[^\]]*\]|\\.', "", form).lower())
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    plain = form in ("General", "@") or not abs(value) < 1e100
    return f"{value:.15g}" if plain else _number(value, _section_for(value, form))


def _date(value: datetime.datetime, form: str) -> str:
    month = _MONTHS[value.month - 1]
    if "y" in form and "d" not in form:
        return f"{month} {value.year}" if "m" in form else str(value.year)
    if "y" not in form and "mmm" in form:
        return f"{value.day} {month}" if "d" in form else month
    time = value.isoformat(" ", "seconds" if "s" in form else "minutes")
    return time if "h" in form and value.time() != datetime.time() else time[:10]


@text_cache(maxsize=256)
def _sections(form: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(form):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return list(map(_section, groups[:3]))


def _section(tokens: list[str]) -> _Section:
    places = [at for at, token in enumerate(tokens) if re.match(r"(?i)general$|\.?[0#?]", token)]
    first, last = (places[0], places[-1] + 1) if places else (len(tokens), len(tokens))
    if tokens[last : last + 1] == ["/"]:
        last = len(tokens)  # A fixed denominator.
    found = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    return _Section(
        _literal(tokens[:first]),
        "".join(tokens[first:last]),
        _literal(tokens[last:]),
        "%" in tokens,
        (found[1], float(found[2])) if found else None,
    )


def _literal(tokens: list[str]) -> str:
    # "[$€-407]" names a currency, "[$-409]" only a locale, and "[Red]" a colour.
    texts = (re.sub(r'^\[\$([^\]-]*).*|^\[.*|^[_*].|^\\|"', r"\1", token) for token in tokens)
    return "".join(texts)


def _section_for(value: float, form: str) -> _Section:
    sections = _sections(form)
    if any(section.condition for section in sections):
        return next(
            (
                section
                for section in sections
                if not section.condition
                or _TESTS.get(section.condition[0], operator.ne)(value, section.condition[1])
            ),
            sections[-1],
        )
    # A format's section for zero is ignored, since "0" says more than a dash.
    return sections[1] if value < 0 and sections[1:] and sections[1].digits else sections[0]


def _number(value: float, section: _Section) -> str:
    if not section.digits:
        return section.before.strip() or f"{value:.15g}"
    pattern = section.digits.rstrip(",")
    thousands = len(section.digits) - len(pattern)
    exact = abs(value) * (100 if section.percent else 1) / 1000**thousands
    before, after = section.before, section.after
    if value < 0:
        # Colour or brackets may be all that marks it, so it always gets a minus sign.
        before, after = re.sub(r"[-−(]", "", before), re.sub(r"[-−)]\s*$", "", after)
    if thousands and not re.search(r"(?i)^ ?(?:[kmb]|th|ts)", after):
        after = f" {('thousand', 'million', 'billion', 'trillion')[min(thousands, 4) - 1]}{after}"
    before = before.lstrip() + (" " if before[-1:].isalpha() else "")
    sign = "-" if value < 0 else ""
    text = Rounded(f"{sign}{before}{_digits(exact, pattern)}{after}".strip())
    if f"{exact:.15g}" in text.replace(",", ""):
        return str(text)
    text.exact = exact
    return text


def _digits(value: float, pattern: str) -> str:
    if "/" in pattern:
        whole, part = divmod(Fraction(value).limit_denominator(1000), 1)
        return " ".join(str(one) for one in (whole, part) if one) or "0"
    if not re.fullmatch(r"[0#?,]*(?:\.[0#?]*)?(?:[Ee][+-]0+)?", pattern):
        return f"{value:.15g}"
    whole_part, _, decimals = pattern.upper().partition("E")[0].partition(".")
    if "E" in pattern.upper():
        return f"{value:.{len(decimals)}E}"
    rounded = _ROUNDING.quantize(Decimal(f"{value:.15g}"), Decimal(10) ** -len(decimals[:30]))
    text = f"{rounded:,f}" if "," in whole_part else f"{rounded:f}".zfill(whole_part.count("0"))
    optional = len(decimals) - len(decimals.rstrip("#?"))
    return re.sub(rf"\.?0{{1,{optional}}}$", "", text) if optional else text
