"""Bad replies from the writer, through the real command, client and database."""

import json

import pytest
from click.testing import CliRunner

from langgraph_app.cli.main import main
from tests.fixtures.pipeline import SOURCES, TOPIC

TRACES = ("9999", "87.31", "<script", "sorry", "```")
FAILS_AS = {
    "unretrieved_source": "unretrieved_source",
    "invented_figure": None,
    "cut_off": "truncated",
    "refusal": "refusal",
    "empty": "empty_reply",
    "broken_json": "broken_json",
    "script": "raw_html",
    "429": "rate_limited",
    "500": "server_error",
    "stall": "stream_stalled",
    "drop": "stream_dropped",
}


@pytest.fixture
def copydesk(database_url, simulator, tmp_path, monkeypatch):
    (tmp_path / "copydesk.toml").write_text(
        "[models]\nbackoff_seconds = 0\nstall_seconds = 0.5\ntransport_attempts = 2\n"
    )
    monkeypatch.setenv("COPYDESK_HOME", str(tmp_path))

    def run(*arguments):
        result = CliRunner().invoke(main, [*map(str, arguments), "--json"], catch_exceptions=False)
        return result.exit_code, json.loads(result.stdout)

    return run


def write(copydesk, out, *more):
    return copydesk("write", TOPIC, "--source", SOURCES, "--words", 300, "--out", out, *more)


@pytest.mark.parametrize("fault", FAILS_AS)
def test_a_fault_given_once_is_recovered_from(copydesk, simulator, tmp_path, fault):
    simulator.script.fault(fault)
    code, run = write(copydesk, tmp_path / "out")
    assert (code, run["status"]) == (0, "published")
    text = (tmp_path / "out" / "article.md").read_text()
    assert not [trace for trace in TRACES if trace in text]
    assert json.loads((tmp_path / "out" / "assurance.json").read_text())["repairs"]


@pytest.mark.parametrize(("fault", "kind"), FAILS_AS.items())
def test_a_fault_given_always_is_named_or_left_out_and_replays(
    copydesk, simulator, tmp_path, fault, kind
):
    simulator.script.fault(fault, times=None)
    code, run = write(copydesk, tmp_path / "out")
    if run["status"] == "published":
        assert kind is None and "87.31" not in (tmp_path / "out" / "article.md").read_text()
    else:
        assert (code, run["error"]["kind"]) == (1, kind or "quality_gate_failed")
        assert not list((tmp_path / "out").glob("article.*"))
        counted = copydesk("failures")[1]["failures"][0]
        assert (counted["outcome"], counted["kind"], counted["count"]) == (
            "failed",
            run["error"]["kind"],
            1,
        )
    calls = simulator.totals["calls"]
    assert copydesk("replay", run["run_id"])[1]["same"]
    assert simulator.totals["calls"] == calls


def test_a_reviewed_and_a_revised_run_replay_to_the_same_text(copydesk, tmp_path):
    out = ("--out", tmp_path / "out")
    write(copydesk, tmp_path / "out", "--tier", "premium", "--run-id", "first")
    assert copydesk("replay", "first")[1]["replayed"]["status"] == "awaiting_review"
    copydesk("review", "first", "--reject", "Shorter sentences.", *out)
    copydesk("review", "first", "--approve", *out)
    _, second = copydesk("revise", "first", "--section", 2, "Add advice.", *out)
    copydesk("review", second["run_id"], "--approve", *out)
    for run_id in ("first", second["run_id"]):
        code, replayed = copydesk("replay", run_id)
        assert code == 0 and replayed["replayed"]["text_sha256"]


def test_a_saved_case_replays_with_no_database_and_fails_when_the_ending_differs(
    copydesk, simulator, tmp_path
):
    import asyncio

    from langgraph_app.testing.cases import assert_replays

    simulator.script.fault("refusal", times=None)
    _, run = write(copydesk, tmp_path / "out")
    case = tmp_path / "cases" / "refuses.json"
    copydesk("replay", run["run_id"], "--save", case)
    asyncio.run(assert_replays(case))
    saved = json.loads(case.read_text())
    case.write_text(json.dumps({**saved, "expected": {**saved["expected"], "error": "other"}}))
    with pytest.raises(AssertionError, match="refuses was to end"):
        asyncio.run(assert_replays(case))
