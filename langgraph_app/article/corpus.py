"""The corpus: all that one run may read, and the only way in which a stage reads it."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args

from pydantic import AliasChoices, ConfigDict, Field

from langgraph_app.article.evidence import Computation, Passage, Query, Research, Source, SourceKind
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import CopydeskError, NoEvidence
from langgraph_app.core.ports import Tool
from langgraph_app.core.scope import Ports
from langgraph_app.core.types import DataScope, Value


class BadQuery(CopydeskError):
    """SQL that was refused or failed. The message is for the model that wrote it."""

    kind = "bad_query"


class Corpus(Protocol):
    @property
    def sources(self) -> Mapping[str, Source]: ...

    @property
    def passages(self) -> Mapping[int, Passage]:
        """In the sources' own order. The rows of a long table are data, and are not among them."""

    @property
    def queries(self) -> Sequence[Query]:
        """One for each search, and for each file that could not be read."""

    @property
    def longest_table(self) -> int:
        """In rows."""

    def tables(self, opened: Collection[str]) -> Mapping[str, str]:
        """By source, the profile of its long tables, and in `opened` sources of the others too."""

    async def rank(self, texts: Sequence[str]) -> list[dict[int, float]]:
        """For each text, the passages that bear on it by meaning or words, best first."""

    async def compute(self, sql: str, purpose: str) -> Computation:
        """Run a query on the tables, and add its result to `passages`. Raises `BadQuery`."""


OutsideTool = Literal["fetch", "web", "academic", "connector"]
"""The names under which a contract grants calls that leave the machine."""


class Excerpt(Value):
    """A passage before a run has given it a number."""

    text: str
    headings: tuple[str, ...] = ()
    locator: str = ""
    tabular: bool = False
    speaker: str = ""
    """Who says it, where one turn of a conversation is all that it holds."""
    table: int | None = None
    """For rows, which of the reading's `tables` they are from."""


class Column(Value):
    name: str
    type: Literal["number", "date", "text"] = "text"
    unit: str = ""
    """What its numbers count as the file shows them, such as `$`, `%` or `€ thousands`."""


class DataTable(Value):
    """A table as data. Numbers are as shown (12.5 for 12.5%), dates ISO, and blanks None."""

    title: str = ""
    locator: str = ""
    columns: tuple[Column, ...]
    rows: tuple[tuple[float | str | None, ...], ...]
    totals: tuple[int, ...] = ()
    """The rows that add up others, counted from 0."""


class Reading(Value):
    """What a file or a page says. It depends on the content alone, so runs can share it."""

    # It never enters a checkpoint, and validating a long document again is slow.
    model_config = ConfigDict(revalidate_instances="never")

    id: str
    title: str = ""
    kind: SourceKind = "document"
    authors: tuple[str, ...] = ()
    publisher: str = ""
    published: str | None = None
    excerpts: tuple[Excerpt, ...]
    tables: tuple[DataTable, ...] = ()
    scanned_pages: tuple[int, ...] = ()
    """Pages that are only a picture, and so were not read."""
    gaps: tuple[str, ...] = ()
    """What else was left out as doubtful. Each goes on from the file's name: "has a table…"."""


class SourceDocument(Value):
    """A file or a web page: where it is from, and what it says."""

    source: Source
    reading: Reading


class Found(Value):
    """Documents, and a `Query` for each search, and each file that could not be read."""

    model_config = ConfigDict(serialize_by_alias=True)

    # Saved cases and recorded calls store it as "holdings".
    documents: tuple[SourceDocument, ...] = Field(
        default=(),
        validation_alias=AliasChoices("holdings", "documents"),
        serialization_alias="holdings",
    )
    queries: tuple[Query, ...] = ()

    @property
    def failures(self) -> list[Query]:
        return [query for query in self.queries if query.status == "failed"]

    @classmethod
    def merged(cls, parts: Iterable["Found"]) -> "Found":
        every = list(parts)
        return cls(
            documents=tuple(document for part in every for document in part.documents),
            queries=tuple(query for part in every for query in part.queries),
        )


@dataclass(frozen=True)
class Lookup:
    """A call that leaves the machine. It is made from the brief, before any source is read."""

    tool: OutsideTool
    scope: DataScope
    target: str
    query: str
    call: Callable[[], Awaitable[Found]]
    required: bool = False


class CorpusLoader(Protocol):
    @property
    def lookups(self) -> Sequence[Lookup]:
        """The outside calls that the brief asks for. A stage makes them with `look_up`."""

    async def scopes(self) -> set[DataScope]:
        """The kinds of data in its files and collections."""

    async def open(self, outside: Found, known: Research) -> Corpus:
        """Its documents and the `outside` ones. The passages of `known` keep their numbers."""

    def reopen(self, known: Research) -> Corpus:
        """Those passages alone, for when the documents can no longer be had."""


CORPUS = Tool[CorpusLoader]("shelf")
"""Contracts and stored trails know this tool as `shelf`."""
RESEARCH_TOOLS = (CORPUS.name, *get_args(OutsideTool))


async def open_corpus(
    ports: Ports, known: Research | None = None, *, searching: bool = True
) -> Corpus:
    """All that the brief names, if the stage's contract allows every kind of data in it."""
    loader = ports.tool(CORPUS)
    for scope in sorted(await loader.scopes()):
        ports.tool(CORPUS, scope)
    lookups = (lookup for lookup in loader.lookups if searching or lookup.tool == "fetch")
    return await loader.open(await look_up(ports, lookups), known or Research())


async def look_up(ports: Ports, lookups: Iterable[Lookup]) -> Found:
    """Make the calls all at once, each under the contract, counted and kept for a resume."""
    return Found.merged(await all_of(_look_up(ports, lookup) for lookup in lookups))


async def _look_up(ports: Ports, lookup: Lookup) -> Found:
    found = await ports.search(
        lookup.tool,
        lookup.scope,
        target=lookup.target,
        query=lookup.query,
        result=Found,
        call=lookup.call,
        fault=lambda found: "search_failed" if found.failures and not found.documents else None,
    )
    if lookup.required and found.failures:
        raise NoEvidence(
            f"A required source is missing. {found.failures[0].detail}",
            remedy="Check its address, or give it as a file.",
        )
    return found
