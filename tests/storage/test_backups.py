import asyncio
import json
import stat
from zipfile import ZipFile

import pytest

from langgraph_app.audit.keys import installation_key
from langgraph_app.catalog.loader import start_catalog
from langgraph_app.core.errors import BadInput
from langgraph_app.core.review import Decision
from langgraph_app.service import access, backups, executor, results, reviews, runs
from langgraph_app.service.wiring import open_service
from langgraph_app.storage import database as schema
from langgraph_app.storage import dumps
from langgraph_app.storage.database import open_database
from langgraph_app.storage.leases import LeaseLost, claim
from langgraph_app.storage.location import home


def rewritten(path, **changes):
    with ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()} | changes
    with ZipFile(path, "w") as new:
        for name, data in members.items():
            new.writestr(name, data)


async def test_a_backup_moves_an_installation_to_a_new_home_and_database(
    service, operator, write_run, empty_database_url, tmp_path, monkeypatch
):
    (home() / "copydesk.toml").write_text('catalog = "team"\n')
    catalog = [path.relative_to(home()) for path in start_catalog(home() / "team")]
    key = installation_key().public
    done, paused = (
        await write_run(topic="Rooftop\tbeekeeping \\N é"),
        await write_run(tier="premium"),
    )
    exported = await results.files(service, operator, done.run_id)
    await backups.back_up(service.database, path := tmp_path / "b.zip")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    monkeypatch.setenv("COPYDESK_HOME", str(tmp_path / "new"))
    async with open_database(empty_database_url) as database:
        restored = await backups.restore(database, operator, path)
    assert (restored.runs, restored.replaced) == (2, None)
    assert installation_key().public == key
    assert all((home() / file).exists() for file in catalog if file.suffix == ".yaml")
    async with open_service(empty_database_url) as moved:
        assert await results.files(moved, operator, done.run_id) == exported
        yes = Decision(action="approve", text_sha256=paused.review.text_sha256, reviewer="Ada")
        await reviews.decide(moved, operator, paused.run_id, 1, yes)
        assert (await executor.finish(moved, operator, paused.run_id)).status == "published"


async def test_a_restore_under_a_working_service(service, operator, hive_brief, working, tmp_path):
    key, secret = await access.create_key(service, operator, "writer")
    held = await runs.create(service, operator, hive_brief())
    lease = await claim(service.database, held.run_id, 60)
    busy = [await runs.create(service, operator, hive_brief(), for_workers=True) for _ in range(2)]
    await backups.back_up(service.database, tmp_path / "b.zip")
    await access.revoke_key(service, operator, key.id)
    later = await runs.create(service, operator, hive_brief(), for_workers=True)

    restored = await backups.restore(service.database, operator, tmp_path / "b.zip")
    with pytest.raises(LeaseLost):
        await lease.write(lease.renew_sql())
    with pytest.raises(access.Unauthenticated):
        await access.authenticate(service, secret)
    async with asyncio.timeout(90):
        for run in busy:
            told = [event async for _, event in runs.events(service, operator, run.run_id)]
            assert told[-1].text == "published"
    assert len((await runs.list_runs(service, operator)).runs) == 3

    await backups.restore(service.database, operator, restored.replaced)
    assert await runs.get(service, operator, later.run_id)


async def test_an_older_versions_backup_is_migrated(
    database, operator, empty_database_url, tmp_path, monkeypatch
):
    with monkeypatch.context() as older:
        older.setattr(schema, "_FOLDER", tmp_path)
        for file in (schema.Path(schema.__file__).parent / "migrations").glob("00[1-7]*"):
            (tmp_path / file.name).write_text(file.read_text())
        async with open_database(empty_database_url) as old:
            await old.execute(
                "insert into runs (id, workspace, pipeline, title, words, input, created_by, "
                "root_id, for_workers) "
                "values ('r', 'default', 'article', 'T', '', '{}', '', 'r', false)"
            )
            await backups.back_up(old, tmp_path / "b.zip")
    await backups.restore(database, operator, tmp_path / "b.zip")
    assert await database.rows("select id, metadata from runs") == [{"id": "r", "metadata": {}}]


@pytest.mark.parametrize("fault", ["cut", "flipped", "later", "outside"])
async def test_a_bad_backup_changes_nothing(service, operator, hive_brief, tmp_path, fault):
    await backups.back_up(service.database, path := tmp_path / "b.zip")
    run, data = await runs.create(service, operator, hive_brief()), path.read_bytes()
    if fault == "later":
        rewritten(path, **{dumps.MANIFEST: json.dumps({"migrations": ["999_x"], "tables": {}})})
    elif fault == "outside":
        rewritten(path, **{"catalog/../x.yaml": "a: 1"})
    else:
        at = data.index(dumps.MANIFEST.encode()) + 60
        path.write_bytes(data[:at] + (b"" if fault == "cut" else b"xx" + data[at + 2 :]))
    with pytest.raises(BadInput):
        await backups.restore(service.database, operator, path)
    assert await runs.get(service, operator, run.run_id) == run


def test_the_commands_overwrite_nothing_unasked_and_mend_broken_settings(database_url, run_command):
    (home() / "copydesk.toml").write_text("[service]\nconcurrency = 3\n")
    assert run_command("backup", "b.zip", "--json").data["files"] == ["copydesk.toml"]
    assert "exists already" in run_command("backup", "b.zip").stderr
    (home() / "copydesk.toml").write_text("[serv")
    assert "--yes" in run_command("restore", "b.zip").stderr
    assert run_command("restore", "b.zip", "--yes").exit_code == 0
    assert "concurrency = 3" in (home() / "copydesk.toml").read_text()
