import json

import pytest
from click.testing import CliRunner

from langgraph_app.cli.main import main
from langgraph_app.core.types import sha256
from langgraph_app.service.verifying import SCHEMA_FILE


def copydesk(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def folder(tmp_path, apiary, database_url, simulator):
    out = tmp_path / "out"
    options = ("--words", 300, "--format", "html", "--out", out)
    result = copydesk("write", "Beekeeping at Orla Honey", "--source", apiary, *options)
    assert result.exit_code == 0, result.output
    return out


def problems(folder):
    result = copydesk("verify", folder, "--json")
    found = {problem["check"] for problem in json.loads(result.stdout)["problems"]}
    assert result.exit_code == bool(found)
    return found


def test_a_changed_or_missing_file_is_found(folder):
    assert problems(folder) == set()
    for name, check in (("article.html", "files"), ("article.md", "hash")):
        (folder / name).write_bytes((folder / name).read_bytes() + b" ")
        assert problems(folder) == {check}
    (folder / "article.md").unlink()
    assert problems(folder) == {"files"}


def test_a_changed_record_is_found(folder):
    path = folder / "assurance.json"
    original = path.read_text("utf-8")
    cited = next(n for n, c in enumerate(json.loads(original)["claims"]) if c["passage"])
    changes = [
        ("schema", lambda r: r.update(schema_version=2)),
        ("schema", lambda r: r.pop("text_sha256")),
        ("files", lambda r: r.update(file="../apiary.md")),
        ("record", lambda r: r.update(approver="Ada Finch")),
        ("record", lambda r: r.update(tier="premium")),
        ("record", lambda r: r.update(models=["another"])),
        ("record", lambda r: r.update(article=None)),
        ("record", lambda r: r.update(sources=[])),
        ("claims", lambda r: r["claims"].pop()),
        ("claims", lambda r: r["claims"][cited].update(quote="Never said.")),
        ("claims", lambda r: r["claims"][cited].update(settled_by="reviewer")),
        ("claims", lambda r: [p.update(text="Gulls nest here.") for p in r["passages"]]),
        ("rendering", lambda r: r["article"]["document"].update(title="Another title")),
    ]
    for check, change in changes:
        record = json.loads(original)
        change(record)
        path.write_text(json.dumps(record), "utf-8")
        assert check in problems(folder), check


def test_a_figure_forged_in_both_article_and_record_is_found_by_checking_again(folder):
    record = json.loads((folder / "assurance.json").read_text("utf-8"))
    sentence = record["article"]["document"]["sections"][0]["blocks"][0]["sentences"][0]
    text = (folder / "article.md").read_text("utf-8")
    head, found, tail = text.rpartition(sentence["text"])
    assert found
    sentence["text"] = "Orla Honey keeps 9,700 hives."
    text = head + sentence["text"] + tail
    (folder / "article.md").write_bytes(text.encode())
    (folder / "assurance.json").write_text(json.dumps(record | {"text_sha256": sha256(text)}))
    found = problems(folder)
    assert "claims" in found
    assert not found & {"hash", "rendering"}


def test_a_page_is_checked_against_what_its_brief_stated(folder):
    record = json.loads((folder / "assurance.json").read_text("utf-8"))
    (folder / "index.html").write_text("<p>Jars cost $9.</p>")
    record |= {"file": "index.html", "text_sha256": sha256("<p>Jars cost $9.</p>"), "article": None}
    record["claims"] = [{"text": "Jars cost $9.", "verdict": "supported"}]
    for price, found in (("$9", set()), ("$12", {"claims"})):
        stated = {"stated": [f"A jar costs {price}."]}
        (folder / "assurance.json").write_text(json.dumps(record | stated))
        assert problems(folder) == found


def test_a_folder_without_a_record_is_bad_input(tmp_path):
    result = copydesk("verify", tmp_path)
    assert (result.exit_code, "no readable assurance.json" in result.output) == (2, True)


def test_the_shipped_schema_is_current():
    remedy = f"Run: copydesk verify --schema > {SCHEMA_FILE}"
    assert copydesk("verify", "--schema").stdout == SCHEMA_FILE.read_text("utf-8"), remedy
