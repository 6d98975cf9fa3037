"""`copydesk batch`: reads the sheet, shows progress, and writes the folders and the report."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.command import (
    Command,
    in_service,
    print_json,
)
from langgraph_app.cli.output import Output, check_folder, output_options, write_files

if TYPE_CHECKING:
    from langgraph_app.briefs.sheets import Row
    from langgraph_app.service.access import Caller
    from langgraph_app.service.batches import RowResult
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
def batch(
    file: Path,
    sheet: str | None,
    name: str | None,
    dry_run: bool,
    output: Output,
    candidates: int,
    retry_failed: bool,
    concurrency: int | None,
    **defaults: Any,
) -> None:
    """Write an article for each row of a CSV, XLSX or JSON Lines FILE.

    The same command again continues the batch, and pays for nothing that is done. Files go into
    a folder for each row under out/NAME, beside a report.
    """
    from langgraph_app.briefs.files import beside
    from langgraph_app.briefs.sheets import check_rows, read_sheet
    from langgraph_app.service.wiring import Wiring

    catalog = Wiring().catalog
    inputs = {name for template in catalog.templates.values() for name in template.inputs}
    shared = beside({**defaults, "sources": list(defaults["sources"])}, Path.cwd())
    read = read_sheet(file, defaults=shared, inputs=inputs, sheet=sheet)
    if read.ignored:
        click.echo(f"Columns that are no part of a brief: {', '.join(read.ignored)}.", err=True)
    if dry_run:
        sys.exit(_preview(check_rows(read.rows, catalog), output.as_json))

    async def work(service: Service, caller: Caller) -> int:
        from langgraph_app.service.batches import Batch, write_batch

        batch = Batch(
            name=name or file.stem,
            rows=read.rows,
            candidates=candidates,
            formats=output.formats,
            quotes=output.quotes,
            retry_failed=retry_failed,
            concurrency=concurrency,
        )
        report = _BatchReport(batch.name, batch.rows, output)
        with report.writing():
            await write_batch(service, caller, batch, report.save, report.done)
        return report.summarize()

    sys.exit(in_service(work, executes=True))


def _preview(rows: Sequence[Row], as_json: bool) -> int:
    from langgraph_app.core.types import one_line

    shown = [
        {
            "row": row.number,
            "brief": row.brief and row.brief.model_dump(mode="json", exclude_defaults=True),
            "problem": row.problem,
        }
        for row in rows
    ]
    if as_json:
        print_json({"rows": shown})
    else:
        for row in rows:
            fields = row.brief.model_dump_json(exclude_defaults=True) if row.brief else ""
            click.echo(one_line(f"Row {row.number}: {row.problem or fields}"))
    return 2 if any(row.problem for row in rows) else 0


class _BatchReport:
    def __init__(self, name: str, rows: Sequence[Row], output: Output) -> None:
        from langgraph_app.checks.seo import slugify
        from langgraph_app.service.batches import unstarted

        self.folder = (output.folder or Path("out", slugify(name))).absolute()
        check_folder(self.folder)
        self._report = self.folder / f"{slugify(name)}-report.csv"
        self._name = name
        self._as_json = output.as_json
        self._results = {row.number: unstarted(row) for row in rows}
        self._ended = 0

    def save(self, name: str, files: dict[str, bytes]) -> None:
        """Keeps files that an earlier attempt wrote for this run, since they may be edited."""
        from langgraph_app.delivery.exports import RECORD_FILE

        folder = self.folder / name
        record = folder / RECORD_FILE
        if record.is_file() and record.read_bytes() == files[RECORD_FILE]:
            files = {file: data for file, data in files.items() if not (folder / file).exists()}
        write_files(folder, files)

    def done(self, result: RowResult) -> None:
        from langgraph_app.core.types import one_line

        self._results[result.row] = result
        self._ended += 1
        status = result.status.replace("_", " ") + (" earlier" if result.reused else "")
        detail = result.problem or result.folder or result.run_id
        line = f"[{self._ended}/{len(self._results)}] Row {result.row} {status}: {detail}"
        click.echo(one_line(line), err=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The report is written however the batch ends."""
        import asyncio

        from langgraph_app.service.batches import as_csv

        click.echo(f"Writing {len(self._results)} row(s) into {self.folder}", err=True)
        try:
            yield
        except asyncio.CancelledError:
            click.echo("Stopped. The same command again continues the batch.", err=True)
            raise
        finally:
            if self._ended:
                write_files(self.folder, {self._report.name: as_csv(self._results.values())})

    def summarize(self) -> int:
        """Say how it went, and give the exit code."""
        from langgraph_app.core.trail import total

        results = list(self._results.values())
        counts = Counter(result.status for result in results)
        cost = total(result.cost for result in results)
        if self._as_json:
            where = {"batch": self._name, "out": self.folder, "report": self._report}
            print_json({**where, "counts": counts, "cost": cost, "rows": results})
        else:
            price = "at an unknown price" if cost.unpriced else f"${cost.dollars:.4f}"
            click.echo(", ".join(f"{n} {status.replace('_', ' ')}" for status, n in counts.items()))
            click.echo(f"In all: {cost.calls:,} calls, {cost.tokens:,} tokens, {price}")
            click.echo("\n".join([f"Report: {self._report}", *_next_steps(results)]))
        if counts.keys() - {"published", "awaiting_review"}:
            return 2 if counts.keys() == {"invalid"} else 1
        return 3 if counts["awaiting_review"] else 0


def _next_steps(results: Sequence[RowResult]) -> Iterator[str]:
    statuses = {result.status for result in results}
    if reused := sum(result.reused for result in results):
        yield f"{reused} row(s) had ended earlier. To write all afresh, give a new --name."
    if "invalid" in statuses:
        yield "Correct the invalid rows, and run the same command again."
    if statuses & {"failed", "cancelled"}:
        yield "To try the failed and cancelled rows again, add --retry-failed."
    if "awaiting_review" in statuses:
        yield "Decide each waiting run with copydesk review, then run this command again."
