"""Runs a model's SQL on the sources' tables: read-only, in memory and against the clock."""

import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property

from langgraph_app.article.corpus import BadQuery, Column, DataTable
from langgraph_app.checks.text import fold
from langgraph_app.core.types import one_line

Cell = float | str | None

SECONDS = 10
MOST_ROWS = 60
_MOST_COLUMNS = 20
_LONGEST_VALUE = 100_000
_LONGEST_RESULT = 20_000
_VALUES_LISTED = 60
_READ_ONLY = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION}
_REAL_YEAR = re.compile(r"\b((?:19|20)\d\d)\.0\b")
_QUOTED = re.compile(r"""('(?:[^']|'')*')|"([^"`]*)\"""")


@dataclass(frozen=True)
class SqlTable:
    name: str
    source: str
    data: DataTable

    @cached_property
    def names(self) -> list[str]:
        """Of its columns, as SQL spells them."""
        names: list[str] = []
        for column in self.data.columns:
            name = re.sub(r"\W+", "_", fold(column.name)).strip("_")[:60] or "column"
            name = name if name[0].isalpha() else f"c_{name}"
            names.append(f"{name}_{len(names) + 1}" if name in names else name)
        return names

    @cached_property
    def rows(self) -> list[tuple[Cell, ...]]:
        """Without the table's own totals, which a sum would count twice."""
        totals = set(self.data.totals)
        # Text such as "n/a" among figures would sort above them all, and lower their mean.
        figures = [column.type == "number" for column in self.data.columns]
        return [
            tuple(
                None if f and isinstance(c, str) else c for f, c in zip(figures, row, strict=True)
            )
            for n, row in enumerate(self.data.rows)
            if n not in totals
        ]

    def profile(self, *, values: bool) -> str:
        about = [self.data.title, self.data.locator, f"{len(self.rows):,} rows"]
        if self.data.totals:
            about.append(f"its {len(self.data.totals)} row(s) of totals are left out")
        head = f"Table {self.name} ({'; '.join(map(one_line, filter(None, about)))})"
        if not values:
            return f"{head}: {', '.join(self.names)}"
        columns = enumerate(zip(self.names, self.data.columns, strict=True))
        lines = (f"- {name}: {_summary(c, [r[n] for r in self.rows])}" for n, (name, c) in columns)
        return "\n".join([head, *lines])


@dataclass(frozen=True)
class QueryResult:
    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    tables: tuple[SqlTable, ...]
    """Those that the query read."""

    @property
    def text(self) -> str:
        """One row a line, as any table's passage has it."""
        names = [one_line(name.replace("_", " ")) for name in self.columns]
        return "\n".join(
            "; ".join(f"{n}: {shown(c)}" for n, c in zip(names, row, strict=True) if c is not None)
            for row in self.rows
        )


def shown(cell: Cell) -> str:
    if not isinstance(cell, float):
        return one_line(cell or "").replace("; ", ", ")
    if 0 < abs(cell) < 0.01:
        return f"{cell:.12f}".rstrip("0")
    return (f"{cell:,.2f}" if abs(cell) >= 10_000 else f"{cell:.4f}").rstrip("0").rstrip(".")


def _summary(column: Column, cells: list[Cell]) -> str:
    filled = [cell for cell in cells if cell is not None]
    parts = [f'"{one_line(column.name)}", {column.type} {column.unit}'.strip()]
    if column.type == "text":
        counts = Counter(filled)
        listed = counts.most_common(_VALUES_LISTED if len(counts) <= _VALUES_LISTED else 8)
        some = "" if len(listed) == len(counts) else ", such as"
        values = ", ".join(repr(one_line(str(value))[:80]) for value, _ in listed)
        parts.append(f"{len(counts):,} values{some}: {values}")
    elif filled:
        parts.append(f"from {shown(min(filled))} to {shown(max(filled))}")
    if blanks := len(cells) - len(filled):
        parts.append(f"{blanks:,} NULL")
    return "; ".join(parts)


def run_query(sql: str, tables: Mapping[str, SqlTable]) -> QueryResult:
    named = [tables[word] for word in {*re.findall(r"\w+", sql.lower())} if word in tables]
    read: set[str] = set()

    def authorize(action: int, table: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ and table and table in tables:
            read.add(table)
        return sqlite3.SQLITE_OK if action in _READ_ONLY else sqlite3.SQLITE_DENY

    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("pragma temp_store = memory")
            for table in named:
                _load(connection, table)
            deadline = time.monotonic() + SECONDS
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
            # Bounds what a sort of a runaway join can hold. It is for the whole process.
            connection.execute("pragma hard_heap_limit = 1000000000")
            connection.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            connection.set_authorizer(authorize)
            # SQLite reads a misspelt "name" as a string, and would sum it to zero without a word.
            cursor = connection.execute(_QUOTED.sub(lambda m: m[1] or f"`{m[2]}`", sql))
            rows = cursor.fetchmany(MOST_ROWS + 1)
        except (sqlite3.Error, MemoryError) as error:
            reason = f"it ran for {SECONDS} s" if str(error) == "interrupted" else str(error)
            raise BadQuery(f"The query failed: {reason or 'out of memory'}.") from error
        columns = tuple(column[0] for column in cursor.description or ())
    result = QueryResult(
        columns, tuple(tuple(_cells(row)) for row in rows), tuple(tables[n] for n in sorted(read))
    )
    if problem := _problem(result):
        raise BadQuery(problem)
    return result


def _load(connection: sqlite3.Connection, table: SqlTable) -> None:
    # REAL, so that a share is never an integer division.
    types = ("real" if column.type == "number" else "text" for column in table.data.columns)
    columns = ", ".join(f"`{n}` {kind}" for n, kind in zip(table.names, types, strict=True))
    connection.execute(f"create table {table.name} ({columns})")
    places = ", ".join("?" for _ in table.names)
    connection.executemany(f"insert into {table.name} values ({places})", table.rows)


def _cells(row: tuple[object, ...]) -> Iterator[Cell]:
    for cell in row:
        if isinstance(cell, int | float):
            yield float(cell) if abs(cell) != float("inf") else None
        else:
            # Every number is REAL, so a year that a query casts to text gains ".0".
            yield _REAL_YEAR.sub(r"\1", one_line(cell)) if isinstance(cell, str) else None


def _problem(result: QueryResult) -> str | None:
    if not result.tables:
        return "The query reads no table."
    if not result.text.strip():
        return "The query gave no rows."
    too_large = len(result.columns) > _MOST_COLUMNS or len(result.text) > _LONGEST_RESULT
    if len(result.rows) > MOST_ROWS or too_large:
        # Cutting it short would let some rows pass for all.
        return f"The result is too large. Group or limit it to {MOST_ROWS} short rows."
    return None
