"""A small model writes the sections in turn, each to what the others left of the length."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from langgraph_app.agents.writing.context import WritingContext, announce
from langgraph_app.agents.writing.replies import plain_text
from langgraph_app.agents.writing.stepwise.paragraphs import grow_section
from langgraph_app.agents.writing.stepwise.planning import write_heading
from langgraph_app.article.document import Block, Document, Place, Section, count_words
from langgraph_app.article.evidence import Passage
from langgraph_app.article.outputs import Assignment
from langgraph_app.checks.structure import too_long
from langgraph_app.checks.text import terms
from langgraph_app.checks.wording import faults_in
from langgraph_app.core.trail import Repair, SectionFinishedEvent, SectionStartedEvent

_HEADING_WORDS = 8
_FEWEST_WORDS_TO_NAME = 40
_SMALL_MODEL_LIMIT = "A small model writes the text again from the same evidence, and no more."


async def first_draft(context: WritingContext, blank: Document) -> tuple[WritingContext, Document]:
    written = await _write_in_turn(context, blank, dict.fromkeys(context.open_sections, ()))
    return await _regroup(context, written)


async def rewrite_sections(
    context: WritingContext, document: Document, asked: Mapping[int, Sequence[str]]
) -> tuple[WritingContext, Document]:
    return context, await _write_in_turn(context, document, asked)


async def revise(context: WritingContext, document: Document) -> tuple[WritingContext, Document]:
    plan = context.plan.model_copy(update={"declined": _SMALL_MODEL_LIMIT})
    notes = {s: context.told(s) for s in context.open_sections}
    return replace(context, plan=plan), await _write_in_turn(context, document, notes)


async def _write_in_turn(
    context: WritingContext, document: Document, notes: Mapping[int, Sequence[str]]
) -> Document:
    """Write those sections anew. One that finds nothing new to say keeps the text that it had."""
    earlier = {s: document.sections[s] for s in notes}
    blank = {s: Section(heading=section.heading, blocks=()) for s, section in earlier.items()}
    document = document.with_sections(blank)
    budgets = [section.words for section in context.plan.sections]
    for turn, s in enumerate(order := sorted(notes)):
        left = context.rules.words - document.words
        words = round(left * budgets[s] / (sum(budgets[later] for later in order[turn:]) or 1))
        announce(context, SectionStartedEvent, s, document.sections[s].heading)
        document = await grow_section(context, document, s, max(words, budgets[s] // 2), notes[s])
        if not document.sections[s].blocks:
            document = document.with_sections({s: earlier[s]})
        announce(context, SectionFinishedEvent, s, plain_text(document.sections[s]))
    # What one section had no evidence for, another may.
    for s in context.open_sections:
        if document.words < context.rules.min_words and context.plan.sections[s].role == "body":
            words = document.sections[s].words + context.rules.words - document.words
            document = await grow_section(context, document, s, words)
    return _trimmed(context, document)


def _trimmed(context: WritingContext, document: Document) -> Document:
    """Cuts closing sentences of paragraphs, on which no other sentence leans, until it fits."""
    while too_long(document, context.rules) and (found := _least_needed(context, document)):
        place, text = found
        context.ports.repaired(Repair(action="cut", fault="length", before=text))
        document = document.with_sentences({place: ()})
    return document


def _least_needed(context: WritingContext, document: Document) -> tuple[Place, str] | None:
    room = document.words - context.rules.min_words
    over = {
        s: document.sections[s].words - context.plan.sections[s].words
        for s in context.open_sections
    }
    for s in sorted(over, key=lambda s: -over[s]):
        for b, block in reversed(list(enumerate(document.sections[s].blocks))):
            if block.kind != "paragraph" or (b == 0 and len(block.sentences) < 2):
                continue
            last = block.sentences[-1]
            required = any(
                context.checks.sources[passage.source].required
                for passage in context.checks.cited(last.passages)
            )
            if not (required or last.text.endswith(":") or count_words(last.text) > room):
                return Place(section=s, block=b, sentence=len(block.sentences) - 1), last.text
    return None


def _can_regroup(context: WritingContext, document: Document) -> bool:
    """Only where one repeating slot is the whole body, and all of it was written from passages."""
    slots = [slot for slot in context.rules.outline if slot.role == "body"]
    blocks = _body_blocks(context, document)
    cited = all(context.checks.cited(block.sentences[0].passages) for block in blocks)
    return bool(blocks) and cited and len(slots) == 1 and slots[0].repeats


async def _regroup(context: WritingContext, document: Document) -> tuple[WritingContext, Document]:
    """Puts the paragraphs in their sources' order, under their sources' headings.

    Each was written from one passage, so that outline fits better than any this model can make.
    Sections that found no evidence are dropped, and the plan is changed to match.
    """
    pairs = list(zip(context.plan.sections, document.sections, strict=True))
    if _can_regroup(context, document):
        body = [s for s, (planned, _) in enumerate(pairs) if planned.role == "body"]
        first, after, planned = body[0], body[-1] + 1, pairs[body[0]][0]
        taken = [document.title, *(section.heading for section in document.sections[after:])]
        blocks = _in_source_order(context, document)
        sections = await _sections(context, blocks, taken, bool(planned.heading))
        pairs[first:after] = [
            (planned.model_copy(update={"heading": s.heading, "words": s.words}), s)
            for s in sections
        ]
    pairs = [(p, s) for p, s in pairs if s.blocks or s.heading in context.fixed_headings] or pairs
    plan = context.plan.model_copy(update={"sections": tuple(planned for planned, _ in pairs)})
    assignments = tuple(
        Assignment(
            section=s,
            passages=tuple(dict.fromkeys(n for one in section.sentences for n in one.passages)),
        )
        for s, (_, section) in enumerate(pairs)
    )
    document = Document(title=document.title, sections=tuple(section for _, section in pairs))
    return replace(context, plan=plan, assignments=assignments), document


def _body_blocks(context: WritingContext, document: Document) -> list[Block]:
    pairs = zip(context.plan.sections, document.sections, strict=True)
    return [
        block for planned, section in pairs if planned.role == "body" for block in section.blocks
    ]


def _passage_of(context: WritingContext, block: Block) -> Passage:
    return context.checks.cited(block.sentences[0].passages)[0]


def _in_source_order(context: WritingContext, document: Document) -> list[Block]:
    sources = [p.source for _, _, s in document.walk() for p in context.checks.cited(s.passages)]

    def place(block: Block) -> tuple[int, int]:
        passage = _passage_of(context, block)
        return sources.index(passage.source), passage.position

    return sorted(_body_blocks(context, document), key=place)


async def _sections(
    context: WritingContext, blocks: Sequence[Block], taken: list[str], headed: bool
) -> list[Section]:
    def subject(block: Block) -> tuple[str, str]:
        passage = _passage_of(context, block)
        title, *headings = passage.context.split(" > ")
        heading = next((h for h in headings if _is_usable_heading(h, [title])), "")
        return heading, "" if heading else passage.source + passage.locator

    sections: list[Section] = []
    for (heading, _), group in groupby(blocks, key=subject):
        section = Section(blocks=tuple(group))
        if headed and not _is_usable_heading(heading, taken):
            source = context.checks.sources[_passage_of(context, section.blocks[0]).source]
            title = (
                source.title
                if _is_usable_heading(source.title, taken) and not source.untitled
                else ""
            )
            heading = await _written(context, section, taken) or title
        if (headed and heading) or not sections:
            sections.append(Section(heading=heading if headed else "", blocks=section.blocks))
            taken.append(heading)
        else:
            last = sections.pop()
            sections.append(Section(heading=last.heading, blocks=(*last.blocks, *section.blocks)))
    return sections


async def _written(context: WritingContext, section: Section, taken: list[str]) -> str:
    """The model's heading, if it keeps to the text's words. Otherwise the text goes without."""
    if section.words < _FEWEST_WORDS_TO_NAME:
        return ""
    text, language = plain_text(section), context.rules.language
    heading = await write_heading(
        context.ports, context.brief, context.rules, text=text, earlier=taken
    )
    faithful = {*terms(heading, language)} <= {*terms(text, language)}
    return heading if faithful and _is_usable_heading(heading, taken) else ""


def _is_usable_heading(heading: str, taken: Sequence[str]) -> bool:
    new = heading.casefold() not in map(str.casefold, taken)
    return new and 0 < count_words(heading) <= _HEADING_WORDS and not any(faults_in(heading, ()))
