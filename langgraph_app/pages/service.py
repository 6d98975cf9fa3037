"""The page pipeline as the service runs it, and the use cases that only pages have.

Pages are runs, so `service.runs` creates, finds and steers them. Heavy modules are imported late.
"""

import asyncio
import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import BadInput, Conflict, NotFound
from langgraph_app.core.types import Tier, one_line
from langgraph_app.pages.page import Page
from langgraph_app.pages.state import BROWSER, PageBrief, PageEdit, PageState
from langgraph_app.service import runs, versions
from langgraph_app.service.access import Caller
from langgraph_app.service.articles import check_section
from langgraph_app.service.extensions import Extensions
from langgraph_app.service.results import stored_state
from langgraph_app.service.wiring import Pipeline, Service, Wiring
from langgraph_app.storage.runs import Run

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

    from langgraph_app.graph.builder import Graph
    from langgraph_app.graph.nodes import Provide

PREVIEW_HEADERS = {
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
        "frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
}
"""A preview runs no script and loads nothing, not even from an approved domain."""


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
        from langgraph_app.pages.stages.inspection import find_browser

        return {BROWSER.name: browser} if (browser := find_browser()) else {}

    def build(self, provide: "Provide", extensions: Extensions) -> "Graph":
        from langgraph_app.pages.graph import build_page_graph

        return build_page_graph(provide)

    def check_revision(self, parent: PageState, revision: Revision) -> None:
        if revision.section is None or revision.sources or revision.comments:
            raise BadInput(
                "A page is revised by section, and has no sources.", remedy="Name a section."
            )
        check_section(revision, len(parent.slots or ()))

    async def seed_revision(
        self, graph: "Graph", config: "RunnableConfig", parent: PageState, revision: Revision
    ) -> None:
        from langgraph_app.pages.graph import seed_page_revision

        await seed_page_revision(graph, config, parent, revision)

    def files(
        self, wiring: Wiring, state: PageState, formats: Sequence[str], quotes: bool
    ) -> dict[str, bytes]:
        from langgraph_app.delivery.exports import RECORD_FILE, record_json
        from langgraph_app.pages.rendering import assets_of, page_json

        if others := sorted(set(formats) - {"html"}):
            raise BadInput(f"A page has no {others[0]} form.", remedy="Ask for no format.")
        assert state.publication and state.page
        return {
            "index.html": state.publication.text.encode(),
            "page.json": page_json(state.page),
            RECORD_FILE: record_json(state.publication.record),
            **assets_of(state.page, state.brief.images),
        }


async def _published(service: Service, caller: Caller, run_id: str) -> tuple[Page, PageState]:
    run = await runs.get(service, caller, run_id)
    if run.pipeline != "page":
        raise NotFound(f"Run {run_id} is not a landing page.")
    if run.status != "published":
        raise Conflict(f"Run {run_id} is {run.status}, so it has no published page.")
    state = await stored_state(service, run_id, run.pipeline)
    assert isinstance(state, PageState) and state.page
    return state.page, state


async def page_of(service: Service, caller: Caller, run_id: str) -> Page:
    return (await _published(service, caller, run_id))[0]


async def preview(service: Service, caller: Caller, run_id: str) -> str:
    """The page as one document. Serve it with `PREVIEW_HEADERS`."""
    from langgraph_app.pages.rendering import assets_of, self_contained

    page, state = await _published(service, caller, run_id)
    return await asyncio.to_thread(
        lambda: self_contained(page, assets_of(page, state.brief.images))
    )


async def edit(
    service: Service,
    caller: Caller,
    run_id: str,
    changed: PageEdit,
    *,
    from_older: bool = False,
    new_id: str | None = None,
    for_workers: bool = False,
) -> Run:
    """Queue a new version that is the owner's own words and pictures. No model rewrites them."""
    page, state = await _published(service, caller, run_id)
    if changed.page == page:
        raise BadInput("Nothing has changed.", remedy="Edit the page first.", kind="unchanged")
    await asyncio.to_thread(_check, state, changed)
    revision = Revision(
        parent_run=run_id, instruction="", by_hand=changed.model_dump_json(), editor=caller.name
    )
    parent = await runs.get(service, caller, run_id)
    return await versions.create(
        service,
        caller,
        parent,
        revision,
        from_older=from_older,
        run_id=new_id,
        for_workers=for_workers,
    )


def _check(parent: PageState, changed: PageEdit) -> None:
    """Refuse now what the gate would refuse, since a page has no review step to return to."""
    from langgraph_app.pages.checks.gate import run_page_gate
    from langgraph_app.pages.checks.invention import given_facts
    from langgraph_app.pages.graph import edited_state
    from langgraph_app.pages.rendering import render_page

    given = given_facts(dataclasses.replace(parent, **edited_state(parent, changed)))
    for finding in run_page_gate(render_page(changed.page), changed.page, given).blocking:
        where = f"Section {finding.place.section + 1}: " if finding.place else ""
        raise BadInput(where + finding.message)
