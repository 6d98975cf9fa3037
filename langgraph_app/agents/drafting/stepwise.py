"""How a small model writes: a paragraph at a time, each from one passage.

Shown several passages at once, it moves facts from one to another. Shown one, it keeps to it, and
its citation cannot be wrong. The embedded engine takes one request at a time in any case.
"""

import re
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.agents.drafting.replies import Item, citing, sentences_of
from langgraph_app.agents.drafting.sections import plain_text, show_progress
from langgraph_app.checks.gate import inspect_text
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.support import check_ending
from langgraph_app.core.asking import Ask
from langgraph_app.core.document import Block, Document, Place, Section, Sentence, count_words
from langgraph_app.core.trail import Repair
from langgraph_app.prompts.loader import render_prompt

WORDS_A_SENTENCE = 22
_MOST_SENTENCES = 4
_TRIES_WITHOUT_EVIDENCE = 3
_LEANS_BACK = re.compile(
    r"(?:This|These|That|Those|It|Its|They|Their|He|She|Such|However|Additionally|Also|But"
    r"|Furthermore|Moreover|Therefore|Thus|Similarly|As a result|For example|In addition)\b"
)


def one_sentence(*, digits: bool = True) -> dict[str, str]:
    """Holds a string to one whole sentence. It sets no length, which would cut one short."""
    if not digits:
        return {"pattern": r'^[A-Z][^"\\.!?0-9\[\]<>]{15,}[.?]$'}
    return {"pattern": r'^[A-Z]([^"\\.!?\[\]<>]|\.[0-9]|U\.S\.|(Inc|Co|Dr|No|St)\.){15,}[.?]$'}


def stands_alone(sentence: str) -> bool:
    return not _LEANS_BACK.match(sentence)


class ParagraphReply(BaseModel):
    src: list[int]
    sentences: list[str]


async def grow_section(
    desk: Desk, document: Document, index: int, words: int, notes: Sequence[str] = ()
) -> Document:
    """Add paragraphs until the section has about `words` words, or its evidence runs out."""
    for step, passage in enumerate(_evidence(desk, document, index, words)):
        missing = words - document.sections[index].words
        if missing < WORDS_A_SENTENCE // 2 and document.sections[index].blocks:
            break
        label = f"section {index + 1} step {step + 1}"
        written = await _paragraph(desk, document, index, passage, missing, notes, label)
        grown = _with_paragraph(document, index, _sound(desk, document, index, written, missing))
        if grown == document and passage is None:
            break  # The same request would bring the same reply.
        document = grown
    return document


def _evidence(desk: Desk, document: Document, index: int, words: int) -> Iterator[int | None]:
    assignment = desk.assignments[index]
    own = [*assignment.passages, *assignment.spare]
    if not own:
        yield from [None] * (_TRIES_WITHOUT_EVIDENCE + words // (2 * WORDS_A_SENTENCE))
        return
    cited = {n for sentence in document.sections[index].sentences for n in sentence.passages}
    tried = max((place + 1 for place, n in enumerate(own) if n in cited), default=0)
    # It misreads rows of figures, so it turns to them last.
    yield from sorted(own[tried:], key=lambda n: desk.grounds.passages[n].tabular)


async def _paragraph(
    desk: Desk,
    document: Document,
    index: int,
    passage: int | None,
    missing: int,
    notes: Sequence[str],
    label: str,
) -> list[Sentence]:
    planned, language = desk.plan.sections[index], desk.rules.language
    ids = [passage] if passage else []
    count = max(1, min(_MOST_SENTENCES, -(-missing // WORDS_A_SENTENCE)))
    if passage:
        count = min(count, len(split_sentences(desk.grounds.passages[passage].text, language)))
    so_far = plain_text(document.sections[index])
    prompt = render_prompt(
        "writer",
        "paragraph",
        piece=desk.rules.purpose,
        rules=desk.house_rules,
        stated=desk.grounds.stated,
        plan=desk.plan,
        section=planned,
        passages=desk.shown(ids),
        sentences=count,
        so_far=so_far,
        notes=notes,
    )
    has_figures = passage or re.search(r"\d", " ".join(desk.grounds.stated))
    each = one_sentence(digits=bool(has_figures)) if language.startswith("en") else {}
    reply = await desk.ports.ask(
        Ask(
            prompt,
            ParagraphReply,
            label=label,
            words=2 * count * WORDS_A_SENTENCE,
            narrow={
                "src": citing(ids) | {"minItems": len(ids), "maxItems": len(ids)},
                "sentences": {
                    "minItems": 1 if passage else count,
                    "maxItems": count,
                    "items": each,
                },
            },
            on_partial=show_progress(desk, index, so_far),
        )
    )
    items = [Item(src=reply.src, text=text) for text in reply.sentences]
    return [sentence for item in items for sentence in sentences_of(item, "paragraph", language)]


def _sound(
    desk: Desk, document: Document, index: int, written: list[Sentence], missing: int
) -> list[Sentence]:
    """The sentences that pass the checks outright and fit. A rewrite by this model rarely helps."""
    trial = _with_paragraph(document, index, written)
    found = inspect_text(trial, desk.grounds)
    problems = {c.place: ("weak_claim", "") for c in found.claims if c.verdict == "weak"}
    for finding in (*found.blocking, *check_ending(trial, desk.grounds)):
        problems[finding.place] = (finding.check, finding.message)
    kept: list[Sentence] = []
    block, follows = len(document.sections[index].blocks), True
    for n, sentence in enumerate(written):
        problem = problems.get(Place(section=index, block=block, sentence=n))
        size = count_words(sentence.text)
        if not (follows and n) and not stands_alone(sentence.text):
            problem = problem or ("dangling", "It leans on a sentence that is not there.")
        if size > 2 * missing and (kept or block):
            problem = problem or ("length", "The section is full.")
        if follows := problem is None:
            kept.append(sentence)
            missing -= size
        elif problem:
            fault, detail = problem
            desk.ports.repaired(
                Repair(action="cut", fault=fault, detail=detail, before=sentence.text)
            )
    return kept


def _with_paragraph(document: Document, index: int, sentences: list[Sentence]) -> Document:
    section = document.sections[index]
    blocks = (*section.blocks, Block(sentences=tuple(sentences))) if sentences else section.blocks
    return document.with_sections({index: Section(heading=section.heading, blocks=blocks)})
