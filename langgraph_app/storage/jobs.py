"""Procrastinate's queue. A job only says "look at this run": the run's lease decides who drives."""

from contextlib import suppress

from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status

from langgraph_app.storage.database import Database

QUEUE = "copydesk"
TASK = "copydesk.drive"


async def open_queue(database: Database) -> App:
    return await App(connector=PsycopgConnector()).open_async(database.pool)


async def enqueue(queue: App, run_id: str) -> None:
    job = queue.configure_task(TASK, queue=QUEUE, queueing_lock=_lock(run_id))
    # If the database fails just now, `orphans` finds the run without a job.
    with suppress(AlreadyEnqueued, ConnectorException):
        await job.defer_async(run_id=run_id)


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


async def drop_stalled(queue: App, seconds: float) -> None:
    """Forget the jobs of workers that are gone. Their runs have new jobs by now."""
    manager = queue.job_manager
    for job in await manager.get_stalled_jobs(queue=QUEUE, seconds_since_heartbeat=seconds):
        with suppress(ConnectorException):  # Another worker dropped it first.
            await manager.finish_job(job, Status.FAILED, delete_job=True)
