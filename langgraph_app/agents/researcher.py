"""The researcher: finds the evidence for each planned section, with no model."""

from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.article import Plan
from langgraph_app.core.brief import Brief
from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import NoEvidence
from langgraph_app.core.events import Event
from langgraph_app.core.evidence import Query, Research
from langgraph_app.core.rules import Rules
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.shelf import SHELF, granted_shelf, look_up
from langgraph_app.core.state import EnrichedContentState

CONTRACT = Contract(
    name="researcher",
    owner="research",
    purpose="Find the passages that each planned section can rest on.",
    requires={"brief": Brief, "rules": Rules, "plan": Plan},
    writes={"research": Research},
    next_steps=("call_writer",),
    tools=(SHELF.name, "fetch", "web", "academic", "connector"),
    data_scopes=("private", "shared", "public"),
    budget=Budget(seconds=600, calls=200),
)
_FAILURES_SHOWN = 5


@stage(CONTRACT)
async def researcher(state: EnrichedContentState, ports: Ports) -> None:
    assert state.plan and state.rules
    shelf = await granted_shelf(ports)
    outside = await look_up(ports, shelf.lookups)
    queries = [f"{section.heading} {section.query}".strip() for section in state.plan.sections]
    research = await shelf.select(queries, outside, state.rules.words)
    if not research.passages and (
        state.brief.obliges_research or state.rules.research == "required"
    ):
        raise _no_evidence(state.brief, research)
    for failure in _failures(research):
        ports.emit(Event(kind="note", text=f"Research is partial. {failure}"))
    write_stage_output(state, "research", research)


def _failures(research: Research) -> list[str]:
    details = [query.detail for query in research.queries if query.status == "failed"]
    if (more := len(details) - _FAILURES_SHOWN) > 0:
        return [*details[:_FAILURES_SHOWN], f"{more} more could not be read."]
    return details


def _no_evidence(brief: Brief, research: Research) -> NoEvidence:
    if not research.queries:
        return NoEvidence(
            "This article needs research, and the brief gives nothing to search.",
            remedy="Add files with --source, name a collection, or turn on a search.",
        )
    reasons = [*filter(None, map(_why_empty, research.queries)), *_failures(research)]
    return NoEvidence(
        " ".join([f'Research found nothing relevant to "{brief.topic}".', *reasons]),
        remedy="Give sources on this topic, or add keywords in the words that the sources use.",
    )


def _why_empty(query: Query) -> str:
    return query.detail if query.status == "empty" else ""
