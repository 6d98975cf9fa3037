"""`copydesk edit`."""

import sys
from typing import TYPE_CHECKING, BinaryIO

import click

from langgraph_app.cli.options import Output, from_older_option, output_options, run_id_option
from langgraph_app.cli.output import Command, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("edit", cls=Command)
@click.argument("edited_id", metavar="RUN")
@click.argument("file", type=click.File("rb"), required=False)
@from_older_option
@run_id_option
@output_options
def command(
    edited_id: str, file: BinaryIO | None, from_older: bool, run_id: str | None, output: Output
) -> None:
    """Change a text by hand, in review or once it is published.

    Without FILE, this prints the text as Markdown. Save it, edit it, and give it as FILE; an edited
    article.md will do too. It goes through the gate, and no model rewrites it. For a published run,
    this makes a new version. If the gate refuses it, it waits for your next edit, with exit code 3.
    """

    async def show(service: "Service", caller: "Caller") -> int:
        from langgraph_app.service import versions

        manuscript = await versions.manuscript(service, caller, edited_id)
        if output.as_json:
            print_json(manuscript)
            return 0
        click.echo(manuscript.markdown.encode(), nl=False)
        for number, reference in manuscript.references.items():
            click.echo(f"[{number}] {reference}", err=True)
        return 0

    async def save(service: "Service", caller: "Caller") -> int:
        from langgraph_app.cli.steering import carry_through
        from langgraph_app.research.cleaning import decode
        from langgraph_app.service import versions

        assert file
        run = await versions.edit(
            service, caller, edited_id, decode(file.read()), from_older=from_older, new_id=run_id
        )
        return await carry_through(service, caller, run, output)

    sys.exit(in_service(save, drives=True) if file else in_service(show))
