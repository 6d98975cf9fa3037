from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.output import Command, json_option, print_json

if TYPE_CHECKING:
    from langgraph_app.catalog.catalog import Catalog


@click.command("catalog", cls=Command)
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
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


def _named(catalog: "Catalog", name: str) -> dict[str, Any]:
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
