"""`copydesk collections`."""

from typing import TYPE_CHECKING

import click

from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.article.evidence import Research
    from langgraph_app.service.access import Caller
    from langgraph_app.service.collections import CollectionInfo, Update
    from langgraph_app.service.wiring import Service

_shared = click.option("--shared", is_flag=True, help="The collection that all workspaces read.")
_workspace = click.option("--workspace", help="Act in this workspace, not the default one.")


@click.group("collections")
def command() -> None:
    """Keep named sets of sources for briefs to write from."""


@command.command(cls=Command)
@click.argument("name")
@click.argument("paths", nargs=-1, required=True)
@click.option("--prune", is_flag=True, help="Remove the files that are not among PATHS.")
@_shared
@_workspace
@json_option
def add(
    name: str,
    paths: tuple[str, ...],
    prune: bool,
    shared: bool,
    workspace: str | None,
    as_json: bool,
) -> None:
    """Add files and folders. Run it again to take in what has changed."""
    from langgraph_app.service import collections

    def progress(done: int, total: int) -> None:
        if done < total:
            click.echo(f"{done:,} of {total:,} files", err=True)

    async def work(service: "Service", caller: "Caller") -> "Update":
        return await collections.add_paths(
            service,
            caller.within(workspace),
            name,
            paths,
            shared=shared,
            prune=prune,
            progress=progress,
        )

    update = in_service(work)
    for message in update.unread:
        click.echo(f"Not read: {message}", err=True)
    if as_json:
        print_json(update)
    else:
        counts = update.model_dump(exclude={"unread"})
        click.echo(f"{name}: {', '.join(f'{count} {what}' for what, count in counts.items())}.")


@command.command("list", cls=Command)
@click.argument("name", required=False)
@_workspace
@json_option
def list_(name: str | None, workspace: str | None, as_json: bool) -> None:
    """List the collections, or the files of one."""
    from langgraph_app.service import collections

    async def every(service: "Service", caller: "Caller") -> "list[CollectionInfo]":
        return await collections.list_collections(
            service,
            caller.within(workspace),
        )

    async def one(service: "Service", caller: "Caller") -> list[str]:
        return await collections.list_files(
            service,
            caller.within(workspace),
            name or "",
        )

    data: dict[str, object]
    if name:
        lines = in_service(one)
        data = {"files": lines}
    else:
        found = in_service(every)
        lines = [f"{c.name}\t{'shared' if c.shared else 'private'}\t{c.files} files" for c in found]
        data = {"collections": [info.model_dump() for info in found]}
    if as_json:
        print_json(data)
    else:
        click.echo("\n".join(lines) or "Nothing yet. Use `copydesk collections add NAME PATH`.")


@command.command(cls=Command)
@click.argument("name")
@click.argument("question")
@_workspace
@json_option
def search(name: str, question: str, workspace: str | None, as_json: bool) -> None:
    """Show the passages that best answer a question."""
    from langgraph_app.service import collections

    async def work(service: "Service", caller: "Caller") -> "Research":
        return await collections.search(
            service,
            caller.within(workspace),
            name,
            question,
        )

    research = in_service(work)
    if as_json:
        print_json(research.model_dump(mode="json", include={"sources", "passages"}))
        return
    sources = research.sources_by_id()
    for passage in research.passages:
        place = ", ".join(filter(None, [sources[passage.source].name, passage.locator]))
        click.echo(f"{passage.id}. {place}\n{passage.text}\n")
    if not research.passages:
        click.echo("No passage has any of those words.")


@command.command(cls=Command)
@click.argument("name")
@click.argument("file", required=False)
@_shared
@_workspace
def remove(name: str, file: str | None, shared: bool, workspace: str | None) -> None:
    """Remove one file from a collection, or without FILE the whole collection."""
    from langgraph_app.service import collections

    async def work(service: "Service", caller: "Caller") -> int:
        return await collections.remove(
            service, caller.within(workspace), name, file, shared=shared
        )

    click.echo(f"Removed {in_service(work)} file(s) from {name}.")
