"""Counts failures and repairs, to show which stage, model or prompt needs work."""

from collections import Counter
from collections.abc import Iterator

from langgraph_app.core.types import Value
from langgraph_app.service import results
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.results import TroubledStage


class Trouble(Value):
    outcome: str
    """`failed`, or the repair that was made, such as `retry` or `cut`."""
    kind: str
    stage: str
    model: str
    prompt: str
    count: int = 0


async def count_troubles(service: Service, caller: Caller, days: float) -> list[Trouble]:
    """Failures first, and the commonest first."""
    visits = await results.troubled_stages(service, caller, days)
    counts = Counter(trouble for visit in visits for trouble in _troubles(visit))
    troubles = [trouble.model_copy(update={"count": n}) for trouble, n in counts.most_common()]
    return sorted(troubles, key=lambda trouble: trouble.outcome != "failed")


def _troubles(visit: TroubledStage) -> Iterator[Trouble]:
    stage = visit.record.stage
    calls = [call for call in visit.record.calls if call.kind == "model"]
    blamed = [call for call in calls if call.fault == visit.failure] or calls
    model, prompt = (blamed[0].target, blamed[0].prompt) if blamed else ("", "")
    if visit.failure:
        yield Trouble(outcome="failed", kind=visit.failure, stage=stage, model=model, prompt=prompt)
    for repair in visit.record.repairs:
        yield Trouble(
            outcome=repair.action,
            kind=repair.fault,
            stage=stage,
            model=repair.model or model,
            prompt=repair.prompt or prompt,
        )
