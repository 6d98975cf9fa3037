import asyncio
import json
import signal
import subprocess
import sys
from pathlib import Path

from langgraph_app.service import runs
from langgraph_app.service.settings import AppSettings
from langgraph_app.service.wiring import Wiring
from langgraph_app.service.worker import concurrency_of
from langgraph_app.storage import jobs
from langgraph_app.storage.leases import claim


async def settled(service, operator, run_id):
    async with asyncio.timeout(60):
        async for _ in runs.events(service, operator, run_id):
            pass
    return await runs.get(service, operator, run_id)


async def test_the_reaper_finds_a_silent_workers_run_and_leaves_a_commands(
    service, operator, hive_brief
):
    theirs = await runs.create(service, operator, hive_brief(), for_workers=True)
    commands = await runs.create(service, operator, hive_brief())
    assert await jobs.orphans(service.database) == []
    await service.database.execute("update procrastinate_jobs set status = 'doing'")
    for run in (theirs, commands):
        await claim(service.database, run.run_id, seconds=0)
    assert await jobs.orphans(service.database) == [theirs.run_id]


async def test_a_run_that_waits_for_review_holds_no_job(service, operator, hive_brief, working):
    run = await runs.create(service, operator, hive_brief(tier="premium"), for_workers=True)
    assert (await settled(service, operator, run.run_id)).status == "awaiting_review"
    async with asyncio.timeout(10):
        while await service.database.rows("table procrastinate_jobs"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def test_a_worker_does_not_take_a_run_from_itself(
    service, operator, hive_brief, simulator, working
):
    simulator.script.fault("hang", "planner")
    run = await runs.create(service, operator, hive_brief(), for_workers=True)
    async with asyncio.timeout(60):
        while not simulator.script.asked:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        await jobs.enqueue(service.database, run.run_id)
        while len(await service.database.rows("table procrastinate_jobs")) > 1:
            await service.database.execute("update runs set lease_until = now()")
            await asyncio.sleep(0.01)
    assert await service.database.rows("select takeovers from runs") == [{"takeovers": 0}]


def test_an_embedded_model_is_given_few_runs_at_once():
    hosted = {"models": {"default": "openai:any"}}
    for given, runs_at_once in (({}, 2), (hosted, 100), ({"service": {"concurrency": 7}}, 7)):
        assert concurrency_of(Wiring(AppSettings(**given))) == runs_at_once


async def test_sigterm_hands_a_run_back_and_logs_name_it(
    service, operator, hive_brief, simulator, start_command
):
    simulator.script.fault("hang", "editor")
    run = await runs.create(service, operator, hive_brief(), for_workers=True)
    worker = start_command("worker")
    async with asyncio.timeout(120):
        while not simulator.script.questions("editor"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    worker.send_signal(signal.SIGTERM)
    _, log = await asyncio.to_thread(worker.communicate, timeout=60)
    assert worker.returncode == 0
    assert await jobs.orphans(service.database) == [run.run_id]
    entries = [json.loads(line) for line in log.splitlines()]
    assert {entry["run_id"] for entry in entries if "stage" in entry} == {run.run_id}
    assert "beekeeping" not in log


def test_a_small_chaos_benchmark_loses_and_forks_nothing():
    chaos = Path(__file__).parents[2] / "benchmarks/chaos.py"
    small = ("--runs", "20", "--seconds", "20", "--lease", "2", "--takeover", "60")
    done = subprocess.run([sys.executable, chaos, *small], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
