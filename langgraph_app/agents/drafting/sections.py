"""Writes, rewrites or extends one section with one call."""

from collections.abc import Callable, Sequence
from typing import Any

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.agents.drafting.replies import (
    SectionReply,
    audit_section,
    block_of,
    narrowed,
    reply_of,
    text_so_far,
)
from langgraph_app.core.asking import Ask
from langgraph_app.core.document import Block, Section
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.events import Event
from langgraph_app.core.trail import Repair
from langgraph_app.core.types import one_line
from langgraph_app.prompts.loader import render_prompt


def plain_text(section: Section) -> str:
    return " ".join(sentence.text for sentence in section.sentences)


def show_progress(desk: Desk, index: int, before: str = "") -> Callable[[Any], None]:
    def show(data: Any) -> None:
        if text := one_line(f"{before} {text_so_far(data)}"):
            desk.ports.emit(Event(kind="draft_text", section=index, text=text, unverified=True))

    return show


async def write_section(desk: Desk, index: int, body: str = "") -> Section:
    """`body` is the rest of the article, for an opening or ending that is written last."""
    planned, ids = desk.plan.sections[index], desk.assignments[index].passages
    try:
        blocks = await _ask(desk, index, planned.words, ids, body=body)
    except ModelFailure as failure:
        if failure.kind != "prompt_too_long" or not (body or ids[1:]):
            raise
        # Waiting cannot cure a request that is too large, and half the evidence may.
        desk.ports.repaired(
            Repair(action="retry", fault=failure.kind, detail="With less evidence.")
        )
        blocks = await _ask(desk, index, planned.words, ids[: (len(ids) + 1) // 2])
    return Section(heading=planned.heading, blocks=blocks)


async def rewrite_section(
    desk: Desk, index: int, section: Section, notes: Sequence[str], words: int
) -> Section:
    ids = _all_evidence(desk, index, section)
    blocks = await _ask(desk, index, words, ids, parent=reply_of(section), notes=notes)
    return Section(heading=section.heading, blocks=blocks)


async def extend_section(desk: Desk, index: int, section: Section, words: int) -> Section:
    ids = _all_evidence(desk, index, section)
    blocks = await _ask(desk, index, words, ids, so_far=plain_text(section))
    return Section(heading=section.heading, blocks=(*section.blocks, *blocks))


def _all_evidence(desk: Desk, index: int, section: Section) -> list[int]:
    assignment = desk.assignments[index]
    cited = [n for sentence in section.sentences for n in sentence.passages]
    return list(dict.fromkeys((*assignment.passages, *cited, *assignment.spare)))


async def _ask(
    desk: Desk,
    index: int,
    words: int,
    ids: Sequence[int],
    *,
    body: str = "",
    so_far: str = "",
    parent: SectionReply | None = None,
    notes: Sequence[str] = (),
) -> tuple[Block, ...]:
    prompt = render_prompt(
        "writer",
        "section",
        piece=desk.rules.purpose,
        rules=desk.house_rules,
        kinds=desk.rules.blocks,
        stated=desk.grounds.stated,
        plan=desk.plan,
        instructions=desk.assignments[index].instructions,
        passages=desk.shown(ids),
        words=words,
        body=body,
        so_far=so_far,
        earlier=parent.model_dump_json(exclude_defaults=True) if parent else "",
        notes=notes,
    )
    reply = await desk.ports.ask(
        Ask(
            prompt,
            SectionReply,
            label=f"section {index + 1}{' more' * bool(so_far)}",
            words=words,
            narrow=narrowed(ids, desk.rules.blocks),
            audit=lambda reply: audit_section(reply, ids, desk.grounds),
            parent=parent,
            on_partial=show_progress(desk, index, so_far),
        )
    )
    return tuple(block_of(part, desk.rules.language) for part in reply.blocks)
