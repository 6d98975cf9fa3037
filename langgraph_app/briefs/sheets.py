"""Reads a sheet of briefs. A bad row is kept, with its problem, and stops no other."""

import difflib
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.fields import LISTS, field_of, fields_from, input_of
from langgraph_app.briefs.files import bad_brief, beside, merged, parse_json
from langgraph_app.catalog.catalog import Catalog
from langgraph_app.catalog.files import key_of, read_bytes, read_text
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import one_line
from langgraph_app.research.elements import Unreadable
from langgraph_app.research.readers.office import office_archive
from langgraph_app.research.tables import spreadsheets
from langgraph_app.research.tables.spreadsheets import GridRow, Unusable

MAX_ROWS = 10_000
_LABEL = "id"
_TOTAL = re.compile(r"((grand |sub)?totals?|sum):?", re.IGNORECASE)
Record = Mapping[str, Any] | BadInput
"""A row's values by column, or why it has none."""
MAX_BYTES = 20_000_000
_HEADER_WITHIN = 50


@dataclass(frozen=True)
class Row:
    number: int
    """Its row in the sheet, or its line in JSON Lines."""
    label: str = ""
    """The team's own name for it, from a column `id`."""
    topic: str = ""
    brief: Brief | None = None
    problem: str = ""


@dataclass(frozen=True)
class Sheet:
    rows: tuple[Row, ...]
    ignored: tuple[str, ...] = ()
    """Columns that are no part of a brief, such as `Owner`."""


def read_sheet(
    path: Path,
    *,
    defaults: Mapping[str, Any] | None = None,
    inputs: Collection[str] = (),
    sheet: str | None = None,
) -> Sheet:
    """`defaults` fill what a row leaves out. A column may be named for one of `inputs`."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise BadInput(f"{path} is not CSV, XLSX or JSON Lines.", remedy="Save it as one of those.")
    text = "" if suffix in (".xlsx", ".xlsm") else read_text(path, MAX_BYTES)
    ignored: list[str] = []
    if suffix in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith("{"):
        records = list(_json_records(text, path))
    else:
        grid = _workbook_rows(path, sheet) if ".xls" in suffix else _csv_rows(text)
        records, ignored = _grid_records(grid, path, inputs)
    if not records:
        raise BadInput(f"{path} holds no briefs.")
    if len(records) > MAX_ROWS:
        raise BadInput(f"{path} holds over {MAX_ROWS:,} briefs.", remedy="Split it.")
    given = {key: value for key, value in (defaults or {}).items() if value not in (None, ())}
    shared = fields_from(given)
    return Sheet(tuple(_row(n, record, path, shared) for n, record in records), tuple(ignored))


def _row(number: int, record: Record, path: Path, shared: Mapping[str, Any]) -> Row:
    if isinstance(record, BadInput):
        return Row(number, problem=str(record))
    label = topic = ""
    try:
        fields = beside(fields_from(record), path.parent)
        label, topic = (one_line(str(fields.get(key, ""))) for key in (_LABEL, "topic"))
        fields.pop(_LABEL, None)
        return Row(number, label, topic, Brief.model_validate(merged(shared, fields)))
    except ValidationError as error:
        return Row(number, label, topic, problem=str(bad_brief(error)))
    except BadInput as error:
        return Row(number, label, topic, problem=str(error))


def _json_records(text: str, path: Path) -> Iterator[tuple[int, Record]]:
    """JSON Lines, or one JSON list."""
    if text.lstrip().startswith("["):
        yield from enumerate(map(_object, parse_json(text, str(path))), 1)
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            try:
                yield number, _object(parse_json(line.strip().removesuffix(","), f"Line {number}"))
            except BadInput as error:
                yield number, error


def _object(value: object) -> Record:
    example = '{"topic": "Why bees swarm"}'
    return value if isinstance(value, dict) else BadInput(f"It is not an object like {example}.")


def _grid_records(
    grid: list[GridRow], path: Path, inputs: Collection[str]
) -> tuple[list[tuple[int, Record]], list[str]]:
    header = _header_of(grid)
    if header is None:
        raise BadInput(
            f"{path} has no column named topic.", remedy="Put the columns' names in the first row."
        )
    names = [_column_name(cell) for cell in header.cells]
    columns = _columns(names, inputs, f"{path}, row {header.number}")
    rows = [row for row in grid if row.number > header.number and row.cells != header.cells]
    records = [(row.number, found) for row in rows if (found := _record(row, columns))]
    ignored = [one_line(n) for n, field in zip(names, columns, strict=True) if n and not field]
    return records, ignored


def _columns(names: list[str], inputs: Collection[str], where: str) -> list[str]:
    """Each column's field, or "". A misspelt one is refused: it might hold a disclosure."""
    exact = {key_of(name) for name in names}
    columns: list[str] = []
    for name in names:
        field = field_of(name)
        if (unnumbered := field_of(re.sub(r"[\s_#]*\d+$", "", name))) in LISTS:
            field = unnumbered
        elif input_of(name) or key_of(name) in inputs:
            field = f"input.{input_of(name) or key_of(name)}"
        elif field not in (*Brief.model_fields, _LABEL):
            close = difflib.get_close_matches(field, [*Brief.model_fields, *inputs], 1, cutoff=0.8)
            if close and field != "status":
                raise BadInput(f"{where}: {name} is not a known column. Did you mean {close[0]}?")
            field = ""
        elif field != key_of(name) and field in exact:
            field = ""  # Such as `Title` beside `Topic`.
        if field and field in columns and field not in LISTS:
            raise BadInput(f"{where}: two columns set the {field}.", remedy="Keep one.")
        columns.append(field)
    return columns


def _record(row: GridRow, columns: list[str]) -> Record | None:
    """None for a row that is no brief: an empty one, a comment or a total."""
    filled = {
        at: cell for at, cell in enumerate(row.cells) if cell is not None and str(cell).strip()
    }
    if not filled or str(row.cells[0]).startswith("# "):
        return None
    record: dict[str, Any] = {}
    for at, cell in filled.items():
        if isinstance(cell, Unusable) and (len(row.cells) == 1 or any(columns[at : at + 1])):
            return BadInput(cell.why)
        if at >= len(columns):
            return BadInput(
                "It has more cells than the header has columns.",
                remedy="Name the column, or put text that holds a separator in quotation marks.",
            )
        if (field := columns[at]) in LISTS:
            record[field] = record.get(field, []) + fields_from({field: str(cell)})[field]
        elif field:
            record[field] = cell
    first = str(next(iter(filled.values()))).strip()
    return None if _TOTAL.fullmatch(first) else record or None


def _column_name(cell: object) -> str:
    """Without the hints that people add: `Words (approx.)*` is `Words`."""
    return re.sub(r"\s*(\(.*\))?[\s*:]*$", "", cell[:200]).strip() if isinstance(cell, str) else ""


def _as_header(row: GridRow) -> int:
    """How many of a brief's fields it names, if the topic is among them."""
    fields = {field_of(_column_name(cell)) for cell in row.cells} & Brief.model_fields.keys()
    return len(fields) if "topic" in fields else 0


def _header_of(rows: Iterable[GridRow]) -> GridRow | None:
    best = max(islice(rows, _HEADER_WITHIN), key=_as_header, default=None)
    return best if best and _as_header(best) else None


def _csv_rows(text: str) -> list[GridRow]:
    """The separator is the one that gives the best header. With one column, lines stay whole."""

    def fit(rows: Iterable[GridRow]) -> int:
        header = _header_of(rows)
        return _as_header(header) if header else 0

    return list(spreadsheets.csv_rows(text, spreadsheets.separator_of(text, fit)))


def _workbook_rows(path: Path, sheet: str | None) -> list[GridRow]:
    try:
        pages = spreadsheets.worksheets(office_archive(read_bytes(path, MAX_BYTES)), as_shown=False)
    except Unreadable as error:
        raise BadInput(f"{path} {error}") from error
    grids = {
        page.title: page.rows
        for page in pages
        if (page.title.casefold() == sheet.casefold() if sheet else page.visible)
    }
    usable = [title for title, rows in grids.items() if _header_of(rows)]
    if len(usable) > 1 or not grids:
        problem = "has briefs on several sheets" if usable else f"has no sheet named {sheet}"
        names = ", ".join(usable or [page.title for page in pages])
        raise BadInput(f"{path} {problem}.", remedy=f"Choose one with --sheet: {names}.")
    return grids[usable[0]] if usable else []


def check_rows(rows: Iterable[Row], catalog: Catalog) -> list[Row]:
    """The rows, with a problem on each whose brief the catalog would refuse."""

    def checked(row: Row) -> Row:
        try:
            if row.brief:
                catalog.resolve(row.brief)
        except BadInput as error:
            return replace(row, problem=str(error))
        return row

    return list(map(checked, rows))
