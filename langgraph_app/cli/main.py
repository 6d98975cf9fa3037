"""The `copydesk` command: lists its subcommands, and turns errors into exit codes."""

import click

from langgraph_app.cli import batch, catalog, checking, collections, operations, runs, writing

_COMMANDS = (
    *(writing.write, writing.page, writing.revise, writing.review, writing.edit, writing.resume),
    batch.batch,
    *(runs.list_runs, runs.show, runs.export, runs.release, runs.cancel, runs.delete),
    *(runs.replay_run, runs.failures),
    *(checking.check, checking.verify_folder),
    collections.collections_group,
    *(catalog.show_catalog, catalog.init, catalog.draw_style),
    *(operations.serve, operations.run_worker, operations.keys_group, operations.doctor),
    *(operations.backup, operations.restore, operations.prune, operations.simulate),
)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        from langgraph_app.core.errors import BadInput, CopydeskError

        try:
            return super().invoke(ctx)
        except CopydeskError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, BadInput) else 1)


@click.group(cls=_Group, commands=_COMMANDS)
@click.version_option(package_name="copydesk")
def main() -> None:
    """Turn a brief and sources into an article that you can stand behind.

    Exit codes: 0 done, 1 failed or refused, 2 bad input or settings, 3 waiting for review.
    """
