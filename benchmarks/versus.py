"""Copydesk, gpt-researcher and a model alone, against one simulator: `make bench`.

Simulated latency shows the shape of a pipeline, and says nothing of its prose.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from urllib.request import urlopen

from benchmarks.versus_recorded import BRIEF, model_alone
from benchmarks.versus_server import TOPIC
from langgraph_app.article.brief import Brief
from langgraph_app.core.budget import Ceilings
from langgraph_app.service import executor, results, runs, worker
from langgraph_app.service.access import operator
from langgraph_app.service.wiring import Service, open_service
from langgraph_app.storage.embedded import EmbeddedPostgres

STAGES = ("planner", "writer", "editor", "quality_gate")
MEASURES = {
    "wall": "Wall time, s",
    **{stage: f"  of it, {stage}" for stage in STAGES},
    "first_text": "First draft text, s",
    "tokens": "Tokens in and out",
    "calls": "Chat calls",
    "cpu": "CPU, s",
    "words": "Words",
}


@contextmanager
def simulator():
    command = [sys.executable, "-m", "benchmarks.versus_server"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip().removesuffix("/v1")
        finally:
            server.kill()


def spent(url, before=None):
    with urlopen(f"{url}/totals") as reply:
        totals = json.load(reply)
    now = {"calls": totals["calls"], "tokens": totals["input_tokens"] + totals["output_tokens"]}
    return {name: count - (before or {}).get(name, 0) for name, count in now.items()}


async def write(service, url, brief):
    """As a worker does it: with Postgres, checkpoints, events and every check."""
    caller, before, texts = operator(), spent(url), []

    seconds = Counter()

    def watch(event):
        if event.kind == "stage_finished":
            seconds[event.stage] += event.record.seconds
        if event.kind == "draft_text":
            texts.append(time.perf_counter())

    started, cpu = time.perf_counter(), time.process_time()
    run = await runs.create(service, caller, brief)
    run = await executor.finish(service, caller, run.run_id, watch)
    wall, cpu = time.perf_counter() - started, time.process_time() - cpu
    if run.status != "published":
        sys.exit(f"The run did not publish: {run.error}")
    record = (await results.publication(service, caller, run.run_id)).record
    taken = {"wall": wall, "first_text": texts[0] - started, "cpu": cpu, "words": record.words}
    return taken | spent(url, before) | {stage: seconds[stage] for stage in STAGES}


async def copydesk(database, url, repeats, scaling):
    def article(words, repeat):
        # A new query brings new pages, so that no run finds its sources already parsed.
        return Brief(
            topic=TOPIC + "." * repeat + "?" * (words // 1000), words=words, search=["web"]
        )

    async with open_service(database) as service:
        worker.prepare(service)
        await write(service, url, article(200, 0))
        usual = [await write(service, url, article(1500, n)) for n in range(repeats)]
        settings = service.settings.model_copy(update={"ceilings": Ceilings(second_draft_words=0)})
        hurried = Service(settings, service.database)
        once = [await write(hurried, url, article(1500, repeats + n)) for n in range(repeats)]
        recorded = [await write(service, url, BRIEF) for _ in range(repeats)]
        briefs = {
            "Quick social post": Brief(topic=TOPIC, tier="quick", template="social-post"),
            "6,000 words": article(6000, 0).model_copy(update={"keywords": ("costs",)}),
            "15,000 words": article(15_000, 0).model_copy(update={"keywords": ("a", "b", "c")}),
        }
        for name, brief in briefs.items() if scaling else ():
            taken = await write(service, url, brief)
            print(f"{name}: " + ", ".join(f"{key} {taken[key]:.6g}" for key in MEASURES))
    return {"Simulated": usual, "One draft": once, "Recorded": recorded}


def peer(python, url, repeats):
    environment = {
        **os.environ,
        "OPENAI_API_BASE": f"{url}/v1",
        "RETRIEVER": "custom",
        "RETRIEVER_ENDPOINT": f"{url}/retrieve",
        "TOTAL_WORDS": "1500",
        "LANGSMITH_TRACING": "false",
        "ANONYMIZED_TELEMETRY": "False",
        "DO_NOT_TRACK": "1",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    before, script = spent(url), Path(__file__).with_name("versus_peer.py")
    command = [Path(python).absolute(), script, TOPIC, str(repeats)]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    each = {name: count / repeats for name, count in spent(url, before).items()}
    return [json.loads(line) | each for line in done.stdout.splitlines()[-repeats:]]


def alone(url):
    before = spent(url)
    return [model_alone() | spent(url, before)]


def report(sides):
    """Copydesk with the simulator's replies, with no second draft, with recorded ones; others."""
    print(f"{'Median':22}" + "".join(f"{name:>16}" for name in sides))
    for key, label in MEASURES.items():
        figures = ([run[key] for run in side if key in run] for side in sides.values())
        cells = (f"{statistics.median(own):16.1f}" if own else " " * 16 for own in figures)
        print(f"{label:22}" + "".join(cells))
    print("Simulated latency shows the shape of a pipeline, not its prose.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="the Python of an environment that has gpt-researcher")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-scaling", action="store_true", help="only the 1,500-word jobs")
    options = parser.parse_args()
    with simulator() as url, tempfile.TemporaryDirectory() as home:
        settings = f'[research.retrievers.web]\nkind = "tavily"\nurl = "{url}"\n'
        Path(home, "copydesk.toml").write_text(settings)
        os.environ.update(
            COPYDESK_HOME=home,
            COPYDESK_MODEL="openai:gpt-4o",
            OPENAI_BASE_URL=f"{url}/v1",
            OPENAI_API_KEY="simulated",
            TAVILY_API_KEY="simulated",
        )
        direct = alone(url)
        with EmbeddedPostgres(Path(home)) as postgres:
            ours = asyncio.run(
                copydesk(postgres.url(), url, options.repeats, not options.no_scaling)
            )
        theirs = (
            {"gpt-researcher": peer(options.peer, url, options.repeats)} if options.peer else {}
        )
        report({**ours, "Model alone": direct, **theirs})


if __name__ == "__main__":
    main()
