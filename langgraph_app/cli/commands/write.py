"""`copydesk write`."""

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from langgraph_app.cli.options import Output, output_options, run_id_option
from langgraph_app.cli.output import Command
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


def _named_values(_: object, __: object, pairs: tuple[str, ...]) -> dict[str, str]:
    if unnamed := [pair for pair in pairs if "=" not in pair]:
        raise click.BadParameter(f"{unnamed[0]!r} is not NAME=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


def _repeatable(
    flag: str, field: str, metavar: str, text: str, **more: Any
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        flag, field, metavar=metavar, multiple=True, help=f"{text} Repeatable.", **more
    )


@click.command("write", cls=Command)
@click.argument("topic", metavar="TOPIC_OR_BRIEF_FILE")
@_repeatable("--source", "sources", "PATH_OR_URL", "A file, folder or page to write from.")
@_repeatable("--require-source", "required_sources", "PATH_OR_URL", "One that must be cited.")
@_repeatable("--collection", "collections", "NAME", "An indexed collection to write from.")
@_repeatable("--search", "search", "NAME", "An outside search to turn on, such as openalex.")
@click.option(
    "--tier",
    type=click.Choice(["quick", "standard", "premium"], case_sensitive=False),
    help="Quick has no editor. Premium waits for a reviewer.  [default: standard]",
)
@click.option("--template", metavar="NAME", help="See `copydesk catalog`.  [default: blog-post]")
@click.option("--words", type=int, help="The length, in place of the template's.")
@click.option("--style", metavar="NAME", help="A voice from the catalog.")
@click.option("--vertical", metavar="NAME", help="A field with its own rules, such as health.")
@click.option("--platform", metavar="NAME", help="Where it will appear.")
@click.option("--audience", help="Who will read it.")
@click.option("--language", metavar="TAG", help="Such as en or pt-BR.  [default: en]")
@click.option("--details", help="Facts and wishes for the writer.")
@_repeatable("--input", "inputs", "NAME=VALUE", "What the template needs.", callback=_named_values)
@_repeatable("--key-message", "key_messages", "TEXT", "What the reader should come away with.")
@_repeatable("--heading", "outline", "TEXT", "A heading of the body, in order.")
@_repeatable("--keep-out", "keep_out", "TEXT", "What the article may not have.")
@_repeatable("--keyword", "keywords", "TEXT", "A keyword for search engines.")
@_repeatable("--disclosure", "disclosures", "TEXT", "Words to insert exactly as given.")
@run_id_option
@output_options
def command(topic: str, run_id: str | None, output: Output, **fields: object) -> None:
    """Write an article from a topic or a brief file.

    article.md and assurance.json are written only once the text has passed every check.
    """
    from langgraph_app.briefs.files import read_brief

    brief = read_brief(topic, **fields)

    async def work(service: "Service", caller: "Caller") -> int:
        from langgraph_app.cli.steering import carry_through
        from langgraph_app.service import runs

        run = await runs.create(service, caller, brief, run_id=run_id)
        if not run.active:
            run = await runs.resume(service, caller, run.run_id)
        return await carry_through(service, caller, run, output)

    sys.exit(in_service(work, drives=True))
