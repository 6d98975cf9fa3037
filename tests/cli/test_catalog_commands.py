import json
import re

import pytest
from click.testing import CliRunner

from langgraph_app.article.brief import Brief
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.cli.main import main

CHATTY = (
    "We know you're busy. Pick a colour for your hive in HiveMind! Isn't that quick? "
    "You'll get an email from our team when it's ready. "
)
SOBER = (
    "The association publishes an annual assessment of colony mortality across participating "
    "regions, and distributes the accompanying color illustrations to registered institutions. "
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setenv("COPYDESK_HOME", str(tmp_path))
    monkeypatch.delenv("COPYDESK_CATALOG", raising=False)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)))


def rules(tmp_path, **fields):
    return load_catalog(tmp_path / "catalog").resolve(Brief(topic="Bees", **fields))


def test_init_adds_examples_and_changes_no_rule(run, tmp_path):
    assert run("init").exit_code == 0
    assert rules(tmp_path) == load_catalog().resolve(Brief(topic="Bees"))
    listed = json.loads(run("catalog", "--json").stdout)
    assert "product-update" in [template["name"] for template in listed["templates"]]


def test_the_starter_files_hold_once_their_comments_are_removed(run, tmp_path):
    run("init")
    for path in (tmp_path / "catalog").glob("*/*.yaml"):
        path.write_text(re.sub(r"(?m)^# (?=[a-z ])", "", path.read_text()))
    found = rules(tmp_path, vertical="health")
    assert "synergy" in found.banned_terms
    assert found.disclosures[0] == "This article was drafted with AI."


def test_init_replaces_nothing(run, tmp_path):
    style = tmp_path / "catalog/styles/default.yml"
    style.parent.mkdir(parents=True)
    style.write_text("voice: Ours.")
    assert "Kept" in run("init").stdout
    assert rules(tmp_path).voice == "Ours."


def test_init_elsewhere_says_how_to_use_the_folder(run, tmp_path):
    assert "COPYDESK_CATALOG=" in run("init", tmp_path / "our rules").stdout


def test_catalog_reports_a_mistake_with_file_and_line(run, tmp_path):
    run("init")
    (tmp_path / "catalog/styles/default.yaml").write_text("voice: Plain.\nbanned: [x]")
    result = run("catalog")
    assert result.exit_code == 2
    assert "default.yaml, line 2" in result.stderr


def test_a_shown_entry_can_be_saved_as_a_file_of_ones_own(run, tmp_path):
    run("init")
    (tmp_path / "catalog/templates/ours.yaml").write_text(run("catalog", "White Paper").stdout)
    assert (
        rules(tmp_path, template="ours").outline == rules(tmp_path, template="white-paper").outline
    )


def test_voices_differ_as_their_samples_do(run, tmp_path):
    for name, text in (("chatty", CHATTY), ("sober", SOBER)):
        (tmp_path / f"{name}.md").write_text("\n\n".join(f"Day {n}: {text}" for n in range(12)))
        assert run("voice", tmp_path / f"{name}.md", "--name", name).exit_code == 0
    chatty, sober = rules(tmp_path, style="chatty"), rules(tmp_path, style="sober")
    assert 'as "you". Speak for the team as "we". Use contractions.' in chatty.voice
    assert "third person. Use no contractions." in sober.voice
    assert chatty.reading_grade < 6 < 14 < sober.reading_grade
    assert {term.use for term in chatty.preferred_terms} == {"colour", "email", "HiveMind"}
    assert [(t.use, t.instead_of) for t in sober.preferred_terms] == [("color", ("colour",))]


def test_voice_keeps_an_edited_style_and_refuses_too_little_text(run, tmp_path):
    sample = tmp_path / "sample.md"
    sample.write_text(CHATTY)
    assert "too few" in run("voice", sample).stderr
    sample.write_text(CHATTY * 10)
    assert [run("voice", sample).exit_code for _ in range(2)] == [0, 2]
