"""Finds a team's terms in text, in time that does not grow with the number of terms."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from langgraph_app.core.caches import text_cache

# A hyphen joins words as a space does. In scripts without spaces, each character is a token.
_TOKEN = regex.compile(r"(?V1)[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+|[^\s\-\u2010\u2011]")
# Normalizing would spell ™ as two letters, and join them to the word before.
_ALIKE = str.maketrans("’‘™℠", "''®®", "\u00ad\u200b\u2060")


def plain(text: str) -> str:
    """One spelling for text that looks the same."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_ALIKE))


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(token.casefold() for token in _TOKEN.findall(plain(text)))


def _inflections(word: str) -> Iterator[str]:
    """Short words are left alone: `new` must not find `news`, nor `car` find `caring`."""
    if not re.fullmatch("[a-z]{4,}", word):
        return
    stem = word[:-1] + "i" if re.search("[^aeiou]y$", word) else word
    yield stem + ("es" if re.search("(i|s|x|z|ch|sh)$", stem) else "s")
    if len(word) > 4:
        yield stem.removesuffix("e") + "ed"
        yield word.removesuffix("e") + "ing"


def _forms(tokens: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    yield from ((*tokens[:-1], last) for last in _inflections(tokens[-1]))
    if len(tokens) > 1:
        yield from ((first, *tokens[1:]) for first in _inflections(tokens[0]))


@dataclass(frozen=True)
class Hit:
    term: str
    """As the team spelt it."""
    start: int
    end: int


class Phrases:
    def __init__(self, terms: Iterable[str], *, inflect: bool) -> None:
        exact = {tokens: term for term in terms if (tokens := _tokens(term))}
        forms = {form: t for tokens, t in exact.items() for form in _forms(tokens) if inflect}
        self._terms = forms | exact
        lengths = defaultdict(set)
        for tokens in self._terms:
            lengths[tokens[0]].add(len(tokens))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def find(self, text: str) -> Iterator[Hit]:
        """The longest term at each place in `text`, which must be `plain`."""
        if not self._terms or self._lengths.keys().isdisjoint(tokens := _tokens(text)):
            return
        spans = [match.span() for match in _TOKEN.finditer(text)]
        free = 0
        for at, token in enumerate(tokens):
            for length in self._lengths.get(token, ()) if at >= free else ():
                if term := self._terms.get(found := tokens[at : at + length]):
                    free = at + len(found)
                    yield Hit(term, spans[at][0], spans[free - 1][1])
                    break


@text_cache(maxsize=64)
def phrases(terms: tuple[str, ...], language: str) -> Phrases:
    return Phrases(terms, inflect=language.lower().partition("-")[0] == "en")
