"""Stores what a user of one version would have, for every later version to open.

    PYTHONPATH=CHECKOUT python tests/upgrade/make_fixture.py NAME

It runs the Copydesk in CHECKOUT, with that version's simulator as the model, and writes
`stored/NAME.tar.xz`: a dump of the database, the exports and a saved case. Add a fixture with each
release, and never remake one. The sources are invented.
"""

import asyncio
import os
import re
import runpy
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.types import Command

from langgraph_app import Brief, get_compiled_graph
from langgraph_app.core.review import Decision
from langgraph_app.service.page_wiring import get_page_graph
from langgraph_app.storage import embedded
from langgraph_app.testing.simulator import Simulator

HERE = Path(__file__).absolute().parent
NOTES = runpy.run_path(HERE.parent / "fixtures/serving.py")["HIVE_NOTES"]
TOPIC = "Rooftop beekeeping"
BAKERY = (
    "Crumb & Co is a bakery in Leeds. We bake sourdough, croissants and cakes. "
    "A loaf costs £4.50. Write to hello@crumb.example."
)


def copydesk(*arguments, exit_code=0):
    done = subprocess.run([sys.executable, "-m", "langgraph_app", *arguments], check=False)
    assert done.returncode == exit_code, arguments


def write(run_id, *options, exit_code=0):
    copydesk("write", TOPIC, "--words", "150", "--run-id", run_id, *options, exit_code=exit_code)


def use_the_command():
    source = ("--source", "hives.md")
    copydesk("collections", "add", "apiary", "hives.md")
    write("published", *source, "--format", "html")
    write("paused", *source, "--tier", "premium", exit_code=3)
    write("approved", "--collection", "apiary", "--tier", "premium", exit_code=3)
    copydesk("review", "approved", "--approve", "--reviewer", "Ada")
    copydesk("page", BAKERY, "--run-id", "page", "--out", "out/page")
    copydesk("replay", "published", "--save", "out/case.json")
    Path("copydesk.toml").write_text("[budgets.run]\ncalls = 1\n")
    write("failed", *source, exit_code=1)
    Path("copydesk.toml").unlink()


async def use_a_checkpointer_of_ones_own(url):
    async with AsyncPostgresSaver.from_conn_string(url) as saver:
        graph, config = get_compiled_graph(saver), {"configurable": {"thread_id": "own-article"}}
        brief = Brief(topic=TOPIC, tier="premium", words=150, sources=["hives.md"])
        shown = (await graph.ainvoke({"brief": brief}, config))["__interrupt__"][0].value
        # This one is refused, and stays among the pending writes that every resume reads.
        stale = Decision(action="approve", reviewer="Ada", text_sha256=shown["text_sha256"][::-1])
        assert "__interrupt__" in await graph.ainvoke(Command(resume=stale), config)
        await get_page_graph(saver).ainvoke(
            {"brief": {"description": BAKERY}},
            {"configurable": {"thread_id": "own-page"}},
            interrupt_before=["publisher"],
        )


def without_owner(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main(name):
    with (
        tempfile.TemporaryDirectory() as home,
        chdir(home),
        Simulator().running() as simulator,
        embedded.EmbeddedPostgres(Path(home)) as server,
    ):
        Path("hives.md").write_text(NOTES)
        os.environ.update(
            COPYDESK_HOME=home, COPYDESK_MODEL="openai:simulated", OPENAI_BASE_URL=simulator.url
        )
        url = server.url()
        use_the_command()
        asyncio.run(use_a_checkpointer_of_ones_own(url))
        dump = [embedded._binaries() / "pg_dump", "--inserts", "--no-owner", url]
        sql = subprocess.run(dump, capture_output=True, check=True).stdout
        # A run remembers its output folder. Made relative, it falls within the test's own.
        sql = sql.replace(f"{home}/".encode(), b"")
        # The lines that begin with a backslash are for psql alone.
        Path("database.sql").write_bytes(re.sub(rb"(?m)^\\(un)?restrict .*\n", b"", sql))
        with tarfile.open(HERE / "stored" / f"{name}.tar.xz", "x:xz") as archive:
            for path in ("database.sql", "hives.md", "out"):
                archive.add(path, filter=without_owner)


if __name__ == "__main__":
    main(sys.argv[1])
