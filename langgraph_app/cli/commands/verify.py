from pathlib import Path

import click

from langgraph_app.cli.output import Command, json_option, print_json


def _print_schema(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        from langgraph_app.service.verifying import record_schema

        click.echo(record_schema(), nl=False)
        ctx.exit()


@click.command("verify", cls=Command)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--schema",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_schema,
    help="Print the record's JSON Schema and exit.",
)
@json_option
def command(folder: Path, as_json: bool) -> None:
    """Check the article in DIR against its assurance record.

    It runs offline, and exits with 1 if the two no longer agree.
    """
    from langgraph_app.core.types import one_line
    from langgraph_app.service.verifying import verify

    result = verify(folder)
    if as_json:
        print_json(result)
    elif result.verified:
        click.echo(f"Verified {one_line(result.file)}: {result.claims} claim(s) checked again.")
        click.echo(f"SHA-256 {result.text_sha256}")
        if result.not_compared:
            click.echo(f"Not compared: {', '.join(result.not_compared)}.")
    else:
        for problem in result.problems:
            text = f"\n    {one_line(problem.text)}" if problem.text else ""
            click.echo(f"{one_line(problem.message)} [{problem.check}]{text}")
        click.echo("Not verified.")
    if not result.verified:
        click.get_current_context().exit(1)
