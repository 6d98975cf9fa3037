"""Finds the sheet of briefs in a file, and the row that names its columns."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.fields import field_of
from langgraph_app.catalog.files import read_bytes
from langgraph_app.core.errors import BadInput
from langgraph_app.research.elements import Unreadable
from langgraph_app.research.readers.office import office_archive
from langgraph_app.research.tables import spreadsheets
from langgraph_app.research.tables.spreadsheets import GridRow

MAX_BYTES = 20_000_000
_HEADER_WITHIN = 50


def column_name(cell: object) -> str:
    """Without the hints that people add: `Words (approx.)*` is `Words`."""
    return re.sub(r"\s*(\(.*\))?[\s*:]*$", "", cell[:200]).strip() if isinstance(cell, str) else ""


def _as_header(row: GridRow) -> int:
    """How many of a brief's fields it names, if the topic is among them."""
    fields = {field_of(column_name(cell)) for cell in row.cells} & Brief.model_fields.keys()
    return len(fields) if "topic" in fields else 0


def header_of(rows: Iterable[GridRow]) -> GridRow | None:
    best = max(islice(rows, _HEADER_WITHIN), key=_as_header, default=None)
    return best if best and _as_header(best) else None


def csv_rows(text: str) -> list[GridRow]:
    """The separator is the one that gives the best header. With one column, lines stay whole."""

    def fit(rows: Iterable[GridRow]) -> int:
        header = header_of(rows)
        return _as_header(header) if header else 0

    return list(spreadsheets.csv_rows(text, spreadsheets.separator_of(text, fit)))


def workbook_rows(path: Path, sheet: str | None) -> list[GridRow]:
    try:
        pages = spreadsheets.worksheets(office_archive(read_bytes(path, MAX_BYTES)), as_shown=False)
    except Unreadable as error:
        raise BadInput(f"{path} {error}") from error
    grids = {
        page.title: page.rows
        for page in pages
        if (page.title.casefold() == sheet.casefold() if sheet else page.visible)
    }
    usable = [title for title, rows in grids.items() if header_of(rows)]
    if len(usable) > 1 or not grids:
        problem = "has briefs on several sheets" if usable else f"has no sheet named {sheet}"
        names = ", ".join(usable or [page.title for page in pages])
        raise BadInput(f"{path} {problem}.", remedy=f"Choose one with --sheet: {names}.")
    return grids[usable[0]] if usable else []
