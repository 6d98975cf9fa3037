import asyncio
import json
from functools import partial

import pytest
from click.testing import CliRunner

from langgraph_app.article.brief import Brief
from langgraph_app.cli.main import main
from langgraph_app.core.errors import BadInput, NoEvidence, NotFound
from langgraph_app.research import readers
from langgraph_app.research.corpus import corpus_loader
from langgraph_app.service import collections, sources
from langgraph_app.storage.documents import drop_snapshots
from tests.research.samples import BEES, TAX
from tests.research.stages import research, text_of
from tests.service.callers import acting

TOPIC = "Keeping bees in the city"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "bees.md").write_text(BEES)
    (folder / "tax.md").write_text(TAX)
    return folder


def add(database, folder, workspace="a", **options):
    return collections.add_paths(*acting(database, workspace), "town", [str(folder)], **options)


def snapshot(database, brief, workspace="a", local_files=False):
    return sources.snapshot_sources(*acting(database, workspace, local_files), brief)


async def run(database, brief, taken=None, workspace="a"):
    taken = taken or await snapshot(database, brief, workspace)
    readers.forget()  # As on another machine.
    return await research(
        brief, loader=corpus_loader(brief, load=partial(sources.load_snapshot, database, taken))
    )


async def stored(database):
    return (await database.row("select count(*) from documents"))["count"]


async def test_only_changed_content_is_read_again_and_the_old_text_goes(
    database, folder, monkeypatch
):
    assert (await add(database, folder)).added == 2
    (folder / "bees.md").write_text(BEES.replace("31", "44"))
    (folder / "broken.pdf").write_bytes(b"x")
    parsed, read_bytes = [], readers.read_bytes
    monkeypatch.setattr(
        readers, "read_bytes", lambda name, data: parsed.append(name) or read_bytes(name, data)
    )
    update = await add(database, folder)
    assert (update.added, update.changed, update.unchanged) == (0, 1, 1)
    assert parsed == ["notes/bees.md", "notes/broken.pdf"] and "broken.pdf" in update.unread[0]
    found = await collections.search(*acting(database, "a"), "town", "honey yield")
    assert "44 kilograms" in found.passages[0].text and await stored(database) == 2


async def test_a_file_is_removed_only_when_asked(database, folder):
    await add(database, folder)
    (folder / "tax.md").unlink()
    assert (await add(database, folder)).removed == 0
    assert (await add(database, folder, prune=True)).removed == 1
    assert await collections.list_files(*acting(database, "a"), "town") == ["notes/bees.md"]


async def test_a_private_collection_does_not_exist_for_another_workspace(database, folder):
    await add(database, folder)
    assert await collections.list_collections(*acting(database, "b")) == []
    for attempt in (
        snapshot(database, Brief(topic=TOPIC, collections=("town",)), "b"),
        snapshot(database, Brief(topic=TOPIC, sources=("collection:town/notes/bees.md",)), "b"),
        collections.search(*acting(database, "b"), "town", "bees"),
        collections.list_files(*acting(database, "b"), "town"),
        collections.remove(*acting(database, "b"), "town"),
    ):
        with pytest.raises(NotFound):
            await attempt


async def test_a_shared_collection_is_read_by_all_and_not_removed_as_a_private_one(
    database, folder
):
    await add(database, folder, shared=True)
    found = await run(database, Brief(topic=TOPIC, collections=("town",)), workspace="b")
    assert [(source.name, source.scope) for source in found.sources] == [("bees.md", "shared")]
    with pytest.raises(NotFound):
        await collections.remove(*acting(database, "b"), "town")


async def test_an_off_topic_collection_says_so(database, folder):
    await add(database, folder)
    with pytest.raises(NoEvidence, match="looked in 2 document"):
        await run(database, Brief(topic="sourdough baking", collections=("town",)))


async def test_a_run_keeps_its_sources_after_the_files_are_gone(database, folder):
    brief = Brief(topic=TOPIC, sources=(str(folder),))
    taken, direct = await snapshot(database, brief, local_files=True), await research(brief)
    await add(database, folder)
    await collections.remove(*acting(database, "a"), "town")
    folder.rename(folder.with_name("moved"))
    assert await run(database, brief, taken) == direct
    await drop_snapshots(database, [taken])
    assert await stored(database) == 0


async def test_a_request_cannot_name_a_path(database, folder):
    with pytest.raises(BadInput, match="path on the server"):
        await snapshot(database, Brief(topic=TOPIC, required_sources=(str(folder / "bees.md"),)))


async def test_uploads_of_one_name_stay_apart(database):
    async def upload(text):
        return await collections.upload(*acting(database, "a"), "..\\x\0/bees.md", text.encode())

    first, _ = await upload(BEES), await upload(BEES.replace("31", "44"))
    found = await run(database, Brief(topic=TOPIC, required_sources=(first,)))
    assert "31 kilograms" in text_of(found) and "44" not in text_of(found)
    assert [(source.name, source.required) for source in found.sources] == [("bees.md", True)]


async def test_simultaneous_writers_of_the_same_files_all_succeed(database, folder):
    brief = Brief(topic=TOPIC, sources=(str(folder),))
    await asyncio.gather(
        *(add(database, folder, workspace) for workspace in "aabb"),
        *(snapshot(database, brief, local_files=True) for _ in range(4)),
    )
    assert await stored(database) == 2


def test_the_command_adds_lists_searches_and_removes(database_url, folder):
    def copydesk(*arguments):
        return CliRunner().invoke(main, ["collections", *arguments])

    assert json.loads(copydesk("add", "town", str(folder), "--json").stdout)["added"] == 2
    assert copydesk("list").stdout == "town\tprivate\t2 files\n"
    assert copydesk("search", "town", "swarm").stdout.startswith("1. bees.md, Swarming\nA colony")
    assert copydesk("remove", "town").exit_code == 0
    assert copydesk("list", "town").exit_code == copydesk("add", "a/b", str(folder)).exit_code == 2


async def test_a_file_that_became_unreadable_is_said_to_keep_its_earlier_text(database, folder):
    await add(database, folder)
    (folder / "bees.md").write_bytes(b"")
    assert (await add(database, folder)).unread == (
        "notes/bees.md is empty.",
        "The collection keeps its earlier version of notes/bees.md.",
    )
