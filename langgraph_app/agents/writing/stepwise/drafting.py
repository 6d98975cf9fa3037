"""Sections in turn, each taking up what those before it left of the length."""

from collections.abc import Mapping, Sequence

from langgraph_app.agents.writing.context import Context
from langgraph_app.agents.writing.drafting import announce
from langgraph_app.agents.writing.replies import plain_text
from langgraph_app.agents.writing.stepwise.paragraphs import grow_section
from langgraph_app.article.document import Document, Place, Section, count_words
from langgraph_app.checks.structure import too_long
from langgraph_app.core.trail import Repair


async def write_in_turn(
    context: Context, document: Document, notes: Mapping[int, Sequence[str]]
) -> Document:
    """Write those sections anew. One that finds nothing new to say keeps the text that it had."""
    earlier = {s: document.sections[s] for s in notes}
    blank = {s: Section(heading=section.heading, blocks=()) for s, section in earlier.items()}
    document = document.with_sections(blank)
    budgets = [section.words for section in context.plan.sections]
    for turn, s in enumerate(order := sorted(notes)):
        left = context.rules.words - document.words
        words = round(left * budgets[s] / (sum(budgets[later] for later in order[turn:]) or 1))
        announce(context, "section_started", s, document.sections[s].heading)
        document = await grow_section(context, document, s, max(words, budgets[s] // 2), notes[s])
        if not document.sections[s].blocks:
            document = document.with_sections({s: earlier[s]})
        announce(context, "section_finished", s, plain_text(document.sections[s]))
    # What one section had no evidence for, another may.
    for s in context.open_sections:
        if document.words < context.rules.min_words and context.plan.sections[s].role == "body":
            words = document.sections[s].words + context.rules.words - document.words
            document = await grow_section(context, document, s, words)
    return _trimmed(context, document)


def _trimmed(context: Context, document: Document) -> Document:
    """Cuts closing sentences of paragraphs, on which no other sentence leans, until it fits."""
    while too_long(document, context.rules) and (found := _least_needed(context, document)):
        place, text = found
        context.ports.repaired(Repair(action="cut", fault="length", before=text))
        document = document.with_sentences({place: ()})
    return document


def _least_needed(context: Context, document: Document) -> tuple[Place, str] | None:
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
                context.grounds.sources[passage.source].required
                for passage in context.grounds.cited(last.passages)
            )
            if not (required or last.text.endswith(":") or count_words(last.text) > room):
                return Place(section=s, block=b, sentence=len(block.sentences) - 1), last.text
    return None
