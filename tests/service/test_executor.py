import asyncio
import dataclasses

import pytest

from langgraph_app.core.errors import BadInput, Conflict
from langgraph_app.core.trail import DraftTextEvent
from langgraph_app.service import deleting, results, runs, statistics, versions
from langgraph_app.service.executor import Reporter, execute, finish
from langgraph_app.storage.checkpoints import PostgresJournal
from langgraph_app.storage.leases import claim
from langgraph_app.storage.results import recorded_calls
from langgraph_app.storage.results import troubled as troubled_visits

STANDARD = "planner researcher call_writer writer editor formatter seo quality_gate publisher"


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110 (the simulator runs in another thread)
            await asyncio.sleep(0.01)


async def hung_at_the_editor(service, operator, brief, simulator):
    simulator.script.fault("hang", "editor")
    run = await runs.create(service, operator, brief)
    task = asyncio.create_task(finish(service, operator, run.run_id))
    await until(lambda: simulator.script.questions("editor"))
    return run.run_id, task


async def test_a_run_keeps_its_route_cost_events_and_stages(
    service, operator, write_run, simulator
):
    run = await write_run()
    assert (run.status, " ".join(run.route), run.error) == ("published", STANDARD, None)
    assert run.cost.calls == simulator.totals["calls"]
    events = [event async for _, event in runs.events(service, operator, run.run_id)]
    assert [e.text for e in events if e.kind == "status"] == ["queued", "running", "published"]
    assert all(e.unverified for e in events if e.kind in ("draft_text", "section_finished"))
    stages = await statistics.by_stage(service, operator)
    assert sum(stage.calls for stage in stages) == run.cost.calls


async def test_a_retry_makes_only_the_faulty_calls_anew(service, operator, write_run, simulator):
    simulator.script.fault("broken_json", "planner")
    simulator.script.fault("quota", "writer")
    failed = await write_run()
    assert (failed.status, failed.error.stage, failed.route[-1]) == ("failed", "writer", "writer")
    assert (await results.last_state(service, operator, failed.run_id)).plan
    troubled = await troubled_visits(service.database, operator.workspace, 30)
    assert [(t.record.stage, t.failure) for t in troubled] == [
        ("planner", None),
        ("writer", failed.error.kind),
    ]
    with pytest.raises(Conflict):
        await results.files(service, operator, failed.run_id)

    written, planned = (len(simulator.script.questions(task)) for task in ("writer", "planner"))
    await runs.resume(service, operator, failed.run_id)
    run = await finish(service, operator, failed.run_id)

    assert (run.status, run.error, " ".join(run.route)) == ("published", None, STANDARD)
    assert len(simulator.script.questions("writer")) == written + 2  # Its two drafts.
    assert len(simulator.script.questions("planner")) == planned
    record = (await results.publication(service, operator, run.run_id)).record
    assert record.cost.calls == run.cost.calls == simulator.totals["calls"]
    calls = await recorded_calls(service.database, run.run_id)
    assert [made.call.stage for made in calls if made.call.fault] == ["planner"]


async def test_cancel_stops_a_hung_run_and_its_lost_call_still_counts(
    service, operator, hive_brief, simulator
):
    run_id, task = await hung_at_the_editor(service, operator, hive_brief(), simulator)
    reply = await runs.cancel(service, operator, run_id)
    assert (await task).status == "cancelled"
    assert reply.cost == (await task).cost and reply.cost.calls == simulator.totals["calls"]
    await runs.resume(service, operator, run_id)
    run = await finish(service, operator, run_id)
    record = (await results.publication(service, operator, run_id)).record
    assert record.cost.calls == run.cost.calls >= simulator.totals["calls"]
    assert len(simulator.script.questions("planner")) == 1
    with pytest.raises(Conflict):
        await runs.cancel(service, operator, run_id)


async def test_an_interrupted_run_is_handed_back_at_once(service, operator, hive_brief, simulator):
    run_id, task = await hung_at_the_editor(service, operator, hive_brief(), simulator)
    assert await execute(service, run_id) is None
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)
    run = await runs.get(service, operator, run_id)
    assert (run.status, run.stalled, run.route[-1]) == ("queued", True, "writer")
    assert (await execute(service, run_id)).status == "published"


async def test_a_run_is_never_left_held_whenever_the_interruption_comes(
    service, operator, hive_brief
):
    run = await runs.create(service, operator, hive_brief())
    for turns in range(0, 60, 2):
        task = asyncio.create_task(execute(service, run.run_id))
        for _ in range(turns):
            await asyncio.sleep(0.0001)
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
        assert (await runs.get(service, operator, run.run_id)).status != "running"
    assert (await finish(service, operator, run.run_id)).status == "published"


async def test_two_processes_on_one_run_do_the_work_once(service, operator, hive_brief, simulator):
    run = await runs.create(service, operator, hive_brief())
    both = await asyncio.gather(*(finish(service, operator, run.run_id) for _ in range(2)))
    assert [each.status for each in both] == ["published"] * 2
    assert len(simulator.script.questions("planner")) == 1


async def test_a_revision_works_after_pruning_and_changes_one_section(service, operator, write_run):
    first = await write_run()
    assert await deleting.prune(service, days=1) == 0
    assert await deleting.prune(service, days=0) == 1
    for table in ("checkpoints", "checkpoint_blobs", "checkpoint_writes"):
        assert await service.database.rows(f"table {table}") == []
    for section, instruction in ((0, "Plainer"), (99, "Plainer"), (1, " \x00")):
        with pytest.raises(BadInput):
            await versions.revise(service, operator, first.run_id, section, instruction)

    queued = await asyncio.gather(
        *(
            versions.revise(service, operator, first.run_id, 2, "Plainer", from_older=True)
            for _ in range(3)
        )
    )
    second = await finish(service, operator, queued[0].run_id)

    assert (second.status, second.parent_id, second.route[0]) == (
        "published",
        first.run_id,
        "writer",
    )
    assert [r.version for r in await runs.versions(service, operator, second.run_id)] == [
        1,
        2,
        3,
        4,
    ]
    old, new = [
        (await results.publication(service, operator, run.run_id)).record.article.document.sections
        for run in (first, second)
    ]
    assert (new[0], new[2:]) == (old[0], old[2:])


async def test_pruning_spares_a_failed_run_unless_asked(service, operator, write_run, simulator):
    simulator.script.fault("quota", "editor")
    run = await write_run()
    assert await deleting.prune(service, days=0) == 0
    assert await deleting.prune(service, days=0, unfinished=True) == 1
    with pytest.raises(Conflict, match="pruned"):
        await runs.resume(service, operator, run.run_id)
    assert (await results.last_state(service, operator, run.run_id)).draft


@pytest.mark.parametrize(
    "damage",
    [
        "update checkpoint_blobs set blob = substring(blob for 20) where channel = 'plan'",
        "update checkpoint_blobs set blob = '\\x07' where channel = 'plan' and type = 'msgpack'",
        "delete from checkpoint_blobs where channel = 'brief'",
    ],
)
async def test_damaged_state_fails_loudly(service, operator, write_run, simulator, damage):
    simulator.script.fault("quota", "editor")
    run = await write_run()
    await service.database.execute(damage)
    await runs.resume(service, operator, run.run_id)
    assert (await finish(service, operator, run.run_id)).error.kind == "unreadable_state"


async def test_a_fault_in_our_own_code_ends_the_run(service, write_run, monkeypatch):
    def broken(*_):
        raise KeyError("secret detail")

    monkeypatch.setattr(service, "services", broken)
    run = await write_run()
    assert (run.status, run.error.kind) == ("failed", "internal_error")
    assert "secret" not in run.error.message


async def test_a_run_that_keeps_killing_its_process_is_given_up(service, operator, hive_brief):
    run = await runs.create(service, operator, hive_brief())
    for _ in range(21):
        assert await claim(service.database, run.run_id, seconds=0)
    assert (await finish(service, operator, run.run_id)).error.kind == "crash_loop"


async def test_nul_and_lone_surrogates_break_nothing(service, operator, write_run, simulator):
    def soiled(reply):
        return {"plan": reply["plan"] | {"title": f"{reply['plan']['title']}\x00"}}

    simulator.script.on("planner", change=soiled)
    run = await write_run(topic="Rooftop\x00 beekeeping \ud800", details="a\x00b\udfff")
    assert run.status == "published"
    assert (await runs.list_runs(service, operator, search="roof\x00\ud800")).runs == (run,)


async def test_drafts_of_one_section_are_stored_once_a_batch(service, operator, hive_brief):
    run = await runs.create(service, operator, hive_brief())
    lease = await claim(service.database, run.run_id, seconds=10)
    progress = Reporter(lease, PostgresJournal(lease), None)
    for section, text in ((0, "A"), (1, "B"), (0, "A\x00 b"), (0, "A b c")):
        progress.emit(DraftTextEvent(section=section, text=text))
    await lease.write(*progress.statements(), lease.finish_sql("cancelled"))
    stored = [e async for _, e in runs.events(service, operator, run.run_id)]
    assert [e.text for e in stored if e.kind == "draft_text"] == ["B", "A b c"]


async def test_the_operator_is_notified_once_for_each_stop(write_run, monkeypatch):
    told = []

    async def notify(_, run):
        told.append(run.status)

    monkeypatch.setattr("langgraph_app.service.executor.notify", notify)
    await write_run(tier="premium")
    await write_run(tier="quick")
    assert told == ["awaiting_review", "published"]


async def test_a_run_does_not_need_its_files_once_made(service, operator, hive_brief, hive_notes):
    run = await runs.create(service, operator, hive_brief())
    hive_notes.unlink()
    elsewhere = dataclasses.replace(operator, local=False)
    assert (await finish(service, elsewhere, run.run_id)).status == "published"
