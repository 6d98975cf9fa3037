"""`copydesk delete`."""

from typing import TYPE_CHECKING

import click

from langgraph_app.cli.options import confirm, run_argument, yes_option
from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("delete", cls=Command)
@run_argument
@click.option("--revisions", is_flag=True, help="Also the versions that were made from it.")
@yes_option
@json_option
def command(run_id: str, revisions: bool, yes: bool, as_json: bool) -> None:
    """Delete a run for good, with every source text that nothing else uses.

    Files that it wrote, and posts that it released, stay where they are.
    """
    from langgraph_app.service import deleting

    if not yes:
        line = in_service(
            lambda service, caller: deleting.versions_to_delete(service, caller, run_id)
        )
        for run in line:
            click.echo(f"{run.run_id}  version {run.version}, {run.status}: {run.title}", err=True)
        confirm(f"This deletes {'them all' if line[1:] else 'it'} for good.")
        revisions = bool(line[1:])

    async def work(service: "Service", caller: "Caller") -> None:
        done = await deleting.delete(service, caller, run_id, revisions=revisions)
        if as_json:
            print_json(done)
            return
        click.echo(f"Deleted {', '.join(done.deleted)}.")
        if done.sources_kept:
            click.echo(f"Sources kept, since a collection or a run has them: {done.sources_kept}.")

    in_service(work)
