"""How a small model writes: a paragraph at a time, each from one passage.

Shown several passages at once, it moves facts from one to another. Shown one, it keeps to it, and
its citation cannot be wrong. The embedded engine takes one request at a time in any case.
"""

import asyncio
import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from langgraph_app.agents.writing.context import WritingContext, announce
from langgraph_app.agents.writing.replies import plain_text, sentences_of, text_so_far
from langgraph_app.agents.writing.stepwise.filtering import sound_sentences, with_paragraph
from langgraph_app.article.document import (
    CELL_SEPARATOR,
    Block,
    Document,
    Section,
    Sentence,
    count_words,
)
from langgraph_app.article.evidence import Passage
from langgraph_app.checks.gate import inspect_text
from langgraph_app.checks.text import split_sentences, terms
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.ports import Ask
from langgraph_app.core.trail import DraftTextEvent, Repair
from langgraph_app.prompts.loader import render_prompt

WORDS_A_SENTENCE = 19
_MOST_SENTENCES = 5
_TRIES_WITHOUT_EVIDENCE = 3
_BEST_PASSAGES = 3
_SLACK = 30
_MOST_STEPS = 8
_SCRAP_WORDS = 12
_DOTTED = re.compile(
    r"\b(?:[A-Za-z]\.){2,}|\w+(?:\.\w+)+|\b(?:[A-Z]|Jr|Inc|Co|Ltd|Dr|Mrs?|Ms|No|St)\."
)
_LABELLED = re.compile(r"[^.:]{1,120}: ")
_LEAST_NEW = 0.35


def one_sentence(source: str = "") -> dict[str, str]:
    """Holds a string to one whole sentence, with a full stop inside only where `source` has one.

    It sets no length and bans no digit: the model would meet those by cutting words out.
    """
    dotted = sorted(set(_DOTTED.findall(source)))
    inside = "|".join([r'[^"\\.!?\n]', *(text.replace(".", r"\.") for text in dotted)])
    return {"pattern": f"^[A-Z]({inside}){{15,}}[.?]$"}


class ParagraphReply(BaseModel):
    src: list[int]
    sentences: list[str]


async def grow_section(
    context: WritingContext, document: Document, index: int, words: int, notes: Sequence[str] = ()
) -> Document:
    """Add paragraphs until the section has about `words` words, or its evidence runs out."""
    for number, passage in enumerate(_steps(context, document, index, words), 1):
        section = document.sections[index]
        missing = words - section.words
        # What later sections can make up for, so that a paragraph need not be a stub.
        slack = _SLACK if any(not s.blocks for s in document.sections[index + 1 :]) else 0
        if section.blocks and missing < max(
            slack, WORDS_A_SENTENCE, min(_SLACK, context.rules.words // 15)
        ):
            break
        missing += slack
        context.tried.update([passage.id] if passage else [])
        if passage and passage.tabular:
            document = await asyncio.to_thread(
                _with_table, context, document, index, passage, missing
            )
            continue
        label = f"section {index + 1} step {number}"
        try:
            written = await _paragraph(context, section, index, passage, missing, notes, label)
        except ModelFailure as failure:
            if not (passage and failure.kind == "truncated"):
                raise
            # On some passages it loops until it is cut off. There are others.
            context.ports.repaired(Repair(action="cut", fault=failure.kind, detail=failure.cause))
            continue
        kept = await asyncio.to_thread(sound_sentences, context, document, index, written, missing)
        document = with_paragraph(document, index, kept)
        if not (kept or passage):
            break  # The brief would only bring the same reply again.
    return document


def _with_table(
    context: WritingContext, document: Document, index: int, passage: Passage, room: int
) -> Document:
    section, table = document.sections[index], table_of(passage)
    if table is None or not section.blocks or Section(blocks=(table,)).words > room + _SLACK:
        return document
    grown = document.with_sections(
        {index: Section(heading=section.heading, blocks=(*section.blocks, table))}
    )
    found = inspect_text(grown, context.checks).blocking
    return document if any(f.place and f.place.section == index for f in found) else grown


def _steps(
    context: WritingContext, document: Document, index: int, words: int
) -> Sequence[Passage | None]:
    """What each paragraph is written from. None is the brief."""
    if context.checks.passages:
        return _unused(context, document, index)
    return [None] * (_TRIES_WITHOUT_EVIDENCE + words // (2 * WORDS_A_SENTENCE))


def _unused(context: WritingContext, document: Document, index: int) -> list[Passage]:
    """The section's share, its spares, then what no section waits for."""
    assignment, checks = context.assignments[index], context.checks
    own, planned = checks.cited(assignment.passages), context.plan.sections
    if planned[index].role == "opening" and any(section.heading for section in planned):
        # An article with sections opens where its best source does, and not in its middle.
        own = [*_introduction(context), *own]
    waiting = {
        n
        for a in context.assignments
        if not document.sections[a.section].blocks
        for n in a.passages
    }
    others = [passage for passage in checks.passages.values() if passage.id not in waiting]
    used = {n for _, _, sentence in document.walk() for n in sentence.passages} | context.tried
    offered = dict.fromkeys((*own, *checks.cited(assignment.spare), *others))
    said = set(terms(" ".join(map(plain_text, document.sections)), context.rules.language))

    def is_last_resort(passage: Passage) -> bool:
        own = set(terms(passage.text, context.rules.language))
        return passage.tabular or len(own - said) < _LEAST_NEW * len(own)

    # It cannot tell that a passage is beside the point, so it keeps to the best sources first.
    best = {passage.source for passage in list(checks.passages.values())[:_BEST_PASSAGES]}
    best |= {source.id for source in checks.sources.values() if source.required}
    usable = [p for p in offered if p.id not in used and _is_usable(context, p)]
    return sorted(usable, key=lambda p: (is_last_resort(p), p.source not in best))[:_MOST_STEPS]


def _is_usable(context: WritingContext, passage: Passage) -> bool:
    """Not a very short passage, which the model pads with inventions, nor a list of definitions."""
    if passage.tabular:
        return "table" in context.rules.blocks and table_of(passage) is not None
    sentences = split_sentences(passage.text, context.rules.language)
    labelled = sum(bool(_LABELLED.match(text)) for text in sentences)
    return count_words(passage.text) >= _SCRAP_WORDS and labelled <= max(1, len(sentences) / 2)


def _introduction(context: WritingContext) -> list[Passage]:
    """The first passage of the best source, if research found it."""
    leading, passages = (
        context.checks.cited(context.assignments[0].passages[:1]),
        context.checks.passages,
    )
    return [
        p
        for lead in leading
        for p in passages.values()
        if p.source == lead.source and not p.position
    ]


async def _paragraph(
    context: WritingContext,
    section: Section,
    index: int,
    passage: Passage | None,
    missing: int,
    notes: Sequence[str],
    label: str,
) -> list[Sentence]:
    language, so_far = context.rules.language, plain_text(section)
    count = max(1, min(_MOST_SENTENCES, -(-missing // WORDS_A_SENTENCE)))
    if passage:
        count = min(count, len(split_sentences(passage.text, language)))
    prompt = render_prompt(
        "writer",
        "paragraph",
        piece=context.rules.purpose,
        rules=context.house_rules,
        stated=context.checks.stated,
        plan=context.plan,
        section=context.plan.sections[index],
        passage=passage,
        card=context.checks.sources[passage.source].card if passage else "",
        sentences=count,
        so_far=so_far,
        notes=notes,
    )
    each = one_sentence(passage.text if passage else prompt.user)
    narrow: dict[str, Any] = {
        "src": {"const": [passage.id] if passage else []},
        "sentences": {
            "minItems": count,
            "maxItems": count,
            "items": each if language.startswith("en") else {},
        },
    }
    words = count * WORDS_A_SENTENCE

    def progress(data: Any) -> None:
        if text := " ".join(f"{so_far} {text_so_far(data)}".split()):
            announce(context, DraftTextEvent, index, text)

    reply = await context.ports.ask(
        Ask(prompt, ParagraphReply, label, words, narrow=narrow, on_partial=progress)
    )
    return [
        s for text in reply.sentences for s in sentences_of(text, "paragraph", language, reply.src)
    ]


_ROWS = range(2, 9)
_WORDS_A_CELL = 6


def table_of(passage: Passage) -> Block | None:
    """A source's table as it is, since this model garbles one that it rewrites as prose.

    None unless its rows are few, short and all under the same headers.
    """
    rows = [
        [cell.partition(": ") for cell in line.split("; ")] for line in passage.text.split("\n")
    ]
    headers = {tuple(name for name, _, _ in row) for row in rows}
    values = [[value for _, _, value in row] for row in rows]
    short = all(0 < count_words(value) <= _WORDS_A_CELL for row in values for value in row)
    if len(rows) not in _ROWS or len(headers) > 1 or not short or "|" in passage.text:
        return None
    sentences = (Sentence(text=CELL_SEPARATOR.join(row), passages=(passage.id,)) for row in values)
    return Block(kind="table", header=headers.pop(), sentences=tuple(sentences))
