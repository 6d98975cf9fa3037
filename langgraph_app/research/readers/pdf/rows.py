"""Gathers a page's runs into what may be rows of a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from langgraph_app.core.caches import text_cache
from langgraph_app.research.readers.pdf.boxes import Box, is_beside, is_prose, joined
from langgraph_app.research.readers.pdf.lines import Line
from langgraph_app.research.readers.pdf.words import UNMAPPED
from langgraph_app.research.tables.cells import NUMERIC_DATE, YEAR, is_figure

_AMOUNT = re.compile(r"[$€£][1-9]|\d%")
_DIGIT = re.compile(r"\d")


@text_cache(maxsize=4096)
def is_value(text: str) -> bool:
    if len(text) > 30 or not _DIGIT.search(text):
        return False
    return is_figure(text.replace(UNMAPPED, "")) or bool(NUMERIC_DATE.fullmatch(text))


@dataclass(eq=False)
class Row:
    cells: list[Line]
    prose: bool = False
    """Whether it is a line of a paragraph or of a headline, which no table holds."""

    def __post_init__(self) -> None:
        self.left, self.right = self.cells[0].left, self.cells[-1].right
        self.baseline, self.size = self.cells[0].baseline, self.cells[0].size
        self.bottom = min(line.baseline for cell in self.cells for line in cell.drawn)

    @cached_property
    def is_data(self) -> bool:
        if len(self.cells) < 2:
            return False
        values = [cell.text for cell in self.cells if is_value(cell.text)]
        if len(values) == 1 and values[0][0] == "(" and len(self.cells) > 4:
            return False  # Part of a header, as in "mAP (0.75)".
        short = (cell for cell in self.cells[1:] if not cell.bold and cell.text.count(" ") < 7)
        return bool(values) or any(_AMOUNT.search(cell.text) for cell in short)


def rows_of(boxes: list[Box], body_size: float, vocabulary: set[str]) -> Iterator[Row]:
    """From the top: the cells that share a baseline, with no prose between them."""
    prose = {line for at, box in enumerate(boxes) if is_prose(boxes, at) for line in box.lines}
    drawn = [_cells(row, vocabulary) for row in _drawn_rows(boxes)]
    apart = {line for row in drawn for line in row if line in prose or line.size > 1.45 * body_size}
    levels = _levels([line for row in drawn for line in row])
    owner = {line: row for row in drawn for line in row}
    gutters = [
        (left.right, right.left)
        for level in levels
        for left, right in pairwise(level)
        if owner[left] is not owner[right] and _is_whole(owner[left]) and _is_whole(owner[right])
    ]
    for level in levels:
        start = 0
        for at, (left, right) in enumerate(pairwise(level), 1):
            unlike = max(left.size, right.size) > 1.25 * min(left.size, right.size)
            parted = owner[left] is not owner[right] and any(
                left.right < end and begin < right.left for begin, end in gutters[:20]
            )
            if unlike or parted or left in apart or right in apart:
                yield Row(level[start:at], left in apart)
                start = at
        yield Row(level[start:], level[-1] in apart)


def _is_whole(drawn: list[Line]) -> bool:
    """A label and its figures, drawn together. Two of these side by side are in two tables."""
    first, last = drawn[0], drawn[-1]
    level = first.right < last.left and abs(first.baseline - last.baseline) < first.size
    return level and not is_value(first.text) and is_value(last.text)


def _levels(lines: list[Line]) -> list[list[Line]]:
    levels: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: -line.baseline):
        top = levels[-1][0] if levels else None
        if top and top.baseline - line.baseline < 0.3 * min(line.size, top.size):
            levels[-1].append(line)
        else:
            levels.append([line])
    return [sorted(level, key=lambda line: line.left) for level in levels]


def _drawn_rows(boxes: list[Box]) -> list[list[Box]]:
    """Boxes that were drawn one after another, from left to right."""
    rows: list[list[Box]] = []
    for box in (part for whole in boxes for part in _without_subheading(whole)):
        if rows and is_beside(rows[-1][-1], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _without_subheading(box: Box) -> list[Box]:
    """The line over a row's label may head several rows, and be no part of that label."""
    if len(box.lines) > 1:
        first, second = box.lines[:2]
        indented = second.text[0].isupper() and second.left > first.left + 2
        ragged = min(abs(first.centre - second.centre), abs(first.right - second.right)) > 2
        if first.text.endswith(":") or (indented and ragged and len(first.words) < 4):
            return [Box([first]), Box(box.lines[1:])]
    return [box]


def _cells(row: list[Box], vocabulary: set[str]) -> list[Line]:
    """A row whose cells wrap becomes one line of cells. Anything else keeps its own lines."""
    lines = [line for box in row for line in box.lines]
    wrapped = [box for box in row if len(box.lines) > 1]
    single = len(row) - len(wrapped)
    figures = any(
        sum(is_value(line.text) or bool(YEAR.fullmatch(line.text)) for line in box.lines) > 1
        for box in wrapped
    )
    # Two boxes are a row only if one is a figure. Else the second is a header over its figure.
    valued = any(is_value(box.first.text) for box in row)
    if (
        not wrapped
        or figures
        or not single
        or (len(row) < 3 and not valued)
        or len(lines) > 12 * len(row)
    ):
        return lines
    top = max(line.baseline for line in lines)
    cells = []
    for box in row:
        text = joined([line.text for line in box.lines], vocabulary)
        word = replace(box.first.words[0], text=text, left=box.left, right=box.right)
        cells.append(
            replace(
                box.first,
                text=text,
                left=box.left,
                right=box.right,
                baseline=top,
                words=[word],
                parts=box.lines,
            )
        )
    return cells
