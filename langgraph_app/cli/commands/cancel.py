"""`copydesk cancel`."""

from typing import TYPE_CHECKING

import click

from langgraph_app.cli.options import run_argument
from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("cancel", cls=Command)
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Stop a run, whichever process has it. It can be resumed later."""

    async def work(service: "Service", caller: "Caller") -> None:
        from langgraph_app.service.runs import cancel

        run = await cancel(service, caller, run_id)
        if as_json:
            print_json(run)
        else:
            click.echo(f"Run {run.run_id} is cancelled.")

    in_service(work)
