"""Puts a small model's paragraphs in their sources' order, under their sources' headings.

Each paragraph is written from one passage, so the sources' own outline fits them better than any
that this model can make.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from langgraph_app.agents.writing.context import Context
from langgraph_app.agents.writing.replies import plain_text
from langgraph_app.agents.writing.stepwise.planning import write_heading
from langgraph_app.article.document import Block, Document, Section, count_words
from langgraph_app.article.evidence import Passage
from langgraph_app.article.outputs import Assignment
from langgraph_app.checks.text import terms
from langgraph_app.checks.wording import faults_in

_HEADING_WORDS = 8
_FEWEST_WORDS_TO_NAME = 40


def _can_regroup(context: Context, document: Document) -> bool:
    """Only where one repeating slot is the whole body, and all of it was written from passages."""
    slots = [slot for slot in context.rules.outline if slot.role == "body"]
    blocks = _body_blocks(context, document)
    cited = all(context.grounds.cited(block.sentences[0].passages) for block in blocks)
    return bool(blocks) and cited and len(slots) == 1 and slots[0].repeats


async def regroup(context: Context, document: Document) -> tuple[Context, Document]:
    """Sections that found no evidence go. The context comes back describing the new document."""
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
    fixed = {slot.heading for slot in context.rules.outline if slot.heading}
    pairs = [(p, s) for p, s in pairs if s.blocks or s.heading in fixed] or pairs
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


def _body_blocks(context: Context, document: Document) -> list[Block]:
    pairs = zip(context.plan.sections, document.sections, strict=True)
    return [
        block for planned, section in pairs if planned.role == "body" for block in section.blocks
    ]


def _passage_of(context: Context, block: Block) -> Passage:
    return context.grounds.cited(block.sentences[0].passages)[0]


def _in_source_order(context: Context, document: Document) -> list[Block]:
    sources = [p.source for _, _, s in document.walk() for p in context.grounds.cited(s.passages)]

    def place(block: Block) -> tuple[int, int]:
        passage = _passage_of(context, block)
        return sources.index(passage.source), passage.position

    return sorted(_body_blocks(context, document), key=place)


async def _sections(
    context: Context, blocks: Sequence[Block], taken: list[str], headed: bool
) -> list[Section]:
    def subject(block: Block) -> tuple[str, str]:
        passage = _passage_of(context, block)
        title, *headings = passage.context.split(" > ")
        heading = next((h for h in headings if _will_do(h, [title])), "")
        return heading, "" if heading else passage.source + passage.locator

    sections: list[Section] = []
    for (heading, _), group in groupby(blocks, key=subject):
        section = Section(blocks=tuple(group))
        if headed and not _will_do(heading, taken):
            source = context.grounds.sources[_passage_of(context, section.blocks[0]).source]
            title = source.title if _will_do(source.title, taken) and not source.untitled else ""
            heading = await _written(context, section, taken) or title
        if (headed and heading) or not sections:
            sections.append(Section(heading=heading if headed else "", blocks=section.blocks))
            taken.append(heading)
        else:
            last = sections.pop()
            sections.append(Section(heading=last.heading, blocks=(*last.blocks, *section.blocks)))
    return sections


async def _written(context: Context, section: Section, taken: list[str]) -> str:
    """The model's heading, if it keeps to the text's words. Otherwise the text goes without."""
    if section.words < _FEWEST_WORDS_TO_NAME:
        return ""
    text, language = plain_text(section), context.rules.language
    heading = await write_heading(
        context.ports, context.brief, context.rules, text=text, earlier=taken
    )
    faithful = {*terms(heading, language)} <= {*terms(text, language)}
    return heading if faithful and _will_do(heading, taken) else ""


def _will_do(heading: str, taken: Sequence[str]) -> bool:
    new = heading.casefold() not in map(str.casefold, taken)
    return new and 0 < count_words(heading) <= _HEADING_WORDS and not any(faults_in(heading, ()))
