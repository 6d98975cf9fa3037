"""Best-of-N, for batches. It runs after the candidates' own graphs have finished."""

from collections.abc import Sequence

from langgraph_app.agents.judge import Contest, judge
from langgraph_app.article.brief import Brief
from langgraph_app.core.ports import Services
from langgraph_app.core.trail import StageRecord
from langgraph_app.core.types import Value
from langgraph_app.graph.nodes import run_stages


class Choice(Value):
    index: int
    reason: str
    record: StageRecord


async def pick_best(texts: Sequence[str], brief: Brief, services: Services) -> Choice:
    contest = Contest(brief=brief, candidates=tuple(texts))
    changes = await run_stages([judge], contest, services)
    return Choice(index=changes["best"], reason=changes["reason"], record=changes["trail"][-1])
