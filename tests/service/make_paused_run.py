"""Stores a run that waits for review, as the fixture that every later version must resume.

    python -m tests.service.make_paused_run NUMBER

Add the next number whenever the state, a node's name or a table changes. Never replace a file: it
stands for runs that users already have. Its source is invented, and its model is the simulator.
"""

import asyncio
import gzip
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from langgraph_app.article.brief import Brief
from langgraph_app.service import executor, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import open_service
from langgraph_app.storage import embedded
from langgraph_app.testing.simulator import Simulator
from tests.fixtures.serving import HIVE_NOTES

FOLDER = Path(__file__).parent / "paused_runs"


async def pause(url):
    caller = Caller("Ada", "admin", local=True)
    brief = Brief(topic="Rooftop beekeeping", tier="premium", words=150, sources=["hives.md"])
    async with open_service(url) as service:
        await runs.create(service, caller, brief, run_id="paused")
        assert (await executor.finish(service, caller, "paused")).status == "awaiting_review"


def main(number):
    with tempfile.TemporaryDirectory() as home, Simulator().running() as simulator:
        os.chdir(home)
        Path("hives.md").write_text(HIVE_NOTES)
        os.environ.update(
            COPYDESK_HOME=home, COPYDESK_MODEL="openai:simulated", OPENAI_BASE_URL=simulator.url
        )
        with embedded.EmbeddedPostgres(Path(home)) as server:
            asyncio.run(pause(url := server.url()))
            dump = [embedded._binaries() / "pg_dump", "--inserts", "--no-owner", url]
            sql = subprocess.run(dump, capture_output=True, check=True).stdout
    sql = re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", sql)  # Those lines are for psql alone.
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / f"{number}.sql.gz").open("xb") as file:
        file.write(gzip.compress(sql, mtime=0))


if __name__ == "__main__":
    main(int(sys.argv[1]))
