"""Runs on three workers while workers are killed, frozen and stopped, and Postgres is killed.

python benchmarks/chaos.py [--runs 200] [--seconds 70] [--lease SECONDS]

It exits with 1 if a run is lost, published twice or forked, or if a takeover is too slow.
"""

import argparse
import json
import os
import re
import signal
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psycopg
from load_rig import ONE_DRAFT, Rig, open_rig

from langgraph_app.service.settings import ServiceSettings

UNFINISHED = "runs where status in ('queued', 'running')"
FORKS = """(
    select from checkpoints group by thread_id, parent_checkpoint_id having count(*) > 1
) as forks"""
TWICE = """(
    select from events where kind = 'status' and event ->> 'text' = 'published'
    group by run_id having count(*) > 1
) as twice"""


def submit(client: httpx.Client, runs: int, seconds: float) -> None:
    for number in range(runs):
        brief = {"topic": f"Keeping bees on roof number {number}", "words": 200}
        key = {"Idempotency-Key": str(number)}
        # As a careful client would, while the database is away.
        while (reply := client.post("/runs", json=brief, headers=key)).status_code == 503:
            time.sleep(0.2)
        reply.raise_for_status()
        time.sleep(seconds / runs)


def strike(rig: Rig, workers: list[int], how: signal.Signals) -> tuple[int, dict[str, float]]:
    """Signal the busiest worker, and time how long until others have all its runs."""
    holder = "split_part(holder, ':', 2)::int"
    busiest = f"select {holder} from runs where {holder} = any(%s) group by 1 order by -count(*)"
    deadline = time.monotonic() + 60
    while not (busy := rig.sql(busiest, workers)):
        if time.monotonic() > deadline:
            sys.exit("No run was in flight to strike at. Ask for more runs.")
        time.sleep(0.05)
    (pid,) = busy[0]
    held = [run for (run,) in rig.sql(f"select id from runs where {holder} = %s", pid)]
    os.kill(pid, how)
    struck = time.monotonic()
    waiting = f"select id from runs where id = any(%s) and (status = 'queued' or {holder} = %s)"
    while rig.sql(waiting, held, pid) and time.monotonic() < struck + 60:
        time.sleep(0.1)
    return pid, {"runs_held": len(held), "takeover_seconds": round(time.monotonic() - struck, 1)}


def kill_postgres(rig: Rig) -> dict[str, float]:
    in_flight = rig.count("runs where status = 'running'")
    postmaster, struck = rig.postmaster(), time.monotonic()
    postmaster.kill()
    while time.monotonic() < struck + 60:
        with suppress(psycopg.OperationalError):
            if not postmaster.is_running() and rig.sql("select 1"):
                break
        time.sleep(0.05)
    return {"runs_held": in_flight, "down_seconds": round(time.monotonic() - struck, 1)}


def wreak_havoc(rig: Rig, workers: list[int], pause: float) -> list[dict[str, object]]:
    done: list[dict[str, object]] = []
    for how in (signal.SIGKILL, signal.SIGSTOP, None, signal.SIGKILL, signal.SIGTERM):
        time.sleep(pause)
        if how is None:
            done.append({"blow": "kill Postgres", **kill_postgres(rig)})
            continue
        pid, measured = strike(rig, workers, how)
        done.append({"blow": how.name, **measured})
        if how == signal.SIGSTOP:
            os.kill(pid, signal.SIGCONT)
        else:
            workers[workers.index(pid)] = rig.start("worker").pid
    return done


def warnings_in(log: str) -> dict[str, int]:
    entries = (json.loads(line) for line in log.splitlines() if line.startswith("{"))
    said = (entry["message"] for entry in entries if entry["level"] != "info")
    return dict(Counter(re.sub(r"[\da-f]*\d[\da-f]*", "N", text)[:80] for text in said))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=70, help="over which runs arrive")
    parser.add_argument("--lease", type=float, default=ServiceSettings().lease_seconds)
    parser.add_argument("--takeover", type=float, default=15, help="the slowest that passes")
    asked = parser.parse_args()
    with open_rig(f"{ONE_DRAFT}[service]\nlease_seconds = {asked.lease}") as rig:
        rig.simulate("--latency")
        workers = [rig.start("worker").pid for _ in range(3)]
        _, client = rig.serve("--no-worker")
        while rig.count("procrastinate_workers") < len(workers):
            time.sleep(0.2)
        started = time.monotonic()
        with ThreadPoolExecutor() as thread:
            submitting = thread.submit(submit, client, asked.runs, asked.seconds)
            blows = wreak_havoc(rig, workers, asked.seconds / 15)
            submitting.result()
        deadline = time.monotonic() + 180
        while rig.count(UNFINISHED) and time.monotonic() < deadline:
            time.sleep(0.5)
        wrong = {
            "lost": abs(asked.runs - rig.count("runs where status = 'published'")),
            "published_twice": rig.count(TWICE),
            "forks": rig.count(FORKS),
        }
        report = {
            "runs": asked.runs,
            **wrong,
            "errors": rig.sql("select error, error_detail from runs where error is not null"),
            "blows": blows,
            "warnings": warnings_in(rig.log.read_text()),
            "calls_kept": rig.count("calls where fault is null"),
            "calls_made": rig.model_calls(),
            "seconds": round(time.monotonic() - started),
            "load_average": round(os.getloadavg()[0], 1),
        }
    print(json.dumps(report, indent=2))
    slow = any(float(str(blow.get("takeover_seconds", 0))) > asked.takeover for blow in blows)
    sys.exit(1 if slow or any(wrong.values()) else 0)


if __name__ == "__main__":
    main()
