"""Finds a font for each character: in the installed font packages first, then on the system."""

import os
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import regex
import uharfbuzz as hb

from langgraph_app.core.caches import text_cache
from langgraph_app.core.errors import CopydeskError

EM = 1000
"""Every font is scaled to this many units."""

_TEXT = ("fontpkg_noto_sans", "fontpkg_noto_sans_arabic")
_MONO = ("fontpkg_jetbrains_mono",)
_OPTIONAL = ("noto_cjk_sans_jp_regular",)
_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
_UNSEEN = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Zs}]")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff00-\uffef]")


class MissingFont(CopydeskError):
    kind = "missing_font"


@dataclass(frozen=True)
class Font:
    path: Path
    bold: bool

    @cached_property
    def shaper(self) -> Any:
        font = hb.Font(hb.Face(hb.Blob.from_file_path(self.path)))
        font.scale = (EM, EM)
        font.set_variations({"wght": 700 if self.bold else 400})
        if self.bold and font.get_style_value(hb.StyleTag.WEIGHT) < 600:
            font.synthetic_bold = (0.02, 0.02, False)
        return font

    @cached_property
    def _has_outlines(self) -> bool:
        # Colour fonts keep their pictures outside the outlines, and a last resort holds only boxes.
        face = self.shaper.face
        pictures = face.has_color_png or face.has_color_paint or face.has_color_layers
        return not pictures and "lastresort" not in self.path.name.lower()

    def draws(self, characters: str) -> bool:
        return all(map(self.shaper.get_nominal_glyph, map(ord, characters))) and self._has_outlines


@text_cache(maxsize=50_000)
def fonts_for(grapheme: str, bold: bool, mono: bool) -> tuple[tuple[str, Font], ...]:
    """One font for a letter and its marks, or failing that, one for each."""
    seen = _UNSEEN.sub("", grapheme)
    for font in _candidates(bold, mono):
        if font.draws(seen):
            return ((grapheme, font),)
    if len(grapheme) > 1:
        return tuple(part for character in grapheme for part in fonts_for(character, bold, mono))
    # The next export then sees a font that was added in answer to this message.
    _packaged.cache_clear()
    _on_system.cache_clear()
    raise _missing(grapheme)


def _missing(character: str) -> MissingFont:
    name = unicodedata.name(character, "unnamed").lower()
    remedy = "Put a font that has it, such as one of the Noto family, in ~/.fonts"
    if _EMOJI.match(character):
        remedy = "Put a black-and-white emoji font, such as Noto Emoji, in ~/.fonts"
    elif _CJK.match(character):
        remedy = "Run `pip install 'copydesk[cjk]'`, or put a font that has it in ~/.fonts"
    return MissingFont(
        f"No installed font can draw “{character}” (U+{ord(character):04X}, {name}).",
        remedy=f"{remedy}. HTML and DOCX exports need no font here.",
    )


def system_folders() -> list[Path]:
    home = Path.home()
    windows = [Path(os.environ[name]) for name in ("WINDIR",) if name in os.environ]
    return [
        *(home / name for name in (".fonts", ".local/share/fonts", "Library/Fonts")),
        *map(Path, ("/usr/share/fonts", "/usr/local/share/fonts")),
        *map(Path, ("/Library/Fonts", "/System/Library/Fonts")),
        *(folder / "Fonts" for folder in windows),
    ]


def _candidates(bold: bool, mono: bool) -> Iterator[Font]:
    for package in (*_MONO, *_TEXT, *_OPTIONAL) if mono else (*_TEXT, *_MONO, *_OPTIONAL):
        yield from _packaged(package, bold)
    yield from _on_system(bold)


@cache
def _on_system(bold: bool) -> list[Font]:
    found = [path for folder in system_folders() for path in _font_files(folder)]
    return [Font(p, bold) for p in sorted(found, key=lambda p: _unlikeness(p.stem.lower(), bold))]


def _unlikeness(name: str, bold: bool) -> tuple[int, ...]:
    """Orders fonts by how well they sit beside the text's own. A family's plain name is short."""
    slanted = "italic" in name or "oblique" in name
    weight = ("bold" in name) != bold
    return slanted, "sans" not in name, "cjk" not in name, weight, len(name.replace("regular", ""))


@cache
def _packaged(package: str, bold: bool) -> list[Font]:
    spec = find_spec(package)
    folders = spec.submodule_search_locations if spec else None
    found = [path for folder in folders or () for path in _font_files(Path(folder))]
    return [Font(path, bold) for path in found if "Italic" not in path.name]


def _font_files(folder: Path) -> list[Path]:
    paths = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
    return sorted(p for p in paths if p.suffix.lower() in _SUFFIXES and os.access(p, os.R_OK))
