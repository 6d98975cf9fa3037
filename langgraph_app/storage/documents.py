"""Parsed files by content hash, and the snapshots that tie them to a run."""

import asyncio
import json
import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress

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


async def sweep(database: Database, ids: Sequence[str]) -> None:
    """Delete those of the documents that nothing holds any more."""
    # If another process takes one up at this moment, the second try sees that it is held.
    for _ in range(2 if ids else 0):
        with suppress(ForeignKeyViolation):
            await database.execute(
                """
                delete from documents where id in (
                    select id from documents d where id = any(%s)
                    and not exists (select from collection_files where document = d.id)
                    and not exists (select from snapshot_documents where document = d.id)
                    for update skip locked
                )
                """,
                [list(ids)],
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
