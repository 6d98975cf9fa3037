"""Saves a run as a case, which holds all of its inputs, and replays a case with no model."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal, NoReturn

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CORPUS, Found
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Revision
from langgraph_app.article.review import REVIEWER, ReviewRequest
from langgraph_app.article.rules import CATALOG, Rules
from langgraph_app.catalog.catalog import word_range
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks.claims import MEANING
from langgraph_app.core.budget import Budgets, Ceilings
from langgraph_app.core.errors import Conflict, CopydeskError, RunFailure, TimeBudgetExceeded
from langgraph_app.core.ports import Profile, Services
from langgraph_app.core.review import Decision
from langgraph_app.core.trail import Event, RecordedCall, StageRecord, route_of
from langgraph_app.core.types import Value
from langgraph_app.graph.builder import Graph
from langgraph_app.graph.validation import contracts_of
from langgraph_app.models.gateway import Gateway
from langgraph_app.models.provider import ModelReply, ModelRequest, OnText
from langgraph_app.models.settings import ModelSettings
from langgraph_app.research.corpus import recorded_loader
from langgraph_app.service import results, reviews, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.extensions import NO_EXTENSIONS, Extensions
from langgraph_app.service.results import state_from, state_json
from langgraph_app.service.settings import AppSettings
from langgraph_app.service.sources import load_snapshot
from langgraph_app.service.wiring import RunState, Service, Wiring, pipeline_named
from langgraph_app.storage.results import recorded_calls
from langgraph_app.storage.runs import origin_of
from langgraph_app.storage.serializer import with_serializer


class Ending(Value):
    status: str
    route: tuple[str, ...]
    """The stages that finished."""
    error: str | None = None
    stage: str | None = None
    text_sha256: str | None = None


class Case(Value):
    """It holds the brief, the sources and the replies, so it is as private as they are."""

    version: Literal[1, 2] = 1
    pipeline: str = "article"
    request: dict[str, Any]
    rules: Rules | None = None
    research: Research | None = None
    """All of the evidence that version 1 kept."""
    documents: Found | None = None
    """The run's files and the documents of its collections, as they were read."""
    profiles: dict[str, Profile] = {}
    calls: tuple[RecordedCall, ...]
    decisions: tuple[Decision, ...] = ()
    revision: Revision | None = None
    parent_state: str = ""
    budgets: Budgets = Budgets()
    ceilings: Ceilings = Ceilings()
    transport_attempts: int | None = 4
    expected: Ending

    def tools(self) -> dict[str, object]:
        """Tools that serve the case's rules and sources, with no file, key or database."""

        def rules(brief: Brief) -> Rules:
            asked_for = self.rules and brief.words == self.request.get("words")
            return self.rules if self.rules and asked_for else load_catalog().resolve(brief)

        replies = (r.reply for r in self.calls if r.call.kind == "search" and self.documents)
        found = Found.merged([self.documents or Found(), *map(Found.model_validate_json, replies)])
        known = Research() if self.documents else self.research or Research()
        language = self.request.get("language", "en")
        return {CATALOG.name: rules, CORPUS.name: recorded_loader(language, found, known)}


def _first_rules(state: RunState | None, brief: Value) -> Rules | None:
    """The rules with the brief's own length, since a reviewer's notes may have changed it."""
    rules: Rules | None = getattr(state, "rules", None)
    words = getattr(brief, "words", None)
    if rules is None or words in (None, rules.words) or (state and state.revision):
        return rules
    length = dict(zip(("min_words", "max_words"), word_range(words), strict=True))
    return rules.model_copy(update={"words": words, **length})


async def case_of(service: Service, caller: Caller, run_id: str) -> Case:
    run = await runs.get(service, caller, run_id)
    if run.active or run.status == "cancelled":
        raise Conflict(f"Run {run_id} is {run.status}.", remedy="Let it finish, then replay it.")
    origin = await origin_of(service.database, run_id)
    brief, calls = runs.brief_of(origin), await recorded_calls(service.database, run_id)
    decided = await reviews.history(service, caller, run_id)
    state = await results.last_state(service, caller, run_id)
    revision, publication = origin.revision, state.publication if state else None
    parent = revision and await results.last_state(service, caller, revision.parent_run)
    return Case(
        pipeline=run.pipeline,
        request=brief.model_dump(mode="json"),
        version=2,
        rules=_first_rules(state, brief),
        documents=await load_snapshot(service.database, origin.sources),
        profiles={
            call.target: service.gateway.profile(call.target)
            for call in (recorded.call for recorded in calls)
            if call.kind == "model"
        },
        calls=tuple(calls),
        decisions=tuple(review.decision for review in decided if review.decision),
        revision=revision,
        parent_state=state_json(parent) if parent else "",
        budgets=service.settings.budgets,
        ceilings=service.settings.ceilings,
        transport_attempts=service.settings.models.transport_attempts,
        expected=Ending(
            status=run.status,
            route=route_of(state.trail) if state else (),
            error=run.error.kind if run.error else None,
            stage=run.error.stage if run.error else None,
            text_sha256=publication.record.text_sha256 if publication else None,
        ),
    )


class _StillWaiting(CopydeskError):
    """The recorded run has no decision for this review."""


async def replay(case: Case, extensions: Extensions = NO_EXTENSIONS) -> Ending:
    pipeline, trail = pipeline_named(case.pipeline), list[StageRecord]()
    request, decisions = pipeline.brief_type.model_validate(case.request), list(case.decisions)

    def reviewer(_: ReviewRequest) -> Decision:
        if not decisions:
            raise _StillWaiting("")
        return decisions.pop(0)

    def emit(event: Event) -> None:
        if event.record and event.kind == "stage_finished":
            trail.append(event.record)

    async def provide(state: object, config: RunnableConfig) -> Services:
        return services

    saver = with_serializer(InMemorySaver(), pipeline.state_type)
    graph = pipeline.build(provide, extensions).copy({"checkpointer": saver})
    wiring = Wiring(AppSettings(), extensions)
    services = Services(
        models=_recorded_models(case, graph).for_tier(pipeline.tier(request)),
        tools={
            **case.tools(),
            MEANING.name: wiring.meaning,
            REVIEWER.name: reviewer,
        },
        prompts=wiring.prompts,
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
        state = await graph.ainvoke(None if case.revision else {"brief": request}, config)
    except _StillWaiting:
        return Ending(status="awaiting_review", route=route_of(trail))
    except CopydeskError as error:
        return Ending(status="failed", route=route_of(trail), error=error.kind, stage=error.stage)
    published = state["publication"].record.text_sha256
    return Ending(status="published", route=route_of(trail), text_sha256=published)


def _recorded_models(case: Case, graph: Graph) -> Gateway:
    """Rebuilds the routing table from the calls. A role with no call gets the embedded model."""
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
    """A journal that finds a call by its position, so that a case survives prompt changes."""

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
