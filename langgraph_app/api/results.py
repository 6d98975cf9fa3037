"""What a published run gives."""

from typing import Annotated, Any, Literal
from urllib.parse import quote

from fastapi import APIRouter, Query, Response

from langgraph_app.api.asking import TheCaller, TheService
from langgraph_app.article.record import AssuranceRecord
from langgraph_app.service import downloads, results
from langgraph_app.service.downloads import TYPES, Download
from langgraph_app.storage.results import StageStatistics

router = APIRouter(tags=["results"])

_FILE: dict[int | str, dict[str, Any]] = {
    200: {"description": "The file.", "content": {kind: {} for kind in TYPES.values()}}
}


@router.get("/runs/{run_id}/export", response_class=Response, responses=_FILE)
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
        await downloads.export(service, caller, run_id, format, quotes=quotes, record=record)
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
@router.get("/runs/{run_id}/assurance", response_model_exclude_unset=True)
async def read_assurance(service: TheService, caller: TheCaller, run_id: str) -> AssuranceRecord:
    """What was checked, by what, on which exact text."""
    return (await results.publication(service, caller, run_id)).record


@router.get("/statistics")
async def read_statistics(
    service: TheService, caller: TheCaller, days: Annotated[int, Query(ge=1, le=3650)] = 30
) -> list[StageStatistics]:
    """The workspace's time, cost, repairs and failures, by stage."""
    return await results.stage_statistics(service, caller, days)
