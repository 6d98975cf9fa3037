"""The library, the statistics, and a run's own pages: progress, failure, record and deletion."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

from langgraph_app.api.auth import Before
from langgraph_app.article.lineage import latest_body
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import Usage
from langgraph_app.pages import service as pages
from langgraph_app.service import deleting, results, runs, statistics
from langgraph_app.service.executor import graph_of
from langgraph_app.service.runs import Run, Status
from langgraph_app.web.auth import RequestContext, TheContext
from langgraph_app.web.published import published_page
from langgraph_app.web.rendering import redirect, render
from langgraph_app.web.review import review_page

router = APIRouter()
StepState = Literal["done", "current", "failed", "skipped", "ahead"]


@dataclass(frozen=True)
class Step:
    """A stage of the pipeline, and what a run has done there."""

    stage: str
    state: StepState
    visits: int


def stages_of(pipeline: str) -> list[str]:
    return [name for name in graph_of(pipeline).nodes if not name.startswith("__")]


def steps_of(run: Run, under_way: str = "") -> list[Step]:
    stages = stages_of(run.pipeline)
    failed = run.error.stage if run.error else None
    # A team's own stages run just before the gate.
    own = [stage for stage in dict.fromkeys((*run.route, failed)) if stage and stage not in stages]
    gate = stages.index("quality_gate")
    stages[gate:gate] = own
    current = under_way if run.status == "running" else None
    reached = [n for n, stage in enumerate(stages) if stage in (*run.route, current, failed)]

    def state(position: int, stage: str) -> StepState:
        if stage in (failed, current):
            return "failed" if stage == failed else "current"
        if stage in run.route:
            return "done"
        return "skipped" if position < max(reached, default=0) else "ahead"

    return [Step(stage, state(n, stage), run.route.count(stage)) for n, stage in enumerate(stages)]


@router.get("/")
async def library(
    ctx: TheContext, status: Status | Literal[""] = "", search: str = "", before: Before = None
) -> Response:
    found = await runs.list_runs(
        ctx.service, ctx.caller, status=status or None, search=search[:500], before=before
    )
    return await render(
        ctx.request, "library", found=found, status=status, search=search, before=before
    )


@router.get("/stages")
async def stages(ctx: TheContext, days: Annotated[int, Query(ge=1, le=3650)] = 30) -> Response:
    order = {name: n for n, name in enumerate(stages_of("article"))}
    found = await statistics.by_stage(ctx.service, ctx.caller, days)
    return await render(
        ctx.request,
        "stages",
        days=days,
        outcomes=await statistics.outcomes(ctx.service, ctx.caller, days),
        spent=Usage(dollars=sum(s.dollars for s in found), unpriced=any(s.unpriced for s in found)),
        stages=sorted(found, key=lambda row: order.get(row.stage, len(order))),
        troubles=await statistics.troubles(ctx.service, ctx.caller, days),
    )


@router.get("/runs/{run_id}")
async def run_page(ctx: TheContext, run_id: str) -> Response:
    run = await runs.get(ctx.service, ctx.caller, run_id)
    if run.review:
        return await review_page(ctx, run, run.review.number)
    if run.status == "published":
        return await published_page(ctx, run_id)
    if run.active:
        return await render(ctx.request, "live", **await _progress(ctx, run))
    # A live page loads this as soon as the run is cancelled, before the cancel itself returns.
    await runs.settled(ctx.service, ctx.caller, run_id)
    return await _stopped_page(ctx, run_id)


@router.get("/runs/{run_id}/progress")
async def progress(ctx: TheContext, run_id: str) -> Response:
    """The part of the live page that changes. 204 tells the script to load the page anew."""
    run = await runs.get(ctx.service, ctx.caller, run_id)
    if not run.active:
        return Response(status_code=204)
    return await render(ctx.request, "progress", **await _progress(ctx, run))


@router.get("/runs/{run_id}/waiting")
async def waiting_review(ctx: TheContext, run_id: str) -> Response:
    """The number of the review that waits, so that an open page can tell that it was decided."""
    run = await runs.get(ctx.service, ctx.caller, run_id)
    return PlainTextResponse(str(run.review.number if run.review else 0))


@router.post("/runs/{run_id}/cancel")
async def cancel(ctx: TheContext, run_id: str) -> Response:
    await runs.cancel(ctx.service, ctx.caller, run_id)
    return redirect(ctx.request, f"/runs/{run_id}")


@router.post("/runs/{run_id}/resume")
async def resume(ctx: TheContext, run_id: str) -> Response:
    await runs.resume(ctx.service, ctx.caller, run_id, for_workers=True)
    return redirect(ctx.request, f"/runs/{run_id}")


@router.get("/runs/{run_id}/delete")
async def confirm_deletion(ctx: TheContext, run_id: str) -> Response:
    line = await deleting.versions_to_delete(ctx.service, ctx.caller, run_id)
    return await render(ctx.request, "delete", line=line)


@router.post("/runs/{run_id}/delete")
async def delete(ctx: TheContext, run_id: str, revisions: bool = False) -> Response:
    await deleting.delete(ctx.service, ctx.caller, run_id, revisions=revisions)
    return redirect(ctx.request, "/")


@router.get("/runs/{run_id}/record")
async def record_page(ctx: TheContext, run_id: str) -> Response:
    record = (await results.publication(ctx.service, ctx.caller, run_id)).record
    run = await runs.get(ctx.service, ctx.caller, run_id)
    return await render(ctx.request, "record", run=run, record=record, steps=steps_of(run))


@router.get("/runs/{run_id}/preview")
async def preview(ctx: TheContext, run_id: str) -> Response:
    html = await pages.preview(ctx.service, ctx.caller, run_id)
    return HTMLResponse(html, headers=pages.PREVIEW_HEADERS)


async def _progress(ctx: RequestContext, run: Run) -> dict[str, Any]:
    seen = await runs.progress(ctx.service, ctx.caller, run.run_id)
    return {"run": run, "seen": seen, "steps": steps_of(run, seen.stage)}


async def _stopped_page(ctx: RequestContext, run_id: str) -> Response:
    run = await runs.details(ctx.service, ctx.caller, run_id)
    state = await results.last_state(ctx.service, ctx.caller, run_id)
    draft = None
    # A cancelled run stores no state, so its events are the later word.
    if run.status == "failed" and isinstance(state, EnrichedContentState) and state.draft:
        draft = latest_body(state.draft, state.edit)
    return await render(ctx.request, "stopped", draft=draft, **await _progress(ctx, run))
