"""The material that a stage has in front of it, gathered from the state."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from langgraph_app.agents.writing.evidence import shown
from langgraph_app.agents.writing.instructions import house_rules
from langgraph_app.agents.writing.lines import Line, lines_of
from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Document
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Finding, Judgement, Vouch
from langgraph_app.article.outputs import Article, Assignment, Draft, Edit, Plan, Revision
from langgraph_app.article.review import locate_notes, vouches_after
from langgraph_app.article.rules import Rules
from langgraph_app.checks.claims import MEANING
from langgraph_app.checks.context import CheckContext, Results
from langgraph_app.checks.gate import inspect_document
from langgraph_app.core.review import Decision, Note
from langgraph_app.core.scope import Ports
from langgraph_app.core.state import EnrichedContentState

GROUNDS_REQUIRE = {"brief": Brief, "rules": Rules}
GROUNDS_MAY_READ = {
    "research": Research,
    "draft": Draft,
    "edit": Edit,
    "decisions": tuple[Decision, ...],
    "earlier_vouches": tuple[Vouch, ...],
    "hand_written": tuple[str, ...],
}
CONTEXT_REQUIRES = {**GROUNDS_REQUIRE, "plan": Plan}
CONTEXT_MAY_READ = {
    **GROUNDS_MAY_READ,
    "assignments": tuple[Assignment, ...],
    "revision": Revision,
    "article": Article,
}


def grounds_of(state: EnrichedContentState, ports: Ports | None = None) -> CheckContext:
    """With `ports`, the local model reads what no judge has."""
    assert state.rules
    grounds = CheckContext(
        rules=state.rules,
        meaning=ports.tool(MEANING) if ports and ports.has_tool(MEANING) else None,
        stated=state.brief.as_evidence(),
        # A judgement is bound to a sentence's exact words, so it outlives the draft it was made on.
        judgements=[j for text in (state.draft, state.edit) if text for j in text.judgements],
        vouches=vouches_after(state.earlier_vouches, state.decisions),
    )
    return with_research(grounds, state.research or Research())


def with_research(grounds: CheckContext, research: Research) -> CheckContext:
    return replace(
        grounds,
        passages=research.passages_by_id(),
        sources=research.sources_by_id(),
        links=research.links,
        withheld=research.withheld,
    )


def assignments_of(plan: Plan) -> tuple[Assignment, ...]:
    return tuple(
        Assignment(section=s, passages=one.passages) for s, one in enumerate(plan.sections)
    )


def _last_request(state: EnrichedContentState) -> Decision | Revision | None:
    rejections = [decision for decision in state.decisions if decision.action == "reject"]
    return rejections[-1] if rejections else state.revision


@dataclass(frozen=True)
class Context:
    ports: Ports
    brief: Brief
    plan: Plan
    research: Research
    assignments: Sequence[Assignment]
    grounds: CheckContext
    notes: Sequence[Note] = ()
    """What a person last asked for."""
    added: Sequence[str] = ()
    """The sources that came with those notes."""
    hand_written: Sequence[str] = ()
    tried: set[int] = field(default_factory=set)
    """Passages that a small model has written from in this visit. It would only say the same."""

    @classmethod
    def of(cls, state: EnrichedContentState, ports: Ports) -> "Context":
        assert state.plan
        asked = _last_request(state)
        return cls(
            ports,
            state.brief,
            state.plan,
            state.research or Research(),
            # The route without research passes no call writer.
            state.assignments or assignments_of(state.plan),
            grounds_of(state, ports),
            locate_notes(asked.all_notes, state.article.document)
            if asked and state.article
            else (),
            asked.sources if asked else (),
            state.hand_written,
        )

    @property
    def rules(self) -> Rules:
        return self.grounds.rules

    @property
    def fixed_headings(self) -> list[str]:
        return [slot.heading for slot in self.rules.outline if slot.heading]

    @property
    def only(self) -> list[int]:
        """The sections that may change, where every note names one."""
        named = [note.section for note in self.notes if note.section is not None]
        return sorted({*named}) if len(named) == len(self.notes) else []

    @property
    def open_sections(self) -> Sequence[int]:
        return self.only or range(len(self.plan.sections))

    def may_change(self, line: Line) -> bool:
        in_reach = line.place is None or line.place.section in self.open_sections
        return in_reach and line.sentence.text not in self.hand_written

    def told(self, section: int | None) -> list[str]:
        """The notes that bear on a section, by its number when they were written."""
        return [
            f"On “{note.sentence}”: {note.text}" if note.sentence else note.text
            for note in self.notes
            if note.section in (None, section)
        ]

    @cached_property
    def house_rules(self) -> list[str]:
        return house_rules(self.rules)

    def with_judgements(self, more: Iterable[Judgement]) -> "Context":
        judgements = (*self.grounds.judgements, *more)
        return replace(self, grounds=replace(self.grounds, judgements=judgements))

    def shown(self, ids: Iterable[int]) -> str:
        return shown(self.grounds.cited(dict.fromkeys(ids)), self.grounds.sources)

    async def inspect(self, document: Document) -> Results:
        found = await asyncio.to_thread(inspect_document, document, self.grounds)
        return Results(self.within_reach(found.findings, document), found.claims)

    def within_reach(self, findings: Iterable[Finding], document: Document) -> list[Finding]:
        """A repeat is blamed on the later sentence. If that must stay, the earlier gives way."""
        lines = [line for line in lines_of(document) if line.in_body]
        fixed = {line.place for line in lines if not self.may_change(line)}
        free = {line.sentence.text: line.place for line in lines if line.place not in fixed}
        message = "A later sentence says this too. Say something new, or leave it out."
        return [
            Finding(check=f.check, message=message, place=free[f.quote], text=f.quote)
            if f.check == "repetition" and f.place in fixed and f.quote in free
            else f
            for f in findings
        ]
