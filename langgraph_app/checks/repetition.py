"""Finds sentences that repeat an earlier sentence, or copy a long run of words from a source."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from langgraph_app.article.document import Document, Place
from langgraph_app.article.findings import Finding, NotChecked
from langgraph_app.checks.context import NO_EVIDENCE, CheckContext, Result
from langgraph_app.checks.text import QUOTATION, UNSPACED, terms
from langgraph_app.core.caches import text_cache

_SAME = 0.85
"""The share of a sentence's content words that one earlier sentence must hold."""
_FEWEST_TERMS = 6
_RAREST = 3
_WORD = re.compile(r"\w+(?:[.,]\d+)*")
_NUMBER_WORD = re.compile(
    r"\d|^(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|half|twice"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|[mb]illion|first|second|third)$"
)
_DENIAL = re.compile(r"\b(?:no|not|never|cannot|without)\b|n['’]t\b", re.IGNORECASE)
LONG_RUN = 20
"""Words in a row that count as copied. A law's name and a figure can reach a dozen."""
_COPIED_WORD = re.compile(rf"[{UNSPACED}]|\d+(?:[.,]\d+)*|[^\W_{UNSPACED}]+")
_QUOTED = re.compile(rf"{QUOTATION.pattern}|`[^`]*`")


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
            # So few words are often all in a longer sentence by chance. Only an exact match counts.
            if len(words) > 2 and words in short and not _adds_a_fact(text, short[words]):
                yield _repeats(place, text, short[words])
            short.setdefault(words, text)
            continue
        # A near duplicate must share one of its rarest words, so few pairs need comparing.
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
    """Whether it differs from the earlier sentence in a name, a figure or a negation."""
    known = {word.casefold() for word in _WORD.findall(earlier)}
    words = _WORD.findall(text)
    telling = [w for n, w in enumerate(words) if _NUMBER_WORD.search(w) or (n and w[0].isupper())]
    denies = bool(_DENIAL.search(text)) != bool(_DENIAL.search(earlier))
    return denies or any(word.casefold() not in known for word in telling)


def check_copying(document: Document, context: CheckContext) -> Iterator[Result]:
    """Copying a third party blocks, cited or not. Copying the user's own source is a note."""
    if not context.passages:
        yield NotChecked(check="copying", reason=NO_EVIDENCE)
    others = "\n".join(p.text for p in context.passages.values() if context.is_third_party(p))
    for place, block, sentence in document.walk():
        if block.kind == "table":
            continue
        own = "\n".join(passage.text for passage in context.cited(sentence.passages))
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


def copied_run(text: str, source_text: str) -> str | None:
    """The first long, unquoted run shared with the source, as `text` spells it."""
    for unquoted in _QUOTED.split(text):
        found = list(_COPIED_WORD.finditer(unquoted))
        words = tuple(match[0].casefold() for match in found)
        starts = range(len(words) - LONG_RUN + 1)
        copied = [hash(words[n : n + LONG_RUN]) in _runs(source_text) for n in starts]
        if True in copied:
            first = copied.index(True)
            last = [*copied, False].index(False, first) + LONG_RUN - 2
            return unquoted[found[first].start() : found[last].end()]
    return None


@text_cache(maxsize=512)
def _runs(source_text: str) -> frozenset[int]:
    words = tuple(word.casefold() for word in _COPIED_WORD.findall(source_text))
    return frozenset(hash(words[n : n + LONG_RUN]) for n in range(len(words) - LONG_RUN + 1))
