"""The one place that builds models, catalog, extensions and pipelines from the settings.

Heavy modules are imported where they are first used, so that commands start quickly.
"""

from __future__ import annotations

import asyncio
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache, cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from langgraph_app.core.errors import BadSettings
from langgraph_app.core.ports import Services
from langgraph_app.core.types import Tier, Value
from langgraph_app.research.settings import GivenRetriever, ResearchSettings
from langgraph_app.service.extensions import NO_EXTENSIONS, Extensions, load_extensions
from langgraph_app.service.settings import AppSettings, load_settings

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.base import BaseCheckpointSaver

    from langgraph_app.article.outputs import Revision
    from langgraph_app.article.record import Publication
    from langgraph_app.catalog.catalog import Catalog
    from langgraph_app.checks.claims import Meaning
    from langgraph_app.core.trail import Trail
    from langgraph_app.graph.builder import Graph
    from langgraph_app.graph.nodes import Provide
    from langgraph_app.models.gateway import Gateway
    from langgraph_app.prompts.loader import PromptFile
    from langgraph_app.research.corpus import LoadDocuments
    from langgraph_app.storage.database import Database

PIPELINES = {
    "article": "langgraph_app.service.articles:ArticlePipeline",
    "page": "langgraph_app.pages.service:PagePipeline",
}
"""The kinds of run, each imported when it is first needed. Stored runs name these keys."""
_RUNS_KEPT = 200


class RunState(Protocol):
    """What the state of every pipeline has."""

    @property
    def brief(self) -> Value: ...
    @property
    def revision(self) -> Revision | None: ...
    @property
    def trail(self) -> Trail: ...
    @property
    def publication(self) -> Publication | None: ...


T = TypeVar("T")
BriefT = TypeVar("BriefT", bound=Value)
StateT = TypeVar("StateT", bound=RunState)


class Pipeline(Protocol[BriefT, StateT]):
    """A kind of run. Queueing, leases, checkpoints, versions and replay are the same for all."""

    brief_type: type[BriefT]
    state_type: type[StateT]

    def title(self, brief: BriefT, state: StateT | None = None) -> str: ...

    def tier(self, brief: BriefT) -> Tier:
        """The column of the routing table that picks its models."""

    def check(self, wiring: Wiring, brief: BriefT) -> None:
        """Raise `BadInput` for a brief that cannot work. It may block."""

    def tools(
        self, wiring: Wiring, brief: BriefT, load_sources: LoadDocuments | None
    ) -> Mapping[str, object]:
        """Its stages' own tools, by name. `load_sources` is None when there is no database."""

    def build(self, provide: Provide, extensions: Extensions) -> Graph:
        """The graph, with no checkpointer. Its input is `{"brief": ...}`."""

    def check_revision(self, parent: StateT, revision: Revision) -> None:
        """Raise `BadInput` for a request that does not fit the published version."""

    async def seed_revision(
        self, graph: Graph, config: RunnableConfig, parent: StateT, revision: Revision
    ) -> None:
        """Write the first checkpoint of a new version."""

    def files(
        self, wiring: Wiring, state: StateT, formats: Sequence[str], quotes: bool
    ) -> dict[str, bytes]:
        """The files of a published run, by name. It may block."""


@cache
def pipeline_named(name: str) -> Pipeline[Value, RunState]:
    pipeline: Pipeline[Value, RunState] = resolve_name(PIPELINES[name])()
    return pipeline


def pipeline_name(brief: Value) -> str:
    return next(name for name in PIPELINES if isinstance(brief, pipeline_named(name).brief_type))


class Wiring:
    """All that a run needs but a database. Each part is loaded when it is first used."""

    def __init__(
        self, settings: AppSettings | None = None, extensions: Extensions | None = None
    ) -> None:
        self.settings = settings or load_settings()
        self._given = extensions or NO_EXTENSIONS
        self._checked = False

    @cached_property
    def extensions(self) -> Extensions:
        """The operator's, plus those that were given, so that no caller drops a check."""
        named = self.settings.extensions
        return load_extensions(named) | self._given if named else self._given

    @cached_property
    def prompts(self) -> Mapping[str, PromptFile]:
        from langgraph_app.prompts.lint import linted

        return linted(Path(folder)) if (folder := self.extensions.prompts) else {}

    @cached_property
    def research(self) -> ResearchSettings:
        """The research settings, with the extensions' retrievers added."""
        research = self.settings.research
        given = {
            name: GivenRetriever.of(name, one) for name, one in self.extensions.retrievers.items()
        }
        return research.model_copy(update={"retrievers": {**research.retrievers, **given}})

    @cached_property
    def gateway(self) -> Gateway:
        from langgraph_app.models.gateway import Gateway

        if self.extensions.models:
            from langgraph_app.models.gateway import gateway_with

            return gateway_with(self.settings.models, self.extensions.models)
        return Gateway(self.settings.models)

    @property
    def catalog(self) -> Catalog:
        """As the team's files are now. It reads the disk, so async code uses a thread."""
        from langgraph_app.catalog.loader import load_catalog

        return load_catalog(self.settings.catalog)

    @property
    def meaning(self) -> Meaning:
        from langgraph_app.models.entailment import local_meaning

        return local_meaning()

    def check_models(self, tier: Tier) -> None:
        """Refuse models, budgets and a signing key that a run would fail on, before it spends."""
        from langgraph_app.audit.keys import existing_key

        existing_key()
        self.check_extensions()
        self.gateway.check(tier, self.settings.budgets)
        own = {stage.contract.name for stage in self.extensions.stages}
        for name in self.settings.budgets.stages.keys() - own:
            _refuse_misspelt_stage(name)

    def check_extensions(self) -> None:
        if self.extensions is not NO_EXTENSIONS and not self._checked:
            from langgraph_app.graph.nodes import no_services

            pipeline_named("article").build(no_services, self.extensions)
            _ = self.prompts, self.research, self.gateway
            self._checked = True

    def services(self, run_id: str, tier: Tier, tools: Mapping[str, object]) -> Services:
        """What the stages of one run are given."""
        from langgraph_app.article.document import IMAGE_MODEL
        from langgraph_app.article.record import SIGNER
        from langgraph_app.audit.keys import sign_record
        from langgraph_app.checks.claims import MEANING

        provided = {MEANING.name: self.meaning, SIGNER.name: sign_record, **tools}
        if image_model := self.gateway.image_model():
            provided[IMAGE_MODEL.name] = image_model
        return Services(
            run_id=run_id,
            models=self.gateway.for_tier(tier),
            tools=provided,
            prompts=self.prompts,
            budgets=self.settings.budgets,
            ceilings=self.settings.ceilings,
        )


def _refuse_misspelt_stage(name: str) -> None:
    """Its budget would limit nothing. A name unlike ours may be a stage of the user's own graph."""
    from langgraph_app.catalog.files import key_of, nearest

    if name not in _stage_names() and (hint := nearest(key_of(name), _stage_names())):
        raise BadSettings(f"[budgets.stages.{name}] names no stage.", remedy=hint.strip())


@cache
def _stage_names() -> frozenset[str]:
    from langgraph_app.agents.judge import judge
    from langgraph_app.graph.nodes import no_services
    from langgraph_app.graph.validation import contracts_of

    graphs = (pipeline_named(name).build(no_services, NO_EXTENSIONS) for name in PIPELINES)
    nodes = (node for graph in graphs for node in contracts_of(graph.builder).values())
    return frozenset({judge.contract.name, *(contract.name for node in nodes for contract in node)})


class Service(Wiring):
    """The wiring with a database: the first argument of every use case."""

    def __init__(self, settings: AppSettings, database: Database) -> None:
        super().__init__(settings)
        self.database = database


@asynccontextmanager
async def open_service(url: str, settings: AppSettings | None = None) -> AsyncIterator[Service]:
    from langgraph_app.storage.database import open_database

    settings = settings or load_settings()
    async with open_database(url, connections=settings.service.connections) as database:
        yield Service(settings, database)


def run_in_service(url: str, settings: AppSettings, work: Callable[[Service], Awaitable[T]]) -> T:
    """Run `work` on a new event loop, with a service of its own."""
    from langgraph_app.storage.database import run_async

    async def main() -> T:
        async with open_service(url, settings) as service:
            return await work(service)

    return run_async(main())


def standalone_graph(
    pipeline: Pipeline[BriefT, StateT],
    wiring: Wiring,
    checkpointer: BaseCheckpointSaver[Any] | None,
    brief_of: Callable[[StateT], BriefT],
) -> Graph:
    """A pipeline's graph for use in another application. It needs no database."""
    from langgraph_app.storage.serializer import with_serializer

    # A run's first two stages share their services, so that its files are read only once.
    kept: dict[tuple[str, str], Services] = {}

    def services_of(thread: str, brief: BriefT) -> Services:
        tools = pipeline.tools(wiring, brief, None)
        return wiring.services(thread or uuid.uuid4().hex[:12], pipeline.tier(brief), tools)

    async def provide(state: StateT, config: RunnableConfig) -> Services:
        thread, brief = _thread_of(config), brief_of(state)
        key = thread, state.brief.digest()
        if state.trail or state.revision:
            return kept.pop(key, None) or await asyncio.to_thread(services_of, thread, brief)
        await asyncio.to_thread(wiring.check_models, pipeline.tier(brief))
        kept[key] = services = await asyncio.to_thread(services_of, thread, brief)
        if len(kept) > _RUNS_KEPT:
            del kept[next(iter(kept))]
        return services

    wiring.check_extensions()
    saver = None if checkpointer is None else with_serializer(checkpointer, pipeline.state_type)
    return pipeline.build(provide, wiring.extensions).copy({"checkpointer": saver})


def configured_services(
    settings: AppSettings | None = None, extensions: Extensions | None = None, /, **tools: object
) -> Provide:
    """For `add_stage(provide=...)`: what the environment and copydesk.toml set, and your tools."""
    wiring = Wiring(settings, extensions)
    wiring.check_extensions()
    wiring.gateway.check(Tier.STANDARD, wiring.settings.budgets)

    async def provide(state: object, config: RunnableConfig) -> Services:
        return wiring.services(_thread_of(config), Tier.STANDARD, tools)

    return provide


def _thread_of(config: RunnableConfig) -> str:
    return str(config.get("configurable", {}).get("thread_id") or "")
