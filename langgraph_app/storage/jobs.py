"""Procrastinate's queue. A job only says "look at this run": its lease decides who executes it."""

from contextlib import suppress
from typing import Any, cast

from procrastinate import PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Job, Status
from procrastinate.manager import JobManager

from langgraph_app.storage.database import Database, DatabaseUnavailable

QUEUE = "copydesk"
TASK = "copydesk.drive"
_FEW_RUNS = 10


async def connector_on(database: Database) -> PsycopgConnector:
    connector = PsycopgConnector()
    await connector.open_async(cast(Any, database.pool))  # It sets its own row factory.
    return connector


async def enqueue(database: Database, run_id: str, *, first: bool = False) -> None:
    priority = 0
    if first:
        priority = 1
    elif await _has_long_queue(database, run_id):
        priority = -1
    job = Job(
        priority=priority,
        queue=QUEUE,
        task_name=TASK,
        task_kwargs={"run_id": run_id},
        lock=None,
        queueing_lock=_lock(run_id),
    )
    # If the database fails just now, `orphans` finds the run without a job.
    with suppress(AlreadyEnqueued, ConnectorException):
        await JobManager(await connector_on(database)).defer_job_async(job)


async def _has_long_queue(database: Database, run_id: str) -> bool:
    """A workspace with a long queue must not keep one with a few runs waiting behind it."""
    with suppress(DatabaseUnavailable):  # Nor can the job be queued, then.
        return bool(
            await database.rows(
                "select 1 from runs where workspace = (select workspace from runs where id = %s) "
                "and status in ('queued', 'running') and for_workers offset %s limit 1",
                [run_id, _FEW_RUNS],
            )
        )
    return False


def _lock(run_id: str) -> str:
    return f"{QUEUE}:{run_id}"


async def orphans(database: Database) -> list[str]:
    """The workers' runs that nobody holds and no job is waiting to take."""
    rows = await database.rows(
        """
        select id from runs
        where status in ('queued', 'running') and for_workers
          and (lease_until is null or lease_until < now())
          and not exists (
              select from procrastinate_jobs where status = 'todo' and queueing_lock = %s || runs.id
          )
        order by number limit 500
        """,
        [_lock("")],
    )
    return [row["id"] for row in rows]


async def drop_stalled(database: Database, seconds: float) -> None:
    """Forget the jobs of workers that are gone. Their runs have new jobs by now."""
    manager = JobManager(await connector_on(database))
    for job in await manager.get_stalled_jobs(queue=QUEUE, seconds_since_heartbeat=seconds):
        with suppress(ConnectorException):  # Another worker dropped it first.
            await manager.finish_job(job, Status.FAILED, delete_job=True)
