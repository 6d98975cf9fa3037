"""`copydesk batch`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.files import check_folder
from langgraph_app.cli.options import Output, output_options
from langgraph_app.cli.output import Command
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service

_FOR_EVERY_ROW = "For rows that give none."


@click.command("batch", cls=Command)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--candidates",
    type=click.IntRange(1, 10),
    default=1,
    help="Write each row this many times, and have the judge pick the best that passes.",
)
@click.option("--source", "sources", metavar="PATH_OR_URL", multiple=True, help="For every row.")
@click.option("--collection", "collections", metavar="NAME", multiple=True, help="For every row.")
@click.option("--disclosure", "disclosures", metavar="TEXT", multiple=True, help="For every row.")
@click.option(
    "--tier",
    type=click.Choice(["quick", "standard", "premium"], case_sensitive=False),
    help=_FOR_EVERY_ROW,
)
@click.option("--template", metavar="NAME", help=_FOR_EVERY_ROW)
@click.option("--words", type=click.IntRange(20, 20_000), help=_FOR_EVERY_ROW)
@click.option("--style", metavar="NAME", help=_FOR_EVERY_ROW)
@click.option("--vertical", metavar="NAME", help=_FOR_EVERY_ROW)
@click.option("--platform", metavar="NAME", help=_FOR_EVERY_ROW)
@click.option("--sheet", metavar="NAME", help="Which sheet of a workbook.")
@click.option("--name", help="A new name writes every row afresh.  [default: the file's name]")
@click.option("--retry-failed", is_flag=True, help="Try failed and cancelled rows again.")
@click.option(
    "--concurrency",
    type=click.IntRange(1, 500),
    help="Runs at once.  [default: 16, or 1 with the embedded model]",
)
@click.option("--dry-run", is_flag=True, help="Show how each row is read, and write nothing.")
@output_options
def command(
    file: Path,
    candidates: int,
    sheet: str | None,
    name: str | None,
    retry_failed: bool,
    concurrency: int | None,
    dry_run: bool,
    output: Output,
    **defaults: Any,
) -> None:
    """Write an article for each row of a CSV, XLSX or JSON Lines FILE.

    The same command again continues the batch, and pays for nothing that is done. Files go into
    a folder for each row under out/NAME, beside a report.
    """
    from langgraph_app.cli import batching

    rows = batching.read_rows(file, sheet, defaults)
    if dry_run:
        sys.exit(batching.preview(rows, output.as_json))
    name = name or file.stem
    desk = batching.BatchOutput(name, rows, output)
    check_folder(desk.folder)

    async def work(service: "Service", caller: "Caller") -> None:
        from langgraph_app.service.batches import Batch, write_batch

        batch = Batch(
            name=name,
            rows=rows,
            candidates=candidates,
            formats=output.formats,
            quotes=output.quotes,
            retry_failed=retry_failed,
            concurrency=concurrency,
        )
        with desk.reporting():
            await write_batch(service, caller, batch, desk.save, desk.done)

    in_service(work, drives=True)
    sys.exit(desk.summarize())
