"""What `copydesk batch` reads, shows and leaves on the disk."""

import asyncio
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from langgraph_app.briefs.files import beside
from langgraph_app.briefs.sheets import Row, read_sheet
from langgraph_app.catalog.loader import Catalog, load_catalog
from langgraph_app.checks.seo import slugify
from langgraph_app.cli.files import write_files
from langgraph_app.cli.options import Output
from langgraph_app.cli.output import print_json
from langgraph_app.core.errors import BadInput
from langgraph_app.core.trail import total
from langgraph_app.core.types import one_line
from langgraph_app.service.batches import RowResult, as_csv, unstarted
from langgraph_app.service.settings import load_settings

_RECORD = "assurance.json"


def read_rows(file: Path, sheet: str | None, defaults: dict[str, Any]) -> list[Row]:
    catalog = load_catalog(load_settings().catalog)
    inputs = {name for template in catalog.templates.values() for name in template.inputs}
    shared = beside({**defaults, "sources": list(defaults["sources"])}, Path.cwd())
    read = read_sheet(file, defaults=shared, inputs=inputs, sheet=sheet)
    if read.ignored:
        click.echo(f"Columns that are no part of a brief: {', '.join(read.ignored)}.", err=True)
    return list(read.rows)


def preview(rows: Sequence[Row], as_json: bool) -> int:
    catalog = load_catalog(load_settings().catalog)
    rows = [_checked(row, catalog) for row in rows]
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


def _checked(row: Row, catalog: Catalog) -> Row:
    try:
        if row.brief:
            catalog.resolve(row.brief)
    except BadInput as error:
        return replace(row, problem=str(error))
    return row


class BatchOutput:
    def __init__(self, name: str, rows: Sequence[Row], output: Output) -> None:
        self.folder = (output.folder or Path("out", slugify(name))).absolute()
        self._report = self.folder / f"{slugify(name)}-report.csv"
        self._name = name
        self._as_json = output.as_json
        self._results = {row.number: unstarted(row) for row in rows}
        self._ended = 0

    def save(self, name: str, files: dict[str, bytes]) -> None:
        """Files that an earlier attempt wrote for this run may have been edited since, and stay."""
        folder = self.folder / name
        if (folder / _RECORD).is_file() and (folder / _RECORD).read_bytes() == files[_RECORD]:
            files = {file: data for file, data in files.items() if not (folder / file).exists()}
        write_files(folder, files)

    def done(self, result: RowResult) -> None:
        self._results[result.row] = result
        self._ended += 1
        status = result.status.replace("_", " ") + " earlier" * result.reused
        detail = result.problem or result.folder or result.run_id
        line = f"[{self._ended}/{len(self._results)}] Row {result.row} {status}: {detail}"
        click.echo(one_line(line), err=True)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """The report is written however the batch ends."""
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
