"""Bar and line charts as PNG. They draw the figures that they are given."""

import io
import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import uharfbuzz as hb
from PIL import Image, ImageDraw, ImageOps

from langgraph_app.core.errors import BadInput
from langgraph_app.delivery.exports.edition import plain
from langgraph_app.delivery.exports.typesetting.fonts import EM
from langgraph_app.delivery.exports.typesetting.lines import (
    ACCENT,
    SOFT,
    Line,
    Paragraph,
    Piece,
    Style,
)

MAX_BARS = 100
_WIDTH, _MARGIN, _GAP, _BAR, _LEADING = 1400, 56, 20, 46, 1.35
_PLOT, _GRID = 560, (222, 225, 230)
_COLOURS = (ACCENT, (176, 74, 20), (32, 110, 70), (110, 60, 150))
_TITLE, _LABEL, _VALUE = Style(38, bold=True), Style(28), Style(28, bold=True)


def draw_bar_chart(
    title: str, labels: Sequence[str], values: Sequence[float], value_labels: Sequence[str]
) -> bytes:
    """Horizontal bars from a zero line. Raises `MissingFont` sooner than draw an empty box."""
    if not 0 < len(labels) == len(values) == len(value_labels) <= MAX_BARS:
        raise BadInput(f"A chart needs 1 to {MAX_BARS} bars, each with a label and a value.")
    if not all(map(math.isfinite, values)):
        raise BadInput("A chart's values must be finite numbers.")

    heading = _lines(title, _TITLE, _WIDTH - 2 * _MARGIN) if title.strip() else []
    names = [_lines(label, _LABEL, 480) for label in labels]
    figures = [_lines(label, _VALUE, 280) for label in value_labels]
    heights = [
        max(_BAR, _height(n), _height(f)) + _GAP for n, f in zip(names, figures, strict=True)
    ]
    top = _MARGIN + (_height(heading, _TITLE) + _GAP if heading else 0)
    image = Image.new("RGB", (_WIDTH, round(top + sum(heights) + _MARGIN)), "white")
    _write(image, heading, _TITLE, _MARGIN, _MARGIN)

    left = _MARGIN + _widest(names) + _GAP
    right = _WIDTH - _MARGIN - _widest(figures) - _GAP
    low, high = min(0, *values), max(0, *values)
    scale = (right - left) / ((high - low) or 1)
    zero = left - low * scale
    draw = ImageDraw.Draw(image)
    y = top
    for name, figure, value, height in zip(names, figures, values, heights, strict=True):
        middle = y + height / 2
        start, end = sorted((zero, zero + value * scale))
        draw.rectangle((start, middle - _BAR / 2, end, middle + _BAR / 2), fill=ACCENT)
        _write(image, name, _LABEL, left - _GAP, middle - _height(name) / 2, ending=True)
        _write(image, figure, _VALUE, end + _GAP, middle - _height(figure) / 2)
        y += height
    draw.line((zero, top, zero, y), fill=SOFT, width=2)

    return _png(image)


def draw_line_chart(
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    shown: Callable[[float], str],
) -> bytes:
    """Lines over a zero line, each named at its end. A missing value leaves a gap."""
    known = [value for values in series.values() for value in values if value is not None]
    if len(labels) < 2 or not 0 < len(series) <= len(_COLOURS) or not known:
        raise BadInput(f"A line chart needs two points, and 1 to {len(_COLOURS)} lines.")
    heading = _lines(title, _TITLE, _WIDTH - 2 * _MARGIN)
    top = _MARGIN + _height(heading, _TITLE) + 2 * _GAP
    image = Image.new("RGB", (_WIDTH, round(top + _PLOT + 2 * _MARGIN)), "white")
    _write(image, heading, _TITLE, _MARGIN, _MARGIN)
    marks = {value: _lines(shown(value), _LABEL, 280) for value in _ticks(known)}
    low, high = min(marks), max(marks)
    left, right = _MARGIN + _widest([*marks.values()]) + _GAP, _WIDTH - _MARGIN - 270

    def point(n: int, value: float) -> tuple[float, float]:
        x = left + (right - left) * n / (len(labels) - 1)
        return x, top + _PLOT * (high - value) / ((high - low) or 1)

    draw = ImageDraw.Draw(image)
    for value, mark in marks.items():
        y = point(0, value)[1]
        draw.line((left, y, right, y), fill=_GRID if value else SOFT, width=2)
        _write(image, mark, _LABEL, left - _GAP, y - _height(mark) / 2, ending=True)
    names = [_lines(label, _LABEL, 200)[:1] or _lines("–", _LABEL, 200) for label in labels]
    step = math.ceil(len(labels) * (_widest(names) + 2 * _GAP) / (right - left))
    for n in range(len(labels) - 1, -1, -step):
        _write(image, names[n], _LABEL, point(n, 0)[0] - names[n][0].width / 2, top + _PLOT + _GAP)
    ends = []
    for (name, values), colour in zip(series.items(), _COLOURS, strict=False):
        points = [None if value is None else point(n, value) for n, value in enumerate(values)]
        for start, end in pairwise(points):
            if start and end:
                draw.line((*start, *end), fill=colour, width=6)
        for x, y in filter(None, points):
            draw.ellipse((x - 5, y - 5, x + 5, y + 5), fill=colour)
        told = [name] if len(series) > 1 else []
        told += [] if values[-1] is None else [shown(values[-1])]
        ends += [(y, told, colour) for _, y in [*filter(None, points)][-1:]]
    free = top - 2 * _GAP
    for y, told, colour in sorted(ends):
        style = Style(28, bold=True, colour=colour)
        text = [line for part in told for line in _lines(part, style, 250)]
        y = max(free, y - _height(text) / 2)
        _write(image, text, style, right + _GAP, y)
        free = y + _height(text)
    return _png(image)


def _ticks(values: Sequence[float]) -> list[float]:
    """Round figures that span the values and zero, in at most seven steps."""
    low, high = min(0, *values), max(0, *values)
    rough = (high - low) / 6 or 1
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _png(image: Image.Image) -> bytes:
    output = io.BytesIO()
    # The picture is kept in every checkpoint, and a palette keeps it small.
    image.quantize(64, Image.Quantize.MEDIANCUT).save(output, "PNG")
    return output.getvalue()


def _lines(text: str, style: Style, width: float) -> list[Line]:
    sides = (side for c in text if (side := unicodedata.bidirectional(c)) in ("L", "R", "AL"))
    return Paragraph([(plain(text), style)], "und", next(sides, "L") != "L").lines(width)


def _height(lines: list[Line], style: Style = _LABEL) -> float:
    return len(lines) * style.size * _LEADING


def _widest(texts: list[list[Line]]) -> float:
    return max(line.width for lines in texts for line in lines)


def _write(
    image: Image.Image, lines: list[Line], style: Style, x: float, top: float, ending: bool = False
) -> None:
    """Write from `x`, or with `ending` up to it."""
    for n, line in enumerate(lines):
        raster = hb.RasterDraw()
        left = x - line.width if ending else x
        for piece in line.pieces:
            _outline(raster, piece, left)
            left += piece.width
        drawn = raster.render()
        box = drawn.extents
        if box.width and box.height:
            mask = Image.frombytes(
                "L", (box.width, box.height), drawn.buffer, "raw", "L", box.stride
            )
            baseline = round(top + style.size * (n * _LEADING + 1.03))
            corner = (box.x_origin, baseline - box.y_origin - box.height)
            image.paste(style.colour, corner, ImageOps.flip(mask))


def _outline(raster: hb.RasterDraw, piece: Piece, left: float) -> None:
    scale = piece.style.size / EM
    for cluster, advance in zip(piece.shaped.clusters, piece.shaped.advances, strict=True):
        for glyph, x, y in cluster.glyphs:
            raster.transform = (scale, 0, 0, scale, left + x * scale, y * scale)
            raster.draw_glyph(piece.shaped.font.shaper, glyph)
        left += advance * scale
