"""Reads a bar chart that prints its values as a table.

Position pairs each value with a bar and a category. The pairing is accepted only if the bars'
lengths agree with the values. Other charts are left unread, and the reader reports their page.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import correlation, fmean

from langgraph_app.research.readers.pdf.boxes import Box, stacked
from langgraph_app.research.readers.pdf.grids import PdfTable
from langgraph_app.research.readers.pdf.lines import Rect, TextLine
from langgraph_app.research.readers.pdf.pages import Fill
from langgraph_app.research.readers.pdf.words import Colour
from langgraph_app.research.tables import figure_of

_MAX_BARS = 60
_MIN_CORRELATION = 0.999


def bar_charts(lines: list[TextLine], fills: list[Fill]) -> Iterator[PdfTable]:
    for upright in (True, False):
        shapes = [fill._replace(box=_upright(fill.box, upright)) for fill in fills if fill.plain]
        on_one_axis = defaultdict[tuple[int, int], set[Fill]](set)
        for shape in shapes:
            on_one_axis[round(shape.box.bottom), round(shape.box.width)].add(shape)
        for group in on_one_axis.values():
            lengths = {round(bar.box.top) for bar in group}
            if len(lengths) < 3 or len(group) > _MAX_BARS:
                continue
            bars = sorted(group, key=lambda bar: bar.box.left, reverse=not upright)
            if _is_simple(bars, shapes) and (grid := _table(bars, lines, fills, upright)):
                yield grid


def pie_values(lines: list[TextLine], fills: list[Fill]) -> list[TextLine]:
    """Values printed on slices. Beside the legend, they would be mistaken for a table's cells."""
    slices = [fill for fill in fills if not fill.plain]
    colours = {one.colour for one in slices}
    if len(colours) < 2:
        return []
    plot = _union([one.box for one in slices])
    named = {colour for colour in colours if _legend(colour, plot, lines, fills)}
    keyed = [one for one in slices if one.colour in named and len(named) > 1]
    return [
        line
        for line in lines
        if figure_of(line.text) and any(one.box.holds(line.centre, line.baseline) for one in keyed)
    ]


def _upright(box: Rect, upright: bool) -> Rect:
    """With x and y swapped, horizontal bars are read as vertical ones."""
    return box if upright else Rect(box.bottom, box.left, box.top, box.right)


def _extent(lines: list[TextLine], upright: bool) -> Rect:
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    top = lines[0].baseline + 0.7 * lines[0].size
    return _upright(Rect(left, lines[-1].baseline, right, top), upright)


def _is_simple(bars: list[Fill], shapes: list[Fill]) -> bool:
    """Whether no bar overlaps another, has one stacked on it, or has a negative neighbour."""
    first = bars[0].box
    if any(abs(a.box.left - b.box.left) < first.width - 1 for a, b in pairwise(bars)):
        return False
    others = [one.box for one in shapes if one not in bars and abs(one.box.width - first.width) < 1]
    return not any(
        abs(other.top - first.bottom) < 1
        or any(abs(other.left - bar.box.left) + abs(other.bottom - bar.box.top) < 2 for bar in bars)
        for other in others
    )


def _table(
    bars: list[Fill], lines: list[TextLine], fills: list[Fill], upright: bool
) -> PdfTable | None:
    values = _values(bars, lines, upright)
    categories = _categories(bars, lines, upright) if values else {}
    if not categories:
        return None
    plot = _upright(_union([bar.box for bar in bars]), upright)
    names = {bar.colour: _legend(bar.colour, plot, lines, fills) for bar in bars}
    if len(names) == 1 or not all(names.values()):
        # Such a legend may be that of a neighbouring chart in the same colours.
        names = dict.fromkeys(names, "Value")
    cells: dict[tuple[str, str], str] = {}
    for bar in bars:
        category = " ".join(line.text for line in categories[bar].lines)
        cells[category, names[bar.colour]] = values[bar].text
    if len(cells) < len(bars):
        return None  # Series that no legend names, or a category that repeats.
    series = list(dict.fromkeys(name for _, name in cells))
    rows = [
        [category, *(cells.get((category, name), "") for name in series)]
        for category in dict.fromkeys(category for category, _ in cells)
    ]
    used = [*values.values(), *(line for box in categories.values() for line in box.lines)]
    return PdfTable([], ["Category", *series], rows, used, is_chart=True)


def _union(boxes: list[Rect]) -> Rect:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Rect(min(lefts), min(bottoms), max(rights), max(tops))


def _values(bars: list[Fill], lines: list[TextLine], upright: bool) -> dict[Fill, TextLine]:
    """The one figure in or just beyond each bar. Empty unless they agree with the lengths."""
    figures = {line: figure for line in lines if (figure := figure_of(line.text))}
    extents = {line: _extent([line], upright) for line in figures}
    values = {}
    for bar in bars:
        near = [
            line
            for line, box in extents.items()
            if abs(box.centre - bar.box.centre) < bar.box.width / 3
            and bar.box.bottom < box.middle
            and box.bottom < bar.box.top + 1.5 * line.size
        ]
        if len(near) != 1 or figures[near[0]].negative:
            return {}
        values[bar] = near[0]
    printed = [figures[line] for line in values.values()]
    for mark in ".,":
        if all(mark in figure.decimal_marks for figure in printed):
            numbers = [float(figure.plain(mark)) for figure in printed]
            lengths = [bar.box.top for bar in bars]
            if len(set(numbers)) > 2 and correlation(numbers, lengths) > _MIN_CORRELATION:
                return values
    return {}


def _categories(bars: list[Fill], lines: list[TextLine], upright: bool) -> dict[Fill, Box]:
    """The label at each bar's foot. Empty unless every label is centred on its own bars."""
    axis = bars[0].box.bottom
    below = [line for line in lines if _extent([line], upright).top < axis]
    labels = [
        (extent.centre, box)
        for box in stacked(below)
        if axis - (extent := _extent(box.lines, upright)).top < 2 * box.first.size
    ]
    if not labels:
        return {}
    nearest = {bar: min(labels, key=lambda label: abs(label[0] - bar.box.centre)) for bar in bars}
    for centre, box in nearest.values():
        middle = fmean(bar.box.centre for bar in bars if nearest[bar][1] is box)
        if abs(centre - middle) > 0.4 * box.first.size:
            return {}
    return {bar: box for bar, (_, box) in nearest.items()}


def _legend(colour: Colour | None, plot: Rect, lines: list[TextLine], fills: list[Fill]) -> str:
    """The text beside the one small swatch of a colour that is near the plot."""
    reach = Rect(plot.left - 150, plot.bottom - 80, plot.right + 150, plot.top + 80)
    swatches = [
        fill.box
        for fill in fills
        if fill.colour == colour
        and fill.box.area < 200
        and reach.holds(fill.box.centre, fill.box.middle)
    ]
    names = {
        line.text
        for swatch in swatches
        for line in lines
        if 0 < line.left - swatch.right < line.size
        and 0 < swatch.middle - line.baseline < 0.7 * line.size
    }
    return names.pop() if len(names) == 1 else ""
