"""How long the desk takes to answer, with a long article and a large library.

    python -m benchmarks.desk [WORDS [RUNS]]    # 15,000 and 10,000 unless given

The article is the simulator's, from a generated source. The library's runs are copies of its row.
"""

import asyncio
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import httpx
import lxml.html

from langgraph_app.article.brief import Brief
from langgraph_app.service import executor, reviews, runs, worker
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import open_service
from langgraph_app.storage.embedded import EmbeddedPostgres
from langgraph_app.testing.question import filler
from langgraph_app.testing.simulator import Simulator
from langgraph_app.web.app import sign_in_link
from tests.web.rig import DESKTOP, chromium, serving

EDITOR = Caller("benchmark", "admin", local=True)
REQUESTS = 10


def write_source(path, words):
    rng = random.Random(7)
    parts = [
        f"## Depot {n}\n\nDepot {n} runs {rng.randint(5, 90)} delivery vans. "
        + " ".join(filler(rng, 18) for _ in range(6))
        for n in range(words // 50)
    ]
    path.write_text("# Delivery vans at our depots\n\n" + "\n\n".join(parts))
    return str(path)


async def awaiting_review(service, run_id):
    run = await executor.finish(service, EDITOR, run_id)
    if not run.review:
        sys.exit(f"The run is {run.status}: {run.error}")
    return run


async def decide(service, run, **said):
    decision = reviews.decision_of(EDITOR, text_sha256=run.review.text_sha256, **said)
    await reviews.decide(service, EDITOR, run.run_id, run.review.number, decision)
    return await executor.finish(service, EDITOR, run.run_id)


async def fill_library(service, count):
    await service.database.execute(
        """
        insert into runs (id, root_id, workspace, pipeline, title, words, input, created_by, status,
                          route, cost, seconds, for_workers)
        select 'r' || n, 'r' || n, workspace, pipeline, 'Delivery vans at depot' || n,
               array_to_tsvector(array['delivery', 'vans', 'depot' || n]), input, created_by,
               'published', route, cost, seconds, false
        from runs, generate_series(1, %s) as n
        """,
        [count],
    )


async def measure(client, name, path):
    times, cpu = [], []
    for _ in range(REQUESTS):
        started, used = time.perf_counter(), time.process_time()
        answer = (await client.get(path)).raise_for_status()
        times.append(1000 * (time.perf_counter() - started))
        cpu.append(1000 * (time.process_time() - used))
    print(
        f"{name:40} median {statistics.median(times):4.0f} ms, slowest {max(times):4.0f} ms, "
        f"CPU {statistics.median(cpu):4.0f} ms, most {max(cpu):4.0f} ms, "
        f"{len(answer.content) / 1000:4.0f} kB"
    )


async def measure_browser(link, address):
    """The CPU time of Chromium's main thread, to open a review and to step through its claims."""
    async with chromium() as browser:
        page = await browser.new_page(viewport=DESKTOP)
        await page.goto(link)
        session = await page.context.new_cdp_session(page)
        await session.send("Performance.enable", {"timeDomain": "threadTicks"})

        async def used():
            await page.evaluate("new Promise(r => requestAnimationFrame(() => setTimeout(r)))")
            metrics = (await session.send("Performance.getMetrics"))["metrics"]
            return next(1000 * m["value"] for m in metrics if m["name"] == "TaskDuration")

        await page.goto(address)
        opened = await used()
        for _ in range(REQUESTS):
            await page.keyboard.press("j")
            stepped = await used()
    step = (stepped - opened) / REQUESTS
    print(f"{'  in Chromium':40} CPU {opened:.0f} ms to open, {step:.0f} ms to the next claim")


async def send_edit(client, service, run):
    """Adds one sentence through the editor's form, once."""
    address = f"/runs/{run.run_id}/edit"
    page = lxml.html.fromstring((await client.get(address)).text)
    fields = dict(page.get_element_by_id("manuscript").form_values())
    fields[page.get_element_by_id("body").name] += "\n\nAsk your drivers before you decide."
    started, used = time.perf_counter(), time.process_time()
    assert (await client.post(address, data=fields)).status_code == 303
    sent = time.perf_counter()
    await awaiting_review(service, run.run_id)
    print(
        f"{'  an edit of one sentence':40} taken in {sent - started:.2f} s, checked after "
        f"{time.perf_counter() - started:.2f} s, CPU {time.process_time() - used:.2f} s"
    )


async def main(database_url, source, words, count):
    async with open_service(database_url) as service, serving(service, worker=False) as url:
        worker.prepare(service)  # As `copydesk serve` does.
        brief = Brief(topic="Delivery vans", tier="premium", words=words, sources=[source])
        run = await awaiting_review(service, (await runs.create(service, EDITOR, brief)).run_id)
        written = (await reviews.waiting(service, EDITOR, run.run_id)).request.report.words
        await fill_library(service, count)
        async with httpx.AsyncClient(base_url=f"{url}/desk", timeout=60) as client:
            await client.get(await sign_in_link(service, EDITOR, url))
            await measure(client, f"Library of {count:,} runs", "/")
            await measure(client, "  a search that all match", "/?search=delivery")
            await measure(client, "  a search that one matches", f"/?search=depot{count - 1}")
            await measure(client, "  its last page", "/?before=40")
            await measure(client, "Stages", "/stages")
            await measure(client, "New", "/new")
            page = f"/runs/{run.run_id}"
            await measure(client, f"Review of {written:,} words", page)
            run = await decide(service, run, action="reject", notes="Write it all again.")
            await measure(client, "  round 2, every section written again", page)
            await measure_browser(await sign_in_link(service, EDITOR, url), f"{url}/desk{page}")
            await measure(client, "  its editor", f"{page}/edit")
            await send_edit(client, service, run)
            await decide(service, await runs.get(service, EDITOR, run.run_id), action="approve")
            await measure(client, "Published", page)
            await measure(client, "  its editor", f"{page}/edit")
            await measure(client, "  its record", f"{page}/record")
            await measure(client, "  compared with itself", f"{page}/compare")


if __name__ == "__main__":
    given = [int(argument) for argument in sys.argv[1:]]
    words, count = given + [15_000, 10_000][len(given) :]
    with tempfile.TemporaryDirectory() as home, Simulator().running() as simulator:
        os.environ.update(
            COPYDESK_HOME=home, COPYDESK_MODEL="openai:simulated", OPENAI_BASE_URL=simulator.url
        )
        with EmbeddedPostgres(Path(home)) as postgres:
            source = write_source(Path(home, "depots.md"), words)
            asyncio.run(main(postgres.url(), source, words, count))
