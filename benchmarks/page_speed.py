"""Times `copydesk page`, from a cold command to its files, at a hosted model's latency.

Usage: python benchmarks/page_speed.py [--runs 3]
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from langgraph_app.testing.simulator import HOSTED, Simulator

DESCRIPTION = Path(__file__).parent / "page_descriptions" / "bakery.txt"


def timed(folder: Path, simulator: Simulator, *options: str) -> float:
    command = [sys.executable, "-m", "langgraph_app", "page", str(DESCRIPTION), *options]
    settings = {"OPENAI_BASE_URL": simulator.url, "COPYDESK_MODEL": "openai:simulated"}
    environment = os.environ | settings | {"COPYDESK_HOME": str(folder / "home")}
    started = time.monotonic()
    subprocess.run(
        [*command, "--out", str(folder)], env=environment, capture_output=True, check=True
    )
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    with tempfile.TemporaryDirectory() as name, Simulator(latency=HOSTED).running() as simulator:
        folder = Path(name)
        print(f"first run, which makes the database: {timed(folder, simulator):.1f} s")
        for options in ((), ("--custom", "A list of what we bake")):
            seconds = statistics.median(timed(folder, simulator, *options) for _ in range(runs))
            sections = len(json.loads((folder / "page.json").read_bytes())["sections"])
            record = json.loads((folder / "assurance.json").read_bytes())
            print(
                f"{sections} sections: {seconds:.1f} s, {record['seconds']:.1f} s of it in stages; "
                f"{record['cost']['calls']} calls, {record['cost']['output_tokens']} output tokens"
            )


if __name__ == "__main__":
    main()
