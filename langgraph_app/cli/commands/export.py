"""`copydesk export`."""

import sys
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.options import Output, output_options, run_argument
from langgraph_app.cli.output import Command
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("export", cls=Command)
@run_argument
@output_options
def command(run_id: str, output: Output) -> None:
    """Write the files of a published run."""

    async def work(service: "Service", caller: "Caller") -> int:
        from langgraph_app.cli.steering import deliver
        from langgraph_app.service import runs

        return await deliver(service, caller, await runs.get(service, caller, run_id), output)

    sys.exit(in_service(work))
