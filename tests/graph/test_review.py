import dataclasses

import pytest

from langgraph_app import EnrichedContentState, run_with_contract
from langgraph_app.agents.formatter import formatter
from langgraph_app.agents.publisher import publisher
from langgraph_app.agents.quality_gate import quality_gate
from langgraph_app.agents.seo import seo
from langgraph_app.article.markdown import render_section
from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import StaleText
from langgraph_app.graph.builder import seed_revision
from langgraph_app.testing.script import with_first_item

NEW = "Weigh your practical options again with care."
INVENTED = "The vans saved 93% in fuel."


def with_added(request, sentence, section=1):
    markdown = render_section(request.article.document.sections[section], request.article.citations)
    return [{"section": section, "markdown": f"{markdown} {sentence}"}]


async def test_approval_publishes_the_text_that_was_shown_under_the_reviewers_name(pipeline):
    await pipeline.write(tier="premium")
    shown = pipeline.waiting.text
    publication = (await pipeline.decide("approve"))["publication"]
    assert (publication.text, publication.record.approver) == (shown, "an editor")
    assert publication.record.route[-3:] == ("quality_gate", "human_review", "publisher")


async def test_after_a_rejection_the_new_body_is_published_and_never_the_older_one(pipeline):
    await pipeline.write(tier="premium")
    before = pipeline.waiting
    pipeline.script.on("writer", times=1, change=lambda r: with_first_item(r, text=NEW, src=[]))
    await pipeline.decide("reject", notes="Open with advice.", section=1)
    assert "Open with advice." in pipeline.script.questions("writer")[-1].text
    await pipeline.decide("approve", text_sha256=before.text_sha256)
    assert "another text" in pipeline.waiting.problem
    publication = (await pipeline.decide("approve"))["publication"]
    assert NEW in publication.text and NEW not in before.text
    assert publication.record.article.document.sections[0] == before.article.document.sections[0]


async def test_a_reviewers_edit_goes_through_the_formatter_and_the_gate(pipeline):
    await pipeline.write(tier="premium")
    calls, before = len(pipeline.script.asked), pipeline.waiting
    await pipeline.decide("edit", edits=with_added(before, NEW))
    assert pipeline.route[-4:] == ["human_review", "formatter", "seo", "quality_gate"]
    assert pipeline.waiting.text.replace(f" {NEW}", "") == before.text
    assert NEW in (await pipeline.decide("approve"))["publication"].text
    assert len(pipeline.script.asked) == calls


@pytest.mark.parametrize(
    ("sentence", "check"),
    [
        (INVENTED, "claims"),
        ("Plan your routes. [77]", "citations"),
        ("\n\n![Our van](van.png)", "sections"),
        ("<script>alert(1)</script> Plan well.", "raw_html"),
        ("Read [this](ftp://elsewhere.example/a) first.", "links"),
    ],
)
async def test_an_edit_that_fails_comes_back_intact_and_cannot_be_approved(
    pipeline, sentence, check
):
    await pipeline.write(tier="premium")
    await pipeline.decide("edit", edits=with_added(pipeline.waiting, sentence))
    assert check in {finding.check for finding in pipeline.waiting.report.blocking}
    assert sentence.strip() in pipeline.waiting.text.replace("\\", "")
    values = await pipeline.decide("approve")
    assert "has not passed" in pipeline.waiting.problem and "publication" not in values


async def test_a_reviewer_may_vouch_for_a_claim_by_name(pipeline):
    await pipeline.write(tier="premium")
    await pipeline.decide("edit", edits=with_added(pipeline.waiting, INVENTED))
    await pipeline.decide("edit", vouch=[INVENTED], reviewer="the fleet manager")
    record = (await pipeline.decide("approve"))["publication"].record
    (claim,) = (claim for claim in record.claims if claim.text == INVENTED)
    assert (claim.verdict, claim.vouched_by) == ("unsupported", "the fleet manager")


@pytest.mark.parametrize("stage", [formatter, seo, quality_gate, publisher])
async def test_no_stage_accepts_text_made_from_an_older_draft(pipeline, stage):
    state = EnrichedContentState(**await pipeline.write())
    newer = state.draft.model_copy(update={"number": 2})
    with pytest.raises(StaleText):
        await run_with_contract(stage, dataclasses.replace(state, draft=newer))


async def test_the_publisher_refuses_text_changed_after_the_gate_or_never_approved(pipeline):
    state = EnrichedContentState(**await pipeline.write())
    changed = state.seo.model_copy(update={"title": "Another title"})
    premium = state.brief.model_copy(update={"tier": "premium"})
    for changes, reason in (({"seo": changed}, "gate"), ({"brief": premium}, "reviewer")):
        with pytest.raises(StaleText, match=reason):
            await run_with_contract(publisher, dataclasses.replace(state, **changes))


async def test_a_revision_changes_one_section_and_leaves_the_others_byte_for_byte(pipeline):
    parent = EnrichedContentState(**await pipeline.write(words=400, disclosures=["Made up."]))
    pipeline.config = {"configurable": {"thread_id": "second version"}}
    pipeline.script.on("writer", times=1, change=lambda r: with_first_item(r, text=NEW, src=[]))
    revision = Revision(parent_run="test", section=1, instruction="Open with advice.")
    await seed_revision(pipeline.graph, pipeline.config, parent, revision)
    new = (await pipeline.go(None))["publication"]
    old_parts, new_parts = (p.text.split("\n## ")[:-1] for p in (parent.publication, new))
    assert [a == b for a, b in zip(old_parts, new_parts, strict=True)] == [
        n != 1 for n in range(len(old_parts))
    ]
    assert NEW in new.text and new.text.count("Made up.") == 1
    assert new.record.route == ("writer", "editor", "formatter", "seo", "quality_gate", "publisher")
