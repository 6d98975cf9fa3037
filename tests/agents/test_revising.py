"""A reviewer's notes reopen the sources, and may change the plan."""

import pytest

from langgraph_app.testing.script import with_first_section


@pytest.fixture
async def draft(pipeline):
    await pipeline.write(tier="premium", words=400)
    return pipeline.waiting.article.document


def kept(sections):
    return [section | {"keep": True} for section in sections]


async def test_a_new_title_and_heading_leave_the_text_as_it_was(pipeline, draft):
    def renamed(sections):
        first, second, *rest = kept(sections)
        return [first, second | {"heading": "What to ask first"}, *rest]

    writes = len(pipeline.script.questions("writer"))
    pipeline.plans(title="Notes on the vans", sections=renamed)
    await pipeline.decide("reject", notes="A plainer title, and a plainer second heading.")
    new = pipeline.waiting.article.document
    assert (new.title, new.sections[1].heading) == ("Notes on the vans", "What to ask first")
    assert [s.blocks for s in new.sections] == [s.blocks for s in draft.sections]
    assert len(pipeline.script.questions("writer")) == writes


async def test_a_section_is_dropped_and_another_added(pipeline, draft):
    def swapped(sections):
        first, second, *rest = kept(sections)
        return [first, second | {"was": 0, "keep": False, "heading": "Other lessons"}, *rest]

    pipeline.plans(sections=swapped)
    await pipeline.decide("reject", notes="Swap the second section for one on other lessons.")
    first, second, *rest = pipeline.waiting.article.document.sections
    assert [first, *rest] == [draft.sections[0], *draft.sections[2:]]
    assert second.heading == "Other lessons" and second.blocks


async def test_the_length_changes_when_the_notes_ask(pipeline, draft):
    pipeline.plans(length=200)
    await pipeline.decide("reject", notes="Half as long.")
    assert 180 <= pipeline.waiting.article.document.words <= 220


async def test_what_cannot_be_done_is_said_and_the_text_stays(pipeline, draft):
    pipeline.plans(cannot="No source gives resale values.", sections=kept)
    await pipeline.decide("reject", notes="Add resale values.")
    assert pipeline.waiting.article.document == draft
    assert "No source gives resale values." in str(pipeline.waiting.report.findings)


async def test_a_rewrite_that_nothing_supports_gives_the_sound_text_back(pipeline, draft):
    def invented(_):
        return "Resale values fell by 61 percent."

    def cuts(reply):
        return reply | {"unsupported": [one | {"text": ""} for one in reply["unsupported"]]}

    pipeline.script.on("writer", times=1, change=lambda reply: with_first_section(reply, invented))
    pipeline.script.on("editor", change=cuts)
    await pipeline.decide("reject", notes="Give resale values.", section=1)
    assert pipeline.waiting.article.document == draft
    assert "stays as it was" in str(pipeline.waiting.report.findings)


async def test_a_new_sentence_that_repeats_a_later_section_gives_way_to_it(pipeline, draft):
    later = max(draft.sections[2].sentences, key=lambda s: len(s.text) * bool(s.passages))
    repeat = f"\n\n{later.text} {[*later.passages]}"
    pipeline.script.on(
        "writer", times=1, change=lambda r: with_first_section(r, lambda text: text + repeat)
    )
    await pipeline.decide("reject", notes="Plainer.", section=1)
    new = pipeline.waiting.article.document
    assert pipeline.waiting.report.passed and new.sections[2:] == draft.sections[2:]
    assert later.text not in [sentence.text for sentence in new.sections[1].sentences]
