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
_ON_TOPIC, _COVERING = 0.42, 0.25
"""The least share of the best score: for any passage, and for one that holds the topic's words."""
_WHOLE = 0.6
"""A document that scores this share of the best one is on topic from end to end."""
_COMPLETE = 0.25
"""Added for a passage that holds every word of the topic, whatever its document."""
_SHORT = 12
"""Passages in a document of two pages or so."""
_FEW = 5
"""Whoever gives no more files than this chose each of them."""
_SETTING = re.compile(r" (?:on|in|for|from|with|at|under|across|among) ", re.IGNORECASE)
_BREAK = re.compile(r"[.,;:()\n]| (?:and|or|to|in|for|with|by|from|on|the) ")


@dataclass(frozen=True)
class Phrase:
    """The topic or a keyword, as the terms that a source about it would hold."""

    terms: tuple[str, ...]
    acronyms: frozenset[str]
    head: frozenset[str]
    """The terms before its first preposition, which name its subject. The rest give a setting."""


def phrases_of(texts: Iterable[str], language: str) -> list[Phrase]:
    framing = set(terms(_FRAMING, language))
    phrases = []
    for text in texts:
        every = list(dict.fromkeys(terms(text, language)))
        capitals = "" if text.isupper() else " ".join(re.findall(r"\b[A-Z]{3,}\b", text))
        if subject := [term for term in every if term not in framing] or every:
            parts = (set(terms(part, language)) & set(subject) for part in _SETTING.split(text))
            head = next(filter(None, parts), set())
            phrases.append(
                Phrase(tuple(subject), frozenset(terms(capitals, language)), frozenset(head))
            )
    return phrases


def subject_words(text: str, language: str) -> list[str]:
    """The words that say what a topic is about, as they were written."""
    framing = set(terms(_FRAMING, language))
    words = (word.strip(".,:;?!\"'()") for word in text.split())
    return list(dict.fromkeys(word for word in words if set(terms(word, language)) - framing))


def terms_of(phrases: list[Phrase]) -> list[str]:
    return list(dict.fromkeys(term for phrase in phrases for term in phrase.terms))


def emphasis_of(index: Index, phrases: list[Phrase]) -> dict[str, float]:
    heads = {term for phrase in phrases for term in phrase.head}
    return {
        term: index.specificity(term) * (1 if term in heads else 0.5) for term in terms_of(phrases)
    }


def topicality(index: Index, phrases: list[Phrase]) -> dict[Key, float]:
    """The passages on the topic, each with a score up to 1. None, if no source is about it."""
    covering = {key for phrase in phrases for key in _covering(index, phrase)}
    about = {number for number, _ in covering} | _compared(index, phrases)
    about = about or {
        number
        for number in range(len(index.holdings))
        if any(_is_about(index, number, phrase) for phrase in phrases)
    }
    if not about:
        return {}
    scores = index.scores(emphasis_of(index, phrases))
    required = {number for number, one in enumerate(index.holdings) if one.source.required}
    chosen = _hand_picked(index, phrases, about)
    means = {number: _mean(index, scores, number) for number in about | chosen | required}
    top = max(means.values()) or 1
    shares = {
        number: max(mean / top, _WHOLE * (number in chosen)) for number, mean in means.items()
    }
    blended = _in_context(index, scores, shares)
    for key in _holding_all(index, phrases[0]) & blended.keys():
        blended[key] += _COMPLETE
    best = max(blended.values())
    return {
        key: score / best
        for key, score in blended.items()
        if shares[key[0]] >= _WHOLE
        or key[0] in required
        or score >= (_COVERING if key in covering else _ON_TOPIC) * best
    }


def _holding_all(index: Index, phrase: Phrase) -> set[Key]:
    return set.intersection(*(set(index.matches(term)) for term in phrase.terms))


def _hand_picked(index: Index, phrases: list[Phrase], about: set[int]) -> set[int]:
    """Among a few files, each that shares more than one word with the topic belongs to it."""
    if len(index.holdings) > _FEW:
        return set()
    words = terms_of(phrases)
    shared = (sum(word in document.packed for word in words) for document in index.documents)
    return about | {number for number, count in enumerate(shared) if count > 1}


def _covering(index: Index, phrase: Phrase) -> list[Key]:
    """The passages that hold enough of a phrase."""
    held: dict[Key, list[str]] = defaultdict(list)
    strange = False
    for term in phrase.terms:
        matches = index.matches(term)
        strange = strange or not matches
        for key in matches:
            held[key].append(term)
    covering = [key for key, found in held.items() if _covers(index, key, found, phrase, strange)]
    if covering or strange:
        return covering
    # The sources know every word, so half of them together will do.
    return [key for key, found in held.items() if len(found) >= max(2, len(phrase.terms) / 2)]


def _covers(index: Index, key: Key, found: list[str], phrase: Phrase, strange: bool) -> bool:
    """`strange` is whether the phrase has a word that no source knows: maybe its real subject."""
    if len(found) >= _ENOUGH or not phrase.acronyms.isdisjoint(found):
        return True
    most = len(found) > len(phrase.terms) / 2
    if most and (not strange or _in_title(index, key[0], found)):
        return True
    return len(found) == 2 and _side_by_side(index, key, phrase)


def _in_title(index: Index, number: int, found: Iterable[str]) -> set[str]:
    return set(index.terms(index.holdings[number].source.title)).intersection(found)


def _side_by_side(index: Index, key: Key, phrase: Phrase) -> bool:
    """Two words that stand together in both texts name one thing, as "black lung" does."""
    excerpt, pairs = index.excerpt(key), set(pairwise(phrase.terms))
    text = ".".join((index.holdings[key[0]].source.title, *excerpt.headings, excerpt.text))
    return any(
        not pairs.isdisjoint(pairwise(terms(part, index.language))) for part in _BREAK.split(text)
    )


def _compared(index: Index, phrases: list[Phrase]) -> set[int]:
    """For a topic such as "coal and wind", of which each part has a document of its own."""
    about: set[int] = set()
    for phrase in phrases:
        titled = [_in_title(index, number, phrase.terms) for number in range(len(index.holdings))]
        if len(set().union(*titled)) == len(phrase.terms):
            about.update(number for number, shared in enumerate(titled) if shared)
    return about


def _is_about(index: Index, number: int, phrase: Phrase) -> bool:
    """For a document that no one passage speaks for: it is short and holds every word, or it is
    titled with a name that makes up half the phrase, as in "Why we built Lumen".
    """
    holding = index.holdings[number]
    excerpts = holding.reading.excerpts
    if len(excerpts) <= _SHORT and index.documents[number].packed.keys() >= set(phrase.terms):
        return True
    titled = _in_title(index, number, phrase.terms)
    if len(titled) < len(phrase.terms) / 2:
        return False
    words = (word for one in excerpts if not one.tabular for word in re.findall(r"\w+", one.text))
    spellings = {word for word in set(words) if titled.intersection(terms(word, index.language))}
    return bool(spellings) and not any(word.islower() for word in spellings)


def _in_context(
    index: Index, scores: dict[Key, float], shares: dict[int, float]
) -> dict[Key, float]:
    """A passage is on topic by its own words, by its section's and by its document's."""
    blended = {}
    for number, share in sorted(shares.items()):
        excerpts = index.holdings[number].reading.excerpts
        own = [scores.get((number, at), 0.0) for at in range(len(excerpts))]
        sizes, sums = Counter(one.headings for one in excerpts), defaultdict[object, float](float)
        for excerpt, score in zip(excerpts, own, strict=True):
            sums[excerpt.headings] += score
        for at, excerpt in enumerate(excerpts):
            section = sums[excerpt.headings] / sizes[excerpt.headings]
            blended[number, at] = 0.4 * own[at] + 0.2 * section + 0.4 * share**2
    return blended


def _mean(index: Index, scores: dict[Key, float], number: int) -> float:
    count = len(index.holdings[number].reading.excerpts)
    # The 1 keeps a document of a single lucky passage from setting the mark for all others.
    return sum(scores.get((number, at), 0.0) for at in range(count)) / (count + 1)
