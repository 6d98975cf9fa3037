"""The pool of connections to Postgres, and the migrations that bring its schema up to date.

Nothing here outlives a transaction (no prepared statement, session lock or `SET`), so it works
behind PgBouncer in transaction mode.
"""

import asyncio
import re
import selectors
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Collection,
    Coroutine,
    Iterable,
    Mapping,
    Sequence,
)
from contextlib import asynccontextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import psycopg
from psycopg import AsyncClientCursor, AsyncConnection, errors
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool

from langgraph_app.core.concurrency import FairThreads
from langgraph_app.core.errors import BadSettings, CopydeskError
from langgraph_app.storage.location import full_disk

T = TypeVar("T")
Row = DictRow
Connection = AsyncConnection[Row]
Params = Sequence[Any] | Mapping[str, Any] | None
Statement = tuple[str, Params]
_OPTIONS: dict[str, Any] = {
    "autocommit": True,
    "row_factory": dict_row,
    "prepare_threshold": None,
    "client_encoding": "utf8",
    "fallback_application_name": "copydesk",
}
_BARE_PASSWORD = re.compile(r"://[^?]*[@/][^?]*@")
_DEFAULTS = {"connect_timeout": 10, "keepalives_idle": 30, "keepalives_interval": 10}
_FOLDER = Path(__file__).parent / "migrations"
_LOCK = int.from_bytes(b"copydesk")


class DatabaseUnavailable(CopydeskError):
    kind = "database_unavailable"
    remedy = "Nothing is lost. Try again when it is back."


def unavailable(error: BaseException | None = None) -> DatabaseUnavailable:
    detail = str(error or "")
    if (full := full_disk()) or isinstance(error, errors.DiskFull):
        return DatabaseUnavailable(
            full or "The disk of the database is full.",
            remedy="Nothing is lost. Free some space, and work goes on by itself.",
            detail=detail,
        )
    return DatabaseUnavailable("The database did not answer.", detail=detail)


class Database:
    def __init__(self, url: str, pool: AsyncConnectionPool[Connection]) -> None:
        self.url = url
        self.pool = pool

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """A connection on which each statement commits by itself."""
        try:
            async with self.pool.connection() as connection:
                yield connection
        except (psycopg.OperationalError, errors.IdleInTransactionSessionTimeout) as error:
            raise unavailable(error) from error

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        async with self.connection() as connection, connection.transaction():
            yield connection

    async def check(self, seconds: float) -> None:
        """Raise `DatabaseUnavailable` unless it answers in that time, and has room to write."""
        if full_disk():
            raise unavailable()
        try:
            await asyncio.wait_for(self.row("select 1"), seconds)
        except TimeoutError:
            raise unavailable() from None

    async def rows(self, sql: str, params: Params = None) -> list[Row]:
        async with self.connection() as connection:
            return await (await connection.execute(sql, params)).fetchall()

    async def row(self, sql: str, params: Params = None) -> Row | None:
        return next(iter(await self.rows(sql, params)), None)

    async def execute(self, sql: str, params: Params = None) -> int:
        """Run one statement, and count the rows that it touched."""
        async with self.connection() as connection:
            return (await connection.execute(sql, params)).rowcount

    async def atomically(self, statements: Iterable[Statement]) -> None:
        """Run all or none, in one message: a process that freezes cannot be left holding locks."""
        async with self.connection() as connection, AsyncClientCursor(connection) as cursor:
            await cursor.execute(";".join(cursor.mogrify(*statement) for statement in statements))


@asynccontextmanager
async def open_database(url: str, *, connections: int = 10) -> AsyncIterator[Database]:
    """Connect, bring the schema up to date, and keep a pool until the block ends."""
    options = _options(url)
    try:
        first: Connection = await AsyncConnection.connect(**options)
        async with first:
            await migrate(first)
    except psycopg.OperationalError as error:
        if full_disk() or isinstance(error, errors.DiskFull):
            raise unavailable(error) from error
        raise BadSettings(
            f"Cannot connect to the database: {str(error).splitlines()[0]}.",
            remedy="Check that it is running, and COPYDESK_DATABASE_URL if you set it.",
        ) from error

    async def check(connection: Connection) -> None:
        if _hung_up(connection):
            await pool.check()  # After a restart, every idle connection is as dead as this one.
            await pool.check_connection(connection)

    pool: AsyncConnectionPool[Connection] = AsyncConnectionPool(
        kwargs=options,
        min_size=1,
        max_size=connections,
        check=check,
        # The wait between tries doubles. Giving up early, to begin anew, keeps it short.
        reconnect_timeout=3,
        reconnect_failed=AsyncConnectionPool.check,
        open=False,
    )
    async with pool:
        yield Database(url, pool)


def run_async(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, on a loop that psycopg can use. The default one on Windows is not."""
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.get_loop().set_default_executor(FairThreads())
        return runner.run(work)


def _options(url: str) -> dict[str, Any]:
    if _BARE_PASSWORD.search(url):
        # The driver would take a part of the password for the host, and name it in its error.
        raise BadSettings(
            "The user or password in COPYDESK_DATABASE_URL holds an @ or a /.",
            remedy="Write them as %40 and %2F.",
        )
    try:
        return _DEFAULTS | conninfo_to_dict(url) | _OPTIONS
    except psycopg.ProgrammingError:
        # The driver's message would repeat the URL, password and all.
        raise BadSettings(
            "COPYDESK_DATABASE_URL is not a Postgres URL.",
            remedy="Write it as postgresql://user:password@host:5432/database.",
        ) from None


def _hung_up(connection: Connection) -> bool:
    """An idle connection has something to read only when the server has closed it."""
    with selectors.DefaultSelector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


async def migrate(connection: Connection, *, only: Collection[str] | None = None) -> None:
    """Apply the files of `migrations/`, and the schemas of LangGraph and Procrastinate.

    It is one transaction under one lock, so processes may start together or be killed half way.
    """
    steps = _migration_steps()
    applied = await applied_migrations(connection)
    if later := sorted(
        name for name in {*applied, *(only or ())} - steps.keys() if name[0].isdigit()
    ):
        raise BadSettings(
            f"A later version of Copydesk has changed this database ({later[-1]}).",
            remedy="Upgrade Copydesk.",
        )
    if only is not None:
        steps = {name: step for name, step in steps.items() if name in only}
    if steps.keys() <= applied:
        return
    try:
        async with connection.transaction():
            await connection.execute("select pg_advisory_xact_lock(%s)", [_LOCK])
            await connection.execute(
                "create table if not exists copydesk_migrations "
                "(name text primary key, applied_at timestamptz not null default now())"
            )
            applied = await applied_migrations(connection)
            for name in (name for name in steps if name not in applied):
                await steps[name](connection)
                await connection.execute("insert into copydesk_migrations values (%s)", [name])
    except (errors.DuplicateTable, errors.InsufficientPrivilege) as error:
        raise BadSettings(
            f"The database could not be set up: {error.diag.message_primary}.",
            remedy="Give Copydesk a database of its own, in which its user may create tables.",
        ) from error


def created_names(kind: str) -> list[str]:
    """The name of each `table` or `function` that the numbered files make, in their order."""
    sql = "".join(path.read_text("utf-8") for path in sorted(_FOLDER.glob("*.sql")))
    return re.findall(rf"^create {kind} (\w+)", sql, re.MULTILINE)


def _migration_steps() -> dict[str, Callable[[Connection], Awaitable[None]]]:
    return {
        f"checkpoints-{version('langgraph-checkpoint-postgres')}": _create_checkpoint_tables,
        "procrastinate": _create_queue_tables,
        **{
            path.stem: partial(_apply_file, path.read_text)
            for path in sorted(_FOLDER.glob("*.sql"))
        },
    }


async def applied_migrations(connection: Connection) -> set[str]:
    if not await _exists(connection, "copydesk_migrations"):
        return set()
    return {row["name"] async for row in await connection.execute("table copydesk_migrations")}


async def _exists(connection: Connection, table: str) -> bool:
    found = await connection.execute("select 1 where to_regclass(%s) is not null", [table])
    return bool(found.rowcount)


async def _apply_file(read: Callable[[str], str], connection: Connection) -> None:
    await connection.execute(read("utf-8"))


async def _create_checkpoint_tables(connection: Connection) -> None:
    """As the saver's `setup()` does, but inside our transaction: two of those at once collide."""
    from langgraph.checkpoint.postgres.base import MIGRATIONS

    await connection.execute(MIGRATIONS[0])
    done = {row["v"] async for row in await connection.execute("table checkpoint_migrations")}
    for number, sql in enumerate(MIGRATIONS):
        if number not in done:
            await connection.execute(sql.replace(" CONCURRENTLY", ""))
            await connection.execute("insert into checkpoint_migrations values (%s)", [number])


async def _create_queue_tables(connection: Connection) -> None:
    from procrastinate.schema import SchemaManager

    if not await _exists(connection, "procrastinate_jobs"):
        await connection.execute(SchemaManager.get_schema())
