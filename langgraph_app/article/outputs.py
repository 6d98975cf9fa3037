"""What each stage makes on the way from a plan to a finished text."""

from typing import Literal

from langgraph_app.article.document import Block, Document, Section, Sentence
from langgraph_app.article.evidence import Source
from langgraph_app.article.findings import Finding, Judgement
from langgraph_app.core.review import Note
from langgraph_app.core.types import Line, Text, Value


class PlannedSection(Value):
    heading: str
    purpose: str
    role: Literal["opening", "body", "ending"]
    words: int
    query: str
    """What to search for, where the planner did not choose the passages."""
    points: tuple[str, ...] = ()
    passages: tuple[int, ...] = ()


class Chart(Value):
    passage: int
    """The computed result to draw."""
    kind: Literal["bar", "line"]
    title: str
    section: int
    block: int | None = None
    """How many of the section's blocks stand before it. None puts it at the end."""


class Plan(Value):
    title: str
    audience: str
    key_messages: tuple[str, ...]
    sections: tuple[PlannedSection, ...]
    search_title: str = ""
    description: str = ""
    chart: Chart | None = None
    unlisted: tuple[str, ...] = ()
    """Sources that no reader could look up, such as the team's own notes and mail."""
    declined: str = ""
    """What the last revision could not do as asked, and why."""


class Assignment(Value):
    """One section's own share of the evidence."""

    section: int
    passages: tuple[int, ...] = ()
    spare: tuple[int, ...] = ()
    """More evidence, shown only if the section has to grow."""


class Draft(Value):
    """Text made from a draft names its digest, so a new draft makes all older text stale."""

    number: int
    document: Document
    author: Literal["writer", "reviewer"] = "writer"
    judgements: tuple[Judgement, ...] = ()
    """In Quick, which has no editor."""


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


class Illustration(Value):
    made_from: str
    section: int
    figure: Block
    block: int | None = None


class Reference(Value):
    number: int
    source: Source
    locator: str = ""
    passages: tuple[int, ...]
    label: str = ""
    """What a reader is shown. Without it, that is the source's title and name."""
    listed: bool = True
    """An unlisted one has no marker or entry in the text. The record and the desk keep it."""


class Article(Value):
    """A document with all that code adds to it. Markdown and every export are rendered from it."""

    made_from: str
    document: Document
    references: tuple[Reference, ...] = ()
    disclosures: tuple[str, ...] = ()
    contents: bool = False
    language: str = "en"
    markers: Literal["sentence", "run", "none"] = "sentence"
    """With `run`, a section's blocks share one marker for as long as they cite the same."""

    @property
    def listed(self) -> tuple[Reference, ...]:
        return tuple(reference for reference in self.references if reference.listed)

    def markers_in(self, block: Block) -> list[list[int]]:
        """The reference numbers that a reader sees after each sentence of a block."""
        if self.markers == "sentence" and block.kind != "subheading":
            return [self.citations(sentence) for sentence in block.sentences]
        markers: list[list[int]] = [[] for _ in block.sentences]
        if self.markers == "run":
            own = (s for s in self.document.sections if any(b is block for b in s.blocks))
            for numbers, places in self._runs(next(own)):
                # In a cell, a marker would seem to be about that one figure.
                last, n = next((p for p in places[::-1] if p[0].kind != "table"), places[-1])
                if last is block:
                    markers[n] = sorted(numbers)
        return markers

    def _runs(self, section: Section) -> list[tuple[set[int], list[tuple[Block, int]]]]:
        """The listed references of each run of blocks, and the sentences that cite them."""
        listed = {reference.number for reference in self.listed}
        runs: list[tuple[set[int], list[tuple[Block, int]]]] = []
        for block in (block for block in section.blocks if block.kind != "subheading"):
            cited = [listed.intersection(self.citations(one)) for one in block.sentences]
            numbers = set[int]().union(*cited)
            places = [(block, n) for n, own in enumerate(cited) if own]
            if (
                runs
                and block.kind == "paragraph"
                and all(b.kind == "table" for b, _ in runs[-1][1])
            ):
                # A cell is no place for a marker, so a table's goes on the paragraph below it.
                runs[-1][0].update(numbers)
                runs[-1][1].append((block, len(cited) - 1))
            elif runs and (
                numbers == runs[-1][0] or (block.kind == "table" and numbers < runs[-1][0])
            ):
                runs[-1][1].extend(places)
            elif numbers:
                runs.append((numbers, places))
        return runs

    def citations(self, sentence: Sentence) -> list[int]:
        """The numbers of all the references that a sentence rests on."""
        cited = set(sentence.passages)
        return [ref.number for ref in self.references if not cited.isdisjoint(ref.passages)]


class Seo(Value):
    made_from: str
    title: str
    description: str
    slug: str
    keywords: tuple[str, ...] = ()
    schema_type: str = "Article"
    date: str = ""


class Revision(Value):
    """A request for a new version of a published article."""

    parent_run: str
    section: int | None = None
    """The one section that may change, counted from 0. None leaves it to the instruction."""
    instruction: Text
    sources: tuple[Text, ...] = ()
    """Files and URLs to read beside the article's own."""
    comments: tuple[Note, ...] = ()
    """More notes, beside the instruction."""
    by_hand: Text = ""
    """The new text itself, which no model rewrites: an article's Markdown, or a page's JSON."""
    editor: Line = ""
    """Who wrote `by_hand`."""

    @property
    def all_notes(self) -> tuple[Note, ...]:
        own = (
            [Note(text=self.instruction, section=self.section)] if self.instruction.strip() else []
        )
        return (*own, *self.comments)

    @property
    def named_section(self) -> int:
        """For a landing page, which is only ever revised by section."""
        assert self.section is not None
        return self.section
