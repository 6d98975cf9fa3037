"""Databases saved by earlier versions. `make_paused_run.py` adds one."""

import gzip
from pathlib import Path

import psycopg
import pytest

from langgraph_app.service import results, reviews, runs, statistics, versions
from langgraph_app.service.executor import finish
from langgraph_app.service.wiring import open_service

SAVED = sorted((Path(__file__).parent / "paused_runs").iterdir())


@pytest.fixture(params=SAVED, ids=lambda path: path.name)
async def restored(request, empty_database_url, simulator):
    with psycopg.connect(empty_database_url, autocommit=True) as connection:
        connection.execute(gzip.decompress(request.param.read_bytes()))
    async with open_service(empty_database_url) as service:
        yield service


async def decide(service, operator, **fields):
    review = await reviews.waiting(service, operator, "paused")
    decision = reviews.decision_of(operator, text_sha256=review.request.text_sha256, **fields)
    await reviews.decide(service, operator, "paused", review.number, decision)
    return review.request.text, await finish(service, operator, "paused")


async def test_it_publishes_the_text_that_was_waiting(restored, operator, simulator):
    assert (await results.last_state(restored, operator, "paused")).gate.passed
    shown, run = await decide(restored, operator, action="approve")
    assert (run.status, run.error, simulator.totals["calls"]) == ("published", None, 0)
    assert (await results.files(restored, operator, "paused"))["article.md"] == shown.encode()
    revision = await versions.revise(restored, operator, "paused", 1, "Plainer")
    assert (await finish(restored, operator, revision.run_id)).status == "awaiting_review"


async def test_it_goes_back_to_the_writer(restored, operator, simulator):
    _, run = await decide(restored, operator, action="reject", notes="Lead with the harvest")
    assert (run.status, run.error) == ("awaiting_review", None)
    assert "Lead with the harvest" in simulator.script.questions("writer")[0].text


async def test_it_can_be_edited_by_hand_and_its_calls_are_counted(restored, operator, simulator):
    spent = (await runs.get(restored, operator, "paused")).cost
    assert (
        sum(each.tokens for each in await statistics.by_stage(restored, operator, 3650))
        == spent.tokens
        > 0
    )
    before = (await reviews.waiting(restored, operator, "paused")).request.article.document
    text = (await versions.manuscript(restored, operator, "paused")).markdown
    await versions.edit(restored, operator, "paused", f"{text}\nAsk a keeper first.\n")
    assert (await finish(restored, operator, "paused")).review.number == 2
    after = (await reviews.waiting(restored, operator, "paused")).request
    assert after.article.document.sections[:-1] == before.sections[:-1]
    assert (after.hand_written, after.report.blocking) == (("Ask a keeper first.",), ())
    assert simulator.totals["calls"] == 0
