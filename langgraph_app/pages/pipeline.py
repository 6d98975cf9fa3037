"""The page pipeline. Heavy modules are imported only when a run needs them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Tier, one_line
from langgraph_app.pages.state import BROWSER, PageBrief, PageState
from langgraph_app.service.articles import check_section
from langgraph_app.service.extensions import Extensions
from langgraph_app.service.wiring import Pipeline, Wiring

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

    from langgraph_app.graph.builder import Graph
    from langgraph_app.graph.nodes import Provide


class PagePipeline(Pipeline[PageBrief, PageState]):
    brief_type = PageBrief
    state_type = PageState

    def title(self, brief: PageBrief, state: PageState | None = None) -> str:
        named = state and state.strategy and state.strategy.name
        return named or brief.name or one_line(brief.description)[:80]

    def tier(self, brief: PageBrief) -> Tier:
        return Tier.STANDARD

    def check(self, wiring: Wiring, brief: PageBrief) -> None:
        from langgraph_app.pages.stages.inventory import take_inventory

        take_inventory(brief)

    def tools(self, wiring: Wiring, brief: PageBrief, load_sources: object) -> Mapping[str, object]:
        from langgraph_app.pages.render.browser import find_browser

        return {BROWSER.name: browser} if (browser := find_browser()) else {}

    def build(self, provide: Provide, extensions: Extensions) -> Graph:
        from langgraph_app.pages.graph import build_page_graph

        return build_page_graph(provide)

    def check_revision(self, parent: PageState, revision: Revision) -> None:
        if revision.section is None or revision.sources or revision.comments:
            raise BadInput(
                "A page is revised by section, and has no sources.", remedy="Name a section."
            )
        check_section(revision, len(parent.slots or ()))

    async def seed_revision(
        self, graph: Graph, config: RunnableConfig, parent: PageState, revision: Revision
    ) -> None:
        from langgraph_app.pages.graph import seed_page_revision

        await seed_page_revision(graph, config, parent, revision)

    def files(self, state: PageState, formats: Sequence[str], quotes: bool) -> dict[str, bytes]:
        from langgraph_app.delivery.exports import RECORD_FILE, record_json
        from langgraph_app.pages.render.rendering import assets_of, page_json

        if others := sorted(set(formats) - {"html"}):
            raise BadInput(f"A page has no {others[0]} form.", remedy="Ask for no format.")
        assert state.publication and state.page
        return {
            "index.html": state.publication.text.encode(),
            "page.json": page_json(state.page),
            RECORD_FILE: record_json(state.publication.record),
            **assets_of(state.page, state.brief.images),
        }
