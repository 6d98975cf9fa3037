"""One word as glyphs."""

import unicodedata
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import regex
import uharfbuzz as hb

from langgraph_app.core.caches import text_cache
from langgraph_app.delivery.exports.typesetting.fonts import Font, fonts_for

GRAPHEME = regex.compile(r"\X")
# Latin ligatures gain little, and in code they would show signs that were never typed.
_NO_LIGATURES = {"liga": False, "clig": False, "calt": False}


class Cluster(NamedTuple):
    """The fewest characters that can be drawn by themselves."""

    text: str
    glyphs: tuple[tuple[int, int, int], ...]
    """Each glyph's id, x and y."""
    width: int
    """Before kerning."""


@dataclass(frozen=True, eq=False)
class Shaped:
    """Text in one font and one direction. Its clusters run from left to right."""

    font: Font
    clusters: tuple[Cluster, ...]
    advances: tuple[int, ...]
    width: int
    right_to_left: bool


@text_cache(maxsize=30_000)
def shape(
    word: str, bold: bool, mono: bool, right_to_left: bool, language: str
) -> tuple[Shaped, ...]:
    """In reading order: one part for each font and script that the word needs."""
    parts = (
        part for grapheme in GRAPHEME.findall(word) for part in fonts_for(grapheme, bold, mono)
    )
    return tuple(
        _shape("".join(text for text, _ in run), font, right_to_left, language)
        for (font, _), run in groupby(parts, lambda part: (part[1], _script(part[0][0])))
    )


@text_cache(maxsize=30_000)
def _script(character: str) -> str:
    """A character's name starts with its script. ASCII signs are kerned with Latin letters."""
    return "LATIN" if character.isascii() else unicodedata.name(character, "").partition(" ")[0]


def _shape(text: str, font: Font, right_to_left: bool, language: str) -> Shaped:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character) for character in text])
    buffer.direction = "rtl" if right_to_left else "ltr"
    buffer.language = language
    buffer.guess_segment_properties()
    hb.shape(font.shaper, buffer, _NO_LIGATURES if _script(text[0]) == "LATIN" else {})

    starts = sorted({info.cluster for info in buffer.glyph_infos})
    ends = dict(zip(starts, [*starts[1:], len(text)], strict=True))
    clusters, advances = [], []
    shaped = zip(buffer.glyph_infos, buffer.glyph_positions, strict=True)
    for start, group in groupby(shaped, lambda pair: pair[0].cluster):
        glyphs, advance = [], 0
        for info, position in group:
            glyphs.append((info.codepoint, advance + position.x_offset, position.y_offset))
            advance += position.x_advance
        alone = len(glyphs) == 1 and advance > 0
        width = font.shaper.get_glyph_h_advance(glyphs[0][0]) if alone else advance
        clusters.append(Cluster(text[start : ends[start]], tuple(glyphs), width))
        advances.append(advance)
    return Shaped(font, tuple(clusters), tuple(advances), sum(advances), right_to_left)
