"""Uploads and collections."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, UploadFile

from langgraph_app.api.asking import TheCaller, TheService
from langgraph_app.article.evidence import Research
from langgraph_app.core.types import Value, one_line
from langgraph_app.service import collections, indexing
from langgraph_app.service.access import Caller, audit
from langgraph_app.service.indexing import Update
from langgraph_app.storage.documents import UPLOADS, CollectionInfo

router = APIRouter(tags=["sources"])


class Upload(Value):
    source: str
    """Put this in a brief's `sources` or `required_sources`."""


class Removal(Value):
    removed: int
    """Files."""


async def _shared(
    caller: TheCaller,
    shared: Annotated[bool, Query(description="Every workspace reads it. For admins.")] = False,
) -> bool:
    if shared:
        caller.require_operator()
    return shared


Shared = Annotated[bool, Depends(_shared)]


def _guard_uploads(caller: Caller, collection: str) -> None:
    """It holds the files of everyone in the workspace."""
    if one_line(collection) == UPLOADS:
        caller.require("admin")


@router.post("/uploads", status_code=201)
async def upload_file(service: TheService, caller: TheCaller, file: UploadFile) -> Upload:
    """Keep one file for the workspace's briefs."""
    source = await indexing.upload(
        service.database,
        file.filename or "",
        await file.read(),
        service.settings.research,
        workspace=caller.workspace,
    )
    return Upload(source=source)


@router.get("/collections")
async def list_collections(service: TheService, caller: TheCaller) -> list[CollectionInfo]:
    """The workspace's own collections, and the shared ones."""
    return await collections.list_collections(service.database, workspace=caller.workspace)


@router.get("/collections/{name}/files")
async def list_files(service: TheService, caller: TheCaller, name: str) -> list[str]:
    """The names of a collection's files."""
    return await collections.list_files(service.database, name, workspace=caller.workspace)


@router.post("/collections/{name}/files")
async def add_file(
    service: TheService, caller: TheCaller, name: str, file: UploadFile, shared: Shared
) -> Update:
    """Add or replace a file. The collection is made if it is new."""
    _guard_uploads(caller, name)
    return await indexing.add_file(
        service.database,
        name,
        file.filename or "",
        await file.read(),
        service.settings.research,
        workspace=caller.workspace,
        shared=shared,
    )


@router.get("/collections/{name}/search")
async def search_collection(
    service: TheService, caller: TheCaller, name: str, text: Annotated[str, Query(max_length=1000)]
) -> Research:
    """The passages that best answer `text`."""
    return await collections.search(service.database, name, text, workspace=caller.workspace)


@router.delete("/collections/{name}")
async def remove_collection(
    service: TheService, caller: TheCaller, name: str, shared: Shared, file: str | None = None
) -> Removal:
    """Remove one `file`, or else the whole collection. Runs keep what they have read."""
    if file is None:
        _guard_uploads(caller, name)
    removed = await collections.remove(
        service.database, name, file, workspace=caller.workspace, shared=shared
    )
    await audit(service, caller, "collection.remove", one_line(name), files=removed, shared=shared)
    return Removal(removed=removed)
