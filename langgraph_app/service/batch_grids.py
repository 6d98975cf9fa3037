"""Reads a CSV file or a workbook into rows of cells, and finds the row that names the columns."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from langgraph_app.catalog.files import read_bytes
from langgraph_app.core.brief import Brief
from langgraph_app.core.errors import BadInput
from langgraph_app.service.brief_fields import field_of

MAX_BYTES = 20_000_000
_HEADER_WITHIN = 50
_MAX_COLUMNS = 200


@dataclass(frozen=True)
class Unusable:
    """A cell, or a whole row, whose meaning is lost."""

    why: str


@dataclass(frozen=True)
class GridRow:
    number: int
    """As a spreadsheet shows it."""
    cells: list[Any]


def column_name(cell: object) -> str:
    """Without the hints that people add: `Words (approx.)*` is `Words`."""
    return re.sub(r"\s*(\(.*\))?[\s*:]*$", "", cell[:200]).strip() if isinstance(cell, str) else ""


def _as_header(row: GridRow) -> int:
    """How many of a brief's fields it names, if the topic is among them."""
    fields = {field_of(column_name(cell)) for cell in row.cells} & Brief.model_fields.keys()
    return len(fields) * ("topic" in fields)


def header_of(rows: Iterable[GridRow]) -> GridRow | None:
    best = max(islice(rows, _HEADER_WITHIN), key=_as_header, default=None)
    return best if best and _as_header(best) else None


def csv_rows(text: str) -> list[GridRow]:
    """The separator is the one that gives the best header. With one column, lines stay whole."""

    def fit(separator: str) -> int:
        header = header_of(_split(text[:100_000], separator))
        return _as_header(header) if header else 0

    return list(_split(text, max("\t,;|", key=fit)))


def _split(text: str, separator: str) -> Iterator[GridRow]:
    """A stray quotation mark spoils its own line, and reading goes on from the next."""
    stream = io.StringIO(text)
    number = 0
    while (start := stream.tell()) < len(text):
        number += 1
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            yield GridRow(number, next(reader))
        except csv.Error:
            stream.seek(start)
            yield GridRow(number, _loosely(stream.readline(), separator))


def _loosely(line: str, separator: str) -> list[Any]:
    if line.count('"') % 2 or len(line) > csv.field_size_limit():
        return [Unusable("It has a stray quotation mark, or a cell that is too long.")]
    # Typed by hand, as in `"Smart" hives,300`: the marks belong to the text.
    return re.findall(rf'((?:"[^"]*"|[^"{separator}])*){re.escape(separator)}', line + separator)


def workbook_rows(path: Path, sheet: str | None) -> list[GridRow]:
    values, formulas = _workbook(path, data_only=True), _workbook(path, data_only=False)
    grids = {
        page.title: _cells(page, formulas[page.title])
        for page in values.worksheets
        if (page.title.casefold() == sheet.casefold() if sheet else page.sheet_state == "visible")
    }
    usable = [title for title, rows in grids.items() if header_of(rows)]
    if len(usable) > 1 or not grids:
        problem = "has briefs on several sheets" if usable else f"has no sheet named {sheet}"
        names = ", ".join(usable or values.sheetnames)
        raise BadInput(f"{path} {problem}.", remedy=f"Choose one with --sheet: {names}.")
    return grids[usable[0]] if usable else []


def _workbook(path: Path, *, data_only: bool) -> Any:
    from openpyxl import load_workbook

    from langgraph_app.research.elements import Unreadable
    from langgraph_app.research.readers.decoding import BROKEN, office_archive

    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return load_workbook(office_archive(read_bytes(path, MAX_BYTES)), data_only=data_only)
    except Unreadable as error:
        raise BadInput(f"{path} {error}") from error
    except (zipfile.BadZipFile, OSError, LookupError, ValueError, TypeError, SyntaxError) as error:
        raise BadInput(f"{path} {BROKEN}") from error


def _cells(page: Any, formulas: Any) -> list[GridRow]:
    """Only the cells that exist are visited: formatting can stretch a sheet to a million rows."""
    found: dict[int, dict[int, Any]] = {}
    for (row, column), cell in formulas._cells.items():
        if cell.value is not None and column <= _MAX_COLUMNS:
            found.setdefault(row, {})[column] = _value(page.cell(row, column), cell)
    for merged in page.merged_cells.ranges:
        # A cell merged down several rows speaks for each of them.
        value = found.get(merged.min_row, {}).get(merged.min_col)
        for row in range(merged.min_row + 1, merged.max_row + 1):
            if row in found:
                found[row][merged.min_col] = value
    return [
        GridRow(row, [cells.get(column) for column in range(1, max(cells) + 1)])
        for row, cells in sorted(found.items())
    ]


def _value(cell: Any, formula: Any) -> Any:
    if cell.data_type == "e":
        return Unusable(f"Cell {cell.coordinate} holds the error {cell.value}.")
    if formula.data_type == "f" and cell.value is None and cell.data_type == "n":
        return Unusable(
            f"Cell {cell.coordinate} holds a formula with no saved result. "
            "Open the workbook and save it again."
        )
    return cell.value
