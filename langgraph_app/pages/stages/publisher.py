"""The page's publisher: finalizes only the HTML that passed."""

from langgraph_app.article.findings import Report
from langgraph_app.article.lineage import check_receipts, last_visit
from langgraph_app.article.outputs import Revision
from langgraph_app.article.record import SIGNER, Publication, finalize
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.trail import StageRecord
from langgraph_app.pages.page import Page
from langgraph_app.pages.stages.grounds import GIVEN_REQUIRES, given_of
from langgraph_app.pages.state import PageState

CONTRACT = Contract(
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


@stage(CONTRACT)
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
        stated=tuple(dict.fromkeys(given_of(state).evidence)),
        revision=state.revision,
    )
    write_stage_output(state, "publication", publication)
