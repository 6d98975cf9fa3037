"""Reads Markdown back into a document: the inverse of `core.markdown`.

Links, images and raw HTML are not interpreted. They stay in the text, where the gate sees them.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from langgraph_app.checks.sentences import split_sentences
from langgraph_app.core.document import (
    CELL_SEPARATOR,
    Block,
    BlockKind,
    Document,
    Image,
    Place,
    Section,
    Sentence,
)
from langgraph_app.core.markdown import REFERENCE_HEADINGS
from langgraph_app.core.types import clean_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(\w[\w-]*:.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_MARKER = re.compile(r" ?\[(?:\^[\w-]{1,40}|(\d{1,3}(?:[,–-] ?\d{1,3}){0,20}))\](?![(:])")
_OWN_IMAGE = re.compile(r"!\[(.*)\]\(([\w%.-]+)\)")
_CONTENTS_ENTRY = re.compile(r"\[.*\]\(#[^\s()]*\)")
_BIBLIOGRAPHIES = {h.casefold() for h in REFERENCE_HEADINGS} | {"bibliography", "works cited"}


@dataclass(frozen=True)
class ParsedDraft:
    document: Document
    """`Sentence.passages` holds the reference numbers that the sentence cited."""
    lines: dict[Place, int]
    """The line, from 1, of each section, block and sentence."""
    title_line: int = 1
    front_matter: str = ""
    references: tuple[str, ...] = ()
    """The entries of a closing list of references, which is no part of the document."""


@dataclass
class _Text:
    """Inline text, with the offsets at which markers were taken off and lines broke."""

    line: int
    text: str = ""
    markers: list[tuple[int, int]] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)

    def add(self, text: str) -> None:
        for n, part in enumerate(_MARKER.split(text)):
            if n % 2:
                self.markers += [(len(self.text), number) for number in _numbers(part or "")]
            else:
                self.text += part

    def sentence(self, start: int = 0, end: int | None = None) -> tuple[Sentence, int]:
        end = len(self.text) if end is None else end
        first = bisect_left(self.markers, (start + 1, 0)) if start else 0
        cited = [n for _, n in self.markers[first : bisect_left(self.markers, (end + 1, 0))]]
        text = " ".join(self.text[start:end].split())
        line = self.line + bisect_right(self.breaks, start)
        return Sentence(text=text, passages=tuple(dict.fromkeys(cited))), line

    def sentences(self, language: str) -> list[tuple[Sentence, int]]:
        starts, position = [], 0
        for sentence in split_sentences(self.text, language):
            starts.append(self.text.index(sentence, position))
            position = starts[-1] + len(sentence)
        ends = [*starts[1:], len(self.text)]
        return [self.sentence(start, end) for start, end in zip(starts, ends, strict=False)]


@dataclass
class _Part:
    """A block, with its own line and that of each sentence."""

    block: Block
    line: int
    lines: list[int]


def parse_draft(markdown: str, language: str = "en") -> ParsedDraft:
    front_matter, nodes = _without_front_matter(markdown)
    title = _Text(1)
    if nodes and nodes[0].tag == "h1":
        title = _inline(nodes.pop(0))
    groups = _under_headings(_without_contents(nodes))
    references: tuple[str, ...] = ()
    if groups and _is_bibliography(*groups[-1]):
        references = tuple(text.text for node in groups.pop()[1] for text in _texts(node))
    sections, lines = [], {}
    for s, (heading, body) in enumerate(groups):
        parts = _parts(body, language)
        sections.append(Section(heading=heading.text, blocks=tuple(p.block for p in parts)))
        lines[Place(section=s)] = heading.line
        for b, part in enumerate(parts):
            lines[Place(section=s, block=b)] = part.line
            lines |= {Place(section=s, block=b, sentence=n): at for n, at in enumerate(part.lines)}
    document = Document(title=title.text, sections=tuple(sections))
    return ParsedDraft(document, lines, title.line, front_matter, references)


def parse_blocks(markdown: str, language: str = "en") -> tuple[Block, ...]:
    """One section's body. A figure comes back with its file's name, and without its pixels."""
    return tuple(part.block for part in _parts(_nodes(markdown), language))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    literal = ["link", "image", "autolink", "reference", "html_inline", "html_block", "text_join"]
    # Past its nesting limit the parser drops text, which would hide it from the gate.
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(literal)


def _nodes(markdown: str) -> "list[Node]":
    from markdown_it.tree import SyntaxTreeNode

    return list(SyntaxTreeNode(_parser().parse(clean_text(markdown))).children)


def _without_front_matter(markdown: str) -> "tuple[str, list[Node]]":
    markdown = re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff"))
    found = _FRONT_MATTER.match(markdown)
    if found is None:
        return "", _nodes(markdown)
    return found[1], _nodes("\n" * found[0].count("\n") + markdown[found.end() :])


def _without_contents(nodes: "list[Node]") -> "list[Node]":
    for n, node in enumerate(nodes[:2]):
        entries = [text.text for text in _texts(node)] if node.type == "bullet_list" else []
        labelled = n == 0 or len(_inline(nodes[0]).text.split()) <= 3
        if entries and labelled and all(map(_CONTENTS_ENTRY.fullmatch, entries)):
            return nodes[n + 1 :]
    return nodes


def _under_headings(nodes: "list[Node]") -> "list[tuple[_Text, list[Node]]]":
    groups: list[tuple[_Text, list[Node]]] = []
    for node in nodes:
        if node.type == "heading":
            groups.append((_inline(node), []))
        elif groups:
            groups[-1][1].append(node)
        else:
            groups.append((_Text(_line(node)), [node]))
    return groups


def _is_bibliography(heading: _Text, body: "list[Node]") -> bool:
    name = heading.text.casefold()
    # "Sources" may as well head a section of prose.
    listed = all(node.type.endswith("_list") for node in body)
    return name in _BIBLIOGRAPHIES or (name == "sources" and listed)


def _parts(nodes: "list[Node]", language: str) -> list[_Part]:
    parts: list[_Part] = []
    for part in (part for node in nodes for part in _read(node, language)):
        last = parts[-1] if parts else None
        if last and last.block.image and not last.lines and part.block.kind == "paragraph":
            captioned = last.block.model_copy(update={"sentences": part.block.sentences})
            parts[-1] = _Part(captioned, last.line, part.lines)
        else:
            parts.append(part)
    return parts


def _read(node: "Node", language: str) -> Iterator[_Part]:
    if node.type == "blockquote":
        for child in node.children:
            yield from _read(child, language)
    elif node.type in ("fence", "code_block"):
        code = node.content.rstrip("\n")
        name = node.info.strip().partition(" ")[0]
        yield _Part(Block(kind="code", code=code, language=name), _line(node), [])
    elif node.type == "table":
        yield _table(node)
    elif node.type.endswith("_list"):
        kind: BlockKind = "steps" if node.type == "ordered_list" else "list"
        yield _part(node, kind, [text.sentence() for text in _texts(node)])
        for fence in (inner for inner in node.walk() if inner.type in ("fence", "code_block")):
            yield from _read(fence, language)
    elif node.type != "hr":
        yield _paragraph(node, language)


def _part(node: "Node", kind: BlockKind, found: list[tuple[Sentence, int]]) -> _Part:
    block = Block(kind=kind, sentences=tuple(sentence for sentence, _ in found))
    return _Part(block, _line(node), [line for _, line in found])


def _paragraph(node: "Node", language: str) -> _Part:
    text = _inline(node)
    if found := _OWN_IMAGE.fullmatch(text.text):
        image = Image(filename=unquote(found[2]), alt=found[1], png_base64="")
        return _Part(Block(kind="figure", image=image), text.line, [])
    return _part(node, "paragraph", text.sentences(language))


def _table(node: "Node") -> _Part:
    head, *body = (row for row in node.walk() if row.type == "tr")
    rows = []
    for row in body:
        cells = [text.sentence()[0] for text in _texts(row)]
        joined = CELL_SEPARATOR.join(cell.text.replace("|", "¦") for cell in cells)
        cited = dict.fromkeys(number for cell in cells for number in cell.passages)
        rows.append((Sentence(text=joined, passages=tuple(cited)), _line(row)))
    part = _part(node, "table", rows)
    part.block = part.block.model_copy(update={"header": tuple(t.text for t in _texts(head))})
    return part


def _texts(node: "Node") -> list[_Text]:
    return [_inline(inner) for inner in node.walk() if inner.type == "inline"]


def _inline(node: "Node") -> _Text:
    text = _Text(_line(node))
    for inner in node.walk():
        if inner.type == "text":
            text.add(inner.content)
        elif inner.type == "text_special":
            text.text += inner.content
        elif inner.type == "code_inline":
            text.text += f"`{inner.content}`"
        elif inner.type in ("softbreak", "hardbreak"):
            text.text += " "
            text.breaks.append(len(text.text))
    return text


def _line(node: "Node") -> int:
    return node.map[0] + 1 if node.map else 1


def _numbers(marker: str) -> Iterator[int]:
    """The numbers of `1`, `1, 3` or `1-3`."""
    for span in filter(None, marker.split(",")):
        ends = [int(end) for end in re.split("[–-]", span)]
        yield from range(min(ends), max(ends) + 1)
