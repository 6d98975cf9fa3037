"""The words that a PDF page shows, with their places and type. PDFium does the parsing."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from langgraph_app.research.elements import Unreadable

HYPHEN = "\ufffe"
"""PDFium's mark for a hyphen at the end of a line."""
UNMAPPED = "\ufffd"
"""A glyph for which the font names no character."""
WITHDRAWN = "\u200b"
"""Holds the place of a hidden or struck-out word, so that its line stays whole."""
_MAX_PAGE_CHARACTERS = 100_000
_WORD = re.compile(rf"[^ \t\r\n\u00a0\u2002-\u200a{HYPHEN}]+{HYPHEN}?")
_UNMAPPED = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ud800-\udfff\uffff]")
_SYMBOLS = str.maketrans(
    "\x02\uf02d\uf0b0\uf0b1\uf0b4\uf0b7\uf0a7\uf0fd\uf0fe", f"{HYPHEN}−°±×•▪☒☑"
)
"""Word saves the Symbol and Wingdings fonts under private codes."""
_DIGIT = re.compile(r"\d")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi\b|cmbx|sfbx", re.IGNORECASE)
_TICKED = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
Colour = tuple[int, int, int, int]
_OUTLINED = (1, 1, 1, 255)
"""Outlined text shows on any background, so it gets a colour that none has."""


class TextStyle(NamedTuple):
    """That of one text object, which is what one drawing command shows."""

    size: float
    baseline: float
    bold: bool = False
    turn: int = 0
    """Quarter turns from upright. A word's coordinates are turned with it."""
    colour: Colour = (0, 0, 0, 255)
    invisible: bool = False
    rupees: bool = False


@dataclass(slots=True)
class PlacedWord:
    text: str
    left: float
    right: float
    style: TextStyle
    spaced: bool = True
    """Whether a space comes before it."""
    parted: bool = False
    """Whether only a gap does, with no space drawn in it."""


def turned(box: tuple[float, float, float, float], turn: int) -> tuple[float, float, float, float]:
    """Left, bottom, right and top, as one who reads text at that turn sees them."""
    left, bottom, right, top = box
    for _ in range(turn):
        left, bottom, right, top = bottom, -right, top, -left
    return left, bottom, right, top


def fill_of(drawn: Any) -> Colour | None:
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    known = raw.FPDFPageObj_GetFillColor(drawn, red, green, blue, alpha)
    return (red.value, green.value, blue.value, alpha.value) if known else None


def words_of(page: pdfium.PdfPage) -> list[PlacedWord]:
    """In the order in which they are drawn."""
    text_page = page.get_textpage()
    try:
        return list(_Reader(text_page).words())
    finally:
        text_page.close()


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """Checking a call's arguments takes twice as long as the call, and these are made per word."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result))


_get_box = _unchecked(raw.FPDFText_GetLooseCharBox)
_get_object = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)


class _Reader:
    """PDFium is asked by word, since asking by character takes five times as long."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self.page, self.handle = page, page.raw
        self.styles: dict[int | None, TextStyle] = {}
        self.fonts: dict[bytes, tuple[bool, bool]] = {}
        self.box, self.matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self.to_box = ctypes.byref(self.box)

    def words(self) -> Iterator[PlacedWord]:
        last = None
        for found in _WORD.finditer(self._text()):
            text, start = found[0], found.start()
            style = self._style(start)
            words = [self._word(text, start, style)]
            if not text.isalpha() and _DIGIT.search(text):
                wide = words[0].right - words[0].left > (0.6 * len(text) + 0.4) * style.size
                if wide or self._style(found.end() - 1) is not style:
                    words = self._pieces(text, start)
            if last and style is not last and style[:2] == last[:2] and not text.isalpha():
                words[0].parted = raw.FPDFText_IsGenerated(self.handle, start - 1) == 1
            yield from words
            last = words[-1].style

    def _pieces(self, text: str, start: int) -> list[PlacedWord]:
        """A footnote's mark, the top of a fraction or the next cell may be part of a figure."""
        pieces: list[PlacedWord] = []
        for at, character in enumerate(text, start):
            word = self._word(character, at, self._style(at))
            if pieces:
                last = pieces[-1]
                alike = last.style[:2] == word.style[:2]
                # Within one drawing command, a narrow gap is only letter spacing.
                gap = (word.left - last.right) / (word.style.size or 1)
                own = self._style(at - 1) is word.style
                apart = gap > 0.6 if own else gap > 0.15 or word.text in "$£"
                word.spaced = word.parted = alike and apart
                if alike and not apart:
                    last.text, last.right = last.text + word.text, word.right
                    continue
            pieces.append(word)
        return pieces

    def _text(self) -> str:
        count = self.page.count_chars()
        if count > _MAX_PAGE_CHARACTERS:
            raise Unreadable(
                f"has a page of over {_MAX_PAGE_CHARACTERS:,} characters. Save it as text."
            )
        text: str = self.page.get_text_range(errors="replace")
        if len(text) != count:
            # It has left out the glyphs that it has no character for.
            codes = (raw.FPDFText_GetUnicode(self.handle, at) for at in range(count))
            text = "".join(chr(min(code, 0x10FFFF)) for code in codes)
        if text.isascii() and text.replace("\r\n", "").isprintable():
            return text
        if re.search("[\uf0fd\uf0fe]", text):
            text = re.sub("[\uf0a8\uf06f]", "☐", text)  # Without a ticked one, they are bullets.
        return _UNMAPPED.sub(self._known, text)

    def _known(self, glyph: re.Match[str]) -> str:
        """Of the glyphs that a font does not name, a minus sign can be told by its shape."""
        if (known := glyph[0].translate(_SYMBOLS)) != glyph[0]:
            return known
        style = self._style(glyph.start())
        left, bottom, right, top = turned(self.page.get_charbox(glyph.start()), style.turn)
        flat = 0 < top - bottom < 0.12 * style.size and 0.4 < (right - left) / style.size < 0.8
        return "−" if flat and 0.15 < (bottom - style.baseline) / style.size < 0.4 else UNMAPPED

    def _word(self, text: str, start: int, style: TextStyle) -> PlacedWord:
        box, turn = self.box, style.turn
        _get_box(self.handle, start, self.to_box)
        left = turned((box.left, box.bottom, box.right, box.top), turn)[0] if turn else box.left
        _get_box(self.handle, start + len(text) - 1, self.to_box)
        right = turned((box.left, box.bottom, box.right, box.top), turn)[2] if turn else box.right
        if right < left:
            left, right = right - style.size / 2, left + style.size / 2  # It runs right to left.
        return PlacedWord(text.replace("`", "₹") if style.rupees else text, left, right, style)

    def _style(self, at: int) -> TextStyle:
        key = _get_object(self.handle, at)
        if not key or key not in self.styles:
            self.styles[key] = self._new_style(at)
        return self.styles[key]

    def _new_style(self, at: int) -> TextStyle:
        matrix, x, y = self.matrix, ctypes.c_double(), ctypes.c_double()
        drawn = raw.FPDFText_GetTextObject(self.handle, at)
        raw.FPDFText_GetMatrix(self.handle, at, matrix)
        raw.FPDFText_GetCharOrigin(self.handle, at, x, y)
        size = raw.FPDFText_GetFontSize(self.handle, at) * math.hypot(matrix.c, matrix.d)
        angle = math.atan2(matrix.b, matrix.a)
        turn = round(angle / (math.pi / 2)) % 4 if angle and math.isfinite(angle) else 0
        font = bytes(raw.FPDFTextObj_GetFont(drawn))
        if font not in self.fonts:
            name = ctypes.create_string_buffer(128)
            raw.FPDFText_GetFontInfo(self.handle, at, name, len(name), None)
            # Fonts from before the rupee sign had a code draw it in place of the grave accent.
            self.fonts[font] = bool(_BOLD.search(name.value)), b"rupee" in name.value.lower()
        bold, rupees = self.fonts[font]
        mode = raw.FPDFTextObj_GetTextRenderMode(drawn)
        colour = (mode == raw.FPDF_TEXTRENDERMODE_FILL and fill_of(drawn)) or _OUTLINED
        invisible = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not colour[3]
        baseline = (y.value, -x.value, -y.value, x.value)[turn]
        return TextStyle(
            round(abs(size), 1), round(baseline, 1), bold, turn, colour, invisible, rupees
        )


def field_words(form: Any, widget: Any, box: tuple[float, float, float, float]) -> list[PlacedWord]:
    """What was filled into a form's field. It is no part of the page's own text."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in _TICKED:
        text = "☒" if raw.FPDFAnnot_IsChecked(form, widget) else "☐"
    elif kind in _TYPED:
        length = raw.FPDFAnnot_GetFormFieldValue(form, widget, None, 0)
        value = (ctypes.c_ushort * (length // 2 + 1))()
        raw.FPDFAnnot_GetFormFieldValue(form, widget, value, length)
        text = " ".join(bytes(value).decode("utf-16-le", "replace").strip("\0").split())
    else:
        return []
    left, bottom, right, top = box
    style = TextStyle(10, max(top - 14, (top + bottom) / 2 - 3))
    return [PlacedWord(text, left, min(right, left + 6 * len(text)), style)] if text else []
