"""`copydesk show`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.options import run_argument
from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.runs import RunDetails
    from langgraph_app.service.wiring import Service


@click.command("show", cls=Command)
@run_argument
@json_option
def command(run_id: str, as_json: bool) -> None:
    """Show how a run stands, and the text if it waits for review."""

    async def work(service: "Service", caller: "Caller") -> None:
        from langgraph_app.cli.steering import describe
        from langgraph_app.service import results, runs

        run = await runs.details(service, caller, run_id)
        state = await results.last_state(service, caller, run_id)
        text = await _waiting_text(service, caller, run)
        if as_json:
            print_json({**dict(run), "text": text})
            return
        lines = [*await describe(service, caller, run), *_particulars(run, state)]
        click.echo("\n".join([text, *lines] if text else lines))

    in_service(work)


async def _waiting_text(service: "Service", caller: "Caller", run: "RunDetails") -> str | None:
    from langgraph_app.service.reviews import history

    if run.review is None:
        return None
    return (await history(service, caller, run.run_id))[run.review.number - 1].request.text


def _particulars(run: "RunDetails", state: object) -> Iterator[str]:
    from langgraph_app.cli.summary import row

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
