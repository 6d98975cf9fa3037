"""Assembly: the page as data, and the HTML that it renders to."""

from collections.abc import Sequence

from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.errors import StaleText
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.pages.page import Page, Section
from langgraph_app.pages.render.rendering import render_page
from langgraph_app.pages.state import Copy, Design, Inventory, PageBrief, PageState, Strategy

CONTRACT = Contract(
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


@stage(CONTRACT)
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
        sections=(_linked(hero, others), *others),
    )
    write_stage_output(state, "page", page)
    write_stage_output(state, "html", render_page(page))


def _linked(hero: Section, others: Sequence[Section]) -> Section:
    """The button leads to the contact details, or else to what follows."""
    targets = [section for section in others if section.kind == "contact"] or others
    if any(item.href == hero.href != "" for section in targets for item in section.items):
        return hero  # It dials a number, and no revision has replaced that number.
    change = {"href": f"#{targets[0].id}"} if targets else {"action": ""}
    return hero.model_copy(update=change)
