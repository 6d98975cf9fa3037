"""Finds a long run of words that was taken from a source and not put in quotation marks."""

import re

from langgraph_app.core.caches import text_cache

LONG_RUN = 20
"""Names of laws and agencies, with a figure beside them, honestly reach a dozen words."""

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]|\d+(?:[.,]\d+)*|[^\W_{_UNSPACED}]+")
_QUOTED = re.compile(r'"[^"]*"|“[^“”]*”|„[^„“]*“|«[^«»]*»|「[^「」]*」|`[^`]*`')


def copied_run(text: str, source_text: str) -> str | None:
    """The first such run, as `text` spells it. Changing case or punctuation does not hide one."""
    for unquoted in _QUOTED.split(text):
        found = list(_WORD.finditer(unquoted))
        words = tuple(match[0].casefold() for match in found)
        starts = range(len(words) - LONG_RUN + 1)
        copied = [hash(words[n : n + LONG_RUN]) in _runs(source_text) for n in starts]
        if True in copied:
            first = copied.index(True)
            last = [*copied, False].index(False, first) + LONG_RUN - 2
            return unquoted[found[first].start() : found[last].end()]
    return None


@text_cache(maxsize=512)
def _runs(source_text: str) -> frozenset[int]:
    words = tuple(word.casefold() for word in _WORD.findall(source_text))
    return frozenset(hash(words[n : n + LONG_RUN]) for n in range(len(words) - LONG_RUN + 1))
