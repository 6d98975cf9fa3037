"""A document is structure: sections, blocks, and sentences bound to the passages they rest on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from langgraph_app.core.types import Value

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
