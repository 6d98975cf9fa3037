"""The code helper: parses each example for syntax. Nothing is ever run."""

import asyncio

from langgraph_app.article.findings import Finding
from langgraph_app.article.lineage import latest_body
from langgraph_app.article.outputs import Draft, Edit
from langgraph_app.checks.code import check_code
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState

CONTRACT = Contract(
    name="code_helper",
    owner="production",
    purpose="Parse the code examples, for the gate.",
    kind="helper",
    requires={"draft": Draft},
    may_read={"edit": Edit},
    writes={"code_findings": tuple[Finding, ...]},
    next_steps=(),
)


@stage(CONTRACT)
async def code_helper(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft
    document = latest_body(state.draft, state.edit)
    if not any(block.kind == "code" for section in document.sections for block in section.blocks):
        ports.skip("The article has no code.")
    findings = await asyncio.to_thread(check_code, document)
    write_stage_output(state, "code_findings", tuple(findings))
