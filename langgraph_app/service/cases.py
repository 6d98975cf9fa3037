"""A run as a file: all that went into it from outside, and how it ended."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from langgraph_app.core.article import Revision
from langgraph_app.core.budget import Budgets, Ceilings
from langgraph_app.core.errors import Conflict
from langgraph_app.core.evidence import Research
from langgraph_app.core.review import Decision
from langgraph_app.core.rules import Rules
from langgraph_app.core.shelf import SHELF, Found, Lookup
from langgraph_app.core.tools import CATALOG
from langgraph_app.core.trail import RecordedCall, route_of
from langgraph_app.core.types import DataScope, Value
from langgraph_app.service import results, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.pipelines import PIPELINES
from langgraph_app.service.states import state_json


class Outcome(Value):
    status: str
    route: tuple[str, ...]
    """The stages that finished."""
    error: str | None = None
    stage: str | None = None
    text_sha256: str | None = None


class Case(Value):
    """It holds the brief, the passages and the replies, so it is as private as they are."""

    version: Literal[1] = 1
    pipeline: str = "article"
    request: dict[str, Any]
    rules: Rules | None = None
    research: Research | None = None
    source_digest: str = ""
    """What the planner was shown. A small model's outline is made from it."""
    calls: tuple[RecordedCall, ...]
    decisions: tuple[Decision, ...] = ()
    revision: Revision | None = None
    parent_state: str = ""
    budgets: Budgets = Budgets()
    ceilings: Ceilings = Ceilings()
    transport_attempts: int = 4
    expected: Outcome

    def tools(self) -> dict[str, object]:
        """Its own rules and evidence, so that it needs no file, catalog or database."""
        from langgraph_app.catalog.loader import load_catalog

        return {
            CATALOG.name: lambda brief: self.rules or load_catalog().resolve(brief),
            SHELF.name: _RecordedShelf(self.research or Research(), self.source_digest),
        }


@dataclass(frozen=True)
class _RecordedShelf:
    research: Research
    shown: str
    lookups: Sequence[Lookup] = ()

    async def scopes(self) -> set[DataScope]:
        return set()

    async def digest(self, words: int, outside: Found | None = None) -> str:
        return self.shown

    async def select(
        self, queries: Sequence[str], outside: Found | None = None, words: int = 0
    ) -> Research:
        return self.research


@dataclass
class WatchedShelf:
    """A run's real shelf, which keeps the digest that it gave, for the case."""

    shelf: Any
    shown: str = ""

    def __getattr__(self, name: str) -> Any:
        return getattr(self.shelf, name)

    async def digest(self, words: int, outside: Found | None = None) -> str:
        shown: str = await self.shelf.digest(words, outside)
        self.shown = shown
        return shown


async def case_of(service: Service, caller: Caller, run_id: str) -> Case:
    run = await runs.get(service, caller, run_id)
    if run.active or run.status == "cancelled":
        raise Conflict(f"Run {run_id} is {run.status}.", remedy="Let it finish, then replay it.")
    recording = await results.recording(service, caller, run_id)
    state = await results.last_state(service, caller, run_id)
    revision, publication = recording.revision, state and state.publication
    parent = revision and await results.last_state(service, caller, revision.parent_run)
    return Case(
        pipeline=run.pipeline,
        request=recording.request.model_dump(mode="json"),
        rules=getattr(state, "rules", None),
        research=getattr(state, "research", None),
        calls=tuple(recording.calls),
        decisions=tuple(recording.decisions),
        revision=revision,
        parent_state=state_json(parent) if parent else "",
        budgets=service.settings.budgets,
        ceilings=service.settings.ceilings,
        transport_attempts=service.settings.models.transport_attempts,
        expected=Outcome(
            status=run.status,
            route=route_of(state.trail) if state else (),
            error=run.error.kind if run.error else None,
            stage=run.error.stage if run.error else None,
            text_sha256=publication.record.text_sha256 if publication else None,
        ),
    )


async def live_tools(
    service: Service, caller: Caller, run_id: str, case: Case
) -> dict[str, object]:
    """The run's stored sources, so that its research is done again too, under its own rules."""
    recording = await results.recording(service, caller, run_id)
    tools = dict(PIPELINES[case.pipeline].tools(service, recording.request, recording.sources))
    return tools | ({CATALOG.name: case.tools()[CATALOG.name]} if case.rules else {})
