"""A whole service on loopback, for the benchmarks: Postgres, the simulator, the API and workers."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import httpx
import psutil
import psycopg

from langgraph_app.storage.embedded import EmbeddedPostgres


class Rig:
    def __init__(self, home: Path, url: str, stack: ExitStack) -> None:
        self.home, self.url, self._stack = home, url, stack
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("COPYDESK_", "OPENAI_"))}
        self.environment = kept | {"COPYDESK_HOME": str(home)}
        self._plain = stack.enter_context(httpx.Client(trust_env=False))
        self.log = home / "processes.log"

    def start(self, *arguments: str) -> "subprocess.Popen[str]":
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "langgraph_app", *arguments],
                cwd=self.home,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def first_line(self, process: "subprocess.Popen[str]") -> list[str]:
        assert process.stdout
        if not (words := process.stdout.readline().split()):
            sys.exit(self.log.read_text())
        return words

    def simulate(self, *options: str) -> None:
        settings = self.first_line(self.start("simulate", *options))
        self.environment |= dict(setting.split("=", 1) for setting in settings)

    def model_calls(self) -> int:
        totals = self.environment["OPENAI_BASE_URL"].replace("/v1", "/totals")
        return int(self._plain.get(totals).json()["calls"])

    def serve(self, *options: str) -> tuple[psutil.Process, httpx.Client]:
        (key,) = self.first_line(self.start("keys", "create", "--role", "admin"))
        server = self.start("serve", "--port", "0", *options)
        client = httpx.Client(
            base_url=f"{self.first_line(server)[2]}/v1",
            headers={"Authorization": f"Bearer {key}"},
            timeout=120,
            trust_env=False,
        )
        return psutil.Process(server.pid), self._stack.enter_context(client)

    def sql(self, query: str, *params: object) -> list[tuple[Any, ...]]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(query, params or None)
            return cursor.fetchall() if cursor.description else []

    def count(self, rows: str) -> int:
        return int(self.sql(f"select count(*) from {rows}")[0][0])

    def postmaster(self) -> psutil.Process:
        pid = (self.home / "postgres/data/postmaster.pid").read_text().split()[0]
        return psutil.Process(int(pid))


ONE_DRAFT = "[ceilings]\nsecond_draft_words = 0\n"


@contextmanager
def open_rig(settings: str = "", under: Path | None = None) -> Iterator[Rig]:
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=under)))
        (home / "copydesk.toml").write_text(settings)
        yield Rig(home, stack.enter_context(EmbeddedPostgres(home)).url(), stack)


def upload(client: httpx.Client, folder: Path) -> list[str]:
    files = sorted(folder.iterdir()) if folder.is_dir() else [folder]
    replies = (client.post("/uploads", files={"file": (f.name, f.read_bytes())}) for f in files)
    return [reply.raise_for_status().json()["source"] for reply in replies]


def cpu_seconds(process: psutil.Process) -> float:
    return float(sum(process.cpu_times()[:2]))
