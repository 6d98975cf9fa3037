"""A run's page, which shows whatever its status calls for, and steering it."""

import asyncio
import time
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import PlainTextResponse

from langgraph_app.article.lineage import latest_body
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.service import deleting, results, runs
from langgraph_app.service.runs import Run
from langgraph_app.web.guarding import TheVisit, Visit
from langgraph_app.web.published import published_page
from langgraph_app.web.rendering import go_to, page
from langgraph_app.web.reviewing import review_page
from langgraph_app.web.route import steps_of

router = APIRouter(prefix="/runs/{run_id}")
_WINDING_UP_SECONDS = 2.5


@router.get("")
async def run_page(visit: TheVisit, run_id: str) -> Response:
    run = await runs.get(visit.service, visit.caller, run_id)
    if run.review:
        return await review_page(visit, run, run.review.number)
    if run.status == "published":
        return await published_page(visit, run_id)
    if run.active:
        return page(visit.request, "live", **await _progress(visit, run))
    if run.status == "cancelled":
        # Its driver learns of a stop at its next write, and only then counts the broken-off call.
        since = max(0, time.time() - run.updated_at.timestamp())
        await asyncio.sleep(max(0, _WINDING_UP_SECONDS - since))
    return await _stopped_page(visit, run_id)


@router.get("/progress")
async def progress(visit: TheVisit, run_id: str) -> Response:
    """The part of the live page that changes. 204 tells the script to load the page anew."""
    run = await runs.get(visit.service, visit.caller, run_id)
    if not run.active:
        return Response(status_code=204)
    return page(visit.request, "progress", **await _progress(visit, run))


@router.get("/waiting")
async def waiting_review(visit: TheVisit, run_id: str) -> Response:
    """The number of the review that waits, so that an open page can tell when it is too late."""
    run = await runs.get(visit.service, visit.caller, run_id)
    return PlainTextResponse(str(run.review.number if run.review else 0))


@router.post("/cancel")
async def cancel(visit: TheVisit, run_id: str) -> Response:
    await runs.cancel(visit.service, visit.caller, run_id)
    return go_to(visit.request, f"/runs/{run_id}")


@router.post("/resume")
async def resume(visit: TheVisit, run_id: str) -> Response:
    await runs.resume(visit.service, visit.caller, run_id, for_workers=True)
    return go_to(visit.request, f"/runs/{run_id}")


@router.get("/delete")
async def confirm_deletion(visit: TheVisit, run_id: str) -> Response:
    line = await deleting.versions_to_delete(visit.service, visit.caller, run_id)
    return page(visit.request, "delete", line=line)


@router.post("/delete")
async def delete(visit: TheVisit, run_id: str, revisions: bool = False) -> Response:
    await deleting.delete(visit.service, visit.caller, run_id, revisions=revisions)
    return go_to(visit.request, "/")


async def _progress(visit: Visit, run: Run) -> dict[str, Any]:
    seen = await runs.progress(visit.service, visit.caller, run.run_id)
    return {"run": run, "seen": seen, "steps": steps_of(run, seen.stage)}


async def _stopped_page(visit: Visit, run_id: str) -> Response:
    run = await runs.details(visit.service, visit.caller, run_id)
    state = await results.last_state(visit.service, visit.caller, run_id)
    draft = None
    # A cancelled run stores no state, so its events are the later word.
    if run.status == "failed" and isinstance(state, EnrichedContentState) and state.draft:
        draft = latest_body(state.draft, state.edit)
    return page(visit.request, "stopped", draft=draft, **await _progress(visit, run))
