"""Sends a published article to one of the operator's targets, once."""

from dataclasses import dataclass, replace

from langgraph_app.core.errors import Conflict, CopydeskError, NotFound
from langgraph_app.core.types import Value
from langgraph_app.delivery.exports.published import PublishedArticle, checked_article
from langgraph_app.delivery.release.payload import EditedAtTarget, Payload, PostIsLive, Unclear
from langgraph_app.delivery.release.settings import Kind, TargetSettings
from langgraph_app.service import results, runs
from langgraph_app.service.access import Caller, audit
from langgraph_app.service.wiring import Service
from langgraph_app.storage.location import home
from langgraph_app.storage.releases import Release as Release
from langgraph_app.storage.releases import SenderLease, held_by_targets, releases_of, sole_sender
from langgraph_app.storage.runs import Run


class Target(Value):
    name: str
    kind: Kind


class ReleaseOutcome(Release):
    sent: bool
    """False when it had been released already, and nothing was sent."""


def targets(service: Service, caller: Caller) -> list[Target]:
    """Those that the caller's workspace may release to."""
    configured = service.settings.targets.items()
    return [Target(name=n, kind=t.kind) for n, t in configured if t.open_to(caller.workspace)]


async def releases(service: Service, caller: Caller, run_id: str) -> list[Release]:
    run = await runs.get(service, caller, run_id)
    return await releases_of(service.database, run.run_id)


async def held(service: Service, caller: Caller, run_id: str) -> list[Release]:
    """For each target that has some version of this article, the release that it holds."""
    run = await runs.get(service, caller, run_id)
    return await held_by_targets(service.database, run.root_id)


async def release(
    service: Service,
    caller: Caller,
    run_id: str,
    to: str,
    *,
    live: bool = False,
    again: bool = False,
    overwrite: bool = False,
) -> ReleaseOutcome:
    """With `again`, send even what was released before, as when its post has been deleted.

    With `overwrite`, replace even changes that this version does not have.
    """
    from langgraph_app.delivery.release.targets import destination_of

    caller.require("reviewer")
    run = await runs.get(service, caller, run_id)
    target = _target(service, caller, to)
    published = checked_article(await results.publication(service, caller, run_id))
    live = live and target.kind != "folder"
    destination, seconds = destination_of(target, home()), service.settings.service.lease_seconds

    async with sole_sender(service.database, run.root_id, destination, seconds) as lease:
        earlier = await lease.releases()
        own = [each for each in earlier if each.run_id == run_id]
        _refuse_older_version(earlier, run.version)
        if not again and (done := _already_done(own, live)):
            return ReleaseOutcome(**dict(done), sent=False)
        if not overwrite:
            _refuse_lost_changes(earlier, run, await runs.versions(service, caller, run_id))
        intent = await lease.intend(
            run_id, to, target.kind, published.record.text_sha256, live=live, by=caller.name
        )
        in_doubt = any(each.status == "unclear" and each.live == live for each in own)
        attempt = _ReleaseAttempt(service, caller, lease, intent, earlier)
        payload = await attempt.payload(published, overwrite)
        sent = await attempt.send(target, payload, in_doubt)
        return ReleaseOutcome(**dict(sent), sent=True)


@dataclass(frozen=True)
class _ReleaseAttempt:
    service: Service
    caller: Caller
    lease: SenderLease
    intent: Release
    earlier: list[Release]

    async def payload(self, published: PublishedArticle, overwrite: bool) -> Payload:
        intent, key = self.intent, await self.lease.key()
        payload = Payload(
            published, key, intent.version, intent.live, intent.release_id, intent.created_at
        )
        before = []
        # Even a refusal can leave a post behind, so failed releases count.
        others = {(each.version, each.run_id) for each in self.earlier}
        for version, run_id in sorted(others - {(intent.version, intent.run_id)}):
            sent = checked_article(await results.publication(self.service, self.caller, run_id))
            before.append(replace(payload, published=sent, version=version))
        return replace(payload, earlier=tuple(before), overwrite=overwrite)

    async def send(self, target: TargetSettings, payload: Payload, in_doubt: bool) -> Release:
        from langgraph_app.delivery.release.targets import deliver

        lease, intent = self.lease, self.intent
        await self._audit("release.requested", intent)
        try:
            post = await deliver(target, home(), payload, await lease.progress(), lease.save)
        except (EditedAtTarget, PostIsLive) as refusal:
            before = (each for each in self.earlier if each.release_id == intent.release_id)
            await lease.withdraw(intent, next(before, None))
            await self._audit("release.refused", intent.model_copy(update={"error": refusal.cause}))
            raise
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
    """A live release satisfies a request for a draft, but a draft does not satisfy `live`."""
    done = [each for each in own if each.status == "released"]
    enough = [each for each in done if not live or each.live or each.state == "live"]
    return max(enough, key=lambda each: each.updated_at, default=None)


def _refuse_older_version(earlier: list[Release], version: int) -> None:
    for other in earlier:
        if other.version > version and (other.status != "failed" or other.url):
            raise Conflict(
                f"Version {other.version} of this article has gone to that target, "
                f"and version {version} would replace it.",
                remedy=f"Release run {other.run_id}, or make a newer version from it.",
            )


def _refuse_lost_changes(earlier: list[Release], run: Run, versions: list[Run]) -> None:
    """A version made from an older one lacks the corrections that came between."""
    parents = {version.run_id: version.parent_id for version in versions}
    line = [run.run_id]
    while parent := parents[line[-1]]:
        line.append(parent)
    arrived = [each for each in earlier if each.status != "failed" or each.url]
    last = max(arrived, key=lambda each: each.version, default=None)
    if last and last.run_id not in line:
        raise Conflict(
            f"That target has version {last.version}, and version {run.version} was not made "
            "from it, so its changes would be lost.",
            remedy="If you mean that, release it with --overwrite.",
            kind="drops_a_version",
        )
