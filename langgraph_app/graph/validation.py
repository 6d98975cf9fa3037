"""Checks that a graph's contracts fit together, and puts an existing graph under contracts."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, product
from typing import Any, NamedTuple

from langgraph.channels import LastValue
from langgraph.graph import END, START
from pydantic import BaseModel, PydanticUserError

from langgraph_app.core.agent_contracts import (
    Contract,
    adapter_for,
    has_path,
    is_covered,
    leads_to,
    root_of,
    type_name,
)
from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import InvalidGraph
from langgraph_app.core.ports import Services
from langgraph_app.graph.nodes import Builder, ContractNode, Provide, guard_routers
from langgraph_app.graph.wrapping import wrap

Contracts = Mapping[str, Sequence[Contract]]
Edges = Mapping[str, set[str]]
_MOST_STEPS_FOLLOWED = 20_000
"""Routers in parallel multiply the ways through a graph. Past this, the runner alone checks."""


def check_contracts(builder: Builder, given: Collection[str] | None = None) -> None:
    """Raises `InvalidGraph`. `given` names what a caller's input fills: by default, all it may."""
    contracts, edges = contracts_of(builder), edges_of(builder)
    given = builder.schemas[builder.input_schema] if given is None else given
    steps = _steps(builder, contracts, {*given, *_defaulted(builder)})
    problems = [
        *_edge_problems(contracts, edges),
        *_path_problems(builder, contracts),
        *_unbounded_cycle(contracts, edges),
        *_missing_inputs(contracts, steps),
        *_clashing_writes(builder, contracts, steps),
    ]
    if problems:
        raise InvalidGraph(" ".join(dict.fromkeys(problems)))


def contracts_of(builder: Builder) -> Contracts:
    """By node: the contracts of its helpers, then its own."""
    contracts = {}
    for name, spec in builder.nodes.items():
        if spec.error_handler_node or spec.is_error_handler:
            raise InvalidGraph(
                f"The error handler at {name} would let a run go on after a violation.",
                remedy="Catch the errors that you expect inside the node, or declare a Retry.",
            )
        if spec.cache_policy:
            raise InvalidGraph(
                f"The cache at {name} would repeat a visit's record without the visit.",
                remedy="Cache inside the node.",
            )
        if not isinstance(spec.runnable, ContractNode):
            raise InvalidGraph(
                f"The node {name} has no contract.",
                remedy="Add it with add_stage, or give enforce a contract of that name.",
            )
        contracts[name] = [stage.contract for stage in spec.runnable.stages]
    return contracts


def edges_of(builder: Builder) -> Edges:
    edges = {name: set[str]().union(*_choices(builder, name)) for name in (START, *builder.nodes)}
    for sources, target in builder.waiting_edges:
        for source in sources:
            edges.setdefault(source, set()).add(target)
    return edges


def _choices(builder: Builder, name: str) -> list[Collection[str]]:
    """The node goes to one of each: an edge's target, a router's targets, or a command's."""
    choices: list[Collection[str]] = [[to] for source, to in builder.edges if source == name]
    for branch in builder.branches.get(name, {}).values():
        # A branch that lists no targets can go anywhere.
        choices.append(list(branch.ends.values() if branch.ends else builder.nodes))
    if name in builder.nodes and (ends := builder.nodes[name].ends):
        choices.append(list(ends))
    return choices


def _edge_problems(contracts: Contracts, edges: Edges) -> Iterator[str]:
    reached, waiting = set(), [START]
    while waiting:
        reached.add(name := waiting.pop())
        waiting += edges.get(name, set()) - reached
    for name, (*_, contract) in contracts.items():
        if (edges[name] or {END}) != {*contract.next_steps}:
            yield (
                f"{name} declares the next steps {sorted(contract.next_steps)}, "
                f"and has edges to {sorted(edges[name])}."
            )
        if name not in reached:
            yield f"No path leads to {name}."


def _path_problems(builder: Builder, contracts: Contracts) -> Iterator[str]:
    first: dict[str, tuple[str, Any]] = {}
    for contract in (contract for node in contracts.values() for contract in node):
        declared = (contract.requires, contract.may_read, contract.writes, contract.may_write)
        for path, kind in (item for paths in declared for item in paths.items()):
            other, theirs = first.setdefault(path, (contract.name, kind))
            if not any(has_path(schema, path) for schema in builder.schemas):
                yield (
                    f"{contract.name} declares {path}, which is not a field of the state. "
                    "What only a Send brings goes under receives."
                )
            elif kind != theirs:
                yield (
                    f"{contract.name} declares {path} as {type_name(kind)}, "
                    f"and {other} as {type_name(theirs)}."
                )
        for path, kind in (*contract.inputs.items(), *contract.outputs.items()):
            try:
                adapter_for(kind)
            except PydanticUserError as error:
                yield f"The type of {path} in {contract.name} cannot be checked: {error.message}"


def _unbounded_cycle(contracts: Contracts, edges: Edges) -> Iterator[str]:
    free = {name for name, node in contracts.items() if node[-1].max_visits is None}
    try:
        TopologicalSorter({name: edges[name] & free for name in sorted(free)}).prepare()
    except CycleError as error:
        yield f"No stage sets max_visits on the cycle {' → '.join(reversed(error.args[1]))}."


def _defaulted(builder: Builder) -> set[str]:
    schema = builder.state_schema
    defaults: dict[str, object] = {}
    if dataclasses.is_dataclass(schema):
        for field in dataclasses.fields(schema):
            made = field.default_factory is not dataclasses.MISSING
            defaults[field.name] = made or field.default not in (None, dataclasses.MISSING)
    elif issubclass(schema, BaseModel):
        for name, info in schema.model_fields.items():
            defaults[name] = not info.is_required() and info.default is not None
    reduced = (name for name, channel in builder.channels.items() if channel.is_available())
    return {*filter(defaults.get, defaults), *reduced, *builder.managed}


class _Step(NamedTuple):
    running: frozenset[str]
    deferred: frozenset[str] = frozenset()
    arrived: frozenset[tuple[str, str]] = frozenset()
    """Those of a join's sources that have run, each with the join."""


def _steps(builder: Builder, contracts: Contracts, given: set[str]) -> dict[_Step, set[str]]:
    """Every set of nodes that can run together, with the paths certain to be there by then."""
    start = _Step(frozenset([START]))
    certain, waiting, followed = {start: given}, [start], 0
    while waiting:
        step = waiting.pop()
        ran = (contract for name in step.running for contract in contracts.get(name, ()))
        after = certain[step].union(*(contract.writes for contract in ran))
        for following in _following(builder, step):
            if (followed := followed + 1) > _MOST_STEPS_FOLLOWED:
                return certain
            known = certain.get(following, after) & after
            if known != certain.get(following):
                certain[following] = known
                waiting.append(following)
    return certain


def _following(builder: Builder, step: _Step) -> Iterator[_Step]:
    arrived, joined = set(step.arrived), set()
    for sources, join in builder.waiting_edges:
        needed = {(source, join) for source in sources}
        arrived |= {(source, join) for source in step.running.intersection(sources)}
        if needed <= arrived:
            arrived -= needed
            joined.add(join)
    for chosen in product(*(each for name in step.running for each in _choices(builder, name))):
        due = frozenset({*chosen, *joined, *step.deferred} & builder.nodes.keys())
        now = frozenset(name for name in due if not builder.nodes[name].defer) or due
        yield _Step(now, due - now, frozenset(arrived))


def _missing_inputs(contracts: Contracts, steps: Mapping[_Step, set[str]]) -> Iterator[str]:
    for step, certain in steps.items():
        for name in sorted(step.running & contracts.keys()):
            present = set(certain)
            for contract in contracts[name]:
                for path in contract.requires:
                    if not (is_covered(path, present) or leads_to(path, present)):
                        yield (
                            f"{contract.name} requires {path}, which some path to it does not "
                            "produce. Declare it under may_read if it can be absent."
                        )
                present.update(contract.writes)


def _clashing_writes(
    builder: Builder, contracts: Contracts, steps: Collection[_Step]
) -> Iterator[str]:
    single = {name for name, channel in builder.channels.items() if type(channel) is LastValue}
    written = {
        name: {root_of(path) for contract in node for path in contract.writes} & single
        for name, node in contracts.items()
    }
    for step in steps:
        for one, other in combinations(sorted(step.running & written.keys()), 2):
            for name in sorted(written[one] & written[other]):
                yield f"{one} and {other} write {name} in parallel. Give that field a reducer."


def enforce(
    builder: Builder,
    contracts: Iterable[Contract],
    *,
    budget: Budget | None = None,
    provide: Provide | Services | None = None,
    given: Collection[str] | None = None,
) -> None:
    """Wrap each node in the contract of its name, and check them. Call it before `compile`.

    `budget` is for a whole run, and replaces the figures of `[budgets.run]` that it sets.
    """
    edges = edges_of(builder)
    for contract in contracts:
        if (spec := builder.nodes.get(contract.name)) is None:
            raise InvalidGraph(
                f"The graph has no node {contract.name}.",
                remedy=f"Name the contract after one of {', '.join(builder.nodes)}.",
            )
        node = ContractNode(builder, [wrap(contract, spec.runnable)], provide, budget)
        # A node that returns a Command need not have told LangGraph where it goes.
        silent = not edges[contract.name] and contract.next_steps != (END,)
        ends = contract.next_steps if silent else spec.ends
        builder.nodes[contract.name] = dataclasses.replace(spec, runnable=node, ends=ends)
        guard_routers(builder, contract)
    check_contracts(builder, given)
