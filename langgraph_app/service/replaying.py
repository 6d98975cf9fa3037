"""Runs a run again from its recorded calls, with no model."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NoReturn

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_app.article.review import REVIEWER, ReviewRequest
from langgraph_app.checks.claims import MEANING
from langgraph_app.core.errors import CopydeskError, RunFailure, TimeBudgetExceeded
from langgraph_app.core.ports import Services
from langgraph_app.core.review import Decision
from langgraph_app.core.trail import Event, RecordedCall, StageRecord, route_of
from langgraph_app.graph.builder import Graph
from langgraph_app.graph.validation import contracts_of
from langgraph_app.models.gateway import Gateway
from langgraph_app.models.provider import ModelReply, ModelRequest, OnText
from langgraph_app.models.settings import ModelSettings
from langgraph_app.service.cases import Case, Outcome
from langgraph_app.service.extensions import NO_EXTENSIONS, Extensions
from langgraph_app.service.pipelines import PIPELINES
from langgraph_app.service.settings import AppSettings
from langgraph_app.service.states import state_from
from langgraph_app.service.toolkit import Toolkit
from langgraph_app.storage.serializer import with_serializer


class _StillWaiting(CopydeskError):
    """The recorded run has no decision for this review."""


async def replay(case: Case, extensions: Extensions = NO_EXTENSIONS) -> Outcome:
    pipeline, trail = PIPELINES[case.pipeline], list[StageRecord]()
    request, decisions = pipeline.request.model_validate(case.request), list(case.decisions)

    def reviewer(_: ReviewRequest) -> Decision:
        if not decisions:
            raise _StillWaiting("")
        return decisions.pop(0)

    def emit(event: Event) -> None:
        if event.record and event.kind == "stage_finished":
            trail.append(event.record)

    async def provide(state: Any, config: RunnableConfig) -> Services:
        return services

    saver = with_serializer(InMemorySaver(), pipeline.state)
    graph = pipeline.build(provide, extensions).copy({"checkpointer": saver})
    toolkit = Toolkit(AppSettings(), extensions)
    services = Services(
        models=_recorded_models(case, graph).for_tier(pipeline.tier(request)),
        tools={
            **case.tools(),
            MEANING.name: toolkit.meaning,
            REVIEWER.name: reviewer,
        },
        prompts=toolkit.prompts,
        journal=_Recording(case),
        emit=emit,
        budgets=case.budgets,
        ceilings=case.ceilings,
    )
    config: RunnableConfig = {"configurable": {"thread_id": "replay"}}
    if case.revision:
        parent = state_from(pipeline, json.loads(case.parent_state))
        await pipeline.seed_revision(graph, config, parent, case.revision)
    try:
        state = await graph.ainvoke(None if case.revision else {pipeline.field: request}, config)
    except _StillWaiting:
        return Outcome(status="awaiting_review", route=route_of(trail))
    except CopydeskError as error:
        return Outcome(status="failed", route=route_of(trail), error=error.kind, stage=error.stage)
    published = state["publication"].record.text_sha256
    return Outcome(status="published", route=route_of(trail), text_sha256=published)


def _recorded_models(case: Case, graph: Graph) -> Gateway:
    """The routing table as the calls show it. A role that made none had the embedded model."""
    roles = {c.name: c.role for node in contracts_of(graph.builder).values() for c in node}
    routes: dict[str, dict[str, None]] = defaultdict(dict)
    for recorded in case.calls:
        if recorded.call.kind == "model" and (role := roles.get(recorded.call.stage)):
            routes[role][recorded.call.target] = None
    settings = ModelSettings(
        roles={role: next(iter(models)) for role, models in routes.items()},
        fallbacks={role: tuple(models)[1:] for role, models in routes.items()},
        profiles=case.profiles,
        transport_attempts=case.transport_attempts,
    )
    return Gateway(settings, dict.fromkeys(Gateway(settings).names(), _NoModel()))


class _NoModel:
    def output_cap(self, request: ModelRequest) -> int:
        return 0

    async def prepare(self) -> None:
        """There is nothing to load."""

    async def complete(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        _diverged(request.schema_name)


def _diverged(call: str) -> NoReturn:
    raise RunFailure(
        f"The replay needs a call that the run never made: {call}.",
        remedy="The code, the checks or the settings have changed since.",
        kind="replay_diverged",
    )


class _Recording:
    """Finds a call by its place in the run, so that a case outlives changes to the prompts."""

    def __init__(self, case: Case) -> None:
        self._timed_out = case.expected.error == TimeBudgetExceeded.kind
        self._waiting: dict[str, list[RecordedCall]] = defaultdict(list)
        for recorded in case.calls:
            if recorded.call.fault != "cancelled":
                self._waiting[_place(recorded.call.key)].append(recorded)
        self._cut_short = {_place(r.call.key) for r in case.calls if r.call.fault == "cancelled"}

    async def get(self, key: str) -> RecordedCall:
        waiting = self._waiting[_place(key)]
        if not waiting and self._timed_out and _place(key) in self._cut_short:
            raise TimeBudgetExceeded("The recorded call was cancelled at its deadline.")
        if not waiting:
            _diverged(_place(key))
        return waiting.pop(_best_match(waiting, key))

    async def put(self, recorded: RecordedCall) -> None:
        """A replay adds nothing."""


def _place(key: str) -> str:
    return key.partition("#")[0]


def _best_match(waiting: Sequence[RecordedCall], key: str) -> int:
    return next((n for n, recorded in enumerate(waiting) if recorded.call.key == key), 0)
