"""Makes a stage of an existing node, agent or subgraph."""

import asyncio
import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.channels import BaseChannel
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from langgraph_app.core.agent_contracts import (
    Contract,
    Stage,
    fields_of,
    is_covered,
    leads_to,
    root_of,
)
from langgraph_app.core.concurrency import invoked_synchronously
from langgraph_app.core.errors import InvalidGraph
from langgraph_app.core.scope import CURRENT, Scope
from langgraph_app.models.boundary import guarded_config


@dataclass(frozen=True)
class Wrapped(Stage):
    node: Runnable[Any, Any]
    input_schema: type[Any] | None
    """The type that the node's own annotation gives its input."""


def wrap(contract: Contract, node: Any) -> Stage:
    """A stage from anything that `add_node` takes. What it returns is its receipt."""
    if isinstance(node, StateGraph):
        raise InvalidGraph(f"{contract.name} is a graph's builder.", remedy="Pass its compile().")
    # LangGraph works out which of `config`, `runtime` and the rest a function wants.
    scratch: Any = StateGraph(dict).add_node("node", node)  # type: ignore[type-var]
    spec = scratch.nodes["node"]
    runnable: Runnable[Any, Any] = spec.runnable

    async def work(state: Any, ports: Any) -> Any:
        scope = CURRENT.get()
        assert scope
        given, config = _declared_part(scope, scope.state), guarded_config(scope)
        if isinstance(runnable, Pregel):
            given = _subgraph_input(scope, given)
        if invoked_synchronously():
            result = await asyncio.to_thread(runnable.invoke, given, config)
        else:
            result = await runnable.ainvoke(given, config)
        return _subgraph_output(scope, runnable, result) if isinstance(runnable, Pregel) else result

    return Wrapped(
        contract, work, runnable, None if spec.input_schema is dict else spec.input_schema
    )


def _declared_part(scope: Scope, value: Any, prefix: str = "") -> Any:
    """A copy of the node's own kind of state, in which an undeclared field cannot be read."""
    if (fields := fields_of(value)) is None:
        return value
    declared, kept = scope.contract.inputs, {}
    for name, part in fields.items():
        if is_covered(path := f"{prefix}{name}", declared):
            kept[name] = scope.read(path)
        elif leads_to(path, declared):
            kept[name] = _declared_part(scope, part, f"{path}.")
    withheld = fields.keys() - kept.keys()

    def check(name: str) -> None:
        if name in withheld and not scope.closed:
            scope.read(f"{prefix}{name}")

    if isinstance(value, Mapping):
        return _GuardedDict(kept, check)
    return _guarded_copy(value, kept, check)


class _GuardedDict(dict[str, Any]):
    def __init__(self, kept: Mapping[str, Any], check: Callable[[str], None]) -> None:
        super().__init__(kept)
        self._check = check

    def __contains__(self, name: Any) -> bool:
        if not (present := super().__contains__(name)):
            self._check(name)
        return present

    def __missing__(self, name: str) -> Any:
        self._check(name)
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


def _guarded_copy(value: Any, kept: Mapping[str, Any], check: Callable[[str], None]) -> Any:
    """Of a subclass with the same name, so that `isinstance` and checkpoints see no difference."""
    kind, guarded = type(value), copy.copy(value)

    def read(self: object, name: str) -> Any:
        check(name)
        return object.__getattribute__(self, name)

    members = {"__getattribute__": read, "__module__": kind.__module__, "__slots__": ()}
    for name, part in kept.items():
        object.__setattr__(guarded, name, part)
    # Not through the metaclass: pydantic's would build the schema again.
    object.__setattr__(
        guarded, "__class__", type.__new__(type(kind), kind.__name__, (kind,), members)
    )
    return guarded


def _subgraph_input(scope: Scope, given: Any) -> Any:
    """LangGraph reads every field of an object. A subgraph under contract keeps its own trail."""
    if (fields := fields_of(given)) is None:
        return given
    roots = set(map(root_of, scope.contract.inputs)) - {"trail"}
    return {name: part for name, part in fields.items() if name in roots}


def _subgraph_output(scope: Scope, graph: Pregel[Any, Any, Any, Any], state: Any) -> Any:
    """It returns its whole state. That includes fields of its own, and some that it never set."""
    if (fields := fields_of(state)) is None:
        return state

    def is_output(name: str, value: object) -> bool:
        if name in map(root_of, scope.contract.outputs):
            return True
        blank = graph.channels.get(name)
        unset = isinstance(blank, BaseChannel) and blank.is_available() and value == blank.get()
        return name in scope.context.fields and name != "trail" and not unset

    return {name: value for name, value in fields.items() if is_output(name, value)}
