"""Finds sentences that say again what the document, or a source, has already said."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from langgraph_app.checks.copying import copied_run
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.terms import terms
from langgraph_app.core.document import Document
from langgraph_app.core.findings import Finding

_SAME = 0.8
"""The share of two sentences' content words that they must have in common."""
_FEWEST_TERMS = 4
_RAREST = 3


def check_repetition(document: Document, language: str) -> Iterator[Finding]:
    sentences = [
        (place, sentence.text, frozenset(terms(sentence.text, language)))
        for place, block, sentence in document.walk()
        if block.kind != "table"
    ]
    frequency = Counter(term for _, _, words in sentences for term in words)
    holders: dict[str, list[int]] = defaultdict(list)
    for index, (place, text, words) in enumerate(sentences):
        if len(words) < _FEWEST_TERMS:
            continue
        # A near twin must share one of its rarest words, so few pairs need comparing.
        rarest = sorted(words, key=lambda t: (frequency[t], t))[: len(words) // 5 + _RAREST]
        for other in sorted({other for term in rarest for other in holders[term]}):
            _, earlier, theirs = sentences[other]
            if len(words & theirs) >= _SAME * len(words | theirs) and _digits(text) <= _digits(
                earlier
            ):
                message = "This repeats an earlier sentence. Say something new, or leave it out."
                yield Finding(
                    check="repetition", message=message, place=place, text=text, quote=earlier
                )
                break
        for term in words:
            holders[term].append(index)


def _digits(text: str) -> set[str]:
    return {word.strip(".,;:()") for word in text.split() if any(map(str.isdigit, word))}


def check_copying(document: Document, grounds: Grounds) -> Iterator[Finding]:
    """A third party's words may not be passed off, cited or not. The user's own are reported."""
    others = "\n".join(p.text for p in grounds.passages.values() if grounds.is_third_party(p))
    for place, block, sentence in document.walk():
        if block.kind == "table":
            continue
        own = "\n".join(passage.text for passage in grounds.cited(sentence.passages))
        if run := others and copied_run(sentence.text, others):
            message = "This copies a third party's words. Use your own, or put them in quotes."
            yield Finding(
                check="copying", message=message, place=place, text=sentence.text, quote=run
            )
        elif run := own and copied_run(sentence.text, own):
            yield Finding(
                check="copying",
                message="This follows your own source word for word.",
                place=place,
                text=sentence.text,
                quote=run,
                blocking=False,
            )
