"""Commands about stored runs: list, show, export, release, cancel, delete, replay and count."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.command import (
    Command,
    confirm,
    in_service,
    json_option,
    print_json,
    print_result,
    run_argument,
    with_service,
    yes_option,
)
from langgraph_app.cli.output import Output, check_folder, output_options, write_files

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.replay import Ending
    from langgraph_app.service.runs import RunDetails
    from langgraph_app.service.wiring import Service


_STATUSES = ["queued", "running", "awaiting_review", "published", "failed", "cancelled"]


@click.command("runs", cls=Command)
@click.option("--status", type=click.Choice(_STATUSES, case_sensitive=False))
@click.option("--search", default="", metavar="WORDS", help="Words of the topic, title or id.")
@click.option("--limit", type=click.IntRange(1, 10_000), default=50, show_default=True)
@click.option("--before", type=click.IntRange(0, 2**62), metavar="N", help="For the next page.")
@json_option
@with_service()
async def list_runs(service: Service, caller: Caller, as_json: bool, **filters: Any) -> None:
    """List runs, newest first."""
    from langgraph_app.service import runs

    page = await runs.list_runs(service, caller, **filters)
    if as_json:
        print_json(page)
        return
    width = max((len(run.run_id) for run in page.runs), default=0)
    for run in page.runs:
        status = "stopped" if run.stalled else run.status
        when = f"{run.created_at.astimezone():%Y-%m-%d %H:%M}"
        version = f" (version {run.version})" if run.version > 1 else ""
        click.echo(f"{run.run_id:<{width}}  {status:<15}  {when}  {run.title[:80]}{version}")
    if page.next:
        click.echo(f"There are more. Add --before {page.next}", err=True)
    if not page.runs:
        click.echo("No runs.", err=True)


@click.command("show", cls=Command)
@run_argument
@json_option
@with_service()
async def show(service: Service, caller: Caller, run_id: str, as_json: bool) -> None:
    """Show how a run stands, and the text if it waits for review."""
    from langgraph_app.cli.report import describe
    from langgraph_app.service import results, reviews, runs

    run = await runs.details(service, caller, run_id)
    review = run.review and await reviews.get(service, caller, run_id, run.review.number)
    text = review.request.text if review else None
    if as_json:
        print_json({**dict(run), "text": text})
        return
    state = await results.last_state(service, caller, run_id)
    lines = [*await describe(service, caller, run), *_details(run, state)]
    click.echo("\n".join([text, *lines] if text else lines))


def _details(run: RunDetails, state: object) -> Iterator[str]:
    from langgraph_app.cli.report import row

    yield row("Route", " > ".join(run.route) or "not begun")
    if run.parent_id:
        yield row("Version", f"{run.version}, revised from {run.parent_id}")
    if plan := getattr(state, "plan", None):
        for number, section in enumerate(plan.sections, 1):
            yield row(f"Section {number}", section.heading or f"({section.role})")
    if page := getattr(state, "page", None):
        for number, section in enumerate(page.sections, 1):
            yield row(f"Section {number}", section.heading)
    if run.error:
        yield row("Error", f"{run.error.message} [{run.error.kind}]")
    if run.error_detail:
        yield row("Detail", run.error_detail)
    for release in run.releases:
        yield row("Release", f"{release.target}: {release.status} {release.url or ''}")


@click.command("export", cls=Command)
@run_argument
@output_options
@with_service()
async def export(service: Service, caller: Caller, run_id: str, output: Output) -> int:
    """Write the files of a published run."""
    from langgraph_app.cli.report import write_and_report
    from langgraph_app.service import runs

    return await write_and_report(service, caller, await runs.get(service, caller, run_id), output)


@click.command("release", cls=Command)
@click.argument("run_id", metavar="RUN")
@click.option("--to", required=True, metavar="NAME", help="A [targets.NAME] of copydesk.toml.")
@click.option("--live", is_flag=True, help="Put the post before readers, or change one that is.")
@click.option("--again", is_flag=True, help="Send even if this version was released there before.")
@click.option("--overwrite", is_flag=True, help="Replace even edits that were made at the target.")
@json_option
@with_service()
async def release(
    service: Service, caller: Caller, run_id: str, to: str, as_json: bool, **options: bool
) -> None:
    """Send a published article to a blog, a folder or a webhook.

    A blog gets a draft, and releasing twice sends once. A new version updates the same post. If
    someone has edited it there, this shows the difference and exits with 1.
    """
    from langgraph_app.service import releasing

    outcome = await releasing.release(service, caller, run_id, to, **options)
    if as_json:
        print_json(outcome)
    else:
        verb = "Released" if outcome.sent else "Already released"
        click.echo(f"{verb} to {to} ({outcome.state}): {outcome.url}")


@click.command("cancel", cls=Command)
@run_argument
@json_option
@with_service()
async def cancel(service: Service, caller: Caller, run_id: str, as_json: bool) -> None:
    """Stop a run, whichever process has it. It can be resumed later."""
    from langgraph_app.service import runs

    run = await runs.cancel(service, caller, run_id)
    print_result(as_json, run, f"Run {run.run_id} is cancelled.")


@click.command("delete", cls=Command)
@run_argument
@click.option("--revisions", is_flag=True, help="Also the versions that were made from it.")
@yes_option
@json_option
def delete(run_id: str, revisions: bool, yes: bool, as_json: bool) -> None:
    """Delete a run for good, with every source text that nothing else uses.

    Files that it wrote, and posts that it released, stay where they are.
    """
    from langgraph_app.service import deleting

    if not yes:
        versions = in_service(partial(deleting.versions_to_delete, run_id=run_id))
        for run in versions:
            click.echo(f"{run.run_id}  version {run.version}, {run.status}: {run.title}", err=True)
        revisions = len(versions) > 1
        confirm(f"This deletes {'them all' if revisions else 'it'} for good.")
    done = in_service(partial(deleting.delete, run_id=run_id, revisions=revisions))
    print_result(as_json, done, f"Deleted {', '.join(done.deleted)}.")
    if done.sources_kept and not as_json:
        click.echo(f"Sources kept, since a collection or a run has them: {done.sources_kept}.")


@click.command("replay", cls=Command)
@click.argument("run_id", metavar="RUN")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the run as a case that pytest can replay, such as tests/cases/NAME.json.",
)
@json_option
@with_service(executes=True)
async def replay_run(
    service: Service, caller: Caller, run_id: str, save: Path | None, as_json: bool
) -> int:
    """Run a run again from its recorded calls, with no model.

    Exits with 1 if it does not end as it did.
    """
    from langgraph_app.service.replay import case_of, replay

    case = await case_of(service, caller, run_id)
    ending = await replay(case, service.extensions)
    if save:
        check_folder(save.parent)
        text = case.model_dump_json(indent=1, exclude_defaults=True)
        write_files(save.parent, {save.name: f"{text}\n".encode()})
    same = ending == case.expected
    print_result(
        as_json,
        {"run_id": run_id, "same": same, "recorded": case.expected, "replayed": ending},
        f"Recorded: {_in_words(case.expected)}\nReplayed: {_in_words(ending)}",
        "The replay ended the same way." if same else "The replay ended differently.",
    )
    return 0 if same else 1


def _in_words(outcome: Ending) -> str:
    ending = f"{outcome.error} in {outcome.stage}" if outcome.error else outcome.text_sha256 or ""
    return f"{outcome.status} {ending} after {' → '.join(outcome.route) or 'no stage'}"


@click.command("failures", cls=Command)
@click.option("--days", type=click.FloatRange(0, 36_500), default=30, show_default=True)
@json_option
@with_service()
async def failures(service: Service, caller: Caller, days: float, as_json: bool) -> None:
    """Count failures and repairs by kind, stage, model and prompt version."""
    from langgraph_app.service.statistics import count_faults

    faults = await count_faults(service, caller, days)
    if as_json:
        print_json({"days": days, "failures": faults})
        return
    if not faults:
        click.echo(f"No failure or repair in the last {days:g} days.")
        return
    rows = [("COUNT", "OUTCOME", "KIND", "STAGE", "MODEL", "PROMPT")]
    rows += [(str(t.count), t.outcome, t.kind, t.stage, t.model, t.prompt) for t in faults]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
