"""Checks that each section is in the language that the brief asked for."""

import re
from functools import cache

import pycld2
import regex

from langgraph_app.core.document import Document, Place, Section, count_words
from langgraph_app.core.findings import Finding

_FEWEST_WORDS = 12
_FOREIGN_PERCENT = 50
_NOT_PROSE = re.compile(r'`[^`]*`|\S+://\S+|\S+@\S+|"[^"]*"|“[^“”]*”|„[^„“]*“|«[^«»]*»')
_NAMES = regex.compile(r"\b\p{Lu}\w*(?:,? (?:\p{Ll}{1,3} )?\p{Lu}\w*)+")
_UNREADABLE = regex.compile(r"[^\p{L}\p{M}']+")
_DETECTOR_CODES = {"he": "iw", "jv": "jw", "nb": "no", "fil": "tl", "cmn": "zh", "yue": "zh"}
# The detector cannot tell these apart on a paragraph.
_NEIGHBOURS = (
    {"no", "nn", "da"},
    {"bs", "hr", "sr"},
    {"id", "ms"},
    {"cs", "sk"},
    {"gl", "pt"},
    {"en", "sco"},
    {"hi", "bh"},
)


def _code(tag: str) -> str:
    base = tag.partition("-")[0].lower()
    return _DETECTOR_CODES.get(base, base)


@cache
def _names() -> dict[str, str]:
    detected = set(pycld2.DETECTED_LANGUAGES)
    known = [(name, code) for name, code in reversed(pycld2.LANGUAGES) if name in detected]
    return {_code(code): name.replace("_", " ").title() for name, code in known}


def knows(language: str) -> bool:
    """Whether text in that language can be recognized. If not, the check does not run."""
    return _code(language) in _names()


def name_of(language: str) -> str:
    """`German` for `de-AT`. An unknown tag comes back as it is."""
    return _names().get(_code(language), language)


def tag_of(name: str) -> str | None:
    """`de` for `German`."""
    code = next((code for code, known in _names().items() if known == name.strip().title()), None)
    return {"iw": "he", "jw": "jv"}.get(code or "", code)


def check_language(document: Document, language: str) -> list[Finding]:
    if not knows(language):
        return []
    return [
        Finding(
            check="language",
            message=f"This section is in {found}. Write it in {name_of(language)}.",
            place=Place(section=index),
        )
        for index, section in enumerate(document.sections)
        if (found := other_language(_prose(section), language))
    ]


def _prose(section: Section) -> str:
    blocks = (block for block in section.blocks if block.kind != "table")
    return "\n".join(sentence.text for block in blocks for sentence in block.sentences)


def other_language(text: str, language: str) -> str | None:
    """The language that most of `text` is in, if that is surely not the one asked for."""
    prose = _UNREADABLE.sub(" ", _NAMES.sub(" ", _NOT_PROSE.sub(" ", text)))
    if count_words(prose) < _FEWEST_WORDS and len(prose) < 100:
        return None
    reliable, _, found = pycld2.detect(prose, isPlainText=True)
    wanted = _code(language)
    accepted = {wanted, "un"}.union(*(group for group in _NEIGHBOURS if wanted in group))
    foreign = [(code, percent) for _, code, percent, _ in found if _code(code) not in accepted]
    if reliable and sum(percent for _, percent in foreign) > _FOREIGN_PERCENT:
        return name_of(foreign[0][0])
    return None
