"""Confirms that words which a model attributes to a text are in it."""

import re

from langgraph_app.checks.terms import fold
from langgraph_app.core.caches import text_cache

_WORD = re.compile(r"[\u3040-\u9fff]|(?:[^\W_\u3040-\u9fff][\u0300-\u036f]*)+")
_OMISSION = re.compile(r"\.\.\.|…")


def locate(words: str, text: str) -> tuple[int, int] | None:
    """Where `text` has those words, whatever their case and punctuation. `…` may skip some."""
    have, spans = _words(text)
    first, position = None, 0
    for piece, _ in filter(all, map(_words, _OMISSION.split(words))):
        starts = range(position, len(have) - len(piece) + 1)
        at = next((n for n in starts if have[n : n + len(piece)] == piece), None)
        if at is None:
            return None
        first, position = at if first is None else first, at + len(piece)
    return None if first is None else (spans[first][0], spans[position - 1][1])


@text_cache(maxsize=4096)
def _words(text: str) -> tuple[tuple[str, ...], tuple[tuple[int, int], ...]]:
    found = list(_WORD.finditer(text))
    return tuple(fold(match[0]) for match in found), tuple(match.span() for match in found)
