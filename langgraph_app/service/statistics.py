"""A workspace's figures over a period: outcomes, time and cost by stage, failures and repairs."""

from collections import Counter
from collections.abc import Iterator

from langgraph_app.core.types import Value
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import Service
from langgraph_app.storage import results
from langgraph_app.storage.results import FaultCount, Outcomes, TroubledStage
from langgraph_app.storage.results import StageStatistics as StageStatistics


async def outcomes(service: Service, caller: Caller, days: float) -> Outcomes:
    caller.require("writer")
    return await results.count_outcomes(service.database, caller.workspace, days)


async def troubles(service: Service, caller: Caller, days: float) -> list[FaultCount]:
    """How often each kind of fault failed a stage, or was repaired in it."""
    caller.require("writer")
    return await results.count_faults(service.database, caller.workspace, days)


async def by_stage(service: Service, caller: Caller, days: float = 30) -> list[StageStatistics]:
    caller.require("writer")
    return await results.statistics(service.database, caller.workspace, days)


class PromptFaults(Value):
    outcome: str
    """`failed`, or the repair that was made, such as `retry` or `cut`."""
    kind: str
    stage: str
    model: str
    prompt: str
    count: int = 0


async def count_faults(service: Service, caller: Caller, days: float) -> list[PromptFaults]:
    """Failures first, and the commonest first."""
    caller.require("writer")
    visits = await results.troubled(service.database, caller.workspace, days)
    counts = Counter(fault for visit in visits for fault in _faults(visit))
    faults = [fault.model_copy(update={"count": n}) for fault, n in counts.most_common()]
    return sorted(faults, key=lambda fault: fault.outcome != "failed")


def _faults(visit: TroubledStage) -> Iterator[PromptFaults]:
    stage = visit.record.stage
    calls = [call for call in visit.record.calls if call.kind == "model"]
    blamed = [call for call in calls if call.fault == visit.failure] or calls
    model, prompt = (blamed[0].target, blamed[0].prompt) if blamed else ("", "")
    if visit.failure:
        yield PromptFaults(
            outcome="failed", kind=visit.failure, stage=stage, model=model, prompt=prompt
        )
    for repair in visit.record.repairs:
        yield PromptFaults(
            outcome=repair.action,
            kind=repair.fault,
            stage=stage,
            model=repair.model or model,
            prompt=repair.prompt or prompt,
        )
