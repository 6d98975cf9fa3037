"""The editor: rules on every line, mends or cuts what is wrong, or asks the writer for more."""

from langgraph_app.agents.writing.context import CONTEXT_MAY_READ, CONTEXT_REQUIRES, WritingContext
from langgraph_app.agents.writing.editing import Edited, edit_with_judge, edit_without_judge
from langgraph_app.article.document import Section
from langgraph_app.article.findings import Finding
from langgraph_app.article.outputs import Article, Draft, Edit, Plan
from langgraph_app.checks.claims import MEANING
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Tier

CONTRACT = Contract(
    name="editor",
    owner="editorial",
    purpose="Rule on every line and on the flow, repair narrowly, or ask for expansion.",
    kind="model",
    role="editor",
    requires={**CONTEXT_REQUIRES, "draft": Draft, "expansion_rounds": int, "editor_repairs": int},
    may_read=CONTEXT_MAY_READ,
    writes={"edit": Edit},
    may_write={"plan": Plan, "expansion_rounds": int, "editor_repairs": int},
    next_steps=("writer", "formatter"),
    tools=(MEANING.name,),
    budget=Budget(seconds=900, calls=1000, tokens=4_000_000),
)
EXPANSION_ROUNDS = {Tier.STANDARD: 1, Tier.PREMIUM: 3}
_FAR_SHORT = 0.75
"""Of what the plan had material for. Nearer than that, only a named lack is worth a round."""


@stage(CONTRACT)
async def editor(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft
    context, judged = WritingContext.of(state, ports), ports.profile.judges
    edited = await (
        edit_with_judge(context, state.draft.document, every_line=True)
        if judged
        else edit_without_judge(context, state.draft.document)
    )
    if state.article:
        _keep_sound_text(edited, state.article)
    if edited.repairs:
        write_stage_output(state, "editor_repairs", state.editor_repairs + edited.repairs)
    if edited.context.plan != context.plan:
        write_stage_output(state, "plan", edited.context.plan)

    requests = [*edited.lacks, *_far_short(edited)]
    expand = bool(requests) and state.expansion_rounds < EXPANSION_ROUNDS[context.brief.tier]
    if expand:
        write_stage_output(state, "expansion_rounds", state.expansion_rounds + 1)
    # Reaching the ceiling is no pass: the gate decides, and the record keeps the objection.
    unmet = [] if expand else [f.model_copy(update={"blocking": False}) for f in edited.lacks]
    edit = Edit(
        made_from=state.draft.digest(),
        document=edited.document,
        verdict="NEEDS_EXPANSION" if expand else "ACCEPTED",
        requests=tuple(requests) if expand else (),
        unresolved=(*unmet, *edited.unresolved),
        judgements=tuple(edited.context.checks.judgements),
        judged=judged,
    )
    write_stage_output(state, "edit", edit)


def _keep_sound_text(edited: Edited, earlier: Article) -> None:
    """Where nothing of a rewritten section could be supported, its earlier text comes back."""
    old, new = earlier.document.sections, edited.document.sections
    for s in (s for s in range(len(new)) if len(old) == len(new) and not new[s].blocks):
        if blocks := tuple(block for block in old[s].blocks if block.kind != "figure"):
            section = Section(heading=old[s].heading, blocks=blocks)
            edited.document = edited.document.with_sections({s: section})
            message = f"The sources did not support the new section {s + 1}, so it stays as it was."
            edited.unresolved.append(Finding(check="revision", message=message, blocking=False))


def _far_short(edited: Edited) -> list[Finding]:
    planned = sum(section.words for section in edited.context.plan.sections)
    words = edited.document.words
    if words >= min(_FAR_SHORT * planned, edited.context.rules.min_words):
        return []
    return [Finding(check="length", message=f"It has {words} of {planned} words.", part="whole")]
