from pathlib import Path

import click


@click.command("init")
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path | None) -> None:
    """Start a catalog for your team's formats and house rules.

    Without FOLDER, it goes where Copydesk looks by default. No file is ever replaced.
    """
    import shlex

    from langgraph_app.catalog.loader import start_catalog
    from langgraph_app.service.settings import team_folder

    folder = (folder or team_folder()).absolute()
    for path, new in start_catalog(folder).items():
        click.echo(f"{'Wrote' if new else 'Kept '} {path}")
    if folder.resolve() != team_folder().resolve():
        click.echo(f"\nTo use it: export COPYDESK_CATALOG={shlex.quote(str(folder))}")
    click.echo("\nEdit the files, then check them with: copydesk catalog")
