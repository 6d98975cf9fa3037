"""Loads one run's corpus. No other run sees its documents."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CorpusLoader, Found, Lookup
from langgraph_app.article.evidence import Research
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import DataScope
from langgraph_app.research.corpus import Documents
from langgraph_app.research.files import STORED, read_sources
from langgraph_app.research.outside import lookups_for
from langgraph_app.research.settings import ResearchSettings

LoadDocuments = Callable[[], Awaitable[Found]]
"""Loads a run's files and the documents chosen from its collections."""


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
