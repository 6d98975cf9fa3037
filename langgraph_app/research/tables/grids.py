"""Finds the title, the header and the groups of rows in a grid of cells.

In a grid, a merged cell is repeated in every place that it covers.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, takewhile, zip_longest

from langgraph_app.research.cleaning import without_unticked
from langgraph_app.research.elements import Table, check_table, joined_lines
from langgraph_app.research.tables import (
    CURRENCY,
    NO_VALUE,
    NUMERIC_DATE,
    YEAR,
    are_labels,
    is_figure,
    iso_date,
)
from langgraph_app.research.tables.columns import scale_in

Grid = list[list[str]]
_MAX_HEADER_ROWS = 5
_MAX_SPAN = 1000
_LOOK_AHEAD = 200
_BOX = re.compile("[☐☒☑]")
_OPENS = re.compile(rf"(?:{CURRENCY})? ?\(?")
_CLOSES = re.compile(r"\)? ?%? ?\)?")


def spread(rows: Sequence[Iterable[tuple[str, int, int]]]) -> Grid:
    """A grid from each row's cells, given with the rows and the columns that they span."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    cells = characters = 0
    for top, row in enumerate(rows):
        column = 0
        for text, down, across in row:
            while column in grid[top]:
                column += 1
            covered = grid[top : top + min(down, _MAX_SPAN)]
            size = len(covered) * min(across, _MAX_SPAN)
            cells, characters = cells + size, characters + size * len(text)
            check_table(cells, characters)
            for line in covered:
                line.update(dict.fromkeys(range(column, column + min(across, _MAX_SPAN)), text))
    return [[line.get(at, "") for at in range(max(line, default=0) + 1)] for line in grid]


def tables_of(
    grid: Grid, heads: int = 0, caption: str = "", place: str = "", numbers: Sequence[int] = ()
) -> Iterator[Table]:
    """`heads` rows are known to be the header. More may look like part of it.

    A cell's lines are parted by line breaks. `numbers` are the rows' own, or their pages.
    """
    width = max(map(len, grid))
    check_table(width * len(grid), 0)
    rows: Grid = []
    kept: list[int] = []
    for at, given in enumerate(grid):
        row = given if len(given) == width else given + [""] * (width - len(given))
        lines = _unstacked(row) if "\n" in "".join(row) else [row]
        rows += lines
        kept += [numbers[at]] * len(lines) if numbers else ()
    for side in _side_by_side(rows):
        yield from _one_under_another(side, heads, caption, place, kept)


def _unstacked(row: list[str]) -> Grid:
    """Cells that each hold a figure a line are several rows, with no rule drawn between them."""
    cells = [[line.strip() for line in cell.split("\n") if line.strip()] for cell in row]
    stacks = [
        lines
        for lines in cells
        if lines[1:] and all(_is_value(line) or NO_VALUE.fullmatch(line) for line in lines)
    ]
    joined = list(map(joined_lines, cells))
    count = len(stacks[0]) if stacks else 0
    alike = [lines for lines in cells if len(lines) == count]
    under = any(lines[1][0] == "(" and lines[0][0] != "(" for lines in stacks[:1])  # 40 (12%)
    if not stacks or len(alike) < 2 or under or any(len(lines) != count for lines in stacks):
        return [joined]
    # Where years tell the rows apart, a label's lines are one label.
    split = (
        stacks
        if any(not any(map(is_figure, one)) and _is_value(one[0]) for one in stacks)
        else alike
    )
    return [
        [lines[at] if lines in split else text for lines, text in zip(cells, joined, strict=True)]
        for at in range(count)
    ]


def _side_by_side(grid: Grid) -> list[Grid]:
    """The tables in a grid whose header starts again, as in `Town, Vans, Town, Vans`."""
    first = grid[0]
    starts = [at for at, name in enumerate(first) if name and name == first[0]]
    spaced = all(end - start > 1 for start, end in pairwise([*starts, len(first)]))
    if len(starts) < 2 or not spaced or not are_labels(first):
        return [grid]
    return [[row[start:end] for row in grid] for start, end in pairwise([*starts, len(first)])]


def _one_under_another(
    grid: Grid, known: int, caption: str, place: str, numbers: list[int]
) -> Iterator[Table]:
    """A header that comes again starts another table, unless it only tops another page."""
    start, top, first = 0, 0, ""
    while start < len(grid):
        while top < len(grid) - 2 and _is_title(grid[top], grid[top + 1]):
            top += 1
        rest = grid[top : top + _LOOK_AHEAD]
        heads = min(_header_rows(rest, max(known - top, 1) if known or start else 0), len(rest) - 1)
        head = grid[top : top + heads]
        titles = [" ".join(dict.fromkeys(filter(None, row))) for row in grid[start:top]]
        # The first table's title may name its period. Only its unit holds for the next.
        first = first if start else ". ".join(filter(None, [caption, *titles]))
        above = caption if not start else _unit(first, titles) if YEAR.search(first) else first
        body, start, top = _body(grid, head, top + heads)
        table = _table([list(row) for row in head], [grid[at] for at in body], [above, *titles])
        table.place, table.numbers = place, [numbers[at] for at in body] if numbers else []
        yield _with_groups(table)


def _unit(caption: str, titles: list[str]) -> str:
    currency, scale = scale_in(caption)
    given = scale and not scale_in(" ".join(titles))[1]
    return f"In {scale}s{currency and f' of {currency}'}" if given else ""


def _body(grid: Grid, head: Grid, first: int) -> tuple[list[int], int, int]:
    """The rows under this header, and where the next table's titles and its header start."""
    body: list[int] = []
    shapes = {_undated(names): at for at, names in enumerate(head) if any(names[1:])}
    starts = {"", *(names[0] for names in head)}
    at = first
    while at < len(grid):
        row = grid[at]
        again = (
            shapes.get(_undated(row)) if row[0] in starts and first < at < len(grid) - 1 else None
        )
        if again is None:
            body.append(at)
            at += 1
            continue
        leads = list(
            takewhile(
                lambda one: _is_lead(grid[one], grid[first]),
                reversed(body[max(len(body) - 3, 1) :]),
            )
        )
        if leads or grid[at : at + len(head)] != head:
            start = min([at, *leads])
            return body[: len(body) - len(leads)], start, max(start, at - again)
        at += len(head)
    return body, at, at


def _undated(names: list[str]) -> str:
    return YEAR.sub("year", "|".join(names[1:]))


def _is_lead(row: list[str], data: list[str]) -> bool:
    """A title or a group's name: it has no figures, and fewer texts than a row of data."""
    return are_labels(row) and len(set(row) - {""}) < min(len(set(data) - {""}), 3)


def _table(head: Grid, body: Grid, captions: list[str]) -> Table:
    header = _header(head)
    header, rows = _joined_columns(header, [_ticked(header, row) for row in body])
    if header and scale_in(header[0])[1] and not any(is_figure(row[0]) for row in rows[:5]):
        captions.append(header[0])  # "In thousands" is often set over the rows' labels.
        header[0] = ""
    if len(header) > 2:
        _fill_down(rows)
    return Table(header, rows, ". ".join(filter(None, captions)))


def _fill_down(rows: Grid) -> None:
    """Repeats a first-column label in the blank cells below it. CSV saves a merged cell once."""
    labels = [row[0] for row in rows if row[0]]
    if not rows[0][0] or len(labels) > 0.7 * len(rows) or len(set(labels)) < len(labels):
        return
    filled = [labels[seen - 1] for seen in accumulate(int(bool(row[0])) for row in rows)]
    inner = [row[1] for row in rows]
    distinct = len(set(zip(filled, inner, strict=True))) == len(rows) > len(set(inner))
    if distinct and not any(is_figure(cell) for cell in inner):
        for row, label in zip(rows, filled, strict=True):
            row[0] = label if row[0] or not re.match("(?i)(?:grand )?total|$", row[1]) else ""


def _ticked(header: list[str], row: list[str]) -> list[str]:
    """A box alone in a cell answers its header or, with none, is for the option beside it."""
    if not _BOX.search("".join(row)):
        return row
    cells = [without_unticked(cell).strip() for cell in row]
    for at, cell in enumerate(cells):
        if cell in ("☐", "☒", "☑") and header and header[at]:
            cells[at] = "no" if cell == "☐" else "yes"
        elif cell == "☐":
            beside = at + 1 if row[0] in ("☐", "☒", "☑") and at + 1 < len(row) else at - 1
            cells[at] = cells[beside] = ""
    return cells


def _is_title(row: list[str], below: list[str]) -> bool:
    """One text, across the table or alone at its left, with a wider row to come."""
    texts = set(row) - {""}
    if len(texts) != 1 or is_figure(next(iter(texts))):
        return not texts
    if all(row[1:]) and len(row) > 2:
        return bool(row[0]) or are_labels(below)
    return bool(row[0]) and (
        len(row) > 2 or row[0] == row[-1] or (all(below) and are_labels(below))
    )


def _is_value(cell: str) -> bool:
    return is_figure(cell) or bool(
        YEAR.fullmatch(cell) or NUMERIC_DATE.fullmatch(cell) or iso_date(cell)
    )


def _header_rows(grid: Grid, known: int) -> int:
    if not known and not _opens_with_header(grid):
        return 0
    heads = known or 1
    while heads < min(_MAX_HEADER_ROWS, len(grid) - 1) and _goes_on(grid, heads):
        heads += 1
    return heads


def _opens_with_header(grid: Grid) -> bool:
    # Columns that only give spacing, or repeat a merged cell, do not count.
    columns = [column for column in dict.fromkeys(zip(*grid, strict=True)) if any(column)]
    grid = [list(row) for row in zip(*columns, strict=True)] or grid
    first = grid[0]
    if len(first) == 2:
        # Two columns are as often a list of names and values.
        listed = (
            all(_is_value(row[1]) or NO_VALUE.fullmatch(row[1]) for row in grid if row != first)
            and grid[-1] != first
        )
        return listed and are_labels(first) and not first[0].endswith(":")
    return are_labels(first) or (not first[0] and all(row[0] for row in grid[1:3]))


def _goes_on(grid: Grid, at: int) -> bool:
    """Whether a row divides the groups of columns above it, or gives their units."""
    above, row = grid[at - 1], grid[at]
    if not are_labels(row, 40) or not any(row[1:]) or len(set(row)) == 1:
        return False
    data = next((below for below in grid[at + 1 : at + 6] if not are_labels(below)), [])
    if at > 1 and row[0] and row[0] != above[0] and not data:
        return False
    filled = ((top, cell) for top, cell in zip(above, row, strict=True) if cell)
    if any(a == b != "" and x != y for (a, x), (b, y) in pairwise(filled)):
        return True
    if not are_labels(row) or (row[0] and row[0] != above[0] and all(above)):
        return False
    over_figures = [top for top, cell in zip(row, data, strict=False) if is_figure(cell)]
    if row[0] and above[0] and row[0] != above[0] and all(map(YEAR.fullmatch, over_figures)):
        return False
    named = [top for top in over_figures if not NO_VALUE.fullmatch(top) or top == "$"]
    return bool(named) and (not row[0] or 2 * len(named) > len(over_figures))


def repeating(names: list[str]) -> list[list[int]]:
    """The columns of each group, where names repeat as in `Vans, Drivers, Vans, Drivers`."""
    counts = Counter(names)
    first = next((name for name in names if name and counts[name] > 1), None)
    starts = [at for at, name in enumerate(names) if name == first]
    groups = [list(range(start, end)) for start, end in pairwise(starts)]
    if groups:
        groups.append(list(range(starts[-1], min(starts[-1] + len(groups[-1]), len(names)))))
    return groups


def _spread_groups(upper: list[str], lower: list[str]) -> None:
    """CSV saves a merged cell once, and people type a group's name over one of its columns."""
    for group in repeating(lower):
        if len(names := {upper[at] for at in group} - {""}) == 1:
            for at in group:
                upper[at] = next(iter(names)) if lower[at] else ""
    if not any(left == right != "" for left, right in pairwise(upper)):
        for at in range(1, len(upper)):
            if not upper[at] and lower[at] and lower[at - 1] and (at > 1 or not lower[0]):
                upper[at] = upper[at - 1]


def _header(rows: Grid) -> list[str]:
    for upper, lower in pairwise(rows):
        _spread_groups(upper, lower)
    columns = zip(*rows, strict=True)
    return [
        " ".join(dict.fromkeys(cell for cell in column if cell.strip("-"))) for column in columns
    ]


def _joined_columns(header: list[str], rows: Grid) -> tuple[list[str], Grid]:
    """Accounts set `$`, `(1,200` and `)` in cells of their own, and leave columns as spacing."""
    names: list[str] = []
    columns: list[Sequence[str]] = []
    for name, cells in zip_longest(header, zip(*rows, strict=True), fillvalue=""):
        if not any(cells) and (not name or name in header[len(names) + 1 :] or name in names):
            continue
        closing = any(cells) and all(map(_CLOSES.fullmatch, cells))
        alike = bool(columns) and (
            closing
            or name == names[-1]
            or (all(map(_OPENS.fullmatch, columns[-1])) and not names[-1])
        )
        if alike and (joined := _joined(columns[-1], cells)):
            names[-1], columns[-1] = names[-1] or name, joined
        else:
            names.append(name)
            columns.append(cells)
    if len(columns) == len(rows[0]):
        return header, rows
    return (names if any(names) else []), [list(row) for row in zip(*columns, strict=True)]


def _joined(left: Sequence[str], right: Sequence[str]) -> list[str]:
    joined = []
    for first, second in zip(left, right, strict=True):
        if first == second:
            joined.append(first)
        elif _OPENS.fullmatch(first) or _CLOSES.fullmatch(second):
            joined.append(first + second)
        else:
            return []
    return joined


def _with_groups(table: Table) -> Table:
    """A row that only heads the next ones, such as `Current assets:`, becomes their first cell."""
    if not table.header or len(table.header) < 2:
        return table
    marks = [_group(row, crossed=not table.header[0]) for row in table.rows]
    # With no row under it, it heads nothing.
    marks = [mark if not after else "" for mark, after in pairwise([*marks, "end"])]
    for row in table.rows:
        if len(set(row)) == 1 and not is_figure(row[0]) and len(row) > 2:
            row[1:] = [""] * (len(row) - 1)
    if not any(marks):
        return table
    rows = list(_grouped(table.rows, marks))
    numbers = [number for number, mark in zip(table.numbers, marks, strict=False) if not mark]
    return Table(["Group", *table.header], rows, table.caption, table.place, numbers)


def _group(row: list[str], crossed: bool) -> str:
    label = row[0]
    if not label or len(label) > 120 or (row[1] and row[1] != label) or is_figure(label):
        return ""
    spanning = all(cell == label for cell in row)
    alone = not any(row[1:]) and (crossed or label.endswith(":"))
    return label.rstrip(":") if spanning or alone else ""


def _grouped(rows: Grid, marks: list[str]) -> Iterator[list[str]]:
    group = ""
    for row, mark in zip(rows, marks, strict=True):
        if mark:
            group = mark
            continue
        # A total closes its group, and may be of more than that group.
        if row[0].lower().startswith(("total ", "grand total")):
            group = ""
        yield [group, *row]
        if row[0].lower() == "total":
            group = ""
