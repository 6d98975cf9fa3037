"""The article graph: its routers, its stages, and a team's own stages in front of its gate."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from langgraph_app.agents.call_writer import call_writer
from langgraph_app.agents.code_helper import code_helper
from langgraph_app.agents.editor import editor
from langgraph_app.agents.formatter import formatter
from langgraph_app.agents.human_review import human_review
from langgraph_app.agents.image_helper import image_helper
from langgraph_app.agents.planner import planner
from langgraph_app.agents.publisher import publisher
from langgraph_app.agents.quality_gate import gate_with
from langgraph_app.agents.researcher import researcher
from langgraph_app.agents.seo import seo
from langgraph_app.agents.writer import writer
from langgraph_app.article.findings import Finding
from langgraph_app.article.lineage import wants_seo
from langgraph_app.article.outputs import Revision
from langgraph_app.article.record import SIGNER
from langgraph_app.article.review import REVIEWER, protected_lines
from langgraph_app.checks.gate import BUILT_IN, Find
from langgraph_app.core.agent_contracts import END, Contract, Paths, Stage
from langgraph_app.core.errors import BadInput, InvalidGraph
from langgraph_app.core.state import ArticleInput, EnrichedContentState
from langgraph_app.core.types import Tier
from langgraph_app.graph.nodes import Provide, Router, add_stage
from langgraph_app.graph.validation import check_contracts

Graph = CompiledStateGraph[Any, Any, Any, Any]
GATE = "quality_gate"


def after_planner(state: EnrichedContentState) -> Literal["researcher", "writer"]:
    assert state.rules
    obliged = state.brief.obliges_research or state.rules.research == "required"
    return "researcher" if obliged or state.brief.tier != Tier.QUICK else "writer"


def after_writer(state: EnrichedContentState) -> Literal["editor", "formatter"]:
    return "formatter" if state.brief.tier == Tier.QUICK else "editor"


def after_editor(state: EnrichedContentState) -> Literal["writer", "formatter"]:
    assert state.edit
    return "writer" if state.edit.verdict == "NEEDS_EXPANSION" else "formatter"


def after_formatter(state: EnrichedContentState) -> Literal["seo", "quality_gate"]:
    assert state.rules
    return "seo" if wants_seo(state.brief, state.rules) else "quality_gate"


def after_quality_gate(
    state: EnrichedContentState,
) -> Literal["writer", "human_review", "publisher"]:
    assert state.gate
    if state.gate.referred:
        return "human_review"
    if not state.gate.passed:
        return "writer"
    return "human_review" if state.brief.tier == Tier.PREMIUM else "publisher"


def after_human_review(state: EnrichedContentState) -> Literal["publisher", "writer", "formatter"]:
    match state.decisions[-1].action:
        case "approve":
            return "publisher"
        case "reject":
            return "writer"
        case "edit":
            return "formatter"


def build_article_graph(
    provide: Provide,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    stages: Sequence[Stage] = (),
    checks: Mapping[str, Find] | None = None,
) -> Graph:
    """`stages` and `checks` are a team's own."""
    names = [stage.contract.name for stage in stages]
    # Checkpoints name these nodes, so renaming one would break the runs paused in it.
    ours = (
        (planner, after_planner, ()),
        (researcher, None, ()),
        (call_writer, None, ()),
        (writer, after_writer, ()),
        (editor, after_editor, ()),
        (formatter, after_formatter, (code_helper, image_helper)),
        (seo, None, ()),
        (gate_with(names, checks or {}), after_quality_gate, ()),
        (human_review, after_human_review, ()),
        (publisher, None, ()),
    )
    taken = (each.contract.name for stage, _, helpers in ours for each in (stage, *helpers))
    _check_names(taken, stages, checks or {})
    builder = StateGraph(EnrichedContentState, input_schema=ArticleInput)
    builder.add_edge(START, "planner")
    for stage, route, helpers in ours:
        node, router = _redirected(stage, route, next(iter(names), GATE))
        add_stage(builder, node, route=router, helpers=helpers, provide=provide)
    for stage in _chained(stages):
        add_stage(builder, stage, provide=provide)
    check_contracts(builder, given=["brief"])
    return builder.compile(checkpointer=checkpointer, name="copydesk")


async def seed_revision(
    graph: Graph, config: RunnableConfig, parent: EnrichedContentState, revision: Revision
) -> None:
    """Start a new thread, holding a published run's plan, evidence and text.

    It begins at the writer or, for a text changed by hand, at the review stage.
    """
    sections = len(parent.plan.sections) if parent.plan else 0
    if revision.section is not None and not 0 <= revision.section < sections:
        raise BadInput(
            f"There is no section {revision.section + 1}.", remedy=f"Name one from 1 to {sections}."
        )
    kept = ("brief", "rules", "plan", "research", "assignments", "draft", "edit", "illustration")
    values = {name: getattr(parent, name) for name in (*kept, "article", "seo")}
    assert parent.publication and parent.gate
    values |= {
        "revision": revision,
        "hand_written": protected_lines(parent.hand_written, revision.all_notes),
        "hand_deleted": protected_lines(parent.hand_deleted, revision.all_notes),
        "earlier_vouches": parent.publication.record.vouches,
    }
    if revision.by_hand:
        values["gate"] = parent.gate.model_copy(update={"referred": True})
    after = "quality_gate" if revision.by_hand else "call_writer"
    await graph.aupdate_state(config, values, as_node=after)


def _check_names(ours: Iterable[str], stages: Sequence[Stage], checks: Collection[str]) -> None:
    taken = {*ours, *BUILT_IN}
    for name in (*(stage.contract.name for stage in stages), *checks):
        if name in taken or not name.isidentifier():
            raise InvalidGraph(
                f"A stage or check of your own cannot be named {name!r}.",
                remedy="Give it a name that no other has, of letters, digits and underscores.",
            )
        taken.add(name)


def _chained(stages: Sequence[Stage]) -> list[Stage]:
    """Each leads to the next, and the last to the gate."""
    for stage in stages:
        _check_own_stage(stage.contract)
    following = [*(stage.contract.name for stage in stages), GATE][1:]
    return [_leading_to(stage, (step,)) for stage, step in zip(stages, following, strict=True)]


def _redirected(stage: Stage, route: Router | None, first: str) -> tuple[Stage, Router | None]:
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


def _check_own_stage(contract: Contract) -> None:
    """A team's stage runs before the gate, and may only report findings."""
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
