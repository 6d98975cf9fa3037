"""Every way of publishing gives a record that `verify` trusts, and the key stays in its file."""

import io
import json
import logging
import zipfile
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from langgraph_app import get_compiled_graph
from langgraph_app.audit.keys import installation_key, key_file
from langgraph_app.audit.verify import verify
from langgraph_app.core.errors import BadSettings
from langgraph_app.service.page_wiring import get_page_graph

RECORDS = Path(__file__).parent / "records"


def assert_trusted(folder):
    result = verify(folder)
    assert (result.problems, result.trusted) == ((), True)
    assert result.checker.startswith("Copydesk ")
    return result


def assert_no_key_in(*texts):
    pem = key_file().read_text()
    raw = load_pem_private_key(pem.encode(), None).private_bytes_raw()
    for form in (pem.split("\n")[1], raw.hex(), repr(raw)[2:-1]):
        assert not any(form in text for text in texts)


def save(folder, publication):
    (folder / publication.record.file).write_bytes(publication.text.encode())
    (folder / "assurance.json").write_bytes(publication.record.model_dump_json().encode())
    return folder


def test_the_commands_sign_an_article_and_a_page(
    run_command, database_url, simulator, hive_notes, cycle_shop, tmp_path
):
    brief = ("Rooftop beekeeping", "--source", hive_notes, "--words", 150, "--run-id", "bees")
    assert run_command("write", *brief, "--out", "first", "--format", "html").exit_code == 0
    assert run_command("export", "bees", "--out", "again").exit_code == 0
    assert run_command("page", cycle_shop, "--out", "site").exit_code == 0
    for name in ("first", "again", "site"):
        assert_trusted(tmp_path / name)


@pytest.mark.parametrize("kind", ["runs", "pages"])
async def test_a_worker_signs_what_the_api_gives(
    kind, api_client, working, service, simulator, hive_notes, cycle_shop, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    client = await api_client()
    upload = await client.post("/v1/uploads", files={"file": ("hives.md", hive_notes.read_bytes())})
    brief = {"topic": "Rooftop beekeeping", "words": 150, "sources": [upload.json()["source"]]}
    asked = brief if kind == "runs" else {"description": cycle_shop}
    path = f"/v1/runs/{(await client.post(f'/v1/{kind}', json=asked)).json()['run_id']}"
    events = await client.get(f"{path}/events")
    archive = await client.get(f"{path}/export?format=zip")
    zipfile.ZipFile(io.BytesIO(archive.content)).extractall(tmp_path / "out")
    assert_trusted(tmp_path / "out")
    record = await client.get(f"{path}/assurance")
    (tmp_path / "out/assurance.json").write_bytes(record.content)
    assert_trusted(tmp_path / "out")

    tables = await service.database.rows(
        "select tablename from pg_tables where schemaname = 'public'"
    )
    stored = [await service.database.rows(f"select * from {t['tablename']}") for t in tables]
    assert installation_key().public in str(stored)
    assert_no_key_in(str(stored), events.text, record.text, caplog.text, str(simulator.bodies))


@pytest.mark.parametrize("name", ["v1-api", "v1-page"])
async def test_the_api_gives_a_version_1_record_as_it_was_stored(
    name, api_client, service, write_run
):
    record = json.loads((RECORDS / name / "assurance.json").read_bytes())
    stored = {"text": (RECORDS / name / record["file"]).read_text("utf-8"), "record": record}
    run = await write_run()
    await service.database.rows(
        "update run_results set publication = %s returning run_id", [json.dumps(stored)]
    )
    assert (await (await api_client()).get(f"/v1/runs/{run.run_id}/assurance")).json() == record


async def test_the_graph_signs_with_its_approver(simulator, hive_brief, tmp_path):
    saver, config = InMemorySaver(), {"configurable": {"thread_id": "t"}}
    graph = get_compiled_graph(saver)
    paused = await graph.ainvoke({"brief": hive_brief(tier="premium")}, config)
    shown = paused["__interrupt__"][0].value["text_sha256"]
    approval = {"action": "approve", "text_sha256": shown, "reviewer": "Ada"}
    done = await graph.ainvoke(Command(resume=approval), config)
    assert assert_trusted(save(tmp_path, done["publication"])).approver == "Ada"
    assert_trusted(save(tmp_path, (await graph.aget_state(config)).values["publication"]))
    assert_no_key_in(str(saver.storage), str(saver.blobs), str(saver.writes))

    path = tmp_path / "assurance.json"
    path.write_bytes(path.read_bytes().replace(b'"Ada"', b'"Eve"'))
    assert [problem.check for problem in verify(tmp_path).problems] == ["signature"]


async def test_the_page_graph_signs(simulator, cycle_shop, tmp_path):
    done = await get_page_graph().ainvoke({"brief": {"description": cycle_shop}})
    (tmp_path / "site").mkdir()
    assert_trusted(save(tmp_path / "site", done["publication"]))


async def test_a_damaged_key_is_refused_before_any_call(simulator, hive_brief):
    key_file().write_text("Not a key.")
    with pytest.raises(BadSettings, match="is not an Ed25519 key"):
        await get_compiled_graph().ainvoke({"brief": hive_brief()})
    assert not simulator.bodies
