"""The runs of text on each page of a PDF, with their places and type sizes."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from langgraph_app.research.elements import Unreadable
from langgraph_app.research.readers.decoding import BROKEN, ENCRYPTED

MAX_PAGES = 3000
_MAX_PAGE_CHARACTERS = 100_000
HYPHEN = "\ufffe"
"""PDFium's mark for a hyphen at the end of a line."""
BULLET = re.compile(r"(?:[•◦▪■●○‣·*–\-\x7f\uf0a7\uf0b7]|\(?\d{1,2}[.)]|\(?[a-z]\))(?:\s+|$)")
_WORD = re.compile(rf"[^\s{HYPHEN}]+{HYPHEN}?")
_BOLD = re.compile(rb"bold|black|heavy|demi", re.IGNORECASE)
_CURRENCIES = ("$", "€", "£")
_lock = threading.Lock()
"""PDFium is not safe to call from two threads, even on different documents."""


@dataclass
class Line:
    """Words side by side, with no gap as wide as one between columns."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool


@dataclass
class Page:
    number: int
    height: float
    lines: list[Line]
    scanned: bool


def pages_of(data: bytes) -> tuple[str, list[Page]]:
    """The title in the file's properties, and its pages."""
    with _lock:
        try:
            with pdfium.PdfDocument(data) as document:
                if len(document) > MAX_PAGES:
                    raise Unreadable(f"has more than {MAX_PAGES:,} pages. Split it.")
                pages = [_page(document, index) for index in range(len(document))]
                return document.get_metadata_value("Title"), pages
        except pdfium.PdfiumError as error:
            locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            raise Unreadable(ENCRYPTED if locked else BROKEN) from error


def _page(document: pdfium.PdfDocument, index: int) -> Page:
    page = document[index]
    text = page.get_textpage()
    lines = _lines(text)
    width, height = page.get_size()
    images = () if lines else page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
    boxes = (image.get_bounds() for image in images)
    scanned = any((x1 - x0) * (y1 - y0) > width * height / 2 for x0, y0, x1, y1 in boxes)
    text.close()
    page.close()
    return Page(index + 1, height, lines, scanned)


def _lines(page: pdfium.PdfTextPage) -> list[Line]:
    if page.count_chars() > _MAX_PAGE_CHARACTERS:
        raise Unreadable(
            f"has a page of over {_MAX_PAGE_CHARACTERS:,} characters. Save it as text."
        )
    codes = (raw.FPDFText_GetUnicode(page.raw, at) for at in range(page.count_chars()))
    text = "".join(chr(min(code, 0x10FFFF)) for code in codes).replace("\x02", HYPHEN)
    words = [_word(page.raw, found) for found in _WORD.finditer(text)]
    lines = list(_runs(words, set()))
    # Where cells start in other rows, a narrower gap is enough to part two cells.
    starts = Counter(round(b.left) for a, b in pairwise(lines) if b.left > a.right)
    columns = {left for left, count in starts.items() if count > 1}
    return list(_runs(words, columns)) if columns else lines


def _runs(words: list[Line], columns: set[int]) -> Iterator[Line]:
    line = None
    for word in words:
        if line and _is_footnote_mark(line, word):
            line.right = word.right
        elif line and _continues(line, word, round(word.left) in columns):
            glued = line.text in _CURRENCIES or word.text in (",", ".", ";")
            line.size = word.size if BULLET.fullmatch(line.text) else line.size
            line.text += word.text if glued else f" {word.text}"
            line.right, line.bold = word.right, line.bold and word.bold
        else:
            if line:
                yield line
            line = replace(word)
    if line:
        yield line


def _word(handle: object, found: re.Match[str]) -> Line:
    first, last, text = found.start(), found.end() - 1, found[0]
    size, box = _size(handle, first), raw.FS_RECTF()
    x, y = ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetCharOrigin(handle, first, x, y)
    raw.FPDFText_GetLooseCharBox(handle, last, box)
    if not text.isalpha() and any(map(str.isdigit, text[1:])):
        # A footnote's mark would pass for part of the word or number before it.
        text = "".join(
            " " if char.isdigit() and _size(handle, at) < 0.8 * size else char
            for at, char in enumerate(text, first)
        )
    font = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, first, font, len(font), None)
    return Line(
        " ".join(text.split()), x.value, box.right, y.value, size, bool(_BOLD.search(font.value))
    )


def _size(handle: object, at: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, at, matrix)
    return round(float(raw.FPDFText_GetFontSize(handle, at)) * math.hypot(matrix.c, matrix.d), 1)


def _is_footnote_mark(line: Line, word: Line) -> bool:
    raised = 0.15 * line.size < word.baseline - line.baseline < line.size
    return word.text.replace(",", "").isdigit() and word.size < 0.8 * line.size and raised


def _continues(line: Line, word: Line, at_column: bool) -> bool:
    if abs(word.baseline - line.baseline) > 0.4 * line.size:
        return False
    # A bullet, and a currency sign in an accountant's column, stand apart from their text.
    apart = BULLET.fullmatch(line.text) or line.text in _CURRENCIES
    return (
        -line.size
        < word.left - line.right
        < line.size * (8 if apart else 0.45 if at_column else 0.9)
    )
