"""Reading collections, and the snapshot of its sources that lets any worker continue a run."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakValueDictionary

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CorpusLoader, Found, Reading, SourceDocument
from langgraph_app.article.evidence import Query, Research
from langgraph_app.checks.text import terms
from langgraph_app.core.errors import BadInput, NotFound
from langgraph_app.core.types import one_line
from langgraph_app.research import files, readers
from langgraph_app.research.corpus import corpus_loader
from langgraph_app.research.lookups import lookups_for
from langgraph_app.research.search import STORED_LANGUAGE, answer, document_weights
from langgraph_app.research.settings import ResearchSettings, check_retrievers
from langgraph_app.service import indexing
from langgraph_app.storage import documents
from langgraph_app.storage.database import Database
from langgraph_app.storage.documents import (
    UPLOADS,
    CollectionFile,
    CollectionInfo,
    best_matching_files,
    collection_files,
    drop_collection,
    readable_collection,
    unlink_files,
    visible_collections,
    writable_collection,
)

_DOCUMENTS_A_RUN = 100
_DOCUMENTS_A_SEARCH = 8
_loading: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()


async def list_collections(database: Database, *, workspace: str) -> list[CollectionInfo]:
    return await visible_collections(database, workspace)


async def list_files(database: Database, collection: str, *, workspace: str) -> list[str]:
    target = await _readable(database, collection, workspace)
    return [member.name for member in await collection_files(database, target)]


async def remove(
    database: Database,
    collection: str,
    file: str | None = None,
    *,
    workspace: str,
    shared: bool = False,
) -> int:
    """Remove one file, or the whole collection. Runs that exist keep their snapshots."""
    target = await writable_collection(database, one_line(collection), workspace, shared)
    if file is None:
        return await drop_collection(database, target)
    if not await unlink_files(database, target, [one_line(file)]):
        raise _no_file(collection, file)
    return 1


async def search(database: Database, collection: str, text: str, *, workspace: str) -> Research:
    """The passages that best answer `text`, best first."""
    target = await _readable(database, collection, workspace)
    text = one_line(text)[:1000]
    about = await best_matching_files(database, [target], _terms([text]), _DOCUMENTS_A_SEARCH)
    return await asyncio.to_thread(answer, await _documents(database, about), text)


async def snapshot_sources(
    database: Database,
    brief: Brief,
    settings: ResearchSettings,
    *,
    workspace: str,
    local_files: bool,
) -> str:
    """Store what the run may read, and return the snapshot's id: "" if there is nothing."""
    found = await _admit(database, brief, settings, workspace, local_files)
    snapshot = await _save(database, found)
    await indexing.keep_originals(database, brief, settings)
    return snapshot


async def _admit(
    database: Database, brief: Brief, settings: ResearchSettings, workspace: str, local_files: bool
) -> Found:
    if not local_files and any(map(files.is_path, (*brief.sources, *brief.required_sources))):
        raise BadInput(
            "A request cannot name a path on the server.",
            remedy="Upload the file, or name a collection or a URL.",
        )
    check_retrievers(brief, settings, workspace)
    lookups_for(brief, settings, os.environ)
    local = await indexing.read_sources(database, brief, settings)
    documents = [
        *local.documents,
        *await _named(database, brief.required_sources, workspace, required=True),
        *await _named(database, brief.sources, workspace, required=False),
        *await _on_topic(database, brief, workspace),
    ]
    unread = local.queries
    if brief.collections and not documents:
        names = ", ".join(brief.collections)
        detail = f"There is no document in {names}."
        unread += (Query(text=brief.topic, retriever="collections", status="empty", detail=detail),)
    return Found(documents=tuple(documents), queries=unread)


async def _save(database: Database, found: Found) -> str:
    if not (found.documents or found.queries):
        return ""
    sources = tuple(one.source for one in found.documents)
    manifest = documents.Manifest(sources=sources, unread=found.queries)
    readings = {one.reading.id: one.reading for one in found.documents}
    return await documents.save_snapshot(database, manifest, readings, document_weights)


async def extend_snapshot(
    database: Database,
    snapshot: str,
    added: Brief,
    settings: ResearchSettings,
    *,
    workspace: str,
    local_files: bool,
) -> str:
    """A new snapshot: that one, and the sources of `added`. A file replaces one of its name."""
    parts = [await _admit(database, added, settings, workspace, local_files)]
    for lookup in lookups_for(added, settings, os.environ):
        parts.append(page := await lookup.call())
        if page.failures:
            raise BadInput(page.failures[0].detail, remedy="Check it, or give the page as a file.")
    before = await restore(database, snapshot)
    newer = {one.source.name for one in parts[0].documents}
    # Files of one name in several folders are several files, and the new one replaces none.
    names = Counter(one.source.name for one in before.documents if not one.source.url)
    kept = [h for h in before.documents if h.source.name not in newer or names[h.source.name] != 1]
    earlier = Found(documents=tuple(kept), queries=before.queries)
    extended = await _save(database, Found.merged([earlier, *parts]))
    await indexing.keep_originals(database, added, settings)
    return extended


def stored_loader(
    database: Database, snapshot: str, brief: Brief, settings: ResearchSettings
) -> CorpusLoader:
    return corpus_loader(brief, settings, load=partial(restore, database, snapshot))


async def restore(database: Database, snapshot: str) -> Found:
    if not snapshot:
        return Found()
    manifest = await documents.load_manifest(database, snapshot)
    readings = await _readings(database, (source.id for source in manifest.sources))
    restored = (SourceDocument(source=one, reading=readings[one.id]) for one in manifest.sources)
    return Found(documents=tuple(restored), queries=manifest.unread)


async def _readings(database: Database, ids: Iterable[str]) -> dict[str, Reading]:
    known = {key: readers.recall(key) for key in ids}
    # Runs that begin together on one large file load it once. Each time would stall every thread.
    wanted = (asyncio.get_running_loop(), *(key for key in known if not known[key]))
    async with _loading.setdefault(wanted, asyncio.Lock()):
        known = {key: one or readers.recall(key) for key, one in known.items()}
        loaded = await documents.load_readings(database, [key for key in known if not known[key]])
        return {
            one.id: one for one in (*filter(None, known.values()), *map(readers.remember, loaded))
        }


async def _documents(
    database: Database, members: list[CollectionFile], required: bool = False
) -> list[SourceDocument]:
    readings = await _readings(database, (member.document for member in members))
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


async def _named(
    database: Database, sources: Sequence[str], workspace: str, *, required: bool
) -> list[SourceDocument]:
    members: list[CollectionFile] = []
    for source in (source for source in sources if source.startswith(files.STORED)):
        collection, _, name = one_line(source).removeprefix(files.STORED).partition("/")
        target = await _readable(database, collection, workspace)
        # The hash that an upload is filed under is no part of its name.
        shown = name.rpartition("/")[2] if collection == UPLOADS else name
        if not (found := await collection_files(database, target, name)):
            raise _no_file(collection, shown)
        members += [replace(member, name=shown) for member in found]
    return await _documents(database, members, required)


async def _on_topic(database: Database, brief: Brief, workspace: str) -> list[SourceDocument]:
    if not brief.collections:
        return []
    targets = [await _readable(database, name, workspace) for name in brief.collections]
    asked = _terms([brief.topic, *brief.keywords, brief.details])
    chosen = await best_matching_files(database, targets, asked, _DOCUMENTS_A_RUN)
    # A document may be on the topic in other words, so what room is left goes to the rest.
    if room := _DOCUMENTS_A_RUN - len(chosen):
        rest = [one for id in targets for one in await collection_files(database, id)]
        rest = [one for one in rest if one.document not in {each.document for each in chosen}]
        if len(rest) > room:
            rest = await asyncio.to_thread(_by_name, rest, brief.topic)
        chosen += rest[:room]
    return await _documents(database, chosen)


def _terms(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(terms(" ".join(texts), STORED_LANGUAGE)))[:100]


def _by_name(members: list[CollectionFile], topic: str) -> list[CollectionFile]:
    from langgraph_app.research.search import similarities

    scores = similarities(topic, [re.sub(r"[\W_]+", " ", one.name) for one in members])
    return [members[n] for n in sorted(range(len(members)), key=lambda n: -scores[n])]


async def _readable(database: Database, collection: str, workspace: str) -> int:
    return await readable_collection(database, one_line(collection), workspace)


def _no_file(collection: str, name: str) -> NotFound:
    return NotFound(
        f'The collection "{one_line(collection)}" has no file named "{one_line(name)}".',
        remedy="See `copydesk collections list NAME`.",
    )
