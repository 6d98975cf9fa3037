"""The writer: all sections at once, and afterwards only what it is asked to change."""

from collections import defaultdict
from collections.abc import Awaitable, Iterable, Mapping, Sequence

from langgraph_app.agents.drafting import fitting
from langgraph_app.agents.drafting.desk import DESK_MAY_READ, DESK_REQUIRES, Desk
from langgraph_app.agents.drafting.regrouping import can_regroup, regroup
from langgraph_app.agents.drafting.rewriting import is_narrow, rewrite, weak_findings
from langgraph_app.agents.drafting.sections import (
    extend_section,
    plain_text,
    rewrite_section,
    write_section,
)
from langgraph_app.agents.drafting.stepwise import grow_section
from langgraph_app.checks.support import check_support
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.article import Assignment, Draft, Plan
from langgraph_app.core.budget import Budget
from langgraph_app.core.document import Document, Section
from langgraph_app.core.events import Event
from langgraph_app.core.findings import Finding, Report
from langgraph_app.core.lineage import latest_body
from langgraph_app.core.parallel import all_of
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import StageRecord, route_of
from langgraph_app.core.types import Tier

CONTRACT = Contract(
    name="writer",
    owner="editorial",
    purpose="Write each section from its own evidence, every sentence bound to its passages.",
    kind="model",
    role="writer",
    requires=DESK_REQUIRES,
    may_read={**DESK_MAY_READ, "draft": Draft, "gate": Report, "trail": tuple[StageRecord, ...]},
    writes={"draft": Draft},
    may_write={"plan": Plan, "assignments": tuple[Assignment, ...]},
    next_steps=("editor", "formatter"),
    budget=Budget(seconds=900, calls=1000, tokens=2_000_000),
    max_visits=70,
)
_ADVICE_WORDS = 20
Notes = Mapping[int, Sequence[str]]


@stage(CONTRACT)
async def writer(state: EnrichedContentState, ports: Ports) -> None:
    desk = Desk.of(state, ports)
    if state.draft is None:
        document = await _first_draft(desk)
        if ports.small_model and can_regroup(desk, document):
            document, plan, assignments = await regroup(desk, document)
            write_stage_output(state, "plan", plan)
            write_stage_output(state, "assignments", assignments)
    else:
        document = await _next_draft(desk, latest_body(state.draft, state.edit), state)
    number = state.draft.number + 1 if state.draft else 1
    write_stage_output(state, "draft", Draft(number=number, document=document))


async def _first_draft(desk: Desk) -> Document:
    planned = desk.plan.sections
    blank = tuple(Section(heading=section.heading, blocks=()) for section in planned)
    document = Document(title=desk.plan.title, sections=blank)
    if desk.ports.small_model:
        return await _write_in_turn(desk, document, dict.fromkeys(desk.open_sections, ()))
    body = [s for s in desk.open_sections if planned[s].role == "body"]
    first = body if desk.brief.tier == Tier.PREMIUM else desk.open_sections
    document = await _at_once(desk, document, {s: write_section(desk, s) for s in first})
    in_view = "\n".join(plain_text(document.sections[s]) for s in first)
    last = {s: write_section(desk, s, in_view) for s in desk.open_sections if s not in first}
    document = await _at_once(desk, document, last)
    if desk.brief.tier == Tier.QUICK:
        # No editor follows, so a weak claim gets its one rewrite here.
        claims = check_support(document, desk.grounds).claims
        document = await rewrite(desk, document, weak_findings(claims))
    return document


async def _next_draft(desk: Desk, document: Document, state: EnrichedContentState) -> Document:
    sender = (route_of(state.trail) or ("",))[-1]
    if sender == "human_review":
        decision = state.decisions[-1]
        named = desk.open_sections if decision.section is None else [decision.section]
        return await _rewrite_sections(desk, document, {s: [decision.notes] for s in named})
    if sender == "editor" and state.edit:
        return await _mend(desk, document, state.edit.requests)
    if sender == "quality_gate" and state.gate:
        return await _mend(desk, document, state.gate.blocking)
    assert state.revision
    notes = {state.revision.section: [state.revision.instruction]}
    return await _rewrite_sections(desk, document, notes)


async def _mend(desk: Desk, document: Document, findings: Sequence[Finding]) -> Document:
    notes = _notes_on_sections(desk, document, findings)
    narrow = [
        f for f in findings if f.part != "body" or not f.place or f.place.section not in notes
    ]
    document = await rewrite(desk, document, narrow)
    document = await _rewrite_sections(desk, document, notes)
    if fitting.too_long(desk, document) and not desk.ports.small_model:
        lengths = fitting.words_to_keep(desk, document)
        shorter = {s: [f"It is too long. Cut it to {n} words."] for s, n in lengths.items()}
        document = await _rewrite_sections(desk, document, shorter, lengths)
    return fitting.trim(desk, await _lengthen(desk, document))


def _notes_on_sections(desk: Desk, document: Document, findings: Iterable[Finding]) -> Notes:
    """For the sections that have to be written again as a whole, all that is wrong with them."""
    notes: dict[int, list[str]] = defaultdict(list)
    for finding in sorted(findings, key=is_narrow):
        s = finding.place.section if finding.place else _holder(desk, finding)
        if s is None or s not in desk.open_sections or not document.sections[s].blocks:
            continue
        if not is_narrow(finding):
            notes[s].append(finding.message)
        elif s in notes and finding.part == "body":
            notes[s].append(f'"{finding.text}": {finding.message}')
    return notes


def _holder(desk: Desk, finding: Finding) -> int | None:
    """The section that was dealt a required source which went uncited."""
    for assignment in desk.assignments if finding.check == "required_sources" else ():
        if any(p.source == finding.text for p in desk.grounds.cited(assignment.passages)):
            return assignment.section
    return None


async def _rewrite_sections(
    desk: Desk, document: Document, notes: Notes, lengths: Mapping[int, int] | None = None
) -> Document:
    if desk.ports.small_model:
        blank = {s: Section(heading=document.sections[s].heading, blocks=()) for s in notes}
        return await _write_in_turn(desk, document.with_sections(blank), notes)
    lengths = lengths or {s: desk.plan.sections[s].words for s in notes}
    jobs = {s: rewrite_section(desk, s, document.sections[s], notes[s], lengths[s]) for s in notes}
    return await _at_once(desk, document, jobs)


async def _lengthen(desk: Desk, document: Document) -> Document:
    adding = fitting.words_to_add(desk, document)
    if not desk.ports.small_model:
        jobs = {s: extend_section(desk, s, document.sections[s], n) for s, n in adding.items()}
        return await _at_once(desk, document, jobs)
    for s in adding:
        document = await grow_section(desk, document, s, document.sections[s].words + adding[s])
    # What one section had no evidence for, another may.
    for s in desk.open_sections:
        if document.words < desk.rules.min_words and desk.plan.sections[s].role == "body":
            words = document.sections[s].words + desk.rules.words - document.words
            document = await grow_section(desk, document, s, words)
    return document


async def _at_once(
    desk: Desk, document: Document, jobs: Mapping[int, Awaitable[Section]]
) -> Document:
    async def watched(index: int) -> Section:
        _started(desk, index)
        return _finished(desk, index, await jobs[index])

    return document.with_sections(dict(zip(jobs, await all_of(map(watched, jobs)), strict=True)))


async def _write_in_turn(desk: Desk, document: Document, notes: Notes) -> Document:
    """For a small model. Each section takes up what those before it left of the length."""
    budgets = [
        min(section.words, _ADVICE_WORDS) if section.role == "ending" else section.words
        for section in desk.plan.sections
    ]
    for turn, s in enumerate(order := sorted(notes)):
        left = desk.rules.words - document.words
        words = round(left * budgets[s] / sum(budgets[later] for later in order[turn:]))
        _started(desk, s)
        document = await grow_section(desk, document, s, max(words, budgets[s] // 2), notes[s])
        _finished(desk, s, document.sections[s])
    return fitting.trim(desk, await _lengthen(desk, document)) if notes else document


def _started(desk: Desk, index: int) -> None:
    heading = desk.plan.sections[index].heading
    desk.ports.emit(Event(kind="section_started", section=index, text=heading, unverified=True))


def _finished(desk: Desk, index: int, section: Section) -> Section:
    text = plain_text(section)
    desk.ports.emit(Event(kind="section_finished", section=index, text=text, unverified=True))
    return section
