"""What a reader sees on each page of a PDF: its words, less those hidden or struck out."""

import ctypes
import threading
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from langgraph_app.research.elements import BROKEN, ENCRYPTED, Layout, Unreadable
from langgraph_app.research.readers import ocr
from langgraph_app.research.readers.pdf.lines import Rect, TextLine, lines_of
from langgraph_app.research.readers.pdf.words import (
    WITHDRAWN,
    Colour,
    PlacedWord,
    TextStyle,
    field_words,
    turned,
    words_of,
)

MAX_PAGES = 3000
_THIN = 2.5
"""In points. A shape no thicker is a rule."""
_WHITE = (255, 255, 255, 255)
_LARGE_PICTURE = 0.06
"""Of the page. A smaller one is a logo or a portrait."""
_MAX_SHAPES = 500
_FEW_WORDS = 30
"""A scan may carry a stamp, a page number or a fax line as real text."""
_lock = threading.Lock()
"""PDFium is not safe to call from two threads, even on different documents."""


class _Shape(NamedTuple):
    box: Rect
    colour: Colour | None
    """None unless it is a plain, opaque rectangle."""


class Fill(NamedTuple):
    """A filled path, such as a chart's bar."""

    box: Rect
    colour: Colour | None
    plain: bool
    """Whether it has no more sides than a rectangle."""


@dataclass
class PageContent:
    number: int
    bottom: float
    top: float
    lines: list[TextLine] = field(default_factory=list)
    sideways: list[TextLine] = field(default_factory=list)
    rules: list[Rect] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    scanned: bool = False
    recognised: bool = False
    """Whether OCR read it."""
    pictured: bool = False
    """Whether it has a picture that could hold a table, with no text on top."""
    masked: bool = False
    """Whether some text has the colour of a shape there. White on white is beyond doubt."""


def pages_of(data: bytes) -> tuple[Layout, list[PageContent]]:
    """What the file's properties say, and its pages."""
    with _lock:
        try:
            with pdfium.PdfDocument(data) as document:
                if len(document) > MAX_PAGES:
                    raise Unreadable(f"has more than {MAX_PAGES:,} pages. Split it.")
                if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                    document.init_forms()
                title, author = map(document.get_metadata_value, ("Title", "Author"))
                pages = [_page(document, index) for index in range(len(document))]
                return Layout([], title, authors=[author]), pages
        except pdfium.PdfiumError as error:
            locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise Unreadable(ENCRYPTED if locked else BROKEN) from error


def _page(document: pdfium.PdfDocument, index: int) -> PageContent:
    source = document[index]
    words, drawing = words_of(source), _Drawing()
    drawing.add(source.raw)
    turns = Counter(word.style.turn for word in words)
    turn = max(turns, key=turns.__getitem__, default=0)
    sheet = Rect(*source.get_bbox())
    frame = Rect(*turned(sheet, turn))
    page = PageContent(index + 1, frame.bottom, frame.top)
    page.rules = [Rect(*turned(rule, turn)) for rule in drawing.rules]
    if not turn and len(drawing.fills) <= _MAX_SHAPES:
        page.fills = drawing.fills
    covered = sum(picture.area for picture in drawing.pictures) > sheet.area / 2
    # On a scan, invisible text is what OCR has found in the picture.
    layer = covered and sum(word.style.invisible for word in words) > len(words) / 2
    if not layer:
        words = [word for word in words if _is_shown(word, sheet)]
        masked = _masked(words, drawing.shapes)
        page.masked = any(word.style.colour != _WHITE for word in masked)
        _withdraw(masked)
    fields, strikes = _annotations(source, document.formenv)
    _withdraw(_struck(words, [*page.rules, *(Rect(*turned(one, turn)) for one in strikes)], turn))
    page.scanned = covered and len(words) < _FEW_WORDS and not layer
    if page.scanned and ocr.is_installed() and (seen := _recognised(source, drawing)):
        words, turn, page.scanned, page.recognised = seen, 0, False, True
        page.bottom, page.top = 0, source.get_height()
    elif not layer and not page.scanned:
        large = (one for one in drawing.pictures if one.area > _LARGE_PICTURE * sheet.area)
        page.pictured = any(not any(_holds(one, word) for word in words) for one in large)
    page.lines = lines_of([word for word in words if word.style.turn == turn], page.rules, fields)
    page.sideways = lines_of([word for word in words if word.style.turn != turn], [], [])
    source.close()
    return page


@dataclass
class _Drawing:
    rules: list[Rect] = field(default_factory=list)
    shapes: list[_Shape] = field(default_factory=list)
    fills: list[Fill] = field(default_factory=list)
    pictures: list[Rect] = field(default_factory=list)
    pixels: float = 0
    """To a point, in the largest picture."""

    def add(self, holder: Any, matrix: pdfium.PdfMatrix | None = None) -> None:
        """`holder` is a page or, with its `matrix`, a form that is drawn on one."""
        count = raw.FPDFFormObj_CountObjects if matrix else raw.FPDFPage_CountObjects
        get = raw.FPDFFormObj_GetObject if matrix else raw.FPDFPage_GetObject
        edges = [ctypes.c_float() for _ in range(4)]
        for at in range(count(holder)):
            drawn = get(holder, at)
            kind = raw.FPDFPageObj_GetType(drawn)
            if kind == raw.FPDF_PAGEOBJ_FORM:
                own = raw.FS_MATRIX()
                raw.FPDFPageObj_GetMatrix(drawn, own)
                self.add(
                    drawn, pdfium.PdfMatrix.from_raw(own).multiply(matrix or pdfium.PdfMatrix())
                )
            elif kind != raw.FPDF_PAGEOBJ_TEXT and raw.FPDFPageObj_GetBounds(drawn, *edges):
                box = [edge.value for edge in edges]
                self._add(drawn, kind, Rect(*(matrix.on_rect(*box) if matrix else box)))

    def _add(self, drawn: Any, kind: int, box: Rect) -> None:
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            if box.area > max((one.area for one in self.pictures[-50:]), default=0):
                width, height = ctypes.c_uint(), ctypes.c_uint()
                raw.FPDFImageObj_GetImagePixelSize(drawn, width, height)
                self.pixels = (width.value * height.value / box.area) ** 0.5
            self.pictures.append(box)
        if kind != raw.FPDF_PAGEOBJ_PATH:
            self.shapes.append(_Shape(box, None))
        elif min(box.right - box.left, box.top - box.bottom) <= _THIN:
            self.rules.append(box)
        else:
            filled, stroked = ctypes.c_int(), ctypes.c_int()
            raw.FPDFPath_GetDrawMode(drawn, filled, stroked)
            plain = raw.FPDFPath_CountSegments(drawn) <= 5
            if filled.value:
                colour = _fill_of(drawn)
                opaque = plain and not raw.FPDFPageObj_HasTransparency(drawn)
                self.shapes.append(_Shape(box, colour if opaque else None))
                self.fills.append(Fill(box, colour, plain))
            if stroked.value and plain and box.top - box.bottom <= 2 * _THIN:
                self.rules.append(box)
            elif stroked.value and plain:
                left, bottom, right, top = box
                self.rules += [Rect(x, bottom, x, top) for x in (left + 1, right - 1)]


def _holds(box: Rect, word: PlacedWord) -> bool:
    style = word.style
    left, bottom, right, top = turned(box, style.turn) if style.turn else box
    middle = style.baseline + style.size / 3
    return left <= (word.left + word.right) / 2 <= right and bottom <= middle <= top


def _is_shown(word: PlacedWord, sheet: Rect) -> bool:
    return not word.style.invisible and word.style.size > 1.5 and _holds(sheet, word)


def _withdraw(words: list[PlacedWord]) -> None:
    for word in words:
        word.text = WITHDRAWN


def _masked(words: list[PlacedWord], shapes: list[_Shape]) -> list[PlacedWord]:
    """The words in the colour of their background, such as black under a black bar."""
    if len(shapes) > _MAX_SHAPES:
        return []
    suspect = {_WHITE, *(shape.colour for shape in shapes)}

    def masked(word: PlacedWord) -> bool:
        behind = [_WHITE, *(shape.colour for shape in shapes if _holds(shape.box, word))]
        # Clipping is not known, so the topmost shape alone does not settle it.
        return behind[-1] == word.style.colour and set(behind) <= {_WHITE, word.style.colour}

    return [word for word in words if word.style.colour in suspect and masked(word)]


def _annotations(page: pdfium.PdfPage, form: Any) -> tuple[list[PlacedWord], list[Rect]]:
    """Filled fields, and the lines of strike-outs. Other annotations are readers' comments."""
    fields: list[PlacedWord] = []
    strikes: list[Rect] = []
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        note, box = raw.FPDFPage_GetAnnot(page, at), raw.FS_RECTF()
        kind = raw.FPDFAnnot_GetSubtype(note)
        raw.FPDFAnnot_GetRect(note, box)
        bottom, top = sorted((box.bottom, box.top))
        hidden = raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if kind == raw.FPDF_ANNOT_WIDGET and form and not hidden:
            fields += field_words(form, note, (box.left, bottom, box.right, top))
        elif kind == raw.FPDF_ANNOT_STRIKEOUT:
            quads = list(_quads(note)) or [Rect(box.left, bottom, box.right, top)]
            strikes += (Rect(one.left, one.middle, one.right, one.middle) for one in quads)
        raw.FPDFPage_CloseAnnot(note)
    return fields, strikes


def _quads(note: Any) -> Iterator[Rect]:
    for at in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
        quad = raw.FS_QUADPOINTSF()
        raw.FPDFAnnot_GetAttachmentPoints(note, at, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield Rect(min(xs), min(ys), max(xs), max(ys))


def _struck(words: list[PlacedWord], rules: list[Rect], turn: int) -> list[PlacedWord]:
    """The struck-out words. A strike ends with its words, unlike a chart's grid line."""
    level = [rule for rule in rules if rule.right - rule.left > rule.top - rule.bottom]
    if not level:
        return []
    ordered = sorted((w for w in words if w.style.turn == turn), key=lambda w: w.style.baseline)
    baselines = [word.style.baseline for word in ordered]
    struck: list[PlacedWord] = []
    for rule in level:
        y = rule.middle
        crossed = [
            word
            for word in ordered[bisect_left(baselines, y - 16) : bisect_left(baselines, y - 0.5)]
            if 0.15 < (y - word.style.baseline) / word.style.size < 0.55
            and min(word.right, rule.right) - max(word.left, rule.left)
            > 0.4 * (word.right - word.left)
        ]
        if crossed:
            width = max(word.right for word in crossed) - min(word.left for word in crossed)
            if rule.right - rule.left < 1.15 * width + crossed[0].style.size:
                struck += crossed
    return struck


def _recognised(page: pdfium.PdfPage, drawing: _Drawing) -> list[PlacedWord]:
    # Enlarged, a coarse scan is blurred, and less is found in it.
    scale = min(max(drawing.pixels, 1), ocr.MAX_PIXELS / max(page.get_size()))
    found = ocr.recognise(page.render(scale=scale).to_pil())
    height = page.get_height()
    sizes = sorted(one.bottom - one.top for one in found)
    words = []
    for one in found:
        tall, usual = one.bottom - one.top, sizes[len(sizes) // 2]
        size = (tall if tall > 1.4 * usual else usual) * 0.8 / scale
        baseline = height - (one.top + one.bottom) / 2 / scale - size / 3
        words.append(
            PlacedWord(one.text, one.left / scale, one.right / scale, TextStyle(size, baseline))
        )
    return words


def _fill_of(drawn: Any) -> Colour | None:
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    known = raw.FPDFPageObj_GetFillColor(drawn, red, green, blue, alpha)
    return (red.value, green.value, blue.value, alpha.value) if known else None
