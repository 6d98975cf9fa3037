"""One run's shelf. Nothing on it is seen by another run."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

from langgraph_app.article.brief import Brief
from langgraph_app.article.evidence import Research
from langgraph_app.article.shelf import Found, Lookup, Shelf
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import DataScope
from langgraph_app.research.corpus import Documents
from langgraph_app.research.files import STORED, read_sources
from langgraph_app.research.outside import lookups_for
from langgraph_app.research.settings import ResearchSettings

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
    return _Shelf(brief.language, stock, lookups_for(brief, settings, environ))


def recorded_shelf(language: str, found: Found, known: Research) -> Shelf:
    """For a replay: those documents and passages, and no outside call."""

    async def stock() -> Found:
        return found

    return _Shelf(language, stock, (), known)


class _Shelf:
    def __init__(
        self, language: str, stock: Stock, lookups: Sequence[Lookup], kept: Research | None = None
    ) -> None:
        self._kept = kept or Research()
        self.lookups = lookups
        self._language = language
        self._load = stock
        self._stock: Found | None = None

    async def stock(self) -> Found:
        if self._stock is None:
            self._stock = await self._load()
        return self._stock

    async def scopes(self) -> set[DataScope]:
        return {holding.source.scope for holding in (await self.stock()).holdings}

    async def open(self, outside: Found, known: Research) -> Documents:
        found = Found.merged([await self.stock(), outside])
        return await asyncio.to_thread(
            Documents, found, self._language, known if known.passages else self._kept
        )

    def reopen(self, known: Research) -> Documents:
        return Documents(Found(queries=known.queries), self._language, known)
