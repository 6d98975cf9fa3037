"""Ranks one run's passages: by words with BM25, and by meaning with a small embedding model."""

import math
import threading
from array import array
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import Any

from cachetools import LRUCache, cached

from langgraph_app.article.corpus import Excerpt, Reading, SourceDocument
from langgraph_app.article.evidence import Passage, Research
from langgraph_app.checks.text import terms
from langgraph_app.core.caches import register_cache
from langgraph_app.core.errors import RunFailure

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
MODEL = "Xenova/all-MiniLM-L6-v2"
_MOST_TOKENS = 192
_cache: LRUCache[str, Any] = LRUCache(20_000)
_lock = threading.Lock()
_ANSWERS = 10
_MOST_EMBEDDED = 1500
"""About 15 s on one core. In a larger corpus, words and each document's opening preselect."""
_WEIGHT_OF_WORDS = 0.25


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


def _rarity(with_term: float, total: float) -> float:
    return math.log(1 + (total - with_term + 0.5) / (with_term + 0.5))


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


@cache
def _model() -> tuple[Any, Any]:
    import onnxruntime
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from tokenizers import Tokenizer, Truncation

    def path(name: str) -> str:
        # Asking the hub whether a cached file is current would tell it of every run.
        cached = try_to_load_from_cache(MODEL, name)
        return cached if isinstance(cached, str) else str(hf_hub_download(MODEL, name))

    try:
        vocabulary, weights = path("tokenizer.json"), path("onnx/model_quantized.onnx")
    except OSError as error:
        raise RunFailure(
            f"The search model {MODEL} (23 MB) could not be downloaded.",
            remedy="Connect to huggingface.co once, and resume the run.",
            kind="model_download",
        ) from error
    encode = partial(
        Tokenizer.from_file(vocabulary).compile().encode,
        padding=None,
        truncation=Truncation(_MOST_TOKENS),
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return encode, onnxruntime.InferenceSession(weights, options)


def _embed(text: str) -> Any:
    """One text at a time: a quantized model's output depends on what shares its batch."""
    import numpy as np

    with _lock:
        if (known := _cache.get(text)) is not None:
            return known
        encode, session = _model()
    ids = np.array([encode(text).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    mean = session.run(None, inputs)[0][0].mean(axis=0)
    vector = mean / np.linalg.norm(mean)
    with _lock:
        _cache[text] = vector
    return vector


@register_cache
def forget() -> None:
    with _lock:
        _cache.clear()


def similarities(query: str, texts: Sequence[str]) -> list[float]:
    """The cosine of each text with the query. It blocks."""
    asked = _embed(query)
    return [float(_embed(text) @ asked) for text in texts]


def by_words(index: Index, text: str) -> dict[Key, float]:
    """Best first."""
    scores = index.scores(dict.fromkeys(index.terms(text), 1))
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))


def by_meaning_and_words(index: Index, keys: Sequence[Key], text: str) -> dict[Key, float]:
    """Those of `keys` that were compared, best first. A score is a cosine, raised by words."""
    words, allowed = by_words(index, text), set(keys)
    matching = islice((key for key in words if key in allowed), _MOST_EMBEDDED // 5)
    # Every document's first passage comes before any document's second.
    early = sorted(keys, key=lambda key: key[::-1])[:_MOST_EMBEDDED]
    compared = list(dict.fromkeys(chain(matching, early)))
    texts = [passage_of(index.documents[n], at, 0).as_evidence() for n, at in compared]
    # BM25's best is always 1, however poor, so it counts by the share of the words that match.
    terms = index.terms(text)
    known = sum(any(term in one.packed for one in index.postings) for term in terms)
    weight = _WEIGHT_OF_WORDS * known / (len(terms) or 1)
    scores = {
        key: cosine + weight * words.get(key, 0.0)
        for key, cosine in zip(compared, similarities(text, texts), strict=True)
    }
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))


def by_meaning(passages: Collection[Passage], text: str) -> dict[int, float]:
    """Best first, for passages that a run kept and whose documents are not at hand."""
    if not passages:
        return {}
    cosines = similarities(text, [passage.as_evidence() for passage in passages])
    scores = zip((passage.id for passage in passages), cosines, strict=True)
    return dict(sorted(scores, key=lambda item: -item[1]))


def answer(documents: Sequence[SourceDocument], question: str) -> Research:
    """The passages that best match its words, with no text twice."""
    index, best = Index(documents), dict[str, Key]()
    for key in by_words(index, question):
        best.setdefault(index.excerpt(key).text.casefold(), key)
    return research_of(documents, list(best.values())[:_ANSWERS])


def research_of(documents: Sequence[SourceDocument], keys: Iterable[Key] | None = None) -> Research:
    """Numbers those passages, or all of them."""
    if keys is None:
        keys = ((n, at) for n, h in enumerate(documents) for at in range(len(h.reading.excerpts)))
    chosen = list(keys)
    return Research(
        sources=tuple(documents[n].source for n in dict.fromkeys(n for n, _ in chosen)),
        passages=tuple(passage_of(documents[n], at, id) for id, (n, at) in enumerate(chosen, 1)),
    )


def passage_of(document: SourceDocument, at: int, number: int) -> Passage:
    excerpt = document.reading.excerpts[at]
    return Passage(
        id=number,
        source=document.source.id,
        locator=excerpt.locator,
        text=excerpt.text,
        context=" > ".join((document.source.title, *excerpt.headings)),
        tabular=excerpt.tabular,
        position=at,
        speaker=excerpt.speaker,
    )
