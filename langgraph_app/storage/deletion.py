"""Deletes runs and old checkpoints. Foreign keys and the trigger `forget_run` delete the rest."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from psycopg.errors import ForeignKeyViolation
from psycopg.types.json import Json

from langgraph_app.core.errors import Conflict
from langgraph_app.storage import documents
from langgraph_app.storage.database import Connection, Database
from langgraph_app.storage.documents import UPLOADS

ACTION = "run.delete"
_UNUSED_UPLOADS = """
    delete from collection_files f using collections c
    where c.id = f.collection and c.name = %(uploads)s and not c.shared and not exists (
        select from snapshot_documents held join runs on runs.sources = held.snapshot
        where held.document = f.document and runs.workspace = c.workspace
    )
"""


async def with_revisions(database: Database, run_id: str) -> list[str]:
    """The run, and every version that was made from it, oldest first."""
    rows = await database.rows(
        """
        with recursive line as (
            select id, version from runs where id = %s
            union all select runs.id, runs.version from runs join line on parent_id = line.id
        ) select id from line order by version
        """,
        [run_id],
    )
    return [row["id"] for row in rows]


async def any_released(database: Database, ids: Sequence[str]) -> bool:
    sql = "select from releases where run_id = any(%s) and status <> 'failed' limit 1"
    return await database.row(sql, [list(ids)]) is not None


async def delete(database: Database, ids: Sequence[str], workspace: str, actor: str) -> int:
    """Returns how many of their sources stay, because a collection or another run has them."""
    try:
        async with database.transaction() as connection:
            held = await _held(connection, ids)
            named = await _requests(connection, ids)
            await _delete(connection, ids, actor)
            # An upload's name begins with its hash. One that the run only came upon, by searching
            # the whole collection, is someone else's.
            await connection.execute(
                f"{_UNUSED_UPLOADS} and c.workspace = %(workspace)s and document = any(%(held)s) "
                "and strpos(%(named)s, split_part(f.name, '/', 1)) > 0",
                {"uploads": UPLOADS, "workspace": workspace, "held": held, "named": named},
            )
    except ForeignKeyViolation:
        raise Conflict("The run has just been revised.", remedy="Delete it again.") from None
    await sweep(database)
    return len(await database.rows("select 1 from documents where id = any(%s)", [held]))


async def _held(connection: Connection, ids: Sequence[str]) -> list[str]:
    found = await connection.execute(
        "select distinct document from snapshot_documents join runs on sources = snapshot "
        "where id = any(%s)",
        [list(ids)],
    )
    return [row["document"] async for row in found]


async def _requests(connection: Connection, ids: Sequence[str]) -> str:
    """Every brief, revision and decision in which those runs may name a source."""
    found = await connection.execute(
        """
        select concat(input, revision) as text from runs where id = any(%(ids)s)
        union all select concat(decision) from reviews where run_id = any(%(ids)s)
        """,
        {"ids": list(ids)},
    )
    return " ".join([row["text"] async for row in found])


async def _delete(connection: Connection, ids: Sequence[str], actor: str, **detail: object) -> int:
    # A judge's reason can quote any of the candidates.
    await connection.execute(
        "delete from batch_choices where (choice -> 'among')::jsonb ?| %s::text[]", [list(ids)]
    )
    # A post outlives a later version that was released to it, and remembers the blog's text.
    await connection.execute(
        """
        update posts set progress = (progress::jsonb #- '{post,lines}')::json
        from releases join runs on runs.id = run_id
        where run_id = any(%s)
          and (posts.root_id, posts.destination) = (runs.root_id, releases.destination)
        """,
        [list(ids)],
    )
    logged = await connection.execute(
        """
        with gone as (delete from runs where id = any(%s) returning id, workspace, version)
        insert into audit_log (workspace, actor, action, subject, detail)
        select workspace, %s, %s, id, %s from gone order by version
        """,
        [list(ids), actor, ACTION, Json(detail)],
    )
    return logged.rowcount


async def delete_expired(database: Database, days: float, limit: int = 100) -> int:
    """Delete some articles of which no version has changed for that long, or waits for anyone."""
    # If one is being revised at this moment, the next round leaves it out.
    with suppress(ForeignKeyViolation):
        return await _delete_expired(database, days, limit)
    return 0


async def _delete_expired(database: Database, days: float, limit: int) -> int:
    async with database.transaction() as connection:
        found = await connection.execute(
            """
            select id from runs where root_id in (
                select root_id from runs group by root_id having max(updated_at) < now() - %s
                and not bool_or(status = 'awaiting_review' or (status = 'queued' and for_workers))
                limit %s
            ) order by id for update
            """,
            [timedelta(days=days), limit],
        )
        ids = [row["id"] async for row in found]
        return await _delete(connection, ids, "retention", retention_days=days)


async def delete_old_uploads(database: Database, days: float) -> None:
    await database.execute(
        f"{_UNUSED_UPLOADS} and added_at < now() - %(age)s",
        {"uploads": UPLOADS, "age": timedelta(days=days)},
    )


async def sweep(database: Database) -> None:
    """Delete every source text that nothing holds, whichever crash or deletion left it."""
    # A snapshot is stored a moment before its run.
    await database.execute(
        "delete from snapshots where created_at < now() - interval '1 hour' "
        "and not exists (select from runs where sources = snapshots.id)"
    )
    await documents.sweep(database, None)


async def latest(database: Database) -> int:
    """A number that changes whenever any process deletes a run."""
    (row,) = await database.rows("select max(id) from audit_log where action = %s", [ACTION])
    return int(row["max"] or 0)


async def prune_checkpoints(
    database: Database, *, days: float, unfinished: bool, limit: int = 200
) -> int:
    """Delete the checkpoints and draft events of some runs that ended that long ago."""
    statuses = ["published", "failed", "cancelled"] if unfinished else ["published"]
    (row,) = await database.rows(
        """
        with old as (
            update runs set pruned = true where id in (
                select id from runs
                where status = any(%s) and not pruned and updated_at <= now() - %s
                limit %s for no key update skip locked
            ) returning id
        ),
        a as (delete from checkpoints where thread_id in (table old)),
        b as (delete from checkpoint_blobs where thread_id in (table old)),
        c as (delete from checkpoint_writes where thread_id in (table old)),
        d as (delete from events where run_id in (table old) and kind = 'draft_text')
        select count(*) from old
        """,
        [statuses, timedelta(days=days), limit],
    )
    return int(row["count"])
