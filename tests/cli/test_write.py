import hashlib
import json

import pytest

from langgraph_app.service.settings import settings_file


@pytest.fixture
def write(run_command, database_url, simulator, hive_notes):
    given = ("write", "Rooftop beekeeping", "--source", hive_notes, "--words", 150)
    return lambda *more: run_command(*given, *more)


def test_write_shows_progress_writes_the_files_and_sums_up(write, tmp_path):
    result = write("--out", "my out", "--format", "HTML", "--disclosure", "Paid for by the co-op.")
    assert result.exit_code == 0
    out = tmp_path / "my out"
    assert {p.name for p in out.iterdir()} == {"article.md", "article.html", "assurance.json"}
    record = json.loads((out / "assurance.json").read_text())
    assert hashlib.sha256((out / "article.md").read_bytes()).hexdigest() == record["text_sha256"]
    assert all(word in result.stderr for word in ("planner", "  2. ", "publisher"))
    assert all(word in result.stdout for word in ("Checked", "Repaired", "Cost", "article.md"))


def test_a_folder_whose_name_is_not_utf8_is_written_and_reported(write, tmp_path):
    assert write("--out", "caf\udce9", "--json").exit_code == 0
    assert (tmp_path / "caf\udce9/article.md").exists()


def test_the_same_id_again_costs_nothing(write, run_command, simulator, tmp_path):
    first = write("--run-id", "bees", "--json")
    calls = simulator.totals["calls"]
    assert write("--run-id", "bees", "--json").data == first.data
    assert simulator.totals["calls"] == calls
    assert sorted(p.name for p in (tmp_path / "out/bees").iterdir()) == [
        "article.md",
        "assurance.json",
    ]
    assert write("--run-id", "bees", "--tier", "quick").exit_code == 2
    assert [run["run_id"] for run in run_command("runs", "--json").data["runs"]] == ["bees"]


def test_a_failure_writes_nothing_and_resume_finishes_it(write, run_command, simulator, tmp_path):
    simulator.script.fault("quota", "editor")
    failed = write("--out", "site", "--run-id", "bees", "--json")
    assert (failed.exit_code, failed.data["error"]["stage"]) == (1, "editor")
    assert "copydesk resume bees" in failed.stderr
    assert run_command("export", "bees", "--out", "site").exit_code == 1
    assert not (tmp_path / "site").exists()
    assert "insufficient_quota" in run_command("show", "bees").stdout
    assert run_command("resume", "bees").exit_code == 0
    assert (tmp_path / "site/article.md").exists()


@pytest.mark.parametrize(
    "mistake",
    [
        ("--source", "missing.pdf"),
        ("--template", "sonnet"),
        ("--words", "3"),
        ("--words", "many"),
        ("--tier", "gold"),
        ("--out", "hives.md"),
        ("--out", "hives.md/inside"),
        ("--out", "x" * 300),
        ("--run-id", "no spaces"),
        ("--input", "nameless"),
        ("--search", "nobody"),
    ],
)
def test_a_mistake_exits_2_with_one_object_before_any_call(write, simulator, run_command, mistake):
    result = write(*mistake, "--json")
    assert (result.exit_code, result.data["run_id"]) == (2, None)
    assert result.data["error"]["message"]
    assert simulator.totals["calls"] == 0
    assert run_command("runs", "--json").data["runs"] == []


def test_a_bad_setting_exits_2(write, simulator):
    settings_file().write_text("[budgets.run]\ndollars = 1\n")
    result = write("--json")
    assert (result.exit_code, result.data["error"]["kind"]) == (2, "bad_settings")
    assert simulator.totals["calls"] == 0


def test_review_revise_export_and_cancel(write, run_command, tmp_path):
    assert write("--tier", "premium", "--run-id", "bees").exit_code == 3
    shown = run_command("show", "bees", "--json").data
    for mistake in ((), ("--approve", "--reject", "No"), ("--reject", " ")):
        assert run_command("review", "bees", *mistake).exit_code == 2
    assert run_command("review", "bees", "--approve", "--hash", "0" * 64).exit_code == 1
    assert "Grace" in run_command("review", "bees", "--approve", "--reviewer", "Grace").stdout
    assert run_command("review", "bees", "--approve").exit_code == 1
    assert run_command("export", "bees", "--out", "copy").exit_code == 0
    assert (tmp_path / "copy/article.md").read_text() == shown["text"]

    revised = run_command("revise", "bees", "--section", 2, "Plainer", "--json")
    assert (revised.exit_code, revised.data["version"]) == (3, 2)
    assert run_command("cancel", revised.data["run_id"], "--json").data["status"] == "cancelled"
    assert run_command("prune", "--json").data == {"pruned": 1}
    assert run_command("show", "nobody").exit_code == 2


def test_keys_create_prints_only_the_key(run_command, database_url):
    key = run_command("keys", "create", "--role", "writer").stdout
    assert len(key.split()) == 1
    (listed,) = run_command("keys", "list", "--json").data["keys"]
    assert key.strip() not in str(listed)
    assert run_command("keys", "revoke", listed["id"], "--workspace", "other").exit_code == 2
    assert run_command("keys", "revoke", listed["id"]).exit_code == 0
    assert "revoked" in run_command("keys", "list").stdout


def test_doctor_names_each_part_that_fails(run_command, database_url, simulator, monkeypatch):
    assert run_command("doctor").exit_code == 0
    simulator.script.fault("bad_key", "probe")
    monkeypatch.setenv("COPYDESK_DATABASE_URL", f"{database_url}&dbname=missing")
    result = run_command("doctor", "--json")
    failed = [part["part"] for part in result.data["parts"] if part["status"] == "failed"]
    assert (result.exit_code, failed) == (1, ["database", "openai:simulated"])


def test_a_run_is_named_by_the_writers_title_and_not_the_plans(write, simulator):
    simulator.script.on("writer", change=lambda reply: reply | {"title": "Notes on the hives"})
    assert "published: Notes on the hives" in write().stdout
