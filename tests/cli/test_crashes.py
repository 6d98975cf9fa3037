"""Real processes, really killed."""

import json
import signal
import subprocess
import sys
import time
from collections import Counter

import psycopg
import pytest

STAGES = "planner researcher call_writer writer editor formatter seo quality_gate publisher".split()

# Each child dies as its stage finishes: the calls are made, and the checkpoint is not yet saved.
# Forking spares nine rounds of imports.
DYING = f"""
import os, signal, sys
import langchain_openai, langgraph_app.service.executor
from langgraph_app.cli.main import main
from langgraph_app.cli.report import Watcher

def watch(_, event):
    if (event.kind, event.stage) == ("stage_finished", stage):
        os.kill(os.getpid(), signal.SIGKILL)

Watcher.__call__ = watch
for stage in {STAGES}:
    if os.fork() == 0:
        main(sys.argv[1:])
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@pytest.fixture
def write(hive_notes):
    source = ("--source", str(hive_notes))
    return ("write", "Rooftop beekeeping", *source, "--words", "150", "--run-id", "bees", "--json")


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_run_killed_at_every_stage_finishes_and_repeats_no_call(
    write, run_command, database_url, simulator, tmp_path
):
    killed = subprocess.run([sys.executable, "-c", DYING, *write], capture_output=True, text=True)
    assert killed.stdout.split() == ["-9"] * len(STAGES), killed.stderr
    assert not (tmp_path / "out").exists()
    result = run_command(*write)
    assert (result.exit_code, result.data["route"]) == (0, STAGES)
    assert set(Counter(question.text for question in simulator.script.asked).values()) == {1}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_mid_stage_repeats_only_the_unfinished_call(
    how, write, start_command, run_command, database_url, simulator
):
    simulator.script.fault("hang", "writer")
    process = start_command(*write)
    with psycopg.connect(database_url, autocommit=True) as database:
        until(lambda: simulator.script.questions("writer"))
        until(lambda: database.execute("table calls").rowcount == simulator.totals["calls"] - 1)
    process.send_signal(how)
    printed, told = process.communicate(timeout=60)
    if how != signal.SIGKILL:
        assert (process.returncode, json.loads(printed)["status"]) == (130, "queued")
        assert "copydesk resume bees" in told and "Traceback" not in told
    assert run_command("resume", "bees").exit_code == 0
    repeats = Counter(question.text for question in simulator.script.asked)
    assert [count for count in repeats.values() if count > 1] == [2]


def test_a_review_passes_between_processes_on_the_embedded_database(
    write, start_command, simulator, tmp_path
):
    def run(*arguments):
        process = start_command(*arguments)
        process.communicate()
        return process.returncode

    assert run(*write, "--tier", "premium", "--out", "site") == 3
    assert run("review", "bees", "--reject", "Say more about the glass panel") == 3
    assert "Say more about the glass panel" in simulator.script.questions("writer")[-1].text
    assert not (tmp_path / "site").exists()
    assert run("review", "bees", "--approve") == 0
    assert (tmp_path / "site/article.md").exists()
