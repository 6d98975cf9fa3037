"""Runs Typst on one of our templates.

Text reaches a template only as JSON, which it never evaluates. The templates import no package,
and Typst can read only a temporary folder that holds them and the article's figures.
"""

import json
import re
import shutil
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import regex
import typst

from langgraph_app.core.errors import CopydeskError

_TEMPLATES = Path(__file__).with_name("templates")
_FONTS = Path(__file__).with_name("fonts")
_UNDRAWN = re.compile(r'the text `"(?:\\u\{(\w+)\}|(.))', re.DOTALL)
_LAST_RESORT = re.compile(rb"/BaseFont\s*/[A-Z]{6}\+\.?LastResort")
_EMOJI = regex.compile(r"[\p{Extended_Pictographic}\p{Regional_Indicator}]")
_CJK = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff00-\uffef]")


class MissingFont(CopydeskError):
    kind = "missing_font"
    remedy = "Put a font that has it in ~/.fonts. HTML and DOCX exports need no font here."


def typeset_pdf(
    template: str, data: object, figures: Mapping[str, bytes], created: datetime
) -> bytes:
    with _compiler(template, data, figures) as compiler:
        return _checked_pdf(compiler, created)


def typeset_png(template: str, data: object, ppi: int) -> bytes:
    """For a template that makes one page."""
    with _compiler(template, data, {}) as compiler:
        _checked_pdf(compiler, datetime.now())
        png = compiler.compile(format="png", ppi=ppi)
    assert isinstance(png, bytes)
    return png


@cache
def find_fonts() -> typst.Fonts:
    """Ours, Typst's own and the system's."""
    return typst.Fonts(font_paths=[_FONTS])


@contextmanager
def _compiler(
    template: str, data: object, figures: Mapping[str, bytes]
) -> Iterator[typst.Compiler]:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        for source in _TEMPLATES.glob("*.typ"):
            shutil.copyfile(source, root / source.name)
        for name, png in figures.items():
            (root / name).write_bytes(png)
        yield typst.Compiler(
            root / template, root, find_fonts(), sys_inputs={"data": json.dumps(data)}
        )


def _checked_pdf(compiler: typst.Compiler, created: datetime) -> bytes:
    """Typst draws an empty box for a character that no font has, except in PDF/A."""
    try:
        pdf = compiler.compile(pdf_standards="a-2b", timestamp=int(created.timestamp()))
    except typst.TypstError as error:
        if undrawn := _UNDRAWN.search(error.message):
            find_fonts.cache_clear()  # So that the next export sees a font added meanwhile.
            raise _missing_font(undrawn[2] or chr(int(undrawn[1], 16))) from error
        raise CopydeskError(
            f"Typst could not set this text: {error.message}.",
            remedy="Export it as HTML or DOCX.",
        ) from error
    assert isinstance(pdf, bytes)
    # This font of macOS has a box for every character, so Typst takes none to be missing.
    if _LAST_RESORT.search(pdf):
        find_fonts.cache_clear()
        raise MissingFont("The text has a character that only the Last Resort font can draw.")
    return pdf


def _missing_font(character: str) -> MissingFont:
    font = "a font that has it, such as one of the Noto family (fonts-noto-core on Debian)"
    if _EMOJI.match(character):
        font = "an emoji font, such as Noto Color Emoji (fonts-noto-color-emoji on Debian)"
    elif _CJK.match(character):
        font = "Noto Sans CJK (fonts-noto-cjk on Debian)"
    name = unicodedata.name(character, "unnamed").lower()
    shown = character if character.isprintable() else "\ufffd"
    return MissingFont(
        f"No installed font can draw “{shown}” (U+{ord(character):04X}, {name}).",
        remedy=f"Install {font}, or put it in ~/.fonts. HTML and DOCX exports need no font here.",
    )
