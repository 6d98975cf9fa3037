"""`copydesk keys`."""

import dataclasses
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.output import Command, json_option, print_json
from langgraph_app.cli.session import in_service

if TYPE_CHECKING:
    from langgraph_app.service.access import AccessRole, Caller
    from langgraph_app.service.wiring import Service

_workspace_option = click.option(
    "--workspace", metavar="NAME", help="[default: COPYDESK_WORKSPACE, or default]"
)


def _within(caller: "Caller", workspace: str | None) -> "Caller":
    from langgraph_app.service.access import checked_workspace

    return dataclasses.replace(caller, workspace=checked_workspace(workspace or caller.workspace))


@click.group("keys")
def command() -> None:
    """Make, list and revoke the keys of the API and the desk."""


@command.command(cls=Command)
@click.option(
    "--role",
    required=True,
    type=click.Choice(["writer", "reviewer", "admin"], case_sensitive=False),
    help="A reviewer can also write, and an admin can also review.",
)
@click.option("--name", default="", help="Whose it is. Records and the audit log show this.")
@_workspace_option
@json_option
def create(role: "AccessRole", name: str, workspace: str | None, as_json: bool) -> None:
    """Print a new key. Only its hash is kept, so it cannot be shown again."""

    async def work(service: "Service", caller: "Caller") -> None:
        from langgraph_app.service.access import create_key

        key, secret = await create_key(service, _within(caller, workspace), role, name)
        if as_json:
            print_json({**dict(key), "key": secret})
        else:
            click.echo(f"Key {key.id}: {key.role} in the workspace {key.workspace}.", err=True)
            click.echo(secret)

    in_service(work)


@command.command("list", cls=Command)
@_workspace_option
@json_option
def list_(workspace: str | None, as_json: bool) -> None:
    """List a workspace's keys."""

    async def work(service: "Service", caller: "Caller") -> None:
        from langgraph_app.service.access import list_keys

        keys = await list_keys(service, _within(caller, workspace))
        if as_json:
            print_json({"keys": keys})
            return
        for key in keys:
            click.echo(f"{key.id}  {'revoked' if key.revoked_at else key.role:<8}  {key.name}")

    in_service(work)


@command.command(cls=Command)
@click.argument("key_id", metavar="ID")
@_workspace_option
def revoke(key_id: str, workspace: str | None) -> None:
    """Revoke the key with this id, at once."""

    async def work(service: "Service", caller: "Caller") -> None:
        from langgraph_app.service.access import revoke_key

        key = await revoke_key(service, _within(caller, workspace), key_id)
        click.echo(f"Key {key.id} is revoked.")

    in_service(work)
