"""`copydesk serve`."""

from contextlib import suppress
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="Beyond loopback, put TLS in front of it.")
@click.option("--no-worker", is_flag=True, help="Leave the runs to `copydesk worker`.")
def command(port: int, host: str, no_worker: bool) -> None:
    """Serve the API and the desk, with one worker inside."""

    async def work(service: "Service", caller: "Caller") -> None:
        import asyncio

        from langgraph_app.api.app import create_app, listen, serve, url_of, work_in_thread
        from langgraph_app.service import deleting, worker
        from langgraph_app.service.worker import start_logging
        from langgraph_app.web.app import mount_desk, sign_in_link

        start_logging()
        worker.prepare(service)
        app = create_app(service)
        mount_desk(app, service)
        with listen(host, port) as listener:
            url = url_of(listener)
            click.echo(f"Serving at {url} (the API's page is {url}/docs)")
            link = await sign_in_link(service, caller, url)
            click.echo(f"Open the desk (the link works once, for 30 minutes): {link}")
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(serve(app, listener))
                tasks.create_task(deleting.apply_retention(service))
                if not no_worker:
                    tasks.create_task(work_in_thread(service))

    with suppress(KeyboardInterrupt):
        in_service(work, drives=True)
