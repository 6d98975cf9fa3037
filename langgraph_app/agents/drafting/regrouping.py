"""Puts a small model's paragraphs in their sources' order, under their sources' headings.

Each paragraph is written from one passage, so the sources' own outline fits them better than any
that this model can make.
"""

from collections.abc import Sequence
from itertools import groupby

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.agents.drafting.instructions import instructions_for
from langgraph_app.agents.drafting.sections import plain_text
from langgraph_app.agents.drafting.stepwise_plan import write_heading
from langgraph_app.checks.hygiene import faults_in
from langgraph_app.checks.terms import terms
from langgraph_app.core.article import Assignment, Plan
from langgraph_app.core.document import Block, Document, Section, count_words
from langgraph_app.core.evidence import Passage

_HEADING_WORDS = 8
_FEWEST_WORDS_TO_NAME = 40


def can_regroup(desk: Desk, document: Document) -> bool:
    """Only where one repeating slot is the whole body, and all of it was written from passages."""
    slots = [slot for slot in desk.rules.outline if slot.role == "body"]
    blocks = _body_blocks(desk, document)
    cited = all(desk.grounds.cited(block.sentences[0].passages) for block in blocks)
    return bool(blocks) and cited and len(slots) == 1 and slots[0].repeats


async def regroup(desk: Desk, document: Document) -> tuple[Document, Plan, tuple[Assignment, ...]]:
    """The document, with the plan and assignments that now describe it."""
    planned = desk.plan.sections
    body = [s for s, section in enumerate(planned) if section.role == "body"]
    first, after = body[0], body[-1] + 1
    taken = [document.title, *(section.heading for section in document.sections[after:])]
    sections = await _sections(
        desk, _in_source_order(desk, document), taken, bool(planned[first].heading)
    )
    replanned = [
        planned[first].model_copy(
            update={"heading": s.heading, "query": s.heading, "words": s.words}
        )
        for s in sections
    ]
    plan = desk.plan.model_copy(
        update={"sections": (*planned[:first], *replanned, *planned[after:])}
    )
    whole = (*document.sections[:first], *sections, *document.sections[after:])
    assignments = tuple(
        Assignment(
            section=s,
            instructions=instructions_for(plan, s),
            passages=tuple(dict.fromkeys(n for one in section.sentences for n in one.passages)),
        )
        for s, section in enumerate(whole)
    )
    return Document(title=document.title, sections=whole), plan, assignments


def _body_blocks(desk: Desk, document: Document) -> list[Block]:
    pairs = zip(desk.plan.sections, document.sections, strict=True)
    return [
        block for planned, section in pairs if planned.role == "body" for block in section.blocks
    ]


def _passage_of(desk: Desk, block: Block) -> Passage:
    return desk.grounds.cited(block.sentences[0].passages)[0]


def _in_source_order(desk: Desk, document: Document) -> list[Block]:
    sources = [p.source for _, _, s in document.walk() for p in desk.grounds.cited(s.passages)]

    def place(block: Block) -> tuple[int, int]:
        passage = _passage_of(desk, block)
        return sources.index(passage.source), passage.position

    return sorted(_body_blocks(desk, document), key=place)


async def _sections(
    desk: Desk, blocks: Sequence[Block], taken: list[str], headed: bool
) -> list[Section]:
    def subject(block: Block) -> tuple[str, str]:
        passage = _passage_of(desk, block)
        title, *headings = passage.context.split(" > ")
        heading = next((h for h in headings if _will_do(h, [title])), "")
        return heading, "" if heading else passage.source + passage.locator

    sections: list[Section] = []
    for (heading, _), group in groupby(blocks, key=subject):
        section = Section(blocks=tuple(group))
        if headed and not _will_do(heading, taken):
            title = desk.grounds.sources[_passage_of(desk, section.blocks[0]).source].title
            heading = await _written(desk, section, taken) or title * _will_do(title, taken)
        if (headed and heading) or not sections:
            sections.append(Section(heading=heading if headed else "", blocks=section.blocks))
            taken.append(heading)
        else:
            last = sections.pop()
            sections.append(Section(heading=last.heading, blocks=(*last.blocks, *section.blocks)))
    return sections


async def _written(desk: Desk, section: Section, taken: list[str]) -> str:
    """The model's heading, if it keeps to the text's words. Otherwise the text goes without."""
    if section.words < _FEWEST_WORDS_TO_NAME:
        return ""
    text, language = plain_text(section), desk.rules.language
    heading = await write_heading(desk.ports, desk.brief, desk.rules, text=text, earlier=taken)
    faithful = {*terms(heading, language)} <= {*terms(text, language)}
    return heading if faithful and _will_do(heading, taken) else ""


def _will_do(heading: str, taken: Sequence[str]) -> bool:
    new = heading.casefold() not in map(str.casefold, taken)
    return new and 0 < count_words(heading) <= _HEADING_WORDS and not any(faults_in(heading, ()))
