"""Gives a command the service: the database, the settings and an event loop."""

import atexit
import gc
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service
    from langgraph_app.storage.database import Database

T = TypeVar("T")
Work = Callable[["Service", "Caller"], Awaitable[T]]


def in_service(work: Work[T], *, drives: bool = False) -> T:
    """Run `work`. With `drives`, LangGraph is imported while the database starts."""
    from langgraph_app.storage.location import database_server

    # Imports make a million objects that never die. Scanning them would slow the start and exit.
    gc.set_threshold(200_000, 10, 10)
    atexit.register(gc.freeze)
    with database_server() as url:
        import asyncio

        from langgraph_app.service.access import operator
        from langgraph_app.service.settings import load_settings
        from langgraph_app.service.wiring import open_service, run_async

        settings, caller = load_settings(), operator()
        if drives:
            import_module("langgraph_app.service.executor")

        async def main(address: str) -> T:
            with _terminating_gently():
                async with open_service(address, settings) as service:
                    return await work(service, caller)

        try:
            return run_async(main(url()))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def with_database(work: Callable[["Database"], Awaitable[T]]) -> T:
    """For a command that must work whatever state the settings are in."""
    from langgraph_app.service.wiring import run_async
    from langgraph_app.storage.database import open_database
    from langgraph_app.storage.location import database_server

    async def main(address: str) -> T:
        async with open_database(address) as database:
            return await work(database)

    with database_server() as url:
        return run_async(main(url()))


@contextmanager
def _terminating_gently() -> Iterator[None]:
    """SIGTERM cancels the command's task, as Ctrl-C does."""
    import asyncio

    task = asyncio.current_task()
    if task is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    loop = task.get_loop()
    before = signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
