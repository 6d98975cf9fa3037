"""Runs one stage under its contract. It never changes content."""

import asyncio
import inspect
import random
import time
from collections.abc import Awaitable
from typing import Any

from langgraph_app.core import errors
from langgraph_app.core.agent_contracts import Stage, lookup, type_name
from langgraph_app.core.budget import Clock
from langgraph_app.core.ports import Services
from langgraph_app.core.scope import CURRENT, POLL_SECONDS, Ports, Scope, StateView, VisitContext
from langgraph_app.core.trail import (
    Repair,
    StageFailedEvent,
    StageFinishedEvent,
    StageStartedEvent,
)

SMALL_MODEL_TIME_FACTOR = 30
"""Contracts state time for a hosted model. On a CPU, sections take turns and tokens come slowly."""
_GRACE_SECONDS = 0.5
_IN_FLIGHT_SECONDS = 5
_SAVING_SECONDS = 30


async def run_with_contract(
    stage: Stage, state: Any, services: Services | None = None, context: VisitContext | None = None
) -> dict[str, Any]:
    """Run `stage` on a state, and return only what it changed, with the longer trail.

    Interrupts and cancellation pass through untouched.
    """
    services = services or Services()
    context = context or VisitContext(
        ledger=services.new_ledger(), trail=tuple(lookup(state, "trail") or ())
    )
    name = stage.contract.name
    scope = Scope(stage.contract, state, services, context)
    services.emit(StageStartedEvent(stage=name))
    try:
        _check_entry(scope)
        if stage.contract.role and services.models:
            await services.models.prepare(stage.contract.role)
        await _run_until_deadline(stage, scope)
        _check_exit(scope)
    except Exception as error:
        if _is_interrupt(error):
            raise
        context.ledger.failed, text = True, f"{name} raised {errors.kind_of(error)}."
        if isinstance(error, errors.CopydeskError):
            error.stage, text = error.stage or name, str(error)
        services.emit(StageFailedEvent(stage=name, text=text, record=scope.record()))
        raise
    record = scope.record()
    services.emit(StageFinishedEvent(stage=name, record=record))
    abandoned = context.ledger.abandoned(context.trail, context.step)
    return {**scope.update(), "trail": (*context.trail, *abandoned, record)}


def _is_interrupt(error: Exception) -> bool:
    """Known by name, since this layer does not import LangGraph."""
    return any(kind.__name__ == "GraphBubbleUp" for kind in type(error).__mro__)


def _check_entry(scope: Scope) -> None:
    contract, visit = scope.contract, scope.visit
    if visit.violation:
        raise visit.violation
    if contract.max_visits is not None and visit.key.number > contract.max_visits:
        scope.violate(
            errors.VisitCeiling(
                f"{contract.name} may run {contract.max_visits} time(s) in one thread, "
                f"and this is visit {visit.key.number}.",
                remedy="Start a new run, with a thread id of its own.",
            )
        )
    for path, kind in contract.inputs.items():
        value = scope.input(path)
        if value is None and (path in contract.requires or path in contract.receives):
            scope.violate(
                errors.MissingInput(
                    f"{contract.name} requires {path} ({type_name(kind)}), and it was missing."
                )
            )
        if value is not None and type(value) is not kind:
            scope.checked(path, kind, value)


def _time_allowed(scope: Scope) -> tuple[float, str]:
    """The seconds that this attempt at the visit may take, and the budget that says so."""
    contract, services = scope.contract, scope.services
    limits = [(float("inf"), "")]
    if seconds := scope.budget.seconds:
        chosen = services.budgets.stages.get(contract.name)
        if Ports(scope).small_model and not (chosen and chosen.seconds):
            seconds *= SMALL_MODEL_TIME_FACTOR
        limits.append((seconds, f"The stage's budget is {seconds:g} seconds"))
    if seconds := services.budgets.run.seconds:
        left = seconds - scope.context.ledger.seconds
        limits.append((left, f"The run's budget is {seconds:g} seconds"))
    return min(limits)


async def _run_until_deadline(stage: Stage, scope: Scope) -> None:
    seconds, budget = _time_allowed(scope)
    overrun = errors.TimeBudgetExceeded(f"{budget}, and {scope.contract.name} ran past it.")
    if seconds <= 0:
        scope.violate(overrun)
    scope.clock = clock = Clock(seconds)
    # A task of its own, so that a stage which swallows cancellation cannot hold up the run.
    task = asyncio.create_task(_with_retries(stage, scope))
    try:
        while not task.done() and clock.left > 0:
            await asyncio.wait([task], timeout=max(clock.left, POLL_SECONDS) if budget else None)
        late = not task.done() or clock.left < 0
    finally:
        await _despite_cancellation(_close(scope, task))
    if late:
        scope.violate(overrun)
    if scope.visit.violation:
        raise scope.visit.violation
    task.result()


async def _with_retries(stage: Stage, scope: Scope) -> None:
    CURRENT.set(scope)
    retry, attempt = scope.contract.retry, 1
    while True:
        try:
            return await scope.context.receive(scope, _execute(stage, scope))
        except Exception as error:
            final = scope.visit.violation or _is_interrupt(error)
            if final or not retry or attempt >= retry.attempts or not retry.covers(error):
                raise
            wait = retry.backoff_seconds * 2 ** (attempt - 1) * random.uniform(1, 1.5)
            if time.monotonic() + wait > scope.deadline:
                raise
            scope.repairs.append(Repair(action="retry", fault=errors.kind_of(error)))
            scope.changes.clear()
        await asyncio.sleep(wait)
        attempt += 1


async def _execute(stage: Stage, scope: Scope) -> Any:
    work, arguments = stage.execute, (StateView(scope), Ports(scope))
    if inspect.iscoroutinefunction(work):
        return await work(*arguments)
    result = await asyncio.to_thread(work, *arguments)
    return await result if inspect.isawaitable(result) else result


async def _close(scope: Scope, task: asyncio.Task[None]) -> None:
    """End the visit, however it went, with all that it spent on the ledger."""
    scope.closed = True
    if task.done() or scope.context.ledger.failed:
        # Calls in flight are paid for, so they may finish after a failure in any branch.
        until = min(scope.deadline, time.monotonic() + _IN_FLIGHT_SECONDS)
        while scope.visit.account.reserved and time.monotonic() < until:  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
    if task.cancel():
        await asyncio.wait([task], timeout=_GRACE_SECONDS)
    if task.done() and not task.cancelled():
        task.exception()  # Marks it as seen, for when a violation is raised in its place.
    for record_as_cancelled in list(scope.unreported.values()):
        record_as_cancelled()
    scope.enter(seconds=scope.clock.elapsed)
    await asyncio.wait_for(asyncio.gather(*map(asyncio.wrap_future, scope.saving)), _SAVING_SECONDS)


async def _despite_cancellation(work: Awaitable[None]) -> None:
    """LangGraph cancels a branch more than once. The cancellation is raised when `work` is done."""
    task, cancellation = asyncio.ensure_future(work), None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancellation = error
    task.result()
    if cancellation:
        raise cancellation


def _check_exit(scope: Scope) -> None:
    scope.check_unchanged()
    if excess := scope.excess():
        scope.violate(excess)
    for path, kind in scope.contract.writes.items():
        if path not in scope.changes:
            scope.violate(
                errors.MissingReceipt(
                    f"{scope.contract.name} must write {path} ({type_name(kind)}), and wrote "
                    f"{', '.join(scope.changes) or 'nothing'}. An older value does not count."
                )
            )
