"""The editor's model rules on every line, and code holds it to the evidence."""

import re

import pytest

from langgraph_app.core.errors import GateRefused, ModelFailure
from langgraph_app.core.ports import Profile
from langgraph_app.testing.script import with_first_item, with_first_section

LOOSE = "The pilot was an experiment in thrift, to show sceptics what electric vans can manage."
BOAST = "Electric vans never need any repairs at all."


def opens_with(pipeline, text, evidence=None, calc=()):
    def first(markdown):
        worked = f"; calc: {'; '.join(calc)}" if calc else ""
        cited = f" [{pipeline.passage_with(evidence)}{worked}]" if evidence else ""
        return f"{text}{cited}\n\n" + markdown.partition("\n")[2]

    pipeline.script.on("writer", times=1, change=lambda reply: with_first_section(reply, first))


def rules(pipeline, text, verdict, /, times=None, **ruling):
    """The editor puts the line with that text in that list, and in no other."""

    def change(reply):
        (draft,) = pipeline.script.asked[-1].tagged("draft")
        for n in map(int, re.findall(rf"^(\d+)\. .*{re.escape(text)}", draft, re.MULTILINE)):
            for name, entries in reply.items():
                reply[name] = [e for e in entries if n != (e if name == "no_claim" else e["n"])]
            reply[verdict].append(n if verdict == "no_claim" else {"n": n, **ruling})
        return reply

    pipeline.script.on("editor", times=times, change=change)


def claim(publication, text):
    (found,) = (claim for claim in publication.record.claims if claim.text == text)
    return found


async def test_a_paraphrase_is_supported_on_the_words_that_the_editor_quotes(pipeline):
    opens_with(pipeline, LOOSE, "cut delivery costs")
    rules(pipeline, LOOSE, "supported", quotes=["whether electric vans could cut delivery costs"])
    found = claim(await pipeline.publish(), LOOSE)
    assert (found.standing, found.settled_by) == ("supported", "model")
    assert "cut delivery costs" in found.quote


async def test_a_quote_that_the_evidence_lacks_supports_nothing(pipeline):
    opens_with(pipeline, BOAST, "workshop")
    rules(pipeline, BOAST, "supported", times=1, quotes=["never need repairs"])
    assert BOAST not in (await pipeline.publish()).text
    assert "was not in the evidence" in pipeline.script.questions("editor")[1].text


async def test_support_found_in_another_passage_adds_its_citation(pipeline):
    text = "Winter cold was the worst of the pilot's troubles."
    opens_with(pipeline, text)
    rules(pipeline, text, "supported", quotes=["Cold weather was the biggest problem"])
    publication = await pipeline.publish()
    passages = {passage.id: passage.text for passage in publication.record.passages}
    assert "Cold weather" in passages[claim(publication, text).passage]


async def test_a_missing_ruling_is_no_pass(pipeline):
    pipeline.script.on("editor", change=lambda reply: {**reply, "supported": []})
    with pytest.raises(ModelFailure) as raised:
        await pipeline.write()
    assert raised.value.kind == "missing_verdict"


@pytest.mark.parametrize("verdict", ["supported", "no_claim"])
async def test_no_ruling_overturns_a_figure_that_the_evidence_lacks(pipeline, verdict):
    text = "The electric vans cost 87 cents a mile to run."
    opens_with(pipeline, text, "19 cents")
    rules(pipeline, text, verdict, quotes=["The electric vans cost"])
    assert "87 cents" not in (await pipeline.publish()).text
    assert ("cut", "claims") in pipeline.repairs


async def test_arithmetic_is_worked_again_by_code(pipeline):
    text = "Each mile in an electric van cost 15 cents less."
    opens_with(pipeline, text, "19 cents", calc=["34 - 19"])
    rules(pipeline, text, "supported", quotes=["cost 19 cents a mile", "34 cents a mile"])
    assert claim(await pipeline.publish(), text).standing == "computed"


async def test_the_editor_may_refuse_what_code_passed_and_its_mend_is_read_again(pipeline):
    text, mend = "Maintenance was cheaper too.", "Electric vans need no oil changes."
    opens_with(pipeline, text, "oil changes")

    def objects(reply):
        n = int(re.search(rf"(\d+)\. .*{text}", pipeline.script.asked[-1].tagged("draft")[0])[1])
        src = [pipeline.passage_with("oil changes")]
        return reply | {"unsupported": [{"n": n, "why": "Than what?", "src": src, "text": mend}]}

    pipeline.script.on("editor", times=1, change=objects)
    values = await pipeline.write()
    assert values["article"].document.sections[0].sentences[0].text == mend
    assert mend in pipeline.script.questions("editor")[1].tagged("draft")[0]


async def test_after_a_cut_its_section_is_read_again(pipeline):
    opens_with(pipeline, BOAST)
    rules(pipeline, BOAST, "unsupported", why="They do.")
    assert BOAST not in (await pipeline.publish()).text
    _, again = pipeline.script.questions("editor")
    assert BOAST not in again.text and "what a change has broken" in again.text


async def test_the_editors_objection_to_a_title_stands(pipeline):
    title = "The vans caught fire"
    pipeline.plans(title=title)
    rules(pipeline, title, "unsupported", why="No van did.", text=title)
    with pytest.raises(GateRefused):
        pipeline.script.on("rewrite", change=lambda reply: with_first_item(reply, text=title))
        await pipeline.write()


async def test_advice_needs_no_citation(pipeline):
    advice = [f"Ask your own drivers {what}." for what in ("first", "often", "again", "why")]

    def advised(markdown):
        return "".join(f"- {text}\n" for text in advice) + f"\n{markdown}"

    pipeline.script.on("writer", times=1, change=lambda reply: with_first_section(reply, advised))
    publication = await pipeline.publish(words=400)
    assert {claim(publication, text).standing for text in advice} == {"no_claim"}


@pytest.mark.parametrize("evidence", [None, "single depot"])
@pytest.mark.parametrize(
    "text", ["Fernway went bankrupt.", "A driver was killed when a van caught fire."]
)
async def test_quick_publishes_no_invention_and_says_that_no_editor_read_it(
    pipeline, text, evidence
):
    opens_with(pipeline, text, evidence)
    publication = await pipeline.publish(tier="quick")
    assert text not in publication.text and "editor" not in pipeline.route
    assert "model_review" in {skipped.check for skipped in publication.record.checks_not_run}


EXAMPLE = "A van that runs 500 miles a week would cost $95."


async def test_a_worked_example_may_make_up_the_values_that_it_declares(pipeline):
    opens_with(pipeline, EXAMPLE, "19 cents", calc=["suppose 500 miles", "500 * 19 / 100"])
    rules(pipeline, EXAMPLE, "no_claim")
    assert claim(await pipeline.publish(), EXAMPLE).standing == "no_claim"


@pytest.mark.parametrize(
    ("calc", "judges"),
    [(["500 * 19 / 100"], True), (["suppose 500 miles"], True), ([f"suppose {EXAMPLE}"], False)],
)
async def test_an_example_needs_its_values_its_arithmetic_and_a_judge(pipeline, calc, judges):
    pipeline.services["profile"] = Profile(judges=judges)
    opens_with(pipeline, EXAMPLE.replace("95", "96" if judges else "95"), "19 cents", calc=calc)
    rules(pipeline, "500 miles", "no_claim")
    assert "500 miles" not in (await pipeline.publish()).text


async def test_what_the_editor_finds_lacking_goes_to_the_writer_who_may_retitle(pipeline):
    lacks = [{"n": 1, "what": "It lacks the cost."}, {"n": 1, "what": "It lacks the range."}]
    pipeline.script.on("editor", times=1, change=lambda reply: reply | {"expand": lacks})
    pipeline.script.on("writer", times=2, change=lambda reply: reply)
    pipeline.script.on("writer", change=lambda reply: reply | {"title": "Notes on the vans"})
    publication = await pipeline.publish()
    (notes,) = pipeline.script.questions("writer")[2].tagged("notes")
    assert "It lacks the cost." in notes and "It lacks the range." in notes
    assert claim(publication, "Notes on the vans").settled_by == "model"


async def test_the_writer_may_rename_only_a_heading_that_is_not_fixed(pipeline):
    def renamed(reply):
        sections = enumerate(reply["sections"])
        return {"sections": [one | {"heading": f"Part {'ABCDEF'[n]}"} for n, one in sections]}

    pipeline.script.on("writer", change=renamed)
    sections = (await pipeline.write(outline=["What it cost"]))["article"].document.sections
    assert [section.heading for section in sections][:2] == ["", "What it cost"]
    assert sections[-1].heading.startswith("Part ")


async def test_a_long_piece_is_read_again_in_one_call_that_keeps_to_the_changes(pipeline):
    def polish(reply):
        mended = {"why": "Clumsy.", "text": "Think about your own routes first."}
        return reply | {"flow": [{"n": reply["supported"][-1]["n"], **mended}]}

    pipeline.script.on("editor", times=1, change=polish)
    await pipeline.publish(words=1500)
    again = ["read this before" in one.text for one in pipeline.script.questions("editor")]
    assert again[-1] and len(again) > 2 and not any(again[:-1])
