"""Routes for a published run: its files, its record and its releases."""

from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from pydantic import ConfigDict, Field

from langgraph_app.api.auth import TheCaller, TheService
from langgraph_app.api.errors import ErrorReply
from langgraph_app.article.record import AssuranceRecord
from langgraph_app.core.types import Line, Value
from langgraph_app.service import releasing, results, statistics
from langgraph_app.service.releasing import Release, ReleaseOutcome, Target
from langgraph_app.service.results import DOWNLOAD_TYPES, Download
from langgraph_app.service.statistics import StageStatistics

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
