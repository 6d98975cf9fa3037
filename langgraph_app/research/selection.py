"""Chooses a run's passages from those on its topic."""

from collections.abc import Iterable, Iterator, Sequence

from langgraph_app.checks.sentences import split_sentences
from langgraph_app.core.evidence import Passage, Research
from langgraph_app.core.shelf import Holding
from langgraph_app.research.index import Index, Key

CANDIDATES = 10
_TABLES = 3
"""Among one list's candidates, as long as there is prose to take instead."""
_QUERY_WEIGHT = 0.65
_FULL_WORDS = 35


def best(index: Index, scores: dict[Key, float], count: int = CANDIDATES) -> list[Key]:
    """The highest scores, with no text twice, and prose before rows and scraps."""
    chosen: dict[str, Key] = {}
    spare: dict[str, Key] = {}
    tables = 0
    for key in sorted(scores, key=lambda key: (-scores[key] * _substance(index, key), key)):
        excerpt = index.excerpt(key)
        text = "".join(filter(str.isalnum, excerpt.text[:600].lower()))
        if excerpt.tabular and tables >= _TABLES:
            if len(spare) < count:
                spare.setdefault(text, key)
        elif chosen.setdefault(text, key) == key:
            tables += excerpt.tabular
        if len(chosen) == count:
            break
    return [*chosen.values(), *(key for text, key in spare.items() if text not in chosen)][:count]


def _substance(index: Index, key: Key) -> float:
    excerpt = index.excerpt(key)
    return 0.8 if excerpt.tabular else 0.7 + 0.3 * min(len(excerpt.text) / (6 * _FULL_WORDS), 1)


def select(
    index: Index, topical: dict[Key, float], topic: list[str], queries: Sequence[str]
) -> Research:
    scores = [_for_query(index, topical, topic, query) for query in queries]
    ranked = [best(index, section) for section in scores]
    required = _place_required(index, topical, scores, ranked)
    chosen = {*best(index, topical), *required, *(key for keys in ranked for key in keys)}
    order = sorted(chosen, key=lambda key: (-topical[key] * _substance(index, key), key))
    return research_of(index.holdings, order, ranked)


def _for_query(
    index: Index, topical: dict[Key, float], topic: list[str], query: str
) -> dict[Key, float]:
    # The topic's words are in every query, and already counted. The rest tell sections apart.
    asked = index.terms(query)
    own, shared = (index.scores(t for t in asked if (t in topic) == side) for side in (False, True))
    top = max((own.get(key, 0.0) for key in topical), default=0) or 1
    return {
        key: _QUERY_WEIGHT * (own.get(key, 0.0) / top + 0.3 * shared.get(key, 0.0))
        + (1 - _QUERY_WEIGHT) * score * 2
        for key, score in topical.items()
    }


def _place_required(
    index: Index, topical: dict[Key, float], scores: list[dict[Key, float]], ranked: list[list[Key]]
) -> list[Key]:
    """Puts each required source first in the section that it suits, one a section if it can."""
    placed: list[Key] = []
    taken = [0] * len(ranked)
    for number, holding in enumerate(index.holdings):
        keys = [key for key in topical if key[0] == number] if holding.source.required else []
        if keys and not ranked:
            placed.append(max(keys, key=topical.__getitem__))
        elif keys:
            at, key = max(
                ((at, key) for at in range(len(ranked)) for key in keys),
                key=lambda to: (-taken[to[0]], scores[to[0]][to[1]] * _substance(index, to[1])),
            )
            ranked[at] = [key, *(other for other in ranked[at] if other != key)]
            taken[at] += 1
    return placed


def answer(holdings: Sequence[Holding], question: str) -> Research:
    index = Index(holdings)
    return research_of(holdings, best(index, index.scores(index.terms(question))))


def research_of(
    holdings: Sequence[Holding], keys: Sequence[Key] | None = None, ranked: Iterable[list[Key]] = ()
) -> Research:
    """Numbers those passages, or all of them."""
    if keys is None:
        keys = [
            (n, at) for n, one in enumerate(holdings) for at in range(len(one.reading.excerpts))
        ]
    ids = {key: number for number, key in enumerate(keys, 1)}
    return Research(
        sources=tuple(holdings[number].source for number in dict.fromkeys(key[0] for key in keys)),
        passages=tuple(_passage(holdings[key[0]], key[1], number) for key, number in ids.items()),
        ranked=tuple(tuple(ids[key] for key in section) for section in ranked),
    )


def _passage(holding: Holding, at: int, number: int) -> Passage:
    excerpt = holding.reading.excerpts[at]
    return Passage(
        id=number,
        source=holding.source.id,
        locator=excerpt.locator,
        text=excerpt.text,
        context=" > ".join((holding.source.title, *excerpt.headings)),
        tabular=excerpt.tabular,
    )


def digest(index: Index, topical: dict[Key, float], words: int) -> str:
    """Headings and lead sentences, of the best passages that fit, in their documents' order."""
    lines: dict[Key, str] = {}
    left = words
    for key in _spread(index, best(index, topical, max(words // 5, CANDIDATES))):
        line = _line(index, key)
        opens = all(key[0] != other[0] for other in lines)
        cost = len(f"{index.holdings[key[0]].source.title if opens else ''} {line}".split())
        if cost <= left and line not in lines.values():
            lines[key], left = line, left - cost
    return "\n".join(
        line
        for number in dict.fromkeys(key[0] for key in lines)
        for line in (
            index.holdings[number].source.title,
            *(lines[key] for key in sorted(lines) if key[0] == number),
        )
    )


def _spread(index: Index, keys: list[Key]) -> Iterator[Key]:
    """Each section's first good passage comes before any section's second."""
    sections: dict[object, list[Key]] = {}
    for key in keys:
        sections.setdefault((key[0], index.excerpt(key).headings), []).append(key)
    yield from (min(section[:3]) for section in sections.values())
    yield from (key for key in keys if not index.excerpt(key).tabular)


def _line(index: Index, key: Key) -> str:
    excerpt = index.excerpt(key)
    lead = (
        excerpt.text.split("\n")[0]
        if excerpt.tabular
        else split_sentences(excerpt.text, index.language)[0]
    )
    words = lead.split()
    lead = " ".join(words[:40]) + "…" * (len(words) > 40)
    return f"- {excerpt.headings[-1]}: {lead}" if excerpt.headings else f"- {lead}"
