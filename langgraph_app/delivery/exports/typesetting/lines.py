"""Breaks styled text into lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from langgraph_app.delivery.exports.typesetting.bidi import levels_of, visual_order
from langgraph_app.delivery.exports.typesetting.fonts import EM
from langgraph_app.delivery.exports.typesetting.shaping import GRAPHEME, Shaped, shape

Colour = tuple[int, int, int]
INK: Colour = (31, 35, 40)
SOFT: Colour = (89, 98, 108)
ACCENT: Colour = (29, 92, 140)
RULE: Colour = (214, 211, 202)

# A line may end after spaces or a dash, and in Chinese and Japanese before most characters.
_BREAK = regex.compile(
    r"(?<= )(?=[^ ])|(?<=\p{L}[—/])(?=\p{L})"
    r"|(?<=[\p{lb=ID}\p{lb=CJ}。、，！？；：」』）\]])(?=[\p{lb=ID}「『（])"
    r"|(?<=[\p{lb=ID}。、，])(?=[A-Za-z0-9])|(?<=[A-Za-z%])(?=\p{lb=ID})"
)
_SPACES = regex.compile(" +")


@dataclass(frozen=True, eq=False)
class Style:
    size: float
    colour: Colour = INK
    bold: bool = False
    mono: bool = False
    rise: float = 0
    link: str = ""
    """A web address, or `#` and the name of a place in the document."""


Span = tuple[str, Style]


class Piece(NamedTuple):
    shaped: Shaped
    style: Style
    width: float
    level: int
    blank: bool


class Line(NamedTuple):
    pieces: list[Piece]
    """From left to right."""
    width: float


class Paragraph:
    """Shaped once, and then measured or broken to any width."""

    def __init__(self, spans: Sequence[Span], language: str, right_to_left: bool) -> None:
        self._language = language
        self._text = text = "".join(part for part, _ in spans)
        self._styles = [style for part, style in spans for _ in part]
        self._levels = levels = levels_of(text, right_to_left)
        self._cuts = {edge for match in _SPACES.finditer(text) for edge in match.span()}
        self._cuts.update(accumulate(len(part) for part, _ in spans))
        if any(levels):
            self._cuts.update(n for n in range(1, len(text)) if levels[n] != levels[n - 1])
        breaks = [0, *(match.start() for match in _BREAK.finditer(text)), len(text)]
        self._words = [(a, b, self._pieces(a, b)) for a, b in pairwise(breaks) if a < b]

    @property
    def widest_word(self) -> float:
        return max((_ink(pieces) for _, _, pieces in self._words), default=0)

    @property
    def unbroken_width(self) -> float:
        return sum(piece.width for _, _, pieces in self._words for piece in pieces)

    def lines(self, width: float) -> list[Line]:
        width += 0.01  # Rounding must not break text that was measured to fit.
        lines: list[Line] = []
        current: list[Piece] = []
        used = 0.0
        for word in self._fitting(width):
            if current and used + _ink(word) > width:
                lines.append(_line(current))
                current, used = [], 0.0
            current += word
            used += sum(piece.width for piece in word)
        return [*lines, _line(current)]

    def _fitting(self, width: float) -> Iterator[list[Piece]]:
        """The words, with any that is wider than a line taken apart."""
        for start, end, pieces in self._words:
            if _ink(pieces) <= width:
                yield pieces
            else:
                yield from (
                    self._pieces(*m.span()) for m in GRAPHEME.finditer(self._text, start, end)
                )

    def _pieces(self, start: int, end: int) -> list[Piece]:
        pieces = []
        for a, b in pairwise([start, *sorted(self._cuts.intersection(range(start + 1, end))), end]):
            text, style, level = self._text[a:b], self._styles[a], self._levels[a]
            for shaped in shape(text, style.bold, style.mono, level % 2 == 1, self._language):
                width = shaped.width * style.size / EM
                pieces.append(Piece(shaped, style, width, level, text[0] == " "))
        return pieces


def _trimmed(pieces: list[Piece]) -> list[Piece]:
    return pieces[:-1] if pieces and pieces[-1].blank else pieces


def _ink(pieces: list[Piece]) -> float:
    return sum(piece.width for piece in _trimmed(pieces))


def _line(pieces: list[Piece]) -> Line:
    kept = _trimmed(pieces)
    return Line(visual_order(kept, [piece.level for piece in kept]), _ink(pieces))
