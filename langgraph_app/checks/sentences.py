"""Splits text into sentences."""

import re
from collections.abc import Iterator

import sentencex

from langgraph_app.checks.terms import base_language

# The segmenter is quadratic in the length of a paragraph, so a long one is read in windows.
_WINDOW = 4000
_NOT_AN_END = re.compile(r"\b(?:approx|est|incl|excl|Sept|U\.S\.C)\.\s*$")


def split_sentences(text: str, language: str = "en") -> list[str]:
    """Each sentence, word for word. A blank line ends one, and a single line break does not."""
    sentences: list[str] = []
    for piece in _pieces(text, base_language(language)):
        if sentences and _continues(sentences[-1], piece):
            sentences[-1] += piece
        else:
            sentences.append(piece)
    return [stripped for sentence in sentences if (stripped := sentence.strip())]


def _continues(sentence: str, piece: str) -> bool:
    if len(sentence) > _WINDOW:
        return False
    if sentence.endswith("!") and piece.startswith("["):
        return True  # A Markdown image.
    after_a_quotation = sentence.rstrip().endswith(('"', "”")) and piece[:1].islower()
    return after_a_quotation or bool(_NOT_AN_END.search(sentence[-12:]))


def _pieces(text: str, language: str) -> Iterator[str]:
    start = 0
    while len(text) - start > _WINDOW:
        window = text[start : start + _WINDOW]
        whole = sentencex.segment(language, window)[:-1] or [window[: window.rfind(" ") + 1]]
        yield from whole if any(whole) else [window]
        start += sum(map(len, whole)) or _WINDOW
    yield from sentencex.segment(language, text[start:])
