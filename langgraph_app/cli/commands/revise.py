"""`copydesk revise`."""

import sys
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.options import (
    Output,
    comments_of,
    from_older_option,
    note_option,
    output_options,
    run_id_option,
)
from langgraph_app.cli.output import Command
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("revise", cls=Command)
@click.argument("parent_id", metavar="RUN")
@click.argument("instruction", default="")
@click.option("--section", type=int, metavar="N", help="Change only this one, counted from 1.")
@click.option(
    "--source", "sources", multiple=True, metavar="PATH_OR_URL", help="More to read. Repeatable."
)
@note_option
@from_older_option
@run_id_option
@output_options
def command(
    parent_id: str,
    instruction: str,
    section: int | None,
    sources: tuple[str, ...],
    notes: tuple[tuple[str, str], ...],
    from_older: bool,
    run_id: str | None,
    output: Output,
) -> None:
    """Change a published run as the instruction asks, as a new version.

    The sources are read again. What the instruction does not touch stays as it is, and so does
    what a person typed. The gate, and any review, run again.
    `copydesk show RUN` lists the sections.
    """

    async def work(service: "Service", caller: "Caller") -> int:
        from langgraph_app.cli.steering import carry_through
        from langgraph_app.service import runs, versions

        run = await versions.revise(
            service,
            caller,
            parent_id,
            section,
            instruction,
            comments=comments_of(notes),
            sources=sources,
            from_older=from_older,
            run_id=run_id,
        )
        if not run.active:
            run = await runs.resume(service, caller, run.run_id)
        return await carry_through(service, caller, run, output)

    sys.exit(in_service(work, drives=True))
