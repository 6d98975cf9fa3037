"""The article pipeline. Heavy modules are imported only when a run needs them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CORPUS
from langgraph_app.article.outputs import Revision
from langgraph_app.article.review import note_problem
from langgraph_app.article.rules import CATALOG
from langgraph_app.core.errors import BadInput
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Tier
from langgraph_app.service.extensions import Extensions
from langgraph_app.service.settings import AppSettings
from langgraph_app.service.wiring import Pipeline, Wiring, standalone_graph

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.base import BaseCheckpointSaver

    from langgraph_app.graph.builder import Graph
    from langgraph_app.graph.nodes import Provide
    from langgraph_app.research.corpus import LoadDocuments


class ArticlePipeline(Pipeline[Brief, EnrichedContentState]):
    brief_type = Brief
    state_type = EnrichedContentState

    def title(self, brief: Brief, state: EnrichedContentState | None = None) -> str:
        written = state and state.article and state.article.document.title
        return written or (state and state.plan and state.plan.title) or brief.topic

    def tier(self, brief: Brief) -> Tier:
        return brief.tier

    def check(self, wiring: Wiring, brief: Brief) -> None:
        wiring.catalog.resolve(brief)

    def tools(
        self, wiring: Wiring, brief: Brief, load_sources: LoadDocuments | None
    ) -> Mapping[str, object]:
        from langgraph_app.research.corpus import corpus_loader

        return {
            CATALOG.name: lambda asked: wiring.catalog.resolve(asked),
            CORPUS.name: corpus_loader(brief, wiring.research, load=load_sources),
        }

    def build(self, provide: Provide, extensions: Extensions) -> Graph:
        from langgraph_app.graph.builder import build_article_graph

        return build_article_graph(provide, None, extensions.stages, extensions.checks)

    def check_revision(self, parent: EnrichedContentState, revision: Revision) -> None:
        assert parent.plan and parent.article
        check_section(revision, len(parent.plan.sections))
        if why := note_problem(revision.comments, parent.article.document, parent.seo):
            raise BadInput(why)

    async def seed_revision(
        self, graph: Graph, config: RunnableConfig, parent: EnrichedContentState, revision: Revision
    ) -> None:
        from langgraph_app.graph.builder import seed_revision

        await seed_revision(graph, config, parent, revision)

    def files(
        self, wiring: Wiring, state: EnrichedContentState, formats: Sequence[str], quotes: bool
    ) -> dict[str, bytes]:
        from langgraph_app.delivery.exports import files_of

        assert state.publication
        return files_of(state.publication, formats, quotes=quotes, author=wiring.settings.author)


def check_section(revision: Revision, sections: int) -> None:
    if revision.section is not None and not 0 <= revision.section < sections:
        raise BadInput(
            f"There is no section {revision.section + 1}.", remedy=f"Name one from 1 to {sections}."
        )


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
    wiring = Wiring(settings, extensions)
    return standalone_graph(ArticlePipeline(), wiring, checkpointer, _with_reviewers_sources)


def _with_reviewers_sources(state: EnrichedContentState) -> Brief:
    added = (source for decision in state.decisions for source in decision.sources)
    return state.brief.model_copy(update={"sources": (*state.brief.sources, *added)})
