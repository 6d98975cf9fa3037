"""The `copydesk` command: finds its subcommands, and turns errors into exit codes."""

import pkgutil
from importlib import import_module

import click

from langgraph_app.cli import commands


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        from langgraph_app.core.errors import BadInput, CopydeskError

        try:
            return super().invoke(ctx)
        except CopydeskError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, BadInput) else 1)


@click.group(cls=_Commands)
@click.version_option(package_name="copydesk")
def main() -> None:
    """Turn a brief and sources into an article that you can stand behind.

    Exit codes: 0 done, 1 failed or refused, 2 bad input or settings, 3 waiting for review.
    """
