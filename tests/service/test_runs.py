import asyncio
import dataclasses

import pytest

from langgraph_app.article.brief import Brief
from langgraph_app.core.errors import BadInput, NotFound
from langgraph_app.service import runs


async def test_one_id_makes_one_run_however_many_ask(service, operator, hive_brief):
    made = await asyncio.gather(
        *(runs.create(service, operator, hive_brief(), run_id="same") for _ in range(5))
    )
    assert {run.run_id for run in made} == {"same"}
    assert len((await runs.list_runs(service, operator)).runs) == 1
    with pytest.raises(BadInput, match="something else"):
        await runs.create(service, operator, hive_brief(words=200), run_id="same")


async def test_another_workspace_cannot_join_a_run_by_its_id(service, operator):
    await runs.create(service, operator, Brief(topic="Bees"), run_id="ours")
    stranger = dataclasses.replace(operator, workspace="other")
    with pytest.raises(BadInput):
        await runs.create(service, stranger, Brief(topic="Bees"), run_id="ours")
    with pytest.raises(NotFound):
        await runs.get(service, stranger, "ours")


@pytest.mark.parametrize("run_id", ["", "../up", "a b", "nul\x00", "\ud800", "x" * 200])
async def test_an_unusable_id_is_refused(service, operator, run_id):
    with pytest.raises(BadInput):
        await runs.create(service, operator, Brief(topic="Bees"), run_id=run_id)
    with pytest.raises(NotFound):
        await runs.get(service, operator, run_id)


async def test_paging_misses_nothing_while_runs_are_added(service, operator):
    for number in range(7):
        await runs.create(service, operator, Brief(topic=f"Topic {number}"))
    titles, before = [], None
    while page := await runs.list_runs(service, operator, limit=3, before=before):
        titles += [run.title for run in page.runs]
        await runs.create(service, operator, Brief(topic="Later"))
        if not (before := page.next):
            break
    assert titles == [f"Topic {number}" for number in reversed(range(7))]


async def test_search_ignores_case_accents_and_query_syntax(service, operator):
    topics = ["Crème BRÛLÉE at home", "Мёд и пчёлы", "屋上の養蜂について", "O'Brien & sons"]
    for topic in topics:
        await runs.create(service, operator, Brief(topic=topic))
    searches = {"brul creme": topics[:1], "ПЧЁЛ": topics[1:2], "養蜂": topics[2:3]}
    searches |= {"o'brien & !(": topics[3:], "%": [], "creme sons": []}
    for search, expected in searches.items():
        found = await runs.list_runs(service, operator, search=search)
        assert [run.title for run in found.runs] == expected
