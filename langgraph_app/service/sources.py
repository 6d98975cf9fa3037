"""A run's snapshot: the stored copy of its sources, from which any worker can continue the run."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Found, SourceDocument
from langgraph_app.article.evidence import Query
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import one_line
from langgraph_app.research import files
from langgraph_app.research.lookups import lookups_for
from langgraph_app.research.search import document_weights
from langgraph_app.research.settings import ResearchSettings, check_retrievers
from langgraph_app.service.access import Caller
from langgraph_app.service.collections import (
    find_readable,
    keep_originals,
    load_members,
    load_readings,
    no_such_file,
    query_terms,
)
from langgraph_app.service.wiring import Service
from langgraph_app.storage import documents
from langgraph_app.storage.database import Database
from langgraph_app.storage.documents import (
    UPLOADS,
    CollectionFile,
    best_matching_files,
    collection_files,
)
from langgraph_app.storage.runs import Origin

_DOCUMENTS_A_RUN = 100


async def snapshot_sources(service: Service, caller: Caller, brief: Brief) -> str:
    """Store what the run may read, and return the snapshot's id: "" if there is nothing."""
    snapshot = await _save(service.database, await _gather(service, caller, brief))
    await keep_originals(service.database, brief, service.research)
    return snapshot


async def extend_snapshot(
    service: Service, caller: Caller, origin: Origin, sources: Sequence[str]
) -> str:
    """A new snapshot: the run's own, and `sources`. A file replaces an earlier one of its name."""
    domains = {key: origin.input.get(key, ()) for key in ("allow_domains", "deny_domains")}
    added = Brief(topic="Added sources", sources=tuple(sources), **domains)
    parts = [await _gather(service, caller, added)]
    for lookup in lookups_for(added, service.research, os.environ):
        parts.append(page := await lookup.call())
        if page.failures:
            raise BadInput(page.failures[0].detail, remedy="Check it, or give the page as a file.")
    before = await load_snapshot(service.database, origin.sources)
    newer = {one.source.name for one in parts[0].documents}
    # Files of one name in several folders are several files, and the new one replaces none.
    names = Counter(one.source.name for one in before.documents if not one.source.url)
    kept = [h for h in before.documents if h.source.name not in newer or names[h.source.name] != 1]
    earlier = Found(documents=tuple(kept), queries=before.queries)
    extended = await _save(service.database, Found.merged([earlier, *parts]))
    await keep_originals(service.database, added, service.research)
    return extended


async def load_snapshot(database: Database, snapshot: str) -> Found:
    if not snapshot:
        return Found()
    manifest = await documents.load_manifest(database, snapshot)
    readings = await load_readings(database, (source.id for source in manifest.sources))
    restored = (SourceDocument(source=one, reading=readings[one.id]) for one in manifest.sources)
    return Found(documents=tuple(restored), queries=manifest.unread)


async def _gather(service: Service, caller: Caller, brief: Brief) -> Found:
    database, settings, workspace = service.database, service.research, caller.workspace
    if not caller.local and any(map(files.is_path, (*brief.sources, *brief.required_sources))):
        raise BadInput(
            "A request cannot name a path on the server.",
            remedy="Upload the file, or name a collection or a URL.",
        )
    check_retrievers(brief, settings, workspace)
    lookups_for(brief, settings, os.environ)
    local = await read_sources(database, brief, settings)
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


async def _named(
    database: Database, sources: Sequence[str], workspace: str, *, required: bool
) -> list[SourceDocument]:
    members: list[CollectionFile] = []
    for source in (source for source in sources if source.startswith(files.STORED)):
        collection, _, name = one_line(source).removeprefix(files.STORED).partition("/")
        target = await find_readable(database, collection, workspace)
        # The hash that an upload is filed under is no part of its name.
        shown = name.rpartition("/")[2] if collection == UPLOADS else name
        if not (found := await collection_files(database, target, name)):
            raise no_such_file(collection, shown)
        members += [replace(member, name=shown) for member in found]
    return await load_members(database, members, required)


async def _on_topic(database: Database, brief: Brief, workspace: str) -> list[SourceDocument]:
    if not brief.collections:
        return []
    targets = [await find_readable(database, name, workspace) for name in brief.collections]
    asked = query_terms([brief.topic, *brief.keywords, brief.details])
    chosen = await best_matching_files(database, targets, asked, _DOCUMENTS_A_RUN)
    # A document may be on the topic in other words, so what room is left goes to the rest.
    if room := _DOCUMENTS_A_RUN - len(chosen):
        rest = [one for id in targets for one in await collection_files(database, id)]
        taken = {one.document for one in chosen}
        rest = [one for one in rest if one.document not in taken]
        if len(rest) > room:
            rest = await asyncio.to_thread(_by_name, rest, brief.topic)
        chosen += rest[:room]
    return await load_members(database, chosen)


def _by_name(members: list[CollectionFile], topic: str) -> list[CollectionFile]:
    from langgraph_app.research.search import similarities

    scores = similarities(topic, [re.sub(r"[\W_]+", " ", one.name) for one in members])
    return [members[n] for n in sorted(range(len(members)), key=lambda n: -scores[n])]


async def read_sources(database: Database, brief: Brief, settings: ResearchSettings) -> Found:
    """A brief's local sources. Those whose content is stored already are not parsed again."""
    wanted = await asyncio.to_thread(files.unparsed, brief, settings)
    known = {reading.id: reading for reading in await documents.load_readings(database, wanted)}
    return await asyncio.to_thread(files.read_sources, brief, settings, known)
