"""`copydesk runs`."""

from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.runs import Page
    from langgraph_app.service.wiring import Service

_STATUSES = ["queued", "running", "awaiting_review", "published", "failed", "cancelled"]


@click.command("runs", cls=Command)
@click.option("--status", type=click.Choice(_STATUSES, case_sensitive=False))
@click.option("--search", default="", metavar="WORDS", help="Words of the topic, title or id.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=50, show_default=True)
@click.option("--before", type=click.IntRange(0, 2**62), metavar="N", help="For the next page.")
@json_option
def command(as_json: bool, **filters: Any) -> None:
    """List runs, newest first."""

    async def work(service: "Service", caller: "Caller") -> "Page":
        from langgraph_app.service.runs import list_runs

        return await list_runs(service, caller, **filters)

    page = in_service(work)
    if as_json:
        print_json(page)
        return
    width = max((len(run.run_id) for run in page.runs), default=0)
    for run in page.runs:
        status = "stopped" if run.stalled else run.status
        when = f"{run.created_at.astimezone():%Y-%m-%d %H:%M}"
        version = f" (version {run.version})" * (run.version > 1)
        click.echo(f"{run.run_id:<{width}}  {status:<15}  {when}  {run.title[:80]}{version}")
    if page.next:
        click.echo(f"There are more. Add --before {page.next}", err=True)
    if not page.runs:
        click.echo("No runs.", err=True)
