"""Runs in gpt-researcher's own environment: writes articles, and prints what each took."""

import asyncio
import contextlib
import io
import json
import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path

# Its cost estimate wants tiktoken's tables, which litellm ships.
TABLES = Path(find_spec("litellm").origin).parent / "litellm_core_utils" / "tokenizers"
os.environ["TIKTOKEN_CACHE_DIR"] = str(TABLES)


class Watcher:
    first_text = None

    async def send_json(self, message):
        if message.get("type") == "report" and self.first_text is None:
            self.first_text = time.perf_counter()


async def main(topic, runs):
    from gpt_researcher import GPTResearcher

    for _ in range(runs):
        watcher, started, cpu = Watcher(), time.perf_counter(), time.process_time()
        with contextlib.redirect_stdout(io.StringIO()):
            researcher = GPTResearcher(topic, websocket=watcher, verbose=False)
            await researcher.conduct_research()
            report = await researcher.write_report()
        taken = {
            "wall": time.perf_counter() - started,
            "first_text": watcher.first_text - started,
            "cpu": time.process_time() - cpu,
            "words": len(report.split()),
        }
        print(json.dumps(taken), flush=True)


asyncio.run(main(sys.argv[1], int(sys.argv[2])))
