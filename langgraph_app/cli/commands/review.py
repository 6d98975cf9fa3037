"""`copydesk review`."""

import dataclasses
import sys
import time
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.options import Output, comments_of, note_option, output_options, run_argument
from langgraph_app.cli.output import Command
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


@click.command("review", cls=Command)
@run_argument
@click.option("--approve", is_flag=True, help="Publish the text that is waiting.")
@click.option("--reject", metavar="NOTES", help="Send it back to the writer with these notes.")
@click.option("--section", type=click.IntRange(1), metavar="N", help="What the notes are about.")
@note_option
@click.option(
    "--source", "sources", multiple=True, metavar="PATH_OR_URL", help="More to read. Repeatable."
)
@click.option("--vouch", multiple=True, metavar="SENTENCE", help="Answer for a claim. Repeatable.")
@click.option(
    "--withdraw", multiple=True, metavar="SENTENCE", help="Take a vouch back. Repeatable."
)
@click.option("--hash", "shown", metavar="SHA256", help="Decide only if this text is waiting.")
@click.option("--reviewer", metavar="NAME", help="For the record.  [default: your login name]")
@output_options
def command(
    run_id: str,
    approve: bool,
    reject: str | None,
    section: int | None,
    notes: tuple[tuple[str, str], ...],
    sources: tuple[str, ...],
    vouch: tuple[str, ...],
    withdraw: tuple[str, ...],
    shown: str | None,
    reviewer: str | None,
    output: Output,
) -> None:
    """Decide a waiting review, and continue the run.

    Read the text first with `copydesk show RUN`. If someone else decides first, this exits with 1.
    With only --vouch or --withdraw, the text goes through the gate again.
    """
    began = time.monotonic()
    from langgraph_app.core.errors import BadInput

    rejects = reject is not None or bool(notes)
    if (approve and rejects) or not (approve or rejects or vouch or withdraw):
        raise BadInput("A review needs one decision.", remedy="Give --approve or --reject NOTES.")

    async def work(service: "Service", caller: "Caller") -> int:
        from langgraph_app.cli.steering import carry_through
        from langgraph_app.service import reviews

        review = await reviews.waiting(service, caller, run_id, since=began)
        caller = dataclasses.replace(caller, name=reviewer or caller.name)
        decision = reviews.decision_of(
            caller,
            action="approve" if approve else "reject" if rejects else "edit",
            text_sha256=shown or review.request.text_sha256,
            notes=reject or "",
            section=section and section - 1,
            sources=sources,
            comments=comments_of(notes),
            vouch=vouch,
            withdraw=withdraw,
        )
        run = await reviews.decide(service, caller, run_id, review.number, decision)
        return await carry_through(service, caller, run, output)

    sys.exit(in_service(work))
