"""What a run has stored: its state, its publication, and the files that a user downloads."""

import asyncio
import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from pydantic import TypeAdapter, ValidationError

from langgraph_app.article.evidence import Source
from langgraph_app.article.record import Publication
from langgraph_app.core.errors import BadInput, Conflict, NotFound, RunFailure, explain
from langgraph_app.core.types import Value
from langgraph_app.delivery.exports import MEDIA_TYPES, RECORD_FILE
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import (
    Pipeline,
    RunState,
    Service,
    pipeline_name,
    pipeline_named,
)
from langgraph_app.storage import documents, results
from langgraph_app.storage.runs import Run, origin_of

DOWNLOAD_TYPES = {**MEDIA_TYPES, "zip": "application/zip"}
_READABLE_FILE = 0o100644
PDF = "application/pdf"
TEXT = "text/plain; charset=utf-8"
_SHOWN_AS = {".pdf": PDF} | dict.fromkeys((".md", ".txt", ".vtt", ".srt"), TEXT)
"""Any other file is only downloaded: a source's HTML must never run as a page of the desk."""


class UnreadableState(RunFailure):
    kind = "unreadable_state"
    remedy = "Use the version of Copydesk that saved it or a later one, or start a new run."


@contextmanager
def reading_state() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        detail = explain(error) if isinstance(error, ValidationError) else str(error)
        raise UnreadableState("The run's saved state cannot be read.", detail=detail) from error


def state_from(pipeline: Pipeline[Value, RunState], values: Mapping[str, object]) -> RunState:
    """Validates a checkpoint's values, which LangGraph returns unchecked."""
    with reading_state():
        return pipeline.state_type(**values)


def state_json(state: RunState) -> str:
    return TypeAdapter(type(state)).dump_json(state).decode()


async def stored_state(service: Service, run_id: str, pipeline: str) -> RunState | None:
    """As it was when the run last failed, paused or published. None if it never has."""
    if (stored := await results.state_json(service.database, run_id)) is None:
        return None
    with reading_state():
        return TypeAdapter(pipeline_named(pipeline).state_type).validate_json(stored)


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
    state = await published_state(service, caller, run_id)
    pipeline = pipeline_named(pipeline_name(state.brief))
    return await asyncio.to_thread(pipeline.files, service, state, formats, quotes)


async def last_state(service: Service, caller: Caller, run_id: str) -> RunState | None:
    """Like `stored_state`, for a caller. Its draft may be unchecked."""
    return await stored_state(service, run_id, (await runs.get(service, caller, run_id)).pipeline)


async def published_state(service: Service, caller: Caller, run_id: str) -> RunState:
    run = await _published(service, caller, run_id)
    state = await stored_state(service, run_id, run.pipeline)
    assert state
    return state


@dataclass(frozen=True)
class Download:
    name: str
    media_type: str
    data: bytes


async def export(
    service: Service, caller: Caller, run_id: str, format: str, *, quotes: bool, record: bool
) -> Download:
    """A `zip` has the text and its figures and, with `record`, the record, which quotes sources."""
    run = await runs.get(service, caller, run_id)
    formats = [] if format == "zip" else [format]
    found = await files(service, caller, run_id, formats, quotes=quotes)
    if format == "zip":
        wanted = {name: data for name, data in found.items() if record or name != RECORD_FILE}
        found = {".zip": await asyncio.to_thread(_zipped, wanted, run.updated_at)}
    for name, data in found.items():
        if name.endswith(f".{format}"):
            return Download(f"{_stem(run)}.{format}", DOWNLOAD_TYPES[format], data)
    raise BadInput(f"This run has no {format} file.", remedy="Ask for the format zip.")


async def record_file(service: Service, caller: Caller, run_id: str) -> Download:
    data = (await files(service, caller, run_id))[RECORD_FILE]
    stem = _stem(await runs.get(service, caller, run_id))
    return Download(f"{stem}-{RECORD_FILE}", "application/json", data)


async def has_figures(service: Service, caller: Caller, run_id: str) -> bool:
    from langgraph_app.delivery.exports.published import images_of

    article = (await publication(service, caller, run_id)).record.article
    return bool(article and images_of(article))


def _stem(run: Run) -> str:
    from langgraph_app.checks.seo import slugify

    return slugify(run.title) + (f"-v{run.version}" if run.version > 1 else "")


def _zipped(files: Mapping[str, bytes], at: datetime) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, at.timetuple()[:6])
            entry.external_attr = _READABLE_FILE << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


async def stored_sources(service: Service, caller: Caller, run_id: str) -> Sequence[Source]:
    await runs.get(service, caller, run_id)
    snapshot = (await origin_of(service.database, run_id)).sources
    return (await documents.load_manifest(service.database, snapshot)).sources if snapshot else ()


async def openable_sources(service: Service, caller: Caller, run_id: str) -> set[str]:
    """The ids of the sources whose file is stored. An older run may have only their text."""
    ids = [source.id for source in await stored_sources(service, caller, run_id)]
    return await documents.with_originals(service.database, ids)


async def source_file(service: Service, caller: Caller, run_id: str, source_id: str) -> Download:
    for source in await stored_sources(service, caller, run_id):
        if source.id == source_id and (
            data := await documents.load_original(service.database, source.id)
        ):
            suffix = PurePosixPath(source.name).suffix.lower()
            return Download(source.name, _SHOWN_AS.get(suffix, "application/octet-stream"), data)
    raise NotFound("That file is not kept with this run.", remedy="Read its passage instead.")
