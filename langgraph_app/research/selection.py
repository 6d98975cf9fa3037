"""Ranks passages by meaning and by words, and numbers them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

from langgraph_app.article.corpus import SourceDocument
from langgraph_app.article.evidence import Passage, Research
from langgraph_app.research.index import Index, Key

_ANSWERS = 10
_MOST_EMBEDDED = 1500
"""About 15 s on one core. In a larger corpus, words and each document's opening preselect."""
_WEIGHT_OF_WORDS = 0.25


def by_words(index: Index, text: str) -> dict[Key, float]:
    """Best first."""
    scores = index.scores(dict.fromkeys(index.terms(text), 1))
    return dict(sorted(scores.items(), key=lambda item: (-item[1], item[0])))


def by_meaning_and_words(index: Index, keys: Sequence[Key], text: str) -> dict[Key, float]:
    """Those of `keys` that were compared, best first. A score is a cosine, raised by words."""
    from langgraph_app.research.embeddings import similarities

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
    from langgraph_app.research.embeddings import similarities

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
