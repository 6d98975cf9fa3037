"""The library of runs, and where their time and money went."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from langgraph_app.api.auth import Before
from langgraph_app.core.trail import Usage
from langgraph_app.service import runs, statistics
from langgraph_app.service.runs import Status
from langgraph_app.web.guarding import TheVisit
from langgraph_app.web.rendering import page
from langgraph_app.web.route import stages_of

router = APIRouter()


@router.get("/")
async def library(
    visit: TheVisit, status: Status | Literal[""] = "", search: str = "", before: Before = None
) -> Response:
    found = await runs.list_runs(
        visit.service, visit.caller, status=status or None, search=search[:500], before=before
    )
    return page(visit.request, "library", found=found, status=status, search=search, before=before)


@router.get("/stages")
async def stages(visit: TheVisit, days: Annotated[int, Query(ge=1, le=3650)] = 30) -> Response:
    order = {name: n for n, name in enumerate(stages_of("article"))}
    found = await statistics.by_stage(visit.service, visit.caller, days)
    return page(
        visit.request,
        "stages",
        days=days,
        outcomes=await statistics.outcomes(visit.service, visit.caller, days),
        spent=Usage(dollars=sum(s.dollars for s in found), unpriced=any(s.unpriced for s in found)),
        stages=sorted(found, key=lambda row: order.get(row.stage, len(order))),
        troubles=await statistics.troubles(visit.service, visit.caller, days),
    )
