"""Commands that run and maintain an installation: serve, keys, backups, doctor and so on."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from langgraph_app.cli.command import (
    Command,
    confirm,
    in_service,
    json_option,
    print_json,
    print_result,
    with_service,
    yes_option,
)

if TYPE_CHECKING:
    from langgraph_app.service.access import AccessRole, Caller
    from langgraph_app.service.wiring import Service


_workspace_option = click.option(
    "--workspace", metavar="NAME", help="[default: COPYDESK_WORKSPACE, or default]"
)


@contextmanager
def _until_interrupted() -> Iterator[None]:
    """For a server, Ctrl-C and SIGTERM are the normal way to end."""
    with suppress(KeyboardInterrupt):
        yield


@click.command("serve", cls=Command)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="Beyond loopback, put TLS in front of it.")
@click.option("--no-worker", is_flag=True, help="Leave the runs to `copydesk worker`.")
@_until_interrupted()
@with_service(executes=True)
async def serve(service: Service, caller: Caller, port: int, host: str, no_worker: bool) -> None:
    """Serve the API and the desk, with one worker inside."""
    import asyncio

    from langgraph_app.api import app as api
    from langgraph_app.service import deleting, worker
    from langgraph_app.web.app import mount_desk, sign_in_link

    worker.start_logging()
    worker.prepare(service)
    app = api.create_app(service)
    mount_desk(app, service)
    with api.listen(host, port) as listener:
        url = api.url_of(listener)
        click.echo(f"Serving at {url} (the API's page is {url}/docs)")
        link = await sign_in_link(service, caller, url)
        click.echo(f"Open the desk (the link works once, for 30 minutes): {link}")
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(api.serve(app, listener))
            tasks.create_task(deleting.apply_retention(service))
            if not no_worker:
                tasks.create_task(worker.work_in_thread(service))


@click.command("worker", cls=Command)
@click.option(
    "--metrics-port", type=click.IntRange(1, 65535), help="Serve Prometheus metrics on this port."
)
@click.option("--metrics-host", default="127.0.0.1", help="They need no key, so keep it private.")
@_until_interrupted()
@with_service(executes=True)
async def run_worker(
    service: Service, caller: Caller, metrics_port: int | None, metrics_host: str
) -> None:
    """Work on the runs that the API queued.

    Start as many as you like, on any machines that share COPYDESK_DATABASE_URL and the settings.
    SIGTERM or Ctrl-C hands the runs in flight to the others.
    """
    import asyncio

    from langgraph_app.service import deleting, worker

    worker.start_logging()
    worker.prepare(service)
    if metrics_port:
        worker.serve_metrics(metrics_host, metrics_port)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(worker.work(service))
        tasks.create_task(deleting.apply_retention(service))


@click.group("keys")
def keys_group() -> None:
    """Make, list and revoke the keys of the API and the desk."""


@keys_group.command("create", cls=Command)
@click.option(
    "--role",
    required=True,
    type=click.Choice(["writer", "reviewer", "admin"], case_sensitive=False),
    help="A reviewer can also write, and an admin can also review.",
)
@click.option("--name", default="", help="Whose it is. Records and the audit log show this.")
@_workspace_option
@json_option
@with_service()
async def create_key(
    service: Service,
    caller: Caller,
    role: AccessRole,
    name: str,
    workspace: str | None,
    as_json: bool,
) -> None:
    """Print a new key. Only its hash is kept, so it cannot be shown again."""
    from langgraph_app.service import access

    key, secret = await access.create_key(service, caller.within(workspace), role, name)
    if not as_json:
        click.echo(f"Key {key.id}: {key.role} in the workspace {key.workspace}.", err=True)
    print_result(as_json, {**dict(key), "key": secret}, secret)


@keys_group.command("list", cls=Command)
@_workspace_option
@json_option
@with_service()
async def list_keys(service: Service, caller: Caller, workspace: str | None, as_json: bool) -> None:
    """List a workspace's keys."""
    from langgraph_app.service import access

    keys = await access.list_keys(service, caller.within(workspace))
    lines = (
        f"{key.id}  {'revoked' if key.revoked_at else key.role:<8}  {key.name}" for key in keys
    )
    print_result(as_json, {"keys": keys}, *lines)


@keys_group.command("revoke", cls=Command)
@click.argument("key_id", metavar="ID")
@_workspace_option
@with_service()
async def revoke_key(service: Service, caller: Caller, key_id: str, workspace: str | None) -> None:
    """Revoke the key with this id, at once."""
    from langgraph_app.service import access

    key = await access.revoke_key(service, caller.within(workspace), key_id)
    click.echo(f"Key {key.id} is revoked.")


@click.command("backup", cls=Command)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@json_option
@with_service(reads_settings=False)
async def backup(service: Service, caller: Caller, file: Path, as_json: bool) -> None:
    """Write the database, the settings, the catalog and the signing key into one ZIP file.

    The service may go on running. The file holds every workspace's text, so keep it private.
    """
    from langgraph_app.service.backups import back_up

    made = await back_up(service.database, Path.cwd() / file)
    print_result(as_json, made, f"Wrote {made.path}. Runs: {made.runs}. Files: {len(made.files)}.")


@click.command("restore", cls=Command)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@yes_option
@json_option
def restore(file: Path, yes: bool, as_json: bool) -> None:
    """Put a backup in the place of every workspace's data, the settings and the signing key.

    What it replaces is backed up first. The service may go on running.
    """
    from langgraph_app.service import backups

    in_bare_service = partial(in_service, reads_settings=False)
    if not yes and in_bare_service(lambda service, _: backups.is_in_use(service.database)):
        confirm("This replaces the data of every workspace, the settings and the signing key.")
    path = file.absolute()
    done = in_bare_service(lambda service, caller: backups.restore(service.database, caller, path))
    if as_json:
        print_json(done)
        return
    click.echo(f"Restored {done.path}. Runs: {done.runs}. Files: {len(done.files)}.")
    if done.replaced:
        click.echo(f"What was there before is in {done.replaced}. Delete it once all is well.")
        click.echo("A running `serve` or `worker` takes up other settings when it is restarted.")


@click.command("prune", cls=Command)
@click.option(
    "--days",
    type=click.IntRange(0, 36_500),
    default=0,
    show_default=True,
    help="Only runs that ended at least this long ago.",
)
@click.option(
    "--unfinished",
    is_flag=True,
    help="Failed and cancelled runs too. They can then no longer be resumed.",
)
@json_option
@with_service()
async def prune(
    service: Service, caller: Caller, days: int, unfinished: bool, as_json: bool
) -> None:
    """Delete the checkpoints of published runs, in every workspace.

    Articles and records stay, and a pruned run can still be exported, revised and replayed.
    If `service.retention_days` is set, the runs that are past it are deleted whole.
    """
    from langgraph_app.service import deleting

    deleted = await deleting.expire(service)
    count = await deleting.prune(service, days=days, unfinished=unfinished)
    counts, lines = {"pruned": count}, [f"Pruned {count} {'run' if count == 1 else 'runs'}."]
    if deleted:
        counts["deleted"] = deleted
        lines.append(f"Deleted {deleted} that were past their retention.")
    print_result(as_json, counts, *lines)


@click.command("doctor", cls=Command)
@click.option("--no-calls", is_flag=True, help="Contact no model or retriever. Download nothing.")
@json_option
def doctor(no_calls: bool, as_json: bool) -> None:
    """Test the database, the settings, each model and each retriever.

    Each model and retriever gets one small call. The embedded model is downloaded if need be.
    """
    from langgraph_app.service.doctor import examine

    found = examine(
        lambda each: click.echo(f"{each.status:<8}{each.part}: {each.detail}", err=as_json),
        calls=not no_calls,
    )
    healthy = all(each.status == "ok" for each in found)
    print_result(as_json, {"ok": healthy, "parts": found})
    sys.exit(0 if healthy else 1)


@click.command("simulate")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="0 takes a free port.")
@click.option(
    "--latency", is_flag=True, help="Be as slow as a hosted model: 0.5 s, then 60 tokens/s."
)
@click.option(
    "--fault",
    "faults",
    multiple=True,
    metavar="KIND[:TIMES][@TASK]",
    help="Give a bad reply, such as cut_off, 429:3 or refusal:always@planner. Repeatable.",
)
@click.option(
    "--thinking", type=click.IntRange(0), default=0, metavar="TOKENS", help="In each call."
)
@click.option("--requests", type=click.IntRange(0), default=0, help="The most in a minute.")
@click.option("--new-schemas", type=click.IntRange(0), default=0, help="The most in a minute.")
@click.option("--one-at-a-time", is_flag=True, help="Other requests wait in silence.")
def simulate(
    port: int,
    latency: bool,
    faults: tuple[str, ...],
    thinking: int,
    requests: int,
    new_schemas: int,
    one_at_a_time: bool,
) -> None:
    """Serve a stand-in model on loopback, for tests and benchmarks."""
    from langgraph_app.core.errors import BadInput
    from langgraph_app.testing.script import Script
    from langgraph_app.testing.simulator import HOSTED, Latency, Limits, Simulator

    script = Script(remember=False)
    for fault in faults:
        named, _, task = fault.partition("@")
        kind, _, times = named.partition(":")
        if not (times in ("", "always") or times.isdecimal()):
            raise BadInput(
                f"--fault {fault}: {times} is no count.", remedy="Use a number or always."
            )
        script.fault(
            kind, *filter(None, [task]), times=None if times == "always" else int(times or 1)
        )
    limits = Limits(
        thinking_tokens=thinking,
        requests=requests,
        new_schemas=new_schemas,
        one_at_a_time=one_at_a_time,
    )
    simulator = Simulator(script, HOSTED if latency else Latency(), limits=limits)
    try:
        server, listener = simulator.server(port)
    except OSError as error:
        raise BadInput(f"Port {port} cannot be used: {error}.", remedy="Choose another.") from error
    click.echo(f"OPENAI_BASE_URL={simulator.url} COPYDESK_MODEL=openai:simulated")
    server.run([listener])
