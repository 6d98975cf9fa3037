"""Turns the Markdown that a model writes, with its citations, into document structure."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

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
from langgraph_app.checks.claims.check_worthiness import makes_no_claim
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.markdown import nodes_of
from langgraph_app.checks.text import split_sentences
from langgraph_app.checks.wording import is_finished, sentence_faults
from langgraph_app.core.types import Line, clean_text, one_line

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

CHART = "[chart]"
"""On a line by itself, it marks where the chart goes."""
_TABLE_RULE = re.compile(r"[\s|:-]+")
_CITATION = re.compile(
    r"`[^`]*`|(?:\s+|(?<=[.!?\]*\"”]))\[(?=\d|calc:)"
    r"(?P<ids>(?:\d{1,5}(?:, ?\d{1,5})*)?)(?:[;,]? ?calc:(?P<calc>[^][]*))?\](?!\()"
)
"""Such as ` [3, 7]` or ` [3; calc: 9 - 4]`. A code span is matched so that none is found in it."""
_KINDS: dict[str, BlockKind] = {
    "paragraph": "paragraph",
    "bullet_list": "list",
    "ordered_list": "steps",
    "blockquote": "quote",
    "heading": "subheading",
}
_PREFIXES = {
    "list": r"(?:[-*•]|\d{1,2}[.)]) ",
    "steps": r"(?:[-*•]|\d{1,2}[.)]) ",
    "subheading": "#+ ",
    "quote": "> ",
}


class WrittenSection(BaseModel):
    heading: Line = ""
    text: str


class SectionsReply(BaseModel):
    title: Line = ""
    sections: list[WrittenSection]

    @property
    def markdown(self) -> str:
        parts = [f"# {self.title}"] if self.title else []
        for n, section in enumerate(self.sections, 1):
            parts += [f"## Section {n}: {section.heading or '(no heading)'}", section.text]
        return "\n\n".join(parts)


class Citation(NamedTuple):
    offset: int
    passages: Sequence[int]
    workings: Sequence[str]


def blocks_of(written: WrittenSection, language: str) -> tuple[tuple[Block, ...], int | None]:
    """The section's blocks, and how many of them stand before the chart, if it places that."""
    markdown = clean_text(written.text)
    blocks, chart, lines = list[Block](), None, markdown.split("\n")
    for node in nodes_of(markdown):
        if _inline_texts(node) == [CHART]:
            chart = len(blocks)
        elif blocks or node.type != "heading" or _inline_texts(node) != [written.heading]:
            blocks += _blocks_in(node, lines, language)
    return tuple(block for block in blocks if block.sentences or block.code.strip()), chart


def _blocks_in(node: "SyntaxTreeNode", lines: Sequence[str], language: str) -> Iterator[Block]:
    if node.type == "table":
        # From the lines, since the parser drops whatever follows a row's last cell.
        rows = (lines[row.map[0]] for row in node.walk() if row.type == "tr" and row.map)
        header, *body = (s for row in rows for s in sentences_of(row, "table", language))
        yield Block(kind="table", header=tuple(header.cells), sentences=tuple(body))
    elif kind := "subheading" if _is_a_label(node) else _KINDS.get(node.type):
        sentences = (s for text in _inline_texts(node) for s in sentences_of(text, kind, language))
        yield Block(kind=kind, sentences=tuple(sentences))
    for code in (inner for inner in node.walk() if inner.type in ("fence", "code_block")):
        yield Block(kind="code", code=code.content.rstrip("\n"), language=one_line(code.info))


def _is_a_label(node: "SyntaxTreeNode") -> bool:
    """Models write a subheading such as "Press contact" as a line in bold."""
    bold = node.type == "paragraph" and re.fullmatch(r"\*\*([^*[\n]+)\*\*", _inline_texts(node)[0])
    return bool(bold and not is_finished(bold[1]))


def _inline_texts(node: "SyntaxTreeNode") -> list[str]:
    return [inner.content for inner in node.walk() if inner.type == "inline"]


def sentences_of(
    text: str, kind: str, language: str, passages: Sequence[int] = (), workings: Sequence[str] = ()
) -> list[Sentence]:
    """One paragraph, item, row or heading. `passages` and `workings` hold for all of it.

    A citation also covers the statements since the one before it. Markup that only repeats what
    `kind` says is taken off. No word is changed.
    """
    text = one_line(text)
    if kind == "table":
        whole = _row(text)
        citations = [_citation(found, len(whole.text)) for found in _citations_in(text)]
    else:
        # A multiplication sign in a citation must not be read as emphasis.
        text = _CITATION.sub(lambda m: m[0].replace("*", r"\*") if m["calc"] else m[0], text)
        whole, citations = _uncited(read_inline(re.sub(f"^{_PREFIXES.get(kind, '')}", "", text)))
    if not whole.text:
        return []
    if kind in ("title", "heading", "subheading"):
        return [Sentence(text=whole.text)]
    spans = _sentence_spans(whole.text, language) if kind == "paragraph" else [(0, len(whole.text))]
    sentences, supposed = [], list[str]()
    for start, end in spans:
        one = part_of(whole, start, end)
        own = [citation for citation in citations if start < citation.offset <= end]
        later = [citation for citation in citations if end < citation.offset]
        cites = own or ([] if makes_no_claim(one.text) else later[:1])
        ids = {*passages, *(n for citation in cites for n in citation.passages)}
        supposed += (w for citation in cites for w in citation.workings if w.startswith("suppose"))
        # What the paragraph shares is nothing to a sentence with no citation and no figure.
        shared = (*supposed, *workings) if ids or re.search(r"\d", one.text) else ()
        worked = dict.fromkeys((*shared, *(w for citation in cites for w in citation.workings)))
        sentences.append(
            one.model_copy(update={"passages": (*sorted(ids),), "workings": (*worked,)})
        )
    return sentences


def _row(text: str) -> Sentence:
    # A citation may have been given a cell of its own, after the last.
    text = _without_citations(re.sub(r"\|(\s*\[[^][]*\]\s*)\|$", r"| \1", text)).strip()
    cells = re.split(r"(?<!\\)\|", text[1:-1] if text[:1] == text[-1:] == "|" else text)
    row = CELL_SEPARATOR.join(read_inline(cell).text.replace("|", "¦") for cell in cells)
    return Sentence(text="" if _TABLE_RULE.fullmatch(text) else row)


def _citations_in(text: str) -> list[re.Match[str]]:
    return [found for found in _CITATION.finditer(text) if found["ids"] is not None]


def _citation(found: re.Match[str], offset: int) -> Citation:
    workings = (one.strip().removeprefix("calc:") for one in (found["calc"] or "").split(";"))
    ids = [int(n) for n in re.findall(r"\d+", found["ids"])]
    return Citation(offset, ids, [one.strip() for one in workings if one.strip()])


def _without_citations(text: str) -> str:
    return _CITATION.sub(lambda found: found[0] if found["ids"] is None else "", text)


def _uncited(sentence: Sentence) -> tuple[Sentence, list[Citation]]:
    """The sentence without its citations, and where each of them stood."""
    found = _citations_in(sentence.text)

    def moved(offset: int) -> int:
        return offset - sum(
            min(one.end(), offset) - one.start() for one in found if one.start() < offset
        )

    marks = (
        m.model_copy(update={"start": moved(m.start), "end": moved(m.end)}) for m in sentence.marks
    )
    text = _without_citations(sentence.text)
    citations = [_citation(one, moved(one.start())) for one in found]
    return Sentence(text=text, marks=tuple(m for m in marks if m.start < m.end)), citations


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


def audit_section(
    written: WrittenSection, ids: Collection[int], checks: CheckContext
) -> Iterator[tuple[str, str]]:
    """The kind and message of each fault of form. Claims are for the editor and the gate."""
    blocks, _ = blocks_of(written, checks.rules.language)
    if not blocks:
        yield "empty_reply", "The section has no text."
    for block in blocks:
        if block.kind not in checks.rules.blocks:
            yield "wrong_shape", f"A {block.kind} block is not allowed here."
        for sentence in block.sentences:
            if unknown := [n for n in sentence.passages if n not in ids]:
                yield "unretrieved_source", f"It cites passage {unknown[0]}, which was not given."
                continue
            for kind, message in sentence_faults(block, sentence, checks):
                # A repeated disclosure can only be left out, which is the editor's to do.
                if kind != "disclosures":
                    yield kind, f'"{sentence.text}": {message}'


def text_so_far(data: Any) -> str:
    """The words in a reply that is still arriving, whatever its shape turns out to be."""
    if isinstance(data, dict):
        words = (v for k, v in data.items() if k != "heading")
        return " ".join(map(text_so_far, words))
    if isinstance(data, list):
        return " ".join(map(text_so_far, data))
    return _without_citations(data) if isinstance(data, str) else ""
