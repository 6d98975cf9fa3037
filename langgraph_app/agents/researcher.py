"""The researcher: uses the planner's evidence or searches for it, and reports failed searches."""

from langgraph_app.agents.writing.evidence import failures, needs_evidence, no_evidence
from langgraph_app.agents.writing.stepwise.ranking import ranked_research
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import RESEARCH_TOOLS, open_corpus
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Plan
from langgraph_app.article.rules import Rules
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import NoteEvent

CONTRACT = Contract(
    name="researcher",
    owner="research",
    purpose="Take the planner's evidence, or search for it where the planner cannot read.",
    requires={"brief": Brief, "rules": Rules, "plan": Plan},
    may_read={"research": Research},
    writes={"research": Research},
    next_steps=("call_writer",),
    tools=RESEARCH_TOOLS,
    data_scopes=("private", "shared", "public"),
    budget=Budget(seconds=600, calls=200),
)


@stage(CONTRACT)
async def researcher(state: EnrichedContentState, ports: Ports) -> None:
    assert state.plan and state.rules
    if (research := state.research) is None:
        corpus = await open_corpus(ports)
        queries = [f"{section.heading} {section.query}".strip() for section in state.plan.sections]
        research = await ranked_research(corpus, state.brief, state.rules.words, queries)
        if not research.passages and needs_evidence(state.brief, state.rules):
            raise no_evidence(state.brief, corpus)
    for failure in failures(research.queries):
        ports.emit(NoteEvent(text=f"Research is partial. {failure}"))
    write_stage_output(state, "research", research)
