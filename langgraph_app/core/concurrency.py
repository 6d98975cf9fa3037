"""Concurrent jobs, thread pools by workspace, and the event loop behind synchronous calls."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
WORKSPACE: ContextVar[str] = ContextVar("copydesk_workspace", default="")
"""The workspace of the current request or run."""
_PURPOSE: ContextVar[tuple[str, int | None]] = ContextVar("copydesk_purpose", default=("", None))
_MOST_THREADS = 1000
"""Each running synchronous node takes one. They are started on demand."""
_LOOPS: dict[int, asyncio.AbstractEventLoop] = {}
"""By process, since a forked child has no thread to run its parent's."""
_STARTING = threading.Lock()


async def all_of(jobs: Iterable[Awaitable[T]]) -> list[T]:
    """Every result, in order, or the error of the first job in that order.

    A failure lets the other jobs finish: their calls are paid for, a resume reuses them, and a
    replay then meets the same error whatever the timing.
    """
    results: list[T] = []
    for outcome in await asyncio.gather(*jobs, return_exceptions=True):
        if isinstance(outcome, BaseException):
            raise outcome
        results.append(outcome)
    return results


@contextmanager
def separate_threads(purpose: str, threads: int) -> Iterator[None]:
    """Run this block's threaded work in a pool of its own. For work that blocks for long."""
    token = _PURPOSE.set((purpose, threads))
    try:
        yield
    finally:
        _PURPOSE.reset(token)


class FairThreads(ThreadPoolExecutor):
    """A default executor with one pool for each workspace, so that none waits behind another."""

    def __init__(self) -> None:
        super().__init__()
        self._pools: dict[tuple[str, str], ThreadPoolExecutor] = {}

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        purpose, threads = _PURPOSE.get()
        if (key := (WORKSPACE.get(), purpose)) not in self._pools:
            self._pools[key] = ThreadPoolExecutor(threads)
        return self._pools[key].submit(fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for pool in list(self._pools.values()):
            pool.shutdown(wait, cancel_futures=cancel_futures)


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """Serves `graph.invoke` and `graph.stream`: run a coroutine on a shared background loop."""
    with _STARTING:
        if os.getpid() not in _LOOPS:
            loop = _LOOPS[os.getpid()] = asyncio.new_event_loop()
            loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
            threading.Thread(target=loop.run_forever, name="copydesk", daemon=True).start()
    future = asyncio.run_coroutine_threadsafe(work, _LOOPS[os.getpid()])
    try:
        return future.result()
    finally:
        future.cancel()


def invoked_synchronously() -> bool:
    return asyncio.get_running_loop() is _LOOPS.get(os.getpid())
