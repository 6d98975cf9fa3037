"""Adds files to collections, by content hash."""

import asyncio
import re
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Found, Reading
from langgraph_app.core.concurrency import separate_threads
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Value, one_line
from langgraph_app.research import files, readers
from langgraph_app.research.search import document_weights
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.research.uploads import AT_ONCE, parse_upload
from langgraph_app.storage import documents
from langgraph_app.storage.database import Database
from langgraph_app.storage.documents import (
    UPLOADS,
    collection_files,
    drop_collection,
    ensure_collection,
    link_files,
    readable_collection,
    store_files,
    unlink_files,
)

UPLOADED = f"{files.STORED}{UPLOADS}/"
"""Begins a source that is an upload."""
_NAME = re.compile(r"\w[\w .-]{0,79}")
_MAX_FILE_NAME = 500
_BATCH_BYTES = 30_000_000


class Update(Value):
    """What one addition did to a collection, in files."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    unread: tuple[str, ...] = ()
    """A message for each file, or part of one, that could not be read."""


async def add_paths(
    database: Database,
    collection: str,
    paths: Sequence[str],
    settings: ResearchSettings,
    *,
    workspace: str,
    shared: bool = False,
    prune: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Update:
    """Add files and folders. Only new content is parsed. `prune` removes all other files."""
    found = await asyncio.to_thread(_distinct_files, paths, settings)
    target = await ensure_collection(database, _checked(collection), workspace, shared)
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
    return await _settle(database, before, now, removed=removed, unread=unread)


async def add_file(
    database: Database,
    collection: str,
    name: str,
    data: bytes,
    settings: ResearchSettings,
    *,
    workspace: str,
    shared: bool = False,
) -> Update:
    name = _file_name(name)
    readers.check_size(name, len(data), settings.max_file_mb)
    _checked(collection)
    key = await asyncio.to_thread(readers.content_id, name, data)
    while True:
        if (stored := await documents.load_gaps(database, key)) is None:
            await documents.insert(database, key, *await _parsed_apart(name, data))
            continue
        target = await ensure_collection(database, collection, workspace, shared)
        before = await _contents(database, target, name)
        # It fails only if the document was swept away a moment ago.
        if await link_files(database, target, {name: key}):
            await documents.keep_originals(database, {key: data})
            unread = files.unread_pages(name, stored)
            return await _settle(database, before, {name: key}, unread=unread)


async def _parsed_apart(name: str, data: bytes) -> tuple[str, str]:
    # Uploads that wait their turn must not fill the threads that every other request needs.
    with separate_threads("uploads", AT_ONCE):
        return await asyncio.to_thread(parse_upload, name, data)


async def read_sources(database: Database, brief: Brief, settings: ResearchSettings) -> Found:
    """A brief's local sources. Those whose content is stored already are not parsed again."""
    wanted = await asyncio.to_thread(files.unparsed, brief, settings)
    known = {reading.id: reading for reading in await documents.load_readings(database, wanted)}
    return await asyncio.to_thread(files.read_sources, brief, settings, known)


async def keep_originals(database: Database, brief: Brief, settings: ResearchSettings) -> None:
    """Store a brief's local files whole, once their text is stored, for a reviewer to open."""
    paths = filter(files.is_path, (*brief.required_sources, *brief.sources))
    waiting = list(await asyncio.to_thread(files.files_in, paths, settings))
    while waiting:
        batch = await asyncio.to_thread(_next_batch, waiting, settings, [])
        await documents.keep_originals(database, dict(batch.values()))


async def upload(
    database: Database, name: str, data: bytes, settings: ResearchSettings, *, workspace: str
) -> str:
    """Keep a file for the workspace, and return what a brief's `sources` calls it."""
    name = PurePosixPath(_file_name(name)).name
    place = upload_place(await asyncio.to_thread(readers.content_id, name, data), name)
    try:
        await add_file(database, UPLOADS, place, data, settings, workspace=workspace)
    except readers.UnreadableFile as error:
        raise readers.UnreadableFile(name, error.why) from error
    return UPLOADED + place


def upload_place(document: str, name: str) -> str:
    """Under its hash, so that it never replaces another person's file of the same name."""
    return f"{document[:16]}/{name}"


async def collect(
    database: Database, collection: str, sources: Sequence[str], *, workspace: str
) -> None:
    """Add uploads to a private collection, where each replaces any file of its name."""
    if _checked(collection) == UPLOADS:
        raise BadInput("That name is taken.", remedy="Choose another.")
    held = await _contents(database, await readable_collection(database, UPLOADS, workspace))
    places = (source.removeprefix(UPLOADED) for source in sources)
    now = {PurePosixPath(place).name: held[place] for place in places if place in held}
    target = await ensure_collection(database, collection, workspace, False)
    before = await _contents(database, target)
    await link_files(database, target, now)
    await _settle(database, before, now, unread=[])


def _checked(collection: str) -> str:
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


async def _settle(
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
