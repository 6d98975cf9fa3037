"""Chooses evidence by search, for a model too small to read the sources and choose."""

import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from langgraph_app.agents.writing.capable.selection import source_uses
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Corpus
from langgraph_app.article.document import count_words
from langgraph_app.article.evidence import Coverage, Passage, Research
from langgraph_app.checks.text import terms
from langgraph_app.checks.withholding import kept_out, redacted, redacted_card

_ON_TOPIC = 0.46
"""The score that a source's best passage needs, from `benchmarks/research_quality.py`."""
_ON_TOPIC_IN_OTHER_WORDS = 0.3
"""A shared word raises a score even by chance, so with none a lower one will do."""
_NEAR_THE_BEST = 0.8
_HAND_PICKED = 5
_EVIDENCE_A_WORD = 4
_FEWEST_PASSAGES = 12
_APPARATUS = re.compile(
    r" > (?:(?:foot|end)?notes|(?:table of )?contents|references|bibliography|sources|see also"
    r"|external links|further reading)$",
    re.IGNORECASE,
)


async def relevant(corpus: Corpus, brief: Brief, words: int) -> list[Passage]:
    """The passages on the brief's topic, best first. Empty if no source is about it."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in await corpus.rank([brief.topic, *brief.keywords[:3]]):
        scores |= {n: max(score, scores[n]) for n, score in ranking.items()}
    by_source = defaultdict(list)
    for n in sorted(scores, key=lambda n: -scores[n]):
        by_source[corpus.passages[n].source].append(corpus.passages[n])
    # A document that keeps to the topic beats one that has a single passage on it.
    merit = {
        id: (scores[own[0].id] + fmean(scores[p.id] for p in own[:5])) / 2
        for id, own in by_source.items()
    }
    best = max(merit.values(), default=0)
    # The embedding model reads only English, and a search has matched its results already.
    trusted = bool(brief.search) or not brief.language.startswith("en")
    few = len(corpus.sources) <= _HAND_PICKED
    asked = {*terms(" ".join((brief.topic, *brief.keywords[:3])))}

    def is_on_topic(passage: Passage) -> bool:
        apart = asked.isdisjoint(terms(passage.as_evidence()))
        return scores[passage.id] >= (_ON_TOPIC_IN_OTHER_WORDS if few and apart else _ON_TOPIC)

    kept = {
        id
        for id, own in by_source.items()
        if trusted or (is_on_topic(own[0]) and (few or merit[id] >= _NEAR_THE_BEST * best))
    }
    thin = sum(count_words(p.text) for id in kept for p in by_source[id]) < _EVIDENCE_A_WORD * words
    required = {id for id, source in corpus.sources.items() if source.required}
    withheld, chosen, room = kept_out(brief.keep_out), list[Passage](), _EVIDENCE_A_WORD * words
    for n in sorted(scores, key=lambda n: -scores[n] - merit[corpus.passages[n].source]):
        passage = redacted(corpus.passages[n], withheld) if kept else None
        if passage is None or _APPARATUS.search(passage.context):
            continue
        fits = room > 0 or len(chosen) < _FEWEST_PASSAGES
        new = passage.text not in {earlier.text for earlier in chosen} if fits else False
        wanted = passage.source in kept or (thin and is_on_topic(passage))
        if (new and wanted) or passage.source in required:
            chosen.append(passage)
            required.discard(passage.source)
            room -= count_words(passage.text)
    return chosen


async def ranked_research(
    corpus: Corpus, brief: Brief, words: int, queries: Sequence[str]
) -> Research:
    passages, withheld = await relevant(corpus, brief, words), kept_out(brief.keep_out)
    ids, used = {p.id for p in passages}, dict.fromkeys(p.source for p in passages)
    rankings = await corpus.rank(queries) if passages else []
    return Research(
        sources=tuple(redacted_card(corpus.sources[id], withheld) for id in used),
        passages=tuple(passages),
        ranked=tuple(tuple(n for n in ranking if n in ids) for ranking in rankings),
        queries=tuple(corpus.queries),
        withheld=withheld,
        coverage=Coverage(sources=tuple(source_uses(corpus, corpus.passages, used, withheld))),
    )
