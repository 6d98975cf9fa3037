"""Has the editor's model rule on someone's draft, under a contract like any stage."""

from pydantic.dataclasses import dataclass

from langgraph_app.agents.writing.review import rule_on
from langgraph_app.article.document import Document
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Judgement
from langgraph_app.article.rules import Rules
from langgraph_app.checks.context import CheckContext
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import BadSettings
from langgraph_app.core.ports import Services
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import ContractState
from langgraph_app.graph.nodes import run_stages

CONTRACT = Contract(
    name="draft_judge",
    owner="standards",
    purpose="Rule on every line of a draft that `check` was given.",
    kind="model",
    role="editor",
    requires={"rules": Rules, "document": Document, "research": Research},
    writes={"judged": Document, "judgements": tuple[Judgement, ...]},
    budget=Budget(seconds=900, calls=160, tokens=3_000_000),
)


@dataclass(frozen=True, kw_only=True)
class Ruling(ContractState):
    rules: Rules
    document: Document
    research: Research
    judged: Document | None = None
    judgements: tuple[Judgement, ...] = ()


@stage(CONTRACT)
async def draft_judge(state: Ruling, ports: Ports) -> None:
    rules, research = state.rules, state.research
    context = CheckContext(
        rules, research.passages_by_id(), research.sources_by_id(), rules.disclosures
    )
    document, judgements = await rule_on(ports, state.document, context)
    write_stage_output(state, "judged", document)
    write_stage_output(state, "judgements", judgements)


def require_a_judge(services: Services) -> None:
    models = services.models
    if not (models and models.route("editor") and models.profile("editor").judges):
        named = f", {models.route('editor')[0]}," if models and models.route("editor") else ""
        raise BadSettings(
            f"--judge needs a capable model, and the editor's{named} does not judge.",
            remedy="Set COPYDESK_MODEL to a hosted model, or leave out --judge.",
        )


async def judge_draft(
    document: Document, context: CheckContext, services: Services
) -> tuple[Document, tuple[Judgement, ...]]:
    """Only the passages that the draft's sentences rest on reach the model."""
    passages = context.cited(sorted({n for _, _, s in document.walk() for n in s.passages}))
    research = Research(sources=tuple(context.sources.values()), passages=tuple(passages))
    state = Ruling(rules=context.rules, document=document, research=research)
    changes = await run_stages([draft_judge], state, services)
    return changes["judged"], changes["judgements"]
