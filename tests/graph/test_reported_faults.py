"""Faults that users of other writing pipelines have reported, and that no other test covers."""

import dataclasses
import re

import pytest

from langgraph_app.article.brief import Brief
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Tier
from langgraph_app.service.results import state_json
from langgraph_app.storage.serializer import serializer_for
from langgraph_app.testing.script import with_first_item, with_first_section


def adding(markdown):
    return lambda reply: with_first_section(reply, lambda text: f"{text}\n\n{markdown}")


@pytest.mark.parametrize(
    "entry",
    [
        "[1] Author, A. (Year). Title of the work. https://example.com/report",
        "Nobody, A. (2021). Electric fleets in practice. Journal of Invented Logistics, 12(3).",
    ],
)
async def test_a_reference_list_that_the_model_wrote_does_not_publish(pipeline, entry):
    pipeline.script.on("writer", times=1, change=adding(f"- {entry}"))
    publication = await pipeline.publish()
    assert pipeline.repairs and entry[4:20] not in publication.text
    listed = publication.text.partition("## References")[2].strip().splitlines()
    assert len(listed) == len(publication.record.article.references) > 0


async def test_a_review_makes_no_call_whether_its_decision_is_refused_or_taken(pipeline):
    await pipeline.write(tier="premium")
    calls = len(pipeline.script.asked)
    await pipeline.decide("approve", text_sha256="0" * 64)
    assert pipeline.waiting.problem
    assert (await pipeline.decide("approve"))["publication"]
    assert len(pipeline.script.asked) == calls


async def test_every_value_of_a_state_comes_back_from_storage_as_it_went_in(pipeline):
    await pipeline.write(tier="premium")
    state = EnrichedContentState(**await pipeline.decide("approve"))
    serializer = serializer_for(EnrichedContentState)
    stored = {
        field.name: serializer.loads_typed(serializer.dumps_typed(getattr(state, field.name)))
        for field in dataclasses.fields(state)
    }
    assert type(stored["brief"]) is Brief and stored["brief"].tier is Tier.PREMIUM
    assert EnrichedContentState(**stored) == state
    assert EnrichedContentState.__pydantic_validator__.validate_json(state_json(state)) == state


async def test_a_brief_given_as_plain_data_is_validated_and_converted(pipeline):
    brief = (await pipeline.write(tier="quick"))["brief"].model_dump(mode="json")
    pipeline.config = {"configurable": {"thread_id": "plain"}}
    assert (await pipeline.go({"brief": brief}))["publication"].record.tier is Tier.QUICK
    pipeline.config = {"configurable": {"thread_id": "wrong"}}
    with pytest.raises(ValueError, match="words"):
        await pipeline.go({"brief": brief | {"words": -1}})


async def test_a_repair_is_checked_again_and_is_no_pass(pipeline):
    pipeline.script.fault("invented_figure", "writer")
    worse = "The pilot cut its fuel bill by 93.17 percent."
    pipeline.script.on("editor", change=lambda reply: with_first_item(reply, text=worse))
    publication = await pipeline.publish(tier="quick")
    assert "93.17" not in publication.text and "87.31" not in publication.text
    assert (publication.record.repairs[-1].action, publication.record.repairs[-1].before) == (
        "cut",
        worse,
    )


async def test_broken_json_in_a_correction_uses_up_only_that_attempt(pipeline):
    pipeline.script.fault("empty", "planner")
    pipeline.script.fault("broken_json", "planner")
    planner = (await pipeline.publish()).record.stages[0]
    assert [call.fault for call in planner.calls] == ["empty_reply", "broken_json", None]


async def test_each_calls_stop_reason_is_in_the_record(pipeline):
    pipeline.script.fault("cut_off", "planner")
    planner = (await pipeline.publish()).record.stages[0]
    assert [call.stop for call in planner.calls] == ["length", "stop"]


async def test_the_cap_on_output_follows_the_word_target(pipeline, monkeypatch):
    from langgraph_app.models.hosted import HostedModel
    from langgraph_app.models.settings import ModelSettings
    from langgraph_app.testing.fakes import ScriptedModel

    hosted, complete, caps = HostedModel("openai:any", ModelSettings()), ScriptedModel.complete, []

    async def noting(model, request, on_text):
        caps.extend([hosted.output_cap(request)] * request.schema_name.startswith("writer"))
        return await complete(model, request, on_text)

    monkeypatch.setattr(ScriptedModel, "complete", noting)
    await pipeline.write(template="social-post", tier="quick", words=30)
    short = caps[0]
    caps.clear()
    pipeline.config = {"configurable": {"thread_id": "longer"}}
    await pipeline.write(tier="quick", words=300)
    assert max(caps) > short


async def test_the_contents_list_names_the_headings_that_were_published(pipeline):
    text = (await pipeline.publish(template="white-paper")).text
    headings = re.findall(r"^## (.*)$", text, re.MULTILINE)
    assert re.findall(r"^- \[(.*)\]\(#", text, re.MULTILINE) == headings[:-1] != []
