"""The end of every command that moves a run on: drive it, write its files, say how it went."""

import asyncio
import os
from collections.abc import Iterable
from pathlib import Path

import click

from langgraph_app.cli import summary
from langgraph_app.cli.files import check_folder, write_files
from langgraph_app.cli.options import Output
from langgraph_app.cli.output import error_json, print_json
from langgraph_app.core.errors import CopydeskError
from langgraph_app.service import results, reviews, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.runs import Run
from langgraph_app.service.wiring import Service
from langgraph_app.storage.runs import origin_of, remember_out

_EXIT_CODES = {"published": 0, "awaiting_review": 3}


async def carry_through(service: Service, caller: Caller, run: Run, asked: Output) -> int:
    """Returns the command's exit code."""
    from langgraph_app.cli.watching import Watcher
    from langgraph_app.service.executor import finish

    stored = (await origin_of(service.database, run.run_id)).out
    output = asked.over(stored, default_folder(run))
    assert output.folder
    try:
        check_folder(output.folder)
        await remember_out(service.database, run.run_id, output.stored())
        if run.active:
            click.echo(f"Run {run.run_id}", err=True)
        run = await finish(service, caller, run.run_id, Watcher())
    except asyncio.CancelledError:
        _stopped(await runs.get(service, caller, run.run_id), output, "interrupted", "Interrupted.")
        return 130
    except CopydeskError as error:
        _stopped(run, output, error.kind, str(error))
        return _code_of(error.kind)
    if run.status == "published":
        return await deliver(service, caller, run, output)
    await _report(service, caller, run, output, [])
    if run.error:
        click.echo(f"Error: {run.error.message}", err=True)
        return _code_of(run.error.kind)
    return _EXIT_CODES.get(run.status, 1)


def default_folder(run: Run) -> Path:
    return Path("out", run.run_id)


def _code_of(kind: str) -> int:
    return 2 if kind in ("bad_input", "bad_settings") else 1


def _stopped(run: Run, output: Output, kind: str, cause: str) -> None:
    message = f"{cause} The work so far is saved. To go on: copydesk resume {run.run_id}"
    click.echo(f"\n{message}", err=True)
    if output.as_json:
        print_json({**dict(run), "error": error_json(kind, message), "files": []})


async def deliver(service: Service, caller: Caller, run: Run, output: Output) -> int:
    """Write a published run's files. A format that cannot be made does not hold back the rest."""
    folder = output.folder or default_folder(run)
    files = await results.files(service, caller, run.run_id)
    problem = None
    for name in output.formats:
        try:
            files |= await results.files(service, caller, run.run_id, [name], quotes=output.quotes)
        except CopydeskError as error:
            problem = error
    try:
        write_files(folder, files)
    except CopydeskError as error:
        problem, files = error, {}
    await _report(service, caller, run, output, [folder / name for name in files], problem)
    if problem:
        again = f"copydesk export {run.run_id} --out DIR"
        click.echo(f"Error: {problem} The run is published, so then use: {again}", err=True)
    return _code_of(problem.kind) if problem else 0


async def _report(
    service: Service,
    caller: Caller,
    run: Run,
    output: Output,
    paths: list[Path],
    problem: CopydeskError | None = None,
) -> None:
    lines = await describe(service, caller, run)
    if paths:
        lines.append(summary.row("Files", ", ".join(map(_short, paths))))
    click.echo("\n".join(lines), err=output.as_json)
    if output.as_json:
        error = error_json(problem.kind, str(problem)) if problem else run.error
        print_json({**dict(run), "error": error, "files": [str(path) for path in paths]})


def _short(path: Path) -> str:
    return click.format_filename(os.path.relpath(path) if path.is_relative_to(Path.cwd()) else path)


async def describe(service: Service, caller: Caller, run: Run) -> list[str]:
    body: Iterable[str] = ()
    if run.status == "published":
        body = summary.published((await results.publication(service, caller, run.run_id)).record)
    elif run.review:
        asked = await reviews.history(service, caller, run.run_id)
        body = summary.under_review(asked[run.review.number - 1].request)
    return [summary.headline(run), *body, summary.cost(run), *summary.next_steps(run)]
