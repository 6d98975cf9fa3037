"""With `--json`, standard output is one object, whatever happens."""

import json

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_json(value: object) -> None:
    from pydantic_core import to_jsonable_python

    click.echo(json.dumps(to_jsonable_python(value), indent=2))


def error_json(kind: str, message: str, stage: str = "") -> dict[str, object]:
    return {"kind": kind, "stage": stage or None, "message": message}


def _print_error(kind: str, message: str, stage: str = "") -> None:
    error = error_json(kind, message, stage)
    click.echo(json.dumps({"run_id": None, "status": None, "route": [], "error": error}, indent=2))


class Command(click.Command):
    """Prints an error as that object too. The message and the exit code are left to `main`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if as_json:
                _print_error("bad_input", error.format_message())
            raise

    def invoke(self, ctx: click.Context) -> object:
        from langgraph_app.core.errors import CopydeskError

        try:
            return super().invoke(ctx)
        except CopydeskError as error:
            if ctx.params.get("as_json"):
                _print_error(error.kind, str(error), error.stage)
            raise
        except KeyboardInterrupt:
            if ctx.params.get("as_json"):
                _print_error("interrupted", "The command was interrupted.")
            ctx.exit(130)
