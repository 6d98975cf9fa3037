"""Reads Markdown back into blocks: the inverse of `article.markdown`.

Raw HTML and others' images are not interpreted. They stay in the text, where the gate sees them.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

import regex

from langgraph_app.article.document import (
    CELL_SEPARATOR,
    Block,
    BlockKind,
    Image,
    Mark,
    MarkKind,
    Sentence,
    part_of,
)
from langgraph_app.checks.text import split_sentences
from langgraph_app.core.types import clean_text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode as Node

_MARKER = re.compile(r" ?\[(?:\^[\w-]{1,40}|(\d{1,3}(?:[,–-] ?\d{1,3}){0,20}))\](?![(:])")
_OWN_IMAGE = re.compile(r"!\[(.*)\]\(([\w%.-]+)\)")
_QUOTATION = re.compile(r'(?<![^\s(\[—–])"(?=\S)[^"]*"|“[^“”]*”|„[^„“]*“|«[^«»]*»|「[^「」]*」')
_END = regex.compile(r"[.!?] \p{Lu}")
_MARKS: dict[str, MarkKind] = {"strong": "strong", "em": "emphasis", "link": "link"}


@dataclass
class InlineText:
    """Inline text, with the offsets at which markers were taken off and lines broke."""

    line: int
    text: str = ""
    markers: list[tuple[int, int]] = field(default_factory=list)
    breaks: list[int] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def read(self, node: "Node") -> None:
        if node.type == "text":
            for n, part in enumerate(_MARKER.split(node.content)):
                if n % 2:
                    self.markers += [(len(self.text), number) for number in _numbers(part or "")]
                else:
                    self._write(part)
        elif node.type == "marker":
            self.markers.append((len(self.text), int(node.content)))
        elif node.type == "text_special":
            self._write(node.content)
        elif node.type == "code_inline":
            self._write(f"`{node.content}`")
        elif node.type in ("softbreak", "hardbreak"):
            self._write(" ")
            self.breaks.append(len(self.text))
        elif node.type == "image":
            self._write("![")
            self._read_children(node)
            self._write(f"]({node.attrs['src']})")
        elif kind := _MARKS.get(node.type):
            start, position = len(self.text), len(self.marks)
            self._read_children(node)
            url = str(node.attrs.get("href", ""))
            self.marks.insert(position, Mark(kind=kind, start=start, end=len(self.text), url=url))
        else:
            self._read_children(node)

    def _read_children(self, node: "Node") -> None:
        for child in node.children:
            self.read(child)

    def _write(self, text: str) -> None:
        """White space is evened out here, since marks and markers are held by offset."""
        text = re.sub(r"\s+", " ", text)
        self.text += text.lstrip() if self.text[-1:] in ("", " ") else text

    def sentence(self, start: int = 0, end: int | None = None) -> tuple[Sentence, range]:
        end = len(self.text) if end is None else end
        first = bisect_left(self.markers, (start + 1, 0)) if start else 0
        cited = [n for _, n in self.markers[first : bisect_left(self.markers, (end + 1, 0))]]
        marks = tuple(m for m in self.marks if start < m.end and m.start < min(m.end, end))
        whole = Sentence(text=self.text, passages=tuple(dict.fromkeys(cited)), marks=marks)
        own = part_of(whole, start, start + len(self.text[start:end].rstrip()))
        first, last = bisect_right(self.breaks, start), bisect_left(self.breaks, end)
        return own, range(self.line + first, self.line + max(first, last) + 1)

    def sentences(self, language: str) -> list[tuple[Sentence, range]]:
        quoted = {n for m in _QUOTATION.finditer(self.text) for n in range(m.start() + 1, m.end())}
        found, position = set(), 0
        for sentence in split_sentences(self.text, language):
            position = self.text.index(sentence, position) + len(sentence)
            found.add(position - len(sentence))
        # The splitter misses some ends, but a marker between a full stop and a capital is one.
        found |= {n + 1 for n, _ in self.markers if _END.match(self.text[n - 1 : n + 2])}
        starts = sorted(found - quoted)
        ends = [*starts[1:], len(self.text)]
        return [self.sentence(start, end) for start, end in zip(starts, ends, strict=False)]


@dataclass
class ParsedBlock:
    """A block, with its first line, from 1, and the lines of each sentence."""

    block: Block
    line: int
    lines: list[range]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    literal = ["autolink", "reference", "html_inline", "html_block", "text_join"]
    # Past its nesting limit the parser drops text, which would hide it from the gate.
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(literal)


def nodes_of(markdown: str) -> "list[Node]":
    from markdown_it.tree import SyntaxTreeNode

    return list(SyntaxTreeNode(_parser().parse(clean_text(markdown))).children)


def read_blocks(nodes: "list[Node]", language: str) -> list[ParsedBlock]:
    parts: list[ParsedBlock] = []
    for part in (part for node in nodes for part in _read(node, language)):
        last = parts[-1] if parts else None
        if last and last.block.image and not last.lines and part.block.kind == "paragraph":
            captioned = last.block.model_copy(update={"sentences": part.block.sentences})
            parts[-1] = ParsedBlock(captioned, last.line, part.lines)
        else:
            parts.append(part)
    return parts


def _read(node: "Node", language: str) -> Iterator[ParsedBlock]:
    if node.type == "blockquote":
        for child in node.children:
            if child.type == "paragraph":
                yield _part(child, "quote", inline_of(child).sentences(language))
            else:
                yield from _read(child, language)
    elif node.type == "heading":
        heading, line = inline_of(node).sentence()
        yield _part(node, "subheading", [(heading.model_copy(update={"marks": ()}), line)])
    elif node.type in ("fence", "code_block"):
        code = node.content.rstrip("\n")
        name = node.info.strip().partition(" ")[0]
        yield ParsedBlock(Block(kind="code", code=code, language=name), _line(node), [])
    elif node.type == "table":
        yield _table(node)
    elif node.type.endswith("_list"):
        kind: BlockKind = "steps" if node.type == "ordered_list" else "list"
        yield _part(node, kind, [text.sentence() for text in texts_of(node)])
        for fence in (inner for inner in node.walk() if inner.type in ("fence", "code_block")):
            yield from _read(fence, language)
    elif node.type != "hr":
        yield _paragraph(node, language)


def _part(node: "Node", kind: BlockKind, found: list[tuple[Sentence, range]]) -> ParsedBlock:
    block = Block(kind=kind, sentences=tuple(sentence for sentence, _ in found))
    return ParsedBlock(block, _line(node), [line for _, line in found])


def _paragraph(node: "Node", language: str) -> ParsedBlock:
    text = inline_of(node)
    alone = [inner.type for inner in node.children[0].children] == ["image"]
    if alone and (found := _OWN_IMAGE.fullmatch(text.text)):
        image = Image(filename=unquote(found[2]), alt=found[1], png_base64="")
        return ParsedBlock(Block(kind="figure", image=image), text.line, [])
    return _part(node, "paragraph", text.sentences(language))


def _table(node: "Node") -> ParsedBlock:
    head, *body = (row for row in node.walk() if row.type == "tr")
    rows = []
    for row in body:
        cells = [text.sentence()[0] for text in texts_of(row)]
        joined = CELL_SEPARATOR.join(cell.text.replace("|", "¦") for cell in cells)
        cited = dict.fromkeys(number for cell in cells for number in cell.passages)
        rows.append(
            (Sentence(text=joined, passages=tuple(cited)), range(_line(row), _line(row) + 1))
        )
    part = _part(node, "table", rows)
    part.block = part.block.model_copy(update={"header": tuple(t.text for t in texts_of(head))})
    return part


def texts_of(node: "Node") -> list[InlineText]:
    return [inline_of(inner) for inner in node.walk() if inner.type == "inline"]


def inline_of(node: "Node") -> InlineText:
    text = InlineText(_line(node))
    text.read(node)
    return text


def _line(node: "Node") -> int:
    return node.map[0] + 1 if node.map else 1


def _numbers(marker: str) -> Iterator[int]:
    """The numbers of `1`, `1, 3` or `1-3`."""
    for span in filter(None, marker.split(",")):
        ends = [int(end) for end in re.split("[–-]", span)]
        yield from range(min(ends), max(ends) + 1)
