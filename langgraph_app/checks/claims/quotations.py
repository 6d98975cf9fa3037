"""Checks that the words between quotation marks are the evidence's own."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from langgraph_app.checks.terms import fold

_QUOTED = re.compile(
    r'(?<![\d])"([^"]+)"|“([^“”]+)”|„([^„“]+)“|«([^«»]+)»|「([^「」]+)」'
    r"|(?<![\w.,])['‘]((?:[^'‘’]|(?<=\w)['’](?=\w)){1,600})['’](?!\w)"
)
_OMISSION = re.compile(r"\.\.\.|…|\. \. \.|\[[^\[\]]*\]")
_SPEECH = re.compile(
    r"\b(?:said|says?|told|wrote|writes|stated|called|calls|describe[ds]|according to|put it)\b"
)


def quotations_in(text: str) -> list[str]:
    """What the text gives as someone's words. A term in scare quotes is left out."""
    quoted = (found[found.lastindex or 0] for found in _QUOTED.finditer(text))
    shortest = 1 if _SPEECH.search(text) else 3
    return [words for words in quoted if len(words.split()) >= shortest and not _is_a_title(words)]


def _is_a_title(words: str) -> bool:
    """The title of a work is checked as a name."""
    long = [word for word in words.split() if len(word) > 3]
    return len(long) > 1 and all(word[0].isupper() for word in long) and not words.isupper()


def misquoted(claim: str, evidence: Sequence[str]) -> Iterator[str]:
    for quotation in quotations_in(claim):
        pieces = [_bare(piece) for piece in _OMISSION.split(quotation) if _bare(piece).strip()]
        if not any(_holds(_bare(text), pieces) for text in evidence):
            yield quotation


def _holds(text: str, pieces: list[str]) -> bool:
    position = 0
    for piece in pieces:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece) - 1
    return True


@lru_cache(maxsize=256)
def _bare(text: str) -> str:
    words = re.findall(r"[\u3040-\u9fff]|[^\W_]+", fold(text + " ").replace("'", ""))
    return f" {' '.join(words)} "
