"""The publisher: finalizes only the text that passed, and writes its assurance record."""

from langgraph_app.agents.writing.context import CHECKS_MAY_READ, CHECKS_REQUIRE, check_context_of
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Report
from langgraph_app.article.lineage import check_receipts, coverage_of, final_text, last_visit
from langgraph_app.article.outputs import Article, Draft, Illustration, Revision, Seo
from langgraph_app.article.record import SIGNER, Publication, finalize
from langgraph_app.article.review import with_vouches
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.errors import StaleText
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import StageRecord
from langgraph_app.core.types import Tier, sha256

CONTRACT = Contract(
    name="publisher",
    owner="standards",
    purpose="Finalize the text that passed the gate and any review, with its record.",
    requires={
        **CHECKS_REQUIRE,
        "draft": Draft,
        "article": Article,
        "gate": Report,
        "trail": tuple[StageRecord, ...],
    },
    may_read={**CHECKS_MAY_READ, "seo": Seo, "illustration": Illustration, "revision": Revision},
    writes={"publication": Publication},
    tools=(SIGNER.name,),
)
_VERDICT = ("gate", "rules", "research", "draft", "edit", "article", "seo", "earlier_vouches")
"""The gate's report, and what it was a report on."""


@stage(CONTRACT)
async def publisher(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft and state.article and state.gate
    text, checks = final_text(state.draft, state.article, state.seo), check_context_of(state)
    approver = _approver(state, text)
    _hold_to_receipts(state)
    research = state.research or Research()
    sentences = [sentence for _, _, sentence in state.article.document.walk()]
    ids = {n for sentence in sentences for n in sentence.passages}
    ids |= {claim.passage for claim in state.gate.claims if claim.passage}
    ids |= set(
        state.illustration.figure.image.drawn_from
        if state.illustration and state.illustration.figure.image
        else ()
    )
    passages = checks.cited(sorted(ids))
    said = {sentence.text for sentence in sentences}
    report = with_vouches(state.gate, checks.vouches)
    claimed = {claim.text for claim in report.claims}
    publication = await finalize(
        text,
        report,
        state.trail,
        ports,
        topic=state.brief.topic,
        tier=state.brief.tier,
        sources=tuple(s for s in research.sources if any(p.source == s.id for p in passages)),
        passages=tuple(passages),
        stated=tuple(checks.stated),
        queries=research.queries,
        research="partial" if research.partial else "complete" if research.queries else "none",
        computations=tuple(c for c in research.computations if c.passage in ids),
        coverage=coverage_of(research, state.article.document),
        links=research.links,
        approver=approver,
        decisions=state.decisions,
        vouches=tuple(vouch for vouch in checks.vouches if vouch.text in claimed),
        judgements=tuple(j for j in checks.judgements if j.text in said),
        revision=state.revision,
        rules=state.rules,
        article=state.article,
        seo=state.seo,
    )
    write_stage_output(state, "publication", publication)


def _approver(state: EnrichedContentState, text: str) -> str | None:
    if state.brief.tier != Tier.PREMIUM:
        return None
    for last in state.decisions[-1:]:
        if last.action == "approve" and last.text_sha256 == sha256(text):
            return last.reviewer
    raise StaleText("No reviewer has approved this exact text.")


def _hold_to_receipts(state: EnrichedContentState) -> None:
    gate = last_visit(state.trail, "quality_gate")
    check_receipts(gate, state, _VERDICT)
    if state.brief.tier == Tier.PREMIUM:
        check_receipts(
            last_visit(state.trail, "human_review", after=gate), state, ("gate", "decisions")
        )
    else:
        check_receipts(gate, state, ("decisions",))
    # Passing the gate again is enough for new rules. A lower tier would drop the review itself.
    for record in state.trail:
        check_receipts(record, state, ("brief",))
