"""The order in which a page is read: from the top, and in columns as they were drawn."""

from typing import NamedTuple

from langgraph_app.research.readers.pdf.boxes import Box
from langgraph_app.research.readers.pdf.grids import Grid
from langgraph_app.research.readers.pdf.lines import Line


class _Placed(NamedTuple):
    drawn: float
    left: float
    bottom: float
    right: float
    top: float
    part: Box | Grid


def in_reading_order(parts: list[Box | Grid], lines: list[Line]) -> list[Box | Grid]:
    drawn = {line: at for at, line in enumerate(lines)}
    placed = [
        _Placed(
            min(drawn[line] for line in part.lines),
            min(line.left for line in part.lines),
            min(line.baseline for line in part.lines),
            max(line.right for line in part.lines),
            max(line.baseline + 0.6 * line.size for line in part.lines),
            part,
        )
        for part in parts
    ]
    placed = _with_headings_first(placed)
    placed = [_by_its_heading(one, placed) if isinstance(one.part, Grid) else one for one in placed]
    placed = [_after_its_title(one, placed) for one in placed]
    groups: list[list[_Placed]] = []
    for band in _bands(placed):
        if (
            groups
            and (_has_columns(groups[-1]) or _has_columns(band))
            and _has_columns(groups[-1] + band)
        ):
            # Headings above the columns are part of them.
            groups[-1] += band
            while groups[1:] and _has_columns(groups[-2] + groups[-1]):
                groups[-2:] = [groups[-2] + groups[-1]]
        else:
            groups.append(band)
    return [one.part for group in groups for one in sorted(group, key=lambda one: one.drawn)]


def _with_headings_first(placed: list[_Placed]) -> list[_Placed]:
    """Designers often draw all the headings together. Each is read just before what it heads."""
    upwards = sorted(placed, key=lambda one: one.top)
    for at, one in enumerate(upwards):
        if not isinstance(one.part, Box) or one.part.callout or len(one.part.lines) > 2:
            continue
        size = one.part.first.size
        for under in reversed(upwards[max(at - 20, 0) : at]):
            if (
                0 < one.bottom - under.top < 2 * size
                and under.left < one.right
                and under.right > one.left
            ):
                first = under.part.lines[0]
                if size > 1.1 * first.size or (one.part.first.bold and not first.bold):
                    upwards[at] = one._replace(
                        drawn=under.drawn - 0.1,
                        left=min(one.left, under.left),
                        right=max(one.right, under.right),
                        bottom=under.top - 1,
                    )
                break
    return upwards


def _by_its_heading(table: _Placed, placed: list[_Placed]) -> _Placed:
    """A table that is level with a heading belongs to it, whenever it was drawn."""
    for one in placed:
        if (
            isinstance(one.part, Box)
            and one.part.first.bold
            and one.part.right < table.left
            and abs(one.top - table.top) < 1.5 * one.part.first.size
        ):
            return table._replace(drawn=one.drawn + 0.05)
    return table


def _after_its_title(chart: _Placed, placed: list[_Placed]) -> _Placed:
    """Office programs draw a chart's title last."""
    if not isinstance(chart.part, Grid) or not chart.part.is_chart:
        return chart
    above = (
        one.drawn + 0.05
        for one in placed
        if 0 < one.bottom - chart.top < 100 and one.left < chart.right and one.right > chart.left
    )
    return chart._replace(drawn=max([chart.drawn, *above]))


def _bands(placed: list[_Placed]) -> list[list[_Placed]]:
    """Cut wherever white space runs across the page."""
    bands: list[list[_Placed]] = []
    floor = float("inf")
    for one in sorted(placed, key=lambda one: -one.top):
        if one.top < floor:
            bands.append([])
        bands[-1].append(one)
        floor = min(floor, one.bottom)
    return bands


def _has_columns(placed: list[_Placed]) -> bool:
    edge = None
    for one in sorted(placed, key=lambda one: one.left):
        if edge is not None and one.left > edge:
            return True
        edge = one.right if edge is None else max(edge, one.right)
    return False
