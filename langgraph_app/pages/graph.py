"""The landing page's graph."""

from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph

from langgraph_app.article.outputs import Revision
from langgraph_app.graph.builder import Graph
from langgraph_app.graph.nodes import Provide, add_stage
from langgraph_app.graph.validation import check_contracts
from langgraph_app.pages.stages.assembly import assembly
from langgraph_app.pages.stages.by_hand import edited_state
from langgraph_app.pages.stages.copy import copy
from langgraph_app.pages.stages.design import design
from langgraph_app.pages.stages.inspection import inspection_helper
from langgraph_app.pages.stages.inventory import inventory
from langgraph_app.pages.stages.publisher import publisher
from langgraph_app.pages.stages.quality_gate import quality_gate
from langgraph_app.pages.stages.strategy import strategy
from langgraph_app.pages.stages.structure import structure
from langgraph_app.pages.state import PageEdit, PageInput, PageState


def build_page_graph(
    provide: Provide, checkpointer: BaseCheckpointSaver[Any] | None = None
) -> Graph:
    builder = StateGraph(PageState, input_schema=PageInput)
    builder.add_edge(START, "inventory")
    # Checkpoints name these nodes, so renaming one would strand the runs paused in it.
    for stage in (inventory, strategy, structure, copy, design, assembly, quality_gate, publisher):
        helpers = (inspection_helper,) if stage is quality_gate else ()
        add_stage(builder, stage, helpers=helpers, provide=provide)
    check_contracts(builder, given=["brief"])
    return builder.compile(checkpointer=checkpointer, name="copydesk-page")


async def seed_page_revision(
    graph: Graph, config: RunnableConfig, parent: PageState, revision: Revision
) -> None:
    """Start a new thread at the copy, holding all that a published run decided.

    A page that was changed by hand starts at assembly.
    """
    if revision.by_hand:
        edit = PageEdit.model_validate_json(revision.by_hand)
        # The record keeps the revision, and has no use for the pictures' files.
        told = revision.model_copy(update={"by_hand": edit.page.model_dump_json()})
        edited = {**edited_state(parent, edit), "revision": told, "parent_page": parent.page}
        await graph.aupdate_state(config, edited, as_node="design")
        return
    kept = ("brief", "inventory", "strategy", "slots", "copy", "design")
    values = {name: getattr(parent, name) for name in kept} | {
        "revision": revision,
        "instructions": (*parent.instructions, revision.instruction),
        "parent_page": parent.page,
    }
    await graph.aupdate_state(config, values, as_node="structure")
