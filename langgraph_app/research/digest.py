"""What the sources say on the topic, in few enough words for the planner."""

from collections import Counter

from langgraph_app.checks.sentences import split_sentences
from langgraph_app.research.index import Index, Key
from langgraph_app.research.selection import CANDIDATES, best, substance

_SENTENCE_WORDS = 40
_REPEAT = 0.87


def digest(index: Index, topical: dict[Key, float], words: int) -> str:
    """Headings and lead sentences of the best passages. What room is left goes to the next ones."""
    keys = _spread(
        index, _varied(index, best(index, topical, max(words // 4, CANDIDATES)), topical)
    )
    sentences = {key: _sentences(index, key) for key in keys}
    shown: dict[Key, list[str]] = {}
    for depth in range(max(map(len, sentences.values()), default=0)):
        for key in keys:
            if len(shown.get(key, ())) != depth or len(sentences[key]) <= depth:
                continue
            opens = all(key[0] != other[0] for other in shown)
            title = index.holdings[key[0]].source.title if opens else ""
            if (cost := len(f"{title} {sentences[key][depth]}".split())) <= words:
                shown.setdefault(key, []).append(sentences[key][depth])
                words -= cost
    lines = []
    for number in dict.fromkeys(key[0] for key in shown):
        lines.append(index.holdings[number].source.title)
        lines += [" ".join(shown[key]) for key in sorted(shown) if key[0] == number]
    return "\n".join(lines)


def _varied(index: Index, keys: list[Key], topical: dict[Key, float]) -> list[Key]:
    """On a broad topic, one document must not fill the digest."""
    seen, scores = Counter[int](), {}
    for key in keys:
        scores[key] = topical[key] * substance(index, key) * _REPEAT ** seen[key[0]]
        seen[key[0]] += 1
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _spread(index: Index, keys: list[Key]) -> list[Key]:
    """Each section's first good passage comes before any section's second."""
    sections: dict[object, list[Key]] = {}
    for key in keys:
        excerpt = index.excerpt(key)
        sections.setdefault((key[0], excerpt.headings, excerpt.tabular), []).append(key)
    firsts = [min(section[:3]) for section in sections.values()]
    return list(dict.fromkeys([*firsts, *(key for key in keys if not index.excerpt(key).tabular)]))


def _sentences(index: Index, key: Key) -> list[str]:
    excerpt = index.excerpt(key)
    parts = (
        excerpt.text.split("\n")[:1]
        if excerpt.tabular
        else split_sentences(excerpt.text, index.language)
    )
    if len(parts[0].split()) < 5:
        parts[:2] = [" ".join(parts[:2])]
    lead, *rest = map(_shortened, parts)
    return [f"- {excerpt.headings[-1]}: {lead}" if excerpt.headings else f"- {lead}", *rest]


def _shortened(sentence: str) -> str:
    words = sentence[: 10 * _SENTENCE_WORDS].split()
    short = " ".join(words[:_SENTENCE_WORDS])
    return short if len(words) <= _SENTENCE_WORDS and sentence.endswith(words[-1]) else f"{short}…"
