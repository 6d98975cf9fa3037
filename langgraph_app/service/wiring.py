"""The article graph for use inside another application. It needs no database server."""

import asyncio
import uuid
from collections import OrderedDict
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CORPUS
from langgraph_app.article.rules import CATALOG
from langgraph_app.core.ports import Services
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.graph.builder import Graph, build_article_graph
from langgraph_app.research.corpus import corpus_loader
from langgraph_app.service.extensions import Extensions
from langgraph_app.service.settings import AppSettings, load_settings
from langgraph_app.service.toolkit import Toolkit
from langgraph_app.storage.serializer import with_serializer

_RUNS_KEPT = 200


def get_compiled_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    *,
    settings: AppSettings | None = None,
    extensions: Extensions | None = None,
) -> Graph:
    """Invoke it with `{"brief": ...}`, by `ainvoke` or `astream`. The result has `publication`.

    A Premium run pauses for review, so it needs a checkpointer and a `thread_id`. A brief's
    `sources` are read from this machine's disk: never pass on paths that a stranger chose.
    """
    toolkit = Toolkit(settings or load_settings(), extensions)
    toolkit.check_extensions()
    saver = None if checkpointer is None else with_serializer(checkpointer, EnrichedContentState)
    stages, checks = toolkit.extensions.stages, toolkit.extensions.checks
    return build_article_graph(_Provider(toolkit).provide, saver, stages, checks)


class _Provider:
    """Keeps a run's services from its planner to its researcher, so its files are read once."""

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._planned: OrderedDict[tuple[str, str], Services] = OrderedDict()

    async def provide(self, state: EnrichedContentState, config: RunnableConfig) -> Services:
        thread = str(config.get("configurable", {}).get("thread_id") or "")
        run_id, brief = thread or uuid.uuid4().hex[:12], state.brief
        if not state.trail and not state.revision:
            services = await asyncio.to_thread(self._begin, run_id, brief)
            self._planned[thread, brief.digest()] = services
            if len(self._planned) > _RUNS_KEPT:
                self._planned.popitem(last=False)
            return services
        if kept := self._planned.pop((thread, brief.digest()), None):
            return kept
        added = [source for decision in state.decisions for source in decision.sources]
        return self._services(
            run_id, brief.model_copy(update={"sources": (*brief.sources, *added)})
        )

    def _begin(self, run_id: str, brief: Brief) -> Services:
        self._toolkit.check_models(brief.tier)
        return self._services(run_id, brief)

    def _services(self, run_id: str, brief: Brief) -> Services:
        loader = corpus_loader(brief, self._toolkit.research)
        tools = {
            CATALOG.name: lambda asked: self._toolkit.catalog.resolve(asked),
            CORPUS.name: loader,
        }
        return self._toolkit.services(run_id, brief.tier, tools)
