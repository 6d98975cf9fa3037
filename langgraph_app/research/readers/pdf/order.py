"""What is read of a PDF page, and in which order: no running heads, and columns one by one."""

import re
from collections import Counter
from typing import NamedTuple

from langgraph_app.research.readers.pdf.boxes import Box
from langgraph_app.research.readers.pdf.grids import PdfTable
from langgraph_app.research.readers.pdf.lines import TextLine
from langgraph_app.research.readers.pdf.pages import PageContent

_MARGIN = 0.1
_PAGE_NUMBER = re.compile(r"(?:page |- ?)?\d{1,4}(?: ?(?:of|/) ?\d+| ?-)?", re.IGNORECASE)


class _Placed(NamedTuple):
    drawn: float
    left: float
    bottom: float
    right: float
    top: float
    part: Box | PdfTable


def remove_margins(pages: list[PageContent]) -> None:
    edges = [[(line, _keys(page, line)) for line in _at_edges(page)] for page in pages]
    counts = Counter(key for edge in edges for key in {key for _, keys in edge for key in keys})
    seen: set[str] = set()
    for page, edge in zip(pages, edges, strict=True):
        levels = Counter(round(line.baseline) for line in page.lines)
        running = {line: key for line, keys in edge for key in keys if counts[key] > 1}
        # A row of a table may repeat some cells of the row that is there on another page.
        rows = {round(line.baseline) for line, _ in edge if line not in running}
        dropped = set()
        for line, _ in edge:
            level = round(line.baseline)
            if (
                _PAGE_NUMBER.fullmatch(line.text)
                and levels[level] == 1
                and level in (min(levels), max(levels))
            ):
                dropped.add(line)
            elif line in running and (
                level not in rows or (levels[level] < 4 and "#" in running[line])
            ):
                if (
                    running[line] in seen
                    or _PAGE_NUMBER.fullmatch(line.text)
                    or line.text.isdigit()
                ):
                    dropped.add(line)
                seen.add(running[line])
        page.lines = [line for line in page.lines if line not in dropped]


def _at_edges(page: PageContent) -> list[TextLine]:
    """The lines in the top and bottom margins that a gap parts from the page's text."""
    margin = _MARGIN * (page.top - page.bottom)
    ordered = sorted(page.lines, key=lambda line: line.baseline)
    found: list[TextLine] = []
    for edge, lines in ((page.bottom, ordered), (page.top, ordered[::-1])):
        end = 0
        for at, line in enumerate(lines):
            if abs(line.baseline - edge) > margin:
                break
            if (
                at + 1 == len(lines)
                or abs(lines[at + 1].baseline - line.baseline) > 1.7 * line.size
            ):
                end = at + 1
        found += lines[:end]
    return found


def _keys(page: PageContent, line: TextLine) -> list[str]:
    """Its text, and its text with each number in turn taken for the page's."""
    numbers = (
        re.finditer(r"(?<![\d$.,])\d{1,6}(?![\d%]|[.,]\d)", line.text)
        if len(line.words) < 14
        else ()
    )
    counted = (
        f"{line.text[: one.start()]}#{int(one[0]) - page.number}{line.text[one.end() :]}"
        for one in numbers
        if not line.text.endswith(".")
    )
    return [*counted, line.text]


def in_reading_order(parts: list[Box | PdfTable], lines: list[TextLine]) -> list[Box | PdfTable]:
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
    placed = [
        _by_its_heading(one, placed) if isinstance(one.part, PdfTable) else one for one in placed
    ]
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
    if not isinstance(chart.part, PdfTable) or not chart.part.is_chart:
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
