"""Commands about a team's catalog: catalog, init and voice."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.command import (
    Command,
    json_option,
    print_json,
)

if TYPE_CHECKING:
    from langgraph_app.catalog.catalog import Catalog


@click.command("catalog", cls=Command)
@click.argument("name", required=False)
@json_option
def show_catalog(name: str | None, as_json: bool) -> None:
    """Check the catalog and list it, or show the entry NAME with all that it inherits."""
    import yaml

    from langgraph_app.catalog.loader import load_catalog
    from langgraph_app.service.settings import load_settings

    folder = load_settings().catalog
    catalog = load_catalog(folder)
    shown = _named(catalog, name) if name else catalog.describe().model_dump(mode="json")
    if as_json:
        print_json(shown)
    elif name:
        for path, entry in shown.items():
            click.echo(f"# {path}\n{yaml.safe_dump(entry, sort_keys=False, allow_unicode=True)}")
    else:
        for kind, entries in shown.items():
            click.secho(kind.title(), bold=True)
            click.echo("".join(f"  {e['name']:<20} {e['description']}\n" for e in entries))
        click.echo(f"Your own entries: {folder}" if folder else "Add your own with: copydesk init")


def _named(catalog: Catalog, name: str) -> dict[str, Any]:
    """Every entry of that name, since a template and a style may share one."""
    from langgraph_app.catalog.catalog import find

    kinds = vars(catalog)
    name, _ = find("entry", {n: e for entries in kinds.values() for n, e in entries.items()}, name)
    return {
        f"{kind}/{name}.yaml": entries[name].model_dump(
            mode="json", exclude_none=True, exclude={"extends"}
        )
        for kind, entries in kinds.items()
        if name in entries
    }


@click.command("init", cls=Command)
@click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path))
def init(folder: Path | None) -> None:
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


@click.command("voice", cls=Command)
@click.argument("samples", nargs=-1, required=True)
@click.option("--name", default="brand", show_default=True, help="The new style's name.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this file instead of one in your catalog.",
)
def draw_style(samples: tuple[str, ...], name: str, out: Path | None) -> None:
    """Draw an editable style from SAMPLES of your writing: files or folders."""
    from langgraph_app.catalog.loader import add_file
    from langgraph_app.checks.seo import slugify
    from langgraph_app.core.errors import BadInput
    from langgraph_app.service.settings import load_settings, team_folder
    from langgraph_app.service.voice import draw_voice

    voice = draw_voice(samples, load_settings())
    path = out or team_folder() / "styles" / f"{slugify(name)}.yaml"
    if not add_file(path, voice.yaml):
        raise BadInput(f"{path} exists.", remedy="Choose another --name or --out, or remove it.")
    for problem in voice.unread:
        click.echo(f"Not read: {problem}", err=True)
    click.echo(f"{voice.yaml}\nWrote {path}")
    if not out:
        click.echo(f"Use it with: copydesk write TOPIC --style {path.stem}")
