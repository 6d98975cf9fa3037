"""`copydesk release`."""

from typing import TYPE_CHECKING

import click

from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.releasing import Outcome
    from langgraph_app.service.wiring import Service


@click.command("release", cls=Command)
@click.argument("run_id", metavar="RUN")
@click.option("--to", required=True, metavar="NAME", help="A [targets.NAME] of copydesk.toml.")
@click.option("--live", is_flag=True, help="Put the post before readers, or change one that is.")
@click.option("--again", is_flag=True, help="Send even if this version was released there before.")
@click.option("--overwrite", is_flag=True, help="Replace even edits that were made at the target.")
@json_option
def command(run_id: str, to: str, live: bool, again: bool, overwrite: bool, as_json: bool) -> None:
    """Send a published article to a blog, a folder or a webhook.

    A blog gets a draft, and releasing twice sends once. A new version updates the same post. If
    someone has edited it there, this shows the difference and exits with 1.
    """
    from langgraph_app.service.releasing import release

    async def work(service: "Service", caller: "Caller") -> "Outcome":
        return await release(
            service, caller, run_id, to, live=live, again=again, overwrite=overwrite
        )

    outcome = in_service(work)
    if as_json:
        print_json(outcome)
    else:
        verb = "Released" if outcome.sent else "Already released"
        click.echo(f"{verb} to {to} ({outcome.state}): {outcome.url}")
