"""A capable model writes: in one call or in sections at once, and then a second draft, whole."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from langgraph_app.agents.writing.context import (
    WritingContext,
    announce,
    assignments_of,
    heading_is_free,
    is_loose,
    slots_of,
)
from langgraph_app.agents.writing.hand_edits import reminder
from langgraph_app.agents.writing.replies import (
    SectionsReply,
    WrittenSection,
    audit_section,
    blocks_of,
    cited_text,
    plain_text,
    sentences_of,
    text_so_far,
)
from langgraph_app.article.document import Document, Section
from langgraph_app.article.outputs import PlannedSection
from langgraph_app.article.rules import Slot
from langgraph_app.checks.structure import characters, too_long
from langgraph_app.checks.text import links_in
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.trail import (
    DraftTextEvent,
    Repair,
    SectionFinishedEvent,
    SectionStartedEvent,
)
from langgraph_app.core.types import Tier, one_line
from langgraph_app.prompts.loader import render_prompt

ONE_CALL_WORDS = 1000
"""Beyond this a first draft is written in sections at once, since one call is slow."""
_WHOLE_DRAFT_WORDS = 3000
_MOST_SECTIONS = 100
_MARKDOWN = {
    "list": "bulleted lists",
    "steps": "numbered lists",
    "table": "tables",
    "subheading": "### subheadings",
    "quote": "block quotations",
    "code": "fenced code",
}

Notes = Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class _Task:
    """What one call is to write."""

    lengths: dict[int, int]
    """By section."""
    notes: Notes = field(default_factory=dict)
    own_outline: bool = False
    """Whether the writer chooses the sections, and the plan's are only notes."""
    earlier: SectionsReply | None = None
    """A draft of these sections to improve."""


async def first_draft(context: WritingContext, blank: Document) -> tuple[WritingContext, Document]:
    lengths = {s: section.words for s, section in enumerate(context.plan.sections)}
    short = sum(lengths.values()) <= ONE_CALL_WORDS
    twice = context.rules.words <= context.ports.ceilings.second_draft_words
    twice = twice and context.brief.tier != Tier.QUICK
    if not (short or twice):
        return await _long_draft(context, blank, lengths)
    task = _Task(lengths, own_outline=is_loose(slots_of(context.rules)))
    reply = await (_reply(context, blank, task) if short else _joined(context, blank, lengths))
    if twice:
        # Blind judges mark it higher, and much higher where the first was written in sections.
        reply = await _reply(context, blank, replace(task, earlier=reply))
    if task.own_outline:
        return _with_own_outline(context, blank, reply)
    return _with_sections(context, blank, [(task, reply)])


async def _joined(
    context: WritingContext, blank: Document, lengths: Mapping[int, int]
) -> SectionsReply:
    """The sections, written at once, as one reply."""
    parts = await all_of(_reply(context, blank, _Task({s: n})) for s, n in lengths.items())
    sections = [
        WrittenSection(heading=_named(context, planned.heading, one.heading), text=one.text)
        for planned, part in zip(blank.sections, parts, strict=True)
        for one in part.sections
    ]
    return SectionsReply(title=_named(context, blank.title, parts[0].title), sections=sections)


async def _long_draft(
    context: WritingContext, blank: Document, lengths: dict[int, int]
) -> tuple[WritingContext, Document]:
    if context.brief.tier == Tier.PREMIUM:
        # The opening and the ending can then be written with the body in view.
        planned = context.plan.sections
        body = {s: lengths.pop(s) for s, section in enumerate(planned) if section.role == "body"}
        context, blank = await write(context, blank, body)
    return await write(context, blank, lengths)


def _with_own_outline(
    context: WritingContext, blank: Document, reply: SectionsReply
) -> tuple[WritingContext, Document]:
    """The plan is rewritten to describe the sections that the writer chose."""
    slots = _slots_for(len(reply.sections), slots_of(context.rules))
    sections, planned, chart = [], [], None
    for s, (slot, written) in enumerate(zip(slots, reply.sections, strict=True)):
        blocks, place = blocks_of(written, context.rules.language)
        heading = _plain(written.heading) if heading_is_free(slot, s, context.rules) else ""
        sections.append(section := Section(heading=heading, blocks=blocks))
        cited = dict.fromkeys(n for sentence in section.sentences for n in sentence.passages)
        planned.append(
            PlannedSection(
                heading=heading,
                purpose=slot.purpose,
                role=slot.role,
                words=section.words,
                query="",
                passages=(*cited,),
            )
        )
        if context.plan.chart and place is not None:
            chart = context.plan.chart.model_copy(update={"section": s, "block": place})
        announce(context, SectionFinishedEvent, s, plain_text(section))
    # The plan's length stays, so that a draft which falls far short of it is still noticed.
    scale = sum(one.words for one in context.plan.sections) / max(
        1, sum(one.words for one in planned)
    )
    planned = [one.model_copy(update={"words": round(one.words * scale)}) for one in planned]
    plan = context.plan.model_copy(update={"sections": (*planned,), "chart": chart})
    document = Document(title=_named(context, blank.title, reply.title), sections=(*sections,))
    return replace(context, plan=plan, assignments=assignments_of(plan)), document


def _slots_for(count: int, slots: Sequence[Slot]) -> list[Slot]:
    """The template's slots, with the one that repeats used as often as that many sections need."""
    n = next(n for n, slot in enumerate(slots) if slot.repeats)
    middle = [slots[n]] * (count - len(slots) + 1)
    return [*slots[:n], *middle, *slots[n + 1 :]][:count]


async def write(
    context: WritingContext,
    document: Document,
    lengths: Mapping[int, int],
    notes: Notes | None = None,
) -> tuple[WritingContext, Document]:
    """Write those sections, or write them again, to those lengths. The chart may move."""
    whole = sum(lengths.values()) <= ONE_CALL_WORDS
    groups = [dict(sorted(lengths.items()))] if whole else [{s: n} for s, n in lengths.items()]
    tasks = [_Task(group, notes or {}) for group in groups if group]
    replies = await all_of(_reply(context, document, task) for task in tasks)
    return _with_sections(context, document, zip(tasks, replies, strict=True))


def _with_sections(
    context: WritingContext, document: Document, replies: Iterable[tuple[_Task, SectionsReply]]
) -> tuple[WritingContext, Document]:
    sections, title, chart = {}, document.title, context.plan.chart
    for task, reply in replies:
        title = _named(context, title, reply.title) if 0 in task.lengths else title
        for s, written in zip(task.lengths, reply.sections, strict=True):
            blocks, place = blocks_of(written, context.rules.language)
            heading = _named(context, document.sections[s].heading, written.heading)
            sections[s] = Section(heading=heading, blocks=blocks)
            if chart and chart.section == s:
                chart = chart.model_copy(update={"block": place})
            announce(context, SectionFinishedEvent, s, plain_text(sections[s]))
    context = replace(context, plan=context.plan.model_copy(update={"chart": chart}))
    return context, document.with_sections(sections).model_copy(update={"title": title})


def _named(context: WritingContext, old: str, new: str) -> str:
    """A title or heading is the writer's to change, until a person has had a say in the piece."""
    fixed = context.notes or context.hand_written or old in context.fixed_headings
    return _plain(new) if old and new and not fixed else old


def _plain(heading: str) -> str:
    return "".join(line.text for line in sentences_of(heading.lstrip("# "), "heading", "en"))


async def _reply(context: WritingContext, document: Document, task: _Task) -> SectionsReply:
    for s in () if task.earlier else task.lengths:
        announce(context, SectionStartedEvent, s, context.plan.sections[s].heading)
    ids = _evidence(context, document, task.lengths)
    try:
        return await _ask(context, document, task, ids)
    except ModelFailure as failure:
        if failure.kind != "prompt_too_long" or len(ids) < 2:
            raise
        # Waiting cannot cure a request that is too large, and half the evidence may.
        context.ports.repaired(Repair(action="retry", fault=failure.kind, detail="With less."))
        return await _ask(context, document, task, ids[: (len(ids) + 1) // 2])


def _evidence(context: WritingContext, document: Document, lengths: Mapping[int, int]) -> list[int]:
    """The sections' own share first. In a short piece, the rest of the research follows."""
    own = [n for s in lengths for n in context.assignments[s].passages]
    own += [n for s in lengths for one in document.sections[s].sentences for n in one.passages]
    own += [n for s in lengths for n in context.assignments[s].spare]
    dealt = {n for assignment in context.assignments for n in assignment.passages}
    short = context.rules.words <= ONE_CALL_WORDS
    rest = [
        n
        for n, passage in context.checks.passages.items()
        if short or (n not in dealt and context.checks.sources[passage.source].required)
    ]
    return list(dict.fromkeys((*own, *rest)))


async def _ask(
    context: WritingContext, document: Document, task: _Task, ids: list[int]
) -> SectionsReply:
    lengths, free = task.lengths, task.own_outline
    rules, words, chart = context.rules, sum(lengths.values()), context.plan.chart
    in_view = range(len(document.sections)) if document.words <= _WHOLE_DRAFT_WORDS else lengths
    draft = cited_text(document, in_view) if document.words else ""
    prompt = render_prompt(
        "writer",
        "sections",
        rules=rules,
        house_rules=context.house_rules,
        kinds=[name for kind, name in _MARKDOWN.items() if kind in rules.blocks],
        links=_links(context),
        fixed=context.fixed_headings,
        slots=slots_of(rules) if free else [],
        chart=chart if chart and (free or chart.section in lengths) else None,
        stated=context.checks.stated,
        plan=context.plan,
        gaps=context.research.coverage.gaps,
        sources=context.shown(ids),
        draft=task.earlier.markdown if task.earlier else draft,
        second=bool(task.earlier),
        drafted=_words_in(task.earlier, rules.language) if task.earlier else 0,
        notes=_notes_for_prompt(task.notes, lengths),
        lengths=[(s + 1, length) for s, length in lengths.items()],
        words=words,
        most=min(words * 105 // 100, words * rules.max_words // rules.words),
    )

    def audit(reply: SectionsReply) -> Iterator[Fault]:
        if not reply.sections:
            yield Fault("empty_reply", "The reply has no sections.")
        elif not free and len(reply.sections) != len(lengths):
            yield Fault(
                "wrong_shape", f"Give {len(lengths)} section(s), not {len(reply.sections)}."
            )
        else:
            for s, written in enumerate(reply.sections):
                for kind, message in audit_section(written, ids, context.checks):
                    yield Fault(kind, message, ("sections", s))

    numbers = "+".join(str(s + 1) for s in lengths)
    return await context.ports.ask(
        Ask(
            prompt,
            SectionsReply,
            label="second draft" if task.earlier else f"section {numbers}",
            words=words * 3 // 2,
            audit=audit,
            on_partial=_progress(context, range(_MOST_SECTIONS) if free else [*lengths]),
        )
    )


def _words_in(reply: SectionsReply, language: str) -> int:
    """A model cannot count them, and most often falls a fifth short of what it was asked for."""
    return sum(Section(blocks=blocks_of(one, language)[0]).words for one in reply.sections)


def _notes_for_prompt(notes: Notes, sections: Iterable[int]) -> list[str]:
    """Each note once, with the sections that it is about."""
    about = defaultdict(list)
    for s in sections:
        for note in notes.get(s, ()):
            about[note].append(str(s + 1))
    return [f"Section {', '.join(numbers)}: {note}" for note, numbers in about.items()]


def _links(context: WritingContext) -> list[str]:
    """Not the sources' own addresses: code puts those in the references."""
    own = links_in("\n".join(context.checks.stated))
    # People leave out the scheme, and a link without one leads nowhere.
    return [
        link if ":" in link or "@" in link else f"https://{link}"
        for link in dict.fromkeys((*own, *context.checks.links))
    ]


def _progress(context: WritingContext, indexes: Sequence[int]) -> Callable[[Any], None]:
    shown: dict[int, str] = {}

    def show(data: Any) -> None:
        parts = data.get("sections") if isinstance(data, dict) else None
        for s, part in zip(indexes, parts if isinstance(parts, list) else (), strict=False):
            if (text := one_line(text_so_far(part))) != shown.get(s, ""):
                shown[s] = text
                announce(context, DraftTextEvent, s, text)

    return show


async def rewrite_sections(
    context: WritingContext, document: Document, asked: Notes
) -> tuple[WritingContext, Document]:
    """Also those that must change for the piece to reach its length."""
    notes = defaultdict(list, {s: [*own] for s, own in asked.items()})
    lengths = {s: max(context.plan.sections[s].words, document.sections[s].words) for s in notes}
    growth = sum(words - document.sections[s].words for s, words in lengths.items())
    room = max(0, context.rules.words - document.words - growth) // (len(notes) or 1)
    lengths = {s: words + room for s, words in lengths.items()}
    for s, words in _fitting(context, document).items():
        lengths[s] = words
        verb = (
            "Cut it" if words < document.sections[s].words else "If its evidence has more, take it"
        )
        notes[s].append(f"{verb} to about {words} words.")
    for s in lengths:
        notes[s] += reminder(document.sections[s], context.hand_written)
    return await write(context, document, lengths, notes)


def _fitting(context: WritingContext, document: Document) -> dict[int, int]:
    """For a piece that is too long or short, the length of each section that has to change."""
    rules, planned = context.rules, context.plan.sections
    sizes = {s: document.sections[s].words for s in context.open_sections}
    if not too_long(document, rules):
        short = document.words < rules.min_words
        return {s: planned[s].words for s in sizes if short and sizes[s] < 0.8 * planned[s].words}
    target = rules.words
    if rules.max_characters:
        fits = 0.95 * document.words * rules.max_characters / characters(document, rules)
        target = min(target, int(fits))
    scale = 1 - (document.words - target) / (sum(sizes.values()) or 1)
    return {s: max(10, int(words * scale)) for s, words in sizes.items()}
