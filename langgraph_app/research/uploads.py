"""Parses an uploaded file in a child process, under limits on memory and time.

That child process runs this module: it reads the file from stdin and writes JSON to stdout.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from langgraph_app.article.corpus import Reading
from langgraph_app.core.caches import clear_caches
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
_IDLE_SECONDS = 5
_REUSED_MB = 150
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
    workspace = WORKSPACE.get()
    with _workspace_slots.setdefault(workspace, threading.Semaphore(AT_ONCE)), _slots:
        parser = _take_parser(workspace)
        try:
            reading, weights = parser.parse(name, data)
        except BaseException:
            parser.close()
            raise
        _keep_parser(parser)
    if not weights:
        raise UnreadableFile(name, json.loads(reading))
    return reading, weights


class _Parser:
    """A child process, which parses one workspace's files one after another."""

    def __init__(self, workspace: str) -> None:
        self.workspace = workspace
        # -P keeps the working folder, which may hold anyone's files, off the path of imports.
        command = [sys.executable, "-P", "-m", __name__]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.process = psutil.Process(self._child.pid)

    def parse(self, name: str, data: bytes) -> tuple[str, str]:
        """The child's two lines: a reading and its weights, or a refusal and nothing."""
        with ThreadPoolExecutor(1) as thread:
            try:
                reply = thread.submit(self._exchange, name, data)
                self._enforce_limits(name, reply)
            except BaseException:
                self._child.kill()  # Or the thread would wait for it.
                raise
        first, second = reply.result()
        if not second.endswith(b"\n"):
            raise UnreadableFile(name, "made its parser fail. Open it and save it again.")
        return first.decode().strip(), second.decode().strip()

    def _exchange(self, name: str, data: bytes) -> tuple[bytes, bytes]:
        assert self._child.stdin and self._child.stdout
        with suppress(BrokenPipeError):  # It has died, which the empty reply will show.
            self._child.stdin.writelines([json.dumps([name, len(data)]).encode(), b"\n", data])
            self._child.stdin.flush()
        return self._child.stdout.readline(), self._child.stdout.readline()

    def _enforce_limits(self, name: str, reply: Future[tuple[bytes, bytes]]) -> None:
        scan = name.lower().endswith(".pdf") and ocr.is_installed()
        megabytes, seconds = (
            (_OCR_MEMORY_MB, _OCR_SECONDS) if scan else (MAX_MEMORY_MB, MAX_SECONDS)
        )
        with suppress(psutil.NoSuchProcess):
            most_cpu = sum(self.process.cpu_times()[:2]) + seconds
            deadline = time.monotonic() + _WALL_PER_CPU_SECOND * seconds
            while wait([reply], _POLL_SECONDS).not_done:
                if sum(self.process.cpu_times()[:2]) > most_cpu or time.monotonic() > deadline:
                    raise UnreadableFile(name, f"takes over {seconds} seconds to read. Split it.")
                if self.process.memory_info().rss > megabytes * 1e6:
                    raise UnreadableFile(name, f"takes over {megabytes} MB to read. Split it.")

    def is_reusable(self) -> bool:
        """Memory that one file left behind must not count against the next."""
        return self._child.poll() is None and self.process.memory_info().rss < _REUSED_MB * 1e6

    def close(self) -> None:
        with suppress(BrokenPipeError), self._child:
            self._child.kill()


_idle: dict[_Parser, threading.Timer] = {}
"""Starting a parser costs far more than parsing a usual file, so one waits briefly for the next."""
_idle_lock = threading.Lock()


def _take_parser(workspace: str) -> _Parser:
    """Another workspace's idle parser is closed, so that there are never more than the slots."""
    with _idle_lock:
        parser = min(_idle, key=lambda idle: idle.workspace != workspace, default=None)
        if parser:
            _idle.pop(parser).cancel()
    if parser and parser.workspace == workspace and parser.is_reusable():
        return parser
    if parser:
        parser.close()
    return _Parser(workspace)


def _keep_parser(parser: _Parser) -> None:
    def expire() -> None:
        with _idle_lock:
            unused = _idle.pop(parser, None)
        if unused:
            parser.close()

    timer = threading.Timer(_IDLE_SECONDS if parser.is_reusable() else 0, expire)
    timer.daemon = True
    with _idle_lock:
        _idle[parser] = timer
    timer.start()


def _serve() -> None:
    """Until the parent closes the pipe, or ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent.
    given, result = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not enter the result.
    while header := given.readline():
        name, size = json.loads(header)
        result.writelines(f"{line}\n".encode() for line in _reply(name, given.read(size)))
        result.flush()
        clear_caches()


def _reply(name: str, data: bytes) -> tuple[str, str]:
    try:
        reading = readers.read_bytes(name, data)
    except UnreadableFile as error:
        return json.dumps(error.why), ""
    return reading.model_dump_json(exclude_defaults=True), json.dumps(document_weights(reading))


if __name__ == "__main__":
    _serve()
