import base64
from functools import partial

import pytest

from langgraph_app import write_stage_output
from langgraph_app.agents.writing.stepwise.paragraphs import table_of
from langgraph_app.agents.writing.stepwise.planning import lay_out
from langgraph_app.article.brief import Brief
from langgraph_app.article.evidence import Passage
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.core.agent_contracts import Stage
from langgraph_app.core.budget import Ceilings
from langgraph_app.core.errors import GateRefused, UndeclaredWrite
from langgraph_app.graph import builder
from langgraph_app.testing.script import Outcome, with_first_item, with_first_section
from tests.fixtures.pipeline import SOURCES


@pytest.mark.parametrize("words", [20, 60, 400, 1500, 6000, 20_000])
@pytest.mark.parametrize("template", ["blog-post", "how-to", "press-release", "white-paper"])
def test_word_budgets_add_up_to_the_length(template, words):
    rules = load_catalog().rules_for(Brief(topic="Bees", template=template, words=words))
    budgets = [section.words for _, section in lay_out(rules)]
    assert abs(sum(budgets) - words) <= len(budgets) / 2 and min(budgets) > 0


async def test_the_planner_reads_every_source_whole_and_each_call_has_the_cards(pipeline):
    await pipeline.write(audience="fleet managers", language="en-GB")
    (sources,) = pipeline.script.asked[0].tagged("sources")
    for words in ("heavy and awkward in wet weather", "upgrade took five months", "seven years"):
        assert words in sources
    assert [q.task for q in pipeline.script.asked] == [
        "planner_plan",
        "writer_sections",
        "writer_sections",
        "editor_review",
    ]
    for question in pipeline.script.asked:
        assert "fleet managers" in question.text and "English" in question.text
        assert "title: Electric van pilot report" in question.text


async def test_a_small_models_sections_get_their_own_evidence(pipeline):
    pipeline.services["model"] = "local:scripted/model"
    dealt = (await pipeline.write(words=400))["assignments"]
    own = [n for assignment in dealt for n in (*assignment.passages, *assignment.spare)]
    assert len(own) == len(set(own)) and all(assignment.passages for assignment in dealt)


async def test_a_required_source_is_cited(pipeline):
    publication = await pipeline.publish(required_sources=[str(SOURCES / "driver-survey.txt")])
    listed = [r.source.name for r in publication.record.article.references if r.listed]
    assert "driver-survey.txt" in listed


async def test_a_long_piece_is_written_in_sections_then_whole_and_read_in_parts(pipeline):
    pipeline.script.on("writer", change=lambda reply: reply | {"title": "Vans that pay"})
    publication = await pipeline.publish(words=1500)
    *parts, second = pipeline.script.questions("writer")
    (draft,) = second.tagged("draft")
    assert len(parts) == draft.count("## Section") == len(pipeline.values["plan"].sections) > 1
    assert f"of {publication.record.words} words" in second.text
    assert "# Vans that pay" in draft and "# Vans that pay" in publication.text
    assert len(pipeline.script.questions("editor")) > 1


@pytest.mark.parametrize("words", [400, 1500])
async def test_no_piece_over_the_ceiling_gets_a_second_draft(pipeline, words):
    pipeline.services["ceilings"] = Ceilings(second_draft_words=words - 1)
    await pipeline.publish(words=words)
    assert not any(question.tagged("draft") for question in pipeline.script.questions("writer"))


async def test_in_premium_the_opening_and_ending_are_written_last_with_the_body_in_view(pipeline):
    pipeline.services["ceilings"] = Ceilings(second_draft_words=0)
    await pipeline.write(tier="premium", words=1500)
    in_view = [bool(question.tagged("draft")) for question in pipeline.script.questions("writer")]
    assert in_view[-1] and not any(in_view[:-1])


def thinned(sentences):
    def thin(section):
        return section | {"text": "\n".join(section["text"].split("\n")[:sentences])}

    return lambda reply: {"sections": [*map(thin, reply["sections"])]}


async def test_a_short_draft_is_expanded(pipeline):
    pipeline.script.on("writer", times=1, change=thinned(2))
    assert 270 <= (await pipeline.publish()).record.words <= 330
    assert pipeline.route[3:7] == ["writer", "editor", "writer", "editor"]


async def test_a_plan_with_less_to_say_gives_a_shorter_piece_and_a_note(pipeline):
    def halved(reply):
        for section in reply["plan"]["sections"]:
            section["words"] = section["words"] * 6 // 10
        return reply

    pipeline.script.on("planner", change=halved)
    record = (await pipeline.publish(words=600)).record
    assert record.words < 400 and "length" in {note.check for note in record.notes}
    assert pipeline.route.count("writer") == 1


async def test_a_fraction_of_the_length_is_refused(pipeline):
    pipeline.script.on("writer", change=thinned(1))
    with pytest.raises(GateRefused, match="does not pad"):
        await pipeline.write(words=900)


async def test_a_small_model_writes_from_one_passage_at_a_time_and_is_no_judge(pipeline):
    pipeline.services["model"] = "local:scripted/model"
    pipeline.script.fault("refusal", "editor", times=None)
    wrong = "The vans cost 77 cents a mile."
    pipeline.script.on(
        "writer", times=1, change=lambda r: {**r, "sentences": [wrong, "This was low."]}
    )
    publication = await pipeline.publish()
    assert max(q.text.count("<passage") for q in pipeline.script.questions("writer")) == 1
    assert pipeline.repairs[0] == ("cut", "claims") and "This was low" not in publication.text
    (skipped,) = (s for s in publication.record.checks_not_run if s.check == "model_review")
    assert "model" in skipped.reason and not pipeline.script.questions("editor")


@pytest.mark.parametrize(
    ("description", "word"),
    [
        ("Fernway cut costs by 93%.", "93%"),
        ("Why the vans caught fire, drivers went on strike and the board resigned.", "fire"),
    ],
)
@pytest.mark.parametrize("tier", ["quick", "standard"])
async def test_a_search_description_claims_no_more_than_the_sources(
    pipeline, tier, description, word
):
    pipeline.plans(description=description)
    assert word not in (await pipeline.publish(tier=tier)).text


async def test_helpers_skip_with_a_recorded_reason(pipeline):
    stages = (await pipeline.publish()).record.stages
    assert [s.stage for s in stages if s.skipped] == ["code_helper", "image_helper"]


async def test_code_that_does_not_parse_is_sent_back(pipeline):
    def broken(reply):
        return with_first_section(reply, lambda text: text.replace("total =", "def broken(:"))

    pipeline.script.on("writer", times=1, change=broken)
    assert "broken(:" not in (await pipeline.publish(template="technical-tutorial")).text
    assert "does not parse" in pipeline.script.questions("writer")[-1].text


async def test_a_configured_image_model_draws_once(pipeline):
    drawn = []

    async def draw(description):
        drawn.append(description)
        return b"png"

    pipeline.tools["image_model"] = draw
    await pipeline.write(tier="premium")
    await pipeline.decide("reject", notes="Again.")
    image = pipeline.waiting.article.document.sections[0].blocks[-1].image
    assert (base64.b64decode(image.png_base64), len(drawn)) == (b"png", 1)


async def test_a_small_models_new_name_is_cut_and_its_sections_follow_the_sources(pipeline):
    def renamed(reply):
        return {
            **reply,
            "sentences": [s.replace("Grocers", "Services") for s in reply["sentences"]],
        }

    pipeline.services["model"] = "local:scripted/model"
    pipeline.script.on("writer", change=renamed)
    record = (await pipeline.publish(words=400)).record
    assert "Services" in record.repairs[0].before and record.repairs[0].action == "cut"
    locators = {passage.id: passage.locator for passage in record.passages}
    for section in record.article.document.sections[1:]:
        assert {locators[n] for s in section.sentences for n in s.passages} == {section.heading}


async def test_an_seo_stage_that_drops_a_disclosure_is_stopped(pipeline, monkeypatch):
    async def drops_it(state, ports):
        write_stage_output(state, "article", state.article.model_copy(update={"disclosures": ()}))

    monkeypatch.setattr(builder, "seo", Stage(builder.seo.contract, drops_it))
    with pytest.raises(UndeclaredWrite):
        await pipeline.write(disclosures=["Paid for by the grocer."])


async def test_emphasis_subheadings_and_quotations_reach_the_reader(pipeline):
    def marked(text):
        n = pipeline.passage_with("19 cents")
        cost = f"The electric vans cost **19 cents a mile** to run. [{n}]"
        quote = f"> “Most of the saving came from buying electricity at night” [{n}]"
        return f"{text}\n\n### What it cost\n\n{cost}\n\n{quote}"

    pipeline.script.on("writer", change=lambda reply: with_first_section(reply, marked))
    text = (await pipeline.publish(words=400)).text
    assert "### What it cost\n\nThe electric vans cost **19 cents a mile** to run" in text
    assert "\n> “Most of the saving" in text


async def test_a_request_that_is_too_large_is_sent_again_with_less_evidence(pipeline):
    pipeline.script.on("writer", times=1, change=lambda _: Outcome(status=413))
    await pipeline.publish(template="social-post", words=80, tier="quick")
    first, second = (len(q.passages) for q in pipeline.script.questions("writer"))
    assert second < first and ("retry", "prompt_too_long") in pipeline.repairs


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Route: North; Miles: 1,200\nRoute: South; Miles: 860", ["North | 1,200", "South | 860"]),
        ("Route: North; Miles: 1,200\nRoute: South", None),
        ("North; Miles: 1,200\nSouth; Miles: 860", None),
    ],
)
def test_only_a_regular_table_is_shown_as_its_source_has_it(text, rows):
    table = table_of(Passage(id=1, source="s", text=text, tabular=True))
    assert (table and [row.text for row in table.sentences]) == rows


async def test_with_no_sources_a_small_model_may_name_only_what_the_brief_does(pipeline):
    recalled = "The first bicycle was built in Scotland."
    pipeline.services["model"] = "local:scripted/model"
    pipeline.script.on(
        "writer", times=1, change=lambda r: r | {"sentences": [*r["sentences"], recalled]}
    )
    publication = await pipeline.publish(sources=[], tier="quick", template="social-post", words=80)
    assert "Scotland" not in publication.text and ("cut", "invention") in pipeline.repairs


async def test_a_step_may_have_its_number_in_its_heading(pipeline):
    def numbered(reply):
        reply["sections"][1]["heading"] = "17. Plan the next stage"
        return reply

    pipeline.script.on("writer", change=numbered)
    assert "\n## 17. Plan the next stage\n" in (await pipeline.publish(template="how-to")).text


def in_three_sections(reply):
    first, second, *rest = reply["sections"]
    last = {"heading": "The rest", "text": "\n\n".join(section["text"] for section in rest)}
    return {"sections": [first, second, last]}


async def test_the_writer_of_a_short_piece_chooses_its_sections_and_the_plan_follows(pipeline):
    pipeline.script.on("writer", times=1, change=in_three_sections)
    values = await pipeline.write(words=600)
    written, planned = values["article"].document.sections, values["plan"].sections
    assert [s.heading for s in written] == [s.heading for s in planned]
    assert [s.role for s in planned] == ["opening", "body", "ending"]
    assert (written[0].heading, written[2].heading) == ("", "The rest") and not pipeline.repairs


@pytest.mark.parametrize(("fields", "kept"), [({}, True), ({"platform": "linkedin"}, False)])
async def test_a_loose_outline_keeps_a_heading_that_the_platform_can_show(pipeline, fields, kept):
    pipeline.script.on("writer", times=1, change=in_three_sections)
    fields = fields | {"template": "press-release", "inputs": {"organization": "Fernway Grocers"}}
    assert ("## The rest" in (await pipeline.publish(words=300, **fields)).text) == kept


async def test_an_outline_that_is_not_loose_binds_the_writer(pipeline):
    await pipeline.write(template="white-paper", words=900)
    assert all("- section 1, about" in q.text for q in pipeline.script.questions("writer"))


async def test_a_briefs_own_outline_binds_the_writer(pipeline):
    outline = ["Costs", "Charging", "Drivers", "Winter"]
    pipeline.script.on("writer", times=1, change=in_three_sections)
    written = (await pipeline.write(words=600, outline=outline))["article"].document.sections
    assert [s.heading for s in written if s.heading in outline] == outline


@pytest.mark.parametrize("outline", [(), ("Costs", "Charging")])
async def test_the_second_draft_sees_the_first_and_replaces_it(pipeline, outline):
    first, second = "Ask your own drivers first.", "Ask your own drivers again."
    for text in (first, second):
        pipeline.script.on("writer", times=1, change=partial(with_first_item, text=text, src=[]))
    text = (await pipeline.publish(words=400, outline=outline)).text
    assert first in pipeline.script.questions("writer")[1].tagged("draft")[0]
    assert second in text and first not in text


async def test_quick_has_one_draft(pipeline):
    await pipeline.publish(words=400, tier="quick")
    assert len(pipeline.script.questions("writer")) == 1
