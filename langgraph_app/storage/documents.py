"""Parsed files by content hash, and the collections and run snapshots that hold them.

Every lookup of a collection names a workspace, or says that the collection is shared.
"""

import asyncio
import json
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from psycopg.errors import ForeignKeyViolation

from langgraph_app.article.corpus import Reading
from langgraph_app.article.evidence import Query, Source
from langgraph_app.core.errors import NotFound
from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database

Weigh = Callable[[Reading], Mapping[str, float]]
"""Gives the terms by which a document is found, each with its weight."""
INSERT_DOCUMENTS = """
    insert into documents
    select * from unnest(%(ids)b::text[], %(readings)b::text[], %(terms)b::text[]::jsonb[])
    -- The update changes nothing, but its lock keeps the row from being swept meanwhile.
    -- Setting the key would take a stronger lock, which deadlocks with those who link to the row.
    on conflict (id) do update set reading = documents.reading
"""
BATCH = 100
UPLOADS = "uploads"
_REPLACE = (
    "on conflict (collection, name) do update set document = excluded.document, added_at = now()"
)


class Manifest(Value):
    """A source's id is that of its document."""

    sources: tuple[Source, ...] = ()
    unread: tuple[Query, ...] = ()


def columns_of(readings: Collection[Reading], weigh: Weigh) -> dict[str, list[str]]:
    """The parameters of `INSERT_DOCUMENTS`, sorted so that two writers cannot deadlock."""
    ordered = sorted({one.id: one for one in readings}.values(), key=lambda one: one.id)
    return {
        "ids": [one.id for one in ordered],
        "readings": [one.model_dump_json(exclude_defaults=True) for one in ordered],
        "terms": [json.dumps(weigh(one)) for one in ordered],
    }


async def load_readings(database: Database, ids: Sequence[str]) -> list[Reading]:
    if not ids:
        return []
    rows = await database.rows("select reading from documents where id = any(%s)", [list(ids)])
    return await asyncio.to_thread(
        lambda: [Reading.model_validate_json(row["reading"]) for row in rows]
    )


async def load_gaps(database: Database, document: str) -> Reading | None:
    """Only what a stored document says was not read. None if it is not stored."""
    row = await database.row(
        """
        select coalesce(gaps, '[]') as gaps, coalesce(scanned_pages, '[]') as scanned_pages
        from documents, json_to_record(reading::json) r (gaps json, scanned_pages json)
        where id = %s
        """,
        [document],
    )
    return Reading(id=document, excerpts=(), **row) if row else None


async def insert(database: Database, document: str, reading: str, terms: str) -> None:
    """From JSON that another process made, so that this one need never parse it."""
    await database.execute(
        "insert into documents values (%s, %b, %b::text::jsonb) on conflict (id) do nothing",
        [document, reading, terms],
    )


async def save_snapshot(
    database: Database, manifest: Manifest, readings: Mapping[str, Reading], weigh: Weigh
) -> str:
    snapshot = uuid.uuid4().hex
    held = await database.rows(
        """
        with made as (insert into snapshots (id, manifest) values (%(snapshot)s, %(manifest)s))
        insert into snapshot_documents
        select %(snapshot)s, id from documents where id = any(%(ids)s) for key share
        returning document
        """,
        {"snapshot": snapshot, "manifest": manifest.model_dump_json(), "ids": list(readings)},
    )
    new = [readings[key] for key in readings.keys() - {row["document"] for row in held}]
    for start in range(0, len(new), BATCH):
        columns = await asyncio.to_thread(columns_of, new[start : start + BATCH], weigh)
        await database.execute(
            f"with stored as ({INSERT_DOCUMENTS} returning id) "
            "insert into snapshot_documents select %(snapshot)s, id from stored",
            {**columns, "snapshot": snapshot},
        )
    return snapshot


async def load_manifest(database: Database, snapshot: str) -> Manifest:
    row = await database.row("select manifest from snapshots where id = %s", [snapshot])
    if row is None:
        raise NotFound("This run's sources are no longer stored.", remedy="Start a new run.")
    return Manifest.model_validate_json(row["manifest"])


async def drop_snapshots(database: Database, snapshots: Sequence[str]) -> None:
    """Forget those snapshots, and the documents that only they held."""
    rows = await database.rows(
        """
        with dropped as (delete from snapshots where id = any(%(ids)s))
        select distinct document from snapshot_documents where snapshot = any(%(ids)s)
        """,
        {"ids": list(snapshots)},
    )
    await sweep(database, [row["document"] for row in rows])


async def sweep(database: Database, ids: list[str] | None) -> None:
    """Delete the documents that nothing holds any more, among those ids or else among all."""
    if ids == []:
        return
    # If another process takes one up at this moment, the second try sees that it is held.
    for _ in range(2):
        with suppress(ForeignKeyViolation):
            await database.execute(
                """
                delete from documents where id in (
                    select id from documents d where (%(ids)s::text[] is null or id = any(%(ids)s))
                    and not exists (select from collection_files where document = d.id)
                    and not exists (select from snapshot_documents where document = d.id)
                    for update skip locked
                )
                """,
                {"ids": ids},
            )
            return


async def keep_originals(database: Database, contents: Mapping[str, bytes]) -> None:
    """Store files by their documents' ids. One whose document is not stored is left out."""
    if new := sorted(contents.keys() - await with_originals(database, list(contents))):
        await database.execute(
            """
            insert into originals select id, content
            from unnest(%b::text[], %b::bytea[]) f (id, content) join documents d using (id)
            order by id for key share of d on conflict do nothing
            """,
            [new, [contents[key] for key in new]],
        )


async def with_originals(database: Database, ids: Sequence[str]) -> set[str]:
    rows = await database.rows("select document from originals where document = any(%s)", [[*ids]])
    return {row["document"] for row in rows}


async def load_original(database: Database, document: str) -> bytes | None:
    row = await database.row("select content from originals where document = %s", [document])
    return bytes(row["content"]) if row else None


class CollectionInfo(Value):
    name: str
    shared: bool
    files: int


@dataclass(frozen=True)
class CollectionFile:
    name: str
    document: str
    shared: bool


def _key(name: str, workspace: str, shared: bool) -> list[object]:
    return [name, "" if shared else workspace, shared]


def _missing(name: str, kind: str = "") -> NotFound:
    return NotFound(
        f'There is no {kind}collection named "{name}".',
        remedy="See `copydesk collections list`.",
    )


async def ensure_collection(database: Database, name: str, workspace: str, shared: bool) -> int:
    """The collection's id, made if it is new."""
    [row] = await database.rows(
        """
        insert into collections (name, workspace, shared) values (%s, %s, %s)
        on conflict (name, workspace, shared) do update set name = excluded.name returning id
        """,
        _key(name, workspace, shared),
    )
    return int(row["id"])


async def writable_collection(database: Database, name: str, workspace: str, shared: bool) -> int:
    row = await database.row(
        "select id from collections where (name, workspace, shared) = (%s, %s, %s)",
        _key(name, workspace, shared),
    )
    if row is None:
        raise _missing(name, "shared " if shared else "private ")
    return int(row["id"])


async def readable_collection(database: Database, name: str, workspace: str) -> int:
    """The workspace's own collection of that name, or else the shared one."""
    row = await database.row(
        "select id from collections where name = %s and (shared or workspace = %s) order by shared",
        [name, workspace],
    )
    if row is None:
        raise _missing(name)
    return int(row["id"])


async def visible_collections(database: Database, workspace: str) -> list[CollectionInfo]:
    rows = await database.rows(
        """
        select name, shared,
            (select count(*) from collection_files where collection = c.id) as files
        from collections c where shared or workspace = %s order by name, shared
        """,
        [workspace],
    )
    return [CollectionInfo(**row) for row in rows]


async def collection_files(
    database: Database, collection: int, name: str | None = None
) -> list[CollectionFile]:
    rows = await database.rows(
        """
        select f.name, document, shared
        from collection_files f join collections c on id = collection
        where collection = %(id)s and (%(name)s::text is null or f.name = %(name)s) order by f.name
        """,
        {"id": collection, "name": name},
    )
    return [CollectionFile(**row) for row in rows]


async def link_files(database: Database, collection: int, files: Mapping[str, str]) -> set[str]:
    """Add, by name and hash, the files whose content is stored already. Returns their names."""
    rows = await database.rows(
        f"""
        insert into collection_files
        select %s, name, id
        from unnest(%s::text[], %s::text[]) f (name, id) join documents d using (id)
        order by name for key share of d {_REPLACE} returning name
        """,
        [collection, list(files), list(files.values())],
    )
    return {row["name"] for row in rows}


async def store_files(
    database: Database, collection: int, files: Mapping[str, Reading], weigh: Weigh
) -> None:
    columns = await asyncio.to_thread(columns_of, files.values(), weigh)
    await database.execute(
        f"""
        with stored as ({INSERT_DOCUMENTS} returning id)
        insert into collection_files select %(collection)s, name, id
        from unnest(%(names)s::text[], %(of)s::text[]) f (name, id) join stored using (id)
        order by name {_REPLACE}
        """,
        {
            **columns,
            "collection": collection,
            "names": list(files),
            "of": [one.id for one in files.values()],
        },
    )


async def unlink_files(database: Database, collection: int, names: Sequence[str]) -> int:
    rows = await database.rows(
        "delete from collection_files where collection = %s and name = any(%s) returning document",
        [collection, list(names)],
    )
    await sweep(database, [row["document"] for row in rows])
    return len(rows)


async def drop_collection(database: Database, collection: int) -> int:
    held = await collection_files(database, collection)
    await database.execute("delete from collections where id = %s", [collection])
    await sweep(database, [member.document for member in held])
    return len(held)


async def best_matching_files(
    database: Database, collections: Sequence[int], terms: Sequence[str], count: int
) -> list[CollectionFile]:
    """The documents in which the terms weigh most, the rarer terms counting for more."""
    rows = await database.rows(
        """
        with files as (
            select distinct on (document) f.name, document, shared
            from collection_files f join collections c on id = collection
            where collection = any(%(collections)s) order by document, shared, f.name
        ), hits as (
            select files.*, weight::real, count(*) over (partition by term)::real as holders
            from files,
                -- The concatenation fetches a document's terms once, not once for each term.
                lateral (select terms || '{}' as own from documents where id = document offset 0) d,
                unnest(%(terms)s::text[]) term, jsonb_extract_path_text(d.own, term) weight
            where weight is not null
        )
        select name, document, shared from hits, (select count(*)::real as total from files) t
        group by 1, 2, 3 order by sum(weight * ln((total + 1) / (holders + 0.5))) desc, name
        limit %(count)s
        """,
        {"collections": list(collections), "terms": list(terms), "count": count},
    )
    return [CollectionFile(**row) for row in rows]


async def recent_upload_names(database: Database, workspace: str, limit: int = 30) -> list[str]:
    """As `HASH/NAME`: the latest of each name, of those that recent briefs name."""
    rows = await database.rows(
        """
        with named as (
            select json_array_elements_text(input -> field) as source
            from (select input from runs where workspace = %(workspace)s
                  order by number desc limit 500) recent,
                 unnest(array['sources', 'required_sources']) field
        ), latest as (
            select distinct on (split_part(f.name, '/', 2)) f.name, added_at
            from collection_files f join collections c on c.id = collection
            where (workspace, c.name) = (%(workspace)s, %(uploads)s)
              and 'collection:' || c.name || '/' || f.name in (table named)
            order by split_part(f.name, '/', 2), added_at desc
        )
        select name from latest order by added_at desc limit %(limit)s
        """,
        {"workspace": workspace, "uploads": UPLOADS, "limit": limit},
    )
    return [row["name"] for row in rows]
