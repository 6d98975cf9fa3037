"""Routes for runs: creating, following, reviewing, editing, exporting and releasing them."""

from collections.abc import AsyncIterator
from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import ConfigDict, Field

from langgraph_app.api.auth import Before, ChosenId, Limit, Metadata, TheCaller, TheService
from langgraph_app.api.errors import ErrorReply
from langgraph_app.article.brief import Brief
from langgraph_app.article.record import AssuranceRecord
from langgraph_app.core.review import Note, SectionEdit
from langgraph_app.core.types import Line, Text, Value
from langgraph_app.service import deleting, releasing, results, reviews, runs, statistics, versions
from langgraph_app.service.releasing import Release, ReleaseOutcome, Target
from langgraph_app.service.results import DOWNLOAD_TYPES, Download
from langgraph_app.service.reviews import Review
from langgraph_app.service.runs import Run, RunDetails, RunsPage, Status
from langgraph_app.service.statistics import StageStatistics
from langgraph_app.service.versions import Manuscript

runs_router = APIRouter(prefix="/runs", tags=["runs"])
reviews_router = APIRouter(prefix="/runs", tags=["review"])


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


@runs_router.post("", status_code=202)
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


@runs_router.get("")
async def list_runs(
    service: TheService,
    caller: TheCaller,
    status: Status | None = None,
    search: Annotated[str, Query(max_length=500, description="Words of a topic or title.")] = "",
    before: Before = None,
    limit: Limit = 50,
) -> RunsPage:
    """The workspace's runs, newest first."""
    return await runs.list_runs(
        service, caller, status=status, search=search, before=before, limit=limit
    )


@runs_router.get("/{run_id}")
async def read_run(service: TheService, caller: TheCaller, run_id: str) -> RunDetails:
    """How a run stands."""
    return await runs.details(service, caller, run_id)


@runs_router.delete("/{run_id}")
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


@runs_router.get(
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


@runs_router.post("/{run_id}/cancel")
async def cancel_run(service: TheService, caller: TheCaller, run_id: str) -> Run:
    """Stop a run. It can be resumed later."""
    return await runs.cancel(service, caller, run_id)


@runs_router.post("/{run_id}/resume", status_code=202)
async def resume_run(service: TheService, caller: TheCaller, run_id: str) -> Run:
    """Continue a stopped, cancelled or failed run. Only calls that failed are made anew."""
    return await runs.resume(service, caller, run_id, for_workers=True)


@runs_router.post("/{run_id}/revisions", status_code=202)
async def revise_run(
    service: TheService, caller: TheCaller, run_id: str, asked: RevisionRequest, new_id: ChosenId
) -> Run:
    """Queue a new version of a published run."""
    return await versions.revise(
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


@runs_router.get("/{run_id}/versions")
async def list_versions(service: TheService, caller: TheCaller, run_id: str) -> list[Run]:
    """The first version and all its revisions."""
    return await runs.versions(service, caller, run_id)


class DecisionRequest(Value):
    """The record names the key's owner as the reviewer."""

    model_config = ConfigDict(extra="forbid")

    review: int
    """The `number` of the review that is being decided."""
    text_sha256: Line
    """The hash of the text that was shown."""
    action: Literal["approve", "reject", "edit"]
    notes: Text = ""
    """For the writer. A rejection needs them."""
    section: int | None = Field(default=None, ge=0)
    """The index in the document's `sections` that the notes are about. Null means all."""
    comments: tuple[Note, ...] = ()
    """With a rejection: more notes, each on its own sentence or section."""
    sources: tuple[Text, ...] = ()
    """With a rejection: URLs, or references that an upload returned, to read as well."""
    markdown: Text = ""
    """With an edit: the whole manuscript, changed."""
    edits: tuple[SectionEdit, ...] = ()
    """With an edit, in place of `markdown`: single sections."""
    vouch: tuple[Line, ...] = ()
    """Sentences, word for word, that the reviewer answers for by name."""
    withdraw: tuple[Line, ...] = ()
    """Sentences, word for word, that no one answers for any longer."""


class EditRequest(Value):
    model_config = ConfigDict(extra="forbid")

    markdown: Text
    """The manuscript, or the exported `article.md`, with your changes."""
    text_sha256: Line
    """The hash of the text that it was made from."""
    from_older: bool = False
    """Go on from this version though there is a later one, whose changes it will lack."""


async def _may_decide(caller: TheCaller) -> None:
    """Tells a writer so before telling them what is wrong with their decision."""
    caller.require("reviewer")


@reviews_router.get("/{run_id}/review")
async def read_review(service: TheService, caller: TheCaller, run_id: str) -> Review:
    """The text that is waiting, with each claim's verdict and evidence."""
    return await reviews.waiting(service, caller, run_id)


@reviews_router.post("/{run_id}/review", status_code=202, dependencies=[Depends(_may_decide)])
async def decide_review(
    service: TheService, caller: TheCaller, run_id: str, asked: DecisionRequest
) -> Run:
    """Approve, reject or edit. A late, repeated or stale decision gets 409."""
    decision = reviews.decision_of(caller, **asked.model_dump(exclude={"review"}))
    return await reviews.decide(service, caller, run_id, asked.review, decision, for_workers=True)


@reviews_router.get("/{run_id}/reviews")
async def list_reviews(service: TheService, caller: TheCaller, run_id: str) -> list[Review]:
    """Every review of the run, with its decision."""
    return await reviews.history(service, caller, run_id)


@reviews_router.get("/{run_id}/manuscript")
async def read_manuscript(service: TheService, caller: TheCaller, run_id: str) -> Manuscript:
    """The waiting or published text, as Markdown to edit."""
    return await versions.manuscript(service, caller, run_id)


@reviews_router.post("/{run_id}/edits", status_code=202)
async def edit_run(
    service: TheService, caller: TheCaller, run_id: str, asked: EditRequest, new_id: ChosenId
) -> Run:
    """Send your own text to the gate. For a published run, this makes a new version."""
    return await versions.edit(
        service, caller, run_id, **dict(asked), new_id=new_id, for_workers=True
    )


results_router = APIRouter(tags=["results"])
_FILE: dict[int | str, dict[str, Any]] = {
    200: {"description": "The file.", "content": {kind: {} for kind in DOWNLOAD_TYPES.values()}}
}
releases_router = APIRouter(tags=["release"])
_TARGET_FAILED = "The target refused, or its answer was lost. It is safe to ask again."


@results_router.get("/runs/{run_id}/export", response_class=Response, responses=_FILE)
async def export_run(
    service: TheService,
    caller: TheCaller,
    run_id: str,
    format: Literal["md", "html", "docx", "pdf", "zip"] = "md",
    quotes: Annotated[bool, Query(description="Show each claim's quote in the HTML.")] = False,
    record: Annotated[bool, Query(description="Whether a zip has the private record.")] = True,
) -> Response:
    """The published text. `zip` holds it with its record and figures, for `copydesk verify`."""
    return attachment(
        await results.export(service, caller, run_id, format, quotes=quotes, record=record)
    )


def attachment(file: Download, *, inline: bool = False) -> Response:
    name = quote(file.name, safe="")
    named = f'filename="{name}"' if name == file.name else f"filename*=utf-8''{name}"
    headers = {
        "Content-Disposition": f"{'inline' if inline else 'attachment'}; {named}",
        "Content-Security-Policy": "sandbox",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(file.data, media_type=file.media_type, headers=headers)


# As it was stored: a field added since then would break its signature.
@results_router.get("/runs/{run_id}/assurance", response_model_exclude_unset=True)
async def read_assurance(service: TheService, caller: TheCaller, run_id: str) -> AssuranceRecord:
    """What was checked, by what, on which exact text."""
    return (await results.publication(service, caller, run_id)).record


@results_router.get("/statistics")
async def read_statistics(
    service: TheService, caller: TheCaller, days: Annotated[int, Query(ge=1, le=3650)] = 30
) -> list[StageStatistics]:
    """The workspace's time, cost, repairs and failures, by stage."""
    return await statistics.by_stage(service, caller, days)


class ReleaseRequest(Value):
    model_config = ConfigDict(extra="forbid")

    to: Line = Field(max_length=200)
    """The name of a target."""
    live: bool = False
    """Put the post before readers, or change one that is. By default a blog gets a draft."""
    again: bool = False
    """Send even if this version was released there before."""
    overwrite: bool = False
    """Replace even edits made at the target, or a version that this one was not made from."""


@releases_router.get("/targets")
async def list_targets(service: TheService, caller: TheCaller) -> list[Target]:
    """The targets that the key's workspace may release to."""
    return releasing.targets(service, caller)


@releases_router.post(
    "/runs/{run_id}/releases", responses={502: {"model": ErrorReply, "description": _TARGET_FAILED}}
)
async def release_run(
    service: TheService, caller: TheCaller, run_id: str, asked: ReleaseRequest
) -> ReleaseOutcome:
    """Asking twice sends once. A new version updates the same post, unless it was edited there."""
    return await releasing.release(service, caller, run_id, **dict(asked))


@releases_router.get("/runs/{run_id}/releases")
async def list_releases(service: TheService, caller: TheCaller, run_id: str) -> list[Release]:
    """Every release of this version, with its status and address."""
    return await releasing.releases(service, caller, run_id)
