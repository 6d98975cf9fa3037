"""Sends a published article to one of the operator's targets, once."""

from dataclasses import dataclass

from langgraph_app.core.errors import Conflict, CopydeskError, NotFound
from langgraph_app.core.types import Value
from langgraph_app.delivery.edition import Edition, edition_of
from langgraph_app.delivery.settings import Kind, TargetSettings
from langgraph_app.delivery.targets.parcel import Parcel, Unclear
from langgraph_app.service import results, runs
from langgraph_app.service.access import Caller, audit
from langgraph_app.service.context import Service
from langgraph_app.storage.location import home
from langgraph_app.storage.releases import Lease, Release, releases_of, sole_sender


class Target(Value):
    name: str
    kind: Kind


class Outcome(Release):
    sent: bool
    """False when it had been released already, and nothing was sent."""


def targets(service: Service, caller: Caller) -> list[Target]:
    """Those that the caller's workspace may release to."""
    configured = service.settings.targets.items()
    return [Target(name=n, kind=t.kind) for n, t in configured if t.open_to(caller.workspace)]


async def releases(service: Service, caller: Caller, run_id: str) -> list[Release]:
    run = await runs.get(service, caller, run_id)
    return await releases_of(service.database, run.run_id)


async def release(
    service: Service,
    caller: Caller,
    run_id: str,
    to: str,
    *,
    live: bool = False,
    again: bool = False,
) -> Outcome:
    """With `again`, send even what was released before, as when its post has been deleted."""
    from langgraph_app.delivery.targets.dispatch import destination_of

    caller.require("reviewer")
    run = await runs.get(service, caller, run_id)
    target = _target(service, caller, to)
    edition = edition_of(await results.publication(service, caller, run_id))
    live = live and target.kind != "folder"
    destination, seconds = destination_of(target, home()), service.settings.service.lease_seconds

    async with sole_sender(service.database, run.root_id, destination, seconds) as lease:
        earlier = await lease.releases()
        own = [each for each in earlier if each.run_id == run_id]
        if not again and (done := _already_done(own, live)):
            return Outcome(**dict(done), sent=False)
        _refuse_going_back(earlier, run.version)
        intent = await lease.intend(
            run_id, to, target.kind, edition.record.text_sha256, live=live, by=caller.name
        )
        in_doubt = any(each.status == "unclear" and each.live == live for each in own)
        sent = await _Sending(service, caller, lease, intent).send(target, edition, in_doubt)
        return Outcome(**dict(sent), sent=True)


@dataclass(frozen=True)
class _Sending:
    service: Service
    caller: Caller
    lease: Lease
    intent: Release

    async def send(self, target: TargetSettings, edition: Edition, in_doubt: bool) -> Release:
        from langgraph_app.delivery.targets.dispatch import deliver

        lease, intent = self.lease, self.intent
        key = await lease.key()
        parcel = Parcel(
            edition, key, intent.version, intent.live, intent.release_id, intent.created_at
        )
        await self._audit("release.requested", intent)
        try:
            post = await deliver(target, home(), parcel, await lease.progress(), lease.save)
        except CopydeskError as error:
            unclear = in_doubt or error.kind == Unclear.kind
            ended = await lease.conclude(
                intent, "unclear" if unclear else "failed", error=str(error)
            )
            await self._audit(f"release.{ended.status}", ended)
            raise
        ended = await lease.conclude(intent, "released", post)
        await self._audit("release.sent", ended)
        return ended

    async def _audit(self, action: str, release: Release) -> None:
        shown = {"release_id", "target", "live", "text_sha256", "url", "state", "error"}
        detail = release.model_dump(include=shown, exclude_none=True)
        await audit(self.service, self.caller, action, release.run_id, **detail)


def _target(service: Service, caller: Caller, name: str) -> TargetSettings:
    names = [target.name for target in targets(service, caller)]
    if name in names:
        return service.settings.targets[name]
    add = f"add [targets.NAME] to copydesk.toml, with {caller.workspace!r} among its workspaces"
    raise NotFound(
        f"There is no target {name!r} for this workspace.",
        remedy=f"Choose one of {', '.join(names)}, or {add}." if names else f"First {add}.",
    )


def _already_done(own: list[Release], live: bool) -> Release | None:
    """A live release answers a request for a draft, but not the other way round."""
    done = [each for each in own if each.status == "released"]
    enough = [each for each in done if not live or each.live or each.state == "live"]
    return max(enough, key=lambda each: each.updated_at, default=None)


def _refuse_going_back(earlier: list[Release], version: int) -> None:
    for other in earlier:
        if other.version > version and (other.status != "failed" or other.url):
            raise Conflict(
                f"Version {other.version} of this article has gone to that target, "
                f"and version {version} would replace it.",
                remedy=f"Release run {other.run_id}, or revise this one to make a newer version.",
            )
