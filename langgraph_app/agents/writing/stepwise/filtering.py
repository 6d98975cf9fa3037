"""Drops a small model's faulty sentences. Asking it to rewrite one rarely helps."""

import re

from langgraph_app.agents.writing.context import WritingContext
from langgraph_app.article.document import Block, Document, Place, Section, Sentence, count_words
from langgraph_app.checks.gate import inspect_text
from langgraph_app.checks.text import terms
from langgraph_app.core.trail import Repair

_REFERS_BACK = re.compile(
    r"(?:This|These|That|Those|It|Its|They|Their|He|She|Such|However|Additionally|Also|But|Once"
    r"|Furthermore|Moreover|Therefore|Thus|Similarly|As a result|For example"
    r"|In (?:addition|response|contrast|turn)|Instead|Consequently|Meanwhile|Nevertheless)\b"
)
_NAME_OR_FIGURE = re.compile(r"(?<=[\s(])[A-Z][a-zA-Z]+|\d+(?:[.,]\d+)*")
_FRAGMENT = re.compile(r"^[^(]*\)|: 1\.$")
_MOST_NEW = 0.25
Problem = tuple[str, str]


def stands_alone(sentence: str) -> bool:
    return not _REFERS_BACK.match(sentence)


def with_paragraph(document: Document, index: int, sentences: list[Sentence]) -> Document:
    section = document.sections[index]
    blocks = (*section.blocks, Block(sentences=tuple(sentences))) if sentences else section.blocks
    return document.with_sections({index: Section(heading=section.heading, blocks=blocks)})


def sound_sentences(
    context: WritingContext, document: Document, index: int, written: list[Sentence], room: int
) -> list[Sentence]:
    """Those that pass the checks and fit in `room` words. Each of the others is recorded as cut.

    A doubtful one goes too: from this model, it is most often an invention.
    """
    trial = with_paragraph(document, index, written)
    found = inspect_text(trial, context.checks)
    weak = (c for c in found.claims if c.verdict == "weak" and c.standing != "unchecked")
    problems = {claim.place: ("weak_claim", "") for claim in weak}
    for finding in found.blocking:
        problems[finding.place] = (finding.check, finding.message)
    kept: list[Sentence] = []
    block, follows = len(document.sections[index].blocks), False
    for n, sentence in enumerate(written):
        problem = problems.get(Place(section=index, block=block, sentence=n))
        problem = problem or _unsupported_words(context, document, sentence)
        if _FRAGMENT.search(sentence.text):
            problem = problem or ("truncated", "It is only part of a sentence.")
        if not (follows or stands_alone(sentence.text)):
            problem = problem or ("dangling", "It leans on a sentence that is not there.")
        if count_words(sentence.text) > 2 * room and (kept or block):
            problem = problem or ("length", "The section is full.")
        follows = problem is None
        if problem:
            fault, detail = problem
            context.ports.repaired(
                Repair(action="cut", fault=fault, detail=detail, before=sentence.text)
            )
        else:
            kept.append(sentence)
            room -= count_words(sentence.text)
    return kept


def _unsupported_words(
    context: WritingContext, document: Document, sentence: Sentence
) -> Problem | None:
    """The gate allows for a strong model's paraphrase and arithmetic. This one manages neither."""
    passages, language = context.checks.cited(sentence.passages), context.rules.language
    # With no passage, a name from its memory is as often wrong as right.
    given = [*context.checks.stated, *(earlier.text for _, _, earlier in document.walk())]
    source = " ".join([passage.as_evidence() for passage in passages] or given)
    known = {token.lower() for token in re.findall(r"[A-Za-z]+|\d+(?:[.,]\d+)*", source)}
    if added := [t for t in _NAME_OR_FIGURE.findall(sentence.text) if t.lower() not in known]:
        return "invention", f'Its evidence does not have "{added[0]}".'
    own = set(terms(sentence.text, language))
    if passages and len(own - set(terms(source, language))) > max(2, _MOST_NEW * len(own)):
        return "invention", "It says more than its passage does."
    return None
