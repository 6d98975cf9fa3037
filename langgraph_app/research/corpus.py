"""Loads one run's documents, and makes them numbered, searchable and open to SQL."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import count
from threading import Condition

from cachetools import LRUCache, cached

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CorpusLoader, Found, Lookup, SourceDocument
from langgraph_app.article.evidence import Computation, Passage, Query, Research
from langgraph_app.core.caches import register_cache
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import DataScope, one_line
from langgraph_app.research.files import STORED, failure, read_sources, unread_pages
from langgraph_app.research.lookups import lookups_for
from langgraph_app.research.search import Index, Key, by_meaning, by_meaning_and_words, passage_of
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.research.sql import SqlTable, run_query

LONG_TABLE = 40
"""A table with more rows is shown as a profile, so that some rows never stand for all."""
LoadDocuments = Callable[[], Awaitable[Found]]
"""Loads a run's files and the documents chosen from its collections."""


class Documents:
    """A `Corpus`. Passages of `known`, which an earlier text cites, keep their numbers."""

    def __init__(self, found: Found, language: str, known: Research) -> None:
        self._documents = _distinct(found.documents)
        self._language = language
        self.sources = {h.source.id: h.source for h in self._documents} | known.sources_by_id()
        self.queries = [*found.queries, *_unread(self._documents)]
        self.passages: dict[int, Passage] = {}
        self._ids: dict[Key, int] = {}
        self._numbers = count(max(known.passages_by_id(), default=0) + 1)
        earlier = {(p.source, p.position): p for p in known.passages if not p.query}
        for n, document in enumerate(self._documents):
            for at in _shown(document):
                passage = earlier.get((document.source.id, at))
                passage = passage or passage_of(document, at, next(self._numbers))
                self.passages[passage.id], self._ids[n, at] = passage, passage.id
        self.passages |= known.passages_by_id()
        self._tables: dict[str, SqlTable] = {}
        self._profiles: dict[str, str] = {}
        for document in self._documents:
            for at, data in enumerate(document.reading.tables):
                table = SqlTable(f"t{len(self._tables) + 1}", document.source.id, data)
                self._tables[table.name] = table
                if len(data.rows) > LONG_TABLE:
                    self._profiles[table.name] = _long_profile(table, at)
        self.longest_table = max((len(t.data.rows) for t in self._tables.values()), default=0)

    @cached_property
    def _index(self) -> Index:
        return Index(self._documents, self._language)

    def tables(self, opened: Collection[str]) -> dict[str, str]:
        profiles = defaultdict(list)
        for table in self._tables.values():
            long = self._profiles.get(table.name)
            figures = any(column.type == "number" for column in table.data.columns)
            if long or (figures and table.source in opened):
                profiles[table.source].append(long or table.profile(values=False))
        return {source: "\n".join(texts) for source, texts in profiles.items()}

    async def rank(self, texts: Sequence[str]) -> list[dict[int, float]]:
        def ranked(text: str) -> dict[int, float]:
            if not self._ids:
                return by_meaning(self.passages.values(), text)
            scores = by_meaning_and_words(self._index, [*self._ids], text)
            return {self._ids[key]: score for key, score in scores.items()}

        return await asyncio.to_thread(lambda: [ranked(text) for text in texts])

    async def compute(self, sql: str, purpose: str) -> Computation:
        result = await asyncio.to_thread(run_query, sql, self._tables)
        source = self.sources[result.tables[0].source]
        units = {f"{c.name} in {c.unit}" for t in result.tables for c in t.data.columns if c.unit}
        passage = Passage(
            id=next(self._numbers),
            source=source.id,
            text=result.text,
            context=one_line(" > ".join((source.title, purpose, *sorted(units)))),
            tabular=True,
            query=sql,
        )
        self.passages[passage.id] = passage
        return Computation(
            passage=passage.id,
            sql=sql,
            sources=tuple(dict.fromkeys(table.source for table in result.tables)),
            columns=result.columns,
            rows=result.rows,
        )


@cached(LRUCache(256), lambda table, at: (table.source, at, table.name), condition=Condition())
def _long_profile(table: SqlTable, at: int) -> str:
    """It reads every cell, so it is made off the event loop, and once for all runs."""
    return table.profile(values=True)


register_cache(_long_profile.cache_clear)


def _distinct(documents: Sequence[SourceDocument]) -> list[SourceDocument]:
    """Each document once. It is required if any of its copies is."""
    kept: dict[str, SourceDocument] = {}
    for document in sorted(documents, key=lambda document: not document.source.required):
        kept.setdefault(document.source.id, document)
    return list(kept.values())


def _shown(document: SourceDocument) -> Iterator[int]:
    tables = document.reading.tables
    for at, excerpt in enumerate(document.reading.excerpts):
        if excerpt.table is None or len(tables[excerpt.table].rows) <= LONG_TABLE:
            yield at


def _unread(documents: Sequence[SourceDocument]) -> Iterator[Query]:
    for document in documents:
        name = document.source.name
        yield from (failure(name, why) for why in unread_pages(name, document.reading))


def corpus_loader(
    brief: Brief,
    settings: ResearchSettings | None = None,
    *,
    load: LoadDocuments | None = None,
    environ: Mapping[str, str] = os.environ,
) -> CorpusLoader:
    """Nothing is read until a stage asks. Without `load`, files come from this machine's disk."""
    settings = settings or ResearchSettings()
    if load is None:
        named = (*brief.sources, *brief.required_sources)
        if brief.collections or any(source.startswith(STORED) for source in named):
            raise BadInput(
                "Collections are kept in Copydesk's database, and this run has none.",
                remedy="Run it with `copydesk write` or the API, or give the files as sources.",
            )
        load = partial(asyncio.to_thread, read_sources, brief, settings)
    return _Loader(brief.language, load, lookups_for(brief, settings, environ))


def recorded_loader(language: str, found: Found, known: Research) -> CorpusLoader:
    """For a replay: those documents and passages, and no outside call."""

    async def load() -> Found:
        return found

    return _Loader(language, load, (), known)


class _Loader:
    def __init__(
        self,
        language: str,
        load: LoadDocuments,
        lookups: Sequence[Lookup],
        kept: Research | None = None,
    ) -> None:
        self._kept = kept or Research()
        self.lookups = lookups
        self._language = language
        self._load = load
        self._loaded: Found | None = None

    async def _documents(self) -> Found:
        if self._loaded is None:
            self._loaded = await self._load()
        return self._loaded

    async def scopes(self) -> set[DataScope]:
        return {document.source.scope for document in (await self._documents()).documents}

    async def open(self, outside: Found, known: Research) -> Documents:
        found = Found.merged([await self._documents(), outside])
        return await asyncio.to_thread(
            Documents, found, self._language, known if known.passages else self._kept
        )

    def reopen(self, known: Research) -> Documents:
        return Documents(Found(queries=known.queries), self._language, known)
