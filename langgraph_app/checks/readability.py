"""Rough scores of readability and engagement. They are labelled as heuristics and never block."""

import re
from collections.abc import Sequence
from statistics import fmean

from langgraph_app.article.document import Document, count_words
from langgraph_app.article.findings import Finding
from langgraph_app.article.rules import Rules
from langgraph_app.checks.text import base_language
from langgraph_app.core.caches import text_cache

LONG_SENTENCE = 30
_GRADE_TOLERANCE = 2
_WORD = re.compile(r"[a-z]+(?:['’][a-z]+)?")
_SILENT_ENDING = re.compile(r"(?<=[^aeiouy])(?<![^aeiouy]l)(e|(?<![scgxzh])es|(?<![td])ed)$")
_READER = re.compile(r"\byou(rs?|rself)?\b", re.IGNORECASE)


@text_cache(maxsize=20_000)
def _syllables(word: str) -> int:
    return max(1, len(re.findall("[aeiouy]+", _SILENT_ENDING.sub("", word))))


def reading_grade(sentences: Sequence[str]) -> float | None:
    """The Flesch-Kincaid grade of English text, with syllables estimated from spelling."""
    words = [word for sentence in sentences for word in _WORD.findall(sentence.lower())]
    if not words:
        return None
    grade = 0.39 * len(words) / len(sentences) + 11.8 * fmean(map(_syllables, words)) - 15.59
    return round(max(grade, 0.0), 1)


def prose_of(document: Document) -> list[str]:
    blocks = (b for section in document.sections for b in section.blocks if b.kind != "table")
    return [sentence.text for block in blocks for sentence in block.sentences]


def score(document: Document, rules: Rules) -> dict[str, float]:
    """Scores that rest on English words are left out for other languages."""
    sentences = prose_of(document)
    if not sentences:
        return {}
    lengths = [count_words(sentence) for sentence in sentences]
    scores = {
        "words_per_sentence": round(fmean(lengths), 1),
        "long_sentence_share": round(fmean(n > LONG_SENTENCE for n in lengths), 2),
    }
    english = base_language(rules.language) == "en"
    if english and (grade := reading_grade(sentences)) is not None:
        scores["reading_grade"] = grade
        scores["engagement"] = _engagement(sentences, scores["long_sentence_share"])
    return scores


def _engagement(sentences: Sequence[str], long_share: float) -> float:
    """From 0 to 1, in equal parts: speaks to the reader, gives figures, keeps sentences short."""
    addressed = fmean(bool(_READER.search(sentence)) for sentence in sentences)
    concrete = fmean(bool(re.search(r"\d", sentence)) for sentence in sentences)
    return round(fmean((min(1, addressed * 5), min(1, concrete * 5), 1 - long_share)), 2)


def check_reading_level(scores: dict[str, float], rules: Rules) -> list[Finding]:
    grade, target = scores.get("reading_grade"), rules.reading_grade
    if grade is None or target is None or grade <= target + _GRADE_TOLERANCE:
        return []
    message = (
        f"By a heuristic, the text reads at grade {grade:g}, and the style aims at {target:g}. "
        "Shorter sentences and words would lower it."
    )
    return [Finding(check="reading_level", message=message, part="whole", blocking=False)]
