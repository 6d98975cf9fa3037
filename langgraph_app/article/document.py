"""A document is structure: sections, blocks, and sentences bound to the passages they rest on."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from langgraph_app.core.ports import Tool
from langgraph_app.core.types import Value

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BlockKind = Literal["paragraph", "list", "steps", "table", "code", "figure", "subheading", "quote"]
MarkKind = Literal["strong", "emphasis", "link"]
CELL_SEPARATOR = " | "
# Chinese and Japanese put no spaces between words, which average about two characters.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# Nor do Thai, Lao, Burmese and Khmer, whose words average about five.
_RUN_ON = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_WORD = re.compile(
    rf"[{_UNSPACED}]{{1,2}}|[{_RUN_ON}]{{1,5}}|[^\W{_UNSPACED}][^\s{_UNSPACED}{_RUN_ON}]*"
)
IMAGE_MODEL = Tool[Callable[[str], Awaitable[bytes]]]("image_model")
"""Draws a PNG from a description. Present only if the operator configured one."""
CODE_SPAN = re.compile(r"(`[^`\n]+`)")
_KINDS: dict[str, MarkKind] = {"strong": "strong", "em": "emphasis", "link": "link"}


def count_words(text: str) -> int:
    return len(_WORD.findall(text))


class Mark(Value):
    """Emphasis or a link, on `text[start:end]` of its sentence."""

    kind: MarkKind
    start: int
    end: int
    url: str = ""


class Sentence(Value):
    """A sentence, list item, table row or caption: plain text, but for `code spans`."""

    text: str
    passages: tuple[int, ...] = ()
    marks: tuple[Mark, ...] = ()
    """A table's rows have none."""
    workings: tuple[str, ...] = ()
    """The arithmetic behind a figure that its evidence lacks, such as `349 / (118 - 72)`.

    `suppose $900` declares a value that a worked example makes up.
    """

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split("|")]


class Image(Value):
    filename: str
    alt: str
    png_base64: str
    drawn_from: tuple[int, ...] = ()
    """For a chart, the passages whose figures code drew."""


class Block(Value):
    kind: BlockKind = "paragraph"
    sentences: tuple[Sentence, ...] = ()
    """The sentences, items or rows (cells joined by `CELL_SEPARATOR`), or a figure's caption."""
    header: tuple[str, ...] = ()
    """A table's column names."""
    code: str = ""
    language: str = ""
    image: Image | None = None


class Section(Value):
    heading: str = ""
    blocks: tuple[Block, ...]

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for block in self.blocks for sentence in block.sentences]

    @property
    def words(self) -> int:
        return sum(count_words(sentence.text) for sentence in self.sentences)


class Place(Value):
    """An address in a document, counted from 0. With only `section`, the section or its heading."""

    section: int
    block: int | None = None
    sentence: int | None = None


class Document(Value):
    title: str = ""
    sections: tuple[Section, ...]

    @property
    def words(self) -> int:
        """The length of the body: headings, code, references and disclosures are not counted."""
        return sum(section.words for section in self.sections)

    def walk(self) -> Iterator[tuple[Place, Block, Sentence]]:
        for s, section in enumerate(self.sections):
            for b, block in enumerate(section.blocks):
                for n, sentence in enumerate(block.sentences):
                    yield Place(section=s, block=b, sentence=n), block, sentence

    def with_sections(self, sections: Mapping[int, Section]) -> "Document":
        merged = tuple(sections.get(s, old) for s, old in enumerate(self.sections))
        return Document(title=self.title, sections=merged)

    def with_sentences(self, changes: Mapping[Place, Sequence[Sentence]]) -> "Document":
        """Put none, one or several sentences in each given place. An emptied block goes."""
        sections = {}
        for s in {place.section for place in changes}:
            blocks = []
            for b, block in enumerate(self.sections[s].blocks):
                sentences = tuple(
                    new
                    for n, old in enumerate(block.sentences)
                    for new in changes.get(Place(section=s, block=b, sentence=n), (old,))
                )
                if sentences or block.kind == "code":
                    blocks.append(block.model_copy(update={"sentences": sentences}))
            sections[s] = Section(heading=self.sections[s].heading, blocks=tuple(blocks))
        return self.with_sections(sections)


@dataclass(frozen=True)
class Span:
    """A stretch of a sentence in one style."""

    text: str
    code: bool = False
    marks: tuple[Mark, ...] = ()
    """Those that cover it, outermost first."""


def spans_of(sentence: Sentence) -> list[Span]:
    """The sentence, cut wherever its style changes. Checks read its text, and exports these."""
    text = sentence.text
    code = {match.span() for match in CODE_SPAN.finditer(text)}
    edges = {0, len(text), *(n for span in code for n in span)}
    edges |= {n for mark in sentence.marks for n in (mark.start, mark.end) if 0 < n < len(text)}
    cuts = sorted(n for n in edges if not any(start < n < end for start, end in code))
    marks = sorted(sentence.marks, key=lambda mark: (mark.start, -mark.end))
    return [
        Span(
            text[start + 1 : end - 1] if (start, end) in code else text[start:end],
            (start, end) in code,
            tuple(mark for mark in marks if mark.start <= start and end <= mark.end),
        )
        for start, end in pairwise(cuts)
    ]


def part_of(sentence: Sentence, start: int, end: int) -> Sentence:
    """`sentence.text[start:end]`, with the marks that fall there."""
    marks = tuple(
        mark.model_copy(
            update={"start": max(mark.start, start) - start, "end": min(mark.end, end) - start}
        )
        for mark in sentence.marks
        if mark.start < end and start < mark.end
    )
    return sentence.model_copy(update={"text": sentence.text[start:end], "marks": marks})


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "link", "backticks", "escape"])


def read_inline(markdown: str) -> Sentence:
    """One line of Markdown. All but emphasis, links and code stays text, for the gate to see."""
    text, marks, opened = "", list[Mark](), list[tuple[int, str]]()
    for token in _parser().parseInline(" ".join(markdown.split()))[0].children or ():
        name = token.type.rpartition("_")[0]
        if token.nesting == 1:
            opened.append((len(text), str(token.attrs.get("href", ""))))
        elif token.nesting == -1:
            start, url = opened.pop()
            if start < len(text):
                marks.append(Mark(kind=_KINDS[name], start=start, end=len(text), url=url))
        else:
            text += f"`{token.content}`" if token.type == "code_inline" else token.content
    # An inner mark closes first, and stays the inner one where two cover the same words.
    marks.reverse()
    marks.sort(key=lambda mark: (mark.start, -mark.end))
    return Sentence(text=text, marks=tuple(marks))
