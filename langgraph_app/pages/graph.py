"""The landing page's graph, and the state from which a revision or a hand edit enters it."""

from collections.abc import Iterator
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph

from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import BadInput
from langgraph_app.graph.builder import Graph
from langgraph_app.graph.nodes import Provide, add_stage
from langgraph_app.graph.validation import check_contracts
from langgraph_app.pages.checks.custom import custom_lines, custom_links
from langgraph_app.pages.page import Page
from langgraph_app.pages.stages.copy import copy
from langgraph_app.pages.stages.design import design
from langgraph_app.pages.stages.inspection import inspection_helper
from langgraph_app.pages.stages.inventory import inventory
from langgraph_app.pages.stages.planning import strategy, structure
from langgraph_app.pages.stages.publishing import assembly, publisher, quality_gate
from langgraph_app.pages.state import (
    MAX_IMAGES,
    PLACED,
    Copy,
    Design,
    Fact,
    PageEdit,
    PageInput,
    PageSlot,
    PageState,
)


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
    """Start a new thread at the copy, with the values of a published run.

    A page that was changed by hand starts at assembly.
    """
    if revision.by_hand:
        edit = PageEdit.model_validate_json(revision.by_hand)
        # The record keeps the revision, and has no use for the pictures' files.
        recorded = revision.model_copy(update={"by_hand": edit.page.model_dump_json()})
        edited = {**edited_state(parent, edit), "revision": recorded, "parent_page": parent.page}
        await graph.aupdate_state(config, edited, as_node="design")
        return
    kept = ("brief", "inventory", "strategy", "slots", "copy", "design")
    values = {name: getattr(parent, name) for name in kept} | {
        "revision": revision,
        "instructions": (*parent.instructions, revision.instruction),
        "parent_page": parent.page,
    }
    await graph.aupdate_state(config, values, as_node="structure")


def edited_state(parent: PageState, edit: PageEdit) -> dict[str, Any]:
    """The state that assembly and the gate need. What the owner typed counts as given."""
    assert parent.page and parent.inventory and parent.strategy and parent.slots
    page, slots = edit.page, {slot.id: slot for slot in parent.slots}
    held = {image.file: image for image in (*parent.brief.images, *edit.images)}
    shown = dict.fromkeys(picture.file for section in page.sections for picture in section.pictures)
    if missing := sorted(shown.keys() - held.keys()):
        raise BadInput(f"There is no picture {missing[0]}.", remedy="Send its file with the edit.")
    if len(shown) > MAX_IMAGES:
        raise BadInput(f"A page may have {MAX_IMAGES} pictures.", remedy="Take some out.")
    before, copy = {*_words(parent.page)}, Copy(sections=page.sections)
    typed = [line for line in _words(page) if line not in before]
    facts = (*parent.inventory.facts, *_new_rows(parent.page, page))
    images = tuple(held[file] for file in shown)
    return {
        "brief": parent.brief.model_copy(update={"images": images, "domains": page.domains}),
        "instructions": tuple(dict.fromkeys((*parent.instructions, *typed))),
        "inventory": parent.inventory.model_copy(
            update={"facts": facts, "language": page.language}
        ),
        "strategy": parent.strategy.model_copy(update={"name": page.name}),
        "slots": tuple(slots.get(s.id) or PageSlot(id=s.id, kind=s.kind) for s in page.sections),
        "copy": copy,
        "design": Design(theme=page.theme, sections=page.sections, made_from=copy.digest()),
    }


def _words(page: Page) -> Iterator[str]:
    yield page.name
    for section in page.sections:
        yield from section.lines()
        if section.custom:
            yield from (*custom_lines(section.custom), *custom_links(section.custom))


def _new_rows(old: Page, new: Page) -> Iterator[Fact]:
    before = {(item.words, item.href) for section in old.sections for item in section.items}
    for section in new.sections:
        for item in section.items:
            if (item.words, item.href) not in before:
                text = " ".join(filter(None, item.words))
                yield Fact(text=text, topic=PLACED.get(section.kind, "offer"), items=(item,))
