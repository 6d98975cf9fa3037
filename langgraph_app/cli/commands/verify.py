from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.output import Command, json_option, print_json

if TYPE_CHECKING:
    from langgraph_app.audit.verify import Problem, Verification


@click.command("verify", cls=Command)
@click.argument(
    "folder", metavar="DIR", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@click.option(
    "--key",
    "keys",
    multiple=True,
    metavar="KEY",
    help="Fail unless this public key signed the record. Repeat it to accept any of several.",
)
@click.option("--show-key", is_flag=True, help="Print this installation's public key and exit.")
@click.option("--schema", is_flag=True, help="Print the record's JSON Schema and exit.")
@json_option
def command(
    folder: Path | None, keys: tuple[str, ...], show_key: bool, schema: bool, as_json: bool
) -> None:
    """Check the article in DIR against its assurance record, and say who signed that.

    It runs offline, and exits with 1 if the two no longer agree.
    """
    from langgraph_app.audit.verify import record_schema, verify

    if schema:
        click.echo(record_schema(), nl=False)
    elif show_key:
        _print_key(as_json)
    elif folder is None:
        raise click.UsageError("Missing argument 'DIR'.")
    else:
        result = verify(folder, keys)
        if as_json:
            print_json(result)
        else:
            click.echo("\n".join(_lines(result, "the key given" if keys else "this installation")))
        if not result.verified:
            click.get_current_context().exit(1)


def _print_key(as_json: bool) -> None:
    from langgraph_app.audit.keys import KEY_VARIABLE, installation_key
    from langgraph_app.core.errors import BadSettings

    if (key := installation_key()) is None:
        raise BadSettings("This installation has no signing key.", remedy=f"Set {KEY_VARIABLE}.")
    if as_json:
        print_json({"key": key.public})
    else:
        click.echo(key.public)


def _lines(result: "Verification", trusted_signer: str) -> Iterator[str]:
    from langgraph_app.core.types import one_line

    def told(problem: "Problem") -> str:
        text = f"\n    {one_line(problem.text)}" if problem.text else ""
        return f"{one_line(problem.message)} [{problem.check}]{text}"

    if not result.verified:
        yield from map(told, result.problems)
        yield "Not verified."
        return
    file = one_line(result.file)
    if result.trusted:
        yield f"Verified {file}: signed by {trusted_signer}, {result.signed_by}."
    elif result.signed_by:
        yield f"{file} matches its record, which is signed by an unknown key, {result.signed_by}."
        yield "Anyone can make a key. To rule out a forgery, give the publisher's with --key."
    else:
        yield f"{file} matches its record, which is unsigned."
        yield "Someone could have changed the two together."
    yield f"SHA-256 {result.text_sha256}"
    checker = f", checked by {one_line(result.checker)}" if result.checker else ""
    approver = f", approved by {one_line(result.approver)}" if result.approver else ""
    yield f"The record gives {result.claims} claim(s){checker}{approver}."
    if result.not_compared:
        yield f"Not compared: {', '.join(result.not_compared)}."
    yield from (f"Note, from this version's checker: {told(note)}" for note in result.notes)
