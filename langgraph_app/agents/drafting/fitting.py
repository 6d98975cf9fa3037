"""Works out where a document should grow or shrink to reach its length."""

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.checks.structure import characters
from langgraph_app.core.document import Document, Place, count_words
from langgraph_app.core.trail import Repair

_LEAST_WORTH_A_CALL = 30


def too_long(desk: Desk, document: Document) -> bool:
    limit = desk.rules.max_characters
    over_the_platform = limit is not None and characters(document, desk.rules) > limit
    return document.words > desk.rules.max_words or over_the_platform


def words_to_add(desk: Desk, document: Document) -> dict[int, int]:
    """By section. An empty one gets its whole budget, and the body takes up the rest."""
    planned = desk.plan.sections
    adding = {s: planned[s].words for s in desk.open_sections if not document.sections[s].blocks}
    if document.words + sum(adding.values()) >= desk.rules.min_words:
        return adding
    missing = desk.rules.words - document.words - sum(adding.values())
    body = [s for s in desk.open_sections if planned[s].role == "body"] or [*desk.open_sections]
    body.sort(key=lambda s: document.sections[s].words - planned[s].words)
    growing = body[: max(1, missing // _LEAST_WORTH_A_CALL)]
    for s in growing:
        adding[s] = adding.get(s, 0) + round(missing / len(growing))
    return adding


def words_to_keep(desk: Desk, document: Document) -> dict[int, int]:
    """For a document that is too long, the new length of each section that must be shortened."""
    scale = 1.0
    if limit := desk.rules.max_characters:
        scale = min(
            1, 0.95 * limit / characters(document, desk.rules) * document.words / desk.rules.words
        )
    budgets = {s: int(desk.plan.sections[s].words * scale) for s in desk.open_sections}
    return {s: words for s, words in budgets.items() if document.sections[s].words > 1.05 * words}


def trim(desk: Desk, document: Document) -> Document:
    """Cut closing sentences of paragraphs, in the sections most over budget, until it fits."""
    while too_long(desk, document) and (found := _least_needed(desk, document)):
        place, text = found
        desk.ports.repaired(Repair(action="cut", fault="length", before=text))
        document = document.with_sentences({place: ()})
    return document


def _least_needed(desk: Desk, document: Document) -> tuple[Place, str] | None:
    room = document.words - desk.rules.min_words
    over = {s: document.sections[s].words - desk.plan.sections[s].words for s in desk.open_sections}
    for s in sorted(over, key=lambda s: -over[s]):
        for b, block in reversed(list(enumerate(document.sections[s].blocks))):
            if block.kind != "paragraph" or (b == 0 and len(block.sentences) < 2):
                continue
            last = block.sentences[-1]
            required = any(
                desk.grounds.sources[passage.source].required
                for passage in desk.grounds.cited(last.passages)
            )
            if not (required or last.text.endswith(":") or count_words(last.text) > room):
                return Place(section=s, block=b, sentence=len(block.sentences) - 1), last.text
    return None
