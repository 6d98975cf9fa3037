import json
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from langgraph_app.article.record import AssuranceRecord
from langgraph_app.audit.keys import SigningKey, installation_key, key_file
from langgraph_app.audit.verify import SCHEMA_FILE, verify
from langgraph_app.cli.main import main
from langgraph_app.core.types import sha256
from langgraph_app.delivery.exports import record_json

RECORDS = Path(__file__).parent / "records"
"""Exports as earlier versions wrote them, with the simulator as their model. Never remake one."""


def copydesk(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def problems(folder, *options):
    result = copydesk("verify", folder, "--json", *options)
    found = {problem["check"] for problem in json.loads(result.stdout)["problems"]}
    assert result.exit_code == bool(found)
    return found


def read(folder):
    return json.loads((folder / "assurance.json").read_text("utf-8"))


def save(folder, record):
    (folder / "assurance.json").write_text(json.dumps(record), "utf-8")


@pytest.fixture
def old(tmp_path):
    return Path(shutil.copytree(RECORDS / "v1-standard", tmp_path / "old"))


@pytest.fixture
def signed(old):
    """With this installation's key."""
    record = read(old) | {"schema_version": 2}
    save(old, record | {"signature": installation_key().sign(record).model_dump()})
    (old / "article.html").unlink()
    return old


def forge_a_figure(folder):
    """In the article and, consistently, all through its record."""
    text = (folder / "article.md").read_text("utf-8")
    record = read(folder)
    claim = next(c for c in record["claims"] if c["part"] == "body" and c["passage"])
    at, forged = claim["place"], f"In 1987, {claim['text']}"
    block = record["article"]["document"]["sections"][at["section"]]["blocks"][at["block"]]
    head, _, tail = text.rpartition(claim["text"])
    block["sentences"][at["sentence"]]["text"] = claim["text"] = forged
    text = head + forged + tail
    (folder / "article.md").write_bytes(text.encode())
    (folder / "article.html").unlink(missing_ok=True)
    save(folder, record | {"text_sha256": sha256(text), "words": record["words"] + 2})


@pytest.mark.parametrize("name", ["v1-standard", "v1-premium", "v1-page", "v1-api"])
def test_a_version_1_record_still_verifies_and_is_called_unsigned(name):
    result = copydesk("verify", RECORDS / name)
    assert result.exit_code == 0, result.output
    assert "unsigned" in result.output
    assert "Verified" not in result.output
    assert not key_file().exists()


def test_a_stored_record_is_exported_as_it_was_written_and_never_signed_then():
    installation_key()
    stored = (RECORDS / "v1-premium" / "assurance.json").read_bytes()
    assert record_json(AssuranceRecord.model_validate_json(stored)) == stored


def test_a_signed_record_names_its_signer_and_a_key_can_be_required(signed, monkeypatch, tmp_path):
    key = copydesk("verify", "--show-key").stdout.strip()
    other = SigningKey(Ed25519PrivateKey.generate()).public
    assert f"Verified article.md: signed by this installation, {key}" in (
        copydesk("verify", signed).output
    )
    assert problems(signed, "--key", other) == {"signature"}
    monkeypatch.setenv("COPYDESK_HOME", str(tmp_path / "elsewhere"))
    assert f"an unknown key, {key}" in copydesk("verify", signed).output
    assert "Verified" in copydesk("verify", signed, "--key", other, "--key", key.upper()).output
    assert copydesk("verify", signed, "--key", "").exit_code == 2


def test_an_article_and_record_edited_together_fail(signed):
    forge_a_figure(signed)
    assert problems(signed) == {"signature"}


def test_an_invented_approver_fails(signed):
    record = read(signed)
    approval = {"action": "approve", "reviewer": "Ada", "text_sha256": record["text_sha256"]}
    save(signed, record | {"tier": "premium", "approver": "Ada", "decisions": [approval]})
    assert problems(signed) == {"signature"}


@pytest.mark.parametrize("resigned", [False, True])
def test_a_forger_who_drops_or_replaces_the_signature_is_not_trusted(signed, resigned):
    forge_a_figure(signed)
    record = read(signed)
    own = SigningKey(Ed25519PrivateKey.generate()).sign(record).model_dump()
    save(signed, record | {"signature": own if resigned else None})
    assert "Verified" not in copydesk("verify", signed).output
    assert problems(signed, "--key", installation_key().public) == {"signature"}


def test_the_signature_covers_unknown_and_repeated_fields_but_not_layout(signed):
    path, record = signed / "assurance.json", read(signed)
    path.write_text(json.dumps(record, sort_keys=True, indent=7))
    assert problems(signed) == set()
    save(signed, record | {"cleared_by_legal": True})
    assert problems(signed) == {"signature"}
    path.write_text('{"approver": "Ada", ' + json.dumps(record)[1:])
    assert problems(signed) == {"schema"}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data(), st.sampled_from(["x", "\x00", -1, 10**30, 0.125, [], {}, None]))
def test_no_change_anywhere_in_a_signed_record_goes_unseen(signed, data, value):
    original, record = read(signed), read(signed)
    holder, key = record, data.draw(st.sampled_from(sorted(record)))
    while isinstance(inner := holder[key], dict | list) and inner:
        keys = sorted(inner) if isinstance(inner, dict) else range(len(inner))
        holder, key = inner, data.draw(st.sampled_from(keys))
    holder[key] = value
    save(signed, record)
    result = verify(signed)
    save(signed, original)
    assert result.verified == (record == original)


def test_what_a_later_checker_objects_to_is_only_a_note(old):
    forge_a_figure(old)
    result = verify(old)
    assert result.verified
    assert any("1987" in note.message for note in result.notes)


def test_a_changed_or_missing_file_is_found(old):
    for name, check in (("article.html", "files"), ("article.md", "hash")):
        (old / name).write_bytes((old / name).read_bytes() + b" ")
        assert problems(old) == {check}
    (old / "article.md").unlink()
    assert problems(old) == {"files"}


def test_a_careless_change_is_found_without_a_signature(old):
    original = json.dumps(read(old))
    cited = next(n for n, c in enumerate(read(old)["claims"]) if c["passage"])
    changes = [
        ("schema", lambda r: r.update(schema_version=3)),
        ("schema", lambda r: r.pop("text_sha256")),
        ("files", lambda r: r.update(file="../apiary.md")),
        ("record", lambda r: r.update(approver="Ada Finch")),
        ("record", lambda r: r.update(tier="premium")),
        ("record", lambda r: r.update(models=["another"])),
        ("record", lambda r: r.update(article=None)),
        ("record", lambda r: r.update(sources=[])),
        ("record", lambda r: r["claims"][cited].update(standing="supported")),
        ("claims", lambda r: r["claims"].pop(cited)),
        ("claims", lambda r: r["claims"][cited].update(text="Never written.")),
        ("claims", lambda r: r["claims"][cited].update(quote="Never said.")),
        ("claims", lambda r: r["claims"][cited].update(settled_by="reviewer")),
        ("claims", lambda r: [p.update(text="Gulls nest here.") for p in r["passages"]]),
        ("citations", lambda r: r["sources"][0].update(title="Another")),
        ("rendering", lambda r: r["article"]["document"].update(title="Another title")),
    ]
    for check, change in changes:
        record = json.loads(original)
        change(record)
        save(old, record)
        assert check in problems(old), check


@pytest.mark.parametrize(("sql", "found"), [("select 1", set()), ("select 2", {"record"})])
def test_a_computed_passage_must_have_the_query_that_the_record_gives(old, sql, found):
    record = read(old)
    passage = record["passages"][0]
    passage["query"] = "select 1"
    result = {"sources": [passage["source"]], "columns": ["n"], "rows": [[1.0]]}
    computations = [{"passage": n, "sql": sql, **result} for n in (passage["id"], 999)]
    save(old, record | {"computations": computations})
    assert problems(old) == found


def test_workers_that_start_together_share_one_private_key():
    with ThreadPoolExecutor(8) as pool:
        assert len({key.public for key in pool.map(lambda _: installation_key(), range(8))}) == 1
    assert stat.S_IMODE(key_file().stat().st_mode) == 0o600
    assert list(key_file().parent.iterdir()) == [key_file()]


def test_a_key_that_cannot_be_used_is_an_error_and_is_never_replaced_or_shown(
    monkeypatch, tmp_path
):
    installation_key()
    pem = key_file().read_text()
    (tmp_path / "cut.pem").write_text(pem[:60])
    for named in (tmp_path / "missing.pem", tmp_path / "cut.pem", pem, pem.split("\n")[1]):
        monkeypatch.setenv("COPYDESK_SIGNING_KEY", str(named))
        result = copydesk("verify", "--show-key")
        assert result.exit_code == 2
        assert pem.split("\n")[1][:30] not in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["cut.pem"]


def test_without_a_place_for_the_key_records_are_unsigned(monkeypatch, tmp_path, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("COPYDESK_HOME", str(tmp_path / "file" / "home"))
    assert installation_key() is None
    assert "unsigned" in caplog.text


def test_a_folder_without_a_record_is_bad_input(tmp_path):
    result = copydesk("verify", tmp_path)
    assert (result.exit_code, "no readable assurance.json" in result.output) == (2, True)


def test_the_shipped_schema_is_current():
    remedy = "Run: python -m tests.generated_docs"
    assert copydesk("verify", "--schema").stdout == SCHEMA_FILE.read_text("utf-8"), remedy
