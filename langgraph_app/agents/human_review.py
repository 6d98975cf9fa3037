"""Human review: waits for a person to approve, reject or edit the exact text."""

import asyncio
from collections.abc import Iterator

from langgraph_app.agents.writing.capable.revision import resized
from langgraph_app.agents.writing.context import assignments_of
from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Document
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Report
from langgraph_app.article.lineage import final_text
from langgraph_app.article.outputs import (
    Article,
    Assignment,
    Draft,
    Plan,
    PlannedSection,
    Revision,
    Seo,
)
from langgraph_app.article.review import (
    REVIEWER,
    ReviewRequest,
    decision_problem,
    lines_in,
    protected_lines,
)
from langgraph_app.article.rules import CATALOG, Rules
from langgraph_app.checks.manuscript import read_edit
from langgraph_app.checks.text import counterparts, links_in
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.errors import BadInput, Conflict
from langgraph_app.core.review import Decision
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import sha256

_FOLLOW_THE_TEXT = {
    "plan": Plan,
    "assignments": tuple[Assignment, ...],
    "research": Research,
    "rules": Rules,
    "seo": Seo,
    "hand_written": tuple[str, ...],
    "hand_deleted": tuple[str, ...],
}
CONTRACT = Contract(
    name="human_review",
    owner="standards",
    purpose="Take a named person's decision on the exact text, or their own edit of it.",
    kind="human",
    requires={
        "brief": Brief,
        "draft": Draft,
        "article": Article,
        "gate": Report,
        "decisions": tuple[Decision, ...],
    },
    may_read={**_FOLLOW_THE_TEXT, "revision": Revision},
    writes={"decisions": tuple[Decision, ...]},
    may_write={**_FOLLOW_THE_TEXT, "draft": Draft, "quality_revision_attempts": int},
    next_steps=("publisher", "writer", "formatter"),
    tools=(REVIEWER.name, CATALOG.name),
    max_visits=1000,
)


@stage(CONTRACT)
async def human_review(state: EnrichedContentState, ports: Ports) -> None:
    request = _request(state, ports)
    decision = _opening_edit(state, request) or ports.tool(REVIEWER)(request)
    # Raising here would wedge the thread: LangGraph replays the same answer on every resume.
    while problem := decision_problem(request, decision) or await _unreadable(request, decision):
        decision = ports.tool(REVIEWER)(request.model_copy(update={"problem": problem}))
    write_stage_output(state, "decisions", (*state.decisions, decision))
    if decision.action == "edit":
        changes = _after_edit(state, ports, *await asyncio.to_thread(read_edit, request, decision))
        # A new length is resolved by the catalog, which looks at the disk.
        for path, value in await asyncio.to_thread(list, changes):
            write_stage_output(state, path, value)
    elif decision.action == "reject":
        notes = decision.all_notes
        write_stage_output(state, "hand_written", protected_lines(state.hand_written, notes))
        write_stage_output(state, "hand_deleted", protected_lines(state.hand_deleted, notes))
        write_stage_output(state, "quality_revision_attempts", 0)


def _request(state: EnrichedContentState, ports: Ports) -> ReviewRequest:
    assert state.draft and state.article and state.gate
    text = final_text(state.draft, state.article, state.seo)
    rejections = sum(decision.action == "reject" for decision in state.decisions)
    began_by_hand = state.revision and state.revision.by_hand
    return ReviewRequest(
        round=len(state.decisions) + (0 if began_by_hand else 1),
        text=text,
        text_sha256=sha256(text),
        article=state.article,
        seo=state.seo,
        report=state.gate,
        research=state.research,
        rejections_left=max(0, ports.ceilings.review_rounds - rejections),
        hand_written=state.hand_written,
    )


def _opening_edit(state: EnrichedContentState, request: ReviewRequest) -> Decision | None:
    """A version that is made by hand begins as an edit of the published text."""
    if state.decisions or not (state.revision and state.revision.by_hand):
        return None
    return Decision(
        action="edit",
        text_sha256=request.text_sha256,
        reviewer=state.revision.editor,
        markdown=state.revision.by_hand,
    )


async def _unreadable(request: ReviewRequest, decision: Decision) -> str | None:
    try:
        await asyncio.to_thread(read_edit, request, decision)
    except (BadInput, Conflict) as error:
        return str(error)
    return None


def _after_edit(
    state: EnrichedContentState, ports: Ports, document: Document, seo: Seo | None
) -> Iterator[tuple[str, object]]:
    """The person's text as the draft, and all that describes the text brought into line with it."""
    assert state.draft and state.article and state.rules
    old, number = state.article.document, state.draft.number + 1
    judgements = state.draft.judgements
    yield "draft", Draft(number=number, document=document, author="reviewer", judgements=judgements)
    if (document, seo) == (old, state.seo):
        return
    plan = _plan_for(document, seo, state)
    yield from (("plan", plan), ("assignments", assignments_of(plan)))
    if seo:
        yield "seo", seo
    lines, before = lines_in(document, seo), lines_in(old, state.seo)
    had = {(sentence.text, sentence.marks) for _, _, sentence in old.walk()}
    typed = [s for _, _, s in document.walk() if (s.text, s.marks) not in had]
    own = {*state.hand_written, *(sentence.text for sentence in typed), *lines.keys() - before}
    yield "hand_written", tuple(line for line in lines if line in own)
    earlier = dict.fromkeys((*state.hand_deleted, *(s.text for _, _, s in old.walk())))
    yield "hand_deleted", tuple(text for text in earlier if text not in lines)
    # A link that a person types is as much theirs as one in the brief.
    links = [mark.url for sentence in typed for mark in sentence.marks if mark.url]
    if links := links + links_in("\n".join(lines.keys() - before)):
        research = state.research or Research()
        links = sorted({*research.links, *links})
        yield "research", research.model_copy(update={"links": tuple(links)})
    yield "rules", _rules_for(document, state.brief, state.rules, ports)


def _rules_for(document: Document, brief: Brief, rules: Rules, ports: Ports) -> Rules:
    """The length and the kinds of block are a person's to choose, within a platform's limits."""
    if not rules.min_words <= document.words <= rules.max_words:
        rules = resized(ports, brief, rules, document.words)[0]
    used = [b.kind for section in document.sections for b in section.blocks if not b.image]
    blocks = rules.blocks if rules.platform else tuple(dict.fromkeys((*rules.blocks, *used)))
    return rules.model_copy(update={"blocks": blocks})


def _plan_for(document: Document, seo: Seo | None, state: EnrichedContentState) -> Plan:
    assert state.plan and state.article
    plan, sections = state.plan, []
    added = PlannedSection(heading="", purpose="", role="body", words=0, query="")
    assignments = state.assignments or assignments_of(plan)
    for section, was in zip(
        document.sections, counterparts(state.article.document, document), strict=True
    ):
        cited = [n for sentence in section.sentences for n in sentence.passages]
        passages = (*(() if was is None else assignments[was].passages), *cited)
        now = {"heading": section.heading, "words": max(10, section.words)}
        planned = added if was is None else plan.sections[was]
        sections.append(planned.model_copy(update=now | {"passages": (*dict.fromkeys(passages),)}))
    pictured = [s for s, one in enumerate(document.sections) if any(b.image for b in one.blocks)]
    chart = (
        plan.chart.model_copy(update={"section": pictured[0]}) if plan.chart and pictured else None
    )
    listing = {"search_title": seo.title, "description": seo.description} if seo else {}
    changes = {"title": document.title, "sections": tuple(sections), "chart": chart, "declined": ""}
    return plan.model_copy(update=changes | listing)
