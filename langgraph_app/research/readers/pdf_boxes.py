"""Gathers the lines of a PDF page into boxes, and boxes into rows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from langgraph_app.research.cleaning import is_ended
from langgraph_app.research.readers.pdf_lines import BULLET, HYPHEN, Line, Page

_MARGIN = 0.1
_PAGE_NUMBER = re.compile(r"(?:page )?\d{1,4}(?: ?(?:of|/) ?\d+)?", re.IGNORECASE)
DANGLING = re.compile(r"(?:,| (?:the|an?|of|and|or|to|in|for|by|with|from))$")
_URL_TAIL = re.compile(r"\S*[/%_]|\S*(?:html?|pdf|aspx?)\b")


@dataclass
class Box:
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


def remove_margins(pages: list[Page]) -> None:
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


def boxes_of(page: Page, vocabulary: set[str]) -> list[Box]:
    boxes = list(_with_unmarked_lists(_stacked(page.lines)))
    for box in boxes:
        box.text = _joined([line.text for line in box.lines], vocabulary)
    return boxes


def _stacked(lines: list[Line]) -> list[Box]:
    drops = [
        (above.baseline - below.baseline) / above.size
        for above, below in pairwise(lines)
        if above.size == below.size > 0 and below.text[:1].islower()
    ]
    usual = Counter(round(drop, 1) for drop in drops if 0.8 < drop < 2.6).most_common(1)
    leading = max(1.5, usual[0][0] * 1.15 if usual else 0)
    boxes: list[Box] = []
    for line in lines:
        if boxes and _follows(boxes[-1], line, leading):
            boxes[-1].lines.append(line)
        else:
            boxes.append(Box([line]))
    return boxes


def _follows(box: Box, line: Line, leading: float) -> bool:
    last = box.lines[-1]
    if not 0 < last.baseline - line.baseline <= leading * last.size:
        return False
    if line.left >= last.right or line.right <= last.left or abs(line.size - last.size) > 0.6:
        return False
    if BULLET.match(line.text) and not _wraps_before_number(box, line):
        return False
    if len(box.lines) == 1 and last.text.isupper() and len(last.text.split()) > 2:
        return line.text.isupper() or line.text[:1].islower()
    return line.bold == last.bold or line.text[:1].islower() or bool(DANGLING.search(last.text))


def _wraps_before_number(box: Box, line: Line) -> bool:
    """A line that starts with "(2)" or "10." may go on with a sentence, and be no list item."""
    last = box.lines[-1].text
    running = len(last.split()) > 6 and not (is_ended(last) or last.endswith(":"))
    return line.text[0] in "(0123456789" and running and not BULLET.match(box.first.text)


def _with_unmarked_lists(boxes: list[Box]) -> Iterator[Box]:
    """Browsers draw bullets as shapes. What is indented under a lead-in gets its bullets back."""
    lead = None
    for box in boxes:
        indent = (box.left - lead.left) / lead.first.size if lead and lead.first.size else 0
        if (
            lead
            and 1 < indent < 5
            and box.first.size == lead.first.size
            and not BULLET.match(box.first.text)
        ):
            yield from _items(box)
        else:
            lead = box if box.lines[-1].text.endswith(":") else None
            yield box


def _items(box: Box) -> Iterator[Box]:
    """An item ends where the next word would have fitted on the line."""
    starts, right = [0], box.right
    for at, (above, line) in enumerate(pairwise(box.lines), 1):
        word = (
            (line.right - line.left) * (len(line.text.split(" ")[0]) + 2) / max(len(line.text), 1)
        )
        if above.right + word < right or right - box.left < 20 * line.size:
            starts.append(at)
    for start, end in pairwise([*starts, len(box.lines)]):
        first = replace(box.lines[start], text=f"• {box.lines[start].text}")
        yield Box([first, *box.lines[start + 1 : end]])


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


def rows_of(boxes: list[Box]) -> list[list[Box]]:
    rows: list[list[Box]] = []
    for box in boxes:
        if rows and _beside(rows[-1][-1], box):
            rows[-1].append(box)
        else:
            rows.append([box])
    return rows


def _beside(left: Box, right: Box) -> bool:
    slack = left.first.size * 0.8
    level = (
        right.first.baseline + slack >= left.lines[-1].baseline
        and left.first.baseline + slack >= right.lines[-1].baseline
    )
    return level and right.left >= left.right and abs(left.first.size - right.first.size) <= 2
