import asyncio
import dataclasses
import threading

import pytest

from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.core.errors import BadInput
from langgraph_app.research import readers, uploads
from langgraph_app.research.settings import ResearchSettings
from langgraph_app.service import collections, runs, sources
from langgraph_app.service.wiring import Service
from langgraph_app.storage import documents
from langgraph_app.storage.database import run_async


async def test_a_retriever_does_not_exist_for_a_workspace_that_it_is_closed_to(
    service, operator, hive_brief
):
    wiki = {"kind": "langchain", "factory": "never:loaded"}
    named = {"wiki": wiki, "ours": wiki | {"workspaces": ["b"]}, "openalex": {"kind": "openalex"}}
    settings = service.settings.model_copy(update={"research": ResearchSettings(retrievers=named)})
    service = Service(settings, service.database)
    other = dataclasses.replace(operator, workspace="b")
    await runs.create(service, operator, hive_brief(search=["wiki"]))
    await runs.create(service, other, hive_brief(search=["ours"]))
    for name in ("wiki", "openalex", "nonesuch"):
        with pytest.raises(BadInput, match=f'no retriever named "{name}". Use ours or tavily,'):
            await runs.create(service, other, hive_brief(search=[name]))


def test_one_workspaces_threads_and_uploads_keep_no_other_waiting(monkeypatch):
    done = threading.Event()

    def parser(_, name, data):
        if name == "large.md":
            done.wait(30)
        return "{}", "{}"

    async def work_for(workspace, name, count):
        WORKSPACE.set(workspace)
        waiting = [asyncio.to_thread(parser, None, name, None) for _ in range(count)]
        await asyncio.gather(
            *waiting, *(collections._parse_in_child(name, b"a") for _ in range(count))
        )

    async def main():
        heavy = asyncio.create_task(work_for("a", "large.md", 40))
        await asyncio.sleep(0.2)
        try:
            await asyncio.wait_for(work_for("b", "small.md", 2), 10)
        finally:
            done.set()
            await heavy

    monkeypatch.setattr(uploads._Parser, "parse", parser)
    run_async(main())


async def test_a_few_runs_go_ahead_of_another_workspaces_long_queue(service, operator, hive_brief):
    for _ in range(12):
        await runs.create(service, operator, hive_brief(), for_workers=True)
    other = dataclasses.replace(operator, workspace="b")
    small = await runs.create(service, other, hive_brief(), for_workers=True)
    queue = await service.database.rows("table procrastinate_jobs order by priority desc, id")
    assert [job["args"]["run_id"] for job in queue].index(small.run_id) == 10


async def test_runs_that_begin_together_load_a_document_once(
    service, operator, hive_brief, monkeypatch
):
    await runs.create(service, operator, hive_brief())
    snapshot = (await service.database.row("select sources from runs"))["sources"]
    load, loaded = documents.load_readings, []
    monkeypatch.setattr(
        documents, "load_readings", lambda d, ids: loaded.extend(ids) or load(d, ids)
    )
    readers.forget()
    await asyncio.gather(*(sources.load_snapshot(service.database, snapshot) for _ in range(10)))
    assert len(loaded) == 1
