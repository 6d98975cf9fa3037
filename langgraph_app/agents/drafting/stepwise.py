"""How a small model writes: a paragraph at a time, each from one passage.

Shown several passages at once, it moves facts from one to another. Shown one, it keeps to it, and
its citation cannot be wrong. The embedded engine takes one request at a time in any case.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.agents.drafting.replies import Item, sentences_of
from langgraph_app.agents.drafting.sections import plain_text, show_progress
from langgraph_app.agents.drafting.sifting import sift, with_paragraph
from langgraph_app.agents.drafting.tables import table_of
from langgraph_app.checks.gate import inspect_text
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.terms import terms
from langgraph_app.core.asking import Ask
from langgraph_app.core.document import Document, Section, Sentence, count_words
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.evidence import Passage
from langgraph_app.core.trail import Repair
from langgraph_app.prompts.loader import render_prompt

WORDS_A_SENTENCE = 19
_MOST_SENTENCES = 5
_TRIES_WITHOUT_EVIDENCE = 3
_POINTS = 3
_ADVISES = "(Consider|Look at|Start with|Think about) "
_SLACK = 30
_MOST_STEPS = 8
_SCRAP_WORDS = 12
_DOTTED = re.compile(
    r"\b(?:[A-Za-z]\.){2,}|\w+(?:\.\w+)+|\b(?:[A-Z]|Jr|Inc|Co|Ltd|Dr|Mrs?|Ms|No|St)\."
)
_LABELLED = re.compile(r"[^.:]{1,120}: ")
_LEAST_NEW = 0.35


def one_sentence(source: str = "", opening: str = "[A-Z]") -> dict[str, str]:
    """Holds a string to one whole sentence, with a full stop inside only where `source` has one.

    It sets no length and bans no digit: the model would meet those by cutting words out.
    """
    dotted = sorted(set(_DOTTED.findall(source)))
    inside = "|".join([r'[^"\\.!?\n]', *(text.replace(".", r"\.") for text in dotted)])
    return {"pattern": f"^{opening}({inside}){{15,}}[.?]$"}


class ParagraphReply(BaseModel):
    src: list[int]
    sentences: list[str]


@dataclass(frozen=True)
class _Step:
    """What one paragraph is written from. With neither, that is the brief."""

    passage: Passage | None = None
    points: tuple[str, ...] = ()
    """For an ending, sentences of the body to draw a line of advice from."""
    closes: bool = False
    """One sentence, which ends the piece."""


async def grow_section(
    desk: Desk, document: Document, index: int, words: int, notes: Sequence[str] = ()
) -> Document:
    """Add paragraphs until the section has about `words` words, or its evidence runs out."""
    for number, step in enumerate(_steps(desk, document, index, words), 1):
        section = document.sections[index]
        missing = words - section.words
        # What later sections can make up for, so that a paragraph need not be a stub.
        slack = _SLACK if any(not s.blocks for s in document.sections[index + 1 : -1]) else 0
        if section.blocks and missing < max(
            slack, WORDS_A_SENTENCE, min(_SLACK, desk.rules.words // 15)
        ):
            break
        missing += slack
        desk.tried.update([step.passage.id] if step.passage else [])
        if step.passage and step.passage.tabular:
            document = _with_table(desk, document, index, step.passage, missing)
            continue
        label = f"section {index + 1} step {number}"
        try:
            written = await _paragraph(desk, section, index, step, missing, notes, label)
        except ModelFailure as failure:
            if not (step.passage and failure.kind == "truncated"):
                raise
            # On some passages it loops until it is cut off. There are others.
            desk.ports.repaired(Repair(action="cut", fault=failure.kind, detail=failure.cause))
            continue
        kept = sift(desk, document, index, written, missing)
        document = with_paragraph(document, index, kept)
        if kept if step.closes else not (kept or step.passage):
            break  # One closing line is enough, and the brief would bring the same reply again.
    return document


def _with_table(
    desk: Desk, document: Document, index: int, passage: Passage, room: int
) -> Document:
    section, table = document.sections[index], table_of(passage)
    if table is None or not section.blocks or Section(blocks=(table,)).words > room + _SLACK:
        return document
    grown = document.with_sections(
        {index: Section(heading=section.heading, blocks=(*section.blocks, table))}
    )
    found = inspect_text(grown, desk.grounds).blocking
    return document if any(f.place and f.place.section == index for f in found) else grown


def _steps(desk: Desk, document: Document, index: int, words: int) -> Iterator[_Step]:
    planned = desk.plan.sections[index]
    if planned.role == "ending" and index >= 2:
        leads = [s for section in document.sections[:index] for s in section.sentences[:1]]
        if not planned.heading:
            # Such as a press release's, which says who the organization is.
            for passage in _introduction(desk):
                first = split_sentences(passage.text, desk.rules.language)[0]
                yield _Step(passage.model_copy(update={"text": first}), closes=True)
        for points in ([lead.text for lead in leads[1 : 1 + _POINTS]], []):
            yield _Step(points=(desk.brief.topic, *points), closes=True)
    elif desk.grounds.passages:
        yield from map(_Step, _unused(desk, document, index))
    else:
        yield from [_Step()] * (_TRIES_WITHOUT_EVIDENCE + words // (2 * WORDS_A_SENTENCE))


def _unused(desk: Desk, document: Document, index: int) -> list[Passage]:
    """The section's share, its spares, then what no section waits for."""
    assignment, grounds = desk.assignments[index], desk.grounds
    own, planned = grounds.cited(assignment.passages), desk.plan.sections
    if planned[index].role == "opening" and any(section.heading for section in planned):
        # An article with sections opens where its best source does, and not in its middle.
        own = [*_introduction(desk), *own]
    waiting = {
        n for a in desk.assignments if not document.sections[a.section].blocks for n in a.passages
    }
    others = [passage for passage in grounds.passages.values() if passage.id not in waiting]
    used = {n for _, _, sentence in document.walk() for n in sentence.passages} | desk.tried
    offered = dict.fromkeys((*own, *grounds.cited(assignment.spare), *others))
    said = set(terms(" ".join(map(plain_text, document.sections)), desk.rules.language))

    def is_last_resort(passage: Passage) -> bool:
        own = set(terms(passage.text, desk.rules.language))
        return passage.tabular or len(own - said) < _LEAST_NEW * len(own)

    # It cannot tell that a passage is beside the point, so it keeps to the best sources first.
    best = {passage.source for passage in list(grounds.passages.values())[:_POINTS]}
    best |= {source.id for source in grounds.sources.values() if source.required}
    usable = [p for p in offered if p.id not in used and _is_usable(desk, p)]
    return sorted(usable, key=lambda p: (is_last_resort(p), p.source not in best))[:_MOST_STEPS]


def _is_usable(desk: Desk, passage: Passage) -> bool:
    """From a scrap it invents, and of a glossary it makes fragments."""
    if passage.tabular:
        return "table" in desk.rules.blocks and table_of(passage) is not None
    sentences = split_sentences(passage.text, desk.rules.language)
    labelled = sum(bool(_LABELLED.match(text)) for text in sentences)
    return count_words(passage.text) >= _SCRAP_WORDS and labelled <= max(1, len(sentences) / 2)


def _introduction(desk: Desk) -> list[Passage]:
    """The first passage of the best source, if research found it."""
    leading, passages = desk.grounds.cited(desk.assignments[0].passages[:1]), desk.grounds.passages
    return [
        p
        for lead in leading
        for p in passages.values()
        if p.source == lead.source and not p.position
    ]


async def _paragraph(
    desk: Desk,
    section: Section,
    index: int,
    step: _Step,
    missing: int,
    notes: Sequence[str],
    label: str,
) -> list[Sentence]:
    language, so_far = desk.rules.language, plain_text(section)
    count = max(1, min(_MOST_SENTENCES, -(-missing // WORDS_A_SENTENCE)))
    if step.passage:
        count = min(count, len(split_sentences(step.passage.text, language)))
    count = 1 if step.closes else count
    prompt = render_prompt(
        "writer",
        "paragraph",
        piece=desk.rules.purpose,
        rules=desk.house_rules,
        stated=desk.grounds.stated,
        plan=desk.plan,
        section=desk.plan.sections[index],
        passage=step.passage,
        points=step.points,
        closes=step.closes,
        sentences=count,
        so_far=so_far,
        notes=notes,
    )
    each = one_sentence(prompt.user, _ADVISES if step.points else "[A-Z]")
    narrow: dict[str, Any] = {
        "src": {"const": [step.passage.id] if step.passage else []},
        "sentences": {
            "minItems": count,
            "maxItems": count,
            "items": each if language.startswith("en") else {},
        },
    }
    words, progress = count * WORDS_A_SENTENCE, show_progress(desk, index, so_far)
    reply = await desk.ports.ask(
        Ask(prompt, ParagraphReply, label, words, narrow=narrow, on_partial=progress)
    )
    items = [Item(src=reply.src, text=text) for text in reply.sentences]
    return [sentence for item in items for sentence in sentences_of(item, "paragraph", language)]
