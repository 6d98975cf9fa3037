"""The gate's stage: passes one exact text, sends it back, or fails the run."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial

from langgraph_app.agents.writing.context import CHECKS_MAY_READ, CHECKS_REQUIRE, check_context_of
from langgraph_app.article.document import count_words
from langgraph_app.article.findings import Finding, NotChecked, Report
from langgraph_app.article.lineage import check_receipts, edit_of, final_text, last_visit
from langgraph_app.article.outputs import Article, Draft, Edit, Plan, Seo
from langgraph_app.checks.claims import MEANING
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.gate import ArticleCheck, Find, extra_check, run_gate
from langgraph_app.core.agent_contracts import Contract, Stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import GateRefused
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import NoteEvent, StageRecord

CONTRACT = Contract(
    name="quality_gate",
    owner="standards",
    purpose="Run every check on the exact text that would be published.",
    requires={
        **CHECKS_REQUIRE,
        "draft": Draft,
        "article": Article,
        "quality_revision_attempts": int,
    },
    may_read={
        **CHECKS_MAY_READ,
        "plan": Plan,
        "seo": Seo,
        "code_findings": tuple[Finding, ...],
        "findings": dict[str, tuple[Finding, ...]],
        "trail": tuple[StageRecord, ...],
    },
    writes={"gate": Report},
    may_write={"quality_revision_attempts": int},
    next_steps=("writer", "human_review", "publisher"),
    tools=(MEANING.name,),
    budget=Budget(seconds=1800),
)
_FINDINGS_SHOWN = 3


def gate_with(stages: Sequence[str], extra: Mapping[str, Find]) -> Stage:
    """A gate that also takes the findings of a team's own stages, and runs its own checks."""
    return Stage(CONTRACT, partial(_judge, stages, extra))


async def _judge(
    stages: Sequence[str], extra: Mapping[str, Find], state: EnrichedContentState, ports: Ports
) -> None:
    assert state.draft and state.article
    text, checks = final_text(state.draft, state.article, state.seo), check_context_of(state, ports)
    edit = edit_of(state.draft, state.edit)
    others = [*state.code_findings, *(edit.unresolved if edit else ())]
    if state.plan and state.plan.declined and state.draft.author == "writer":
        others.append(
            Finding(check="revision", message=state.plan.declined, part="whole", blocking=False)
        )
    finders = {**{name: _found_by(name, state) for name in stages}, **extra}
    report = await asyncio.to_thread(
        run_gate,
        text,
        state.article,
        state.seo,
        checks,
        others,
        extra=[
            ArticleCheck(("model_review",), lambda _: _unreviewed(edit)),
            *(extra_check(name, find) for name, find in finders.items()),
        ],
        allow_short=True,
    )
    attempts = state.quality_revision_attempts
    spent = attempts >= ports.ceilings.quality_revision_attempts
    referred = not report.passed and _needs_a_person(state, report, spent)
    write_stage_output(state, "gate", report.model_copy(update={"referred": referred}))
    if report.passed or referred:
        return
    if spent:
        raise _refusal(report, checks, attempts)
    ports.emit(NoteEvent(text=f"Sent back to the writer. {_listed(report)}", unverified=True))
    write_stage_output(state, "quality_revision_attempts", attempts + 1)


quality_gate = gate_with((), {})


def _found_by(stage: str, state: EnrichedContentState) -> Find:
    """What the stage found in this very text. It cannot be skipped, or its findings changed."""
    visit = last_visit(state.trail, stage, after=last_visit(state.trail, "formatter"))
    check_receipts(visit, state, ("draft", "article", "seo", f"findings.{stage}"))
    findings = state.findings.get(stage, ())
    return lambda _: findings


def _needs_a_person(state: EnrichedContentState, report: Report, spent: bool) -> bool:
    """Whether a text that failed goes to a reviewer instead of the writer.

    No model may rewrite a person's words, and failing the run would lose their work.
    """
    assert state.draft
    only_theirs = all(finding.text in state.hand_written for finding in report.blocking)
    return state.draft.author == "reviewer" or only_theirs or (spent and bool(state.decisions))


def _unreviewed(edit: Edit | None) -> list[NotChecked]:
    if edit and edit.judged:
        return []
    reason = (
        "The editor's model is too small to judge, so the local model read the claims."
        if edit
        else "No editor's model read this version of the text."
    )
    return [NotChecked(check="model_review", reason=reason)]


def _listed(report: Report) -> str:
    lines = list(dict.fromkeys(f"[{f.check}] {f.message}" for f in report.blocking))
    more = len(lines) - _FINDINGS_SHOWN
    return " ".join(lines[:_FINDINGS_SHOWN]) + (f" And {more} more." if more > 0 else "")


def _refusal(report: Report, checks: CheckContext, attempts: int) -> GateRefused:
    remedy = "Write it again with a stronger model, or a brief and sources that can meet the rule."
    if checks.passages and report.words < checks.rules.min_words:
        evidence = sum(count_words(passage.text) for passage in checks.passages.values())
        remedy = (
            f"The {evidence} words of evidence on this topic filled {report.words}, and Copydesk "
            "does not pad. Ask for fewer with --words, or add sources."
        )
    return GateRefused(
        f"The text did not pass the gate after {attempts} revision(s). {_listed(report)}",
        remedy=remedy,
        detail="\n".join(f"{f.check}: {f.message} {f.text}".strip() for f in report.blocking),
    )
