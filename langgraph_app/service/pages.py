"""Landing pages. They are runs, so `runs.py` finds, steers and revises them."""

import asyncio

from langgraph_app.core.errors import Conflict, NotFound
from langgraph_app.core.page import Page
from langgraph_app.core.page_state import PageBrief, PageState
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.states import stored_state
from langgraph_app.storage.runs import Run

PREVIEW_HEADERS = {
    "Content-Security-Policy": (
        "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
        "frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
}
"""A preview runs no script and loads nothing, not even from an approved domain."""


async def create(
    service: Service,
    caller: Caller,
    brief: PageBrief,
    *,
    run_id: str | None = None,
    for_workers: bool = False,
) -> Run:
    return await runs.create(service, caller, brief, run_id=run_id, for_workers=for_workers)


async def _published(service: Service, caller: Caller, run_id: str) -> tuple[Page, PageBrief]:
    run = await runs.get(service, caller, run_id)
    if run.pipeline != "page":
        raise NotFound(f"Run {run_id} is not a landing page.")
    if run.status != "published":
        raise Conflict(f"Run {run_id} is {run.status}, so it has no published page.")
    state = await stored_state(service, run)
    assert isinstance(state, PageState) and state.page
    return state.page, state.brief


async def page_of(service: Service, caller: Caller, run_id: str) -> Page:
    return (await _published(service, caller, run_id))[0]


async def preview(service: Service, caller: Caller, run_id: str) -> str:
    """The page as one document. Serve it with `PREVIEW_HEADERS`."""
    from langgraph_app.delivery.page.rendering import assets_of, self_contained

    page, brief = await _published(service, caller, run_id)
    return await asyncio.to_thread(lambda: self_contained(page, assets_of(page, brief.images)))
