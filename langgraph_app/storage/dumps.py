"""Copies every table into a ZIP archive and back, while others use the database.

It uses `COPY`, because `pg_dump` refuses a server that is newer than itself.
"""

import json
from contextlib import suppress
from zipfile import ZipFile

from psycopg.errors import DeadlockDetected, LockNotAvailable
from psycopg.sql import SQL, Identifier

from langgraph_app.storage.database import Connection, applied_migrations, created_names, migrate

MANIFEST = "database/manifest.json"
_CHECKPOINTS = ["checkpoints", "checkpoint_blobs", "checkpoint_writes"]
_BLOCK_BYTES = 1 << 20


async def save(connection: Connection, archive: ZipFile) -> int:
    """As of one instant. Returns the number of runs. The queue is left out: workers rebuild it."""
    columns = {}
    async with connection.transaction():
        await connection.execute("set transaction isolation level repeatable read, read only")
        # The migrations make a table after those that it refers to.
        for table in [*created_names("table"), *_CHECKPOINTS]:
            found = await connection.execute(SQL("table {} limit 0").format(Identifier(table)))
            columns[table] = [column.name for column in found.description or ()]
            with archive.open(f"database/{table}.tsv", "w", force_zip64=True) as file:
                command = SQL("copy {} to stdout").format(Identifier(table))
                async with connection.cursor().copy(command) as copy:
                    async for block in copy:
                        file.write(block)
        manifest = {"migrations": sorted(await applied_migrations(connection)), "tables": columns}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
        return await _count(connection, "runs")


async def load(connection: Connection, archive: ZipFile) -> int:
    """Replace all that the database holds, or nothing. Returns the number of runs."""
    manifest = json.loads(archive.read(MANIFEST))
    async with connection.transaction():
        await _lock(connection)
        found = await connection.execute("select id from api_keys where revoked_at is not null")
        revoked = [row["id"] async for row in found]
        await _drop(connection)
        # The rows go into the tables as they were then, and are migrated with them.
        await migrate(connection, only=manifest["migrations"])
        for table, columns in manifest["tables"].items():
            await _fill(connection, archive, table, columns)
        await migrate(connection)
        await connection.execute(
            "update runs set epoch = default, holder = null, lease_until = null"
        )
        await connection.execute(
            "update api_keys set revoked_at = now() where revoked_at is null and id = any(%s)",
            [revoked],
        )
        await connection.execute("delete from desk_sessions")
        return await _count(connection, "runs")


async def is_empty(connection: Connection) -> bool:
    tables = ("runs", "collections", "api_keys")
    return not any([await _count(connection, table) for table in tables])


async def _count(connection: Connection, table: str) -> int:
    found = await connection.execute(SQL("select count(*) from {}").format(Identifier(table)))
    return int((await found.fetchall())[0]["count"])


async def _lock(connection: Connection) -> None:
    tables = SQL(", ").join(map(Identifier, [*created_names("table"), *_CHECKPOINTS]))
    # A request may hold one of them and wait for another. Letting go in time spares both.
    await connection.execute("set local lock_timeout = '300ms'")
    while True:
        with suppress(LockNotAvailable, DeadlockDetected):
            async with connection.transaction():
                await connection.execute(SQL("lock table {}").format(tables))
            break
    await connection.execute("set local lock_timeout = 0")


async def _drop(connection: Connection) -> None:
    for kind in ("table", "function"):
        names = SQL(", ").join(map(Identifier, created_names(kind)))
        await connection.execute(SQL("drop {} {} cascade").format(SQL(kind), names))
    await connection.execute(f"truncate {', '.join(_CHECKPOINTS)}")
    await connection.execute("delete from copydesk_migrations where name ~ '^[0-9]'")


async def _fill(connection: Connection, archive: ZipFile, table: str, columns: list[str]) -> None:
    name = Identifier(table)
    command = SQL("copy {} ({}) from stdin").format(name, SQL(", ").join(map(Identifier, columns)))
    with archive.open(f"database/{table}.tsv") as file:
        async with connection.cursor().copy(command) as copy:
            while block := file.read(_BLOCK_BYTES):
                await copy.write(block)
    counters = await connection.execute(
        "select attname from pg_attribute where attrelid = %s::regclass and attidentity <> ''",
        [table],
    )
    for row in await counters.fetchall():
        advance = SQL("select setval(pg_get_serial_sequence(%s, %s), max({})) from {}")
        await connection.execute(
            advance.format(Identifier(row["attname"]), name), [table, row["attname"]]
        )
