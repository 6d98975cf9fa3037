"""CSV files and Excel workbooks. A sheet may hold titles, notes and several tables."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from langgraph_app.research.cleaning import decode, without_unticked
from langgraph_app.research.elements import (
    Element,
    Heading,
    Layout,
    Paragraph,
    Unreadable,
    check_table,
    joined_lines,
)
from langgraph_app.research.readers.office import office_archive, with_properties
from langgraph_app.research.readers.slides import text_boxes
from langgraph_app.research.tables import YEAR, are_labels, is_figure
from langgraph_app.research.tables.grids import repeating, tables_of
from langgraph_app.research.tables.spreadsheets import (
    GridRow,
    Unusable,
    Worksheet,
    csv_rows,
    separator_of,
    worksheets,
)

_Rows = list[GridRow]
_SAMPLE = 200


def read_csv(data: bytes) -> Layout:
    text = re.sub(r"(?m)^```\w*$", "", decode(data))  # Pasted from a chat.
    separator = separator_of(text)
    check_table(text.count(separator) + text.count("\n") if '"' not in text else 0, 0)
    lost: list[tuple[int, str]] = []
    rows = _filled(csv_rows(text, separator), lost)
    if lost:
        raise Unreadable(f"is not valid CSV at row {lost[0][0]}. {lost[0][1]}")
    # Programs save with semicolons where the comma is the decimal mark.
    mark = "" if separator == ";" else "."
    layout = Layout([], kind="spreadsheet", decimal_mark=mark)
    layout.elements = list(_sheet(_aligned(rows, layout.gaps), ""))
    return layout


def _aligned(rows: _Rows, gaps: list[str]) -> _Rows:
    """Without rows that an unquoted separator has shifted, as in `Harlow,1,200,18`."""
    start = next((at for at, row in enumerate(rows[:-1]) if all(row.cells) and row.cells[1:]), None)
    if start is None or not are_labels(head := rows[start].cells):
        return rows
    if len(rows[start + 1].cells) > len(head) and are_labels(rows[start + 1].cells):
        return rows  # That was a title, or the first of two header rows.
    shifted = set()
    for above, (number, cells) in pairwise(rows[start:]):
        if number > above.number + 1:
            break  # Another table may follow.
        split = (
            a[-1:].isdigit() and re.fullmatch(r"\d+(?:\.\d+)?\W?", b) for a, b in pairwise(cells)
        )
        if any(cells[len(head) :]) and (any(split) or is_figure(cells[len(head)])):
            shifted.add(number)
    if shifted:
        gaps.append(
            "has rows with more cells than its header, which were left out (the first is row "
            f"{min(shifted)}). Name the column, or put a cell that holds a comma in quotes."
        )
    return [row for row in rows if row.number not in shifted]


def read_xlsx(data: bytes) -> Layout:
    archive = office_archive(data)
    layout = Layout([], kind="spreadsheet")
    sheets = worksheets(archive, as_shown=True)
    for sheet in sheets:
        lost: list[tuple[int, str]] = []
        if rows := _filled(sheet.rows, lost):
            named = (
                ""
                if re.fullmatch(r"(?:Sheet|Tabelle|Feuil|Hoja) ?\d*", sheet.title)
                else sheet.title
            )
            layout.elements += [Heading(named, 2), *_sheet(rows, f"sheet {sheet.title}")]
        if lost:
            layout.gaps.append(f'has cells with no value on sheet "{sheet.title}". {lost[0][1]}')
        if sheet.filtered:
            layout.gaps.append(
                f'has {sheet.filtered:,} rows that a filter hides on sheet "{sheet.title}", which '
                "were left out. Clear the filter if they count."
            )
    if boxes := list(_text_boxes(archive, sheets)):
        layout.elements += [Heading("", 2), *boxes]
    return with_properties(layout, archive)


def _text_boxes(archive: io.BytesIO, sheets: list[Worksheet]) -> Iterator[Element]:
    with zipfile.ZipFile(archive) as parts:
        for sheet in (sheet for sheet in sheets if sheet.visible):
            yield from text_boxes(parts, sheet.part, f"sheet {sheet.title}")


def _filled(rows: Iterable[GridRow], lost: list[tuple[int, str]]) -> _Rows:
    """The rows that hold text. Equal cells share one string, which halves a large sheet."""
    kept: _Rows = []
    texts: dict[str, str] = {}
    cells = characters = 0
    for number, row in rows:
        for at, cell in enumerate(row):
            if type(cell) is str:
                text = cell.strip()
                row[at] = texts.setdefault(text, text)
            elif not isinstance(cell, str):
                lost += [(number, cell.why)] if isinstance(cell, Unusable) else []
                row[at] = ""
        cells, characters = cells + (len(row) or 1), characters + sum(map(len, row))
        check_table(cells, characters)
        if any(row):
            kept.append(GridRow(number, row))
    return kept


def _width(row: GridRow) -> int:
    """The number of filled cells. Text that is merged across cells counts once."""
    count = len(row.cells) - row.cells.count("")
    merged = count > 1 and row.cells.count(text := next(filter(None, row.cells))) == count
    return 1 if merged and not is_figure(text) else count


def _text(row: GridRow) -> str:
    text = without_unticked(" ".join(text for text, _ in groupby(filter(None, row.cells))))
    return joined_lines(text.split("\n"))


def _sheet(rows: _Rows, place: str) -> Iterator[Element]:
    for block in _blocks(rows):
        parts = _side_by_side(block)
        if len(parts) == 1:
            yield from _table(block, place)
        else:
            yield from (element for part in parts for element in _sheet(part, place))


def _table(rows: _Rows, place: str) -> Iterator[Element]:
    """A table, with any title lines above it and notes below."""
    wide = [at for at, row in enumerate(rows) if _width(row) > 1]
    if not wide:
        yield from (Paragraph(_text(row), place) for row in rows)
        return
    widest = max(_width(rows[at]) for at in wide[:20])
    start = next(at for at in wide if _width(rows[at]) > widest / 2)
    if start and repeating(rows[start].cells) and _width(rows[start - 1]) > 1:
        start -= 1
    end = wide[-1] + 1
    # Straight under the table, a short text is a row with its other cells blank.
    while (
        end < len(rows) and rows[end].number == rows[end - 1].number + 1 and _is_bare_row(rows[end])
    ):
        end += 1
    body = rows[start:end]
    margin = min(next(at for at, cell in enumerate(row.cells) if cell) for row in body)
    grid = [row.cells[margin:] if margin else row.cells for row in body]
    heads = 1 if _names_columns(grid) else 0
    caption = ". ".join(map(_text, rows[:start]))
    yield from tables_of(grid, heads, caption, place, [row.number for row in body])
    yield from (Paragraph(_text(row), place) for row in rows[end:])


def _is_bare_row(row: GridRow) -> bool:
    text = _text(row)
    return len(text.split()) < 5 and not re.search(r"^[*(#]|:|\.$", text)


def _names_columns(grid: list[list[str]]) -> bool:
    """A row with figures is a header only if it is unlike the rows below."""
    first = grid[0]
    if len(grid) < 2 or first[0].endswith(":") or {"☐", "☒", "☑"} & set(first):
        return False
    figures = sum(map(is_figure, first))
    return (
        not figures or (len(first) > 2 and figures < sum(map(is_figure, grid[1]))) or not first[0]
    )


def _blocks(rows: _Rows) -> Iterator[_Rows]:
    """After a gap, a table may begin that has a header of its own."""
    start, figures = 0, False
    for at, row in enumerate(rows):
        gap = figures and row.number > rows[at - 1].number + 1
        if gap and _opens_table(rows[at : at + 8], rows[start : min(at, start + 8)]):
            yield rows[start:at]
            start, figures = at, False
        figures = figures or (_width(row) > 1 and (not are_labels(row.cells) or at - start > 1))
    yield rows[start:]


def _opens_table(rows: _Rows, above: _Rows) -> bool:
    wide = [row.cells for row in rows if _width(row) > 1][:3]
    if len(wide) < 2 or not are_labels(wide[0]):
        return False
    if any(row.cells in wide[:2] and are_labels(row.cells) for row in above):
        return True
    data = next((row for row in wide[1:] if not are_labels(row)), [])
    over = [top for top, cell in zip(wide[0], data, strict=False) if is_figure(cell)]
    years = sum(bool(YEAR.fullmatch(top)) for top in over)
    named = [
        top
        for top in over
        if re.search(r"[^\W\d]{2}|^[A-Z]\d?$", top)
        and top.lower() not in ("n/a", "na", "none", "tbd")
    ]
    return bool(over) and (2 * (len(named) + years) >= len(over) and bool(named or years))


def _side_by_side(rows: _Rows) -> list[_Rows]:
    """Cut at the first empty column that has a table of its own on each side."""
    used = {at for row in rows if _width(row) > 1 for at, cell in enumerate(row.cells) if cell}
    for gap in sorted(at + 1 for at in used if at + 1 not in used)[:-1]:
        left = [GridRow(number, cells[:gap]) for number, cells in rows if any(cells[:gap])]
        right = [GridRow(number, cells[gap:]) for number, cells in rows if any(cells[gap:])]
        if _stands_alone(left[:_SAMPLE], right[:_SAMPLE]):
            return [left, right]
    return [rows]


def _stands_alone(left: _Rows, right: _Rows) -> bool:
    ours, theirs = ([row for row in side if _width(row) > 1] for side in (left, right))
    if len(ours) < 2 or len(theirs) < 2:
        return False
    firsts = [[next(filter(None, row.cells)) for row in side] for side in (ours, theirs)]
    lasts = [next(filter(None, reversed(row.cells))) for row in ours]
    offset = theirs[0].number > ours[0].number + 1 and are_labels(theirs[0].cells)
    labelled = all(re.search(r"[^\W\d]{2}", cell) and not is_figure(cell) for cell in firsts[1])
    figures = any(map(is_figure, lasts)) and not all(are_labels(row.cells) for row in theirs)
    return offset or firsts[0][0] == firsts[1][0] or (labelled and figures)
