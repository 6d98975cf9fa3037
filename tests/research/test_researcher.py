"""Evidence as code ranks it, for a model too small to read the sources."""

import asyncio
from dataclasses import replace

import pytest

from langgraph_app.agents.researcher import researcher
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CORPUS
from langgraph_app.core.errors import BadInput, NoEvidence, UnauthorizedData
from langgraph_app.core.ports import Services
from langgraph_app.core.runner import run_with_contract
from langgraph_app.research.corpus import corpus_loader
from langgraph_app.research.settings import ResearchSettings
from tests.research.samples import BEES, SCAN, TAX, pdf
from tests.research.stages import research, state_for, text_of

TOPIC = "Keeping bees in the city"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "bees.md").write_text(BEES)
    (folder / "tax.md").write_text(TAX)
    return folder


def brief(folder, topic=TOPIC, **more):
    return Brief(topic=topic, sources=(str(folder),), **more)


async def test_each_section_gets_its_own_passage_first(folder):
    found = await research(brief(folder), ["why colonies swarm", "feeding in winter"])
    first = [found.passages_by_id()[ids[0]] for ids in found.ranked]
    assert [passage.locator for passage in first] == ["Swarming", "Winter feeding"]
    assert first[0].context == "Keeping bees on city roofs > Swarming"


async def test_a_document_that_only_shares_a_word_with_a_query_does_not_rank(folder):
    found = await research(brief(folder), ["what drivers pay each winter"])
    assert [source.name for source in found.sources] == ["bees.md"]


@pytest.mark.parametrize("topic", ["sourdough baking", "Tax tips for freelance bakers"])
async def test_an_off_topic_brief_stops_whatever_the_queries_and_says_why(folder, topic):
    with pytest.raises(NoEvidence, match=r"looked in 2 document"):
        await research(brief(folder, topic), ["road tax", "bees"])


@pytest.mark.parametrize("topic", ["Why we built Lumen", "Battery prices"])
async def test_a_short_note_is_on_topic_by_its_name_or_as_a_whole(tmp_path, topic):
    note = "# Lumen\n\nLumen has a battery.\n\n## Sale\n\nThe price of Lumen is $9."
    (tmp_path / "note.md").write_text(note)
    assert len((await research(brief(tmp_path, topic))).passages) == 2


async def test_a_common_word_in_a_title_does_not_make_a_topic(folder):
    with pytest.raises(NoEvidence):
        await research(brief(folder, "Tax for bakers"))


async def test_a_hand_picked_file_is_used_whole_and_a_quoted_passage_comes_first(folder):
    (folder / "gear.md").write_text(
        "Bees sting.\n\n## Veils\n\nA veil costs $20 at the market.\n\n## Shops\n\nA city has 2."
    )
    found = await research(
        brief(folder), ["Bees swarm in May. Veils: A veil costs $20 at the market."]
    )
    first = found.passages_by_id()[found.ranked[0][0]]
    assert (first.locator, first.position, len(found.passages)) == ("Veils", 1, 6)


async def test_the_rare_word_of_a_topic_outweighs_those_that_all_documents_share(tmp_path):
    for number in range(6):
        (tmp_path / f"{number}.md").write_text(
            f"# Revenue on public land\n\nPublic land gave revenue from mine {number}."
        )
    (tmp_path / "sun.md").write_text(
        "Solar farms paid $4 million in revenue to use land last year."
    )
    found = await research(brief(tmp_path, "Solar revenue on public land"))
    assert found.sources[0].name == "sun.md"


async def test_a_long_article_gets_four_words_of_evidence_a_word(tmp_path):
    parts = (
        f"## Part {n}\n\nKeeping city bees takes care in week {n} of the year." for n in range(90)
    )
    (tmp_path / "bees.md").write_text("\n\n".join(parts))
    found = await research(brief(tmp_path), ["care", "week"])
    assert 400 <= len(text_of(found).split()) < 420


@pytest.mark.parametrize("topic", ["Is urban beekeeping worthwhile?", "Urban apiculture"])
async def test_a_topic_in_other_words_is_found_by_its_meaning(folder, topic):
    found = await research(brief(folder, topic))
    assert "31 kilograms" in text_of(found)


async def test_with_no_sources_research_is_empty_unless_it_is_required():
    plain = Brief(topic=TOPIC)
    assert (await research(plain)).passages == ()
    services = Services(tools={CORPUS.name: corpus_loader(plain)})
    with pytest.raises(NoEvidence, match="nothing to search"):
        await run_with_contract(researcher, state_for(plain, research="required"), services)


async def test_a_required_source_leads_a_section_even_off_topic(folder):
    found = await research(
        brief(folder, required_sources=(str(folder / "tax.md"),)), ["swarms", "town hall"]
    )
    [required] = [source for source in found.sources if source.required]
    assert found.passages_by_id()[found.ranked[1][0]].source == required.id


async def test_a_long_table_does_not_drown_prose(folder):
    rows = "\n".join(f"{year},city bees,keeping,{year * 7}" for year in range(3000))
    (folder / "city-bees.csv").write_text(f"Year,Kind,Work,Jars\n{rows}")
    found = await research(brief(folder), ["city bees"])
    assert [passage.tabular for passage in found.passages] == [False] * 3


async def test_a_copy_of_a_file_counts_once(folder):
    (folder / "copy.md").write_text(BEES + "\n")
    assert len((await research(brief(folder))).passages) == 3


async def test_an_unreadable_file_in_a_folder_makes_research_partial_and_is_named(folder):
    (folder / "scan.pdf").write_bytes(pdf(SCAN))
    (folder / ".DS_Store").write_bytes(b"x")
    events = []
    assert (await research(brief(folder), emit=events.append)).partial
    [note] = [event.text for event in events if event.kind == "note"]
    assert "scan.pdf" in note and "scanned" in note
    with pytest.raises(BadInput, match="scanned"):
        await research(brief(folder / "scan.pdf"))


async def test_a_missing_path_and_too_many_files_are_refused(folder):
    with pytest.raises(BadInput, match="does not exist"):
        await research(brief(folder / "nowhere"))
    with pytest.raises(BadInput, match="more than 1 files"):
        await research(brief(folder), settings=ResearchSettings(max_files=1))


async def test_footnotes_and_reading_lists_are_no_evidence(folder):
    more = "\n## Footnotes\n\nSee the book on keeping city bees, chapter two.\n"
    (folder / "bees.md").write_text(BEES + more)
    assert "chapter two" not in text_of(await research(brief(folder)))


async def test_no_run_sees_the_evidence_of_another(tmp_path):
    async def run(number):
        path = tmp_path / f"{number}" / "bees.md"
        path.parent.mkdir()
        path.write_text(f"# Keeping bees\n\nCity hive number {number} is private.")
        return text_of(await research(brief(path)))

    seen = await asyncio.gather(*map(run, range(12)))
    assert seen == [f"City hive number {number} is private." for number in range(12)]


async def test_a_contract_without_the_private_scope_cannot_read_files(folder):
    narrow = replace(researcher, contract=replace(researcher.contract, data_scopes=("public",)))
    services = Services(tools={CORPUS.name: corpus_loader(brief(folder))})
    with pytest.raises(UnauthorizedData):
        await run_with_contract(narrow, state_for(brief(folder)), services)


async def test_thin_evidence_is_widened_only_by_passages_that_name_the_subject(tmp_path):
    texts = {
        "levy": "# The harbour levy\n\nThe harbour levy has two phases, and each is paid by ships.",
        "budget": "# Budget\n\nRoads take most of the money. Schools take much of the rest.\n\n"
        "## Income\n\nA little of the income is from the harbour levy, which began last year.",
        **{f"moon{n}": f"# Moon {n}\n\nThe moon has phases, as night {n} shows." for n in range(5)},
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.md").write_text(text)
    found = await research(
        Brief(topic="The two phases of the harbour levy", sources=[str(tmp_path)])
    )
    assert "began last year" in text_of(found) and "moon" not in text_of(found)
