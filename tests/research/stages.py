"""Runs the researcher under its contract."""

from langgraph_app.agents.researcher import researcher
from langgraph_app.article.corpus import CORPUS
from langgraph_app.article.outputs import Plan, PlannedSection
from langgraph_app.article.rules import Rules
from langgraph_app.core.ports import Services
from langgraph_app.core.runner import run_with_contract
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.research.corpus import corpus_loader


def state_for(brief, queries=("overview",), research="possible"):
    sections = [
        PlannedSection(heading="", purpose="", role="body", words=100, query=query)
        for query in queries
    ]
    rules = Rules(
        template="t", style="s", vertical="v", purpose="", words=100, min_words=90, max_words=110,
        outline=(), research=research,
    )  # fmt: skip
    plan = Plan(title="", audience="", key_messages=(), sections=tuple(sections))
    return EnrichedContentState(brief=brief, rules=rules, plan=plan)


async def research(brief, queries=("overview",), settings=None, loader=None, **services):
    tools = {CORPUS.name: loader or corpus_loader(brief, settings)}
    changes = await run_with_contract(
        researcher, state_for(brief, queries), Services(tools=tools, **services)
    )
    return changes["research"]


def text_of(found):
    return " ".join(passage.text for passage in found.passages)
