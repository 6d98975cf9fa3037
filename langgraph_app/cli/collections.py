"""`copydesk collections`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from langgraph_app.cli.command import (
    Command,
    json_option,
    print_json,
    print_result,
    with_service,
)

if TYPE_CHECKING:
    from langgraph_app.service.access import Caller
    from langgraph_app.service.wiring import Service


_shared = click.option("--shared", is_flag=True, help="The collection that all workspaces read.")
_workspace = click.option("--workspace", help="Act in this workspace, not the default one.")


@click.group("collections")
def collections_group() -> None:
    """Keep named sets of sources for briefs to write from."""


@collections_group.command("add", cls=Command)
@click.argument("name")
@click.argument("paths", nargs=-1, required=True)
@click.option("--prune", is_flag=True, help="Remove the files that are not among PATHS.")
@_shared
@_workspace
@json_option
@with_service()
async def add(
    service: Service,
    caller: Caller,
    name: str,
    paths: tuple[str, ...],
    workspace: str | None,
    as_json: bool,
    **options: bool,
) -> None:
    """Add files and folders. Run it again to take in what has changed."""
    from langgraph_app.service.collections import add_paths

    def progress(done: int, total: int) -> None:
        if done < total:
            click.echo(f"{done:,} of {total:,} files", err=True)

    update = await add_paths(
        service, caller.within(workspace), name, paths, progress=progress, **options
    )
    for message in update.unread:
        click.echo(f"Not read: {message}", err=True)
    counts = (f"{count} {what}" for what, count in update.model_dump(exclude={"unread"}).items())
    print_result(as_json, update, f"{name}: {', '.join(counts)}.")


@collections_group.command("list", cls=Command)
@click.argument("name", required=False)
@_workspace
@json_option
@with_service()
async def list_(
    service: Service, caller: Caller, name: str | None, workspace: str | None, as_json: bool
) -> None:
    """List the collections, or the files of one."""
    from langgraph_app.service.collections import list_collections, list_files

    if name:
        lines = await list_files(service, caller.within(workspace), name)
        listed: object = {"files": lines}
    else:
        found = await list_collections(service, caller.within(workspace))
        lines = [f"{c.name}\t{'shared' if c.shared else 'private'}\t{c.files} files" for c in found]
        listed = {"collections": found}
    print_result(
        as_json, listed, *lines or ["Nothing yet. Use `copydesk collections add NAME PATH`."]
    )


@collections_group.command("search", cls=Command)
@click.argument("name")
@click.argument("question")
@_workspace
@json_option
@with_service()
async def search(
    service: Service, caller: Caller, name: str, question: str, workspace: str | None, as_json: bool
) -> None:
    """Show the passages that best answer a question."""
    from langgraph_app.service import collections

    research = await collections.search(service, caller.within(workspace), name, question)
    if as_json:
        print_json(research.model_dump(mode="json", include={"sources", "passages"}))
        return
    sources = research.sources_by_id()
    for passage in research.passages:
        place = ", ".join(filter(None, [sources[passage.source].name, passage.locator]))
        click.echo(f"{passage.id}. {place}\n{passage.text}\n")
    if not research.passages:
        click.echo("No passage has any of those words.")


@collections_group.command("remove", cls=Command)
@click.argument("name")
@click.argument("file", required=False)
@_shared
@_workspace
@with_service()
async def remove(
    service: Service,
    caller: Caller,
    name: str,
    file: str | None,
    shared: bool,
    workspace: str | None,
) -> None:
    """Remove one file from a collection, or without FILE the whole collection."""
    from langgraph_app.service import collections

    count = await collections.remove(service, caller.within(workspace), name, file, shared=shared)
    click.echo(f"Removed {count} file(s) from {name}.")
