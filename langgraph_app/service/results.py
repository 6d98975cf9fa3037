"""What runs left behind."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from langgraph_app.article.outputs import Revision
from langgraph_app.article.record import Publication
from langgraph_app.core.errors import Conflict
from langgraph_app.core.review import Decision
from langgraph_app.core.trail import RecordedCall
from langgraph_app.core.types import Value
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.pipelines import PIPELINES
from langgraph_app.service.states import stored_state
from langgraph_app.storage import results, reviews
from langgraph_app.storage.deletion import prune_checkpoints
from langgraph_app.storage.releases import Release, releases_of
from langgraph_app.storage.results import StageStatistics, TroubledStage, recorded_calls
from langgraph_app.storage.runs import Run, error_detail, origin_of


@dataclass(frozen=True)
class Recording:
    """All that went into a run from outside."""

    request: Value
    revision: Revision | None
    sources: str
    """The id of the stored copy of its sources."""
    calls: list[RecordedCall]
    """In the order that they ended, without those that a retry set aside."""
    decisions: list[Decision]


class RunDetails(Run):
    releases: tuple[Release, ...]
    """Where it was sent. A run is `published` whether or not it was released."""
    error_detail: str
    """For admins only: it may hold a provider's own words."""


async def details(service: Service, caller: Caller, run_id: str) -> RunDetails:
    run = await runs.get(service, caller, run_id)
    releases = await releases_of(service.database, run_id) if run.status == "published" else []
    told = run.error and caller.role == "admin"
    detail = await error_detail(service.database, run_id) if told else ""
    return RunDetails(**dict(run), releases=tuple(releases), error_detail=detail)


async def _published(service: Service, caller: Caller, run_id: str) -> Run:
    run = await runs.get(service, caller, run_id)
    if run.status != "published":
        raise Conflict(f"Run {run_id} is {run.status}, so it has no published text.")
    return run


async def publication(service: Service, caller: Caller, run_id: str) -> Publication:
    await _published(service, caller, run_id)
    return await results.publication(service.database, run_id)


async def files(
    service: Service,
    caller: Caller,
    run_id: str,
    formats: Sequence[str] = (),
    *,
    quotes: bool = False,
) -> dict[str, bytes]:
    run = await _published(service, caller, run_id)
    state = await stored_state(service, run)
    return await asyncio.to_thread(PIPELINES[run.pipeline].files, state, formats, quotes)


async def last_state(service: Service, caller: Caller, run_id: str) -> Any | None:
    """The state when the run last failed, paused or published. Its draft may be unchecked."""
    return await stored_state(service, await runs.get(service, caller, run_id))


async def recording(service: Service, caller: Caller, run_id: str) -> Recording:
    await runs.get(service, caller, run_id)
    origin = await origin_of(service.database, run_id)
    asked = await reviews.of_run(service.database, run_id)
    return Recording(
        runs.request_of(origin),
        origin.revision,
        origin.sources,
        await recorded_calls(service.database, run_id),
        [review.decision for review in asked if review.decision],
    )


async def stage_statistics(
    service: Service, caller: Caller, days: float = 30
) -> list[StageStatistics]:
    caller.require("writer")
    return await results.statistics(service.database, caller.workspace, days)


async def troubled_stages(
    service: Service, caller: Caller, days: float = 30
) -> list[TroubledStage]:
    """Every visit that failed, met a fault or made a repair."""
    caller.require("writer")
    return await results.troubled(service.database, caller.workspace, days)


async def prune(service: Service, *, days: float, unfinished: bool = False) -> int:
    """Free the checkpoints of runs in every workspace. Articles, records and calls stay."""
    count = 0
    while more := await prune_checkpoints(service.database, days=days, unfinished=unfinished):
        count += more
    return count
