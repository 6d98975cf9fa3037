"""Puts the text of a PDF table into rows and columns, each cell under its header."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from statistics import median

from langgraph_app.core.caches import text_cache
from langgraph_app.research.readers.pdf.boxes import Box, is_beside, is_prose, joined
from langgraph_app.research.readers.pdf.lines import Rect, TextLine
from langgraph_app.research.readers.pdf.words import HYPHEN, UNMAPPED
from langgraph_app.research.tables import NUMERIC_DATE, YEAR, is_figure
from langgraph_app.research.tables.grids import repeating

_AMOUNT = re.compile(r"[$€£][1-9]|\d%")
_DIGIT = re.compile(r"\d")
Extent = tuple[float, float]


@text_cache(maxsize=4096)
def is_value(text: str) -> bool:
    if len(text) > 30 or not _DIGIT.search(text):
        return False
    return is_figure(text.replace(UNMAPPED, "")) or bool(NUMERIC_DATE.fullmatch(text))


@dataclass(eq=False)
class CellRow:
    cells: list[TextLine]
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


def rows_of(boxes: list[Box], body_size: float, vocabulary: set[str]) -> Iterator[CellRow]:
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
                yield CellRow(level[start:at], left in apart)
                start = at
        yield CellRow(level[start:], level[-1] in apart)


def _is_whole(drawn: list[TextLine]) -> bool:
    """A label and its figures, drawn together. Two of these side by side are in two tables."""
    first, last = drawn[0], drawn[-1]
    level = first.right < last.left and abs(first.baseline - last.baseline) < first.size
    return level and not is_value(first.text) and is_value(last.text)


def _levels(lines: list[TextLine]) -> list[list[TextLine]]:
    levels: list[list[TextLine]] = []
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


def _cells(row: list[Box], vocabulary: set[str]) -> list[TextLine]:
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


@dataclass
class PdfTable:
    columns: list[Extent]
    header: list[str]
    rows: list[list[str]]
    lines: list[TextLine]
    """Those that it was made from."""
    pages: list[int] = field(default_factory=list)
    """Each row's."""
    tangled: bool = False
    """Whether rows were left out because two figures fell in one cell."""
    is_chart: bool = False


def grid_of(
    above: list[CellRow], body: list[CellRow], rules: list[Rect], owners: Mapping[TextLine, Box]
) -> PdfTable | None:
    data = [row for row in body if row.is_data]
    columns = _columns(data)
    if len(columns) < 2 or _is_list(data, above):
        return None
    heads = _header_rows(above, data, columns)
    body = [*above[heads:], *body]
    grid = PdfTable(columns, [], [], [cell for row in body for cell in row.cells])
    if heads:
        names = _header(above[:heads], columns, rules)
        grid.header = [_text(name) for name in names]
        used = {id(word) for name in names for line in name for word in line.words}
        cells = (cell for row in above[:heads] for cell in row.cells)
        grid.lines += (cell for cell in cells if any(id(word) in used for word in cell.words))
    for row in _joined_rows(body, columns, owners):
        if any(sum(is_value(line.text) or line.text == "—" for line in cell) > 1 for cell in row):
            grid.tangled = True
        else:
            grid.rows.append([_text(cell) for cell in row])
    _fill_labels(grid.rows)
    grid.lines = [line for cell in grid.lines for line in cell.drawn]
    return grid


def _is_list(data: list[CellRow], above: list[CellRow]) -> bool:
    """Numbered lines or clauses, whose only figure is the number before them."""
    numbered = all(
        len(row.cells) == 2
        and re.fullmatch(r"\d{1,3}(?:\.\d\d?)?", row.cells[0].text)
        and not is_value(row.cells[1].text)
        for row in data
    )
    return numbered and not any(len(row.cells) > 1 for row in above)


def _text(lines: list[TextLine]) -> str:
    if len(lines) == 1 and " " not in lines[0].text and lines[0].text[-1:].isalnum():
        return lines[0].text.replace(HYPHEN, "-")
    text = " ".join(line.text for line in lines).replace(f"{HYPHEN} ", "-").replace(HYPHEN, "-")
    text = re.sub(r"(?<=[\d)]) ?\$$", "", text) if text[:1] == "$" else text  # The next cell's.
    return re.sub(r" \.+$|^([$€£]) | (?=[%)]$)", r"\1", text)


def _overlapped(columns: list[Extent], left: float, right: float) -> list[int]:
    return [at for at, column in enumerate(columns) if column[0] < right and column[1] > left]


def _nearest(columns: list[Extent], line: TextLine) -> int:
    gaps = [max(left - line.right, line.left - right) for left, right in columns]
    return gaps.index(min(gaps))


def _columns(data: list[CellRow]) -> list[Extent]:
    """The columns' extents, set by the fullest rows. A cell that spans two widens neither."""
    columns: list[Extent] = []
    for row in sorted(data, key=lambda row: -len(row.cells)):
        for at, cell in enumerate(row.cells):
            if at < len(columns) and columns[at][0] <= cell.left < cell.right <= columns[at][1]:
                continue  # Most cells lie inside the column of their own number.
            under = _overlapped(columns, cell.left, cell.right)
            if not under:
                columns = sorted([*columns, (cell.left, cell.right)])
            elif len(under) == 1:
                left, right = columns[under[0]]
                columns[under[0]] = min(left, cell.left), max(right, cell.right)
    return columns


def _parts(line: TextLine, columns: list[Extent]) -> Iterator[TextLine]:
    """A run across several columns is cut where its words line up with them."""
    start = 0
    under = [columns[at] for at in _overlapped(columns, line.left, line.right + line.size)]
    for at, (last, word) in enumerate(pairwise(line.words), 1):
        gap = (word.left - last.right) / line.size
        separate = word.style is not last.style
        misses = [
            sorted((abs(word.left - after[0]), abs(last.right - before[1])))
            for before, after in pairwise(under)
            if last.right < after[0] + 1 and word.left > before[1] - 1
        ]
        figures = bool(misses) and is_value(last.text) and is_value(word.text)
        lined = any(near < 2 and (separate or gap > 0.45 or far < 5) for near, far in misses)
        if gap > 0.15 and (figures or lined or (separate and gap > 0.45 and under[1:])):
            yield TextLine.of(line.words[start:at])
            start = at
    yield TextLine.of(line.words[start:]) if start else line


def _placed(row: CellRow, columns: list[Extent]) -> list[list[TextLine]]:
    cells: list[list[TextLine]] = [[] for _ in columns]
    for line in row.cells:
        under = _overlapped(columns, line.left, line.right)
        for part in _parts(line, columns) if under[1:] else [line]:
            own = under if part is line else _overlapped(columns, part.left, part.right)
            cells[
                own[0] if own and not (own[1:] and is_value(part.text)) else _nearest(columns, part)
            ].append(part)
    return cells


def _header_rows(above: list[CellRow], data: list[CellRow], columns: list[Extent]) -> int:
    """How many of the rows above the first figure are the header. The rest are rows of words."""
    wide = [
        at
        for at, row in enumerate(above)
        if row.right > columns[0][1] and (len(row.cells) > 1 or row.left > columns[0][1])
    ]
    if not wide:
        return 0
    bold = [at for at in wide if all(cell.bold for cell in above[at].cells)]
    pitches = [a.bottom - b.baseline for a, b in pairwise(data)]
    pitch = median(pitches) if pitches else 0
    full = [at for at in wide if all(_placed(above[at], columns))]
    heads = (bold[-1] if bold else full[0] if full else wide[-1]) + 1
    while heads < len(above):
        row = above[heads]
        wraps = above[heads - 1].bottom - row.baseline < 0.85 * pitch
        opens = row.cells[0].text[0]
        unlabelled = row.left > columns[0][1] or (
            all(YEAR.search(c.text) for c in row.cells[1:]) and heads in wide
        )
        if not (unlabelled or opens.islower() or opens == "(" or (wraps and heads in wide)):
            break
        heads += 1
    return heads


def _header(rows: list[CellRow], columns: list[Extent], rules: list[Rect]) -> list[list[TextLine]]:
    """Each column's header cells. Read bottom up, since a group's span depends on those below."""
    names: list[list[TextLine]] = [[] for _ in columns]
    reach = list(columns)
    for row in reversed(rows):
        below = [_text(name) for name in names]
        cells = [
            part
            for cell in row.cells
            for part in ([cell] if any(below) and cell.is_phrase else _parts(cell, columns))
        ]
        spans = [_span(cell, cells, reach, below, rules) for cell in cells]
        for cell, span in zip(cells, spans, strict=True):
            rivals = [one for one, other in zip(cells, spans, strict=True) if other == span]
            if not _overlapped(reach, cell.left, cell.right) and len(rivals) > 1:
                continue  # It heads a column with nothing in it.
            for at in span:
                names[at].insert(0, cell)
            if len(span) == 1 and not below[span[0]]:
                left, right = reach[span[0]]
                reach[span[0]] = min(left, cell.left), max(right, cell.right)
    return names


def _span(
    cell: TextLine, row: list[TextLine], columns: list[Extent], below: list[str], rules: list[Rect]
) -> list[int]:
    """The columns that a header's cell stands over."""
    middles = [(left + right) / 2 for left, right in columns]
    if walls := _walls(cell, row, rules):
        inside = [at for at, middle in enumerate(middles) if walls[0] < middle < walls[1]]
        if inside or not _overlapped(columns, cell.left, cell.right):
            return inside
    under = _overlapped(columns, cell.left, cell.right)
    nearest = _nearest(columns, cell)
    if not any(below[at] for at in under or [nearest]):
        return [nearest]
    if len(row) == 1 and sum(bool(YEAR.search(name)) for name in below) > 1 and nearest:
        return [at for at, name in enumerate(below) if YEAR.search(name)]
    for group in repeating(below):
        if nearest in group and sum(_nearest(columns, other) in group for other in row) == 1:
            alone = len(row) == 1 or (len(row) == 2 and row[0].left < columns[0][1])
            repeated = [at for one in repeating(below) for at in one]
            return repeated if alone else group
    # Centred over a gap, it heads both sides.
    beside = [at for at, middle in enumerate(middles) if middle < cell.centre][-1:]
    return under or [at for at in (*beside, *(at + 1 for at in beside)) if 0 < at < len(columns)]


def _walls(cell: TextLine, row: list[TextLine], rules: list[Rect]) -> Extent | None:
    """The rules on both sides of it, or the ends of one under it, if they hold no other cell."""
    y = cell.baseline + cell.size / 3
    upright = [
        rule.left for rule in rules if rule.bottom < y < rule.top and rule.right - rule.left < 3
    ]
    lefts, rights = (
        [x for x in upright if x < cell.left + 1],
        [x for x in upright if x > cell.right - 2],
    )
    choices = [(max(lefts), min(rights))] if lefts and rights else []
    choices += (
        (rule.left, rule.right)
        for rule in rules
        if 0 < cell.baseline - rule.middle < 0.8 * cell.size
        and rule.left < cell.left + 1
        and rule.right > cell.right - 1
        and abs((rule.left + rule.right) / 2 - cell.centre) < 2 * cell.size
    )
    return next(
        (one for one in choices if sum(one[0] < other.centre < one[1] for other in row) == 1), None
    )


def _joined_rows(
    body: list[CellRow], columns: list[Extent], owners: Mapping[TextLine, Box]
) -> list[list[list[TextLine]]]:
    """Each row's cells. A wrapped cell has lines above or below the row's figures."""
    placed = [_placed(row, columns) for row in body]
    shared = {at for at in range(1, len(body) - 1) if _is_shared(body, placed, at)}
    for at in shared:
        for column, cell in enumerate(placed[at]):
            placed[at - 1][column] += cell
            placed[at + 1][column] += cell
    kept = [at for at in range(len(body)) if at not in shared]
    rows: list[list[list[TextLine]]] = []
    waiting: list[list[TextLine]] = [[] for _ in columns]
    for n, at in enumerate(kept):
        row = body[at]
        following = next((body[k] for k in kept[n + 1 : n + 6] if body[k].is_data), None)
        cells = [[*held, *own] for held, own in zip(waiting, placed[at], strict=True)]
        waiting = [[] for _ in columns]
        if row.is_data:
            rows.append(cells)
        elif following and _leads_into(row, following, columns, owners):
            waiting = cells
        elif rows and _goes_on(body[kept[n - 1]], row, cells, owners):
            rows[-1] = [[*held, *own] for held, own in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    return rows


def _is_shared(body: list[CellRow], placed: list[list[list[TextLine]]], at: int) -> bool:
    """A merged cell, centred between the two rows that it covers."""
    above, row, below = body[at - 1 : at + 2]
    drops = above.baseline - row.baseline, row.baseline - below.baseline
    free = not any(
        a and (b or c) for a, b, c in zip(placed[at], placed[at - 1], placed[at + 1], strict=True)
    )
    return above.is_data and below.is_data and free and max(drops) < 1.1 * row.size


def _leads_into(
    row: CellRow, data: CellRow, columns: list[Extent], owners: Mapping[TextLine, Box]
) -> bool:
    """Whether it is an earlier line of a cell in the row of figures below."""
    line, label = row.cells[0], data.cells[0]
    box = owners[line.drawn[0]]
    if line.parts or line.text.endswith(":") or row.baseline - data.baseline > 4 * row.size:
        return False
    if (
        line.left < columns[0][1]
        and len(row.cells) == 1
        and row.baseline - data.baseline < 1.5 * row.size
        and (label.left > columns[0][1] or label.text[0].islower())
    ):
        return True
    around = box.first.baseline > data.baseline > box.lines[-1].baseline
    return (
        around
        and len(box.lines) < 8
        and abs(box.first.baseline + box.lines[-1].baseline - 2 * data.baseline) < row.size
    )


def _goes_on(
    above: CellRow, row: CellRow, cells: list[list[TextLine]], owners: Mapping[TextLine, Box]
) -> bool:
    first = row.cells[0]
    if above.bottom - row.baseline > 1.7 * row.size or first.text.endswith(":"):
        return False
    if first.parts or all(cells):
        return False
    box = owners[first]
    wraps = first is not box.first and len(box.lines) < 5
    return wraps or not cells[0] or first.text[0].islower() or first.text[0] == "("


def _fill_labels(rows: list[list[str]]) -> None:
    """Repeats a merged label of the first column in each row that it covers."""
    if not rows or not all(row[1] and not is_value(row[1]) for row in rows if not row[0]):
        return
    named = [at for at, row in enumerate(rows) if row[0]]
    label = ""
    for at, row in enumerate(rows if named else ()):
        if named[0]:
            row[0] = rows[min(named, key=lambda other: abs(other - at))][0]
        elif not row[0] and not row[1].lower().startswith(("total", "grand total")):
            row[0] = label
        label = row[0]
