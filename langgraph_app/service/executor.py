"""Executes a run under a lease, until it ends or awaits review. Commands and workers use it."""

import asyncio
import dataclasses
import logging
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot

from langgraph_app.article.review import ReviewRequest
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.core.errors import CopydeskError, RunFailure
from langgraph_app.core.ports import Services
from langgraph_app.core.trail import Event, StageRecord, route_of
from langgraph_app.core.types import clean_text, one_line, sha256
from langgraph_app.delivery.release.settings import NotifySettings
from langgraph_app.graph.builder import Graph
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.extensions import NO_EXTENSIONS, Extensions
from langgraph_app.service.results import (
    UnreadableState,
    reading_state,
    state_from,
    state_json,
    stored_state,
)
from langgraph_app.service.sources import load_snapshot
from langgraph_app.service.wiring import RunState, Service, pipeline_named
from langgraph_app.storage import results, reviews
from langgraph_app.storage.checkpoints import FencedSaver, PostgresJournal
from langgraph_app.storage.database import DatabaseUnavailable, Statement
from langgraph_app.storage.leases import Lease, LeaseLost, claim
from langgraph_app.storage.runs import (
    Failure,
    Origin,
    Run,
    append_events_sql,
    count_stops,
    events_after,
    find,
    last_event_id,
    origin_of,
)

Watch = Callable[[Event], None]
"""Sees each event as it happens, perhaps in another thread."""
_BATCH_SECONDS = 0.5
_QUIET_SECONDS = 1.0
"""The longest between two writes, and so the longest that a cancelled run goes on."""
_logger = logging.getLogger("copydesk.runs")
_MAX_TAKEOVERS = 20
_SERVICES_KEY = "copydesk_services"


class Reporter:
    """Stores a run's events and totals in batches. Each write also renews the lease."""

    def __init__(self, lease: Lease, journal: PostgresJournal, watch: Watch | None) -> None:
        self.trail: list[StageRecord] | None = None
        """Every visit so far, once the checkpoint has been read."""
        self.failed: StageRecord | None = None
        self._lease = lease
        self._journal = journal
        self._watch = watch
        self._pending: dict[str, Event] = {}
        self._stops = 0
        self._seen: Counter[str] = Counter()
        self._lock = threading.Lock()

    async def begin(self, trail: Sequence[StageRecord]) -> None:
        self.trail = list(trail)
        self._stops = await count_stops(self._lease.database, self._lease.run_id)

    def emit(self, event: Event) -> None:
        event = event.model_copy(update={"text": clean_text(event.text)})
        with self._lock:
            if event.kind == "draft_text":
                self._pending = {
                    k: old for k, old in self._pending.items() if not _outdated(old, event)
                }
            self._pending[self._key(event)] = event
            if event.record and self.trail is not None:
                self.trail.append(event.record)
            if event.kind == "stage_failed":
                self.failed = event.record
        if self._watch:
            self._watch(event)

    def _key(self, event: Event) -> str:
        """Stable when an interrupted visit is repeated, so that its events are stored once."""
        if event.kind == "draft_text":
            return uuid.uuid4().hex
        visit = sum(record.stage == event.stage for record in self.trail or ())
        identity = f"{self._stops} {visit} {event.kind} {event.stage} {event.section} {event.text}"
        self._seen[identity] += 1
        return sha256(f"{self._seen[identity]} {identity}")[:32]

    async def write(self, *statements: Statement) -> None:
        """Commit them with the pending events, so that no checkpoint is ahead of its events."""
        with self._lock:
            sent = dict(self._pending)
        await self._lease.write_with_retry(
            *append_events_sql(self._lease.run_id, sent), *statements
        )
        with self._lock:
            self._pending = {key: event for key, event in self._pending.items() if key not in sent}

    def statements(self) -> list[Statement]:
        """The SQL that stores the pending events and the totals, and renews the lease."""
        with self._lock:
            return [*append_events_sql(self._lease.run_id, self._pending), *self._totals()]

    def _totals(self) -> list[Statement]:
        if (trail := self.trail) is None:
            return [self._lease.renew_sql()]
        seconds = round(sum(record.seconds for record in trail), 3)
        totals = self._lease.save_totals_sql(route_of(trail), self._journal.spent(), seconds)
        return [self._lease.renew_sql(), totals]

    async def keep_reporting(self, done: asyncio.Future[Any]) -> None:
        """Report until `done` completes. Raises `LeaseLost` once the run is no longer ours."""
        written = time.monotonic()
        quiet = min(_QUIET_SECONDS, self._lease.seconds / 3)
        while not (await asyncio.wait([done], timeout=min(_BATCH_SECONDS, quiet)))[0]:
            if self._pending or time.monotonic() - written >= quiet:
                await self.write(*self._totals())
                written = time.monotonic()


def _outdated(old: Event, draft: Event) -> bool:
    """A draft event has the section's whole text so far, so it replaces the earlier ones."""
    return (old.kind, old.stage, old.section) == (draft.kind, draft.stage, draft.section)


async def finish(service: Service, caller: Caller, run_id: str, watch: Watch | None = None) -> Run:
    """Execute a run until it ends or awaits review, or follow the process that has it."""
    seen = await last_event_id(service.database, (await runs.get(service, caller, run_id)).run_id)
    while (run := await runs.get(service, caller, run_id)).active:
        if await execute(service, run_id, watch):
            continue
        for number, event in await events_after(service.database, run_id, seen):
            seen = number
            if watch:
                watch(event)
        await asyncio.sleep(runs.POLL_SECONDS)
    return run


async def execute(service: Service, run_id: str, watch: Watch | None = None) -> Run | None:
    """The run as this process left it, or None if another process has it or has taken it."""
    lease = await _claim(service, run_id)
    if lease is None:
        return None
    try:
        await _Execution(service, lease, watch).run()
    except LeaseLost:
        _logger.info("The run was cancelled or taken over.")
        return None
    run = await find(service.database, run_id)
    if run:
        await notify(service.settings.notify, run)
    return run


async def _claim(service: Service, run_id: str) -> Lease | None:
    seconds = service.settings.service.lease_seconds
    claiming = asyncio.ensure_future(claim(service.database, run_id, seconds))
    try:
        return await asyncio.shield(claiming)
    except asyncio.CancelledError:
        if lease := await claiming:
            await _release(lease)
        raise


async def _release(lease: Lease, *last: Statement) -> None:
    """Let the next process start at once. If this fails, the lease runs out by itself."""
    with suppress(LeaseLost, DatabaseUnavailable, TimeoutError):
        async with asyncio.timeout(lease.seconds):
            await lease.write(*last, lease.finish_sql("queued"))


@cache
def graph_of(pipeline: str, extensions: Extensions = NO_EXTENSIONS) -> Graph:
    """Built once a process. Each run adds its own checkpointer, and passes services in config."""

    async def provide(state: object, config: RunnableConfig) -> Services:
        services: Services = config["configurable"][_SERVICES_KEY]
        return services

    return pipeline_named(pipeline).build(provide, extensions)


class _Execution:
    """One process's turn at a run, from claiming its lease to recording where it stopped."""

    def __init__(self, service: Service, lease: Lease, watch: Watch | None) -> None:
        self.service = service
        self.lease = lease
        self.journal = PostgresJournal(lease)
        self.reporter = Reporter(lease, self.journal, watch)
        self.config: RunnableConfig = {
            "configurable": {"thread_id": lease.run_id},
            "recursion_limit": 500,
        }

    async def run(self) -> None:
        work = asyncio.ensure_future(self._outcome())
        try:
            await self.reporter.keep_reporting(work)
            await self.lease.write_with_retry(*self.reporter.statements(), *work.result())
        except (asyncio.CancelledError, DatabaseUnavailable):
            await _stop(work)
            await _release(self.lease, *self.reporter.statements())
            raise
        except LeaseLost:
            await _stop(work)
            trail = self.reporter.trail
            done = [record for record in trail or () if record is not self.reporter.failed]
            spent = None if trail is None else self.journal.spent()
            await results.save_stopped(self.service.database, self.lease.run_id, done, spent)
            raise
        finally:
            await _stop(work)

    async def _outcome(self) -> list[Statement]:
        """Run the graph, and return the SQL that records where it stopped."""
        WORKSPACE.set(self.lease.workspace)
        try:
            await self._open()
            await self._advance()
            return await self._success()
        except (LeaseLost, DatabaseUnavailable):
            raise
        except CopydeskError as error:
            return await self._failure(error)
        except Exception as error:
            # A fault in our own code must end the run too, or workers would retry it for ever.
            _logger.exception("A run met an unexpected error.")
            return await self._failure(
                RunFailure(
                    f"Copydesk met an unexpected {type(error).__name__}.",
                    remedy="The log has the details. Resume the run once the cause is mended.",
                    kind="internal_error",
                    detail=repr(error),
                )
            )

    async def _open(self) -> None:
        await self.journal.load()
        self.origin: Origin = await origin_of(self.service.database, self.lease.run_id)
        self.brief = runs.brief_of(self.origin)
        self.pipeline = pipeline_named(self.origin.pipeline)
        saver = FencedSaver(self.lease, self.pipeline.state_type, self.reporter.write)
        graph = graph_of(self.origin.pipeline, self.service.extensions)
        self.graph = graph.copy({"checkpointer": saver})

    async def _snapshot(self) -> tuple[StateSnapshot, RunState | None]:
        with reading_state():
            snapshot = await self.graph.aget_state(self.config)
        return snapshot, state_from(self.pipeline, snapshot.values) if snapshot.values else None

    async def _advance(self) -> None:
        snapshot, state = await self._snapshot()
        await self.reporter.begin(trail := state.trail if state else ())
        if self.lease.takeovers > _MAX_TAKEOVERS:
            raise RunFailure(
                f"The run's process died {_MAX_TAKEOVERS} times in a row.",
                remedy="See whether it runs out of memory, then resume it.",
                kind="crash_loop",
            )
        load_sources = partial(load_snapshot, self.service.database, self.origin.sources)
        tools = self.pipeline.tools(self.service, self.brief, load_sources)
        tier = self.pipeline.tier(self.brief)
        self.config["configurable"][_SERVICES_KEY] = dataclasses.replace(
            self.service.services(self.lease.run_id, tier, tools),
            journal=self.journal,
            emit=self.reporter.emit,
            carried=self.journal.set_aside(),
            prepaid=self.journal.beyond(trail),
        )
        await self.graph.ainvoke(await self._input(snapshot), self.config, durability="sync")

    async def _input(self, snapshot: StateSnapshot) -> Any:
        if snapshot.created_at is not None:
            # By the interrupt's id, so that a decision sent again never answers a later review.
            answers = await reviews.answers(self.service.database, self.lease.run_id)
            asked = {interrupt.id for interrupt in snapshot.interrupts}
            return Command(resume=answers) if asked & answers.keys() else None
        if revision := self.origin.revision:
            parent = await stored_state(self.service, revision.parent_run, self.origin.pipeline)
            assert parent
            await self.pipeline.seed_revision(self.graph, self.config, parent, revision)
            return None
        return {"brief": self.brief}

    async def _success(self) -> list[Statement]:
        snapshot, state = await self._snapshot()
        if snapshot.interrupts:
            if (stage := snapshot.tasks[0].name) != "human_review":
                raise RunFailure(
                    f"{stage} paused the run, and here only a review can be answered.",
                    remedy="Have it give a finding instead, or run the graph in your own program.",
                    stage=stage,
                )
            asked = snapshot.interrupts[0]
            request = ReviewRequest.model_validate(asked.value)
            opening = reviews.open_review_sql(self.lease.run_id, asked.id, request)
            return [
                *self._result_statements(state),
                opening,
                self.lease.finish_sql("awaiting_review"),
            ]
        if state is None or state.publication is None:
            raise UnreadableState("The run stopped at a step that this version does not know.")
        return [*self._result_statements(state), self.lease.finish_sql("published")]

    async def _failure(self, error: CopydeskError) -> list[Statement]:
        statements = []
        if self.reporter.trail is not None:
            with suppress(UnreadableState):  # The failure itself is what must be recorded.
                statements += self._result_statements((await self._snapshot())[1])
        if record := self.reporter.failed:
            statements += [results.record_stage_sql(self.lease.run_id, record, failure=error.kind)]
        message = clean_text(str(error))
        failure = Failure(kind=error.kind, stage=error.stage or None, message=message)
        return [*statements, self.lease.finish_sql("failed", failure, clean_text(error.detail))]

    def _result_statements(self, state: RunState | None) -> list[Statement]:
        if state is None:
            return []
        run_id = self.lease.run_id
        return [
            results.save_result_sql(run_id, state_json(state), state.publication),
            *(results.record_stage_sql(run_id, r, position=n) for n, r in enumerate(state.trail)),
            self.journal.mark_in_trail_sql(state.trail),
            self.lease.save_title_sql(one_line(self.pipeline.title(self.brief, state))),
        ]


async def _stop(work: asyncio.Future[Any]) -> None:
    work.cancel()
    await asyncio.gather(work, return_exceptions=True)


async def notify(settings: NotifySettings | None, run: Run) -> None:
    """Tell operators by webhook. A failed delivery is logged, and never fails the run."""
    if settings is None or run.status not in settings.events:
        return
    from langgraph_app.delivery.release.webhook import send_message

    # No title and no error message: both can quote a brief or a source.
    data: dict[str, object] = {
        "run_id": run.run_id,
        "workspace": run.workspace,
        "status": run.status,
        "version": run.version,
        "error": {"kind": run.error.kind, "stage": run.error.stage} if run.error else None,
    }
    message_id, now = f"msg_{uuid.uuid4().hex}", datetime.now(UTC)
    try:
        await send_message(settings, message_id, f"run.{run.status}", now, data)
    except CopydeskError as error:
        _logger.warning("The notice about run %s was not delivered. %s", run.run_id, error.cause)
