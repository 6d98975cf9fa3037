"""Joins the words of a PDF page into runs: a line of a column, or a cell."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from langgraph_app.research.elements import lowered, raised
from langgraph_app.research.readers.pdf.words import UNMAPPED, WITHDRAWN, PlacedWord
from langgraph_app.research.tables import is_figure

BULLET = re.compile(rf"(?:[•◦▪■●○‣·*–\-{UNMAPPED}]|\(?\d{{1,2}}[.)]|\(?[a-z]\))(?:\s+|$)")
_SIGNS = ("$", "€", "£", "¥", "₹")
_APART = re.compile(rf"[$€£¥₹☐☒☑•◦▪■●○‣·{UNMAPPED}]|\(?\d{{1,2}}[.)]|\(?[a-z]\)")
"""A bullet, and a currency sign in an accountant's column, stand apart from their text."""
_LEADER = re.compile(r"[._…]{4,}$")
_SLASHES = "/⁄"
_NUMERIC = "0123456789/.,-"


class Rect(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def middle(self) -> float:
        return (self.bottom + self.top) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)


@dataclass(slots=True, eq=False)
class TextLine:
    """Words side by side, with no gap as wide as one between columns."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    words: list[PlacedWord]
    parts: "list[TextLine] | None" = None
    """The lines of a wrapped cell, if this stands for them all."""

    @property
    def drawn(self) -> "list[TextLine]":
        return self.parts or [self]

    @classmethod
    def of(cls, words: list[PlacedWord]) -> "TextLine":
        first = words[0].style
        size, baseline, bold = first[:3]
        if len(words) > 1 and len({word.style[:3] for word in words}) > 1:
            lengths = defaultdict[tuple[float, float], int](int)
            for word in words:
                lengths[word.style[:2]] += len(word.text)
            # A mark may be longer than the figure that bears it.
            least = 0.85 * max(lengths)[0]
            size, baseline = max(
                lengths, key=lambda one: (one[0] > least or lengths[one] > 12, lengths[one])
            )
            bold = {word.style.bold for word in words if word.text[0].isalnum()} == {True}
        left, right = min(words[0].left, words[-1].left), max(words[0].right, words[-1].right)
        return cls(_text(words, size, baseline), left, right, baseline, size, bold, words)

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_phrase(self) -> bool:
        """Whether no more than a space lies between its words."""
        return all(b.left - a.right < 0.35 * self.size for a, b in pairwise(self.words))


def lines_of(
    words: list[PlacedWord], rules: list[Rect], fields: list[PlacedWord]
) -> list[TextLine]:
    upright = sorted(rule for rule in rules if rule.top - rule.bottom > rule.right - rule.left)
    words = list(_without_leaders(_with_fields(words, fields)))
    runs = list(_runs(words, upright))
    _confirm_partings(runs)
    # Where cells start in other rows, a narrower gap is enough to part two cells.
    starts = Counter(
        round(b[0].left)
        for a, b in pairwise(runs)
        if b[0].left > a[-1].right and abs(a[0].style.baseline - b[0].style.baseline) < 2
    )
    columns = {left for left, count in starts.items() if count > 1}
    cells = (cell for run in runs for cell in _cells(run, columns))
    shown = ([word for word in cell if word.text != WITHDRAWN] for cell in cells)
    return [TextLine.of(cell) for cell in shown if cell]


def _with_fields(words: list[PlacedWord], fields: list[PlacedWord]) -> list[PlacedWord]:
    """Each is put where it is read: next to the word beside it, or else after the line above."""
    for field in fields:
        y = field.style.baseline
        level = [at for at, word in enumerate(words) if abs(word.style.baseline - y) < 7]
        before = [at for at in level if words[at].left <= field.left]
        if level:
            beside = max(before, key=lambda at: words[at].left) if before else level[0]
            field.style = words[beside].style
            words.insert(beside + 1 if before else beside, field)
            continue
        above = [at for at, word in enumerate(words) if word.style.baseline > y]
        words.insert(above[-1] + 1 if above else 0, field)
    return words


def _without_leaders(words: list[PlacedWord]) -> Iterator[PlacedWord]:
    """Drops dot leaders, as in a table of contents."""
    for at, word in enumerate(words):
        if word.text[-1] not in "._…":
            yield word
        elif leader := _LEADER.search(word.text[-400:]):
            if text := word.text[: -len(leader[0])]:
                right = min(word.right, word.left + len(text) * word.style.size / 2)
                yield PlacedWord(text, word.left, right, word.style, word.spaced)
        elif (
            word.text != "." or [one.text for one in words[max(at - 3, 0) : at + 4]].count(".") < 4
        ):
            yield word


def _runs(words: list[PlacedWord], upright: list[Rect]) -> Iterator[list[PlacedWord]]:
    lefts = [rule.left for rule in upright]
    run: list[PlacedWord] = []
    for at, word in enumerate(words):
        if run:
            last = run[-1]
            if len(run) > 1 and word.left < last.right and _is_denominator(run[-2], last, word):
                word.text = f"/{word.text}"
            elif (
                not _is_next(last, word, len(run))
                or (lefts and _is_ruled_off(last, word, upright, lefts))
                or (word.text in _SIGNS and _opens_amount(last, word, words[at + 1 : at + 2]))
            ):
                yield run
                run = []
        run.append(word)
    if run:
        yield run


def _is_next(last: PlacedWord, word: PlacedWord, words: int) -> bool:
    gap, size = word.left - last.right, word.style.size
    if word.style is not last.style:
        least, size = sorted((size, last.style.size))
        shift = 0.45 * size if least == size else min(0.75 * size, least)
        if abs(word.style.baseline - last.style.baseline) >= shift:
            return False
    if gap < -size and word.text[0] >= "\u0590":
        gap = last.left - word.right  # Hebrew and Arabic run the other way.
    if gap < 0.9 * size:
        return gap > -size
    if words == 1 and _APART.fullmatch(last.text):
        return gap < 12 * size
    justified = words > 3 and word.style is last.style and (last.text + word.text).islower()
    return justified and last.text.isalpha() and gap < 2 * size


def _is_ruled_off(
    last: PlacedWord, word: PlacedWord, upright: list[Rect], lefts: list[float]
) -> bool:
    if word.left - last.right < 0.15 * word.style.size:
        return False
    between = upright[bisect_left(lefts, last.right - 1) : bisect_left(lefts, word.left)]
    return any(rule.bottom - 1 < word.style.baseline < rule.top for rule in between)


def _opens_amount(last: PlacedWord, sign: PlacedWord, after: list[PlacedWord]) -> bool:
    """In accounts, a column's currency sign may touch the figure of the column before."""
    if not after or abs(after[0].style.baseline - sign.style.baseline) > 2:
        return False
    far = after[0].left - sign.right > sign.style.size / 2
    leads = sign.text in "$£" or sign.left - last.right > 0.4 * sign.style.size
    return (
        leads
        and (far or is_figure(last.text))
        and (is_figure(after[0].text) or after[0].text in "—–")
    )


def _is_denominator(before: PlacedWord, top: PlacedWord, word: PlacedWord) -> bool:
    """Whether `word` is the bottom of a stacked fraction."""
    small = top.style.size == word.style.size < before.style.size
    astride = (
        top.style.baseline
        > before.style.baseline
        > word.style.baseline
        > top.style.baseline - 2 * top.style.size
    )
    return (
        small
        and astride
        and (top.text + word.text).isdigit()
        and abs(word.left - top.left) < top.style.size
    )


def _confirm_partings(runs: list[list[PlacedWord]]) -> None:
    """Figures that close a run are cells if those of the row above or below line up with them."""
    closing = []
    for run in runs:
        figures = list(takewhile(lambda word: word.parted and is_figure(word.text), run[:0:-1]))
        for word in run:
            word.parted = False
        closing += figures
    for at, word in enumerate(closing):
        word.parted = any(
            0 < abs(other.style.baseline - word.style.baseline) < 3 * word.style.size
            and min(abs(other.left - word.left), abs(other.right - word.right)) < 1
            for other in closing[max(at - 20, 0) : at + 21]
        )


def _cells(run: list[PlacedWord], columns: set[int]) -> Iterator[list[PlacedWord]]:
    """Splits a run into table cells, which may be closer together than justified words."""
    start, short = 0, len(run) < 8 or any(word.parted for word in run)
    if columns or short or run[-1].style.bold:
        for at, (last, word) in enumerate(pairwise(run), 1):
            gap = (word.left - last.right) / word.style.size
            if (gap < 0.4 and not word.parted) or _APART.fullmatch(last.text):
                continue
            separate = word.style is not last.style and word.style.size == last.style.size
            figure = short and (word.parted or is_figure(last.text)) and word.text not in ")%"
            heads = word.style.bold and last.style.bold and gap > 0.65
            if (separate and (figure or heads)) or (round(word.left) in columns and gap > 0.45):
                yield run[start:at]
                start = at
    yield run[start:]


def _text(words: list[PlacedWord], size: float, baseline: float) -> str:
    parts: list[str] = []
    for at, word in enumerate(words):
        text, last = word.text, words[at - 1] if at else word
        if (
            word.style is last.style
            and word.left - last.right > 0.1 * size
            and last.text not in _SIGNS
            and word.style[:2] == (size, baseline)
        ):
            parts.append(f" {text}")  # As most words are.
            continue
        rise = (word.style.baseline - baseline) / size
        glued = not at or _is_glued(last, word, size)
        if text[0] in _SLASHES and last.style.baseline - baseline > 0.12 * size:
            glued = True
        elif word.style.size < 0.87 * size or abs(rise) > 0.2:
            following = words[at + 1].text[0] if at + 1 < len(words) else " "
            if text.isdigit() and following in _SLASHES:
                glued = glued and not last.text[-1].isalnum()  # The top of a fraction.
            elif last.text[-1] in _SLASHES:
                glued = True
            elif rise > 0.12:
                text, glued = raised(text), glued or word.left - last.right < 0.3 * size
            elif rise < -0.08:
                text = lowered(text)
            elif text.isdigit() and last.text[-1].isdigit():
                glued = False
        parts.append(text if glued else f" {text}")
    return "".join(parts).strip().replace("⁄", "/")


def _is_glued(last: PlacedWord, word: PlacedWord, size: float) -> bool:
    """PDFium reports spaces that take no room, as in `0 3 / 2 5`."""
    if not word.spaced or (last.text in _SIGNS and word.text[0] in "(-0123456789"):
        return True
    if word.left - last.right > 0.1 * size:
        return False
    numeric = last.text[-1] in _NUMERIC and word.text[0] in _NUMERIC
    return numeric or last.style.size != word.style.size or word.text[0] in ",.;)’"
