"""A run as a file: all that went into it from outside, and how it ended."""

from typing import Any, Literal

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CORPUS, Found
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Revision
from langgraph_app.article.rules import CATALOG, Rules
from langgraph_app.core.budget import Budgets, Ceilings
from langgraph_app.core.errors import Conflict
from langgraph_app.core.ports import Profile
from langgraph_app.core.review import Decision
from langgraph_app.core.trail import RecordedCall, route_of
from langgraph_app.core.types import Value
from langgraph_app.service import results, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.collections import restore
from langgraph_app.service.context import Service
from langgraph_app.service.states import state_json


class Outcome(Value):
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
    expected: Outcome

    def tools(self) -> dict[str, object]:
        """Its own rules and sources, so that it needs no file, catalog, key or database."""
        from langgraph_app.catalog.loader import load_catalog
        from langgraph_app.research.corpus import recorded_loader

        def rules(brief: Brief) -> Rules:
            asked_for = self.rules and brief.words == self.request.get("words")
            return self.rules if self.rules and asked_for else load_catalog().resolve(brief)

        replies = (r.reply for r in self.calls if r.call.kind == "search" and self.documents)
        found = Found.merged([self.documents or Found(), *map(Found.model_validate_json, replies)])
        known = Research() if self.documents else self.research or Research()
        language = self.request.get("language", "en")
        return {CATALOG.name: rules, CORPUS.name: recorded_loader(language, found, known)}


def _first_rules(state: Any, request: Value) -> Rules | None:
    """With the length that was asked for, which a reviewer's notes may have changed since."""
    from langgraph_app.catalog.resolving import word_range

    rules: Rules | None = getattr(state, "rules", None)
    words = getattr(request, "words", None)
    if rules is None or words in (None, rules.words) or state.revision:
        return rules
    length = dict(zip(("min_words", "max_words"), word_range(words), strict=True))
    return rules.model_copy(update={"words": words, **length})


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
        version=2,
        rules=_first_rules(state, recording.request),
        documents=await restore(service.database, recording.sources),
        profiles={
            call.target: service.toolkit.gateway.profile(call.target)
            for call in (recorded.call for recorded in recording.calls)
            if call.kind == "model"
        },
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
