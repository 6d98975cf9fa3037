"""What earlier versions stored opens whole. `make_fixture.py` says how each fixture was made."""

import json
import re
import tarfile
from pathlib import Path

import psycopg
import pytest
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.types import Command

from langgraph_app import Brief, Publication, get_compiled_graph, get_page_graph
from langgraph_app.core.trail import (
    SectionFinishedEvent,
    StageFailedEvent,
    StageFinishedEvent,
    StatusEvent,
)
from langgraph_app.service.replay import Case
from langgraph_app.storage.database import open_database
from langgraph_app.storage.runs import events_after

STORED = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.fixture(autouse=True, params=STORED, ids=lambda path: path.name.partition(".")[0])
def restored(request, empty_database_url, simulator, tmp_path, monkeypatch):
    with tarfile.open(request.param) as archive:
        # Not as an argument, which Debian's Python 3.11.2 does not take.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    with psycopg.connect(empty_database_url, autocommit=True) as connection:
        connection.execute((tmp_path / "database.sql").read_bytes())
    monkeypatch.setenv("COPYDESK_DATABASE_URL", empty_database_url)
    return empty_database_url


@pytest.fixture
def copydesk(run_command):
    def run(*arguments, exit_code=0):
        result = run_command(*arguments)
        assert result.exit_code == exit_code, result.output
        return result

    return run


def body_of(manuscript):
    """Its words. An edited text is formatted again, which may number its citations anew."""
    return re.sub(r"\[\d+\]", "[]", manuscript.partition("\n---\n")[2]).split()


def record_in(folder):
    return json.loads(Path(folder, "assurance.json").read_bytes())


def test_a_paused_review_publishes_the_text_that_was_waiting(copydesk, simulator):
    waiting = copydesk("show", "paused", "--json").data["review"]["text_sha256"]
    copydesk("review", "paused", "--approve", "--reviewer", "Grace")
    record = record_in("out/paused")
    assert (record["text_sha256"], record["approver"]) == (waiting, "Grace")
    assert simulator.totals["calls"] == 0
    copydesk("verify", "out/paused")


def test_a_paused_review_goes_back_to_the_writer(copydesk, simulator):
    copydesk("review", "paused", "--reject", "Lead with the harvest", exit_code=3)
    assert "Lead with the harvest" in simulator.script.questions("writer")[0].text
    copydesk("review", "paused", "--approve", "--reviewer", "Grace")


def test_a_paused_review_can_be_edited_by_hand(copydesk, simulator):
    before = copydesk("edit", "paused").stdout
    Path("draft.md").write_text(f"{before}\nAsk a keeper first.\n", encoding="utf-8")
    copydesk("edit", "paused", "draft.md", exit_code=3)
    after = copydesk("edit", "paused").stdout
    assert body_of(after) == [*body_of(before), "Ask", "a", "keeper", "first."]
    copydesk("review", "paused", "--approve", "--reviewer", "Grace")
    assert "Ask a keeper first." in Path("out/paused/article.md").read_text("utf-8")
    assert simulator.totals["calls"] == 0


def test_a_failed_run_resumes_without_paying_again_for_its_plan(copydesk, simulator):
    assert copydesk("resume", "failed", "--json").data["status"] == "published"
    assert not simulator.script.questions("planner")


def test_published_runs_verify_and_export_as_they_did(copydesk):
    for run, text in (
        ("published", "article.md"),
        ("approved", "article.md"),
        ("page", "index.html"),
    ):
        copydesk("verify", f"out/{run}")
        copydesk("export", run, "--out", f"again/{run}")
        assert Path("again", run, text).read_bytes() == Path("out", run, text).read_bytes()
        assert record_in(f"again/{run}") == record_in(f"out/{run}")
        copydesk("verify", f"again/{run}")


def test_a_published_article_can_be_revised(copydesk):
    copydesk("revise", "published", "--section", "2", "Plainer", "--out", "revised")
    old, new = (record_in(folder)["article"]["document"] for folder in ("out/published", "revised"))
    texts = [
        [s["text"] for s in one["sections"][0]["blocks"][0]["sentences"]] for one in (old, new)
    ]
    assert texts[0] == texts[1]
    assert record_in("revised")["revision"]["parent_run"] == "published"
    copydesk("verify", "revised")
    copydesk("revise", "approved", "--section", "2", "Plainer", exit_code=3)


def test_a_collection_can_be_searched_and_written_from(copydesk):
    assert "310 kilograms" in copydesk("collections", "search", "apiary", "honey").stdout
    copydesk("write", "Rooftop honey", "--words", "150", "--collection", "apiary", "--out", "new")
    assert [source["name"] for source in record_in("new")["sources"]] == ["hives.md"]


def test_a_landing_page_renders_from_its_file_and_can_be_revised(copydesk):
    copydesk("page", "out/page/page.json")
    assert "£4.50" in Path("out/page/index.html").read_text("utf-8")
    copydesk("revise", "page", "--section", "1", "Warmer", "--out", "revised")
    assert "£4.50" in Path("revised/index.html").read_text("utf-8")
    copydesk("verify", "revised")


async def test_every_stored_event_is_read_as_its_kind(restored):
    async with open_database(restored) as database:
        stored = await database.rows("select distinct run_id from events")
        kinds = {
            type(e) for row in stored for _, e in await events_after(database, row["run_id"], 0)
        }
    assert kinds >= {StatusEvent, StageFinishedEvent, StageFailedEvent, SectionFinishedEvent}


def test_a_saved_case_opens_with_its_request_calls_and_outcome(tmp_path):
    saved = (tmp_path / "out/case.json").read_bytes()
    opened = Case.model_validate_json(saved).model_dump(mode="json", exclude_unset=True)
    # The digest was made from the sources for a prompt that no longer takes one.
    assert opened == {
        name: part for name, part in json.loads(saved).items() if name != "source_digest"
    }


async def test_a_users_own_checkpointer_resumes_an_article(restored, caplog):
    async with AsyncPostgresSaver.from_conn_string(restored) as saver:
        graph, config = get_compiled_graph(saver), {"configurable": {"thread_id": "own-article"}}
        paused, *_, first = [state async for state in graph.aget_state_history(config)]
        shown = paused.interrupts[0].value
        approval = {"action": "approve", "text_sha256": shown["text_sha256"], "reviewer": "Grace"}
        done = await graph.ainvoke(Command(resume=approval), config)
    assert type(paused.values["brief"]) is type(first.tasks[0].result["brief"]) is Brief
    assert (done["publication"].text, done["publication"].record.approver) == (
        shown["text"],
        "Grace",
    )
    assert [record for record in caplog.records if record.name.startswith("langgraph")] == []


async def test_a_users_own_checkpointer_resumes_a_page(restored):
    async with AsyncPostgresSaver.from_conn_string(restored) as saver:
        done = await get_page_graph(saver).ainvoke(
            None, {"configurable": {"thread_id": "own-page"}}
        )
    assert type(done["publication"]) is Publication
    assert "£4.50" in done["publication"].text
