"""A pipeline's stages, each marked by what a run has done there."""

from dataclasses import dataclass
from typing import Literal

from langgraph_app.service.executor import graph_of
from langgraph_app.service.runs import Run

State = Literal["done", "current", "failed", "skipped", "ahead"]


@dataclass(frozen=True)
class Step:
    stage: str
    state: State
    visits: int


def stages_of(pipeline: str) -> list[str]:
    return [name for name in graph_of(pipeline).nodes if not name.startswith("__")]


def steps_of(run: Run, under_way: str = "") -> list[Step]:
    stages = stages_of(run.pipeline)
    failed = run.error.stage if run.error else None
    # A team's own stages run just before the gate.
    own = [stage for stage in dict.fromkeys((*run.route, failed)) if stage and stage not in stages]
    gate = stages.index("quality_gate")
    stages[gate:gate] = own
    current = under_way if run.status == "running" else None
    reached = [n for n, stage in enumerate(stages) if stage in (*run.route, current, failed)]

    def state(position: int, stage: str) -> State:
        if stage in (failed, current):
            return "failed" if stage == failed else "current"
        if stage in run.route:
            return "done"
        return "skipped" if position < max(reached, default=0) else "ahead"

    return [Step(stage, state(n, stage), run.route.count(stage)) for n, stage in enumerate(stages)]
