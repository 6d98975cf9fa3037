"""PDF. A page is only text at positions, so paragraphs, headings and tables are inferred."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from langgraph_app.research.cleaning import is_ended
from langgraph_app.research.elements import (
    Element,
    Heading,
    Item,
    Layout,
    Listing,
    Paragraph,
    Table,
    Unreadable,
    is_header,
    span,
)
from langgraph_app.research.readers.pdf_lines import BULLET, HYPHEN, Line, Page, pages_of

_MARGIN = 0.1
_MAX_ROWS = 500
_CONTENTS_LINE = re.compile(r"(?:\. ?){5,}\s*\w{0,4}$|\.\. \d+$")
_PAGE_NUMBER = re.compile(r"(?:page )?\d{1,4}(?: ?(?:of|/) ?\d+)?", re.IGNORECASE)
_DANGLING = re.compile(r"(?:,| (?:the|an?|of|and|or|to|in|for|by|with|from))$")
_URL_TAIL = re.compile(r"\S*[/%_]|\S*(?:html?|pdf|aspx?)\b")
_FILE_NAME = re.compile(r"\.\w{3,4}$|^untitled|^microsoft |^\(?anonymous", re.IGNORECASE)


@dataclass
class _Box:
    """Lines set one under another: a paragraph, a heading, a list item or a cell."""

    lines: list[Line]
    text: str = ""

    @property
    def first(self) -> Line:
        return self.lines[0]

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines)


def read_pdf(data: bytes) -> Layout:
    title, pages = pages_of(data)
    if not any(page.lines for page in pages):
        raise Unreadable("has no text layer: it looks scanned. Run it through OCR first.")
    _remove_margins(pages)
    lines = [line for page in pages for line in page.lines]
    sizes = Counter[float]()
    for line in lines:
        sizes[line.size] += len(line.text)
    body_size = max(sizes, key=sizes.__getitem__, default=0.0)
    vocabulary = set(re.findall(r"[\w-]+", " ".join(line.text for line in lines).lower()))
    elements: list[Element] = []
    for page in pages:
        boxes = _boxes(page.lines)
        for box in boxes:
            box.text = _joined([line.text for line in box.lines], vocabulary)
        for element in _elements(boxes, body_size, f"p. {page.number}"):
            _append(elements, element)
    elements = [element for element in elements if not _is_debris(element)]
    _rank_headings(elements, titled=bool(title := "" if _FILE_NAME.search(title) else title))
    return Layout(elements, title, [page.number for page in pages if page.scanned])


def _remove_margins(pages: list[Page]) -> None:
    """Running heads and feet: page numbers, and lines at the edge that other pages repeat."""

    def key(page: Page, line: Line) -> tuple[int, str] | None:
        if _MARGIN * page.height < line.baseline < (1 - _MARGIN) * page.height:
            return None
        return round(line.baseline / 3), re.sub(r"^\d+ | \d+$|\d+ (?:of|/) \d+", "", line.text)[:20]

    seen = Counter(found for page in pages for found in {key(page, line) for line in page.lines})
    for page in pages:
        keyed = [(line, found) for line in page.lines if (found := key(page, line))]
        running = {found[0] for _, found in keyed if seen[found] >= max(2, len(pages) // 10)}
        dropped = {id(line) for line, found in keyed if found[0] in running}
        dropped.update(id(line) for line in _page_numbers(page) if key(page, line))
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _page_numbers(page: Page) -> list[Line]:
    """A number by itself on the first or the last line."""
    heights = Counter(line.baseline for line in page.lines)
    ends = {end(heights) for end in (min, max) if heights and heights[end(heights)] == 1}
    return [
        line for line in page.lines if line.baseline in ends and _PAGE_NUMBER.fullmatch(line.text)
    ]


def _boxes(lines: list[Line]) -> list[_Box]:
    drops = [
        (above.baseline - below.baseline) / above.size
        for above, below in pairwise(lines)
        if above.size == below.size > 0 and below.text[:1].islower()
    ]
    usual = Counter(round(drop, 1) for drop in drops if 0.8 < drop < 2.6).most_common(1)
    leading = max(1.5, usual[0][0] * 1.15 if usual else 0)
    boxes: list[_Box] = []
    for line in lines:
        if boxes and _follows(boxes[-1], line, leading):
            boxes[-1].lines.append(line)
        else:
            boxes.append(_Box([line]))
    return boxes


def _follows(box: _Box, line: Line, leading: float) -> bool:
    last = box.lines[-1]
    if not 0 < last.baseline - line.baseline <= leading * last.size:
        return False
    if line.left >= last.right or line.right <= last.left or abs(line.size - last.size) > 0.6:
        return False
    if BULLET.match(line.text) and not _wraps_before_number(box, line):
        return False
    if len(box.lines) == 1 and last.text.isupper() and len(last.text.split()) > 2:
        return line.text.isupper() or line.text[:1].islower()
    return line.bold == last.bold or line.text[:1].islower() or bool(_DANGLING.search(last.text))


def _wraps_before_number(box: _Box, line: Line) -> bool:
    """A line that starts with "(2)" or "10." may go on with a sentence, and be no list item."""
    last = box.lines[-1].text
    running = len(last.split()) > 6 and not (is_ended(last) or last.endswith(":"))
    return line.text[0] in "(0123456789" and running and not BULLET.match(box.first.text)


def _joined(lines: list[str], vocabulary: set[str]) -> str:
    text = ""
    for line in lines:
        last = text.rpartition(" ")[2]
        if text.endswith(HYPHEN) or re.search(r"\w-$", last):
            text = text[:-1] + _hyphen(last[:-1], line, vocabulary) + line
        else:
            in_url = "://" in last and (last.endswith("/") or _URL_TAIL.match(line))
            text += line if in_url or not text else f" {line}"
    return text.replace(HYPHEN, "-")


def _hyphen(before: str, line: str, vocabulary: set[str]) -> str:
    """Whether a hyphen at a line's end belongs to the word, going by the rest of the document."""
    head = re.split(r"[^\w-]", before)[-1].lower()
    tail = re.split(r"[^\w-]", line)[0].lower()
    if head + tail in vocabulary:
        return ""
    compound = "-" in head + tail or "://" in before or f"{head}-{tail}" in vocabulary
    return "-" if compound or not (head.isalpha() and line[:1].islower()) else ""


def _elements(boxes: list[_Box], body_size: float, place: str) -> Iterator[Element]:
    if (
        sum(bool(_CONTENTS_LINE.search(line.text[-30:])) for box in boxes for line in box.lines)
        >= 3
    ):
        boxes = [
            box
            for box in boxes
            if not any(_CONTENTS_LINE.search(line.text[-30:]) for line in box.lines)
        ]
    rows = _rows(boxes)
    at = 0
    while at < len(rows):
        if length := _table_length(rows[at : at + _MAX_ROWS]):
            yield _table(rows[at : at + length], place)
        else:
            yield from (
                _element(box, body_size, place)
                for box in rows[at]
                if not _is_small_print(box, body_size)
            )
        at += length or 1


def _is_small_print(box: _Box, body_size: float) -> bool:
    """A label in a picture, or a footnote that only cites something."""
    label = len(box.lines) == 1 and not (
        is_ended(box.text) or ":" in box.text or BULLET.match(box.text)
    )
    return box.first.size < 0.85 * body_size and (label or "://" in box.text)


def _rows(boxes: list[_Box]) -> list[list[_Box]]:
    rows: list[list[_Box]] = []
    for box in boxes:
        if rows and _beside(rows[-1][-1], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _beside(left: _Box, right: _Box) -> bool:
    slack = left.first.size * 0.8
    level = (
        right.first.baseline + slack >= left.lines[-1].baseline
        and left.first.baseline + slack >= right.lines[-1].baseline
    )
    return level and right.left >= left.right and abs(left.first.size - right.first.size) <= 2


def _table_length(rows: list[list[_Box]]) -> int:
    """How many rows, from the first, make a table. Prose in columns has no short first row."""
    head = rows[0]
    if len(head) < 2 or any(len(box.text.split()) > 12 or box.text.endswith("-") for box in head):
        return 0
    length = 1
    for above, row in pairwise(rows):
        gap = min(box.lines[-1].baseline for box in above) - max(box.first.baseline for box in row)
        columns = _placed(head, row)
        if len(columns) < max(2, len(row)) or not 0 < gap < 8 * row[0].first.size:
            break
        if (
            length > 1
            and all(box.first.bold for box in row)
            and is_header([box.text for box in row])
        ):
            break
        length += 1
    return length if length > 1 else 0


def _placed(head: list[_Box], row: list[_Box]) -> dict[int, str]:
    """Each cell under the heading that it overlaps most. A wide label goes under the first."""
    placed = {}
    for box in row:
        overlaps = [min(box.right, top.right) - max(box.left, top.left) for top in head]
        placed[0 if overlaps[0] > 0 and box is row[0] else overlaps.index(max(overlaps))] = box.text
    return placed


def _table(rows: list[list[_Box]], place: str) -> Table:
    placed = [_placed(rows[0], row) for row in rows]
    grid = [[row.get(column, "") for column in range(len(rows[0]))] for row in placed]
    heads = int(is_header(grid[0]))
    return Table(grid[0] if heads else [], grid[heads:], place=place)


def _element(box: _Box, body_size: float, place: str) -> Element:
    heading, bullet = _is_heading(box, body_size), BULLET.match(box.text)
    if bullet and not (heading and box.text[0].isdigit()):
        return Listing([Item(box.text[bullet.end() :])], place)
    if heading:
        # Larger type ranks higher. `_rank_headings` turns this into levels.
        return Heading(box.text, -round(box.first.size * 2), place)
    return Paragraph(box.text, place)


def _is_heading(box: _Box, body_size: float) -> bool:
    size, text = box.first.size, box.text
    marked = all(line.bold for line in box.lines) or (text.isupper() and " " in text)
    stands_out = size >= 1.15 * body_size or (marked and size >= 0.95 * body_size)
    worded = sum(map(str.isalpha, text)) > len(text) / 2 and not text[0].islower()
    leads = text.endswith(":") and text.split()[-1].islower()
    states = leads or text.endswith((".", ",")) or re.search(r"[$€£%]", text)
    return stands_out and worded and len(text.split()) <= 14 and not states


def _append(elements: list[Element], element: Element) -> None:
    """Joins the items of a list, and a sentence that runs over a column or a page."""
    last = elements[-1] if elements else None
    if isinstance(last, Listing) and isinstance(element, Listing) and last.place == element.place:
        last.items += element.items
        return
    open_end = last.items[-1] if isinstance(last, Listing) else last
    if isinstance(open_end, Paragraph | Item) and isinstance(element, Paragraph):
        unfinished = not is_ended(open_end.text) and (
            len(open_end.text.split()) > 5 or open_end.text.endswith("-")
        )
        if unfinished and (element.text[:1].islower() or _DANGLING.search(open_end.text[-8:])):
            open_end.text = re.sub(r"(?<=[a-z])- $", "", f"{open_end.text} ") + element.text
            if isinstance(last, Paragraph | Listing):
                last.place = span([last.place, element.place])
            return
    elements.append(element)


def _is_debris(element: Element) -> bool:
    """Labels of charts, diagrams and axes, which say nothing once apart from their picture."""
    if isinstance(element, Table):
        labels = element.header or [row[0] for row in element.rows]
        return not any(map(str.isalpha, "".join((*labels, *(row[0] for row in element.rows)))))
    if not isinstance(element, Paragraph):
        return False
    text, tokens = element.text, element.text.split()
    words = sum(sum(map(str.isalpha, token)) > 1 for token in tokens)
    if is_ended(text) or ":" in text:
        return not words
    return words < len(tokens) / 2 or words < (3 if re.search(r"\d", text) else 6)


def _rank_headings(elements: list[Element], titled: bool) -> None:
    headings = [element for element in elements if isinstance(element, Heading)]
    levels = sorted({heading.level for heading in headings})
    opening = [heading for heading in headings if heading.place == "p. 1"]
    title = None if titled else min(opening, key=lambda heading: heading.level, default=None)
    for heading in headings:
        heading.level = 1 if heading is title else 2 + levels.index(heading.level)
