"""Making, finding and steering runs."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import ConfigDict, Field

from langgraph_app.api.asking import Before, ChosenId, Limit, Metadata, TheCaller, TheService
from langgraph_app.article.brief import Brief
from langgraph_app.core.review import Note
from langgraph_app.core.types import Text, Value
from langgraph_app.service import deleting, results, runs
from langgraph_app.service.results import RunDetails
from langgraph_app.storage.runs import Page, Run, Status

router = APIRouter(prefix="/runs", tags=["runs"])


class RunRequest(Brief):
    """A brief for one article."""

    metadata: Metadata = {}


class RevisionRequest(Value):
    model_config = ConfigDict(extra="forbid")

    section: int | None = Field(default=None, ge=1)
    """The one section that may change, counted from 1. Null leaves it to the instruction."""
    instruction: Text = ""
    comments: tuple[Note, ...] = Field(default=(), max_length=200)
    """More notes, each on its own sentence or section. Give these, an instruction, or both."""
    sources: tuple[Text, ...] = Field(default=(), max_length=100)
    """URLs, or references that an upload returned, to read beside the article's own."""
    from_older: bool = False
    """Go on from this version though there is a later one, whose changes it will lack."""


@router.post("", status_code=202)
async def create_run(
    service: TheService, caller: TheCaller, asked: RunRequest, run_id: ChosenId, response: Response
) -> Run:
    """Queue an article. Its `sources` are URLs, or references that an upload returned."""
    brief = Brief(**asked.model_dump(exclude={"metadata"}))
    run = await runs.create(
        service, caller, brief, run_id=run_id, metadata=asked.metadata, for_workers=True
    )
    response.headers["Location"] = f"/v1/runs/{run.run_id}"
    return run


@router.get("")
async def list_runs(
    service: TheService,
    caller: TheCaller,
    status: Status | None = None,
    search: Annotated[str, Query(max_length=500, description="Words of a topic or title.")] = "",
    before: Before = None,
    limit: Limit = 50,
) -> Page:
    """The workspace's runs, newest first."""
    return await runs.library(
        service, caller, status=status, search=search, before=before, limit=limit
    )


@router.get("/{run_id}")
async def read_run(service: TheService, caller: TheCaller, run_id: str) -> RunDetails:
    """How a run stands."""
    return await results.details(service, caller, run_id)


@router.delete("/{run_id}")
async def delete_run(
    service: TheService,
    caller: TheCaller,
    run_id: str,
    revisions: Annotated[bool, Query(description="Also the versions made from it.")] = False,
) -> deleting.Deletion:
    """Delete a run for good, with every source text that nothing else uses."""
    return await deleting.delete(service, caller, run_id, revisions=revisions)


async def _visible(service: TheService, caller: TheCaller, run_id: str) -> None:
    """Once a stream has begun, it is too late for a 404."""
    await runs.get(service, caller, run_id)


@router.get(
    "/{run_id}/events", response_class=EventSourceResponse, dependencies=[Depends(_visible)]
)
async def stream_events(
    service: TheService,
    caller: TheCaller,
    run_id: str,
    last_event_id: Annotated[int, Header(ge=0, le=2**53)] = 0,
) -> AsyncIterator[ServerSentEvent]:
    """Past and coming events, until the run ends or waits for review.

    The data of each is an `Event`, as JSON. Text marked `unverified` is a model's draft, which has
    not passed the gate.
    """
    async for number, event in runs.events(service, caller, run_id, last_event_id):
        yield ServerSentEvent(id=str(number), event=event.kind, data=event)


@router.post("/{run_id}/cancel")
async def cancel_run(service: TheService, caller: TheCaller, run_id: str) -> Run:
    """Stop a run. It can be resumed later."""
    return await runs.cancel(service, caller, run_id)


@router.post("/{run_id}/resume", status_code=202)
async def resume_run(service: TheService, caller: TheCaller, run_id: str) -> Run:
    """Continue a stopped, cancelled or failed run. Only calls that failed are made anew."""
    return await runs.resume(service, caller, run_id, for_workers=True)


@router.post("/{run_id}/revisions", status_code=202)
async def revise_run(
    service: TheService, caller: TheCaller, run_id: str, asked: RevisionRequest, new_id: ChosenId
) -> Run:
    """Queue a new version of a published run."""
    return await runs.revise(
        service,
        caller,
        run_id,
        asked.section,
        asked.instruction,
        comments=asked.comments,
        sources=asked.sources,
        from_older=asked.from_older,
        run_id=new_id,
        for_workers=True,
    )


@router.get("/{run_id}/versions")
async def list_versions(service: TheService, caller: TheCaller, run_id: str) -> list[Run]:
    """The first version and all its revisions."""
    return await runs.versions(service, caller, run_id)
