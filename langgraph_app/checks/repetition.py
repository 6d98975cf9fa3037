"""Finds sentences that say again what the document, or a source, has already said."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from langgraph_app.article.document import Document, Place
from langgraph_app.article.findings import Finding
from langgraph_app.checks.copying import copied_run
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.terms import terms

_SAME = 0.85
"""The share of a sentence's content words that one earlier sentence must hold."""
_FEWEST_TERMS = 6
_RAREST = 3
_WORD = re.compile(r"\w+(?:[.,]\d+)*")
_TELLING = re.compile(
    r"\d|^(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|half|twice"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|first|second|third)$"
)
_DENIAL = re.compile(r"\b(?:no|not|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)


def check_repetition(document: Document, language: str) -> Iterator[Finding]:
    sentences = [
        (place, sentence.text, frozenset(terms(sentence.text, language)))
        for place, block, sentence in document.walk()
        if block.kind != "table"
    ]
    frequency = Counter(term for _, _, words in sentences for term in words)
    holders: dict[str, list[int]] = defaultdict(list)
    short: dict[frozenset[str], str] = {}
    for index, (place, text, words) in enumerate(sentences):
        if len(words) < _FEWEST_TERMS:
            # So few words are often all in a longer sentence by chance. Only a twin counts.
            if len(words) > 2 and words in short and not _adds_a_fact(text, short[words]):
                yield _repeats(place, text, short[words])
            short.setdefault(words, text)
            continue
        # A near twin must share one of its rarest words, so few pairs need comparing.
        rarest = sorted(words, key=lambda t: (frequency[t], t))[: len(words) // 5 + _RAREST]
        for other in sorted({other for term in rarest for other in holders[term]}):
            _, earlier, theirs = sentences[other]
            if len(words & theirs) >= _SAME * len(words) and not _adds_a_fact(text, earlier):
                yield _repeats(place, text, earlier)
                break
        for term in words:
            holders[term].append(index)


def _repeats(place: Place, text: str, earlier: str) -> Finding:
    message = "This repeats an earlier sentence. Say something new, or leave it out."
    return Finding(check="repetition", message=message, place=place, text=text, quote=earlier)


def _adds_a_fact(text: str, earlier: str) -> bool:
    """One changed name, figure or "not" makes it another statement, however alike the rest."""
    known = {word.casefold() for word in _WORD.findall(earlier)}
    words = _WORD.findall(text)
    telling = [w for n, w in enumerate(words) if _TELLING.search(w) or (n and w[0].isupper())]
    denies = bool(_DENIAL.search(text)) != bool(_DENIAL.search(earlier))
    return denies or any(word.casefold() not in known for word in telling)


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
