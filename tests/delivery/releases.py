"""Puts published runs in the database, and releases them as a user would."""

import asyncio
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from dataclasses import dataclass

from langgraph_app.service import releasing
from langgraph_app.service.access import Caller
from langgraph_app.service.settings import settings_file
from langgraph_app.service.wiring import Service, open_service
from tests.delivery import samples

EDITOR = Caller(name="Editor", role="reviewer", workspace="default")


@dataclass
class Releaser:
    service: Service

    async def publish(self, run_id, parent=None, publication=None, workspace="default", **fields):
        # Without an outside address, a real blog has nobody to send a pingback to.
        made = publication or samples.harbour(
            run_id=run_id, references=samples.REFERENCES[:1], **fields
        )
        await self.service.database.execute(
            """with parent as (select * from runs where id = %(parent)s), run as (
                   insert into runs (id, workspace, pipeline, title, words, input, created_by,
                       parent_id, root_id, version, status, for_workers)
                   values (%(id)s, %(workspace)s, 'article', '', '', '{}', 'test', %(parent)s,
                       coalesce((select root_id from parent), %(id)s),
                       (select coalesce(max(version), 0) + 1 from runs
                        where root_id = (select root_id from parent)), 'published', false))
               insert into run_results values (%(id)s, '{}', %(made)s)""",
            {
                "id": run_id,
                "parent": parent,
                "workspace": workspace,
                "made": made.model_dump_json(),
            },
        )
        return made

    async def release(self, run_id="first", **options):
        return await releasing.release(self.service, EDITOR, run_id, "site", **options)

    async def held(self):
        return await releasing.held(self.service, EDITOR, "first")

    async def statuses(self, run_id="first"):
        return [each.status for each in await releasing.releases(self.service, EDITOR, run_id)]


@asynccontextmanager
async def open_releaser(monkeypatch, kind, url, secret="", more=""):
    """A service with one target, `site`, and one published run, `first`."""
    monkeypatch.setenv("SITE_SECRET", secret)
    monkeypatch.setattr("langgraph_app.delivery.release.client.PAUSES", (0, 0))
    settle = "" if "settle" in more else "settle = 0"
    settings_file().write_text(
        "[service]\nlease_seconds = 1\n"
        f"[targets.site]\nkind = '{kind}'\nurl = '{url}'\nsecret_env = 'SITE_SECRET'\n"
        f"{settle}\n{more}\n"
    )
    async with open_service(os.environ["COPYDESK_DATABASE_URL"]) as service:
        releaser = Releaser(service)
        await releaser.publish("first")
        yield releaser


def start_release(*arguments, before="pass"):
    """`copydesk release` in its own process, after the Python statement `before`."""
    program = f"{before}\nfrom langgraph_app.cli.main import main\nmain()"
    command = [sys.executable, "-c", program, "release", *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ, text=True, **pipes)


async def kill_when_held(relay, run_id="first"):
    with start_release(run_id, "--to", "site") as process:
        held = await asyncio.to_thread(relay.held.wait, 60)
        process.kill()
        assert held, process.stderr.read()
    relay.let_go.set()
