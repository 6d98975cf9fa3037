"""A batch against the simulator, under each of the rules by which providers hold a client back.

python -m benchmarks.providers SOURCES TOPIC [--rows 40] [--model anthropic:claude-sonnet-5-5]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from langgraph_app.testing.simulator import Latency, Limits, Simulator
from tests.fixtures.simulator import provider_environment


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("topic")
    parser.add_argument("--rows", type=int, default=40)
    parser.add_argument("--model", default="anthropic:claude-sonnet-5-5")
    given = parser.parse_args()
    limits = Limits(thinking_tokens=8000, new_schemas=20, requests=50, one_at_a_time=True)
    simulator = Simulator(latency=Latency(first_token=0.1), limits=limits)
    with simulator.running(), tempfile.TemporaryDirectory() as home:
        with Path(home, "plan.csv").open("w", newline="") as sheet:
            rows = [(given.topic, 200 + 5 * n, given.sources.absolute()) for n in range(given.rows)]
            csv.writer(sheet).writerows([("topic", "words", "sources"), *rows])
        environment = {k: v for k, v in os.environ.items() if not k.startswith("COPYDESK_")}
        environment |= provider_environment(simulator.url)
        began = time.monotonic()
        done = subprocess.run(
            [sys.executable, "-m", "langgraph_app", "batch", "plan.csv", "--json"],
            cwd=home,
            env=environment | {"COPYDESK_HOME": home, "COPYDESK_MODEL": given.model},
            capture_output=True,
        )
    outcome = json.loads(done.stdout)
    print(f"{outcome.get('counts', outcome)} in {time.monotonic() - began:.0f} s")
    print(f"Problems: {Counter(row['problem'] for row in outcome['rows'] if row['problem'])}")
    print(f"Answered: {Counter(question.task for question in simulator.script.asked)}")
    print(f"Refused: {limits.refused}. Schemas: {len(limits.schemas)}.")
    counted = sum(row["cost"]["output_tokens"] for row in outcome["rows"])
    print(f"Output tokens: {simulator.totals['output_tokens']} served, {counted} on record")


if __name__ == "__main__":
    main()
