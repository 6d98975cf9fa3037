"""How soon `serve` is ready again after a full disk, and after Postgres dies with its supervisor.

    python benchmarks/recovery.py SOURCES TOPIC --disk FOLDER

FOLDER must be on a small disk of its own, such as a tmpfs of 150 MB: this fills it.
"""

import argparse
import shutil
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx
from load_rig import ONE_DRAFT, Rig, open_rig, upload

LARGEST_DISK = 500_000_000


def fill(rig: Rig, seconds: float, ready: Callable[[], httpx.Response]) -> None:
    filler = rig.home / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while file.write(bytes(65_536)):
            pass
    time.sleep(seconds / 2)
    rig.postmaster().kill()  # As when it cannot write its log. It then cannot start either.
    time.sleep(seconds / 2)
    print(f"  /ready says: {ready().text}")
    filler.unlink()


def kill(rig: Rig, seconds: float, ready: Callable[[], httpx.Response]) -> None:
    server = rig.postmaster()
    for process in (server.parent(), server):
        process.kill()
    time.sleep(0.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("topic")
    parser.add_argument("--disk", type=Path, required=True)
    parser.add_argument("--runs", type=int, default=6)
    parser.add_argument("--seconds", type=float, default=70, help="how long the disk stays full")
    given = parser.parse_args()
    if shutil.disk_usage(given.disk).total > LARGEST_DISK:
        sys.exit(f"{given.disk} is on a disk of over 500 MB, which is not one to fill.")
    with open_rig(ONE_DRAFT, under=given.disk) as rig:
        rig.simulate("--latency")
        _, client = rig.serve()
        brief = {"topic": given.topic, "words": 150, "sources": upload(client, given.sources)}

        def ready() -> httpx.Response:
            return client.get(client.base_url.copy_with(path="/ready"))

        for outage in (kill, fill):
            print(outage.__name__)
            ids = [client.post("/runs", json=brief).json()["run_id"] for _ in range(given.runs)]
            time.sleep(5)
            outage(rig, given.seconds, ready)
            began = time.monotonic()
            while ready().is_error:
                time.sleep(0.1)
            print(f"  ready after {time.monotonic() - began:.1f} s")
            streams = [client.get(f"/runs/{run}/events").text for run in ids]
            ended = Counter(client.get(f"/runs/{run}").json()["status"] for run in ids)
            stages = {
                (s.count("event: stage_started"), s.count("event: stage_finished")) for s in streams
            }
            print(f"  {dict(ended)}; stages started and finished: {stages}")
            print(f"  model calls so far: {rig.model_calls()}")


if __name__ == "__main__":
    main()
