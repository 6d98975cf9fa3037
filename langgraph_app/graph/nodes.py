"""Turns stages into LangGraph nodes. This is the one caller of `run_with_contract`."""

import dataclasses
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.graph import StateGraph
from langgraph.types import StreamWriter, interrupt

from langgraph_app.core.agent_contracts import Contract, Stage
from langgraph_app.core.errors import InvalidGraph, UndeclaredNextStep
from langgraph_app.core.events import Event
from langgraph_app.core.ports import Services
from langgraph_app.core.review import Decision, ReviewRequest
from langgraph_app.core.runner import run_with_contract
from langgraph_app.core.tools import REVIEWER

Provide = Callable[[Any, RunnableConfig], Awaitable[Services]]
"""Gives the services of the run that a state and config belong to. Awaited before each node."""
Router = Callable[[Any], str]


async def no_services(state: Any, config: RunnableConfig) -> Services:
    return Services()


async def run_stages(stages: Sequence[Stage], state: Any, services: Services) -> dict[str, Any]:
    """Run stages one after another, each under its own contract, and return all their changes."""
    changes: dict[str, Any] = {}
    for stage in stages:
        current = dataclasses.replace(state, **changes) if changes else state
        changes |= await run_with_contract(stage, current, services)
    return changes


class ContractNode:
    def __init__(self, stages: Sequence[Stage], provide: Provide) -> None:
        self.stages = stages
        """Any helpers, then the stage that the node is named for."""
        self._provide = provide

    async def __call__(
        self, state: Any, config: RunnableConfig, writer: StreamWriter
    ) -> dict[str, Any]:
        given = await self._provide(state, config)

        def emit(event: Event) -> None:
            given.emit(event)
            writer(event)

        tools = {REVIEWER.name: _ask_reviewer, **given.tools}
        return await run_stages(
            self.stages, state, dataclasses.replace(given, emit=emit, tools=tools)
        )


def _ask_reviewer(request: ReviewRequest) -> Decision:
    return interrupt(request.model_dump(mode="json"), response_schema=Decision)


def add_stage(
    builder: StateGraph[Any, Any, Any, Any],
    stage: Stage,
    *,
    route: Router | None = None,
    helpers: Sequence[Stage] = (),
    provide: Provide = no_services,
) -> None:
    """Add a stage's node, and an edge to each of its next steps. `route` chooses among several."""
    contract = stage.contract
    node = ContractNode((*helpers, stage), provide)
    builder.add_node(contract.name, node, input_schema=builder.state_schema)
    if route:
        guarded = _guarded(route, contract)
        builder.add_conditional_edges(contract.name, guarded, list(contract.next_steps))
    elif len(contract.next_steps) == 1:
        builder.add_edge(contract.name, contract.next_steps[0])
    else:
        raise InvalidGraph(
            f"{contract.name} declares {len(contract.next_steps)} next steps, and has no router.",
            remedy="Pass route= to add_stage.",
        )


def _guarded(route: Router, contract: Contract) -> Callable[[Any], Awaitable[str]]:
    async def next_step(state: Any) -> str:
        step = route(state)
        if step not in contract.next_steps:
            raise UndeclaredNextStep(
                f"{contract.name} may go to {', '.join(contract.next_steps)}, and chose {step}.",
                stage=contract.name,
            )
        return step

    return next_step
