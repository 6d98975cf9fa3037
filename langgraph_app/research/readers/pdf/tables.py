"""Finds the tables on a PDF page.

Tables of figures are found by where their cells lie. In tables of words the cells wrap, so those
are found by the order of drawing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

from langgraph_app.research.readers.pdf.boxes import Box, boxes_of, is_beside
from langgraph_app.research.readers.pdf.grids import CellRow, PdfTable, grid_of, is_value, rows_of
from langgraph_app.research.readers.pdf.lines import Rect
from langgraph_app.research.tables import YEAR, are_labels

_CONTENTS = re.compile(r"(?:table of )?contents", re.IGNORECASE)
_REACH = 3.6
"""The most that two rows of a table are apart, in type sizes."""
_MAX_ROWS = 500


@dataclass
class _Chain:
    """Rows, one under another."""

    rows: list[CellRow] = field(default_factory=list)
    left: float = float("inf")
    right: float = float("-inf")
    data: list[CellRow] = field(default_factory=list)

    def add(self, row: CellRow) -> None:
        self.rows.append(row)
        if len(row.cells) > 1:
            self.left, self.right = min(self.left, row.left), max(self.right, row.right)
        if row.is_data:
            self.data.append(row)


def grids_of(
    boxes: list[Box], rules: list[Rect], body_size: float, vocabulary: set[str]
) -> Iterator[PdfTable]:
    if not any(is_value(line.text) for box in boxes for line in box.lines):
        return
    if any(_CONTENTS.fullmatch(box.first.text) for box in boxes):
        return
    rows = list(rows_of(boxes, body_size, vocabulary))
    owners = {line: box for box in boxes for line in box.lines}
    taken: set[CellRow] = set()
    for at, row in enumerate(rows):
        if row.is_data and row not in taken:
            body = _downwards(rows, at, taken)
            above = _upwards(rows, at, body, taken)
            taken.update(body.rows)
            if grid := grid_of(above, body.rows, rules, owners):
                used = set(grid.lines)
                taken.update(
                    one for one in above if any(cell.drawn[0] in used for cell in one.cells)
                )
                yield grid


def _downwards(rows: list[CellRow], start: int, taken: set[CellRow]) -> _Chain:
    chain = _Chain()
    chain.add(rows[start])
    for row in rows[start + 1 :]:
        last = chain.rows[-1]
        drop = last.bottom - row.baseline
        if drop > _REACH * last.size:
            break
        if (
            row in taken
            or row.right < chain.left - _slack(chain, row)
            or row.left > chain.right + (row.size if len(row.cells) == 1 else 0)
        ):
            continue
        if row.prose or abs(row.size - last.size) > 0.25 * last.size:
            if row.right < chain.left or row.left > chain.right:
                continue
            break
        if _opens_another(chain, row, drop):
            break
        chain.add(row)
    while not chain.rows[-1].is_data and not _belongs_at_end(chain):
        chain.rows.pop()
    return chain


def _slack(chain: _Chain, row: CellRow) -> float:
    """How far left of the table a row may lie, if it is a label centred beside several rows."""
    between = chain.rows[-1].baseline - row.baseline < 0.8 * row.size
    return 8 * row.size if between else 0


def _opens_another(chain: _Chain, row: CellRow, drop: float) -> bool:
    if len(row.cells) == 1:
        figures = [cell.left for cell in chain.data[-1].cells[1:] if is_value(cell.text)]
        crossed = sum(row.left - 2 * row.size < left < row.right - 2 * row.size for left in figures)
        return crossed > 0 and len(row.cells[0].words) > 6
    if row.is_data:
        return False
    pitches = [a.bottom - b.baseline for a, b in pairwise(chain.data[-6:])]
    spaced = drop > 1.4 * (median(pitches) if pitches else 1.6 * row.size)
    bold = all(cell.bold for cell in row.cells) and not all(c.bold for c in chain.data[0].cells)
    return spaced or bold or all(YEAR.fullmatch(cell.text) for cell in row.cells[-2:])


def _belongs_at_end(chain: _Chain) -> bool:
    """Whether a last row without figures is in the table: a wrapped cell, or a row of words."""
    above, row = chain.rows[-2:]
    if len(row.cells) > 1:
        return 2 * len(row.cells) >= len(chain.data[-1].cells)
    close = above.bottom - row.baseline < 1.35 * row.size
    inner = row.left > chain.left + 3 * row.size
    return close and (inner or row.cells[0].text[0].islower()) and _fits(row, chain.data[-1])


def _fits(row: CellRow, data: CellRow) -> bool:
    return sum(cell.left < row.right and cell.right > row.left for cell in data.cells) <= 1


def _upwards(rows: list[CellRow], start: int, body: _Chain, taken: set[CellRow]) -> list[CellRow]:
    """The rows above the first figure that may be the header, from the top."""
    above: list[CellRow] = []
    last = rows[start]
    first_column = min(row.cells[0].right for row in body.data)
    for row in reversed(rows[:start]):
        if row.bottom - last.baseline > (_REACH - 0.6) * max(last.size, row.size):
            break
        if row.right < body.left or row.left > body.right + 2 * row.size:
            continue
        cell = row.cells[0]
        if row in taken or row.is_data or row.prose or row.size > 1.3 * rows[start].size:
            break
        if len(row.cells) == 1 and row.size > 1.15 * rows[start].size:
            break
        sentence = (len(cell.words) > 8 and not cell.bold) or re.search(
            r"^(?:Table|Figure) \w+[.:]|\w{4}\.$", cell.text
        )
        if len(row.cells) == 1 and (
            sentence or (cell.left < first_column and not _fits(row, body.data[0]))
        ):
            break
        wide = next((one for one in above if len(one.cells) > 1), row)
        if above and above[0] is not wide and row.bottom - wide.baseline > 2.6 * row.size:
            break
        above.insert(0, row)
        last = row
    # Alone at the top and at the left, it is a title.
    while above and len(above[0].cells) == 1 and above[0].left < first_column:
        above.pop(0)
    return above


def with_text_tables(boxes: list[Box], vocabulary: set[str]) -> Iterator[Box | PdfTable]:
    rows: list[list[Box]] = []
    for box in boxes:
        if rows and is_beside(rows[-1][-1], box) and not (box.callout or rows[-1][-1].callout):
            rows[-1].append(box)
        else:
            rows.append([box])
    at = 0
    while at < len(rows):
        length = _table_length(rows[at : at + _MAX_ROWS]) if rows[at][1:] else 0
        if not length:
            yield from _labelled(rows[at])
        elif _flows(found := rows[at : at + length]):
            yield from _columns(rows, at, length, vocabulary)
        else:
            yield _text_table(found)
        at += length or 1


def without_parts_of_text_tables(grids: list[PdfTable], boxes: list[Box]) -> list[PdfTable]:
    """Drops each table of figures that is only a few rows of a larger table of words."""
    for box in boxes:
        box.text = " ".join(line.text for line in box.lines)
    wholes = [
        set(table.lines)
        for table in with_text_tables(boxes, set())
        if isinstance(table, PdfTable)
        and table.header
        and len(set(table.header)) == len(table.header)
    ]
    return [grid for grid in grids if not any(set(grid.lines) < whole for whole in wholes)]


def _labelled(row: list[Box]) -> Iterator[Box]:
    """A value goes with the label on its left."""
    label, value = row[0], row[-1]
    short = len(row) == 2 and len(label.lines) == len(value.lines) == 1
    if short and (
        label.text.endswith(":") or not all(any(map(str.isalpha, box.text)) for box in row)
    ):
        yield Box([*label.lines, *value.lines], f"{label.text} {value.text}")
    else:
        yield from row


def _table_length(rows: list[list[Box]]) -> int:
    """How many rows, from the first, make a table."""
    head = rows[0]
    if any(len(box.text.split()) > 12 and len(box.lines) > 1 for box in head[:1]):
        return 0
    length = 1
    for above, row in pairwise(rows):
        gap = min(box.lines[-1].baseline for box in above) - max(box.first.baseline for box in row)
        if len(_under_headers(head, row)) < max(2, len(row)) or not 0 < gap < 5 * row[0].first.size:
            break
        if (
            length > 1
            and all(box.first.bold for box in row)
            and are_labels([box.text for box in row])
        ):
            break
        length += 1
    return length if length > 1 else 0


def _flows(rows: list[list[Box]]) -> bool:
    """Whether these are columns of prose that were drawn line by line across the page."""
    lines = [row[0] for row in rows[1:]]
    single = all(len(box.lines) == 1 for row in rows[1:-1] for box in row)
    wordy = sum(len(box.text.split()) for box in lines) >= 3 * len(lines)
    return single and wordy and sum(box.text[0].islower() for box in lines) >= 0.4 * len(lines)


def _columns(rows: list[list[Box]], at: int, length: int, vocabulary: set[str]) -> list[Box]:
    head = rows[at]
    placed = [_under_headers(head, row) for row in rows[at : at + length]]
    lines = [line for n in range(len(head)) for row in placed if n in row for line in row[n].lines]
    return boxes_of(lines, vocabulary)


def _under_headers(head: list[Box], row: list[Box]) -> dict[int, Box]:
    """Each cell under the heading that it overlaps most. A wide label goes under the first."""
    placed = {}
    for box in row:
        overlaps = [min(box.right, top.right) - max(box.left, top.left) for top in head]
        placed[0 if overlaps[0] > 0 and box is row[0] else overlaps.index(max(overlaps))] = box
    return placed


def _text_table(rows: list[list[Box]]) -> PdfTable:
    head = rows[0]
    placed = [_under_headers(head, row) for row in rows]
    cells = [[row[at].text if at in row else "" for at in range(len(head))] for row in placed]
    lines = [line for row in rows for box in row for line in box.lines]
    columns = [(box.left, box.right) for box in head]
    if all(box.first.bold for box in head) and are_labels(cells[0]):
        return PdfTable(columns, cells[0], cells[1:], lines)
    return PdfTable(columns, [], cells, lines)
