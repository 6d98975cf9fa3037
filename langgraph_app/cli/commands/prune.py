"""`copydesk prune`."""

from typing import TYPE_CHECKING

import click

from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("prune", cls=Command)
@click.option(
    "--days",
    type=click.IntRange(0, 36_500),
    default=0,
    show_default=True,
    help="Only runs that ended at least this long ago.",
)
@click.option(
    "--unfinished",
    is_flag=True,
    help="Failed and cancelled runs too. They can then no longer be resumed.",
)
@json_option
def command(days: int, unfinished: bool, as_json: bool) -> None:
    """Delete the checkpoints of published runs, in every workspace.

    Articles and records stay, and a pruned run can still be exported, revised and replayed.
    If `service.retention_days` is set, the runs that are past it are deleted whole.
    """

    async def work(service: "Service", caller: "Caller") -> tuple[int, int]:
        from langgraph_app.service.deleting import expire, prune

        return await expire(service), await prune(service, days=days, unfinished=unfinished)

    deleted, count = in_service(work)
    if as_json:
        print_json({"pruned": count} | ({"deleted": deleted} if deleted else {}))
    else:
        click.echo(f"Pruned {count} run{'s' * (count != 1)}.")
        if deleted:
            click.echo(f"Deleted {deleted} that were past their retention.")
