"""A helper of the gate: a vision model looks at the rendered page, and may add findings."""

from pydantic import BaseModel, Field

from langgraph_app.article.findings import Finding, NotChecked
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.ports import Ask
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.types import Line
from langgraph_app.pages.page import Page
from langgraph_app.pages.render.browser import BrowserFailed
from langgraph_app.pages.render.rendering import assets_of, self_contained
from langgraph_app.pages.state import BROWSER, Inspection, PageBrief, PageState
from langgraph_app.prompts.loader import render_prompt

CHECK = "visual_inspection"
CONTRACT = Contract(
    name="inspection_helper",
    owner="production",
    purpose="Have a vision model look at the rendered page, at desktop and phone width.",
    kind="helper",
    role="vision",
    requires={"brief": PageBrief, "page": Page},
    writes={"inspection": Inspection},
    tools=(BROWSER.name,),
    budget=Budget(seconds=600, calls=20, tokens=200_000),
)


class InspectionReply(BaseModel):
    problems: list[Line] = Field(max_length=10)


@stage(CONTRACT)
async def inspection_helper(state: PageState, ports: Ports) -> None:
    if not ports.has_model:
        inspection = _skipped("No vision model is configured.", ports)
    elif not ports.has_tool(BROWSER):
        inspection = _skipped("No browser was found. Put Chromium on PATH.", ports)
    else:
        try:
            inspection = await _inspect(state, ports)
        except (BrowserFailed, ModelFailure) as error:
            inspection = _skipped(error.cause, ports)
    write_stage_output(state, "inspection", inspection)


def _skipped(reason: str, ports: Ports) -> Inspection:
    ports.skip(reason)
    return Inspection(skipped=NotChecked(check=CHECK, reason=reason))


async def _inspect(state: PageState, ports: Ports) -> Inspection:
    assert state.page
    html = self_contained(state.page, assets_of(state.page, state.brief.images))
    shots = await ports.tool(BROWSER)(html)
    prompt = render_prompt("page_design", "inspect", sections=state.page.sections)
    reply = await ports.ask(Ask(prompt, InspectionReply, "inspection", 200, images=shots))
    found = (Finding(check=CHECK, message=text, blocking=False) for text in reply.problems if text)
    return Inspection(findings=tuple(found))
