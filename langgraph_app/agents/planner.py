"""The planner: reads the sources, decides what the story is, and gives each section its points."""

import asyncio

from langgraph_app.agents.writing.obligation import needs_evidence, no_evidence
from langgraph_app.agents.writing.planning import Reader, plan_of
from langgraph_app.agents.writing.stepwise.planning import plan_in_steps
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import RESEARCH_TOOLS, open_corpus
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Plan
from langgraph_app.article.rules import CATALOG, Rules
from langgraph_app.checks.withholding import kept_out
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import Event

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
    if ports.small_model:
        plan = await plan_in_steps(ports, brief, rules)
    else:
        plan, research = await _read_and_plan(ports, brief, rules)
        write_stage_output(state, "research", research)
    ports.emit(Event(kind="plan", text=plan.title or brief.topic, unverified=True))
    write_stage_output(state, "rules", rules)
    write_stage_output(state, "plan", plan)


async def _read_and_plan(ports: Ports, brief: Brief, rules: Rules) -> tuple[Plan, Research]:
    corpus, obliged = await open_corpus(ports), needs_evidence(brief, rules)
    if obliged and not corpus.sources:
        raise no_evidence(brief, corpus)
    known = Research(withheld=kept_out(brief.keep_out))
    outline, research = await Reader(ports, brief, rules, corpus, known).plan()
    if not outline.on_topic or (obliged and not research.passages):
        raise no_evidence(brief, corpus, research.coverage.gaps)
    return plan_of(outline, brief, rules, research, corpus), research
