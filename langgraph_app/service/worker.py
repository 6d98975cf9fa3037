"""A worker: it takes runs from the queue, and finds those whose worker has gone silent."""

import asyncio
import gc
import logging
from contextlib import suppress

from procrastinate import App
from procrastinate.exceptions import ConnectorException

from langgraph_app.core.concurrency import all_of
from langgraph_app.core.trail import Event
from langgraph_app.core.types import Tier
from langgraph_app.service import metrics
from langgraph_app.service.context import Service
from langgraph_app.service.executor import drive, graph_of
from langgraph_app.service.logs import current_run
from langgraph_app.service.pipelines import PIPELINES
from langgraph_app.service.toolkit import Toolkit
from langgraph_app.storage import jobs
from langgraph_app.storage.database import DatabaseUnavailable

_logger = logging.getLogger("copydesk.worker")
_REAP_SECONDS = 1.0
_POLL_SECONDS = 0.2
_GRACE_SECONDS = 1.0
_GONE_SECONDS = 60.0


def prepare(service: Service) -> None:
    """Refuse settings that no run could work with, and load what every run needs."""
    for tier in Tier:
        service.toolkit.check_models(tier)
    service.toolkit.catalog.describe()
    for pipeline in PIPELINES:
        graph_of(pipeline, service.toolkit.extensions)
    gc.freeze()  # All this lives as long as the process, and a scan of it would stall requests.
    gc.set_threshold(10_000, 10, 10)


async def work(service: Service) -> None:
    """Until cancelled. Runs in flight are then handed back for other workers to take."""
    app = App(connector=await jobs.connector_on(service.database))
    # An overloaded worker can let a lease lapse. Taking the run from itself would only waste calls.
    in_flight: set[str] = set()

    @app.task(name=jobs.TASK, queue=jobs.QUEUE)
    async def look_at(run_id: str) -> None:
        if run_id in in_flight:
            return
        in_flight.add(run_id)
        try:
            await _drive_observed(service, run_id)
        finally:
            in_flight.remove(run_id)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_take_jobs(app, concurrency_of(service.toolkit)))
        tasks.create_task(_reap(service, in_flight))
        _logger.info("The worker is ready.")


def concurrency_of(toolkit: Toolkit) -> int:
    # An embedded model answers one call at a time. More runs would only wait out their deadlines.
    embedded = any(model.startswith("local:") for model in toolkit.gateway.names())
    return toolkit.settings.service.concurrency or (2 if embedded else 100)


async def _take_jobs(app: App, concurrency: int) -> None:
    # Procrastinate's loop ends when the database goes away, or when it was taken for dead.
    while not ((task := asyncio.current_task()) and task.cancelling()):
        try:
            await app.run_worker_async(
                queues=[jobs.QUEUE],
                concurrency=concurrency,
                install_signal_handlers=False,
                listen_notify=False,  # PgBouncer's transaction mode cannot carry LISTEN.
                fetch_job_polling_interval=_POLL_SECONDS,
                shutdown_graceful_timeout=_GRACE_SECONDS,
                stalled_worker_timeout=_GONE_SECONDS,
                delete_jobs="always",
            )
        except ConnectorException as error:
            _logger.warning("The queue cannot be read: %s", error.__cause__)
            await asyncio.sleep(_POLL_SECONDS)


async def _reap(service: Service, in_flight: set[str]) -> None:
    while True:
        with suppress(DatabaseUnavailable, ConnectorException):  # `_take_jobs` reports it.
            lost = (run for run in await jobs.orphans(service.database) if run not in in_flight)
            await all_of(jobs.enqueue(service.database, run, first=True) for run in lost)
            await jobs.drop_stalled(service.database, _GONE_SECONDS)
        await asyncio.sleep(_REAP_SECONDS)


async def _drive_observed(service: Service, run_id: str) -> None:
    current_run.set(run_id)
    try:
        await service.database.check(seconds=30)  # No call is paid for that could not be kept.
        with metrics.IN_FLIGHT.track_inprogress():
            run = await drive(service, run_id, _observe)
    except DatabaseUnavailable as error:
        _logger.warning("The run waits for the database. %s %s", error.cause, error.detail)
        return
    if run:
        metrics.count_run(run)
        failure = {"kind": run.error.kind, "stage": run.error.stage} if run.error else {}
        _logger.info("The run stopped.", extra={"fields": {"status": run.status, **failure}})


def _observe(event: Event) -> None:
    if record := event.record:
        metrics.count_stage(record)
        fields = {"stage": record.stage, "seconds": record.seconds, "calls": len(record.calls)}
        _logger.info(event.kind, extra={"fields": fields})
