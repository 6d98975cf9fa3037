"""The page's gate: passes the exact HTML, or fails the run."""

import asyncio
from collections.abc import Iterator

from langgraph_app.article.findings import Finding, Report
from langgraph_app.checks.claims import MEANING
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.errors import GateRefused
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.pages.checks.gate import run_page_gate
from langgraph_app.pages.page import Page
from langgraph_app.pages.stages.grounds import GIVEN_REQUIRES, given_of
from langgraph_app.pages.state import Design, Inspection, PageState

CONTRACT = Contract(
    name="quality_gate",
    owner="standards",
    purpose="Run every check on the exact page that would be published.",
    requires={
        **GIVEN_REQUIRES,
        "design": Design,
        "page": Page,
        "html": str,
        "inspection": Inspection,
    },
    may_read={"parent_page": Page},
    writes={"gate": Report},
    tools=(MEANING.name,),
    next_steps=("publisher",),
)


@stage(CONTRACT)
async def quality_gate(state: PageState, ports: Ports) -> None:
    assert state.page and state.html and state.inspection
    report = await asyncio.to_thread(
        run_page_gate,
        state.html,
        state.page,
        given_of(state, ports),
        list(_notes(state)),
    )
    if not report.passed:
        # Each stage has had its own repairs, so there is no one to send it back to.
        first = report.blocking[0]
        raise GateRefused(
            f"The page did not pass the gate. [{first.check}] {first.message}",
            remedy="Make the description plainer, or choose a stronger model, and ask again.",
            detail="\n".join(f"{f.check}: {f.message}" for f in report.blocking),
        )
    if skipped := state.inspection.skipped:
        change: dict[str, object] = {"checks_not_run": (*report.checks_not_run, skipped)}
    else:
        change = {"checks_run": (*report.checks_run, "visual_inspection")}
    write_stage_output(state, "gate", report.model_copy(update=change))


def _notes(state: PageState) -> Iterator[Finding]:
    assert state.inventory and state.design and state.inspection
    if state.page == state.parent_page:
        yield Finding(check="revision", message="The revision changed nothing.", blocking=False)
    yield from (*state.inspection.findings, *state.design.notes)
    for gap in state.inventory.gaps:
        yield Finding(check="gap", message=gap, part="whole", blocking=False)
