"""What research found."""

from typing import Literal

from langgraph_app.core.types import DataScope, Value

SourceKind = Literal[
    "document", "web page", "spreadsheet", "slides", "transcript", "email", "paper"
]


class Source(Value):
    """A document's card. It goes wherever one of its passages goes."""

    id: str
    """A hash of its content."""
    title: str
    name: str
    """A file's name without the folders above it, or a site's host."""
    folder: str = ""
    """The folders above a file, from the one that was given."""
    untitled: bool = False
    """Whether `title` was made from the file's name, which no reader may see."""
    kind: SourceKind = "document"
    publisher: str = ""
    url: str | None = None
    authors: tuple[str, ...] = ()
    published: str | None = None
    """Its date or edition."""
    scope: DataScope = "private"
    """Text from a `public` source is a third party's, and may not be copied."""
    required: bool = False

    @property
    def card(self) -> str:
        """As a model, a check or a reviewer reads it."""
        fields = {
            "title": "" if self.untitled else self.title,
            "site" if self.url else "file": "/".join(filter(None, (self.folder, self.name))),
            "kind": self.kind,
            "by": ", ".join(self.authors[:3]),
            "publisher": self.publisher,
            "date": self.published,
        }
        return "; ".join(f"{name}: {value}" for name, value in fields.items() if value)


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
    """Its order within its source."""
    speaker: str = ""
    """Who says it, where one turn of a conversation is all that it holds."""
    query: str = ""
    """The SQL whose result it is, for a passage that code computed from the source's tables."""

    def as_evidence(self) -> str:
        return f"{self.context}\n{self.text}" if self.context else self.text


class Query(Value):
    text: str
    retriever: str
    status: Literal["ok", "empty", "failed"]
    hits: int = 0
    detail: str = ""


class Computation(Value):
    """A query that code ran on the sources' tables. Its result is the passage of that id."""

    passage: int
    sql: str
    sources: tuple[str, ...]
    """The hashes of the sources that it read."""
    columns: tuple[str, ...]
    rows: tuple[tuple[float | str | None, ...], ...]


class Withheld(Value):
    """Text that no writer sees, and that the gate refuses."""

    source: str = ""
    """Empty for what the brief keeps out."""
    reason: str
    text: str = ""
    """Empty for the whole source."""
    telltales: tuple[str, ...] = ()
    """Names and figures that only this text has."""
    secret: bool = False
    """Whether a sentence with a telltale is withheld too, in whichever source it stands."""


class SourceUse(Value):
    name: str
    use: Literal["unread", "partly read", "unused", "withheld", "partly withheld"]
    reason: str = ""


class Coverage(Value):
    """What the sources could not give, and what of them the article left aside."""

    gaps: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    sources: tuple[SourceUse, ...] = ()


class Research(Value):
    sources: tuple[Source, ...] = ()
    passages: tuple[Passage, ...] = ()
    """All that the writer may see. Where code chose them, the most relevant come first."""
    ranked: tuple[tuple[int, ...], ...] = ()
    """Where code chose: for each planned section, passage ids, best first."""
    queries: tuple[Query, ...] = ()
    computations: tuple[Computation, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    links: tuple[str, ...] = ()
    """Addresses in the user's own sources that the article may link to."""
    coverage: Coverage = Coverage()

    @property
    def partial(self) -> bool:
        return any(query.status == "failed" for query in self.queries)

    def passages_by_id(self) -> dict[int, Passage]:
        return {passage.id: passage for passage in self.passages}

    def sources_by_id(self) -> dict[str, Source]:
        return {source.id: source for source in self.sources}
