"""Indexes invented documents of 1,000 words into a fresh embedded Postgres, and searches them.

python benchmarks/research_scale.py [--documents 1000]
"""

import argparse
import asyncio
import itertools
import random
import resource
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Found
from langgraph_app.article.evidence import Research
from langgraph_app.research import readers, search
from langgraph_app.research.corpus import corpus_loader
from langgraph_app.service import collections
from langgraph_app.service.access import operator
from langgraph_app.service.settings import AppSettings
from langgraph_app.service.sources import load_snapshot, snapshot_sources
from langgraph_app.service.wiring import open_service
from langgraph_app.storage.embedded import EmbeddedPostgres

RANDOM = random.Random(1)
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
WORDS = ["".join(RANDOM.choices(SYLLABLES, k=RANDOM.randint(2, 4))) for _ in range(30_000)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count):
    return " ".join(RANDOM.choices(WORDS, cum_weights=ZIPF, k=count))


def document():
    def paragraph():
        return " ".join(f"{words(17).capitalize()}." for _ in range(4))

    sections = (
        f"## {words(3)}\n\n{paragraph()}\n\n{paragraph()}\n\n{paragraph()}" for _ in range(5)
    )
    return "\n\n".join([f"# {words(4)}", *sections])


async def timed(work):
    started = time.perf_counter()
    await work
    return time.perf_counter() - started


async def measure(url, folder):
    caller = operator()

    async def research(service):
        brief = Brief(topic=words(4), collections=("big",))
        snapshot = await snapshot_sources(service, caller, brief)
        corpus = await corpus_loader(
            brief, load=partial(load_snapshot, service.database, snapshot)
        ).open(Found(), Research())
        await corpus.rank([words(6) for _ in range(6)])

    async with open_service(url, AppSettings()) as service:
        for name in ("Index", "Index again, unchanged"):
            cpu = time.process_time()
            took = await timed(collections.add_paths(service, caller, "big", [folder]))
            print(f"{name}: {took:.1f} s ({time.process_time() - cpu:.1f} s of Python CPU)")
        # As in a process that did not do the indexing.
        readers.forget()
        search._postings.cache_clear()
        times = [
            await timed(collections.search(service, caller, "big", words(5))) for _ in range(40)
        ]
        median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"Search: median {median * 1000:.0f} ms, 95th percentile {p95 * 1000:.0f} ms")
        times = [await timed(research(service)) for _ in range(5)]
        print(f"All of one run's research: median {statistics.median(times) * 1000:.0f} ms")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=1000)
    count = parser.parse_args().documents
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        for number in range(count):
            Path(folder, f"{number}.md").write_text(document())
        with EmbeddedPostgres(Path(home)) as server:
            asyncio.run(measure(server.url(), folder))


if __name__ == "__main__":
    main()
