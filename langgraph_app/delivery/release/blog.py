"""Keeps exactly one post for an article on a blog, and never undoes an edit made there.

Blogs have no idempotency key. So the intent is saved before each write, and the blog is searched
for our marker before the next.
"""

import asyncio
import hashlib
import time
from collections.abc import Awaitable, Callable
from html.parser import HTMLParser
from typing import Protocol

from langgraph_app.core.types import one_line
from langgraph_app.delivery.release.client import with_retries
from langgraph_app.delivery.release.payload import (
    EditedAtTarget,
    Payload,
    Post,
    PostIsLive,
    ReleaseFailed,
    ReleaseProgress,
    TimedOut,
    Unclear,
)


class Blog(Protocol):
    async def get(self, post: Post, key: str) -> Post | None:
        """A post that we made, as it is now. None if it was deleted."""

    async def find(self, key: str, slug: str) -> Post | None:
        """The post that carries this article's marker. `slug` is where it is likely to be."""

    async def taken(self, slug: str) -> bool: ...

    async def upload(self, filename: str, png: bytes) -> str:
        """The address that the body should give for this figure."""

    def lines_of(self, payload: Payload, figures: dict[str, str]) -> tuple[str, ...]:
        """The `lines` of a post that holds this payload untouched."""

    async def create(self, payload: Payload, figures: dict[str, str], slug: str) -> Post: ...

    async def update(self, payload: Payload, figures: dict[str, str], post: Post) -> Post:
        """Replace the text. The slug stays, and so does the state unless the payload goes live."""


class BlogSender:
    def __init__(
        self,
        blog: Blog,
        payload: Payload,
        progress: ReleaseProgress,
        save: Callable[[ReleaseProgress], Awaitable[None]],
        settle: float,
    ) -> None:
        self._blog, self._payload, self._progress = blog, payload, progress
        self._save, self._settle = save, settle
        self._still_running: TimedOut | None = None

    async def send(self) -> Post:
        post = await with_retries(self._attempt)
        await self._save_progress(post=post, slug=post.slug, unanswered=False)
        return post

    async def _attempt(self) -> Post:
        if self._progress.unanswered:
            post = await self._find_post_when_settled()
            if post and self._is_done(post):
                # A person may have edited it since, so its text is not known to be ours.
                return post.model_copy(update={"lines": ()})
        else:
            post = await self._find_post()
        if self._still_running:
            # The blog may still save the request that timed out. The next release looks again.
            error = self._still_running
            raise ReleaseFailed(error.cause, remedy=error.remedy, kind=error.kind)
        return await self._write(post)

    async def _write(self, post: Post | None) -> Post:
        if post:
            self._refuse_outside_edits(post)
        elif self._progress.post:
            await self._save_progress(post=None, figures={})  # Its figures may have gone with it.
        figures = await self._upload_figures()
        slug = post.slug if post else await self._unused_slug()
        await self._save_progress(slug=slug, unanswered=True)
        try:
            if post:
                return await self._blog.update(self._payload, figures, post)
            return await self._blog.create(self._payload, figures, slug)
        except TimedOut as error:
            self._still_running = error
            raise
        except ReleaseFailed as error:
            await self._save_progress(unanswered=isinstance(error, Unclear))
            raise

    def _refuse_outside_edits(self, post: Post) -> None:
        payload, saved = self._payload, self._progress.post
        ours = {each.stamp: self._lines_of(each) for each in (*payload.earlier, payload)}
        if saved and saved.lines:
            # A site may respell what it is sent, so what it answered counts as ours too.
            ours[saved.stamp] = saved.lines
        unchanged = post.lines in (ours[payload.stamp], self._lines_of(payload))
        if not (payload.overwrite or unchanged or post.lines in ours.values()):
            last = post.stamp or (saved.stamp if saved else "")
            raise EditedAtTarget(ours.get(last, ours[payload.stamp]), post.lines)
        if post.state in ("live", "scheduled") and not (payload.live or unchanged):
            raise PostIsLive(f"The post is {post.state}, and this would change its text.")

    def _lines_of(self, payload: Payload) -> tuple[str, ...]:
        known, images = self._progress.figures, payload.published.images()
        figures = {name: known.get(_upload_name(png), "") for name, png in images.items()}
        return self._blog.lines_of(payload, figures)

    async def _find_post(self) -> Post | None:
        known, key = self._progress.post, self._payload.key
        post = await self._blog.get(known, key) if known else None
        return post or await self._blog.find(key, self._progress.slug or self._payload.slug)

    async def _find_post_when_settled(self) -> Post | None:
        deadline = time.monotonic() + self._settle
        while True:
            left = deadline - time.monotonic()
            post = await self._find_post()
            if left <= 0 or (post and self._is_done(post)):
                return post
            await asyncio.sleep(min(1, left))

    def _is_done(self, post: Post) -> bool:
        return post.stamp == self._payload.stamp and (
            post.state == "live" or not self._payload.live
        )

    async def _unused_slug(self) -> str:
        slug = self._payload.slug
        return f"{slug}-{self._payload.key[:8]}" if await self._blog.taken(slug) else slug

    async def _upload_figures(self) -> dict[str, str]:
        addresses = {}
        for filename, png in self._payload.published.images().items():
            name = _upload_name(png)
            if name not in self._progress.figures:
                address = await self._blog.upload(name, png)
                await self._save_progress(figures={**self._progress.figures, name: address})
            addresses[filename] = self._progress.figures[name]
        return addresses

    async def _save_progress(self, **changes: object) -> None:
        self._progress = self._progress.model_copy(update=changes)
        await self._save(self._progress)


def _upload_name(png: bytes) -> str:
    return f"figure-{hashlib.sha256(png).hexdigest()[:16]}.png"


_BLOCKS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "li", "tr", "pre", "blockquote", "figure"}
_MARKS = {"strong": "**", "b": "**", "em": "*", "i": "*", "code": "`", "td": " | ", "th": " | "}
_IGNORED = {"div", "thead", "tbody", "sup"}


class _LineReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in _BLOCKS:
            self.lines.append("")
        if tag == "a":
            address = given.get("href", "")
            self.lines[-1] += "" if address.startswith("#") else f"<link to {address}>"
        elif tag == "img":
            self.lines[-1] += f"<image {given.get('src', '')} {given.get('alt', '')}>"
        elif tag not in ("p", *_IGNORED):
            self.lines[-1] += _MARKS.get(tag, f"<{tag}>")

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.lines.append("")
        else:
            self.lines[-1] += _MARKS.get(tag, "")

    def handle_data(self, data: str) -> None:
        self.lines[-1] += data


def lines_of(html: str, **fields: str | None) -> tuple[str, ...]:
    """A post's words, emphasis, links and pictures, however a blog respells the HTML."""
    reader = _LineReader()
    reader.feed(html)
    reader.close()
    named = [f"{name.replace('_', ' ')}: {text}" for name, text in fields.items() if text]
    return tuple(filter(None, map(one_line, (*named, *reader.lines))))
