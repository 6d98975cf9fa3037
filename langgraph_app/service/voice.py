"""Draws a style from a team's own writing, by counting. No model reads the samples."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import yaml

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import count_words
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks.house_rules import phrases, plain
from langgraph_app.checks.language import other_language
from langgraph_app.checks.readability import reading_grade
from langgraph_app.checks.text import split_sentences
from langgraph_app.core.errors import BadInput
from langgraph_app.research.files import is_path, read_sources
from langgraph_app.service.settings import AppSettings

FEWEST_WORDS = 150
_HABIT = 3
"""How often a spelling must be used, with no exception, to become a rule."""
_SPELLINGS = (
    "color/colour behavior/behaviour center/centre favorite/favourite labor/labour "
    "organization/organisation organize/organise analyze/analyse optimize/optimise "
    "customize/customise recognize/recognise catalog/catalogue email/e-mail online/on-line "
    "ecommerce/e-commerce percent/per_cent website/web_site healthcare/health_care"
)
_CONTRACTION = r"\w(n't|'re|'ll|'ve|'m|'d)\b|\b(it|that|there|here|let|what)'s\b"
_MIXED_CASE_NAME = re.compile(r"\b(?:[A-Z][a-z]+|[a-z])[A-Z][a-z]+\b")


@dataclass(frozen=True)
class Voice:
    yaml: str
    """A style file."""
    unread: tuple[str, ...]


def draw_voice(samples: Sequence[str], settings: AppSettings) -> Voice:
    if not all(map(is_path, samples)):
        raise BadInput("Samples must be files or folders.", remedy="Save the page, and name it.")
    found = read_sources(Brief(topic="Samples", sources=tuple(samples)), settings.research)
    readings = {document.reading.id: document.reading for document in found.documents}.values()
    texts = [plain(part.text) for read in readings for part in read.excerpts if not part.tabular]
    sentences = [sentence for text in texts for sentence in split_sentences(text)]
    words = sum(map(count_words, sentences))
    if words < FEWEST_WORDS:
        raise BadInput(
            f"The samples hold {words} words of prose, too few to show a voice.",
            remedy=f"Give at least {FEWEST_WORDS}; three or four articles are better.",
        )
    if language := other_language(" ".join(texts)[:50_000], "en"):
        raise BadInput(
            f"The samples are in {language}, and a voice can be drawn only from English.",
            remedy="Run copydesk init, and describe the voice in styles/default.yaml.",
        )
    heading = (
        f"# Counted from {words:,} words in {len(readings)} sample(s). Edit any of it.\n"
        "# Samples cannot show what you avoid, so banned_terms is yours to fill.\n"
    )
    body = yaml.safe_dump(_style(sentences), sort_keys=False, allow_unicode=True, width=96)
    return Voice(heading + body, tuple(query.detail for query in found.failures))


def _style(sentences: Sequence[str]) -> dict[str, Any]:
    text = " ".join(sentences)
    stock = phrases(load_catalog().styles["default"].stock_phrases, "en")
    stock_rate = sum(1 for _ in stock.find(text)) / count_words(text)
    return {
        "description": "Drawn from the team's own writing.",
        "voice": " ".join(_habits(sentences)),
        "reading_grade": min(20, max(1, round(reading_grade(sentences) or 0))),
        "stock_phrase_limit": round(stock_rate * 1000),
        "banned_terms": [],
        "preferred_terms": [
            {"use": use, "instead_of": [other]} for use, other in (*_spellings(text), *_names(text))
        ],
    }


def _habits(sentences: Sequence[str]) -> Iterator[str]:
    def share(pattern: str) -> float:
        return fmean(bool(re.search(pattern, sentence, re.IGNORECASE)) for sentence in sentences)

    yield f"Write sentences of about {round(fmean(map(count_words, sentences)))} words."
    persons = {
        'Speak to the reader as "you".': share(r"\byou(rs?)?\b") >= 0.1,
        'Speak for the team as "we".': share(r"\b(we|our)\b") >= 0.1,
        'Write in the first person, as "I".': share(r"(?-i:\bI\b)(?!\.)|\bmy\b") >= 0.1,
    }
    yield from [habit for habit, held in persons.items() if held] or ["Write in the third person."]
    if (contractions := share(_CONTRACTION)) >= 0.08:
        yield "Use contractions."
    elif contractions < 0.01:
        yield "Use no contractions."
    if share(r"\?\W*$") >= 0.05:
        yield "Ask the reader a question now and then."
    if (exclamations := share(r"!\W*$")) >= 0.05:
        yield "An exclamation mark is welcome now and then."
    elif exclamations == 0:
        yield "Use no exclamation marks."


def _spellings(text: str) -> Iterator[tuple[str, str]]:
    pairs = [pair.replace("_", " ").split("/") for pair in _SPELLINGS.split()]
    every = tuple(spelling for pair in pairs for spelling in pair)
    used = Counter(hit.term for hit in phrases(every, "en").find(text))
    for pair in pairs:
        for use, other in (pair, pair[::-1]):
            if used[use] >= _HABIT and not used[other]:
                yield use, other


def _names(text: str) -> Iterator[tuple[str, str]]:
    """Names such as `GitHub`, whose capitals are easily lost."""
    words = set(re.findall(r"\w+", text))
    for name, count in Counter(_MIXED_CASE_NAME.findall(text)).most_common(20):
        if count >= _HABIT and words.isdisjoint((name.lower(), name.capitalize())):
            yield name, name.capitalize()
