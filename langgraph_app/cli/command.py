"""What commands share: common options, JSON output, and access to the service."""

from __future__ import annotations

import atexit
import gc
import json
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import click

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service

T = TypeVar("T")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
run_argument = click.argument("run_id", metavar="RUN")
yes_option = click.option("--yes", is_flag=True, help="Do not ask.")


def confirm(warning: str) -> None:
    from langgraph_app.core.errors import BadInput

    if not sys.stdin.isatty():
        raise BadInput(warning, remedy="Confirm it with --yes.")
    click.confirm(f"{warning} Go on?", abort=True, err=True)


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    click.echo(json.dumps(to_jsonable_python(value), indent=2))


def print_result(as_json: bool, value: object, *lines: str) -> None:
    """`value` for a program, or else `lines` for a person."""
    if as_json:
        print_json(value)
    elif lines:
        click.echo("\n".join(lines))


def error_json(kind: str, message: str, stage: str = "") -> dict[str, object]:
    return {"kind": kind, "stage": stage or None, "message": message}


def _print_error(kind: str, message: str, stage: str = "") -> None:
    error = error_json(kind, message, stage)
    click.echo(json.dumps({"run_id": None, "status": None, "route": [], "error": error}, indent=2))


class Command(click.Command):
    """With `--json`, prints one object even on an error. `main` adds the message and exit code."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if as_json:
                _print_error("bad_input", error.format_message())
            raise

    def invoke(self, ctx: click.Context) -> object:
        from langgraph_app.core.errors import CopydeskError

        try:
            return super().invoke(ctx)
        except CopydeskError as error:
            if ctx.params.get("as_json"):
                _print_error(error.kind, str(error), error.stage)
            raise
        except KeyboardInterrupt:
            if ctx.params.get("as_json"):
                _print_error("interrupted", "The command was interrupted.")
            ctx.exit(130)


def in_service(
    work: Callable[[Service, Caller], Awaitable[T]],
    *,
    executes: bool = False,
    reads_settings: bool = True,
) -> T:
    """Run `work` as the operator.

    With `executes`, LangGraph is imported while the database starts. A command that must work
    when copydesk.toml is damaged turns off `reads_settings`.
    """
    from langgraph_app.service import database_server

    # Imports make a million objects that never die. Scanning them would slow the start and exit.
    gc.set_threshold(200_000, 10, 10)
    atexit.register(gc.freeze)
    with database_server() as url:
        import asyncio

        from langgraph_app.service.access import operator
        from langgraph_app.service.settings import AppSettings, load_settings
        from langgraph_app.service.wiring import run_in_service

        settings, caller = load_settings() if reads_settings else AppSettings(), operator()
        if executes:
            import_module("langgraph_app.service.executor")

        async def cancellable(service: Service) -> T:
            with _cancelling_on_sigterm():
                return await work(service, caller)

        try:
            return run_in_service(url(), settings, cancellable)
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def with_service(
    *, executes: bool = False, reads_settings: bool = True
) -> Callable[[Callable[..., Awaitable[int | None]]], Callable[..., None]]:
    """Runs `async def command(service, caller, **options)`, and exits with what it returns."""

    def decorate(command: Callable[..., Awaitable[int | None]]) -> Callable[..., None]:
        @wraps(command)
        def run(**options: object) -> None:
            work = partial(command, **options)
            sys.exit(in_service(work, executes=executes, reads_settings=reads_settings))

        return run

    return decorate


@contextmanager
def _cancelling_on_sigterm() -> Iterator[None]:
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
