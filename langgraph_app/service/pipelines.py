"""The kinds of run. A new kind is one entry in `PIPELINES`; runs, workers and review follow."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from langgraph_app.article.outputs import Revision
from langgraph_app.core.types import Tier, Value
from langgraph_app.pages.pipeline import PagePipeline
from langgraph_app.service.access import Caller
from langgraph_app.service.articles import ArticlePipeline
from langgraph_app.service.context import Service
from langgraph_app.service.extensions import Extensions

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig

    from langgraph_app.graph.builder import Graph
    from langgraph_app.graph.nodes import Provide


class Pipeline(Protocol):
    @property
    def request(self) -> type[Value]:
        """What a user asks with."""

    @property
    def field(self) -> str:
        """Where the request goes in the graph's input."""

    @property
    def state(self) -> type[Any]:
        """A `ContractState` that ends with a `publication`."""

    def title(self, request: Any, state: Any = None) -> str: ...

    def tier(self, request: Any) -> Tier:
        """The column of the routing table that picks its models."""

    async def admit(self, service: Service, caller: Caller, request: Any) -> str:
        """Refuse a request that cannot work. Store its files, and return their id or ""."""

    def tools(self, service: Service, request: Any, sources: str) -> Mapping[str, object]: ...

    def build(self, provide: "Provide", extensions: Extensions) -> "Graph": ...

    def sections(self, state: Any) -> int:
        """How many sections a revision can choose from."""

    async def seed_revision(
        self, graph: "Graph", config: "RunnableConfig", parent: Any, revision: Revision
    ) -> None: ...

    def files(self, state: Any, formats: Sequence[str], quotes: bool) -> dict[str, bytes]: ...


PIPELINES: dict[str, Pipeline] = {"article": ArticlePipeline(), "page": PagePipeline()}
"""Stored runs name these keys."""


def pipeline_name(request: Value) -> str:
    return next(name for name, kind in PIPELINES.items() if isinstance(request, kind.request))
