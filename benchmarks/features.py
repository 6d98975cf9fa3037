"""CPU seconds of each feature through the CLI, the API and Python, small and at ten times usual.

python -m benchmarks.features [--only write,check] [--size small]

The model is the simulator, whose own CPU is left out. Postgres and parser processes are counted.
A command's figure includes starting Python. The server and Python have made one run beforehand.
"""

import argparse
import asyncio
import os
import random
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.load_rig import Rig, open_rig, upload
from langgraph_app import Brief, get_compiled_graph, load_catalog
from langgraph_app.briefs.sheets import read_sheet
from langgraph_app.service import (
    backups,
    batches,
    checking,
    collections,
    executor,
    results,
    runs,
    versions,
)
from langgraph_app.service.access import operator
from langgraph_app.service.wiring import open_service

FEATURES = ("write", "revise", "export", "check", "batch", "collections_add", "runs_list", "backup")
TOPIC, CHANGE = "What the depots learned from electric vans", "Make the opening plainer."
SETTINGS = "[service]\nwrites_per_minute = 100000\n"
COPY_A_RUN = """
    insert into runs (id, root_id, workspace, pipeline, title, words, input, created_by, status,
                      for_workers)
    select name, name, workspace, pipeline, title, words, input, created_by, status, false
    from (select * from runs limit 1) one,
         (select md5(random()::text) as name from generate_series(1, %s)) names
"""


@dataclass(frozen=True)
class Size:
    words: int
    sources: int
    """Files of about 1,000 words, for an article and for a check."""
    rows: int
    files: int
    """For a collection."""
    runs: int


SIZES = {"small": Size(300, 1, 2, 2, 10), "large": Size(15_000, 50, 50, 200, 10_000)}


def sentences(draw: random.Random, count: int) -> str:
    places = "Alder Birch Cedar Dunmore Elm Fenwick Garth Hollin Ives Juniper".split()
    acts = "charged leased repaired inspected retired dispatched cleaned insured".split()
    when = "January March May July September November".split()
    return " ".join(
        f"The {draw.choice(places)} depot {draw.choice(acts)} {draw.randrange(11, 9999)} electric "
        f"vans in {draw.choice(when)} {draw.randrange(1990, 2025)}, and learned from it."
        for _ in range(count)
    )


def write_sources(folder: Path, count: int) -> Path:
    """Each folder's text is its own, so that no way in gains from another's parsing."""
    draw = random.Random(str(folder.parts[-2:]))
    folder.mkdir(parents=True)
    for number in range(count):
        parts = (f"## Part {n}\n\n{sentences(draw, 6)}" for n in range(12))
        (folder / f"{number}.md").write_text(f"# Depot report {number}\n\n" + "\n\n".join(parts))
    return folder


class Way:
    """One way in, at one size. Each feature is a method, and later ones use `write`'s run."""

    def __init__(self, rig: Rig, size: Size, folder: Path) -> None:
        self.rig, self.size, self.folder, self.run_id = rig, size, folder, folder.name
        self.sources = write_sources(folder / "sources", size.sources)
        self.to_check = write_sources(folder / "checked", size.sources)
        self.to_collect = write_sources(folder / "collected", size.files)
        self.shared = write_sources(folder / "shared", 1)
        self.draft, self.sheet = folder / "draft.md", folder / f"{folder.name}.csv"
        text = "\n\n".join(file.read_text() for file in sorted(self.to_check.iterdir()))
        lines = [line for line in text.splitlines() if line.startswith("The")]
        self.draft.write_text("# Vans\n\n" + "\n\n".join(lines[: size.words // 84]))
        self.topics = [f"{TOPIC}, part {row}" for row in range(size.rows)]
        rows = (f'"{topic}",300,{self.shared}' for topic in self.topics)
        self.sheet.write_text("\n".join(["topic,words,sources", *rows]))


class Cli(Way):
    def run(self, *arguments: object) -> None:
        process = self.rig.start(*map(str, arguments))
        process.communicate()
        if process.returncode:
            raise SystemExit(self.rig.log.read_text())

    def write(self):
        words, run_id = self.size.words, self.run_id
        self.run("write", TOPIC, "--source", self.sources, "--words", words, "--run-id", run_id)

    def revise(self):
        self.run("revise", self.run_id, CHANGE, "--section", 1)

    def export(self):
        self.run("export", self.run_id, "--format", "docx", "--out", self.folder / "out")

    def check(self):
        self.run("check", self.draft, "--source", self.to_check, "--figures-only")

    def batch(self):
        self.run("batch", self.sheet)

    def collections_add(self):
        self.run("collections", "add", self.run_id, self.to_collect)

    def runs_list(self):
        self.run("runs", "--limit", 200)

    def backup(self):
        self.run("backup", self.folder / "backup.zip")


class Api(Way):
    client = None

    def start(self, path: str, **body: object) -> str:
        return self.client.post(path, json=body).raise_for_status().json()["run_id"]

    def wait(self, run_id: str) -> None:
        self.client.get(f"/runs/{run_id}/events").raise_for_status()
        if (run := self.client.get(f"/runs/{run_id}").json())["status"] != "published":
            raise SystemExit(run)

    def write(self):
        sources = upload(self.client, self.sources)
        self.run_id = self.start("/runs", topic=TOPIC, words=self.size.words, sources=sources)
        self.wait(self.run_id)

    def revise(self):
        self.wait(self.start(f"/runs/{self.run_id}/revisions", instruction=CHANGE, section=1))

    def export(self):
        self.client.get(f"/runs/{self.run_id}/export?format=docx").raise_for_status()

    def check(self):
        files = [("sources", (file.name, file.read_bytes())) for file in self.to_check.iterdir()]
        files.append(("draft", (self.draft.name, self.draft.read_bytes())))
        self.client.post("/check?figures_only=true", files=files).raise_for_status()

    def batch(self):
        sources = upload(self.client, self.shared)
        for run_id in [
            self.start("/runs", topic=t, words=300, sources=sources) for t in self.topics
        ]:
            self.wait(run_id)

    def collections_add(self):
        for file in self.to_collect.iterdir():
            sent = {"file": (file.name, file.read_bytes())}
            self.client.post(
                f"/collections/{self.folder.name}/files", files=sent
            ).raise_for_status()

    def runs_list(self):
        self.client.get("/runs?limit=200").raise_for_status()


class Python(Way):
    """`write` and `check` use the public functions, and the rest the service's use cases."""

    wait = service = caller = None

    def call(self, use_case: Callable, *arguments: object, **options: object):
        return self.wait(use_case(self.service, self.caller, *arguments, **options))

    def brief(self) -> Brief:
        return Brief(topic=TOPIC, words=self.size.words, sources=(str(self.sources),))

    def write(self):
        self.wait(get_compiled_graph().ainvoke({"brief": self.brief()}))

    def store_a_run(self):
        self.call(runs.create, self.brief(), run_id=self.run_id)
        self.call(executor.finish, self.run_id)

    def revise(self):
        run = self.call(versions.revise, self.run_id, 1, CHANGE)
        if (run := self.call(executor.finish, run.run_id)).status != "published":
            raise SystemExit(run)

    def export(self):
        self.call(results.files, self.run_id, ["docx"])

    def check(self):
        sources = checking.sources_on_disk([str(self.to_check)], self.service.research)
        options = checking.CheckOptions(figures_only=True)
        checking.check_draft("draft.md", self.draft.read_bytes(), sources, load_catalog(), options)

    def batch(self):
        batch, rows = batches.Batch(name=self.run_id, rows=read_sheet(self.sheet).rows), []
        self.call(batches.write_batch, batch, lambda *_: None, rows.append)
        if failed := [row for row in rows if row.status != "published"]:
            raise SystemExit(failed[0])

    def collections_add(self):
        self.call(collections.add_paths, self.run_id, [str(self.to_collect)])

    def runs_list(self):
        self.call(runs.list_runs, limit=200)

    def backup(self):
        self.wait(backups.back_up(self.service.database, self.folder / "backup.zip"))


def cpu_of(*roots: psutil.Process) -> float:
    """With their descendants, living or ended."""
    seconds = 0.0
    for root in roots:
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                seconds += sum(process.cpu_times()[:4])
    return seconds


def measure(rig: Rig, features: list[str], sizes: list[str]) -> None:
    server, Api.client = rig.serve()
    meters = {
        Cli: lambda: sum(os.times()[2:4]) + cpu_of(rig.postmaster()),
        Api: lambda: cpu_of(server, rig.postmaster()),
        Python: lambda: time.process_time() + cpu_of(rig.postmaster()),
    }
    for kind in (Api, Python):
        kind(rig, SIZES["small"], rig.home / f"warm-{kind.__name__}").write()
    for name in sizes:
        ways = [kind(rig, SIZES[name], rig.home / f"{name}-{kind.__name__}") for kind in meters]
        print(f"\n{name:<18}{'CLI':>8}{'API':>8}{'Python':>8}   {SIZES[name]}")
        for feature in features:
            if feature == "runs_list":
                rig.sql(COPY_A_RUN, SIZES[name].runs)
            cells = []
            for way in ways:
                if not hasattr(way, feature):
                    cells.append("-")
                    continue
                before = meters[type(way)]()
                getattr(way, feature)()
                cells.append(f"{meters[type(way)]() - before:.2f}")
            print(f"{feature:<18}" + "".join(f"{cell:>8}" for cell in cells), flush=True)
            if feature == "write" and {"revise", "export"} & {*features}:
                ways[-1].store_a_run()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", type=lambda text: text.split(","), default=FEATURES)
    parser.add_argument("--size", choices=SIZES, action="append")
    asked = parser.parse_args()
    wanted = {*asked.only, *(["write"] if {"revise", "export"} & {*asked.only} else [])}
    with open_rig(SETTINGS) as rig, asyncio.Runner() as runner:
        rig.simulate()
        os.environ.clear()
        os.environ.update(rig.environment)
        stack = AsyncExitStack()
        Python.wait, Python.caller = runner.run, operator()
        Python.service = runner.run(stack.enter_async_context(open_service(rig.url)))
        runner.run(Python.service.database.check(seconds=30))  # Connect before the loop idles.
        try:
            measure(rig, [f for f in FEATURES if f in wanted], asked.size or [*SIZES])
        finally:
            runner.run(stack.aclose())


if __name__ == "__main__":
    main()
