"""What each stage makes on the way from a plan to a finished text."""

from typing import Literal

from langgraph_app.core.document import Block, Document, Sentence
from langgraph_app.core.evidence import Source
from langgraph_app.core.findings import Finding, Judgement
from langgraph_app.core.types import Text, Value


class PlannedSection(Value):
    heading: str
    purpose: str
    role: Literal["opening", "body", "ending"]
    words: int
    query: str


class Plan(Value):
    title: str
    audience: str
    key_messages: tuple[str, ...]
    sections: tuple[PlannedSection, ...]


class Assignment(Value):
    """One section's instructions and its own share of the evidence."""

    section: int
    instructions: str
    passages: tuple[int, ...] = ()
    spare: tuple[int, ...] = ()
    """More evidence, shown only if the section has to grow."""


class Draft(Value):
    """Text made from a draft names its digest, so a new draft makes all older text stale."""

    number: int
    document: Document
    author: Literal["writer", "reviewer"] = "writer"


class Edit(Value):
    made_from: str
    document: Document
    verdict: Literal["ACCEPTED", "NEEDS_EXPANSION"]
    requests: tuple[Finding, ...] = ()
    """What the writer is asked to add."""
    unresolved: tuple[Finding, ...] = ()
    """What the editor still wanted when its rounds ran out. The record keeps it."""
    judgements: tuple[Judgement, ...] = ()
    judged: bool = False
    """Whether a model read the claims."""
    reworded: tuple[str, ...] = ()
    """Weak claims that have had their one rewrite."""


class Illustration(Value):
    made_from: str
    section: int
    figure: Block


class Reference(Value):
    number: int
    source: Source
    locator: str = ""
    passages: tuple[int, ...]


class Article(Value):
    """A document with all that code adds to it. Markdown and every export are rendered from it."""

    made_from: str
    document: Document
    references: tuple[Reference, ...] = ()
    disclosures: tuple[str, ...] = ()
    contents: bool = False
    language: str = "en"

    def citations(self, sentence: Sentence) -> list[int]:
        """The reference numbers to show after a sentence."""
        cited = set(sentence.passages)
        return [ref.number for ref in self.references if not cited.isdisjoint(ref.passages)]


class Seo(Value):
    made_from: str
    title: str
    description: str
    slug: str
    keywords: tuple[str, ...] = ()
    schema_type: str = "Article"


class Revision(Value):
    """A request to rewrite one section of a published article and leave the rest as it is."""

    parent_run: str
    section: int
    """Counted from 0."""
    instruction: Text
