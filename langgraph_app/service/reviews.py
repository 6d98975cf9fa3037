"""Reading and deciding a run's reviews."""

import asyncio
import time

from pydantic import ValidationError

from langgraph_app.article.review import decision_problem
from langgraph_app.core.errors import BadInput, Conflict, NotFound, explain
from langgraph_app.core.review import Decision
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import Service
from langgraph_app.storage import reviews
from langgraph_app.storage.reviews import Review as Review
from langgraph_app.storage.runs import Run, origin_of

_LOOK_AGAIN = "Look at the run again."


def decision_of(caller: Caller, **fields: object) -> Decision:
    try:
        return Decision.model_validate({**fields, "reviewer": caller.name})
    except ValidationError as error:
        raise BadInput(f"The decision is not valid. {explain(error)}.") from error


async def waiting(
    service: Service, caller: Caller, run_id: str, *, since: float | None = None
) -> Review:
    """With `since`, a `time.monotonic()`, only a review that was already waiting then."""
    run = await runs.get(service, caller, run_id)
    if run.review is None:
        raise Conflict(f"Run {run_id} is {run.status}, and awaits no review.")
    if since is not None:
        passed = time.monotonic() - since
        if (
            await reviews.age(service.database, run_id, run.review.number)
        ).total_seconds() < passed:
            raise Conflict("The text changed while this command started.", remedy=_LOOK_AGAIN)
    (review,) = await reviews.of_run(service.database, run_id, run.review.number)
    return review


async def history(service: Service, caller: Caller, run_id: str) -> list[Review]:
    await runs.get(service, caller, run_id)
    return await reviews.of_run(service.database, run_id)


async def _corrects_own_edit(
    service: Service, caller: Caller, run_id: str, decision: Decision
) -> bool:
    """A writer may make a version by hand, so they may correct one that the gate refused."""
    run = await runs.get(service, caller, run_id)
    if decision.action != "edit" or decision.vouch or decision.withdraw:
        return False
    revision = (await origin_of(service.database, run_id)).revision
    return bool(revision and revision.by_hand) and run.created_by == caller.name


async def decide(
    service: Service,
    caller: Caller,
    run_id: str,
    number: int,
    decision: Decision,
    *,
    for_workers: bool = False,
) -> Run:
    """Take the decision and queue the run. Of several on one review, all but one are refused."""
    if not await _corrects_own_edit(service, caller, run_id, decision):
        caller.require("reviewer")
    review = await waiting(service, caller, run_id)
    if (review.number, review.request.text_sha256) != (number, decision.text_sha256):
        raise Conflict("The decision is about another text than now waits.", remedy=_LOOK_AGAIN)
    decision = decision_of(caller, **dict(decision))
    if reason := decision_problem(review.request, decision):
        raise BadInput(reason, kind="bad_decision")
    if decision.changes_text:
        from langgraph_app.checks.manuscript import read_edit

        await asyncio.to_thread(read_edit, review.request, decision)
    if decision.action == "reject":
        await runs.check_models(service, await runs.get(service, caller, run_id))
    sources = None
    if decision.sources:
        from langgraph_app.service.sources import extend_snapshot

        origin = await origin_of(service.database, run_id)
        sources = await extend_snapshot(service, caller, origin, decision.sources)
    if not await reviews.decide(
        service.database, run_id, number, decision, sources=sources, for_workers=for_workers
    ):
        raise Conflict("Someone else decided this review first.", remedy=_LOOK_AGAIN)
    return await runs.queued(service, caller, run_id, for_workers)


async def get(service: Service, caller: Caller, run_id: str, number: int) -> Review:
    """One review, decided or not. Each holds the whole text and its evidence."""
    await runs.get(service, caller, run_id)
    for found in await reviews.of_run(service.database, run_id, number):
        return found
    raise NotFound("This run has no such review.", remedy="Open the run again.")


async def round_before(service: Service, caller: Caller, run_id: str, now: Review) -> Review | None:
    """The last review of the previous round. A resumed run can have several in one round."""
    for number in range(now.number - 1, 0, -1):
        earlier = await get(service, caller, run_id, number)
        if earlier.request.round < now.request.round:
            return earlier
    return None
