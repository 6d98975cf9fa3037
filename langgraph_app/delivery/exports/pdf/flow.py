"""Pours lines and tables down the pages. Indents are counted from where the language starts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from langgraph_app.delivery.exports.pdf.canvas import HEIGHT, WIDTH, Canvas
from langgraph_app.delivery.exports.typesetting.lines import (
    INK,
    RULE,
    SOFT,
    Colour,
    Line,
    Paragraph,
    Style,
)

if TYPE_CHECKING:
    from PIL.Image import Image

MARGIN = 72
MEASURE = WIDTH - 2 * MARGIN
_BOTTOM = HEIGHT - MARGIN
_WASH: Colour = (244, 243, 238)
_PAD = 5
_FOLIO = Style(8.5, SOFT)

Row = Sequence[list[Line]]


class Flow:
    def __init__(self, right_to_left: bool) -> None:
        self.canvas = Canvas()
        self.y: float = MARGIN
        self._right_to_left = right_to_left

    def skip(self, height: float) -> None:
        if self.y > MARGIN:
            self.y += height

    def need(self, height: float) -> None:
        """Start a new page unless this much fits on the present one."""
        if self.y > MARGIN and self.y + height > _BOTTOM:
            self.number_page()
            self.canvas.turn()
            self.y = MARGIN

    def number_page(self) -> None:
        [line] = Paragraph([(str(self.canvas.page_number), _FOLIO)], "en", False).lines(MEASURE)
        self.canvas.write(line, (WIDTH - line.width) / 2, HEIGHT - MARGIN / 2)

    def lines(
        self, lines: list[Line], leading: float, indent: float = 0, marker: Line | None = None
    ) -> None:
        for n, line in enumerate(lines):
            # Neither the first line nor the last is left alone on a page.
            self.need(leading * (2 if n in (0, len(lines) - 2) and len(lines) > 1 else 1))
            if marker and n == 0:
                self._write(marker, indent - marker.width - 6, self.y, leading)
            self._write(line, indent, self.y, leading)
            self.y += leading

    def panel(self, lines: list[Line], leading: float, *, code: bool = False) -> None:
        """Lines on a tinted ground. Code always runs from the left."""
        while lines:
            self.need(min(len(lines), 4) * leading + 4 * _PAD)
            fit = int((_BOTTOM - self.y - 4 * _PAD + 0.01) // leading)
            shown, lines = lines[:fit], lines[fit:]
            self.canvas.box(MARGIN, self.y, MEASURE, len(shown) * leading + 4 * _PAD, _WASH)
            self.y += 2 * _PAD
            for line in shown:
                flipped = code and self._right_to_left
                self._write(line, MEASURE - 12 - line.width if flipped else 12, self.y, leading)
                self.y += leading
            self.y += 2 * _PAD

    def picture(self, image: "Image", width: float, height: float) -> None:
        self.canvas.picture(image, (WIDTH - width) / 2, self.y, width, height)
        self.y += height

    def rule(self, colour: Colour = RULE, weight: float = 0.6) -> None:
        self.canvas.box(MARGIN, self.y, MEASURE, weight, colour)

    def table(self, cells: Sequence[Sequence[Paragraph]], leading: float) -> None:
        """The first row is the header, which each further page repeats."""
        widths = _column_widths(cells)
        head, *rows = (
            [cell.lines(width - _PAD * 2) for cell, width in zip(row, widths, strict=False)]
            for row in cells
        )
        self.need(sum(_lead_in(row, leading) for row in (head, *rows[:1])))
        self._row(head, widths, leading, INK)
        for row in rows:
            page = self.canvas.page_number
            self.need(_lead_in(row, leading))
            if self.canvas.page_number != page and _depth(head) <= 6:
                self._row(head, widths, leading, INK)
            self._row(row, widths, leading, RULE)

    def _row(self, row: Row, widths: list[float], leading: float, colour: Colour) -> None:
        while any(row):
            self.need(leading + 2 * _PAD)
            fit = min(_depth(row), int((_BOTTOM - self.y - 2 * _PAD + 0.01) // leading))
            for column, lines in enumerate(row):
                for n, line in enumerate(lines[:fit]):
                    self._write(line, sum(widths[:column]), self.y + _PAD + n * leading, leading)
            self.y += fit * leading + 2 * _PAD
            row = [lines[fit:] for lines in row]
        self.rule(colour)

    def _write(self, line: Line, indent: float, top: float, leading: float) -> None:
        x = WIDTH - MARGIN - indent - line.width if self._right_to_left else MARGIN + indent
        self.canvas.write(line, x, top + leading * 0.73)


def _depth(row: Row) -> int:
    return max(map(len, row), default=0)


def _lead_in(row: Row, leading: float) -> float:
    """The room that a row needs. Only a very deep one is split between pages."""
    return min(_depth(row), 12) * leading + 2 * _PAD


def _column_widths(cells: Sequence[Sequence[Paragraph]]) -> list[float]:
    """Each column gets its longest word, and then a share of the rest by how much it holds."""
    columns = [[row[n] for row in cells if n < len(row)] for n in range(max(map(len, cells)))]
    least = [min(max(c.widest_word for c in column), MEASURE / 3) + 2 * _PAD for column in columns]
    if sum(least) >= MEASURE:
        return [width * MEASURE / sum(least) for width in least]
    most = [min(max(c.unbroken_width for c in column), MEASURE) + 2 * _PAD for column in columns]
    if sum(most) <= MEASURE:
        return [width * MEASURE / sum(most) for width in most]
    share = (MEASURE - sum(least)) / (sum(most) - sum(least))
    return [low + (high - low) * share for low, high in zip(least, most, strict=True)]
