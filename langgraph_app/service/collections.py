"""Collections and uploads: named sets of files, stored by content hash."""

import asyncio
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from weakref import WeakValueDictionary

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Reading, SourceDocument
from langgraph_app.article.evidence import Research, Source
from langgraph_app.checks.text import terms
from langgraph_app.core.concurrency import separate_threads
from langgraph_app.core.errors import BadInput, NotFound
from langgraph_app.core.types import Value, one_line
from langgraph_app.research import files, readers
from langgraph_app.research.search import STORED_LANGUAGE, answer, document_weights
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.research.uploads import AT_ONCE, parse_upload
from langgraph_app.service.access import Caller, audit
from langgraph_app.service.wiring import Service
from langgraph_app.storage import documents
from langgraph_app.storage.database import Database
from langgraph_app.storage.documents import UPLOADS as UPLOADS
from langgraph_app.storage.documents import (
    CollectionFile,
    best_matching_files,
    collection_files,
    drop_collection,
    ensure_collection,
    link_files,
    readable_collection,
    recent_upload_names,
    store_files,
    unlink_files,
    visible_collections,
    writable_collection,
)
from langgraph_app.storage.documents import CollectionInfo as CollectionInfo

_DOCUMENTS_A_SEARCH = 8
_loading: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()
UPLOADED = f"{files.STORED}{UPLOADS}/"
"""The prefix of a source that is an upload."""
_NAME = re.compile(r"\w[\w .-]{0,79}")
_MAX_FILE_NAME = 500
_BATCH_BYTES = 30_000_000


async def list_collections(service: Service, caller: Caller) -> list[CollectionInfo]:
    return await visible_collections(service.database, caller.workspace)


async def list_files(service: Service, caller: Caller, collection: str) -> list[str]:
    target = await find_readable(service.database, collection, caller.workspace)
    return [member.name for member in await collection_files(service.database, target)]


async def remove(
    service: Service,
    caller: Caller,
    collection: str,
    file: str | None = None,
    *,
    shared: bool = False,
) -> int:
    """Remove one file, or the whole collection. Runs that exist keep their snapshots."""
    database, collection = service.database, one_line(collection)
    _authorize(caller, shared=shared, all_uploads=collection == UPLOADS and file is None)
    target = await writable_collection(database, collection, caller.workspace, shared)
    if file is None:
        removed = await drop_collection(database, target)
    elif not (removed := await unlink_files(database, target, [one_line(file)])):
        raise no_such_file(collection, file)
    await audit(service, caller, "collection.remove", collection, files=removed, shared=shared)
    return removed


def _authorize(caller: Caller, *, shared: bool, all_uploads: bool) -> None:
    """The uploads are the files of everyone in the workspace, so they need an admin."""
    if shared and not caller.local:
        caller.require_operator()
    if all_uploads:
        caller.require("admin")


async def search(service: Service, caller: Caller, collection: str, text: str) -> Research:
    """The passages that best answer `text`, best first."""
    database = service.database
    target = await find_readable(database, collection, caller.workspace)
    text = one_line(text)[:1000]
    about = await best_matching_files(database, [target], query_terms([text]), _DOCUMENTS_A_SEARCH)
    return await asyncio.to_thread(answer, await load_members(database, about), text)


class Update(Value):
    """What one addition did to a collection, in files."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    unread: tuple[str, ...] = ()
    """A message for each file, or part of one, that could not be read."""


async def add_paths(
    service: Service,
    caller: Caller,
    collection: str,
    paths: Sequence[str],
    *,
    shared: bool = False,
    prune: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Update:
    """Add files and folders. Only new content is parsed. `prune` removes all other files."""
    database, settings = service.database, service.settings.research
    found = await asyncio.to_thread(_distinct_files, paths, settings)
    target = await ensure_collection(database, _checked_name(collection), caller.workspace, shared)
    before = await _contents(database, target)
    unread: list[str] = []
    now: dict[str, str] = {}
    waiting = found[::-1]
    while waiting:
        batch = await asyncio.to_thread(_next_batch, waiting, settings, unread)
        now |= await _add_batch(database, target, batch, before, unread)
        progress(len(found) - len(waiting), len(found))
    if not now:
        if not before:
            await drop_collection(database, target)
        raise BadInput(f"No file could be read. {' '.join(unread[:5])}")
    stale = sorted(before.keys() & {file.name for file in found} - now.keys())
    unread += [f"The collection keeps its earlier version of {name}." for name in stale]
    gone = sorted(before.keys() - {file.name for file in found}) if prune else []
    removed = await unlink_files(database, target, gone)
    return await _finish_update(database, before, now, removed=removed, unread=unread)


async def add_file(
    service: Service,
    caller: Caller,
    collection: str,
    name: str,
    data: bytes,
    *,
    shared: bool = False,
) -> Update:
    """Add or replace one file that was sent to the server."""
    _authorize(caller, shared=shared, all_uploads=collection == UPLOADS)
    return await _add_sent(service, caller.workspace, _checked_name(collection), name, data, shared)


async def _add_sent(
    service: Service, workspace: str, collection: str, name: str, data: bytes, shared: bool = False
) -> Update:
    database, name = service.database, _file_name(name)
    readers.check_size(name, len(data), service.settings.research.max_file_mb)
    key = await asyncio.to_thread(readers.content_id, name, data)
    while True:
        if (stored := await documents.load_gaps(database, key)) is None:
            await documents.insert(database, key, *await _parse_in_child(name, data))
            continue
        target = await ensure_collection(database, collection, workspace, shared)
        before = await _contents(database, target, name)
        # Linking fails only if the document was deleted a moment ago. Then it is stored again.
        if await link_files(database, target, {name: key}):
            await documents.keep_originals(database, {key: data})
            unread = files.unread_pages(name, stored)
            return await _finish_update(database, before, {name: key}, unread=unread)


async def _parse_in_child(name: str, data: bytes) -> tuple[str, str]:
    # Uploads that wait their turn must not fill the threads that every other request needs.
    with separate_threads("uploads", AT_ONCE):
        return await asyncio.to_thread(parse_upload, name, data)


async def keep_originals(database: Database, brief: Brief, settings: ResearchSettings) -> None:
    """Store a brief's local files whole, once their text is stored, for a reviewer to open."""
    paths = filter(files.is_path, (*brief.required_sources, *brief.sources))
    waiting = list(await asyncio.to_thread(files.files_in, paths, settings))
    while waiting:
        batch = await asyncio.to_thread(_next_batch, waiting, settings, [])
        await documents.keep_originals(database, dict(batch.values()))


async def upload(service: Service, caller: Caller, name: str, data: bytes) -> str:
    """Keep a file for the workspace, and return what a brief's `sources` calls it."""
    name = PurePosixPath(_file_name(name)).name
    place = _upload_place(await asyncio.to_thread(readers.content_id, name, data), name)
    try:
        await _add_sent(service, caller.workspace, UPLOADS, place, data)
    except readers.UnreadableFile as error:
        raise readers.UnreadableFile(name, error.why) from error
    return UPLOADED + place


def _upload_place(document: str, name: str) -> str:
    """A name that starts with its hash, so that uploads of one name do not replace each other."""
    return f"{document[:16]}/{name}"


async def add_uploads(
    service: Service, caller: Caller, collection: str, sources: Sequence[str]
) -> None:
    """Add uploads to a private collection, where each replaces any file of its name."""
    database, workspace = service.database, caller.workspace
    if _checked_name(collection) == UPLOADS:
        raise BadInput("That name is taken.", remedy="Choose another.")
    held = await _contents(database, await readable_collection(database, UPLOADS, workspace))
    places = (source.removeprefix(UPLOADED) for source in sources)
    now = {PurePosixPath(place).name: held[place] for place in places if place in held}
    target = await ensure_collection(database, collection, workspace, False)
    before = await _contents(database, target)
    await link_files(database, target, now)
    await _finish_update(database, before, now, unread=[])


def _checked_name(collection: str) -> str:
    if not _NAME.fullmatch(collection) or collection != one_line(collection):
        raise BadInput(
            "That is not a name for a collection.",
            remedy="Use up to 80 letters, digits, spaces, dots and hyphens.",
        )
    return collection


def _file_name(name: str) -> str:
    name = one_line(name).replace("\\", "/")
    if len(name) > _MAX_FILE_NAME:
        raise BadInput(
            f"A file's name is longer than {_MAX_FILE_NAME} characters.", remedy="Shorten it."
        )
    return name


def _distinct_files(paths: Sequence[str], settings: ResearchSettings) -> list[files.File]:
    found: dict[str, files.File] = {}
    for file in files.files_in(paths, settings):
        if found.setdefault(_file_name(file.name), file).path.resolve() != file.path.resolve():
            raise BadInput(
                f"Two files would both be named {file.name}.",
                remedy="Rename one, or add the folder above them.",
            )
    return list(found.values())


def _next_batch(
    waiting: list[files.File], settings: ResearchSettings, unread: list[str]
) -> dict[str, tuple[str, bytes]]:
    """Takes files off the end of `waiting`, and gives each one's hash and content by name."""
    batch: dict[str, tuple[str, bytes]] = {}
    size = 0
    while waiting and len(batch) < documents.BATCH and size < _BATCH_BYTES:
        if waiting[-1].name in batch:
            break  # A brief may name two files of one name.
        file = waiting.pop()
        try:
            data = readers.bytes_of(file.path, settings.max_file_mb, file.name)
        except readers.UnreadableFile as error:
            unread.append(str(error))
        else:
            batch[file.name] = readers.content_id(file.name, data), data
            size += len(data)
    return batch


async def _add_batch(
    database: Database,
    target: int,
    batch: dict[str, tuple[str, bytes]],
    before: dict[str, str],
    unread: list[str],
) -> dict[str, str]:
    """Returns the hash of each file that is now in the collection."""
    differing = {name: key for name, (key, _) in batch.items() if before.get(name) != key}
    new = differing.keys() - await link_files(database, target, differing)
    readings = await asyncio.to_thread(
        _parse, {name: batch[name][1] for name in sorted(new)}, unread
    )
    await store_files(database, target, readings, document_weights)
    await documents.keep_originals(database, dict(batch.values()))
    return {name: key for name, (key, _) in batch.items() if name in readings or name not in new}


def _parse(contents: dict[str, bytes], unread: list[str]) -> dict[str, Reading]:
    readings = {}
    for name, data in contents.items():
        try:
            readings[name] = readers.read_bytes(name, data)
        except readers.UnreadableFile as error:
            unread.append(str(error))
        else:
            unread += files.unread_pages(name, readings[name])
    return readings


async def _contents(database: Database, target: int, name: str | None = None) -> dict[str, str]:
    return {one.name: one.document for one in await collection_files(database, target, name)}


async def _finish_update(
    database: Database,
    before: dict[str, str],
    now: dict[str, str],
    *,
    unread: list[str],
    removed: int = 0,
) -> Update:
    """Delete the versions that were replaced, and count what happened."""
    replaced = [before[name] for name, key in now.items() if before.get(name, key) != key]
    await documents.sweep(database, replaced)
    added = len(now.keys() - before.keys())
    unchanged = len(now) - added - len(replaced)
    return Update(
        added=added,
        changed=len(replaced),
        unchanged=unchanged,
        removed=removed,
        unread=tuple(unread),
    )


async def load_readings(database: Database, ids: Iterable[str]) -> dict[str, Reading]:
    known = {key: readers.recall(key) for key in ids}
    # Runs that start together share one load, since decoding a large file holds the GIL.
    wanted = (asyncio.get_running_loop(), *(key for key in known if not known[key]))
    async with _loading.setdefault(wanted, asyncio.Lock()):
        known = {key: one or readers.recall(key) for key, one in known.items()}
        loaded = await documents.load_readings(database, [key for key in known if not known[key]])
        return {
            one.id: one for one in (*filter(None, known.values()), *map(readers.remember, loaded))
        }


async def load_members(
    database: Database, members: list[CollectionFile], required: bool = False
) -> list[SourceDocument]:
    readings = await load_readings(database, (member.document for member in members))
    return [
        files.document_of(
            one.name,
            readings[one.document],
            scope="shared" if one.shared else "private",
            required=required,
        )
        for one in members
        if one.document in readings
    ]


def query_terms(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(terms(" ".join(texts), STORED_LANGUAGE)))[:100]


async def find_readable(database: Database, collection: str, workspace: str) -> int:
    return await readable_collection(database, one_line(collection), workspace)


def no_such_file(collection: str, name: str) -> NotFound:
    return NotFound(
        f'The collection "{one_line(collection)}" has no file named "{one_line(name)}".',
        remedy="See `copydesk collections list NAME`.",
    )


async def recent_uploads(service: Service, caller: Caller) -> list[str]:
    caller.require("writer")
    places = await recent_upload_names(service.database, caller.workspace)
    return [UPLOADED + place for place in places]


async def link_uploads(service: Service, caller: Caller, sources: Sequence[Source]) -> list[str]:
    """Make stored documents into uploads, and return what a brief calls each."""
    places = {_upload_place(source.id, source.name): source.id for source in sources}
    if places:
        target = await ensure_collection(service.database, UPLOADS, caller.workspace, False)
        await link_files(service.database, target, places)
    return [UPLOADED + place for place in places]
