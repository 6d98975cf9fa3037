"""`copydesk worker`."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("worker")
@click.option(
    "--metrics-port", type=click.IntRange(1, 65535), help="Serve Prometheus metrics on this port."
)
@click.option("--metrics-host", default="127.0.0.1", help="They need no key, so keep it private.")
def command(metrics_port: int | None, metrics_host: str) -> None:
    """Work on the runs that the API queued.

    Start as many as you like, on any machines that share COPYDESK_DATABASE_URL and the settings.
    SIGTERM or Ctrl-C hands the runs in flight to the others.
    """

    async def work(service: "Service", caller: "Caller") -> None:
        import asyncio

        from langgraph_app.service import deleting, worker
        from langgraph_app.service.worker import start_logging

        start_logging()
        worker.prepare(service)
        if metrics_port:
            worker.serve_metrics(metrics_host, metrics_port)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(worker.work(service))
            tasks.create_task(deleting.apply_retention(service))

    with suppress(KeyboardInterrupt):
        in_service(work, drives=True)
