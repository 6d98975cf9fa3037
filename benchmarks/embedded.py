"""Writes articles with the embedded model through the command, one after another, and times them.

python -m benchmarks.embedded SOURCES OUT "A topic" "Another topic"

Read what it leaves in OUT: that a text was published does not make it good.
"""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path


def write(topic, sources, out):
    command = [sys.executable, "-m", "langgraph_app", "write", topic, "--source", sources]
    environment = {k: v for k, v in os.environ.items() if not k.startswith("COPYDESK_MODEL")}
    started = time.perf_counter()
    done = subprocess.run(
        [*command, "--words", "400", "--out", out, "--json"],
        env=environment,
        capture_output=True,
        check=False,
    )
    seconds, run = time.perf_counter() - started, json.loads(done.stdout)
    error = run["error"]["message"] if run["error"] else ""
    print(f"{seconds:4.0f} s  {run['status']:10} {run['run_id']}  {topic}  {error}", flush=True)
    return seconds, run["status"] == "published"


if __name__ == "__main__":
    sources, out, *topics = sys.argv[1:]
    runs = [write(topic, sources, Path(out, str(n))) for n, topic in enumerate(topics, 1)]
    times = [seconds for seconds, _ in runs]
    print(
        f"{sum(published for _, published in runs)} of {len(runs)} published. "
        f"Median {statistics.median(times):.0f} s, slowest {max(times):.0f} s."
    )
