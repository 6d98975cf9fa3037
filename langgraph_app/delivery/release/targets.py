"""Chooses how a payload is sent, by the kind of its target."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import assert_never

from langgraph_app.core.types import sha256
from langgraph_app.delivery.release.blog import Blog, BlogSender
from langgraph_app.delivery.release.client import connect
from langgraph_app.delivery.release.folder import write_bundle
from langgraph_app.delivery.release.ghost import Ghost
from langgraph_app.delivery.release.payload import Payload, Post, ReleaseProgress
from langgraph_app.delivery.release.settings import TargetSettings
from langgraph_app.delivery.release.webhook import send_article
from langgraph_app.delivery.release.wordpress import WordPress


def destination_of(target: TargetSettings, home: Path) -> str:
    """Identifies the place itself, whatever its target is called in the settings."""
    place = str(target.folder(home)) if target.kind == "folder" else target.url.rstrip("/")
    return sha256(f"{target.kind} {place}")


async def deliver(
    target: TargetSettings,
    home: Path,
    payload: Payload,
    progress: ReleaseProgress,
    save: Callable[[ReleaseProgress], Awaitable[None]],
) -> Post:
    """The caller must hold the lease on this article and destination."""
    if target.kind == "folder":
        return await asyncio.to_thread(write_bundle, target.folder(home), payload, target.link_base)
    if target.kind == "webhook":
        return await send_article(target, payload)
    async with connect(target) as client:
        blog: Blog
        match target.kind:
            case "ghost":
                blog = Ghost(client)
            case "wordpress":
                blog = WordPress(client, target.user)
            case _:
                assert_never(target.kind)
        return await BlogSender(blog, payload, progress, save, target.settle).send()
