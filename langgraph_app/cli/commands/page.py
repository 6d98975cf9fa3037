"""`copydesk page`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.files import check_folder, write_files
from langgraph_app.cli.options import Output, run_id_option
from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("page", cls=Command)
@click.argument("description")
@click.option("--name", default="", help="The business's name, if the description lacks it.")
@click.option("--language", metavar="TAG", help="Such as de.  [default: the description's]")
@click.option(
    "--image",
    "images",
    multiple=True,
    metavar="PATH[=ALT]",
    help="A picture to place, and what it shows. Repeatable.",
)
@click.option(
    "--custom", multiple=True, metavar="TEXT", help="A section to build in HTML. Repeatable."
)
@click.option(
    "--allow-domain",
    "domains",
    multiple=True,
    metavar="HOST",
    help="A host that a custom section may use. Repeatable.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where the files go, once published.  [default: out/RUN]",
)
@run_id_option
@json_option
def command(
    description: str,
    images: tuple[str, ...],
    out: Path | None,
    run_id: str | None,
    as_json: bool,
    **fields: object,
) -> None:
    """Draft a landing page from a description of a business.

    DESCRIPTION is the text itself, or a .txt or .md file. Given a page.json that you have edited,
    the command validates it and renders index.html again, with no model.
    """
    from langgraph_app.pages.files import names_a_file, read_page_brief

    if folder := out and out.expanduser():
        check_folder(folder)
    if description.lower().endswith(".json") and names_a_file(description):
        if images or run_id or any(fields.values()):
            raise click.UsageError("With a page.json, make changes in the file itself.")
        _render(Path(description).expanduser(), folder, as_json)
        return
    brief = read_page_brief(description, images, **fields)

    async def work(service: "Service", caller: "Caller") -> int:
        from langgraph_app.cli.steering import carry_through
        from langgraph_app.pages import service as pages
        from langgraph_app.service import runs

        run = await pages.create(service, caller, brief, run_id=run_id)
        if not run.active:
            run = await runs.resume(service, caller, run.run_id)
        return await carry_through(service, caller, run, Output(folder, as_json=as_json))

    sys.exit(in_service(work, drives=True))


def _render(path: Path, folder: Path | None, as_json: bool) -> None:
    from langgraph_app.pages.files import render_again

    files, folder = render_again(path), folder or path.parent
    if folder.resolve() != path.parent.resolve():
        files["page.json"] = path.read_bytes()
    write_files(folder, files)
    click.echo(
        f"Rendered {folder / 'index.html'}. Its structure, links and contrast were checked. "
        "Your own words were not, and assurance.json does not cover them.",
        err=as_json,
    )
    if as_json:
        print_json({"error": None, "files": [str(folder / name) for name in files]})
