"""`copydesk doctor`."""

import sys
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.output import Command, json_option, print_json

if TYPE_CHECKING:
    from langgraph_app.service.doctor import Diagnosis


@click.command("doctor", cls=Command)
@click.option("--no-calls", is_flag=True, help="Contact no model or retriever. Download nothing.")
@json_option
def command(no_calls: bool, as_json: bool) -> None:
    """Test the database, the settings, each model and each retriever.

    Each model and retriever gets one small call. The embedded model is downloaded if need be.
    """
    from langgraph_app.service.doctor import examine
    from langgraph_app.service.wiring import run_async

    async def work() -> list["Diagnosis"]:
        found = []
        async for each in examine(calls=not no_calls):
            click.echo(f"{each.status:<8}{each.part}: {each.detail}", err=as_json)
            found.append(each)
        return found

    found = run_async(work())
    healthy = all(each.status == "ok" for each in found)
    if as_json:
        print_json({"ok": healthy, "parts": found})
    sys.exit(0 if healthy else 1)
