"""What research found."""

from typing import Literal

from langgraph_app.core.types import DataScope, Value


class Source(Value):
    id: str
    """A hash of its content."""
    title: str
    name: str
    """What a reader is shown: a file's name without the folders above it, or a site's host."""
    url: str | None = None
    authors: tuple[str, ...] = ()
    published: str | None = None
    scope: DataScope = "private"
    """Text from a `public` source is a third party's, and may not be copied."""
    required: bool = False


class Passage(Value):
    id: int
    """Counted from 1 within a run. It is all that a model ever writes of a citation."""
    source: str
    locator: str = ""
    """Its page, heading or sheet, as a citation shows it."""
    text: str
    context: str = ""
    """The titles above it, which often name the subject or year that its text leaves out."""
    tabular: bool = False
    """Whether the text is table rows, one a line, each cell with its header."""
    position: int = 0
    """Its order within its source. A section's tables come after its prose."""

    def as_evidence(self) -> str:
        return f"{self.context}\n{self.text}" if self.context else self.text


class Query(Value):
    text: str
    retriever: str
    status: Literal["ok", "empty", "failed"]
    hits: int = 0
    detail: str = ""


class Research(Value):
    sources: tuple[Source, ...] = ()
    passages: tuple[Passage, ...] = ()
    """In order of relevance to the topic."""
    ranked: tuple[tuple[int, ...], ...] = ()
    """For each planned section, passage ids, best first. A passage may rank for several."""
    queries: tuple[Query, ...] = ()

    @property
    def partial(self) -> bool:
        return any(query.status == "failed" for query in self.queries)

    def passages_by_id(self) -> dict[int, Passage]:
        return {passage.id: passage for passage in self.passages}

    def sources_by_id(self) -> dict[str, Source]:
        return {source.id: source for source in self.sources}
