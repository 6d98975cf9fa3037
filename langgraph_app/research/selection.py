"""Chooses a run's passages from those on its topic."""

from collections.abc import Iterable, Sequence

from langgraph_app.core.evidence import Passage, Research
from langgraph_app.core.shelf import Holding
from langgraph_app.research.index import Index, Key
from langgraph_app.research.passages import LEANS_BACK

CANDIDATES = 10
_TABLES = 3
"""Among one list's candidates, as long as there is prose to take instead."""
_THIN = 1.6
"""With fewer words of evidence than this for each word asked, the search is widened."""
_TOPIC_WEIGHT = 0.8
_EVIDENCE_A_WORD = 3
_QUOTED_CHARACTERS = 60
_FULL_CHARACTERS = 210


def best(index: Index, scores: dict[Key, float], count: int = CANDIDATES) -> list[Key]:
    """The highest scores, with no text twice, and prose before rows and scraps."""
    chosen: dict[str, Key] = {}
    spare: dict[str, Key] = {}
    tables = 0
    for key in sorted(scores, key=lambda key: (-scores[key] * substance(index, key), key)):
        excerpt = index.excerpt(key)
        text = excerpt.text.casefold()
        if excerpt.tabular and tables >= _TABLES:
            if len(spare) < count:
                spare.setdefault(text, key)
        elif chosen.setdefault(text, key) == key:
            tables += excerpt.tabular
        if len(chosen) == count:
            break
    return [*chosen.values(), *(key for text, key in spare.items() if text not in chosen)][:count]


def substance(index: Index, key: Key) -> float:
    """How well a passage stands alone. A writer can do little with rows, or with a scrap."""
    excerpt = index.excerpt(key)
    if excerpt.tabular:
        return 0.8
    size = 0.7 + 0.3 * min(len(excerpt.text) / _FULL_CHARACTERS, 1)
    return 0.85 * size if LEANS_BACK.match(excerpt.text) else size


def widened(
    index: Index, topical: dict[Key, float], topic: dict[str, float], words: int
) -> dict[Key, float]:
    """Where the topic's own passages are few for the length, adds others that name its subject.

    The subject is what the topic shares with the best document's title. Anything looser is padding.
    """
    prose = [index.excerpt(key).text for key in topical if not index.excerpt(key).tabular]
    if not topical or sum(len(text.split()) for text in prose) >= _THIN * words:
        return topical
    title = index.holdings[max(topical, key=topical.__getitem__)[0]].source.title
    holders = [set(index.matches(term)) for term in index.terms(title) if term in topic]
    naming = sorted(set.intersection(*holders)) if holders else []
    last = min(topical.values()) / 2
    return {key: last for key in naming if not index.excerpt(key).tabular} | topical


def select(
    index: Index,
    topical: dict[Key, float],
    topic: dict[str, float],
    queries: Sequence[str],
    words: int = 0,
) -> Research:
    scores = [_for_query(index, topical, topic, query) for query in queries]
    ranked = [best(index, section) for section in scores]
    _stock_up(index, scores, ranked, _EVIDENCE_A_WORD * words)
    required = _place_required(index, topical, scores, ranked)
    chosen = {*best(index, topical), *required, *(key for keys in ranked for key in keys)}
    order = sorted(chosen, key=lambda key: (-topical[key] * substance(index, key), key))
    return research_of(index.holdings, order, ranked)


def _for_query(
    index: Index, topical: dict[Key, float], topic: dict[str, float], query: str
) -> dict[Key, float]:
    # The topic's words are in every query, and already counted. The rest tell sections apart.
    asked = index.terms(query)
    own = index.scores({term: 1 for term in asked if term not in topic})
    shared = index.scores({term: topic[term] for term in asked if term in topic})
    top = max((own.get(key, 0.0) for key in topical), default=0) or 1
    return {
        key: own.get(key, 0.0) / top
        + 0.3 * shared.get(key, 0.0)
        + _TOPIC_WEIGHT * score
        # A query may quote a line of the digest, and then asks for that very passage.
        + 3
        * (index.excerpt(key).text[:_QUOTED_CHARACTERS].split(". ")[0] in query and len(asked) > 3)
        for key, score in topical.items()
    }


def _stock_up(
    index: Index, scores: list[dict[Key, float]], ranked: list[list[Key]], words: int
) -> None:
    """Lists overlap, so each in turn takes one more passage until together they hold `words`."""
    held = {key for keys in ranked for key in keys}
    words -= sum(len(index.excerpt(key).text.split()) for key in held)
    if words <= 0:
        return
    rests = [iter(best(index, section, len(held) + words)) for section in scores]
    added = True
    while added:
        added = False
        for keys, rest in zip(ranked, rests, strict=True):
            if words > 0 and (key := next((one for one in rest if one not in held), None)):
                keys.append(key)
                held.add(key)
                words, added = words - len(index.excerpt(key).text.split()), True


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
                key=lambda to: (-taken[to[0]], scores[to[0]][to[1]] * substance(index, to[1])),
            )
            ranked[at] = [key, *(other for other in ranked[at] if other != key)]
            taken[at] += 1
    return placed


def answer(holdings: Sequence[Holding], question: str) -> Research:
    index = Index(holdings)
    return research_of(holdings, best(index, index.scores(dict.fromkeys(index.terms(question), 1))))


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
        position=at,
    )
