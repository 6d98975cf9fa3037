"""PDF. A page is only text at positions, so paragraphs, headings and tables are inferred.

Every word that a page shows is either read, or its page is named in the layout's gaps.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from langgraph_app.research.cleaning import is_ended, without_unticked
from langgraph_app.research.elements import (
    Element,
    Heading,
    ItemList,
    Layout,
    ListItem,
    Paragraph,
    Unreadable,
    listed,
    span,
)
from langgraph_app.research.readers import ocr
from langgraph_app.research.readers.pdf.boxes import DANGLING, Box, boxes_of, stacked, with_callouts
from langgraph_app.research.readers.pdf.charts import bar_charts, pie_values
from langgraph_app.research.readers.pdf.grids import PdfTable, is_value
from langgraph_app.research.readers.pdf.lines import BULLET, TextLine
from langgraph_app.research.readers.pdf.order import in_reading_order, remove_margins
from langgraph_app.research.readers.pdf.pages import PageContent, pages_of
from langgraph_app.research.readers.pdf.tables import (
    grids_of,
    with_text_tables,
    without_parts_of_text_tables,
)
from langgraph_app.research.readers.pdf.words import UNMAPPED
from langgraph_app.research.tables import NO_VALUE
from langgraph_app.research.tables.grids import tables_of

_GAPS = {
    "table": "has a table whose rows or headers could not be made out, which was left out "
    "({}). Give the spreadsheet or the document that it was made from.",
    "figures": "has figures with no label beside them, as in a chart, which were left out ({}).",
    "glyphs": "has signs that its fonts do not name. Figures with one were left out ({}).",
    "pictured": "has pictures, and any text in them was not read ({}).",
    "masked": "has text in the colour of its background, which was left out ({}).",
    "recognised": "was read by OCR ({}), which can mistake a figure and sees no strike-out or "
    "tick. Check what you use against the picture.",
}
_LEFT_OUT = ("table", "figures", "glyphs")
_FEW_ROWS = 12
_DOUBTFUL_FIGURE = re.compile(
    rf"(?<!\S)\S{{0,20}}?(?:{UNMAPPED} ?[$€£]?\d|\d{UNMAPPED})[\d.,%{UNMAPPED}]*"
)


def read_pdf(data: bytes) -> Layout:
    layout, pages = pages_of(data)
    if not any(page.lines for page in pages):
        remedy = "OCR found no text in it." if ocr.is_installed() else ocr.REMEDY
        raise Unreadable(f"has no text layer: it looks scanned. {remedy}")
    remove_margins(pages)
    sizes = Counter[float]()
    for page in pages:
        for line in page.lines:
            sizes[line.size] += len(line.text)
    words = {word.text for page in pages for line in page.lines for word in line.words}
    vocabulary = {word.lower().strip(".,;:()") for word in words}
    document = _Document(max(sizes, key=sizes.__getitem__, default=0.0), vocabulary)
    own = {page.number: _own_text(page) for page in pages}
    for page in pages:
        document.read(page)
    layout.elements = list(document.elements())
    _rank_headings(layout.elements)
    named = set[int]().union(*(document.doubts.get(kind, ()) for kind in _LEFT_OUT))
    layout.own_text = {f"page {n}": text for n, text in own.items() if n not in named}
    layout.scanned_pages = [page.number for page in pages if page.scanned]
    layout.gaps = [
        _GAPS[kind].format(f"page{'s' if len(numbers) > 1 else ''} {listed(sorted(numbers))}")
        for kind, numbers in document.doubts.items()
    ]
    return layout


def _own_text(page: PageContent) -> str:
    words = (word.text for line in (*page.lines, *page.sideways) for word in line.words)
    return " ".join(word for word in words if not word.isalpha())


@dataclass
class _Unfinished:
    """Text that stops in the middle of a sentence."""

    element: Paragraph | ItemList
    box: Box
    page: int

    def goes_on(self, box: Box, page: int) -> bool:
        own = self.box
        if box.first.size != own.first.size or page > self.page + 1:
            return False
        last = own.lines[-1]
        moved = page > self.page or box.first.baseline > last.baseline
        full = (
            len(own.lines) > 2
            and len(last.words) > 4
            and last.right > own.right - 3 * last.size
            and own.text[-1] != ":"
        )
        return (
            box.text[0].islower()
            or bool(DANGLING.search(own.text[-8:]))
            or (moved and (full or own.text[-1] == "-"))
        )

    def extend(self, rest: Paragraph) -> None:
        element = self.element
        end = element.items[-1] if isinstance(element, ItemList) else element
        if isinstance(end, Paragraph) and (end.lines or rest.lines):
            end.lines = [*(end.lines or [end.text]), *(rest.lines or [rest.text])]
        hyphen = "" if rest.text[0].islower() else "-"
        end.text = (end.text[:-1] + hyphen if end.text[-1] == "-" else f"{end.text} ") + rest.text
        element.place = span([element.place, rest.place])


@dataclass
class _Document:
    body_size: float
    vocabulary: set[str]
    parts: list[Element | PdfTable] = field(default_factory=list)
    doubts: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    unfinished: _Unfinished | None = None

    def read(self, page: PageContent) -> None:
        for flag in ("pictured", "masked", "recognised"):
            if getattr(page, flag):
                self.doubts[flag].add(page.number)
        for part in self._parts(page):
            if isinstance(part, PdfTable):
                self._add_grid(part, page.number)
            elif _is_unlabelled(part):
                self.doubts["figures"].add(page.number)
            elif text := self._legible(without_unticked(part.text), page.number).strip():
                part.text = text
                self._add_text(part, page.number)
        page.lines = page.sideways = []

    def _parts(self, page: PageContent) -> list[Box | PdfTable]:
        """In the order of drawing, which follows the columns. One column is read from the top."""
        size = max(self.body_size, _usual_size(page.lines))
        charts = list(bar_charts(page.lines, page.fills))
        if unread := pie_values(page.lines, page.fills):
            self.doubts["figures"].add(page.number)
        charted = {*unread, *(line for chart in charts for line in chart.lines)}
        lines = [line for line in page.lines if line not in charted]
        boxes = stacked(lines)
        grids = [
            grid
            for grid in grids_of(boxes, page.rules, size, self.vocabulary)
            if grid.header
            or len(grid.rows) > 1
            or grid.tangled
            or self._continued(grid, page.number)
        ]
        if any(len(grid.rows) < _FEW_ROWS for grid in grids):
            grids = without_parts_of_text_tables(grids, boxes)
        used = {line for grid in grids for line in grid.lines}
        boxes = boxes_of([line for line in lines if line not in used], self.vocabulary)
        parts: list[Box | PdfTable] = [
            *with_text_tables(with_callouts(boxes, size), self.vocabulary),
            *grids,
            *charts,
        ]
        return [*in_reading_order(parts, page.lines), *boxes_of(page.sideways, self.vocabulary)]

    def _legible(self, text: str, page: int) -> str:
        """Blanks figures beside an unmapped glyph, which could be a minus sign."""
        if UNMAPPED not in text:
            return text
        text = re.sub(rf"^{UNMAPPED} (?=\D)", "• ", text)
        if UNMAPPED in text:
            self.doubts["glyphs"].add(page)
        return _DOUBTFUL_FIGURE.sub("(unreadable figure)", text).strip(UNMAPPED)

    def _continued(self, grid: PdfTable, page: int) -> PdfTable | None:
        """The table at the foot of the page before, if this is the rest of it."""
        recent = [part for part in self.parts[-4:] if isinstance(part, PdfTable)]
        if not recent or not (last := recent[-1]).pages or last.pages[-1] != page - 1:
            return None
        if grid.is_chart or last.is_chart:
            return None
        after = takewhile(lambda part: part is not last, reversed(self.parts))
        # Notes may close the page before. A heading or a lead-in opens another table.
        if any(
            "continued" not in part.text.lower()
            and (
                isinstance(part, Heading)
                or part.text.endswith(":")
                or (grid.header and part.place == f"p. {page}")
            )
            for part in after
            if isinstance(part, Heading | Paragraph)
        ):
            return None
        if grid.header:
            return last if grid.header == last.header else None
        return last if _matched(grid, last) else None

    def _add_grid(self, grid: PdfTable, page: int) -> None:
        if grid.tangled:
            self.doubts["table"].add(page)
        grid.rows = [[self._legible(cell, page) for cell in row] for row in grid.rows]
        grid.pages, grid.lines = [page] * len(grid.rows), []
        if last := self._continued(grid, page):
            places = range(len(last.columns)) if grid.header else _matched(grid, last)
            for row in grid.rows:
                cells = dict(zip(places, row, strict=True))
                last.rows.append([cells.get(at, "") for at in range(len(last.columns))])
            last.pages += grid.pages
            # What follows on this page comes after it, and so will the next page's rest.
            self.parts[-4:] = [*(part for part in self.parts[-4:] if part is not last), last]
        elif grid.rows:
            self.parts.append(grid)

    def _add_text(self, box: Box, page: int) -> None:
        """Joins the items of a list, and a sentence that runs over a column or a page."""
        element = _element(box, self.body_size, f"p. {page}")
        last, opened = self.parts[-1] if self.parts else None, self.unfinished
        if opened and isinstance(element, Paragraph) and opened.goes_on(box, page):
            opened.extend(element)
            element = opened.element
        elif (
            isinstance(last, ItemList)
            and isinstance(element, ItemList)
            and last.place == element.place
        ):
            last.items += element.items
            element = last
        else:
            self.parts.append(element)
            head = (
                opened
                and opened.page < page
                and len(box.lines) == 1
                and isinstance(element, Paragraph)
            )
            if opened and (head or box.first.size < 0.95 * opened.box.first.size):
                return  # Footnotes and running heads come between the halves of a sentence.
        self.unfinished = None
        runs_on = not is_ended(box.text) and (box.text.count(" ") > 4 or box.text[-1] == "-")
        if runs_on and not isinstance(element, Heading) and not box.callout:
            self.unfinished = _Unfinished(element, box, page)

    def elements(self) -> Iterator[Element]:
        for part in self.parts:
            if not isinstance(part, PdfTable):
                yield part
                continue
            head = [part.header] if part.header else []
            place = span([f"p. {part.pages[0]}", f"p. {part.pages[-1]}"])
            pages = part.pages[: len(head)] + part.pages
            for table in tables_of([*head, *part.rows], len(head), "", place, pages):
                table.numbered = "page"
                if _is_resolved(table.header, table.rows):
                    yield table
                else:
                    self.doubts["table"].update(part.pages)


def _usual_size(lines: list[TextLine]) -> float:
    sizes = sorted(line.size for line in lines)
    return sizes[len(sizes) // 4] if len(sizes) > 8 else 0


def _matched(grid: PdfTable, last: PdfTable) -> list[int]:
    """Which of an earlier page's columns each column is under, or nothing if they differ."""
    places = []
    for left, right in grid.columns:
        overlaps = [min(right, end) - max(left, start) for start, end in last.columns]
        if max(overlaps) < -3:
            return []
        places.append(overlaps.index(max(overlaps)))
    return places if len(set(places)) == len(places) > len(last.columns) / 2 else []


def _is_resolved(header: list[str], rows: list[list[str]]) -> bool:
    """Whether every column of figures has a name of its own, or one such column has labels."""
    columns = list(zip(*rows, strict=True))
    figures = [
        at
        for at, cells in enumerate(columns)
        if 2 * sum(map(is_value, cells[:50]))
        > sum(not NO_VALUE.fullmatch(cell) for cell in cells[:50])
    ]
    names = [header[at] if header else "" for at in figures]
    if len(figures) == len(columns) and not any(map(str.isalpha, "".join(header))):
        return False
    return len(set(names)) == len(names) and (len(names) < 2 or all(names[1:]))


def _is_unlabelled(box: Box) -> bool:
    """Whether it is bare figures from a chart or an axis."""
    if len(box.text) > 2000 or not re.search(r"\d", box.text):
        return False
    tokens = box.text.split()
    words = sum(any(map(str.isalpha, token)) for token in tokens)
    figures = sum(map(is_value, tokens))
    if not words:
        date_or_phone = re.search(r"\d[/:-]\d+[/-]\d|\(\d{3}\) \d", box.text)
        return (figures > 0 and not date_or_phone) or len(tokens) > 3
    return figures > 3 and words < len(tokens) / 3 and not is_ended(box.text)


def _element(box: Box, body_size: float, place: str) -> Heading | Paragraph | ItemList:
    heading, bullet = _is_heading(box, body_size), BULLET.match(box.text)
    if (
        bullet
        and box.text[bullet.end() :]
        and not (box.text[0] in "*0123456789" and (heading or box.text[0] == "*"))
    ):
        # Its number may be what other text calls it.
        return ItemList(
            [ListItem(box.text if re.search(r"\w", bullet[0]) else box.text[bullet.end() :])], place
        )
    if heading:
        # Larger type ranks higher. `_rank_headings` turns this into levels.
        return Heading(box.text, -round(box.first.size * 2), place)
    labelled = len(box.lines) > 1 and sum(": " in line.text[:60] for line in box.lines) > 1
    whole = labelled and not re.search(f"[☐{UNMAPPED}]", "".join(line.text for line in box.lines))
    return Paragraph(
        box.text, place, [line.text.replace("\ufffe", "-") for line in box.lines] if whole else []
    )


def _is_heading(box: Box, body_size: float) -> bool:
    size, text = box.first.size, box.text
    if box.callout or len(text) > 150 or (len(box.lines) > 2 and size < 1.6 * body_size):
        return False
    marked = all(line.bold for line in box.lines) or (text.isupper() and " " in text)
    if box.first.bold and not box.lines[-1].bold:
        return False
    stands_out = size >= 1.15 * body_size or (marked and size >= 0.95 * body_size)
    if not stands_out:
        return False
    worded = sum(map(str.isalpha, text)) > len(text) / 2 and (
        not text[0].islower() or size > 1.5 * body_size
    )
    leads = text.endswith(":") and text.split()[-1].islower()
    states = leads or text.endswith((".", ",")) or re.search(r"[$€£%]", text)
    return worded and len(text.split()) <= 14 and not states


def _rank_headings(elements: list[Element]) -> None:
    """The title is the largest heading on a cover or, on a first page, the largest of all."""
    headings = [element for element in elements if isinstance(element, Heading)]
    levels = sorted({heading.level for heading in headings})
    opening = [heading for heading in headings if heading.place == "p. 1"]
    title = min(opening, key=lambda heading: heading.level, default=None)
    prose = sum(
        len(one.text) for one in elements[:50] if isinstance(one, Paragraph) and one.place == "p. 1"
    )
    peers = [one for one in headings if title and one.level <= title.level]
    if title and (re.match(r"\d\d?[. ]", title.text) or (len(peers) > 1 and prose > 300)):
        title = None
    for heading in headings:
        heading.level = 1 if heading is title else 2 + levels.index(heading.level)
