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
    """The style of one PDF text object."""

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
    """Whether that space is only a gap, with no space character drawn."""


def turned(box: tuple[float, float, float, float], turn: int) -> tuple[float, float, float, float]:
    """Left, bottom, right and top, as one who reads text at that turn sees them."""
    left, bottom, right, top = box
    for _ in range(turn):
        left, bottom, right, top = bottom, -right, top, -left
    return left, bottom, right, top


def words_of(page: pdfium.PdfPage) -> list[PlacedWord]:
    """In the order in which they are drawn."""
    text_page = page.get_textpage()
    try:
        return list(_WordReader(text_page).words())
    finally:
        text_page.close()


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """A PDFium function without ctypes' argument checks, which cost more than the call."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result))


_get_box = _unchecked(raw.FPDFText_GetLooseCharBox)
_get_object = _unchecked(raw.FPDFText_GetTextObject, ctypes.c_void_p)
_get_matrix = _unchecked(raw.FPDFText_GetMatrix)
_get_origin = _unchecked(raw.FPDFText_GetCharOrigin)
_get_size = _unchecked(raw.FPDFText_GetFontSize, ctypes.c_double)
_get_font = _unchecked(raw.FPDFTextObj_GetFont, ctypes.c_void_p)
_get_mode = _unchecked(raw.FPDFTextObj_GetTextRenderMode)
_get_fill = _unchecked(raw.FPDFPageObj_GetFillColor)


class _WordReader:
    """PDFium is asked by word, since asking by character takes five times as long."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self.page, self.handle = page, page.raw
        self.styles: dict[int | None, TextStyle] = {}
        self.fonts: dict[int | None, tuple[bool, bool]] = {}
        self.box, self.matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self.to_box, self.to_matrix = ctypes.byref(self.box), ctypes.byref(self.matrix)
        self.origin, self.colour = (ctypes.c_double * 2)(), (ctypes.c_uint * 4)()
        self.to_origin = [ctypes.byref(self.origin, 8 * n) for n in range(2)]
        self.to_colour = [ctypes.byref(self.colour, 4 * n) for n in range(4)]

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
        """Splits a run of digits at a footnote mark, a fraction's top or the next cell."""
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
        """The character for an unmapped glyph: a known symbol, or a minus sign by its shape."""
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
            self.styles[key] = self._new_style(at, ctypes.c_void_p(key))
        return self.styles[key]

    def _new_style(self, at: int, drawn: ctypes.c_void_p) -> TextStyle:
        _get_matrix(self.handle, at, self.to_matrix)
        _get_origin(self.handle, at, *self.to_origin)
        matrix, (x, y) = self.matrix, self.origin
        size = _get_size(self.handle, at) * math.hypot(matrix.c, matrix.d)
        angle = math.atan2(matrix.b, matrix.a)
        turn = round(angle / (math.pi / 2)) % 4 if angle and math.isfinite(angle) else 0
        font = _get_font(drawn)
        if font not in self.fonts:
            name = ctypes.create_string_buffer(128)
            raw.FPDFText_GetFontInfo(self.handle, at, name, len(name), None)
            # Fonts from before the rupee sign had a code draw it in place of the grave accent.
            self.fonts[font] = bool(_BOLD.search(name.value)), b"rupee" in name.value.lower()
        bold, rupees = self.fonts[font]
        mode = _get_mode(drawn)
        filled = mode == raw.FPDF_TEXTRENDERMODE_FILL and _get_fill(drawn, *self.to_colour)
        red, green, blue, alpha = self.colour if filled else _OUTLINED
        invisible = mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or not alpha
        baseline = (y, -x, -y, x)[turn]
        colour = red, green, blue, alpha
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
