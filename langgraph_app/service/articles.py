"""The article pipeline, as the service runs it. Heavy modules load only when a run needs them."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CORPUS
from langgraph_app.article.outputs import Revision
from langgraph_app.article.rules import CATALOG
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Tier
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.extensions import Extensions

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

    from langgraph_app.graph.builder import Graph
    from langgraph_app.graph.nodes import Provide


class ArticlePipeline:
    request = Brief
    field = "brief"
    state = EnrichedContentState

    def title(self, request: Brief, state: EnrichedContentState | None = None) -> str:
        return (state and state.plan and state.plan.title) or request.topic

    def tier(self, request: Brief) -> Tier:
        return request.tier

    async def admit(self, service: Service, caller: Caller, request: Brief) -> str:
        from langgraph_app.service.collections import snapshot_sources

        await asyncio.to_thread(lambda: service.toolkit.catalog.resolve(request))
        return await snapshot_sources(
            service.database,
            request,
            service.toolkit.research,
            workspace=caller.workspace,
            local_files=caller.local,
        )

    def tools(self, service: Service, request: Brief, sources: str) -> Mapping[str, object]:
        from langgraph_app.service.collections import stored_loader

        return {
            CATALOG.name: lambda brief: service.toolkit.catalog.resolve(brief),
            CORPUS.name: stored_loader(
                service.database, sources, request, service.toolkit.research
            ),
        }

    def build(self, provide: "Provide", extensions: Extensions) -> "Graph":
        from langgraph_app.graph.builder import build_article_graph

        return build_article_graph(provide, None, extensions.stages, extensions.checks)

    def sections(self, state: EnrichedContentState) -> int:
        return len(state.plan.sections) if state.plan else 0

    async def seed_revision(
        self, graph: "Graph", config: "RunnableConfig", parent: Any, revision: Revision
    ) -> None:
        from langgraph_app.graph.builder import seed_revision

        await seed_revision(graph, config, parent, revision)

    def files(self, state: Any, formats: Sequence[str], quotes: bool) -> dict[str, bytes]:
        from langgraph_app.delivery.exports import files_of

        return files_of(state.publication, formats, quotes=quotes)
