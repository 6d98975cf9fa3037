"""Parses an uploaded file in a process of its own, under limits on memory and time.

That child process runs this module: it reads the file from stdin and writes JSON to stdout.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from typing import IO

import psutil

from langgraph_app.article.corpus import Reading
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.research import readers
from langgraph_app.research.readers import UnreadableFile, ocr
from langgraph_app.research.search import document_weights

MAX_MEMORY_MB, MAX_SECONDS = 700, 120
MAX_HELD_MB = 15
"""Measured as JSON. In memory, with its index, a reading takes over ten times as much."""
_OCR_MEMORY_MB, _OCR_SECONDS = 1500, 600
_WALL_PER_CPU_SECOND = 5
"""Wall-clock seconds allowed per CPU second, so that a busy machine refuses no good file."""
_POLL_SECONDS = 0.02
_REFUSED = 3
AT_ONCE = 2
"""Parsers per workspace. The total is one higher, so no workspace can take them all."""
_slots = threading.BoundedSemaphore(AT_ONCE + 1)
_workspace_slots: dict[str, threading.Semaphore] = {}


class Uploads:
    """Reads the files of one request into this process, up to a size that they share."""

    def __init__(self) -> None:
        self._room = MAX_HELD_MB * 1_000_000

    def read(self, name: str, data: bytes) -> Reading:
        """Like `read_bytes`. It blocks."""
        known = readers.recall(readers.content_id(name, data))
        saved = (
            known.model_dump_json(exclude_defaults=True) if known else parse_upload(name, data)[0]
        )
        self._room -= len(saved)
        if self._room < 0:
            raise UnreadableFile(
                name,
                f"takes this request's sources past {MAX_HELD_MB} MB of text and tables. "
                "Send less, or use `copydesk check`.",
            )
        return known or readers.remember(Reading.model_validate_json(saved))


def parse_upload(name: str, data: bytes) -> tuple[str, str]:
    """The reading and its terms' weights, as the JSON that is stored. It blocks."""
    readers.reader_for(name)
    turn = _workspace_slots.setdefault(WORKSPACE.get(), threading.Semaphore(AT_ONCE))
    with turn, _slots, tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as result:
        given.write(json.dumps(name).encode() + b"\n")
        given.write(data)
        given.seek(0)
        status = _run(name, given, result)
        result.seek(0)
        if status == _REFUSED:
            raise UnreadableFile(name, json.load(result))
        if status:
            raise UnreadableFile(name, "made its parser fail. Open it and save it again.")
        return result.readline().decode(), result.readline().decode()


def _run(name: str, given: IO[bytes], result: IO[bytes]) -> int:
    scan = name.lower().endswith(".pdf") and ocr.is_installed()
    megabytes, seconds = (_OCR_MEMORY_MB, _OCR_SECONDS) if scan else (MAX_MEMORY_MB, MAX_SECONDS)
    # -P keeps the working folder, which may hold anyone's files, off the path of imports.
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdin=given, stdout=result
    ) as child:
        process, deadline = (
            psutil.Process(child.pid),
            time.monotonic() + _WALL_PER_CPU_SECOND * seconds,
        )
        try:
            while child.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    if sum(process.cpu_times()[:2]) > seconds or time.monotonic() > deadline:
                        raise UnreadableFile(
                            name, f"takes over {seconds} seconds to read. Split it."
                        )
                    if process.memory_info().rss > megabytes * 1e6:
                        raise UnreadableFile(name, f"takes over {megabytes} MB to read. Split it.")
                time.sleep(_POLL_SECONDS)
        finally:
            child.kill()
    return child.returncode


def _serve() -> int:
    given, result = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # Whatever a library prints must not enter the result.
    try:
        reading = readers.read_bytes(json.loads(given.readline()), given.read())
    except UnreadableFile as error:
        result.write(json.dumps(error.why).encode())
        result.flush()
        return _REFUSED
    result.write(reading.model_dump_json(exclude_defaults=True).encode())
    result.write(b"\n" + json.dumps(document_weights(reading)).encode())
    result.flush()
    return 0


if __name__ == "__main__":
    sys.exit(_serve())
