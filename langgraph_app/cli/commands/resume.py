"""`copydesk resume`."""

import sys
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.options import Output, output_options, run_argument
from langgraph_app.cli.output import Command
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("resume", cls=Command)
@run_argument
@output_options
def command(run_id: str, output: Output) -> None:
    """Continue a run that was stopped, was cancelled or failed.

    Calls that went well are reused. Those that failed are made anew.
    """

    async def work(service: "Service", caller: "Caller") -> int:
        from langgraph_app.cli.steering import carry_through
        from langgraph_app.service.runs import resume

        return await carry_through(service, caller, await resume(service, caller, run_id), output)

    sys.exit(in_service(work, drives=True))
