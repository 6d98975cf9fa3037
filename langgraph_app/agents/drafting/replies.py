"""The shape in which a model writes a section, and how it becomes document structure."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.structure import sentence_faults
from langgraph_app.core.asking import Fault
from langgraph_app.core.document import CELL_SEPARATOR, Block, BlockKind, Section, Sentence
from langgraph_app.core.types import one_line

_EMPHASIS = re.compile(r"(?<![\w`*])(\*{1,2})(?=[^\s*])([^*`]+)(?<=\S)\1(?![\w*])")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_MARKER = re.compile(r"\s*\[(\d{1,5})\]")


class Item(BaseModel):
    # The citation comes first, so that the model chooses its evidence and then writes.
    src: list[int]
    text: str


class Part(BaseModel):
    kind: Literal["paragraph", "list", "steps", "table", "code"]
    language: str = ""
    items: list[Item]


class SectionReply(BaseModel):
    blocks: list[Part]


def citing(ids: Collection[int]) -> dict[str, Any]:
    """Narrows `src` to the passages shown."""
    return {"items": {"enum": sorted(ids)}} if ids else {"maxItems": 0}


def narrowed(ids: Collection[int], kinds: Sequence[BlockKind]) -> dict[str, Any]:
    return {
        "src": citing(ids),
        "kind": {"enum": [kind for kind in kinds if kind != "figure"]},
        "language": {} if "code" in kinds else None,
    }


def sentences_of(item: Item, kind: str, language: str) -> list[Sentence]:
    """Takes off markup that says again what the structure says. No word is changed."""
    text = _MARKER.sub(
        lambda m: "" if int(m[1]) in item.src and m[0][0].isspace() else m[0], item.text
    )
    text = one_line(_EMPHASIS.sub(r"\2", text))
    if kind == "table":
        cells = (text[1:-1] if text[:1] == text[-1:] == "|" else text).split("|")
        text = "" if _TABLE_RULE.fullmatch(text) else CELL_SEPARATOR.join(map(str.strip, cells))
    elif kind in ("list", "steps"):
        text = re.sub(r"^(?:[-*•]|\d{1,2}[.)]) ", "", text)
    texts = split_sentences(text, language) if kind == "paragraph" else [text]
    return [Sentence(text=text, passages=tuple(sorted({*item.src}))) for text in texts if text]


def block_of(part: Part, language: str) -> Block:
    if part.kind == "code":
        code = "\n".join(item.text for item in part.items)
        return Block(kind="code", code=code, language=one_line(part.language))
    sentences = [s for item in part.items for s in sentences_of(item, part.kind, language)]
    if part.kind == "table" and sentences:
        return Block(kind="table", header=tuple(sentences[0].cells), sentences=tuple(sentences[1:]))
    return Block(kind=part.kind, sentences=tuple(sentences))


def reply_of(section: Section) -> SectionReply:
    """A section as the model would have written it, to show it its own earlier text."""
    parts = []
    for block in section.blocks:
        items = [Item(src=list(s.passages), text=s.text) for s in block.sentences]
        first = block.code or CELL_SEPARATOR.join(block.header)
        items[:0] = [Item(src=[], text=first)] if first else []
        parts.append({"kind": block.kind, "language": block.language, "items": items})
    return SectionReply.model_validate({"blocks": parts})


def audit_section(reply: SectionReply, ids: Collection[int], grounds: Grounds) -> Iterator[Fault]:
    """Faults of form. What the sentences claim is for the editor and the gate."""
    if not reply.blocks:
        yield Fault("empty_reply", "The section has no text.")
    for b, part in enumerate(reply.blocks):
        block = block_of(part, grounds.rules.language)
        if part.kind not in grounds.rules.blocks:
            yield Fault("wrong_shape", f"A {part.kind} is not allowed here.", ("blocks", b))
        elif not (block.sentences or block.code.strip()):
            yield Fault("empty_reply", "This block has no text.", ("blocks", b))
        elif part.kind != "code":
            for i, item in enumerate(part.items):
                for kind, message in _item_faults(item, block, ids, grounds):
                    yield Fault(kind, message, ("blocks", b, "items", i))


def _item_faults(
    item: Item, block: Block, ids: Collection[int], grounds: Grounds
) -> Iterator[tuple[str, str]]:
    if unknown := [n for n in item.src if n not in ids]:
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
        return " ".join(text_so_far(v) for k, v in data.items() if k not in ("kind", "language"))
    if isinstance(data, list):
        return " ".join(map(text_so_far, data))
    return data if isinstance(data, str) else ""
