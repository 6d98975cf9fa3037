"""The material that a stage has in front of it, gathered from the state."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from langgraph_app.agents.drafting.instructions import house_rules, instructions_for
from langgraph_app.checks.grounds import Grounds
from langgraph_app.core.article import Assignment, Edit, Plan, Revision
from langgraph_app.core.brief import Brief
from langgraph_app.core.evidence import Research
from langgraph_app.core.findings import Judgement, Vouch
from langgraph_app.core.review import Decision
from langgraph_app.core.rules import Rules
from langgraph_app.core.scope import Ports
from langgraph_app.core.state import EnrichedContentState

GROUNDS_REQUIRE = {"brief": Brief, "rules": Rules}
GROUNDS_MAY_READ = {"research": Research, "edit": Edit, "decisions": tuple[Decision, ...]}
DESK_REQUIRES = {**GROUNDS_REQUIRE, "plan": Plan}
DESK_MAY_READ = {**GROUNDS_MAY_READ, "assignments": tuple[Assignment, ...], "revision": Revision}


def grounds_of(state: EnrichedContentState) -> Grounds:
    assert state.rules
    research = state.research or Research()
    return Grounds(
        rules=state.rules,
        passages=research.passages_by_id(),
        sources=research.sources_by_id(),
        stated=state.brief.as_evidence(),
        # A judgement is bound to a sentence's exact words, so it outlives the draft it was made on.
        judgements=state.edit.judgements if state.edit else (),
        vouches=[Vouch(text=t, reviewer=d.reviewer) for d in state.decisions for t in d.vouch],
    )


@dataclass(frozen=True)
class Desk:
    ports: Ports
    brief: Brief
    plan: Plan
    assignments: Sequence[Assignment]
    grounds: Grounds
    only: int | None
    """In a revision, the one section that may change."""
    tried: set[int] = field(default_factory=set)
    """Passages that a small model has written from in this visit. It would only say the same."""

    @classmethod
    def of(cls, state: EnrichedContentState, ports: Ports) -> "Desk":
        assert state.plan
        # The route without research passes no call writer.
        assignments = state.assignments or [
            Assignment(section=s, instructions=instructions_for(state.plan, s))
            for s in range(len(state.plan.sections))
        ]
        only = state.revision.section if state.revision else None
        return cls(ports, state.brief, state.plan, assignments, grounds_of(state), only)

    @property
    def rules(self) -> Rules:
        return self.grounds.rules

    @property
    def open_sections(self) -> Sequence[int]:
        return range(len(self.plan.sections)) if self.only is None else [self.only]

    @cached_property
    def house_rules(self) -> list[str]:
        return house_rules(self.rules)

    def with_judgements(self, more: Iterable[Judgement]) -> "Desk":
        judgements = (*self.grounds.judgements, *more)
        return replace(self, grounds=replace(self.grounds, judgements=judgements))

    def shown(self, ids: Iterable[int]) -> list[dict[str, object]]:
        """Passages as a prompt shows them."""
        return [
            {
                "id": passage.id,
                "context": passage.context,
                "text": passage.text,
                "third_party": self.grounds.is_third_party(passage),
                "required": self.grounds.sources[passage.source].required,
            }
            for passage in self.grounds.cited(dict.fromkeys(ids))
        ]
