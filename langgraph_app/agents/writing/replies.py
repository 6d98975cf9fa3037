"""The shape in which a model writes, and how it becomes document structure."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from langgraph_app.article.document import (
    CELL_SEPARATOR,
    Block,
    BlockKind,
    Document,
    Section,
    Sentence,
    part_of,
    read_inline,
)
from langgraph_app.article.markdown import render_section
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.text import split_sentences
from langgraph_app.checks.wording import sentence_faults
from langgraph_app.core.ports import Fault, Path
from langgraph_app.core.types import Line, one_line

_TABLE_RULE = re.compile(r"[\s|:-]+")
_CITATION = re.compile(r"`[^`]*`|(?:\s+|(?<=[.!?\]]))\[(\d{1,5}(?:, ?\d{1,5})*)\](?!\()")
"""Such as ` [3, 7]`. A code span is matched so that none is found inside it."""
_PREFIXES = {
    "list": r"(?:[-*•]|\d{1,2}[.)]) ",
    "steps": r"(?:[-*•]|\d{1,2}[.)]) ",
    "subheading": "#+ ",
    "quote": "> ",
}


class Item(BaseModel):
    src: list[int] = []
    """What all of it rests on. A capable writer cites within the text, sentence by sentence."""
    text: str
    calc: list[Line] = []


class Part(BaseModel):
    kind: Literal["paragraph", "list", "steps", "table", "code", "subheading", "quote"]
    language: str = ""
    items: list[Item]


class WrittenSection(BaseModel):
    heading: Line = ""
    blocks: list[Part]


class SectionsReply(BaseModel):
    title: Line = ""
    sections: list[WrittenSection]


def narrowed(kinds: Sequence[BlockKind]) -> dict[str, Any]:
    return {
        "kind": {"enum": [kind for kind in kinds if kind != "figure"]},
        "src": None,
        "language": {} if "code" in kinds else None,
    }


def sentences_of(item: Item, kind: str, language: str) -> list[Sentence]:
    """Takes off markup that says again what the structure says. No word is changed."""
    text = one_line(item.text)
    if kind == "table":
        text = _without_citations(text)
        cells = (text[1:-1] if text[:1] == text[-1:] == "|" else text).split("|")
        row = CELL_SEPARATOR.join(read_inline(cell).text for cell in cells)
        whole = Sentence(text="" if _TABLE_RULE.fullmatch(text) else row)
        cited = [(len(whole.text), cited_in(item))]
    else:
        whole, cited = _uncited(read_inline(re.sub(f"^{_PREFIXES.get(kind, '')}", "", text)))
    if kind in ("title", "heading", "subheading"):
        return [Sentence(text=whole.text)] if whole.text else []
    spans = [(0, len(whole.text))] if whole.text else []
    sentences = []
    for start, end in _sentence_spans(whole.text, language) if kind == "paragraph" else spans:
        ids = {*item.src, *(n for at, own in cited if start < at <= end for n in own)}
        one = part_of(whole, start, end)
        # A paragraph's arithmetic is nothing to a sentence with no citation and no figure.
        workings = tuple(item.calc) if ids or re.search(r"\d", one.text) else ()
        sentences.append(one.model_copy(update={"passages": (*sorted(ids),), "workings": workings}))
    return sentences


def cited_in(item: Item) -> list[int]:
    numbers = (re.findall(r"\d+", found) for found in _CITATION.findall(item.text))
    return [*item.src, *(int(n) for own in numbers for n in own)]


def _without_citations(text: str) -> str:
    return _CITATION.sub(lambda found: "" if found[1] else found[0], text)


def _uncited(sentence: Sentence) -> tuple[Sentence, list[tuple[int, list[int]]]]:
    """The sentence without its citations, and the ids that stood at each offset."""
    found = [one for one in _CITATION.finditer(sentence.text) if one[1]]

    def moved(offset: int) -> int:
        return offset - sum(
            min(one.end(), offset) - one.start() for one in found if one.start() < offset
        )

    marks = (
        m.model_copy(update={"start": moved(m.start), "end": moved(m.end)}) for m in sentence.marks
    )
    text = _without_citations(sentence.text)
    cited = [(moved(one.start()), [*map(int, one[1].split(","))]) for one in found]
    return Sentence(text=text, marks=tuple(m for m in marks if m.start < m.end)), cited


def _sentence_spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    """A quotation stays in one piece, so that it is checked whole and with its speaker."""
    start = end = 0
    for sentence in split_sentences(text, language):
        begins = text.index(sentence, end)
        start, end = start if start < end else begins, begins + len(sentence)
        if len(re.findall('["“”„«»]', text[start:end])) % 2 == 0:
            yield start, end
            start = end
    if start < end:
        yield start, end


def block_of(part: Part, language: str) -> Block:
    if part.kind == "code":
        code = "\n".join(item.text for item in part.items)
        return Block(kind="code", code=code, language=one_line(part.language))
    sentences = [s for item in part.items for s in sentences_of(item, part.kind, language)]
    if part.kind == "table" and sentences:
        return Block(kind="table", header=tuple(sentences[0].cells), sentences=tuple(sentences[1:]))
    return Block(kind=part.kind, sentences=tuple(sentences))


def plain_text(section: Section) -> str:
    return " ".join(sentence.text for sentence in section.sentences)


def cited_text(document: Document, indexes: Iterable[int]) -> str:
    """Sections as Markdown, each sentence with the ids of its passages."""
    parts = [f"# {document.title}"] if document.title else []
    for s in indexes:
        if (section := document.sections[s]).blocks:
            parts.append(f"## Section {s + 1}: {section.heading or '(no heading)'}")
            parts.append(render_section(section, lambda sentence: [*sentence.passages]))
    return "\n\n".join(parts)


def audit_sections(
    reply: SectionsReply, count: int, ids: Collection[int], grounds: CheckContext
) -> Iterator[Fault]:
    """Faults of form. What the sentences claim is for the editor and the gate."""
    if len(reply.sections) != count:
        kind = "wrong_shape" if reply.sections else "empty_reply"
        yield Fault(kind, f"Give {count} section(s), not {len(reply.sections)}.")
        return
    for s, section in enumerate(reply.sections):
        if not section.blocks:
            yield Fault("empty_reply", "The section has no text.", ("sections", s))
        for b, part in enumerate(section.blocks):
            yield from _part_faults(part, ("sections", s, "blocks", b), ids, grounds)


def _part_faults(
    part: Part, path: Path, ids: Collection[int], grounds: CheckContext
) -> Iterator[Fault]:
    block = block_of(part, grounds.rules.language)
    if part.kind not in grounds.rules.blocks:
        yield Fault("wrong_shape", f"A {part.kind} is not allowed here.", path)
    elif not (block.sentences or block.code.strip()):
        yield Fault("empty_reply", "This block has no text.", path)
    elif part.kind != "code":
        for i, item in enumerate(part.items):
            for kind, message in _item_faults(item, block, ids, grounds):
                yield Fault(kind, message, (*path, "items", i))


def _item_faults(
    item: Item, block: Block, ids: Collection[int], grounds: CheckContext
) -> Iterator[tuple[str, str]]:
    if unknown := [n for n in cited_in(item) if n not in ids]:
        yield "unretrieved_source", f"It cites passage {unknown[0]}, which was not given."
        return
    for sentence in sentences_of(item, block.kind, grounds.rules.language):
        for kind, message in sentence_faults(block, sentence, grounds):
            # A repeated disclosure can only be left out, which is the editor's to do.
            if kind != "disclosures":
                yield kind, message


def text_so_far(data: Any) -> str:
    """The words in a reply that is still arriving, whatever its shape turns out to be."""
    if isinstance(data, dict):
        words = (v for k, v in data.items() if k not in ("kind", "language", "calc", "heading"))
        return " ".join(map(text_so_far, words))
    if isinstance(data, list):
        return " ".join(map(text_so_far, data))
    return _without_citations(data) if isinstance(data, str) else ""
