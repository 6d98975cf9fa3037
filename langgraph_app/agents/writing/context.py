"""What a writing stage works from: the plan, the evidence, the rules and a person's notes."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from langgraph_app.agents.writing.evidence import shown
from langgraph_app.agents.writing.lines import Line, lines_of
from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Document
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Finding, Judgement, Vouch
from langgraph_app.article.outputs import Article, Assignment, Draft, Edit, Plan, Revision
from langgraph_app.article.review import locate_notes, vouches_after
from langgraph_app.article.rules import Rules, Slot
from langgraph_app.checks.claims import MEANING
from langgraph_app.checks.context import CheckContext, Results
from langgraph_app.checks.gate import inspect_document
from langgraph_app.checks.language import name_of
from langgraph_app.core.review import Decision, Note
from langgraph_app.core.scope import Ports
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import Event

_FEWEST_WORDS_A_SECTION = 40
_STOCK_PHRASES_NAMED = 8
CHECKS_REQUIRE = {"brief": Brief, "rules": Rules}
CHECKS_MAY_READ = {
    "research": Research,
    "draft": Draft,
    "edit": Edit,
    "decisions": tuple[Decision, ...],
    "earlier_vouches": tuple[Vouch, ...],
    "hand_written": tuple[str, ...],
}
CONTEXT_REQUIRES = {**CHECKS_REQUIRE, "plan": Plan}
CONTEXT_MAY_READ = {
    **CHECKS_MAY_READ,
    "assignments": tuple[Assignment, ...],
    "revision": Revision,
    "article": Article,
}


def check_context_of(state: EnrichedContentState, ports: Ports | None = None) -> CheckContext:
    """With `ports`, the local model reads what no judge has."""
    assert state.rules
    checks = CheckContext(
        rules=state.rules,
        meaning=ports.tool(MEANING) if ports and ports.has_tool(MEANING) else None,
        stated=state.brief.as_evidence(),
        # A judgement is bound to a sentence's exact words, so it outlives the draft it was made on.
        judgements=[j for text in (state.draft, state.edit) if text for j in text.judgements],
        vouches=vouches_after(state.earlier_vouches, state.decisions),
    )
    return with_research(checks, state.research or Research())


def with_research(checks: CheckContext, research: Research) -> CheckContext:
    return replace(
        checks,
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
class WritingContext:
    ports: Ports
    brief: Brief
    plan: Plan
    research: Research
    assignments: Sequence[Assignment]
    checks: CheckContext
    notes: Sequence[Note] = ()
    """What a person last asked for."""
    added: Sequence[str] = ()
    """The sources that came with those notes."""
    hand_written: Sequence[str] = ()
    tried: set[int] = field(default_factory=set)
    """Passages that a small model has written from in this visit. It would only say the same."""

    @classmethod
    def of(cls, state: EnrichedContentState, ports: Ports) -> "WritingContext":
        assert state.plan
        asked = _last_request(state)
        return cls(
            ports,
            state.brief,
            state.plan,
            state.research or Research(),
            # The route without research passes no call writer.
            state.assignments or assignments_of(state.plan),
            check_context_of(state, ports),
            locate_notes(asked.all_notes, state.article.document)
            if asked and state.article
            else (),
            asked.sources if asked else (),
            state.hand_written,
        )

    @property
    def rules(self) -> Rules:
        return self.checks.rules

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

    def with_judgements(self, more: Iterable[Judgement]) -> "WritingContext":
        judgements = (*self.checks.judgements, *more)
        return replace(self, checks=replace(self.checks, judgements=judgements))

    def shown(self, ids: Iterable[int]) -> str:
        return shown(self.checks.cited(dict.fromkeys(ids)), self.checks.sources)

    async def inspect(self, document: Document) -> Results:
        found = await asyncio.to_thread(inspect_document, document, self.checks)
        return Results(self.within_reach(found.findings, document), found.claims)

    def within_reach(self, findings: Iterable[Finding], document: Document) -> list[Finding]:
        """A repetition is found on the later sentence. If that is locked, use the earlier one."""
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


def wording_rules(rules: Rules) -> list[str]:
    """What holds for every word, in a title or a description too."""
    told = [f"Write in {name_of(rules.language)}."]
    if rules.banned_terms:
        told.append(f"Never use: {', '.join(rules.banned_terms)}.")
    told += [f'Write "{t.use}", not {" or ".join(t.instead_of)}.' for t in rules.preferred_terms]
    return told + [claim.reason for claim in rules.forbidden_claims]


def house_rules(rules: Rules) -> list[str]:
    """Every rule that the gate will check is told to the writer first."""
    told = [rules.voice, *wording_rules(rules)]
    if rules.reading_grade:
        told.append(f"Aim at US school grade {rules.reading_grade:g}.")
    if rules.max_characters:
        room = rules.max_characters - sum(len(text) + 2 for text in rules.disclosures)
        told.append(f"The whole piece must fit in {room} characters.")
    if rules.stock_phrases:
        # A team's own additions come last, and naming all of them would cost more than it saves.
        named = ", ".join(rules.stock_phrases[-_STOCK_PHRASES_NAMED:])
        told.append(f"Avoid stock phrases such as: {named}.")
    if rules.disclosures:
        told.append("Write no disclaimer: one is added for you.")
    return [rule for rule in told if rule]


def slots_of(rules: Rules) -> list[Slot]:
    """A short piece drops body slots from the end, and then a headless opening or ending."""
    slots = list(rules.outline)
    while len(slots) > max(1, rules.words // _FEWEST_WORDS_A_SECTION):
        body = [n for n, slot in enumerate(slots) if slot.role == "body"]
        optional = [n for n, slot in enumerate(slots) if slot.role != "body" and not slot.heading]
        if not (spare := body[1:] or optional):
            break
        del slots[spare[-1]]
    return slots


def is_loose(slots: Sequence[Slot]) -> bool:
    """Whether the outline is only a guide. A fixed heading makes it binding."""
    return any(s.repeats and s.loose for s in slots) and not any(s.heading for s in slots)


def heading_is_free(slot: Slot, section: int, rules: Rules) -> bool:
    """In a loose outline any section but the first may have one, where headings can be shown."""
    loose = is_loose(slots_of(rules)) and "subheading" in rules.blocks
    return slot.heading is None or (loose and section > 0)


def announce(context: WritingContext, event: Callable[..., Event], section: int, text: str) -> None:
    context.ports.emit(event(section=section, text=text, unverified=True))
