"""Many runs in flight on the one worker inside `copydesk serve`, at a hosted model's latency.

python benchmarks/load.py SOURCES TOPIC [--runs 100] [--words 1500] [--no-latency]
"""

import argparse
import json
import os
import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from load_rig import ONE_DRAFT, cpu_seconds, open_rig, upload

UNFINISHED = "runs where status in ('queued', 'running')"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("topic")
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--words", type=int, default=1500)
    parser.add_argument("--no-latency", action="store_true", help="replies come in few chunks")
    asked = parser.parse_args()
    with open_rig(ONE_DRAFT) as rig:
        rig.simulate(*([] if asked.no_latency else ["--latency"]))
        server, client = rig.serve()
        brief = {"topic": asked.topic, "sources": upload(client, asked.sources)}

        def create(words: int) -> str:
            reply = client.post("/runs", json=brief | {"words": words})
            return str(reply.raise_for_status().json()["run_id"])

        create(100)  # Loads the provider's library.
        while rig.count(UNFINISHED):
            time.sleep(0.2)
        cpu, started = cpu_seconds(server), time.monotonic()
        with ThreadPoolExecutor(20) as clients:
            ids = list(clients.map(create, [asked.words] * asked.runs))
        reads, in_flight, memory = [], 0, 0
        while rig.count(UNFINISHED):
            in_flight = max(in_flight, rig.count("runs where status = 'running'"))
            memory = max(memory, server.memory_info().rss)
            for run_id in random.choices(ids, k=5):
                before = time.monotonic()
                client.get(f"/runs/{run_id}").raise_for_status()
                reads.append(1000 * (time.monotonic() - before))
                time.sleep(0.1)
        outcomes = "select coalesce(error ->> 'kind', status), count(*) from runs"
        report = {
            "outcomes": dict(rig.sql(f"{outcomes} where id = any(%s) group by 1", ids)),
            "most_in_flight": in_flight,
            "peak_memory_mb": round(memory / 1e6),
            "status_reads": len(reads),
            "status_read_p50_ms": round(statistics.median(reads), 1),
            "status_read_p95_ms": round(statistics.quantiles(reads, n=20)[-1], 1),
            "cpu_seconds_a_run": round((cpu_seconds(server) - cpu) / asked.runs, 2),
            "seconds": round(time.monotonic() - started),
            "load_average": round(os.getloadavg()[0], 1),
        }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
