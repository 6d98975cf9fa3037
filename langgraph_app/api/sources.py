"""Routes that take source files: uploads, collections, and checking a draft against files."""

from typing import Annotated

from fastapi import APIRouter, Query, UploadFile

from langgraph_app.api.auth import TheCaller, TheService
from langgraph_app.article.evidence import Research
from langgraph_app.core.types import Value, one_line
from langgraph_app.service import collections
from langgraph_app.service.checking import (
    CheckOptions,
    DraftReport,
    check_uploaded,
)
from langgraph_app.service.collections import CollectionInfo, Update

collections_router = APIRouter(tags=["sources"])
checks_router = APIRouter(tags=["check"])


class Upload(Value):
    source: str
    """Put this in a brief's `sources` or `required_sources`."""


class Removal(Value):
    removed: int
    """Files."""


Shared = Annotated[bool, Query(description="Every workspace reads it. For admins.")]


@collections_router.post("/uploads", status_code=201)
async def upload_file(service: TheService, caller: TheCaller, file: UploadFile) -> Upload:
    """Keep one file for the workspace's briefs."""
    source = await collections.upload(service, caller, file.filename or "", await file.read())
    return Upload(source=source)


@collections_router.get("/collections")
async def list_collections(service: TheService, caller: TheCaller) -> list[CollectionInfo]:
    """The workspace's own collections, and the shared ones."""
    return await collections.list_collections(service, caller)


@collections_router.get("/collections/{name}/files")
async def list_files(service: TheService, caller: TheCaller, name: str) -> list[str]:
    """The names of a collection's files."""
    return await collections.list_files(service, caller, name)


@collections_router.post("/collections/{name}/files")
async def add_file(
    service: TheService, caller: TheCaller, name: str, file: UploadFile, shared: Shared = False
) -> Update:
    """Add or replace a file. The collection is made if it is new."""
    data = await file.read()
    return await collections.add_file(
        service, caller, name, file.filename or "", data, shared=shared
    )


@collections_router.get("/collections/{name}/search")
async def search_collection(
    service: TheService, caller: TheCaller, name: str, text: Annotated[str, Query(max_length=1000)]
) -> Research:
    """The passages that best answer `text`."""
    return await collections.search(service, caller, name, text)


@collections_router.delete("/collections/{name}")
async def remove_collection(
    service: TheService,
    caller: TheCaller,
    name: str,
    shared: Shared = False,
    file: str | None = None,
) -> Removal:
    """Remove one `file`, or else the whole collection. Runs keep what they have read."""
    return Removal(removed=await collections.remove(service, caller, name, file, shared=shared))


@checks_router.post("/check")
def check(
    service: TheService,
    _: TheCaller,
    draft: UploadFile,
    sources: list[UploadFile],
    options: Annotated[CheckOptions, Query()],
) -> DraftReport:
    """Check a Markdown or DOCX draft against the files sent with it. No chat model is called.

    Nothing is kept. A draft with findings still gets 200, with `passed` false.
    """
    files = [(one_line(source.filename or ""), source.file.read()) for source in sources]
    name = one_line(draft.filename or "")
    return check_uploaded(service, name, draft.file.read(), files, options)
