"""A run's sources for a person: to open, and to write from again."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from langgraph_app.article.evidence import Source
from langgraph_app.core.errors import NotFound
from langgraph_app.service import indexing, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.downloads import Download
from langgraph_app.storage import documents
from langgraph_app.storage.documents import (
    UPLOADS,
    ensure_collection,
    link_files,
    recent_upload_names,
)
from langgraph_app.storage.runs import origin_of

PDF = "application/pdf"
TEXT = "text/plain; charset=utf-8"
_SHOWN_AS = {".pdf": PDF} | dict.fromkeys((".md", ".txt", ".vtt", ".srt"), TEXT)
"""Any other file is only downloaded: a source's HTML must never run as a page of the desk."""


async def _stored(service: Service, caller: Caller, run_id: str) -> Sequence[Source]:
    await runs.get(service, caller, run_id)
    snapshot = (await origin_of(service.database, run_id)).sources
    return (await documents.load_manifest(service.database, snapshot)).sources if snapshot else ()


async def openable(service: Service, caller: Caller, run_id: str) -> set[str]:
    """The ids of the sources whose file is stored. An older run may have only their text."""
    ids = [source.id for source in await _stored(service, caller, run_id)]
    return await documents.with_originals(service.database, ids)


async def original(service: Service, caller: Caller, run_id: str, source_id: str) -> Download:
    for source in await _stored(service, caller, run_id):
        if source.id == source_id and (
            data := await documents.load_original(service.database, source.id)
        ):
            suffix = PurePosixPath(source.name).suffix.lower()
            return Download(source.name, _SHOWN_AS.get(suffix, "application/octet-stream"), data)
    raise NotFound("That file is not kept with this run.", remedy="Read its passage instead.")


async def recent_uploads(service: Service, caller: Caller) -> list[str]:
    caller.require("writer")
    places = await recent_upload_names(service.database, caller.workspace)
    return [indexing.UPLOADED + place for place in places]


async def as_uploads(service: Service, caller: Caller, run_id: str) -> dict[str, Source]:
    """The run's own files, wherever they came from, by what a new brief calls each."""
    own = [s for s in await _stored(service, caller, run_id) if s.scope == "private" and not s.url]
    places = {indexing.upload_place(source.id, source.name): source for source in own}
    if places:
        target = await ensure_collection(service.database, UPLOADS, caller.workspace, False)
        await link_files(service.database, target, {at: s.id for at, s in places.items()})
    return {indexing.UPLOADED + place: source for place, source in places.items()}
