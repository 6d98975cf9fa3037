"""Starting Postgres, a command's first model call, a run's size, and a library of many runs.

python benchmarks/storage.py SOURCES TOPIC [--runs 100000]
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil
from load_rig import Rig, cpu_seconds, open_rig

from langgraph_app.storage.embedded import EmbeddedPostgres

MANY_RUNS = """
    insert into runs (id, root_id, workspace, pipeline, title, words, input, created_by, status,
                      for_workers)
    select 'r' || n, 'r' || n, 'default', 'article', 'Topic ' || md5(n::text),
           array_to_tsvector(array['topic', md5(n::text), 'group' || mod(n, 100)]), '{}', 'bench',
           case when mod(n, 1000) = 0 then 'failed' else 'published' end, false
    from generate_series(1, %s) as n
"""
PAGES = {
    "first_page": {},
    "last_page": {"before": 60},
    "rare_status": {"status": "failed"},
    "common_word": {"search": "topic"},
    "one_in_100": {"search": "group17"},
    "one_letter": {"search": "a"},
    "no_match": {"search": "zebra"},
}
KEPT = ("run_results", "calls", "events", "stages")
CHECKPOINTS = ("checkpoints", "checkpoint_blobs", "checkpoint_writes")


def best_of(times: int, job: Callable[[], float]) -> float:
    return round(min(job() for _ in range(times)), 3)


def start_seconds(home: Path) -> float:
    started = time.monotonic()
    with EmbeddedPostgres(home) as server:
        server.url()
        return time.monotonic() - started


def first_call(rig: Rig, *arguments: str) -> tuple[float, float]:
    """Wall and CPU seconds until a `write`, whose Postgres is stopped, calls the simulator."""
    before, started = rig.model_calls(), time.monotonic()
    process = rig.start("write", *arguments)
    while rig.model_calls() == before and process.poll() is None:
        time.sleep(0.05)
    wall, cpu = time.monotonic() - started, cpu_seconds(psutil.Process(process.pid))
    if process.wait():
        raise SystemExit(rig.log.read_text())
    return round(wall, 2), round(cpu, 2)


def kilobytes(rig: Rig, tables: tuple[str, ...]) -> int:
    sizes = (rig.sql("select pg_table_size(%s)", table)[0][0] for table in tables)
    return int(sum(sizes) / 1000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("topic")
    parser.add_argument("--runs", type=int, default=100_000)
    asked = parser.parse_args()
    write = (asked.topic, "--source", str(asked.sources.absolute()), "--words", "1500")
    report: dict[str, object] = {}
    with open_rig() as rig, tempfile.TemporaryDirectory() as cold:
        rig.simulate()
        report["first_start_seconds"] = best_of(1, lambda: start_seconds(Path(cold)))
        report["later_start_seconds"] = best_of(3, lambda: start_seconds(Path(cold)))
        rig.environment["COPYDESK_HOME"] = cold
        report["first_call_wall_and_cpu"] = min(first_call(rig, *write) for _ in range(2))
        report["the_same_without_sources"] = min(first_call(rig, asked.topic) for _ in range(2))
        rig.environment["COPYDESK_HOME"] = str(rig.home)

        _, client = rig.serve("--no-worker")
        before = kilobytes(rig, KEPT), kilobytes(rig, CHECKPOINTS)
        for _ in range(3):
            first_call(rig, *write)
        report["kept_kb_a_run"] = (kilobytes(rig, KEPT) - before[0]) // 3
        report["checkpoints_kb_a_run"] = (kilobytes(rig, CHECKPOINTS) - before[1]) // 3

        rig.sql(MANY_RUNS, asked.runs)
        rig.sql("analyze runs")

        def page_ms(query: dict[str, Any]) -> float:
            reply = client.get("/runs", params=query).raise_for_status()
            return round(1000 * reply.elapsed.total_seconds(), 1)

        report["library_ms"] = {name: page_ms(query) for name, query in PAGES.items()}
    print(json.dumps(report | {"load_average": round(os.getloadavg()[0], 1)}, indent=2))


if __name__ == "__main__":
    main()
