"""Checks, when a graph is built, that its contracts fit together."""

import dataclasses
from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from langgraph.graph import START, StateGraph

from langgraph_app.core.agent_contracts import Contract, type_name
from langgraph_app.core.errors import InvalidGraph
from langgraph_app.graph.nodes import ContractNode

Builder = StateGraph[Any, Any, Any, Any]
Contracts = Mapping[str, Sequence[Contract]]
Edges = Mapping[str, set[str]]


def check_contracts(builder: Builder, given: Collection[str]) -> None:
    """`given` names the fields that a caller's input fills. Raises `InvalidGraph`."""
    contracts, edges = contracts_of(builder), _edges(builder)
    fields = {field.name: field for field in dataclasses.fields(builder.state_schema)}
    defaulted = {n for n, f in fields.items() if f.default not in (None, dataclasses.MISSING)}
    problems = [
        *_edge_problems(contracts, edges),
        *_path_problems(contracts, fields),
        *_unbounded_cycle(contracts, edges),
        *_missing_inputs(contracts, edges, {*given, *defaulted}),
    ]
    if problems:
        raise InvalidGraph(" ".join(problems))


def contracts_of(builder: Builder) -> Contracts:
    """By node: the contracts of its helpers, then its own."""
    contracts = {}
    for name, spec in builder.nodes.items():
        node = getattr(spec.runnable, "afunc", None)
        if not isinstance(node, ContractNode):
            raise InvalidGraph(f"The node {name} has no contract.", remedy="Add it with add_stage.")
        contracts[name] = [stage.contract for stage in node.stages]
    return contracts


def _edges(builder: Builder) -> Edges:
    edges: dict[str, set[str]] = {name: set() for name in (START, *builder.nodes)}
    for source, target in builder.edges:
        edges.setdefault(source, set()).add(target)
    for sources, target in builder.waiting_edges:
        for source in sources:
            edges[source].add(target)
    for source, branches in builder.branches.items():
        for branch in branches.values():
            # A branch that lists no targets can go anywhere.
            edges[source].update(branch.ends.values() if branch.ends else builder.nodes)
    return edges


def _edge_problems(contracts: Contracts, edges: Edges) -> Iterator[str]:
    for name, (*_, contract) in contracts.items():
        if edges[name] != {*contract.next_steps}:
            yield (
                f"{name} declares the next steps {sorted(contract.next_steps)}, "
                f"and has edges to {sorted(edges[name])}."
            )


def _path_problems(contracts: Contracts, fields: Collection[str]) -> Iterator[str]:
    first: dict[str, tuple[str, Any]] = {}
    for contract in (contract for node in contracts.values() for contract in node):
        declared = (contract.requires, contract.may_read, contract.writes, contract.may_write)
        for path, kind in (item for paths in declared for item in paths.items()):
            other, theirs = first.setdefault(path, (contract.name, kind))
            if path not in fields:
                yield f"{contract.name} declares {path}, which is not a field of the state."
            elif kind != theirs:
                yield (
                    f"{contract.name} declares {path} as {type_name(kind)}, "
                    f"and {other} as {type_name(theirs)}."
                )


def _unbounded_cycle(contracts: Contracts, edges: Edges) -> Iterator[str]:
    free = {name for name, node in contracts.items() if node[-1].max_visits is None}
    try:
        TopologicalSorter({name: edges[name] & free for name in sorted(free)}).prepare()
    except CycleError as error:
        yield f"No stage sets max_visits on the cycle {' → '.join(reversed(error.args[1]))}."


def _missing_inputs(contracts: Contracts, edges: Edges, given: set[str]) -> Iterator[str]:
    """Follows every path, keeping for each node what all ways into it have produced."""
    certain = dict.fromkeys(edges[START] & contracts.keys(), given)
    waiting = list(certain)
    while waiting:
        name = waiting.pop()
        after = certain[name].union(*(contract.writes for contract in contracts[name]))
        for target in edges[name] & contracts.keys():
            known = certain.get(target, after) & after
            if known != certain.get(target):
                certain[target] = known
                waiting.append(target)
    for name, node in contracts.items():
        if name not in certain:
            yield f"No path leads to {name}."
            continue
        present = set(certain[name])
        for contract in node:
            for path in sorted(contract.requires.keys() - present):
                yield f"{contract.name} requires {path}, which some path to it does not produce."
            present.update(contract.writes)
