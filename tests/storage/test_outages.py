"""A run tells the same story whichever of its writes an outage meets."""

import itertools

import pytest

from langgraph_app.service import executor, runs
from langgraph_app.storage import leases
from langgraph_app.storage.database import Database, DatabaseUnavailable


async def story(service, operator, run_id):
    told = [event async for _, event in runs.events(service, operator, run_id)]
    return [(e.kind, e.stage, e.section) for e in told if e.kind not in ("status", "draft_text")]


async def test_a_write_whose_answer_is_lost_doubles_no_event(
    service, operator, write_run, monkeypatch
):
    calm = await story(service, operator, (await write_run()).run_id)
    atomically, writes = Database.atomically, itertools.count()

    async def unanswered(self, statements):
        await atomically(self, statements)
        if "insert into events" in str(statements) and next(writes) % 4 == 0:
            raise DatabaseUnavailable("Gone.")

    monkeypatch.setattr(Database, "atomically", unanswered)
    assert await story(service, operator, (await write_run()).run_id) == calm


@pytest.mark.parametrize("lasts_for", [5, 8])
async def test_a_run_that_outages_keep_stopping_loses_and_doubles_no_event(
    service, operator, write_run, hive_brief, monkeypatch, lasts_for
):
    calm = await story(service, operator, (await write_run()).run_id)
    run = await runs.create(service, operator, hive_brief())
    atomically, outages = Database.atomically, 0

    async def failing(self, statements):
        if next(writes) >= lasts_for + outages:
            raise DatabaseUnavailable("Gone.")
        await atomically(self, statements)

    monkeypatch.setattr(Database, "atomically", failing)
    monkeypatch.setattr(leases, "_RETRY_SECONDS", 0)
    while run.active:
        writes = itertools.count()
        try:
            run = await executor.execute(service, run.run_id)
        except DatabaseUnavailable:
            outages += 1
            await service.database.execute("update runs set lease_until = null")
    assert outages > 1 and run.status == "published"
    assert await story(service, operator, run.run_id) == calm
