"""LangGraph's saver, made to write only while its process holds the run."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from langgraph_app.storage.database import Params, Statement
from langgraph_app.storage.leases import Lease
from langgraph_app.storage.serializer import serializer_for


class _Collector:
    """Stands where the saver expects a cursor, and keeps its statements for one fenced write."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []

    async def execute(self, sql: str, params: Params) -> None:
        self.statements.append((sql, params))

    async def executemany(self, sql: str, rows: Iterable[Params]) -> None:
        self.statements += [(sql, params) for params in rows]


class FencedSaver(AsyncPostgresSaver):
    """A process that was frozen, and woke after a takeover, cannot fork the run's history."""

    def __init__(
        self, lease: Lease, state: type, write: Callable[..., Awaitable[None]] | None = None
    ) -> None:
        super().__init__(lease.database.pool, serde=serializer_for(state))
        self._lease = lease
        self._write = write or lease.write_surely

    @asynccontextmanager
    async def _cursor(self, *, pipeline: bool = False) -> AsyncIterator[Any]:
        # The saver asks for a pipeline exactly when it writes.
        if pipeline:
            collector = _Collector()
            yield collector
            await self._write(*collector.statements)
        else:
            async with self._lease.database.connection() as connection:
                yield connection.cursor(binary=True)
