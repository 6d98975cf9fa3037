"""Lists all that a document states, each with the evidence that it is held against."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from langgraph_app.article.document import Block, Document, Image, Place, Sentence
from langgraph_app.article.evidence import Passage
from langgraph_app.article.findings import Part
from langgraph_app.checks.grounds import Grounds


@dataclass(frozen=True)
class Line:
    """A sentence, row, title, heading, alt text or search line."""

    sentence: Sentence
    statement: str
    """What it says: for a row, its cells with their headers."""
    part: Part
    place: Place | None
    passages: Sequence[Passage]
    """Those that it cites or, if it cites none, all that the document does."""
    cited: bool = False
    is_heading: bool = False
    image: Image | None = None
    """The picture that it is the alt text or caption of."""


def statement_of(block: Block, sentence: Sentence) -> str:
    """A table's row says nothing without its headers."""
    if block.kind != "table":
        return sentence.text
    cells = zip(block.header, sentence.cells, strict=False)
    return "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)


def passages_used(document: Document, grounds: Grounds) -> list[Passage]:
    return grounds.cited(sorted({n for _, _, s in document.walk() for n in s.passages}))


def summing_up(
    text: str, part: Part, used: Sequence[Passage], *, is_heading: bool, place: Place | None = None
) -> Line:
    return Line(Sentence(text=text), text, part, place, used, is_heading=is_heading)


def lines_of(document: Document, grounds: Grounds) -> Iterator[Line]:
    used = passages_used(document, grounds)
    for place, block, sentence in document.walk():
        own = grounds.cited(sentence.passages)
        statement, is_heading = statement_of(block, sentence), block.kind == "subheading"
        yield Line(
            sentence, statement, "body", place, own or used, bool(own), is_heading, block.image
        )
    if document.title:
        yield summing_up(document.title, "title", used, is_heading=True)
    for s, section in enumerate(document.sections):
        if section.heading:
            place = Place(section=s)
            yield summing_up(section.heading, "heading", used, is_heading=True, place=place)
        for b, block in enumerate(section.blocks):
            if (image := block.image) and image.alt:
                place, drawn = Place(section=s, block=b), grounds.cited(image.drawn_from)
                alt = Sentence(text=image.alt)
                yield Line(alt, image.alt, "alt", place, drawn or used, False, True, image)
