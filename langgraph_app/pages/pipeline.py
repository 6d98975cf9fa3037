"""The page pipeline, as the service runs it. Heavy modules load only when a run needs them."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Tier, one_line
from langgraph_app.pages.state import BROWSER, PageBrief, PageState
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.extensions import Extensions

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

    from langgraph_app.graph.builder import Graph
    from langgraph_app.graph.nodes import Provide

TIER = Tier.STANDARD


def page_tools() -> Mapping[str, object]:
    from langgraph_app.pages.render.browser import find_browser

    return {BROWSER.name: browser} if (browser := find_browser()) else {}


class PagePipeline:
    request = PageBrief
    field = "brief"
    state = PageState

    def title(self, request: PageBrief, state: PageState | None = None) -> str:
        named = state and state.strategy and state.strategy.name
        return named or request.name or one_line(request.description)[:80]

    def tier(self, request: PageBrief) -> Tier:
        return TIER

    async def admit(self, service: Service, caller: Caller, request: PageBrief) -> str:
        from langgraph_app.pages.stages.inventory import take_inventory

        await asyncio.to_thread(take_inventory, request)
        return ""

    def tools(self, service: Service, request: PageBrief, sources: str) -> Mapping[str, object]:
        return page_tools()

    def build(self, provide: "Provide", extensions: Extensions) -> "Graph":
        from langgraph_app.pages.graph import build_page_graph

        return build_page_graph(provide)

    def sections(self, state: PageState) -> int:
        return len(state.slots or ())

    async def seed_revision(
        self, graph: "Graph", config: "RunnableConfig", parent: Any, revision: Revision
    ) -> None:
        from langgraph_app.pages.graph import seed_page_revision

        await seed_page_revision(graph, config, parent, revision)

    def files(self, state: Any, formats: Sequence[str], quotes: bool) -> dict[str, bytes]:
        from langgraph_app.delivery.exports import RECORD_FILE, record_json
        from langgraph_app.pages.render.rendering import assets_of, page_json

        if others := sorted(set(formats) - {"html"}):
            raise BadInput(f"A page has no {others[0]} form.", remedy="Ask for no format.")
        return {
            "index.html": state.publication.text.encode(),
            "page.json": page_json(state.page),
            RECORD_FILE: record_json(state.publication.record),
            **assets_of(state.page, state.brief.images),
        }
