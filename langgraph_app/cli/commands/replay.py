"""`copydesk replay`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.replay import Case, Ending
    from langgraph_app.service.wiring import Service


@click.command("replay", cls=Command)
@click.argument("run_id", metavar="RUN")
@click.option(
    "--save",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the run as a case that pytest can replay, such as tests/cases/NAME.json.",
)
@json_option
def command(run_id: str, save: Path | None, as_json: bool) -> None:
    """Run a run again from its recorded calls, with no model.

    Exits with 1 if it does not end as it did.
    """

    async def work(service: "Service", caller: "Caller") -> tuple["Case", "Ending"]:
        from langgraph_app.service.replay import case_of, replay

        case = await case_of(service, caller, run_id)
        return case, await replay(case, service.extensions)

    case, outcome = in_service(work, drives=True)
    if save:
        from langgraph_app.cli.files import check_folder, write_files

        check_folder(save.parent)
        text = case.model_dump_json(indent=1, exclude_defaults=True)
        write_files(save.parent, {save.name: f"{text}\n".encode()})
    same = outcome == case.expected
    if as_json:
        print_json({"run_id": run_id, "same": same, "recorded": case.expected, "replayed": outcome})
    else:
        click.echo(f"Recorded: {_told(case.expected)}\nReplayed: {_told(outcome)}")
        click.echo("The replay ended the same way." if same else "The replay ended differently.")
    sys.exit(0 if same else 1)


def _told(outcome: "Ending") -> str:
    ending = f"{outcome.error} in {outcome.stage}" if outcome.error else outcome.text_sha256 or ""
    return f"{outcome.status} {ending} after {' → '.join(outcome.route) or 'no stage'}"
