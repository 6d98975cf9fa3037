"""The worker, which takes queued runs and recovers lost ones, with its logs and metrics."""

import asyncio
import gc
import json
import logging
import os
import sys
from concurrent.futures import Future
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime

from procrastinate import App
from procrastinate.exceptions import ConnectorException
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
    start_http_server,
)

from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import BadInput, BadSettings
from langgraph_app.core.trail import Event, StageRecord
from langgraph_app.core.types import Tier
from langgraph_app.service.access import Caller
from langgraph_app.service.executor import execute, graph_of
from langgraph_app.service.wiring import PIPELINES, Service, Wiring, run_in_service
from langgraph_app.storage import jobs
from langgraph_app.storage.database import DatabaseUnavailable
from langgraph_app.storage.runs import Run, count_unfinished

_logger = logging.getLogger("copydesk.worker")
_REQUEUE_SECONDS = 1.0
_POLL_SECONDS = 0.2
_GRACE_SECONDS = 1.0
_GONE_SECONDS = 60.0
REGISTRY = CollectorRegistry()
IN_FLIGHT = Gauge("copydesk_runs_in_flight", "Runs that this worker holds.", registry=REGISTRY)
_UNFINISHED = Gauge(
    "copydesk_runs_unfinished", "Runs in the whole database.", ["status"], registry=REGISTRY
)
_SECONDS = Histogram(
    "copydesk_stage_seconds",
    "Time of one visit to a stage.",
    ["stage"],
    buckets=(0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 300, 1200),
    registry=REGISTRY,
)
current_run: ContextVar[str | None] = ContextVar("current_run", default=None)


def prepare(service: Service) -> None:
    """Refuse settings that no run could work with, and load what every run needs."""
    for tier in Tier:
        service.check_models(tier)
    service.catalog.describe()
    for pipeline in PIPELINES:
        graph_of(pipeline, service.extensions)
    gc.freeze()  # All this lives as long as the process, and a scan of it would stall requests.
    gc.set_threshold(10_000, 10, 10)


async def work(service: Service) -> None:
    """Execute queued runs until cancelled. Runs in flight then go back to the queue."""
    app = App(connector=await jobs.connector_on(service.database))
    # An overloaded worker can let a lease lapse. Taking the run from itself would only waste calls.
    in_flight: set[str] = set()

    @app.task(name=jobs.TASK, queue=jobs.QUEUE)
    async def take_run(run_id: str) -> None:
        if run_id in in_flight:
            return
        in_flight.add(run_id)
        try:
            await _execute_observed(service, run_id)
        finally:
            in_flight.remove(run_id)

    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_take_jobs(app, concurrency_of(service)))
        tasks.create_task(_requeue_abandoned(service, in_flight))
        _logger.info("The worker is ready.")


async def work_in_thread(service: Service) -> None:
    """`work` with its own loop and pool, so that a server's requests do not wait behind runs."""
    stop: Future[None] = Future()

    async def until_stopped(own: Service) -> None:
        async with asyncio.TaskGroup() as tasks:
            working = tasks.create_task(work(own))
            await asyncio.shield(asyncio.wrap_future(stop))
            working.cancel()

    sys.setswitchinterval(0.0005)  # A request waits this long for the GIL after each of its reads.
    thread = asyncio.ensure_future(
        asyncio.to_thread(run_in_service, service.database.url, service.settings, until_stopped)
    )
    try:
        await asyncio.shield(thread)
    finally:
        stop.set_result(None)
        await thread


def concurrency_of(wiring: Wiring) -> int:
    # An embedded model answers one call at a time. More runs would only wait out their deadlines.
    embedded = any(model.startswith("local:") for model in wiring.gateway.names())
    return wiring.settings.service.concurrency or (2 if embedded else 100)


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


async def _requeue_abandoned(service: Service, in_flight: set[str]) -> None:
    while True:
        with suppress(DatabaseUnavailable, ConnectorException):  # `_take_jobs` reports it.
            lost = (run for run in await jobs.orphans(service.database) if run not in in_flight)
            await all_of(jobs.enqueue(service.database, run, first=True) for run in lost)
            await jobs.drop_stalled(service.database, _GONE_SECONDS)
        await asyncio.sleep(_REQUEUE_SECONDS)


async def _execute_observed(service: Service, run_id: str) -> None:
    current_run.set(run_id)
    try:
        await service.database.check(seconds=30)  # Pay for no call that could not be stored.
        with IN_FLIGHT.track_inprogress():
            run = await execute(service, run_id, _observe)
    except DatabaseUnavailable as error:
        _logger.warning("The run waits for the database. %s %s", error.cause, error.detail)
        return
    if run:
        count_run(run)
        failure = {"kind": run.error.kind, "stage": run.error.stage} if run.error else {}
        _logger.info("The run stopped.", extra={"fields": {"status": run.status, **failure}})


def _observe(event: Event) -> None:
    if record := event.record:
        count_stage(record)
        fields = {"stage": record.stage, "seconds": record.seconds, "calls": len(record.calls)}
        _logger.info(event.kind, extra={"fields": fields})


ProcessCollector(registry=REGISTRY)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"copydesk_{name}", meaning, labels, registry=REGISTRY)


_RUNS = _counter("runs", "Runs that published, failed or paused for review.", "status")

_FAILURES = _counter("failures", "Runs that failed.", "stage", "kind")

_CALLS = _counter("calls", "Model and search calls.", "stage", "fault")

_REPAIRS = _counter("repairs", "Repairs and cuts.", "stage", "action", "fault")

_TOKENS = _counter("tokens", "Tokens in and out.", "stage")

_DOLLARS = _counter("dollars", "Spent on models with a known price.", "stage")


def count_stage(record: StageRecord) -> None:
    stage, usage = record.stage, record.usage
    _SECONDS.labels(stage).observe(record.seconds)
    _TOKENS.labels(stage).inc(usage.tokens)
    _DOLLARS.labels(stage).inc(usage.dollars)
    for call in record.calls:
        _CALLS.labels(stage, call.fault or "none").inc()
    for repair in record.repairs:
        _REPAIRS.labels(stage, repair.action, repair.fault).inc()


def count_run(run: Run) -> None:
    _RUNS.labels(run.status).inc()
    if run.error:
        _FAILURES.labels(run.error.stage or "none", run.error.kind).inc()


async def read_metrics(service: Service, caller: Caller) -> bytes:
    caller.require_operator()
    counts = await count_unfinished(service.database)
    for status in ("queued", "running", "awaiting_review"):
        _UNFINISHED.labels(status).set(counts.get(status, 0))
    return generate_latest(REGISTRY)


def serve_metrics(host: str, port: int) -> None:
    """Serve /metrics from a thread, for a worker that has no API."""
    try:
        start_http_server(port, host, REGISTRY)
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host}, port {port}: {error}.", remedy="Choose another port."
        ) from error


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "run_id": current_run.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)


def start_logging() -> None:
    level = os.environ.get("COPYDESK_LOG_LEVEL", "").strip().upper() or "INFO"
    if level not in logging.getLevelNamesMapping():
        raise BadSettings("COPYDESK_LOG_LEVEL is no level.", remedy="Use info, warning or error.")
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    # Libraries stay at warnings: below that, some log addresses and whole requests.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("copydesk").setLevel(level)
    logging.captureWarnings(True)
