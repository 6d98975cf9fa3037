"""Prometheus metrics of this process's worker."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
    start_http_server,
)

from langgraph_app.core.errors import BadInput
from langgraph_app.core.trail import StageRecord
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.runs import Run, count_unfinished

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)


def _counter(name: str, meaning: str, *labels: str) -> Counter:
    return Counter(f"copydesk_{name}", meaning, labels, registry=REGISTRY)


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


async def report(service: Service, caller: Caller) -> bytes:
    caller.require_operator()
    counts = await count_unfinished(service.database)
    for status in ("queued", "running", "awaiting_review"):
        _UNFINISHED.labels(status).set(counts.get(status, 0))
    return generate_latest(REGISTRY)


def serve(host: str, port: int) -> None:
    """From a thread, for a worker that has no API."""
    try:
        start_http_server(port, host, REGISTRY)
    except OSError as error:
        raise BadInput(
            f"Cannot listen on {host}, port {port}: {error}.", remedy="Choose another port."
        ) from error
