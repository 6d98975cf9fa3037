"""The whole service behind a real PgBouncer in transaction mode."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from psycopg.conninfo import conninfo_to_dict

from langgraph_app.core.review import Decision
from langgraph_app.service import deleting, reviews, runs
from langgraph_app.service.wiring import open_service
from langgraph_app.service.worker import work


@pytest.fixture
def pooled_url(empty_database_url):
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed.")
    target = conninfo_to_dict(empty_database_url)
    owner = Path(target["host"]).stat().st_uid
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, owner, -1)
        Path(folder, "pgbouncer.ini").write_text(
            f"[databases]\npooled = host={target['host']} dbname={target['dbname']} user=copydesk\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n"
            # Wipes the session after every transaction, so nothing can work by luck.
            "server_reset_query = DISCARD ALL\nserver_reset_query_always = 1\n"
        )
        user = {"user": owner} if os.geteuid() == 0 else {}  # It refuses to run as root.
        with subprocess.Popen([program, "-q", "pgbouncer.ini"], cwd=folder, **user) as process:
            while process.poll() is None and not _listens(port):
                time.sleep(0.02)
            yield f"postgresql://copydesk@127.0.0.1:{port}/pooled"
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def test_migrating_working_and_reviewing(pooled_url, simulator, operator, hive_brief):
    async def migrate():
        async with open_service(pooled_url):
            pass

    async def settled(run):
        async for _ in runs.events(service, operator, run.run_id):
            pass
        return await runs.get(service, operator, run.run_id)

    async def publish():
        brief = hive_brief(tier="premium")
        run = await settled(await runs.create(service, operator, brief, for_workers=True))
        yes = Decision(action="approve", text_sha256=run.review.text_sha256, reviewer="Ada")
        run = await reviews.decide(service, operator, run.run_id, 1, yes, for_workers=True)
        return (await settled(run)).status

    await asyncio.gather(migrate(), migrate(), migrate())
    async with asyncio.timeout(120), open_service(pooled_url) as service:
        worker = asyncio.create_task(work(service))
        assert await asyncio.gather(*(publish() for _ in range(5))) == ["published"] * 5
        assert await deleting.prune(service, days=0) == 5
        worker.cancel()
        await asyncio.gather(worker, return_exceptions=True)
