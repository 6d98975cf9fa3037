"""Releases, and the lease that lets one process at a time send an article to a destination."""

import asyncio
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from langgraph_app.core.errors import Conflict
from langgraph_app.core.types import Value, sha256
from langgraph_app.delivery.release.payload import Post, ReleaseProgress, State
from langgraph_app.delivery.release.settings import Kind
from langgraph_app.storage.database import Database, DatabaseUnavailable, Row

Status = Literal["sending", "released", "unclear", "failed"]

# A sender that died left its release as `sending`.
_RELEASES = """
    select r.release_id, r.run_id, runs.version, r.target, r.kind, r.live, r.text_sha256, r.url,
        r.state, r.error, r.released_by, r.created_at, r.updated_at,
        case when r.status = 'sending' and (p.holder <> r.holder or p.lease_until <= now())
            then 'unclear' else r.status end as status
    from releases r
    join runs on runs.id = r.run_id
    join posts p on p.root_id = runs.root_id and p.destination = r.destination
"""
_HELD = "root_id = %(root)s and destination = %(destination)s and holder = %(holder)s"
_LEASE = "now() + make_interval(secs => %(seconds)s)"


class Release(Value):
    """One version of an article, sent to one target."""

    release_id: str
    run_id: str
    version: int
    target: str
    kind: Kind
    live: bool
    """Whether it was asked to go live."""
    text_sha256: str
    status: Status
    """`unclear` means that the target may have it. Releasing again settles that."""
    url: str | None = None
    state: State | None = None
    """What the target made of it, when it was sent."""
    error: str | None = None
    released_by: str
    created_at: datetime
    updated_at: datetime


async def releases_of(database: Database, run_id: str) -> list[Release]:
    rows = await database.rows(f"{_RELEASES} where r.run_id = %s order by r.created_at", [run_id])
    return [Release(**row) for row in rows]


async def held_by_targets(database: Database, root_id: str) -> list[Release]:
    """No target is ever sent an older version, so it holds the highest that reached it."""
    rows = await database.rows(
        f"""{_RELEASES} where p.root_id = %s and r.release_id = (
                select release_id from releases join runs on id = run_id
                where root_id = p.root_id and destination = p.destination and url is not null
                order by version desc, live desc limit 1
            ) order by r.target""",
        [root_id],
    )
    return [Release(**row) for row in rows]


@dataclass(frozen=True)
class SenderLease:
    """Every write names the holder, so a sender that was overtaken can change nothing."""

    database: Database
    root: str
    destination: str
    seconds: float
    holder: str = field(default_factory=lambda: uuid.uuid4().hex)

    async def key(self) -> str:
        """Names the article outside. Another installation may well have a run of the same id."""
        row = await self._row("select created_at from runs where id = %(root)s")
        return sha256(f"{self.root} {row['created_at'].timestamp():.6f}")[:24]

    async def releases(self) -> list[Release]:
        """Those of every version of the article to this destination."""
        where = "where p.root_id = %(root)s and p.destination = %(destination)s"
        return [Release(**row) for row in await self._rows(f"{_RELEASES} {where}")]

    async def progress(self) -> ReleaseProgress:
        return ReleaseProgress(
            **(await self._row(f"select progress from posts where {_HELD}"))["progress"]
        )

    async def save(self, progress: ReleaseProgress) -> None:
        await self._row(
            f"""update posts set progress = %(progress)s, lease_until = {_LEASE}
                where {_HELD} returning 1""",
            progress=progress.model_dump_json(),
        )

    async def intend(
        self, run_id: str, target: str, kind: Kind, text_sha256: str, *, live: bool, by: str
    ) -> Release:
        """Record what is about to be sent. A repeat keeps its id."""
        row = await self._row(
            f"""insert into releases (release_id, run_id, destination, live, target, kind,
                    text_sha256, status, holder, released_by)
                select %(id)s, %(run)s, destination, %(live)s, %(target)s, %(kind)s,
                    %(hash)s, 'sending', holder, %(by)s from posts where {_HELD}
                on conflict (run_id, destination, live) do update set status = 'sending',
                    holder = excluded.holder, target = excluded.target, error = null,
                    released_by = excluded.released_by, updated_at = now()
                returning release_id""",
            id=f"rel_{uuid.uuid4().hex}", run=run_id, live=live, target=target, kind=kind,
            hash=text_sha256, by=by,
        )  # fmt: skip
        return await self._release(row["release_id"])

    async def conclude(
        self, release: Release, status: Status, post: Post | None = None, error: str | None = None
    ) -> Release:
        await self._row(
            """update releases set status = %(status)s, error = %(error)s, updated_at = now(),
                   url = coalesce(%(url)s, url), state = coalesce(%(state)s, state)
               where release_id = %(id)s and holder = %(holder)s returning 1""",
            id=release.release_id, status=status, error=error,
            url=post and post.url, state=post and post.state,
        )  # fmt: skip
        return await self._release(release.release_id)

    async def withdraw(self, release: Release, before: Release | None) -> None:
        """Nothing was sent, so the release is again what it was `before` this intent."""
        ours = "where release_id = %(release_id)s and holder = %(holder)s returning 1"
        undo = """update releases set status = %(status)s, error = %(error)s,
                      released_by = %(released_by)s, updated_at = %(updated_at)s"""
        await self._row(
            f"{undo if before else 'delete from releases'} {ours}", **dict(before or release)
        )

    async def take(self) -> bool:
        taken = await self._rows(
            f"""insert into posts (root_id, destination, holder, lease_until)
                values (%(root)s, %(destination)s, %(holder)s, {_LEASE})
                on conflict (root_id, destination) do update
                    set holder = excluded.holder, lease_until = excluded.lease_until
                    where posts.lease_until <= now()
                returning 1"""
        )
        return bool(taken)

    async def extend(self, seconds: float) -> None:
        sql = f"update posts set lease_until = {_LEASE} where {_HELD} returning 1"
        await self._rows(sql, seconds=seconds)

    async def _release(self, release_id: str) -> Release:
        return Release(**await self._row(f"{_RELEASES} where r.release_id = %(id)s", id=release_id))

    async def _rows(self, sql: str, **params: object) -> list[Row]:
        return await self.database.rows(sql, vars(self) | params)

    async def _row(self, sql: str, **params: object) -> Row:
        if rows := await self._rows(sql, **params):
            return rows[0]
        raise Conflict(
            "Another process took this release over.", remedy="Release again to see how it ended."
        )


@asynccontextmanager
async def sole_sender(
    database: Database, root_id: str, destination: str, seconds: float
) -> AsyncIterator[SenderLease]:
    """Wait until nobody else is sending this article there, and keep others out meanwhile."""
    lease = SenderLease(database, root_id, destination, seconds)
    while not await lease.take():  # noqa: ASYNC110 - the holder may be another process
        await asyncio.sleep(0.1)
    renewing = asyncio.create_task(_renew(lease))
    try:
        yield lease
    finally:
        renewing.cancel()
        await asyncio.wait([renewing])
        await lease.extend(0)


async def _renew(lease: SenderLease) -> None:
    while True:
        await asyncio.sleep(lease.seconds / 4)
        # If the outage lasts, the sender's next write reports it.
        with suppress(DatabaseUnavailable):
            await lease.extend(lease.seconds)
