"""The last three stages, which call no chat model: assembly, the gate and the publisher."""

import asyncio
from collections.abc import Iterator, Sequence

from langgraph_app.article.findings import Finding, Report
from langgraph_app.article.lineage import check_receipts, last_visit
from langgraph_app.article.outputs import Revision
from langgraph_app.article.record import SIGNER, Publication, finalize
from langgraph_app.checks.claims import MEANING
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.errors import GateRefused, StaleText
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.trail import StageRecord
from langgraph_app.pages.checks.gate import run_page_gate
from langgraph_app.pages.checks.invention import GIVEN_REQUIRES, given_facts
from langgraph_app.pages.page import Page, PageSection
from langgraph_app.pages.rendering import render_page
from langgraph_app.pages.stages.inspection import CHECK
from langgraph_app.pages.state import (
    Copy,
    Design,
    Inspection,
    Inventory,
    PageBrief,
    PageState,
    Strategy,
)

ASSEMBLY_CONTRACT = Contract(
    name="assembly",
    owner="production",
    purpose="Put the sections together, link the button, and render the page.",
    requires={
        "brief": PageBrief,
        "inventory": Inventory,
        "strategy": Strategy,
        "copy": Copy,
        "design": Design,
    },
    writes={"page": Page, "html": str},
    next_steps=("quality_gate",),
)


@stage(ASSEMBLY_CONTRACT)
async def assembly(state: PageState, ports: Ports) -> None:
    assert state.inventory and state.strategy and state.copy and state.design
    if state.design.made_from != state.copy.digest():
        raise StaleText("The design was made for other copy than the latest.")
    hero, *others = state.design.sections
    page = Page(
        name=state.strategy.name,
        language=state.inventory.language,
        domains=state.brief.domains,
        theme=state.design.theme,
        sections=(_with_button_link(hero, others), *others),
    )
    write_stage_output(state, "page", page)
    write_stage_output(state, "html", render_page(page))


def _with_button_link(hero: PageSection, others: Sequence[PageSection]) -> PageSection:
    """The button leads to the contact details, or else to what follows."""
    targets = [section for section in others if section.kind == "contact"] or others
    if any(item.href == hero.href != "" for section in targets for item in section.items):
        return hero  # It dials a number, and no revision has replaced that number.
    change = {"href": f"#{targets[0].id}"} if targets else {"action": ""}
    return hero.model_copy(update=change)


GATE_CONTRACT = Contract(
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


@stage(GATE_CONTRACT)
async def quality_gate(state: PageState, ports: Ports) -> None:
    assert state.page and state.html and state.inspection
    report = await asyncio.to_thread(
        run_page_gate,
        state.html,
        state.page,
        given_facts(state, ports),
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
        change = {"checks_run": (*report.checks_run, CHECK)}
    write_stage_output(state, "gate", report.model_copy(update=change))


def _notes(state: PageState) -> Iterator[Finding]:
    assert state.inventory and state.design and state.inspection
    if state.page == state.parent_page:
        yield Finding(check="revision", message="The revision changed nothing.", blocking=False)
    yield from (*state.inspection.findings, *state.design.notes)
    for gap in state.inventory.gaps:
        yield Finding(check="gap", message=gap, part="whole", blocking=False)


PUBLISHER_CONTRACT = Contract(
    name="publisher",
    owner="standards",
    purpose="Finalize the page that passed the gate, with its record.",
    requires={
        **GIVEN_REQUIRES,
        "page": Page,
        "html": str,
        "gate": Report,
        "trail": tuple[StageRecord, ...],
    },
    may_read={"revision": Revision},
    writes={"publication": Publication},
    tools=(SIGNER.name,),
)


@stage(PUBLISHER_CONTRACT)
async def publisher(state: PageState, ports: Ports) -> None:
    assert state.page and state.html and state.gate
    check_receipts(
        last_visit(state.trail, "quality_gate"), state, ("gate", "page", *GIVEN_REQUIRES)
    )
    publication = await finalize(
        state.html,
        state.gate,
        state.trail,
        ports,
        file="index.html",
        topic=state.page.name,
        stated=tuple(dict.fromkeys(given_facts(state).evidence)),
        revision=state.revision,
    )
    write_stage_output(state, "publication", publication)
