"""The article graph."""

from collections.abc import Mapping, Sequence
from typing import Any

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
from langgraph_app.article.outputs import Revision
from langgraph_app.checks.gate import Find
from langgraph_app.core.agent_contracts import Stage
from langgraph_app.core.errors import BadInput
from langgraph_app.core.review import still_their_own
from langgraph_app.core.state import ArticleInput, EnrichedContentState
from langgraph_app.graph import routing
from langgraph_app.graph.checking import check_contracts
from langgraph_app.graph.extending import GATE, diverted, in_line, refuse_clashes
from langgraph_app.graph.nodes import Provide, add_stage

Graph = CompiledStateGraph[Any, Any, Any, Any]


def build_article_graph(
    provide: Provide,
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    stages: Sequence[Stage] = (),
    checks: Mapping[str, Find] | None = None,
) -> Graph:
    """`stages` and `checks` are a team's own."""
    names = [stage.contract.name for stage in stages]
    # Checkpoints name these nodes, so renaming one would strand the runs paused in it.
    ours = (
        (planner, routing.after_planner, ()),
        (researcher, None, ()),
        (call_writer, None, ()),
        (writer, routing.after_writer, ()),
        (editor, routing.after_editor, ()),
        (formatter, routing.after_formatter, (code_helper, image_helper)),
        (seo, None, ()),
        (gate_with(names, checks or {}), routing.after_quality_gate, ()),
        (human_review, routing.after_human_review, ()),
        (publisher, None, ()),
    )
    taken = (each.contract.name for stage, _, helpers in ours for each in (stage, *helpers))
    refuse_clashes(taken, stages, checks or {})
    builder = StateGraph(EnrichedContentState, input_schema=ArticleInput)
    builder.add_edge(START, "planner")
    for stage, route, helpers in ours:
        node, router = diverted(stage, route, next(iter(names), GATE))
        add_stage(builder, node, route=router, helpers=helpers, provide=provide)
    for stage in in_line(stages):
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
        "hand_written": still_their_own(parent.hand_written, revision.all_notes),
        "hand_deleted": still_their_own(parent.hand_deleted, revision.all_notes),
        "earlier_vouches": parent.publication.record.vouches,
    }
    if revision.by_hand:
        values["gate"] = parent.gate.model_copy(update={"referred": True})
    after = "quality_gate" if revision.by_hand else "call_writer"
    await graph.aupdate_state(config, values, as_node=after)
