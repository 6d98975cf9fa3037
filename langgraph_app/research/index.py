"""BM25 over the passages of one run's documents."""

import math
import threading
from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from cachetools import LRUCache, cached

from langgraph_app.article.corpus import Excerpt, Reading, SourceDocument
from langgraph_app.checks.text import terms
from langgraph_app.core.caches import register_cache

Key = tuple[int, int]
"""A passage: which document, and which of its excerpts."""

STORED_LANGUAGE = "en"
"""Stored documents are found by stems of this language. Other words then match as written."""

_K1, _B = 1.2, 0.6
_USUAL_LENGTH = 45
"""Terms in a passage. Passages are cut to a size, so it need not be measured."""
_TITLE_WEIGHT, _HEADING_WEIGHT = 1.0, 1.5
_CACHED_BYTES = 50_000_000
_ROWS_COUNT_AS = 5
"""However long its tables, they make a word as common as this many passages would."""


class Postings:
    """One document's terms. It depends on the content alone, so runs can share it."""

    def __init__(self, reading: Reading, title: str, language: str) -> None:
        titled = terms(title, language)
        found: dict[str, list[float]] = defaultdict(list)
        for at, excerpt in enumerate(reading.excerpts):
            for term, weight in _weights(excerpt, titled, language).items():
                found[term] += (at, weight)
        # Packed, since a dictionary for each term takes five times the memory.
        self.packed = {term: array("f", pairs).tobytes() for term, pairs in found.items()}
        self.size = sum(100 + len(pairs) for pairs in self.packed.values())
        rows = sum(excerpt.tabular for excerpt in reading.excerpts)
        self.shares = [min(1, _ROWS_COUNT_AS / rows) if e.tabular else 1 for e in reading.excerpts]
        """What each passage counts for in the statistics."""

    def weights(self, term: str) -> dict[int, float]:
        """The term's weight in each passage that holds it."""
        pairs = array("f", self.packed.get(term, b""))
        return dict(zip(map(int, pairs[::2]), pairs[1::2], strict=True))


@cached(
    LRUCache(_CACHED_BYTES, lambda postings: min(postings.size, _CACHED_BYTES)),
    key=lambda reading, title, language: (reading.id, title, language),
    lock=threading.Lock(),
)
def _postings(reading: Reading, title: str, language: str) -> Postings:
    return Postings(reading, title, language)


register_cache(_postings.cache_clear)


def _weights(excerpt: Excerpt, titled: list[str], language: str) -> dict[str, float]:
    words = terms(excerpt.text, language)
    # Headers repeat in every row, which says nothing more about them.
    counts: dict[str, float] = dict.fromkeys(words, 1) if excerpt.tabular else {**Counter(words)}
    norm = 1 - _B + _B * max(len(words), _USUAL_LENGTH / 2) / _USUAL_LENGTH
    counts = {term: count / norm for term, count in counts.items()}
    headed = terms(" ".join(excerpt.headings), language)
    for extra, weight in ((titled, _TITLE_WEIGHT), (headed, _HEADING_WEIGHT)):
        for term in dict.fromkeys(extra):
            counts[term] = counts.get(term, 0) + weight
    return {term: count * (_K1 + 1) / (count + _K1) for term, count in counts.items()}


def document_weights(reading: Reading) -> dict[str, float]:
    """How much a whole document is about each term: by its best passage, and by all of them."""
    postings, count = _postings(reading, reading.title, STORED_LANGUAGE), len(reading.excerpts) + 1
    weights = {term: array("f", pairs)[1::2] for term, pairs in postings.packed.items()}
    return {term: round(max(each) + sum(each) / count, 2) for term, each in weights.items()}


def _rarity(holding_it: float, total: float) -> float:
    return math.log(1 + (total - holding_it + 0.5) / (holding_it + 0.5))


class Index:
    def __init__(self, documents: Sequence[SourceDocument], language: str = "en") -> None:
        self.documents = documents
        self.language = language
        self.postings = [_postings(one.reading, one.source.title, language) for one in documents]
        self._total = sum(sum(document.shares) for document in self.postings)

    def excerpt(self, key: Key) -> Excerpt:
        return self.documents[key[0]].reading.excerpts[key[1]]

    def terms(self, text: str) -> list[str]:
        return list(dict.fromkeys(terms(text, self.language)))

    def matches(self, term: str) -> dict[Key, float]:
        return {
            (number, at): weight
            for number, document in enumerate(self.postings)
            if term in document.packed
            for at, weight in document.weights(term).items()
        }

    def specificity(self, term: str) -> float:
        """High for a term of few documents. What all of them share cannot tell them apart."""
        holders = sum(term in document.packed for document in self.postings)
        return math.sqrt(_rarity(holders, len(self.postings)))

    def scores(self, query: Mapping[str, float]) -> dict[Key, float]:
        """Each matching passage's score for terms with their emphasis, the best being 1."""
        scores: dict[Key, float] = defaultdict(float)
        for term, emphasis in query.items():
            matches = self.matches(term)
            count = sum(self.postings[number].shares[at] for number, at in matches)
            weight = emphasis * _rarity(count, self._total)
            for key, strength in matches.items():
                scores[key] += weight * strength
        best = max(scores.values(), default=1)
        return {key: score / best for key, score in scores.items()}
