"""Turns stages into LangGraph nodes. This is the one caller of `run_with_contract`."""

import copy
import dataclasses
import uuid
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.channels import BinaryOperatorAggregate
from langgraph.config import get_stream_writer
from langgraph.errors import ParentCommand
from langgraph.graph import END, StateGraph
from langgraph.runtime import get_runtime
from langgraph.types import Command, Overwrite, Send, interrupt

from langgraph_app.article.review import REVIEWER, ReviewRequest
from langgraph_app.core.agent_contracts import (
    Contract,
    Stage,
    fields_of,
    fingerprint,
    fits,
    is_covered,
    leads_to,
    lookup,
    with_path,
)
from langgraph_app.core.budget import Budget
from langgraph_app.core.concurrency import run_blocking
from langgraph_app.core.errors import InvalidGraph, UndeclaredNextStep, WrongType
from langgraph_app.core.ports import Services
from langgraph_app.core.review import Decision
from langgraph_app.core.runner import run_with_contract as run_with_contract
from langgraph_app.core.scope import Scope, VisitContext
from langgraph_app.core.trail import Event, StageFailedEvent, merge_trails
from langgraph_app.graph.ledgers import ledger_for
from langgraph_app.graph.wrapping import Wrapped

Builder = StateGraph[Any, Any, Any, Any]
Provide = Callable[[Any, RunnableConfig], Awaitable[Services]]
"""Gives the services of the run that a state and config belong to. Awaited before each node."""
Router = Callable[[Any], Any]
"""Returns a next step, a `Send`, or a list of those."""


async def no_services(state: Any, config: RunnableConfig) -> Services:
    return Services()


async def run_stages(stages: Sequence[Stage], state: Any, services: Services) -> dict[str, Any]:
    """Run stages outside a graph, one after another, and return all their changes."""
    changes: dict[str, Any] = {}
    for stage in stages:
        changes |= await run_with_contract(stage, _updated(state, changes, {}), services)
    return changes


def _updated(state: Any, changes: Mapping[str, Any], reducers: Mapping[str, Any]) -> Any:
    for name, value in changes.items():
        if isinstance(value, Overwrite):
            value = value.value
        elif name in reducers and (old := lookup(state, name)) is not None:
            value = reducers[name](old, value)
        state = with_path(state, name, value)
    return state


def reducers_of(builder: Builder) -> dict[str, Callable[[Any, Any], Any]]:
    return {
        name: channel.operator
        for name, channel in builder.channels.items()
        if isinstance(channel, BinaryOperatorAggregate)
    }


class ContractNode(RunnableLambda[Any, Any]):
    def __init__(
        self,
        builder: Builder,
        stages: Sequence[Stage],
        provide: Provide | Services | None,
        run_budget: Budget | None = None,
    ) -> None:
        super().__init__(self._run_blocking, afunc=self._run, name="contract")
        if reducers_of(builder).get("trail") is not merge_trails:
            raise InvalidGraph(
                "The state has no trail.",
                remedy="Give it the field `trail: langgraph_app.Trail`.",
            )
        for stage in stages if provide is None else ():
            if stage.contract.role and not stage.contract.models:
                raise InvalidGraph(
                    f"{stage.contract.name} has a role, and no routing table.",
                    remedy="Pass provide=configured_services(), or name its models.",
                )
        self.stages = stages
        """Any helpers, then the stage that the node is named for."""
        self._builder = builder
        self._provide = provide or Services()
        self._run_budget = run_budget

    @cached_property
    def deps(self) -> list[Runnable[Any, Any]]:
        """Where LangGraph looks for subgraphs, to draw them and to show their state."""
        return [stage.node for stage in self.stages if isinstance(stage, Wrapped)]

    def __repr__(self) -> str:
        return f"ContractNode({self.stages[-1].contract.name})"

    def _run_blocking(self, state: Any, config: RunnableConfig) -> Any:
        return run_blocking(self._run(state, config))

    async def _run(self, state: Any, config: RunnableConfig) -> Any:
        services = await self._services(state, config)
        context = await self._context(config, services)
        _name_messages(state)
        start, update, commands = len(context.trail), dict[str, Any](), list[Command[str]]()
        for stage in self.stages:
            returned = self._returned(stage, config)
            context = dataclasses.replace(context, receive=returned.receive)
            changes = await run_with_contract(stage, state, services, context)
            context = dataclasses.replace(context, trail=changes.pop("trail"))
            changes = {name: returned.as_written(name, value) for name, value in changes.items()}
            for name, value in (*returned.earlier, *changes.items()):
                if name in update and name in context.reducers:
                    commands.append(Command(update={name: update[name]}))
                update[name] = value
            if stage is not self.stages[-1]:
                state = _updated(
                    state, {**changes, "trail": Overwrite(context.trail)}, context.reducers
                )
        update["trail"] = context.trail[start:]
        if commands or returned.goto:
            return [*commands, Command(update=update, goto=returned.goto)]
        return update

    async def _services(self, state: Any, config: RunnableConfig) -> Services:
        provide, writer = self._provide, get_stream_writer()
        given = provide if isinstance(provide, Services) else await provide(state, config)

        def emit(event: Event) -> None:
            given.emit(event)
            writer(event)

        tools = {REVIEWER.name: _ask_reviewer, **given.tools}
        run = given.budgets.run.overridden_by(self._run_budget)
        budgets = given.budgets.model_copy(update={"run": run})
        return dataclasses.replace(given, emit=emit, tools=tools, budgets=budgets)

    async def _context(self, config: RunnableConfig, services: Services) -> VisitContext:
        task = get_runtime().execution_info
        assert task
        return VisitContext(
            ledger=await ledger_for(config, services),
            trail=merge_trails(_current(config, "trail") or (), ()),
            step=task.checkpoint_id,
            task=task.task_id,
            fields=self._builder.channels,
            reducers=reducers_of(self._builder),
        )

    def _returned(self, stage: Stage, config: RunnableConfig) -> "Returned":
        current = partial(_current, config)
        name, steps = stage.contract.name, stage.contract.next_steps
        if stage is not self.stages[-1]:
            return Returned((), current)
        wired = name in self._builder.branches or any(name == a for a, _ in self._builder.edges)
        chooses = self._builder.nodes[name].ends and not wired
        return Returned(steps, current, must_choose=bool(chooses) and END not in steps)


def _current(config: RunnableConfig, field: str) -> Any:
    """From the channel, since a node that a `Send` starts is not given the state."""
    return config["configurable"]["__pregel_read"](field, False)


def _name_messages(state: Any) -> None:
    """An agent gives ids to the messages that it is handed, which would be a change in place."""
    for value in (fields_of(state) or {}).values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, BaseMessage) and item.id is None:
                item.id = str(uuid.uuid4())


def _ask_reviewer(request: ReviewRequest) -> Decision:
    return interrupt(request.model_dump(mode="json"), response_schema=Decision)


def add_stage(
    builder: Builder,
    stage: Stage,
    *,
    route: Router | Literal["all", "command"] | None = None,
    helpers: Sequence[Stage] = (),
    provide: Provide | Services | None = None,
    defer: bool = False,
) -> None:
    """Add a stage's node, and an edge to each of its next steps.

    Among several, `route` chooses. Or it is "all", to run them in parallel, or "command", for a
    stage that returns a `Command`. With `defer`, the stage waits for every other branch.
    """
    contract, name = stage.contract, stage.contract.name
    if route is None and len(contract.next_steps) != 1:
        raise InvalidGraph(
            f"{name} declares {len(contract.next_steps)} next steps, and has no router.",
            remedy='Pass route= to add_stage: a function, "all" or "command".',
        )
    own_schema = stage.input_schema if isinstance(stage, Wrapped) else None
    builder.add_node(
        name,
        ContractNode(builder, (*helpers, stage), provide),
        input_schema=own_schema or builder.state_schema,
        destinations=contract.next_steps if route == "command" else None,
        defer=defer,
    )
    if callable(route):
        builder.add_conditional_edges(name, route, list(contract.next_steps))
        guard_routers(builder, contract)
    elif route != "command":
        for step in contract.next_steps:
            builder.add_edge(name, step)


def guard_routers(builder: Builder, contract: Contract) -> None:
    """Make each router that leaves the stage refuse an undeclared step, in a `Send` too."""
    branches = builder.branches.get(contract.name, {})
    for label, branch in branches.items():
        ends = branch.ends or {step: step for step in contract.next_steps}
        branches[label] = branch._replace(path=_guarded(branch.path, ends, contract), ends=ends)


def _guarded(
    router: Runnable[Any, Any], ends: Mapping[Any, str], contract: Contract
) -> Runnable[Any, Any]:
    name, allowed = contract.name, contract.next_steps

    def checked(chosen: Any) -> Any:
        for step in chosen if isinstance(chosen, list | tuple) else [chosen]:
            if (step.node if isinstance(step, Send) else ends.get(step)) not in allowed:
                cause = f"{name} may go to {', '.join(allowed)}, and chose {target_of(step)}."
                get_stream_writer()(StageFailedEvent(stage=name, text=cause))
                raise UndeclaredNextStep(cause, stage=name)
        return chosen

    async def route(state: Any, config: RunnableConfig) -> Any:
        return checked(await router.ainvoke(state, config))

    def route_blocking(state: Any, config: RunnableConfig) -> Any:
        return checked(router.invoke(state, config))

    return RunnableLambda(route_blocking, afunc=route, name="route")


def target_of(step: object) -> str:
    return step.node if isinstance(step, Send) else str(step)


@dataclass
class Returned:
    """Holds what a stage returns (an update, a state, a `Command`, a list) to its contract.

    Updates go to the scope. The rest, which the runner has no form for, is kept here.
    """

    next_steps: Collection[str]
    current: Callable[[str], Any]
    """Reads a field of the graph's state."""
    must_choose: bool = False
    """Whether the stage must return a `goto`, because no edge leaves it."""
    goto: list[str | Send] = field(default_factory=list)
    earlier: list[tuple[str, Any]] = field(default_factory=list)
    """Writes to a field with a reducer, which came before its last."""
    overwritten: set[str] = field(default_factory=set)

    async def receive(self, scope: Scope, work: Awaitable[Any]) -> None:
        try:
            returned = await work
        except ParentCommand as handoff:
            # A subgraph's command to its parent would otherwise bypass the contract.
            (returned,) = handoff.args
            if returned.graph != Command.PARENT:
                returned = dataclasses.replace(returned, graph=None)
        for part in returned if isinstance(returned, list | tuple) else [returned]:
            self._take(scope, Command(goto=part) if isinstance(part, Send) else part)
        for target in map(target_of, self.goto):
            if target not in self.next_steps:
                scope.undeclared(UndeclaredNextStep, "go to", target, self.next_steps)
        if self.must_choose and not self.goto:
            scope.undeclared(UndeclaredNextStep, "go to", "no step", self.next_steps)

    def _take(self, scope: Scope, part: Any) -> None:
        name = scope.contract.name
        if isinstance(part, Command):
            if part.graph:
                scope.violate(
                    UndeclaredNextStep(
                        f"{name} returned a command for another graph.",
                        remedy="Put its whole graph under one contract in the parent, with wrap.",
                    )
                )
            self.goto += [part.goto] if isinstance(part.goto, str | Send) else part.goto
            for pair in part.update if isinstance(part.update, list | tuple) else ():
                self._write(scope, *pair)
            part = None if isinstance(part.update, list | tuple) else part.update
        if part is not None and not self._write_fields(scope, "", part):
            scope.violate(
                WrongType(f"{name} returned {type(part).__name__}, which is not an update.")
            )

    def _write_fields(self, scope: Scope, prefix: str, whole: object) -> bool:
        fields = fields_of(whole)
        for name, value in (fields or {}).items():
            path = f"{prefix}{name}"
            # An object has all its fields, whether or not the stage set them.
            stated = isinstance(whole, Mapping) or path in scope.contract.writes
            if stated or not _unchanged(scope, path, value):
                self._write(scope, path, value)
        return fields is not None

    def _write(self, scope: Scope, path: str, value: Any) -> None:
        contract = scope.contract
        if path not in contract.outputs:
            if leads_to(path, contract.outputs) and self._write_fields(scope, f"{path}.", value):
                return
            # Many nodes return the state that they were given, with a field or two changed.
            if is_covered(path, contract.inputs) and _unchanged(scope, path, value):
                return
            if leads_to(path, contract.inputs) and self._write_fields(scope, f"{path}.", value):
                return
        if path in scope.changes and path in scope.context.reducers:
            self.earlier.append((path, self.as_written(path, scope.changes[path])))
        self.overwritten.discard(path)
        if isinstance(value, Overwrite):
            self.overwritten.add(path)
            value = value.value
        scope.write(path, self._to_check(scope, path, value))
        scope.changes[path] = value  # Validation would drop the keys that a TypedDict lacks.

    def _to_check(self, scope: Scope, path: str, value: object) -> object:
        """A reducer may take what its field does not hold, as `add_messages` takes one message."""
        reducer, kind = scope.context.reducers.get(path), scope.contract.outputs.get(path)
        if not (reducer and kind) or path in self.overwritten or fits(kind, value):
            return value
        try:
            return reducer(copy.copy(self.current(path)), value)
        except (TypeError, ValueError, NotImplementedError):
            return value

    def as_written(self, path: str, value: object) -> object:
        return Overwrite(value) if path in self.overwritten else value


def _unchanged(scope: Scope, path: str, value: object) -> bool:
    old = lookup(scope.state, path)
    return value is old or fingerprint(value) == fingerprint(old)
