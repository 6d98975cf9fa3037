"""The right to execute a run. One process has it at a time, and one that lost it cannot write."""

import asyncio
import os
import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass

import psutil
import psycopg

from langgraph_app.core.trail import Usage
from langgraph_app.storage.database import Database, DatabaseUnavailable, Statement
from langgraph_app.storage.runs import STATUS_EVENT, Failure, Status, search_words

_FENCED = "CD001"
_RETRY_SECONDS = 45
"""Long, because giving up loses the replies that are not stored yet."""


class LeaseLost(Exception):
    """The run was cancelled, or another process has taken it over."""


@dataclass(frozen=True)
class Lease:
    database: Database
    run_id: str
    epoch: int
    seconds: float
    takeovers: int
    """How often in a row the run's process went silent."""
    workspace: str

    async def write(self, *statements: Statement) -> None:
        """Commit the statements together, unless the lease is lost."""
        fence = ("select copydesk_fence(%s, %s)", [self.run_id, self.epoch])
        try:
            await self.database.atomically([fence, *statements])
        except psycopg.Error as error:
            if error.sqlstate == _FENCED:
                raise LeaseLost(self.run_id) from None
            raise

    async def write_with_retry(self, *statements: Statement) -> None:
        """Retry through a restart of the database. The statements must be safe to repeat."""
        deadline = time.monotonic() + _RETRY_SECONDS
        while True:
            try:
                return await self.write(*statements)
            except DatabaseUnavailable:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.5)

    def renew_sql(self) -> Statement:
        return (
            "update runs set lease_until = now() + make_interval(secs => %s), updated_at = now() "
            "where id = %s",
            [self.seconds, self.run_id],
        )

    def save_totals_sql(self, route: Sequence[str], cost: Usage, seconds: float) -> Statement:
        return (
            "update runs set route = %s, cost = %s, seconds = %s where id = %s",
            [list(route), cost.model_dump_json(), seconds, self.run_id],
        )

    def save_title_sql(self, title: str) -> Statement:
        return (
            "update runs set title = %s, words = words || array_to_tsvector(%s::text[]) "
            "where id = %s",
            [title, search_words(title), self.run_id],
        )

    def finish_sql(
        self, status: Status, error: Failure | None = None, detail: str = ""
    ) -> Statement:
        return (
            f"""
            with changed as (
                update runs set status = %s, error = %s, error_detail = %s, epoch = epoch + 1,
                                holder = null, lease_until = null, takeovers = 0
                where id = %s returning id, status
            ) {STATUS_EVENT}
            """,
            [status, error and error.model_dump_json(), detail, self.run_id],
        )


async def claim(database: Database, run_id: str, seconds: float) -> Lease | None:
    """Take an unfinished run that nobody holds, or whose holder is silent or known to be dead."""
    held = await database.row("select holder from runs where id = %s", [run_id])
    dead = held["holder"] if held and held["holder"] and _has_died(held["holder"]) else None
    row = await database.row(
        f"""
        with changed as (
            update runs set status = 'running', epoch = epoch + 1, holder = %s,
                            lease_until = now() + make_interval(secs => %s), updated_at = now(),
                            takeovers = takeovers + (status = 'running')::int
            where id = %s and status in ('queued', 'running')
              and (lease_until is null or lease_until < now() or holder = %s)
            returning id, status, epoch, takeovers, workspace
        ), event as ({STATUS_EVENT})
        select epoch, takeovers, workspace from changed
        """,
        [f"{socket.gethostname()}:{os.getpid()}", seconds, run_id, dead],
    )
    return Lease(database, run_id, seconds=seconds, **row) if row else None


def _has_died(holder: str) -> bool:
    host, _, pid = holder.rpartition(":")
    if host != socket.gethostname():
        return False
    try:
        return bool(psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return True
    except psutil.AccessDenied:
        return False
