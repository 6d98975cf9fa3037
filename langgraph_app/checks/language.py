"""Checks that each section is in the language that the brief asked for."""

import re
from collections.abc import Sequence
from functools import cache
from threading import Lock
from typing import Any

import regex
from babel import Locale

from langgraph_app.article.document import Document, Place, Section, count_words
from langgraph_app.article.findings import Finding, NotChecked
from langgraph_app.checks.text import QUOTATION, base_language
from langgraph_app.core.caches import text_cache

_FEWEST_WORDS = 12
_SURE = 0.98
"""The probability that the other languages must have between them."""
_NOT_PROSE = re.compile(rf"`[^`]*`|\S+://\S+|\S+@\S+|{QUOTATION.pattern}")
_NAMES = regex.compile(r"\b\p{Lu}\w*(?:,? (?:\p{Ll}{1,3} )?\p{Lu}\w*)+")
_UNREADABLE = regex.compile(r"[^\p{L}\p{M}']+")
_DETECTOR_CODES = {"iw": "he", "jw": "jv", "nb": "no", "fil": "tl", "cmn": "zh", "yue": "zh"}
# The detector's languages, without the dialects that it mistakes their standard forms for.
_LANGUAGES = """af am ar as az ba be bg bn br bs ca cs cy da de dz el en eo es et eu fa fi fo fr fy
    ga gd gl gu ha he hi hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lg ln lo lt lv mg
    mk ml mn mr ms mt my ne nl nn no nso oc om or pa pl ps pt qu ro ru rw sa si sk sl sn so sq sr st
    sv sw ta te tg th tk tl tr tt ug uk ur uz vi xh yo zh zu""".split()
_NO_LANGUAGE = "zxx"
# The detector cannot tell these apart on a paragraph.
_NEIGHBOURS = ({"no", "nn", "da"}, {"bs", "hr", "sr"}, {"id", "ms"}, {"cs", "sk"}, {"gl", "pt"})
# Read now, since a stage that names its language may not block the event loop.
_ENGLISH_NAMES = {
    str(code): str(name) for code, name in Locale("en").languages.items() if "_" not in code
}
_loading = Lock()


def _code(tag: str) -> str:
    base = base_language(tag)
    return _DETECTOR_CODES.get(base, base)


@cache
def _detector() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    detector = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    detector.set_languages([*_LANGUAGES, _NO_LANGUAGE])
    return detector


def knows(language: str) -> bool:
    """Whether text in that language can be recognized. If not, the check does not run."""
    return _code(language) in _LANGUAGES


def name_of(language: str) -> str:
    """`German` for `de-AT`. An unknown tag comes back as it is."""
    return _ENGLISH_NAMES.get(_code(language), language)


def tag_of(name: str) -> str | None:
    """`de` for `German`."""
    wanted = name.strip().casefold()
    # "Ga" and "Ho" name languages too, but whoever writes so few letters means a tag.
    named = (code for code, known in _ENGLISH_NAMES.items() if known.casefold() == wanted)
    return next((code for code in named if len(wanted) > 3 or knows(code)), None)


def check_language(document: Document, language: str) -> Sequence[Finding | NotChecked]:
    if not knows(language):
        return [NotChecked(check="language", reason=f"The language {language} cannot be detected.")]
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


@text_cache(maxsize=512)
def other_language(text: str, language: str) -> str | None:
    """The language that most of `text` is in, if that is surely not the one asked for."""
    prose = _UNREADABLE.sub(" ", _NAMES.sub(" ", _NOT_PROSE.sub(" ", text)))
    if count_words(prose) < _FEWEST_WORDS and len(prose) < 100:
        return None
    with _loading:
        detector = _detector()
    wanted = _code(language)
    accepted = {wanted, _NO_LANGUAGE}.union(*(group for group in _NEIGHBOURS if wanted in group))
    foreign = [(code, chance) for code, chance in detector.rank(prose) if code not in accepted]
    return name_of(foreign[0][0]) if sum(chance for _, chance in foreign) > _SURE else None
