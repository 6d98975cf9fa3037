"""What a resumed run reads: LangGraph's checkpoints, and the journal of its paid calls.

Both are written under the run's lease.
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from langgraph_app.core.trail import Call, RecordedCall, StageRecord, Usage, total
from langgraph_app.storage.database import Params, Statement
from langgraph_app.storage.leases import Lease, LeaseLost
from langgraph_app.storage.results import recorded_calls
from langgraph_app.storage.serializer import serializer_for

_CANCELLED = "cancelled"


class _Collector:
    """A stand-in for the saver's cursor, which collects statements to run under the lease."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []

    async def execute(self, sql: str, params: Params) -> None:
        self.statements.append((sql, params))

    async def executemany(self, sql: str, rows: Iterable[Params]) -> None:
        self.statements += [(sql, params) for params in rows]


class FencedSaver(AsyncPostgresSaver):
    """Writes only under the lease, so a process that lost it cannot fork the run's history."""

    def __init__(
        self, lease: Lease, state: type, write: Callable[..., Awaitable[None]] | None = None
    ) -> None:
        super().__init__(lease.database.pool, serde=serializer_for(state))
        self._lease = lease
        self._write = write or lease.write_with_retry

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


class PostgresJournal:
    """`core.ports.Journal`. Only the lease's holder adds to it, so it is read just once."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease
        self._usable: dict[str, RecordedCall] = {}
        self._set_aside: list[Usage] = []

    async def load(self) -> None:
        self._usable = {
            recorded.call.key: recorded
            for recorded in await recorded_calls(self._lease.database, self._lease.run_id)
        }
        aside = await recorded_calls(self._lease.database, self._lease.run_id, set_aside=True)
        self._set_aside = [recorded.call.usage for recorded in aside]

    async def get(self, key: str) -> RecordedCall | None:
        return self._usable.get(key)

    async def put(self, recorded: RecordedCall) -> None:
        call = recorded.call
        self._usable[call.key] = recorded
        if call.fault == _CANCELLED:
            # It is never replayed, and what it cost must count even when the lease has gone.
            await self._lease.database.execute(*self._insert_sql(recorded))
            return
        try:
            await self._lease.write_with_retry(self._insert_sql(recorded))
        except LeaseLost:
            await self._lease.database.execute(*self._insert_sql(recorded, set_aside=True))
            raise

    def _insert_sql(self, recorded: RecordedCall, *, set_aside: bool = False) -> Statement:
        call, usage = recorded.call, recorded.call.usage
        return (
            """
            insert into calls
                (run_id, key, fault, set_aside, recorded, stage, tokens, dollars, unpriced)
            select id, %s, %s, %s, %s, %s, %s, %s, %s from runs where id = %s on conflict do nothing
            """,
            [
                *(call.key, call.fault, set_aside, recorded.model_dump_json(), call.stage),
                *(usage.tokens, usage.dollars, usage.unpriced, self._lease.run_id),
            ],
        )

    def spent(self) -> Usage:
        return total([*self._set_aside, *(made.call.usage for made in self._usable.values())])

    def set_aside(self) -> Usage:
        return total(self._set_aside)

    def beyond(self, trail: Sequence[StageRecord]) -> list[Call]:
        """The calls of the visit that was under way when the run last stopped."""
        counted = _keys(trail)
        return [made.call for key, made in self._usable.items() if key not in counted]

    def mark_in_trail_sql(self, trail: Sequence[StageRecord]) -> Statement:
        """Mark the faulty calls that finished stages recovered from. A resume keeps those."""
        return (
            "update calls set in_trail = true "
            "where run_id = %s and fault is not null and not set_aside and key = any(%s::text[])",
            [self._lease.run_id, list(_keys(trail))],
        )


def _keys(trail: Sequence[StageRecord]) -> set[str]:
    return {call.key for record in trail for call in record.calls}
