"""The editor: checks each sentence, repairs narrowly, cuts what stays wrong, or asks for more."""

from collections.abc import Iterable

from langgraph_app.agents.drafting import fitting
from langgraph_app.agents.drafting.desk import DESK_MAY_READ, DESK_REQUIRES, Desk
from langgraph_app.agents.drafting.reading import Review, read
from langgraph_app.agents.drafting.rewriting import is_narrow, rewrite, weak_findings
from langgraph_app.checks.gate import inspect_document
from langgraph_app.checks.support import Inspection
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.article import Draft, Edit
from langgraph_app.core.budget import Budget
from langgraph_app.core.document import Document, Place, Sentence
from langgraph_app.core.findings import Finding
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import Repair
from langgraph_app.core.types import Tier

CONTRACT = Contract(
    name="editor",
    owner="editorial",
    purpose="Review every claim and the flow, repair narrowly, or ask for expansion.",
    kind="model",
    role="editor",
    requires={**DESK_REQUIRES, "draft": Draft, "expansion_rounds": int, "editor_repairs": int},
    may_read=DESK_MAY_READ,
    writes={"edit": Edit},
    may_write={"expansion_rounds": int, "editor_repairs": int},
    next_steps=("writer", "formatter"),
    budget=Budget(seconds=900, calls=1000, tokens=2_000_000),
)
EXPANSION_ROUNDS = {Tier.STANDARD: 1, Tier.PREMIUM: 3}
_MOST_TRIMMED = 1.15
"""A draft further over its limit goes back to the writer, who can choose what to lose."""


@stage(CONTRACT)
async def editor(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft
    desk, document = Desk.of(state, ports), state.draft.document
    judged = not ports.small_model  # The embedded model judges no better than chance.
    found = inspect_document(document, desk.grounds)
    review = await read(desk, document, found.claims) if judged else Review()
    if review.judgements:
        desk = desk.with_judgements(review.judgements)
        found = inspect_document(document, desk.grounds)

    reworded = state.edit.reworded if state.edit else ()
    weak = [finding for finding in weak_findings(found.claims) if finding.text not in reworded]
    faults = [*filter(is_narrow, found.blocking), *review.flow, *weak]
    if faults:
        desk, document, found = await _repair(desk, document, faults, judged=judged)
        write_stage_output(state, "editor_repairs", state.editor_repairs + len(faults))
    if document.words <= _MOST_TRIMMED * desk.rules.max_words:
        document = fitting.trim(desk, document)

    requests = [*review.expand, *_too_short(desk, document)]
    expand = bool(requests) and state.expansion_rounds < EXPANSION_ROUNDS[desk.brief.tier]
    if expand:
        write_stage_output(state, "expansion_rounds", state.expansion_rounds + 1)
    edit = Edit(
        made_from=state.draft.digest(),
        document=document,
        verdict="NEEDS_EXPANSION" if expand else "ACCEPTED",
        requests=tuple(requests) if expand else (),
        # Reaching the ceiling is no pass: the gate decides, and the record keeps the objection.
        unresolved=() if expand else tuple(_as_note(finding) for finding in review.expand),
        judgements=tuple(desk.grounds.judgements),
        judged=judged,
        reworded=tuple(finding.text for finding in weak_findings(found.claims)),
    )
    write_stage_output(state, "edit", edit)


async def _repair(
    desk: Desk, before: Document, faults: list[Finding], *, judged: bool
) -> tuple[Desk, Document, Inspection]:
    document = await rewrite(desk, before, faults)
    found = inspect_document(document, desk.grounds)
    if judged:
        verdicts = await read(desk, document, found.claims, since=before)
        desk = desk.with_judgements(verdicts.judgements)
        found = inspect_document(document, desk.grounds)
    return desk, _cut(desk, document, found.blocking), found


def _cut(desk: Desk, document: Document, findings: Iterable[Finding]) -> Document:
    cuts: dict[Place, tuple[Sentence, ...]] = {}
    for finding in findings:
        place = finding.place
        if place and place.sentence is not None and place.section in desk.open_sections:
            if place not in cuts:
                desk.ports.repaired(
                    Repair(
                        action="cut",
                        fault=finding.check,
                        detail=finding.message,
                        before=finding.text,
                    )
                )
            cuts[place] = ()
    return document.with_sentences(cuts)


def _too_short(desk: Desk, document: Document) -> list[Finding]:
    missing = sum(fitting.words_to_add(desk, document).values())
    message = f"The draft needs about {missing} more words."
    return [Finding(check="length", message=message, part="whole")] if missing else []


def _as_note(finding: Finding) -> Finding:
    return finding.model_copy(update={"blocking": False})
