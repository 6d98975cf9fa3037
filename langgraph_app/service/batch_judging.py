"""Chooses among the candidates for one row."""

import dataclasses
from collections.abc import Sequence

from langgraph_app.agents.judge import Contest, judge
from langgraph_app.article.brief import Brief
from langgraph_app.core.errors import RunFailure
from langgraph_app.core.ports import MemoryJournal, Services
from langgraph_app.core.trail import Call, StageRecord
from langgraph_app.core.types import Value
from langgraph_app.graph.nodes import run_stages
from langgraph_app.service import results, reviews
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.results import StoredChoice
from langgraph_app.storage.runs import Run


class Choice(Value):
    index: int
    reason: str
    record: StageRecord


async def pick_best(texts: Sequence[str], brief: Brief, services: Services) -> Choice:
    contest = Contest(brief=brief, candidates=tuple(texts))
    changes = await run_stages([judge], contest, services)
    return Choice(index=changes["best"], reason=changes["reason"], record=changes["trail"][-1])


async def choose(
    service: Service, caller: Caller, brief: Brief, passed: Sequence[Run], earlier: Sequence[Call]
) -> StoredChoice:
    """`passed` have passed the gate. The judge is not asked when there is nothing to compare."""
    by_text: dict[str, str] = {}
    for run in passed:
        by_text.setdefault(await _text(service, caller, run), run.run_id)
    journal = MemoryJournal()
    run_id: str | None = passed[0].run_id
    if len(passed) == 1:
        reason = "It was the only candidate to pass the gate."
    elif len(by_text) == 1:
        reason = "The candidates that passed the gate were the same, word for word."
    else:
        services = service.toolkit.services(passed[0].run_id, brief.tier, {})
        try:
            best = await pick_best(
                list(by_text), brief, dataclasses.replace(services, journal=journal)
            )
            run_id, reason = list(by_text.values())[best.index], best.reason
        except RunFailure as error:
            run_id, reason = None, f"The judge made no choice. {error}"
    return StoredChoice(
        run_id=run_id,
        reason=reason,
        among=tuple(run.run_id for run in passed),
        calls=(*earlier, *(recorded.call for recorded in journal.calls.values())),
    )


async def _text(service: Service, caller: Caller, run: Run) -> str:
    if run.status == "awaiting_review":
        return (await reviews.waiting(service, caller, run.run_id)).request.text
    return (await results.publication(service, caller, run.run_id)).text
