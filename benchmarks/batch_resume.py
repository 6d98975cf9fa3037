"""Kills a batch half way with SIGKILL, finishes it, and counts the model calls.

Usage: python benchmarks/batch_resume.py [--rows 100] [--candidates 1]
"""

import argparse
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psycopg

from langgraph_app.storage.embedded import EmbeddedPostgres
from langgraph_app.testing.simulator import Latency, Simulator


def finished(command: list[str], simulator: Simulator) -> tuple[dict[str, Any], int, float]:
    """The batch's outcome, and the calls and seconds that this attempt took."""
    before, started = simulator.totals["calls"], time.monotonic()
    outcome = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return outcome, simulator.totals["calls"] - before, time.monotonic() - started


def kill_at(command: list[str], row: int) -> None:
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr or () if line.startswith(f"[{row}/"))
        time.sleep(0.5)  # Rows end in waves, and between two waves no call is in flight.
        process.kill()
    time.sleep(0.5)  # For requests and commits that were already on their way.


def calls_kept(url: str) -> int:
    query = """select (select count(*) from calls)
        + (select coalesce(sum(json_array_length(choice -> 'calls')), 0) from batch_choices)"""
    with psycopg.connect(url) as connection:
        return int(connection.execute(query).fetchall()[0][0])


def measure(folder: Path, url: str, simulator: Simulator, rows: int, candidates: int) -> None:
    sheet = folder / "plan.csv"
    sheet.write_text("topic\n" + "\n".join(f"Keeping bees in valley {n}" for n in range(rows)))
    command = [
        sys.executable,
        "-m",
        "langgraph_app",
        "batch",
        str(sheet),
        "--json",
        "--words",
        "400",
    ]
    command += ["--out", str(folder / "out"), "--candidates", str(candidates)]

    _, whole, seconds = finished([*command, "--name", "unbroken"], simulator)
    print(f"Unbroken: {whole} calls in {seconds:.1f} s")
    kept_before = calls_kept(url)
    kill_at(command, rows // 2)
    sent, kept = simulator.totals["calls"] - whole, calls_kept(url) - kept_before
    print(f"Killed after {rows // 2} rows: {kept} calls had ended, {sent - kept} were in flight")
    outcome, rest, _ = finished(command, simulator)
    print(f"Continued: {outcome['counts']}, {rest} calls")
    print(f"Ended calls made again: {kept + rest - whole}")
    _, again, seconds = finished(command, simulator)
    print(f"Once more: {again} calls in {seconds:.1f} s")
    if kept + rest != whole or again:
        sys.exit("Something was paid for twice.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100)
    parser.add_argument("--candidates", type=int, default=1)
    options = parser.parse_args()
    simulator = Simulator(latency=Latency(first_token=0.05))
    # Equal candidates would never reach the judge.
    titles = (" ".join(("Bees", *w)) for w in itertools.permutations(("in", "the", "open", "air")))
    endless = itertools.cycle(titles)
    simulator.script.on("seo", change=lambda reply: {**reply, "title": next(endless)})
    with (
        tempfile.TemporaryDirectory() as home,
        EmbeddedPostgres(Path(home)) as postgres,
        simulator.running(),
    ):
        for name in [name for name in os.environ if name.startswith(("COPYDESK_", "OPENAI_"))]:
            del os.environ[name]
        url = postgres.url()
        os.environ.update(
            COPYDESK_HOME=home,
            COPYDESK_DATABASE_URL=url,
            COPYDESK_MODEL="openai:simulated",
            OPENAI_BASE_URL=simulator.url,
        )
        measure(Path(home), url, simulator, options.rows, options.candidates)


if __name__ == "__main__":
    main()
