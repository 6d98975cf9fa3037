"""A capable model writes: a short piece in one call, and a long one in sections at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from langgraph_app.agents.writing.context import Context
from langgraph_app.agents.writing.replies import (
    SectionsReply,
    audit_sections,
    block_of,
    cited_text,
    narrowed,
    plain_text,
    text_so_far,
)
from langgraph_app.article.document import Document, Section, read_inline
from langgraph_app.checks.text import links_in
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.ports import Ask
from langgraph_app.core.trail import Event, Repair
from langgraph_app.core.types import Tier, one_line
from langgraph_app.prompts.loader import render_prompt

ONE_CALL_WORDS = 1000
"""Up to here one hand reads best. Beyond it sections stand by themselves, and one call is slow."""
_WHOLE_DRAFT_WORDS = 3000

Notes = Mapping[int, Sequence[str]]


async def first_draft(context: Context, blank: Document) -> Document:
    planned = context.plan.sections
    lengths = {s: section.words for s, section in enumerate(planned)}
    if context.brief.tier == Tier.PREMIUM and sum(lengths.values()) > ONE_CALL_WORDS:
        # The opening and the ending can then be written with the body in view.
        body = {s: lengths.pop(s) for s, section in enumerate(planned) if section.role == "body"}
        blank = await write(context, blank, body)
    return await write(context, blank, lengths)


async def write(
    context: Context, document: Document, lengths: Mapping[int, int], notes: Notes | None = None
) -> Document:
    """Write those sections, or write them again, to those lengths."""
    whole = sum(lengths.values()) <= ONE_CALL_WORDS
    groups = [dict(sorted(lengths.items()))] if whole else [{s: n} for s, n in lengths.items()]
    written = await all_of(_write(context, document, g, notes or {}) for g in groups if g)
    document = document.with_sections({s: one for _, own in written for s, one in own.items()})
    titles = (title for title, own in written if 0 in own)
    return document.model_copy(update={"title": _named(context, document.title, next(titles, ""))})


def _named(context: Context, old: str, new: str) -> str:
    """A title or heading is the writer's to change, until a person has had a say in the piece."""
    fixed = context.notes or context.hand_written or old in _fixed_headings(context)
    return read_inline(new.lstrip("# ")).text if old and new and not fixed else old


def _fixed_headings(context: Context) -> list[str]:
    return [slot.heading for slot in context.rules.outline if slot.heading]


async def _write(
    context: Context, document: Document, lengths: dict[int, int], notes: Notes
) -> tuple[str, dict[int, Section]]:
    """With the title that it proposes."""
    for s in lengths:
        announce(context, "section_started", s, context.plan.sections[s].heading)
    ids = _evidence(context, document, lengths)
    try:
        reply = await _ask(context, document, lengths, notes, ids)
    except ModelFailure as failure:
        if failure.kind != "prompt_too_long" or len(ids) < 2:
            raise
        # Waiting cannot cure a request that is too large, and half the evidence may.
        context.ports.repaired(Repair(action="retry", fault=failure.kind, detail="With less."))
        reply = await _ask(context, document, lengths, notes, ids[: (len(ids) + 1) // 2])
    sections = {}
    for s, written in zip(lengths, reply.sections, strict=True):
        blocks = tuple(block_of(part, context.rules.language) for part in written.blocks)
        heading = _named(context, document.sections[s].heading, written.heading)
        sections[s] = Section(heading=heading, blocks=blocks)
        announce(context, "section_finished", s, plain_text(sections[s]))
    return reply.title, sections


def _evidence(context: Context, document: Document, lengths: Mapping[int, int]) -> list[int]:
    """The sections' own share first. In a short piece, the rest of the research follows."""
    own = [n for s in lengths for n in context.assignments[s].passages]
    own += [n for s in lengths for one in document.sections[s].sentences for n in one.passages]
    own += [n for s in lengths for n in context.assignments[s].spare]
    dealt = {n for assignment in context.assignments for n in assignment.passages}
    short = context.rules.words <= ONE_CALL_WORDS
    rest = [
        n
        for n, passage in context.grounds.passages.items()
        if short or (n not in dealt and context.grounds.sources[passage.source].required)
    ]
    return list(dict.fromkeys((*own, *rest)))


async def _ask(
    context: Context, document: Document, lengths: dict[int, int], notes: Notes, ids: list[int]
) -> SectionsReply:
    rules, words = context.rules, sum(lengths.values())
    in_view = range(len(document.sections)) if document.words <= _WHOLE_DRAFT_WORDS else lengths
    prompt = render_prompt(
        "writer",
        "sections",
        rules=rules,
        house_rules=context.house_rules,
        kinds=[kind for kind in rules.blocks if kind != "figure"],
        links=_links(context),
        fixed=_fixed_headings(context),
        stated=context.grounds.stated,
        plan=context.plan,
        gaps=context.research.coverage.gaps,
        sources=context.shown(ids),
        draft=cited_text(document, in_view) if document.words else "",
        notes=_told(notes, lengths),
        lengths=[(s + 1, length) for s, length in lengths.items()],
        fewest=words,
        most=min(words * 108 // 100, words * rules.max_words // rules.words),
    )
    return await context.ports.ask(
        Ask(
            prompt,
            SectionsReply,
            label=f"section {'+'.join(str(s + 1) for s in lengths)}",
            words=words * 3 // 2,
            narrow=narrowed(rules.blocks),
            audit=lambda reply: audit_sections(reply, len(lengths), ids, context.grounds),
            on_partial=_progress(context, [*lengths]),
        )
    )


def _told(notes: Notes, sections: Iterable[int]) -> list[str]:
    """Each note once, with the sections that it is about."""
    about = defaultdict(list)
    for s in sections:
        for note in notes.get(s, ()):
            about[note].append(str(s + 1))
    return [f"Section {', '.join(numbers)}: {note}" for note, numbers in about.items()]


def _links(context: Context) -> list[str]:
    """Not the sources' own addresses: code puts those in the references."""
    own = links_in("\n".join(context.grounds.stated))
    return [*dict.fromkeys((*own, *context.grounds.links))]


def _progress(context: Context, indexes: list[int]) -> Callable[[Any], None]:
    shown: dict[int, str] = {}

    def show(data: Any) -> None:
        parts = data.get("sections") if isinstance(data, dict) else None
        for s, part in zip(indexes, parts if isinstance(parts, list) else (), strict=False):
            if (text := one_line(text_so_far(part))) != shown.get(s, ""):
                shown[s] = text
                announce(context, "draft_text", s, text)

    return show


def announce(context: Context, kind: Any, section: int, text: str) -> None:
    context.ports.emit(Event(kind=kind, section=section, text=text, unverified=True))
