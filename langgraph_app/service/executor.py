"""Takes a run as far as it can go. A command and a worker do it in the same way."""

import asyncio
import dataclasses
import logging
from contextlib import suppress
from functools import cache
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.types import Command, StateSnapshot

from langgraph_app.article.review import ReviewRequest
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.core.errors import CopydeskError, RunFailure
from langgraph_app.core.ports import Services
from langgraph_app.core.types import clean_text, one_line
from langgraph_app.graph.builder import Graph
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.extensions import NO_EXTENSIONS, Extensions
from langgraph_app.service.notifying import notify
from langgraph_app.service.pipelines import PIPELINES
from langgraph_app.service.progress import Progress, Watch
from langgraph_app.service.states import (
    UnreadableState,
    reading_state,
    state_from,
    state_json,
    stored_state,
)
from langgraph_app.storage import results, reviews
from langgraph_app.storage.checkpoints import FencedSaver, PostgresJournal
from langgraph_app.storage.database import DatabaseUnavailable, Statement
from langgraph_app.storage.leases import Lease, LeaseLost, claim
from langgraph_app.storage.runs import (
    Failure,
    Origin,
    Run,
    events_after,
    find,
    last_event_id,
    origin_of,
)

_logger = logging.getLogger("copydesk.runs")
_MAX_TAKEOVERS = 20
_SERVICES = "copydesk_services"


async def finish(service: Service, caller: Caller, run_id: str, watch: Watch | None = None) -> Run:
    """Drive a run here until it ends or awaits review. While another process has it, follow."""
    seen = await last_event_id(service.database, (await runs.get(service, caller, run_id)).run_id)
    while (run := await runs.get(service, caller, run_id)).active:
        if await drive(service, run_id, watch):
            continue
        for number, event in await events_after(service.database, run_id, seen):
            seen = number
            if watch:
                watch(event)
        await asyncio.sleep(runs.POLL_SECONDS)
    return run


async def drive(service: Service, run_id: str, watch: Watch | None = None) -> Run | None:
    """The run as this process left it, or None if another process has it or has taken it."""
    lease = await _claim(service, run_id)
    if lease is None:
        return None
    try:
        await _Drive(service, lease, watch).run()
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
            await _hand_back(lease)
        raise


async def _hand_back(lease: Lease, *last: Statement) -> None:
    """Let the next process start at once. If this fails, the lease runs out by itself."""
    with suppress(LeaseLost, DatabaseUnavailable, TimeoutError):
        async with asyncio.timeout(lease.seconds):
            await lease.write(*last, lease.finish_sql("queued"))


@cache
def graph_of(pipeline: str, extensions: Extensions = NO_EXTENSIONS) -> Graph:
    """Built once. Each run brings its own saver, and its services in its config."""

    async def provide(state: Any, config: RunnableConfig) -> Services:
        services: Services = config["configurable"][_SERVICES]
        return services

    return PIPELINES[pipeline].build(provide, extensions)


class _Drive:
    def __init__(self, service: Service, lease: Lease, watch: Watch | None) -> None:
        self.service = service
        self.lease = lease
        self.journal = PostgresJournal(lease)
        self.progress = Progress(lease, self.journal, watch)
        self.config: RunnableConfig = {
            "configurable": {"thread_id": lease.run_id},
            "recursion_limit": 500,
        }

    async def run(self) -> None:
        work = asyncio.ensure_future(self._outcome())
        try:
            await self.progress.keep_reporting(work)
            await self.lease.write_with_retry(*self.progress.statements(), *work.result())
        except (asyncio.CancelledError, DatabaseUnavailable):
            await _stop(work)
            await _hand_back(self.lease, *self.progress.statements())
            raise
        except LeaseLost:
            await _stop(work)
            if (trail := self.progress.trail) is not None:
                done = [record for record in trail if record is not self.progress.failed]
                await results.save_stopped(
                    self.service.database, self.lease.run_id, done, self.journal.spent()
                )
            raise
        finally:
            await _stop(work)

    async def _outcome(self) -> list[Statement]:
        """Run the graph, and say how to record where it stopped."""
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
        self.request = runs.request_of(self.origin)
        self.pipeline = PIPELINES[self.origin.pipeline]
        saver = FencedSaver(self.lease, self.pipeline.state, self.progress.write)
        graph = graph_of(self.origin.pipeline, self.service.toolkit.extensions)
        self.graph = graph.copy({"checkpointer": saver})

    async def _snapshot(self) -> tuple[StateSnapshot, Any | None]:
        with reading_state():
            snapshot = await self.graph.aget_state(self.config)
        return snapshot, state_from(self.pipeline, snapshot.values) if snapshot.values else None

    async def _advance(self) -> None:
        snapshot, state = await self._snapshot()
        await self.progress.begin(trail := state.trail if state else ())
        if self.lease.takeovers > _MAX_TAKEOVERS:
            raise RunFailure(
                f"The run's process died {_MAX_TAKEOVERS} times in a row.",
                remedy="See whether it runs out of memory, then resume it.",
                kind="crash_loop",
            )
        tools = self.pipeline.tools(self.service, self.request, self.origin.sources)
        tier = self.pipeline.tier(self.request)
        self.config["configurable"][_SERVICES] = dataclasses.replace(
            self.service.toolkit.services(self.lease.run_id, tier, tools),
            journal=self.journal,
            emit=self.progress.emit,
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
            parent = await find(self.service.database, revision.parent_run)
            state = parent and await stored_state(self.service, parent)
            await self.pipeline.seed_revision(self.graph, self.config, state, revision)
            return None
        return {self.pipeline.field: self.request}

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
            return [*self._keeping(state), opening, self.lease.finish_sql("awaiting_review")]
        if state is None or state.publication is None:
            raise UnreadableState("The run stopped at a step that this version does not know.")
        return [*self._keeping(state), self.lease.finish_sql("published")]

    async def _failure(self, error: CopydeskError) -> list[Statement]:
        statements = []
        if self.progress.trail is not None:
            with suppress(UnreadableState):  # The failure itself is what must be recorded.
                statements += self._keeping((await self._snapshot())[1])
        if record := self.progress.failed:
            statements += [results.record_stage_sql(self.lease.run_id, record, failure=error.kind)]
        message = clean_text(str(error))
        failure = Failure(kind=error.kind, stage=error.stage or None, message=message)
        return [*statements, self.lease.finish_sql("failed", failure, clean_text(error.detail))]

    def _keeping(self, state: Any | None) -> list[Statement]:
        if state is None:
            return []
        run_id = self.lease.run_id
        return [
            results.save_result_sql(run_id, state_json(state), state.publication),
            *(results.record_stage_sql(run_id, r, position=n) for n, r in enumerate(state.trail)),
            self.journal.mark_in_trail_sql(state.trail),
            self.lease.save_title_sql(one_line(self.pipeline.title(self.request, state))),
        ]


async def _stop(work: asyncio.Future[Any]) -> None:
    work.cancel()
    await asyncio.gather(work, return_exceptions=True)
