import pytest
from langgraph.checkpoint.base import empty_checkpoint

from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.trail import Call, RecordedCall
from langgraph_app.storage import runs
from langgraph_app.storage.checkpoints import FencedSaver, PostgresJournal
from langgraph_app.storage.leases import LeaseLost, claim

CONFIG = {"configurable": {"thread_id": "run", "checkpoint_ns": ""}}


@pytest.fixture(autouse=True)
async def run(database):
    given = {"title": "Bees", "workspace": "default", "created_by": "Ada", "for_workers": False}
    await runs.insert(database, "run", runs.Origin("article", {}), **given)


async def test_a_held_run_cannot_be_claimed(database):
    assert await claim(database, "run", 60)
    assert await claim(database, "run", 60) is None


async def test_a_holder_on_another_machine_is_never_presumed_dead(database):
    await claim(database, "run", 60)
    await database.execute("update runs set holder = 'another-machine:4194000'")
    assert await claim(database, "run", 60) is None


async def test_a_process_that_wakes_after_a_takeover_can_write_nothing(database):
    frozen = await claim(database, "run", 0)
    saver = FencedSaver(frozen, EnrichedContentState)
    saved = await saver.aput(CONFIG, empty_checkpoint(), {}, {})
    assert await claim(database, "run", 60)

    call = RecordedCall(call=Call(key="k", stage="writer", target="m"), reply="")
    for write in (
        saver.aput(saved, empty_checkpoint(), {}, {}),
        saver.aput_writes(saved, [("plan", "late")], "task"),
        PostgresJournal(frozen).put(call),
        frozen.write(frozen.finish_sql("published")),
    ):
        with pytest.raises(LeaseLost):
            await write
    (only,) = [each async for each in saver.alist(CONFIG)]
    assert only.pending_writes == []
    assert (await runs.find(database, "run")).status == "running"


async def test_a_reply_with_a_nul_is_kept_exactly(database):
    lease = await claim(database, "run", 60)
    call = RecordedCall(call=Call(key="k", stage="s", target="m", detail="\x00"), reply="a\x00%s'")
    await PostgresJournal(lease).put(call)
    later = PostgresJournal(lease)
    await later.load()
    assert await later.get("k") == call
