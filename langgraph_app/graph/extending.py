"""Puts a team's own stages in front of the gate, where they can object and do nothing else."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from langgraph_app.article.findings import Finding
from langgraph_app.article.record import SIGNER
from langgraph_app.article.tools import REVIEWER
from langgraph_app.checks.gate import BUILT_IN
from langgraph_app.core.agent_contracts import END, Contract, Paths, Stage
from langgraph_app.core.errors import InvalidGraph
from langgraph_app.graph.nodes import Router

GATE = "quality_gate"


def refuse_clashes(ours: Iterable[str], stages: Sequence[Stage], checks: Collection[str]) -> None:
    taken = {*ours, *BUILT_IN}
    for name in (*(stage.contract.name for stage in stages), *checks):
        if name in taken or not name.isidentifier():
            raise InvalidGraph(
                f"A stage or check of your own cannot be named {name!r}.",
                remedy="Give it a name that no other has, of letters, digits and underscores.",
            )
        taken.add(name)


def in_line(stages: Sequence[Stage]) -> list[Stage]:
    """Each leads to the next, and the last to the gate."""
    for stage in stages:
        _refuse_overreach(stage.contract)
    following = [*(stage.contract.name for stage in stages), GATE][1:]
    return [_leading_to(stage, (step,)) for stage, step in zip(stages, following, strict=True)]


def diverted(stage: Stage, route: Router | None, first: str) -> tuple[Stage, Router | None]:
    """The stage and its router, going to `first` wherever they went to the gate."""
    if first == GATE or GATE not in stage.contract.next_steps:
        return stage, route

    def instead(step: str) -> str:
        return first if step == GATE else step

    def router(state: Any) -> str:
        assert route
        return instead(route(state))

    return _leading_to(stage, tuple(map(instead, stage.contract.next_steps))), route and router


def _leading_to(stage: Stage, steps: tuple[str, ...]) -> Stage:
    return dataclasses.replace(
        stage, contract=dataclasses.replace(stage.contract, next_steps=steps)
    )


def _refuse_overreach(contract: Contract) -> None:
    name, path = contract.name, f"findings.{contract.name}"
    allowed: tuple[Paths, ...] = ({}, {path: list[Finding]}, {path: tuple[Finding, ...]})
    if contract.may_write or contract.writes not in allowed:
        raise InvalidGraph(
            f"{name} declares a write to {', '.join(contract.outputs)}, and may write only its "
            "own findings, which the writer then mends.",
            remedy=f'Declare writes={{"{path}": list[Finding]}}.',
        )
    if contract.next_steps not in ((END,), (GATE,)):
        raise InvalidGraph(
            f"{name} declares next steps, and always leads to the gate.", remedy="Leave them out."
        )
    for tool in {SIGNER.name, REVIEWER.name}.intersection(contract.tools):
        raise InvalidGraph(
            f"{name} declares the tool {tool}, which is for after the gate.", remedy="Take it out."
        )
