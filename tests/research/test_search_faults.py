"""Searches that fail or are cut short by a crash, against a server on loopback."""

import json
import subprocess
import sys

import pytest

from langgraph_app.article.brief import Brief
from langgraph_app.service.settings import settings_file
from tests.research.stages import research
from tests.research.test_outside import settings, web  # noqa: F401

# It dies with the search made and the researcher's checkpoint not yet saved.
DYING = """
import os, signal, sys
from langgraph_app.cli.main import main
from langgraph_app.cli.report import Watcher

def watch(_, event):
    if (event.kind, event.stage) == ("stage_finished", "researcher"):
        os.kill(os.getpid(), signal.SIGKILL)

Watcher.__call__ = watch
main(sys.argv[1:])
"""
WRITE = ("write", "Rooftop beekeeping", "--search", "tavily", "--words", "150", "--run-id", "bees")


@pytest.fixture
def tavily(web, hive_notes):  # noqa: F811
    result = {"url": f"{web.url}/hives", "raw_content": hive_notes.read_text()}
    web.routes["/search"] = [(200, {"results": [result]}, {})]
    settings_file().write_text(
        f'[research.retrievers.tavily]\nkind = "tavily"\nurl = "{web.url}"\n'
    )
    return web


def test_after_kill_9_a_finished_search_is_not_repeated(
    tavily, database_url, simulator, run_command
):
    killed = subprocess.run([sys.executable, "-c", DYING, *WRITE], capture_output=True, text=True)
    assert (killed.returncode, len(tavily.seen)) == (-9, 1), killed.stderr
    assert run_command(*WRITE, "--json").data["status"] == "published"
    assert len(tavily.seen) == 1


def test_a_resume_makes_a_failed_search_anew(tavily, database_url, simulator, run_command):
    tavily.routes["/search"].insert(0, (432, {}, {}))
    assert run_command(*WRITE, "--json").data["error"]["kind"] == "no_evidence"
    assert run_command("resume", "bees", "--json").data["status"] == "published"


def test_a_request_too_large_is_named_and_its_resume_searches_no_more(
    tavily, database_url, simulator, run_command
):
    from langgraph_app.testing.script import Outcome

    too_large = Outcome(status=413, code="rate_limit_exceeded")
    simulator.script.on("writer", times=2, change=lambda _: too_large)
    assert run_command(*WRITE, "--json").data["error"]["kind"] == "prompt_too_long"
    assert run_command("resume", "bees", "--json").data["status"] == "published"
    assert len(tavily.seen) == 1


def test_a_references_address_never_passes_through_a_model(
    tavily, database_url, simulator, run_command, tmp_path
):
    assert run_command(*WRITE, "--out", "site").exit_code == 0
    assert f"<{tavily.url}/hives>" in (tmp_path / "site/article.md").read_text()
    assert not [asked for asked in simulator.script.asked if tavily.url in asked.text]


async def test_a_long_topic_is_fitted_to_the_services_limit(tavily):
    topic = "Rooftop beekeeping and " * 40
    await research(Brief(topic=topic, search=("tavily",)), settings=settings(tavily))
    query = json.loads(tavily.seen[0].rpartition("\n")[2])["query"]
    assert 300 < len(query) < 400 and topic.startswith(query)


async def test_one_failed_search_loses_none_of_the_others(tavily):
    tavily.routes["/search"].insert(0, (400, {"detail": "Bad query."}, {}))
    brief = Brief(topic="Rooftop beekeeping", keywords=("hives", "honey"), search=("tavily",))
    found = await research(brief, settings=settings(tavily))
    statuses = sorted(query.status for query in found.queries if query.retriever == "tavily")
    assert statuses == ["failed", "ok", "ok"] and found.partial and found.passages
