"""`copydesk failures`."""

import click

from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service


@click.command("failures", cls=Command)
@click.option("--days", type=click.FloatRange(0, 36_500), default=30, show_default=True)
@json_option
def command(days: float, as_json: bool) -> None:
    """Count failures and repairs by kind, stage, model and prompt version."""
    from langgraph_app.service.statistics import count_faults

    troubles = in_service(lambda service, caller: count_faults(service, caller, days))
    if as_json:
        print_json({"days": days, "failures": troubles})
        return
    if not troubles:
        click.echo(f"No failure or repair in the last {days:g} days.")
        return
    rows = [("COUNT", "OUTCOME", "KIND", "STAGE", "MODEL", "PROMPT")]
    rows += [(str(t.count), t.outcome, t.kind, t.stage, t.model, t.prompt) for t in troubles]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
