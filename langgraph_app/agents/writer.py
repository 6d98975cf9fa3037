"""The writer: the first draft, and afterwards only what it is asked to change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from langgraph_app.agents.writing import hand_edits
from langgraph_app.agents.writing.context import CONTEXT_MAY_READ, CONTEXT_REQUIRES, WritingContext
from langgraph_app.agents.writing.editing import edit_with_judge, edit_without_judge
from langgraph_app.agents.writing.rewriting import is_narrow, rewrite
from langgraph_app.agents.writing.strategy import strategy_for
from langgraph_app.article.corpus import RESEARCH_TOOLS
from langgraph_app.article.document import Document, Section
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Finding, Report
from langgraph_app.article.lineage import edit_of, latest_body
from langgraph_app.article.outputs import Assignment, Draft, Plan
from langgraph_app.article.review import lines_in
from langgraph_app.article.rules import CATALOG, Rules
from langgraph_app.checks.claims import MEANING
from langgraph_app.checks.gate import is_general
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.review import MAX_NOTE, Note
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Tier

CONTRACT = Contract(
    name="writer",
    owner="editorial",
    purpose="Write the piece, each sentence bound to its passages, or revise it from the sources.",
    kind="model",
    role="writer",
    requires=CONTEXT_REQUIRES,
    may_read={
        **CONTEXT_MAY_READ,
        "gate": Report,
        "hand_deleted": tuple[str, ...],
    },
    writes={"draft": Draft},
    may_write={
        "plan": Plan,
        "assignments": tuple[Assignment, ...],
        "research": Research,
        "rules": Rules,
    },
    next_steps=("editor", "formatter"),
    tools=(CATALOG.name, MEANING.name, *RESEARCH_TOOLS),
    data_scopes=("private", "shared", "public"),
    budget=Budget(seconds=900, calls=1000, tokens=4_000_000),
    max_visits=70,
)


@stage(CONTRACT)
async def writer(state: EnrichedContentState, ports: Ports) -> None:
    before = WritingContext.of(state, ports)
    if state.draft is None:
        context, document = await _first_draft(before)
    else:
        old = _without_figures(latest_body(state.draft, state.edit))
        context, document = _with_hand_edits(
            before, old, *await _next_draft(before, old, state), state.hand_deleted
        )
    if context.brief.tier == Tier.QUICK:
        # No editor follows, so what the checks refuse is seen to here.
        edited = await (
            edit_with_judge(context, document, every_line=False)
            if ports.profile.judges
            else edit_without_judge(context, document)
        )
        context, document = edited.context, edited.document
    for path in ("plan", "assignments", "research", "rules"):
        if (value := getattr(context, path)) != getattr(before, path):
            write_stage_output(state, path, value)
    draft = Draft(
        number=state.draft.number + 1 if state.draft else 1,
        document=document,
        judgements=tuple(context.checks.judgements) if context.brief.tier == Tier.QUICK else (),
    )
    write_stage_output(state, "draft", draft)


async def _first_draft(context: WritingContext) -> tuple[WritingContext, Document]:
    sections = tuple(Section(heading=one.heading, blocks=()) for one in context.plan.sections)
    blank = Document(title=context.plan.title, sections=sections)
    return await strategy_for(context.ports).first_draft(context, blank)


async def _next_draft(
    context: WritingContext, document: Document, state: EnrichedContentState
) -> tuple[WritingContext, Document]:
    """Does what was last asked for: by the editor's verdict, the gate's report or a person."""
    assert state.draft
    edit, gate = edit_of(state.draft, state.edit), state.gate
    if edit and edit.verdict == "NEEDS_EXPANSION":
        return await _mend(context, document, edit.requests)
    if gate and state.article and not (gate.passed or gate.referred):
        findings = context.within_reach(gate.blocking, state.article.document)
        context, document = await _mend(context, document, findings)
        general = "\n".join(f"{f.message} {f.text}".strip() for f in filter(is_general, findings))
        if not general:
            return context, document
        # They take the place of a person's notes, and reach the same sections.
        asked = [Note(text=general[:MAX_NOTE], section=s) for s in context.only]
        context = replace(context, notes=asked or [Note(text=general[:MAX_NOTE])])
    return await strategy_for(context.ports).revise(context, document)


def _without_figures(document: Document) -> Document:
    """A person's draft holds its figure. For the writer's, the image helper adds it."""
    return document.with_sections(
        {
            s: Section(heading=one.heading, blocks=tuple(b for b in one.blocks if not b.image))
            for s, one in enumerate(document.sections)
        }
    )


def _with_hand_edits(
    before: WritingContext,
    old: Document,
    after: WritingContext,
    new: Document,
    deleted: Sequence[str],
) -> tuple[WritingContext, Document]:
    # Restoring comes first: a sentence that they corrected marks the place for their correction.
    document = hand_edits.without(hand_edits.restored(old, new, before.hand_written), deleted)
    plan = hand_edits.restored_plan(before.plan, after.plan, before.hand_written)
    if (lines_in(document), plan) != (lines_in(new), after.plan):
        declined = f"{plan.declined.removesuffix(hand_edits.KEPT).strip()} {hand_edits.KEPT}"
        plan = plan.model_copy(update={"declined": declined.strip()})
    return replace(after, plan=plan), document


async def _mend(
    context: WritingContext, document: Document, findings: Sequence[Finding]
) -> tuple[WritingContext, Document]:
    notes = _notes_on_sections(context, document, findings)
    narrow = [
        f for f in findings if f.part != "body" or not f.place or f.place.section not in notes
    ]
    document = await rewrite(context, document, narrow)
    return await strategy_for(context.ports).rewrite_sections(context, document, notes)


def _notes_on_sections(
    context: WritingContext, document: Document, findings: Iterable[Finding]
) -> dict[int, list[str]]:
    """For the sections that have to be written again as a whole, all that is wrong with them."""
    notes: dict[int, list[str]] = defaultdict(list)
    for finding in sorted(findings, key=is_narrow):
        s = finding.place.section if finding.place else _holder(context, finding)
        if s is None or s not in context.open_sections:
            continue
        if not is_narrow(finding):
            notes[s].append(finding.message)
        elif s in notes and finding.part == "body":
            notes[s].append(f'"{finding.text}": {finding.message}')
    return notes


def _holder(context: WritingContext, finding: Finding) -> int | None:
    """The section that should cite a required source which went uncited."""
    if finding.check != "required_sources":
        return None
    for assignment in context.assignments:
        if any(p.source == finding.text for p in context.checks.cited(assignment.passages)):
            return assignment.section
    return context.open_sections[len(context.open_sections) // 2]
