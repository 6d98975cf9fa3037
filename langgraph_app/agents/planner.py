"""The planner: reads the sources, decides what the story is, and gives each section its points."""

import asyncio

from langgraph_app.agents.writing.strategy import strategy_for
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import RESEARCH_TOOLS
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Plan
from langgraph_app.article.rules import CATALOG, Rules
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import PlanEvent

CONTRACT = Contract(
    name="planner",
    owner="editorial",
    purpose="Read the sources, compute from their tables, and plan sections with their evidence.",
    kind="model",
    role="planner",
    requires={"brief": Brief},
    writes={"rules": Rules, "plan": Plan},
    may_write={"research": Research},
    next_steps=("researcher", "writer"),
    tools=(CATALOG.name, *RESEARCH_TOOLS),
    data_scopes=("private", "shared", "public"),
    budget=Budget(seconds=900, calls=300, tokens=4_000_000),
    max_visits=1,
)


@stage(CONTRACT)
async def planner(state: EnrichedContentState, ports: Ports) -> None:
    brief = state.brief
    rules = await asyncio.to_thread(ports.tool(CATALOG), brief)
    plan, research = await strategy_for(ports).make_plan(ports, brief, rules)
    if research is not None:
        write_stage_output(state, "research", research)
    ports.emit(PlanEvent(text=plan.title or brief.topic, unverified=True))
    write_stage_output(state, "rules", rules)
    write_stage_output(state, "plan", plan)
