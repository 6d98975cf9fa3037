"""A passage with all that is known of where it stands."""

import re
import unicodedata
from dataclasses import dataclass

from langgraph_app.checks.claims.reading import Statement, lines_of, read
from langgraph_app.checks.language import other_language
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.terms import fold
from langgraph_app.core.caches import text_cache

# Signs count, since "-$40" is not "$40" and a question is not a statement.
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+|[-−–(](?=[$€£¥]?\d)|[%$€£¥₹<>≤≥?]")


@dataclass(frozen=True)
class Evidence:
    text: str
    context: str = ""
    """The titles and headings above it."""
    card: str = ""
    speaker: str = ""

    @property
    def whole(self) -> str:
        return "\n".join(filter(None, (self.card, self.context, self.speaker, self.text)))


@text_cache(maxsize=2048)
def statements_of(evidence: Evidence) -> tuple[Statement, ...]:
    """Its sentences and rows, then its card, which counts as a title."""
    label = f"{evidence.speaker} said:" if evidence.speaker else ""
    body = read("\n".join(filter(None, (evidence.context, label, evidence.text))))
    card = evidence.card.replace("_", " ")
    return (*body, Statement(card, is_title=True)) if card else body


@text_cache(maxsize=2048)
def is_foreign(evidence: Evidence) -> bool:
    return other_language(evidence.text, "en") is not None


@text_cache(maxsize=2048)
def own_sentences(evidence: Evidence, language: str) -> dict[tuple[str, ...], str]:
    """Its lines and its whole sentences, by their `wording`."""
    lines = list(lines_of(evidence.text))
    sentences = (sentence for line in lines for sentence in split_sentences(line, language))
    return {wording(text): text for text in (*lines, *sentences)}


def wording(text: str) -> tuple[str, ...]:
    """What is left of a text without its case, accents and punctuation."""
    return tuple(_TOKEN.findall(fold(unicodedata.normalize("NFC", text) + " ")))
