"""Landing pages. They are runs, so `runs.py` finds, steers and revises them."""

import asyncio
import dataclasses

from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import BadInput, Conflict, NotFound
from langgraph_app.pages.page import Page
from langgraph_app.pages.state import PageBrief, PageEdit, PageState
from langgraph_app.service import runs, versions
from langgraph_app.service.access import Caller
from langgraph_app.service.results import stored_state
from langgraph_app.service.wiring import Service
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
    from langgraph_app.pages.render.rendering import assets_of, self_contained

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
    """A page has no review to come back to, so its owner is told now what the gate would refuse."""
    from langgraph_app.pages.checks.gate import run_page_gate
    from langgraph_app.pages.render.rendering import render_page
    from langgraph_app.pages.stages.by_hand import edited_state
    from langgraph_app.pages.stages.grounds import given_of

    given = given_of(dataclasses.replace(parent, **edited_state(parent, changed)))
    for finding in run_page_gate(render_page(changed.page), changed.page, given).blocking:
        where = f"Section {finding.place.section + 1}: " if finding.place else ""
        raise BadInput(where + finding.message)
