import asyncio
import json

import pytest

from langgraph_app.audit.verify import verify
from langgraph_app.core.caches import clear_caches
from langgraph_app.core.errors import Conflict, NotFound
from langgraph_app.core.review import Decision
from langgraph_app.research import readers
from langgraph_app.service import (
    access,
    collections,
    deleting,
    executor,
    results,
    reviews,
    runs,
    versions,
)
from langgraph_app.service.wiring import Service
from langgraph_app.storage import deletion
from langgraph_app.storage.leases import LeaseLost, claim
from langgraph_app.storage.results import StoredChoice, find_choice, save_choice
from tests.fixtures.serving import HIVE_NOTES

HR_NOTE = "# Staff\n\nMorwenna Quill got a written warning for lateness in March.\n"
ORCHARD = HIVE_NOTES.replace("Alder Street", "Orchard Lane")


async def tables_in_use(database):
    tables = await database.rows("select tablename from pg_tables where schemaname = 'public'")
    names = [row["tablename"] for row in tables if "migrations" not in row["tablename"]]
    return {name for name in names if await database.rows(f"select 1 from {name} limit 1")}


@pytest.fixture
def hr_note(tmp_path):
    (tmp_path / "hr.md").write_text(HR_NOTE)
    return str(tmp_path / "hr.md")


@pytest.fixture
def revise(service, operator):
    async def revised(run):
        made = await versions.revise(service, operator, run.run_id, 2, "Plainer")
        made = await executor.finish(service, operator, made.run_id)
        assert made.status == "published", made.error
        return made

    return revised


async def test_nothing_is_left_of_a_reviewed_run_but_the_audit_log(
    service, operator, write_run, hr_note, dump
):
    run = await write_run(tier="premium")
    decision = Decision(
        action="reject",
        notes="See the note.",
        sources=(hr_note,),
        text_sha256=run.review.text_sha256,
        reviewer="Ada",
    )
    await reviews.decide(service, operator, run.run_id, 1, decision)
    await executor.finish(service, operator, run.run_id)
    await save_choice(service.database, "c", StoredChoice(reason="Honey.", among=(run.run_id,)))
    assert "Morwenna" in dump()

    done = await deleting.delete(service, operator, run.run_id)
    assert (done.deleted, done.sources_kept) == ((run.run_id,), 0)
    assert await tables_in_use(service.database) == {"audit_log"}
    left = dump().lower()
    assert not [word for word in ("morwenna", "honey", "beekeeping", "the note") if word in left]
    entry = (await access.audit_log(service, operator))[0]
    assert (entry.action, entry.actor, entry.subject) == ("run.delete", "Ada", run.run_id)


async def test_a_run_that_shares_a_source_stays_whole(
    service, operator, write_run, revise, hive_notes, hr_note, dump, tmp_path
):
    other, run = await write_run(), await write_run(sources=(str(hive_notes), hr_note))
    assert (await deleting.delete(service, operator, run.run_id)).sources_kept == 1
    assert "Morwenna" not in dump()
    clear_caches()
    for name, data in (await results.files(service, operator, other.run_id)).items():
        (tmp_path / name).write_bytes(data)
    assert not verify(tmp_path).problems
    await revise(other)


async def test_later_versions_go_only_when_asked_and_earlier_ones_never(
    service, operator, write_run, revise
):
    first = await write_run()
    second = await revise(first)
    third = await revise(second)
    with pytest.raises(Conflict, match=third.run_id):
        await deleting.delete(service, operator, second.run_id)
    done = await deleting.delete(service, operator, second.run_id, revisions=True)
    assert (done.deleted, done.sources_kept) == ((second.run_id, third.run_id), 1)
    await revise(first)


async def test_a_holder_cannot_write_to_a_new_run_of_the_same_id(service, operator, hive_brief):
    await runs.create(service, operator, hive_brief(), run_id="bees")
    old = await claim(service.database, "bees", 10)
    await deleting.delete(service, operator, "bees")
    await runs.create(service, operator, hive_brief(), run_id="bees")
    await claim(service.database, "bees", 10)
    with pytest.raises(LeaseLost):
        await old.write(old.renew_sql())


async def test_a_run_that_is_deleted_under_way_stops_and_leaves_nothing(
    service, operator, hive_brief, simulator
):
    simulator.script.fault("hang", "writer")
    run = await runs.create(service, operator, hive_brief())
    driver = asyncio.create_task(executor.finish(service, operator, run.run_id))
    async for _, event in runs.events(service, operator, run.run_id):
        if event.kind == "status" and event.text == "running":
            await deleting.delete(service, operator, run.run_id)
    with pytest.raises(NotFound):
        await driver
    assert await tables_in_use(service.database) == {"audit_log"}


async def test_who_may_delete_over_the_api_and_an_upload_goes_with_its_last_run(api_client, dump):
    ann, bob = [await api_client("writer", name=name) for name in ("Ann", "Bob")]
    admin, stranger = await api_client(), await api_client(workspace="other")

    async def upload(client, text):
        return (await client.post("/v1/uploads", files={"file": ("a.md", text)})).json()["source"]

    async def start(**fields):
        made = await ann.post("/v1/runs", json={"topic": "Rooftop beekeeping", **fields})
        return f"/v1/runs/{made.json()['run_id']}"

    source = await upload(ann, HR_NOTE)
    await upload(bob, ORCHARD)
    first, second = await start(sources=[source]), await start(sources=[source])
    browsing = await start(collections=["uploads"])
    assert [(await who.delete(first)).status_code for who in (stranger, bob)] == [404, 403]
    assert (await ann.delete(browsing)).json()["sources_kept"] == 2
    assert (await ann.delete(first)).json()["sources_kept"] == 1
    assert (await admin.delete(second)).json()["sources_kept"] == 0
    assert (await ann.get(first)).status_code == 404
    assert "Morwenna" not in dump() and "Orchard Lane" in dump()

    for name in ("uploads", "%20uploads"):
        assert (await ann.delete(f"/v1/collections/{name}")).status_code == 403
    replacing = await ann.post("/v1/collections/uploads/files", files={"file": ("a.md", HR_NOTE)})
    assert replacing.status_code == 403
    assert (await admin.delete("/v1/collections/uploads")).json() == {"removed": 1}


async def test_retention_takes_only_what_is_old_and_waits_for_nobody(
    service, operator, write_run, revise, dump
):
    old, revised, waiting = await write_run(), await write_run(), await write_run(tier="premium")
    await collections.upload(service, operator.within("b"), "a.md", HR_NOTE.encode())
    await service.database.execute("update runs set updated_at = now() - interval '31 days'")
    await service.database.execute("update collection_files set added_at = '2020-01-01'")
    await collections.upload(service, operator.within("b"), "b.md", ORCHARD.encode())
    fresh = await revise(revised)
    assert await deleting.expire(service) == 0

    retaining = service.settings.service.model_copy(update={"retention_days": 30})
    settings = service.settings.model_copy(update={"service": retaining})
    assert await deleting.expire(Service(settings, service.database)) == 1
    left = {run.run_id for run in (await runs.list_runs(service, operator)).runs}
    assert left == {revised.run_id, waiting.run_id, fresh.run_id}
    assert "Morwenna" not in dump() and "Orchard Lane" in dump()
    entry = (await access.audit_log(service, operator))[0]
    assert (entry.actor, entry.subject) == ("retention", old.run_id)


async def test_a_long_lived_process_forgets_what_another_deleted(
    service, operator, write_run, hive_notes
):
    from langgraph_app.checks.claims.statements import read

    run, key = await write_run(), readers.content_id("hives.md", hive_notes.read_bytes())
    await deletion.delete(service.database, [run.run_id], "default", "Ada")
    assert readers.recall(key) and read.cache_info().currsize
    keeping = asyncio.create_task(deleting.apply_retention(service))
    async with asyncio.timeout(30):
        while readers.recall(key):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    keeping.cancel()
    assert not read.cache_info().currsize


def test_the_command_deletes_only_with_yes(database_url, simulator, run_command, hive_notes):
    run_command(
        "write", "Rooftop beekeeping", "--source", hive_notes, "--words", 150, "--run-id", "b"
    )
    refused = run_command("delete", "b")
    assert refused.exit_code == 2 and "--yes" in refused.stderr
    assert json.loads(run_command("delete", "b", "--yes", "--json").stdout)["deleted"] == ["b"]
    assert run_command("delete", "b", "--yes").exit_code == 2


async def test_a_deletion_spares_the_choices_of_other_runs(service, operator, hive_brief):
    """Whatever the deleted run's id looks like: here, a key of their JSON and a LIKE pattern."""
    choice = StoredChoice(reason="Honey.", among=("a-b",))
    await save_choice(service.database, "c", choice)
    for run_id in ("reason", "a_b"):
        await runs.create(service, operator, hive_brief(), run_id=run_id)
        await deletion.delete(service.database, [run_id], operator.workspace, operator.name)
    assert await find_choice(service.database, "c") == choice
