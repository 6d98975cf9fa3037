"""The corpus: every passage and table that one run may read."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from langgraph_app.article.evidence import Computation, Passage, Query, Source
from langgraph_app.core.errors import CopydeskError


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
        """An account of each search, and of each file that could not be read."""

    @property
    def longest_table(self) -> int:
        """In rows."""

    def tables(self, opened: Collection[str]) -> Mapping[str, str]:
        """By source, the profile of its long tables, and in `opened` sources of the others too."""

    async def rank(self, texts: Sequence[str]) -> list[dict[int, float]]:
        """For each text, the passages that bear on it by meaning or words, best first."""

    async def compute(self, sql: str, purpose: str) -> Computation:
        """Run a query on the tables, and add its result to `passages`. Raises `BadQuery`."""
