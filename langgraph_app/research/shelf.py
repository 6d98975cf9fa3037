"""One run's shelf. Nothing on it is seen by another run."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from langgraph_app.core.brief import Brief
from langgraph_app.core.errors import BadInput
from langgraph_app.core.evidence import Query, Research
from langgraph_app.core.shelf import Found, Holding, Lookup, Shelf
from langgraph_app.core.types import DataScope
from langgraph_app.research import selection
from langgraph_app.research.digest import digest
from langgraph_app.research.files import STORED, failure, read_sources, unread_pages
from langgraph_app.research.index import Index, Key
from langgraph_app.research.outside import lookups_for
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.research.topic import emphasis_of, phrases_of, subject_words, topicality

Stock = Callable[[], Awaitable[Found]]
"""Loads a run's files and the documents chosen from its collections."""


def open_shelf(
    brief: Brief,
    settings: ResearchSettings | None = None,
    *,
    stock: Stock | None = None,
    environ: Mapping[str, str] = os.environ,
) -> Shelf:
    """Nothing is read until a stage asks. Without `stock`, files come from this machine's disk."""
    settings = settings or ResearchSettings()
    if stock is None:
        named = (*brief.sources, *brief.required_sources)
        if brief.collections or any(source.startswith(STORED) for source in named):
            raise BadInput(
                "Collections are kept in Copydesk's database, and this run has none.",
                remedy="Run it with `copydesk write` or the API, or give the files as sources.",
            )
        stock = partial(asyncio.to_thread, read_sources, brief, settings)
    return _Shelf(brief, stock, lookups_for(brief, settings, environ))


@dataclass(frozen=True)
class _Ranking:
    index: Index
    topic: dict[str, float]
    topical: dict[Key, float]


class _Shelf:
    def __init__(self, brief: Brief, stock: Stock, lookups: Sequence[Lookup]) -> None:
        self.lookups = lookups
        self._brief = brief
        self._load = stock
        self._stock: Found | None = None
        self._ranking: _Ranking | None = None

    async def scopes(self) -> set[DataScope]:
        return {holding.source.scope for holding in (await self._with(None)).holdings}

    async def digest(self, words: int, outside: Found | None = None) -> str:
        ranking = await asyncio.to_thread(self._rank, await self._with(outside))
        return await asyncio.to_thread(digest, ranking.index, ranking.topical, words)

    async def select(
        self, queries: Sequence[str], outside: Found | None = None, words: int = 0
    ) -> Research:
        return await asyncio.to_thread(self._select, await self._with(outside), queries, words)

    async def _with(self, outside: Found | None) -> Found:
        if self._stock is None:
            self._stock = await self._load()
        return Found.merged([self._stock, outside]) if outside else self._stock

    def _rank(self, found: Found) -> _Ranking:
        holdings = _distinct(found.holdings)
        if self._ranking is None or self._ranking.index.holdings != holdings:
            index = Index(holdings, self._brief.language)
            phrases = phrases_of([self._brief.topic, *self._brief.keywords], index.language)
            self._ranking = _Ranking(index, emphasis_of(index, phrases), topicality(index, phrases))
        return self._ranking

    def _select(self, found: Found, queries: Sequence[str], words: int) -> Research:
        ranking = self._rank(found)
        topical = selection.widened(ranking.index, ranking.topical, ranking.topic, words)
        research = selection.select(ranking.index, topical, ranking.topic, queries, words)
        account = [*found.queries, *_scanned(ranking.index.holdings)]
        if found.holdings:
            account += [_topic_query(self._brief, ranking)]
            account += [
                Query(text=text, retriever="index", status="ok" if ids else "empty", hits=len(ids))
                for text, ids in zip(queries, research.ranked, strict=True)
            ]
        return research.model_copy(update={"queries": tuple(account)})


def _distinct(holdings: Sequence[Holding]) -> list[Holding]:
    """A document met twice counts once, and as required if it ever was."""
    kept: dict[str, Holding] = {}
    for holding in sorted(holdings, key=lambda holding: not holding.source.required):
        kept.setdefault(holding.source.id, holding)
    return list(kept.values())


def _scanned(holdings: Sequence[Holding]) -> Iterator[Query]:
    for holding in holdings:
        name = holding.source.name
        yield from (failure(name, why) for why in unread_pages(name, holding.reading))


def _topic_query(brief: Brief, ranking: _Ranking) -> Query:
    if ranking.topical:
        return Query(text=brief.topic, retriever="index", status="ok", hits=len(ranking.topical))
    index = ranking.index
    words = subject_words(brief.topic, index.language)
    missing = [word for word in words if not all(map(index.matches, index.terms(word)))]
    why = f"none mentions {', '.join(missing)}" if missing else "no passage has its words together"
    detail = f"{len(index.holdings)} document(s) were searched, and {why}."
    return Query(text=brief.topic, retriever="index", status="empty", detail=detail)
