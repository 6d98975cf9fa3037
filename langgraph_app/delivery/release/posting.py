"""Keeps exactly one post for an article on a site that has no idempotency key.

The intent is saved before each write, and the site is searched for our marker before the next.
"""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from typing import Protocol

from langgraph_app.delivery.release.outside_edits import EditedAtTarget
from langgraph_app.delivery.release.payload import (
    Parcel,
    Post,
    PostIsLive,
    Progress,
    ReleaseFailed,
    TimedOut,
    Unclear,
)
from langgraph_app.delivery.release.remote import persist


class Site(Protocol):
    async def get(self, post: Post, key: str) -> Post | None:
        """A post that we made, as it is now. None if it was deleted."""

    async def find(self, key: str, slug: str) -> Post | None:
        """The post that carries this article's marker. `slug` is where it is likely to be."""

    async def taken(self, slug: str) -> bool: ...

    async def upload(self, filename: str, png: bytes) -> str:
        """The address that the body should give for this figure."""

    def lines_of(self, parcel: Parcel, figures: dict[str, str]) -> tuple[str, ...]:
        """The `lines` of a post that holds this parcel untouched."""

    async def create(self, parcel: Parcel, figures: dict[str, str], slug: str) -> Post: ...

    async def update(self, parcel: Parcel, figures: dict[str, str], post: Post) -> Post:
        """Replace the text. The slug stays, and so does the state unless the parcel goes live."""


class Posting:
    def __init__(
        self,
        site: Site,
        parcel: Parcel,
        progress: Progress,
        save: Callable[[Progress], Awaitable[None]],
        settle: float,
    ) -> None:
        self._site, self._parcel, self._progress = site, parcel, progress
        self._save, self._settle = save, settle
        self._still_running: TimedOut | None = None

    async def send(self) -> Post:
        post = await persist(self._attempt)
        await self._note(post=post, slug=post.slug, unanswered=False)
        return post

    async def _attempt(self) -> Post:
        if self._progress.unanswered:
            post = await self._look_until_settled()
            if post and self._is_done(post):
                # A person may have edited it since, so its text is not known to be ours.
                return post.model_copy(update={"lines": ()})
        else:
            post = await self._look()
        if self._still_running:
            # A site this slow may save it yet. The next release looks again.
            error = self._still_running
            raise ReleaseFailed(error.cause, remedy=error.remedy, kind=error.kind)
        return await self._write(post)

    async def _write(self, post: Post | None) -> Post:
        if post:
            self._refuse_to_undo(post)
        elif self._progress.post:
            await self._note(post=None, figures={})  # Its figures may have gone with it.
        figures = await self._figures()
        slug = post.slug if post else await self._free_slug()
        await self._note(slug=slug, unanswered=True)
        try:
            if post:
                return await self._site.update(self._parcel, figures, post)
            return await self._site.create(self._parcel, figures, slug)
        except TimedOut as error:
            self._still_running = error
            raise
        except ReleaseFailed as error:
            await self._note(unanswered=isinstance(error, Unclear))
            raise

    def _refuse_to_undo(self, post: Post) -> None:
        parcel, saved = self._parcel, self._progress.post
        ours = {each.stamp: self._lines_of(each) for each in (*parcel.earlier, parcel)}
        if saved and saved.lines:
            # A site may respell what it is sent, so what it answered counts as ours too.
            ours[saved.stamp] = saved.lines
        unchanged = post.lines in (ours[parcel.stamp], self._lines_of(parcel))
        if not (parcel.overwrite or unchanged or post.lines in ours.values()):
            last = post.stamp or (saved.stamp if saved else "")
            raise EditedAtTarget(ours.get(last, ours[parcel.stamp]), post.lines)
        if post.state in ("live", "scheduled") and not (parcel.live or unchanged):
            raise PostIsLive(f"The post is {post.state}, and this would change its text.")

    def _lines_of(self, parcel: Parcel) -> tuple[str, ...]:
        known, images = self._progress.figures, parcel.edition.images()
        figures = {name: known.get(_upload_name(png), "") for name, png in images.items()}
        return self._site.lines_of(parcel, figures)

    async def _look(self) -> Post | None:
        known, key = self._progress.post, self._parcel.key
        post = await self._site.get(known, key) if known else None
        return post or await self._site.find(key, self._progress.slug or self._parcel.slug)

    async def _look_until_settled(self) -> Post | None:
        deadline = time.monotonic() + self._settle
        while True:
            left = deadline - time.monotonic()
            post = await self._look()
            if left <= 0 or (post and self._is_done(post)):
                return post
            await asyncio.sleep(min(1, left))

    def _is_done(self, post: Post) -> bool:
        return post.stamp == self._parcel.stamp and (post.state == "live" or not self._parcel.live)

    async def _free_slug(self) -> str:
        slug = self._parcel.slug
        return f"{slug}-{self._parcel.key[:8]}" if await self._site.taken(slug) else slug

    async def _figures(self) -> dict[str, str]:
        addresses = {}
        for filename, png in self._parcel.edition.images().items():
            name = _upload_name(png)
            if name not in self._progress.figures:
                address = await self._site.upload(name, png)
                await self._note(figures={**self._progress.figures, name: address})
            addresses[filename] = self._progress.figures[name]
        return addresses

    async def _note(self, **changes: object) -> None:
        self._progress = self._progress.model_copy(update=changes)
        await self._save(self._progress)


def _upload_name(png: bytes) -> str:
    return f"figure-{hashlib.sha256(png).hexdigest()[:16]}.png"
