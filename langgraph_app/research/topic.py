"""Decides which passages are on the brief's topic. The planner's queries have no say in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from langgraph_app.checks.terms import terms
from langgraph_app.research.index import Index, Key

_FRAMING = """
    article post blog essay piece write draft guide tips overview introduction intro primer basics
    explain explained explainer explanation understand understanding summary summarize look closer
    deep dive beginner beginners newcomer newcomers reader readers simple short brief quick complete
    ultimate plain english everything things thing need needs know matter matters mean means work
    works go goes get gets come comes happen happens really actually today key main best top facts
    statistics stats numbers faq ways lessons story important importance role announce announcing
    introducing new versus vs compare compared comparison
"""
"""Words that say what kind of piece is wanted, not what it is about."""
_ENOUGH = 3
"""So many of a long topic's words in one passage are no accident."""
_ON_TOPIC = 0.42


@dataclass(frozen=True)
class Phrase:
    """The topic or a keyword, as the terms that a source about it would hold."""

    terms: tuple[str, ...]
    acronyms: frozenset[str]

    @property
    def needed(self) -> int:
        return min(len(self.terms) // 2 + 1, _ENOUGH)


def phrases_of(texts: Iterable[str], language: str) -> list[Phrase]:
    framing = set(terms(_FRAMING, language))
    phrases = []
    for text in texts:
        every = list(dict.fromkeys(terms(text, language)))
        capitals = "" if text.isupper() else " ".join(re.findall(r"\b[A-Z]{3,}\b", text))
        if subject := [term for term in every if term not in framing] or every:
            phrases.append(Phrase(tuple(subject), frozenset(terms(capitals, language))))
    return phrases


def subject_words(text: str, language: str) -> list[str]:
    """The words that say what a topic is about, as they were written."""
    framing = set(terms(_FRAMING, language))
    words = (word.strip(".,:;?!\"'()") for word in text.split())
    return list(dict.fromkeys(word for word in words if set(terms(word, language)) - framing))


def terms_of(phrases: list[Phrase]) -> list[str]:
    return list(dict.fromkeys(term for phrase in phrases for term in phrase.terms))


def topicality(index: Index, phrases: list[Phrase]) -> dict[Key, float]:
    """The passages on the topic, each with a score up to 1. None, if no source is about it."""
    about = set[int]().union(*(_documents_about(index, phrase) for phrase in phrases))
    if not about:
        return {}
    scores = index.scores(terms_of(phrases))
    required = {number for number, one in enumerate(index.holdings) if one.source.required}
    blended = _in_context(index, scores, about | required)
    best = max(score for key, score in blended.items() if key[0] in about)
    return {
        key: min(score / best, 1)
        for key, score in blended.items()
        if score >= _ON_TOPIC * best or key[0] in required
    }


def _documents_about(index: Index, phrase: Phrase) -> set[int]:
    held: dict[Key, list[str]] = defaultdict(list)
    for term in phrase.terms:
        for key in index.matches(term):
            held[key].append(term)
    about: set[int] = set()
    for key, found in held.items():
        if key[0] not in about and _covers(index, key, found, phrase):
            about.add(key[0])
    return about or _documents_compared(index, phrase)


def _covers(index: Index, key: Key, found: list[str], phrase: Phrase) -> bool:
    # An acronym names one thing, and so do two words that stand together in both texts.
    count = len(found) + len(phrase.acronyms.intersection(found))
    if count == phrase.needed - 1 and len(found) > 1:
        excerpt = index.excerpt(key)
        text = " ".join((index.holdings[key[0]].source.title, *excerpt.headings, excerpt.text))
        count += not set(pairwise(phrase.terms)).isdisjoint(pairwise(terms(text, index.language)))
    return count >= phrase.needed


def _documents_compared(index: Index, phrase: Phrase) -> set[int]:
    """For a topic such as "coal and wind", of which each part has a document of its own."""
    about, covered = set(), set()
    for number, holding in enumerate(index.holdings):
        if shared := set(index.terms(holding.source.title)).intersection(phrase.terms):
            about.add(number)
            covered |= shared
    return about if len(covered) >= phrase.needed else set()


def _in_context(index: Index, scores: dict[Key, float], about: set[int]) -> dict[Key, float]:
    """A passage is on topic by its own words, by its section's and by its document's."""
    by_document = {number: _mean(index, scores, number) for number in about}
    best_document = max(by_document.values()) or 1
    blended = {}
    for number in sorted(about):
        excerpts = index.holdings[number].reading.excerpts
        own = [scores.get((number, at), 0.0) for at in range(len(excerpts))]
        sizes, sums = Counter(one.headings for one in excerpts), defaultdict[object, float](float)
        for excerpt, score in zip(excerpts, own, strict=True):
            sums[excerpt.headings] += score
        document = (by_document[number] / best_document) ** 2
        for at, excerpt in enumerate(excerpts):
            section = sums[excerpt.headings] / sizes[excerpt.headings]
            blended[number, at] = 0.4 * own[at] + 0.2 * section + 0.4 * document
    return blended


def _mean(index: Index, scores: dict[Key, float], number: int) -> float:
    count = len(index.holdings[number].reading.excerpts)
    # The 1 keeps a document of a single lucky passage from setting the mark for all others.
    return sum(scores.get((number, at), 0.0) for at in range(count)) / (count + 1)
