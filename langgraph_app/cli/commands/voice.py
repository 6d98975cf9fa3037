from pathlib import Path

import click


@click.command("voice")
@click.argument("samples", nargs=-1, required=True)
@click.option("--name", default="brand", show_default=True, help="The new style's name.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write this file instead of one in your catalog.",
)
def command(samples: tuple[str, ...], name: str, out: Path | None) -> None:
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
