"""Sends a parcel to a target of any kind."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from langgraph_app.core.types import sha256
from langgraph_app.delivery.release.folder import write_bundle
from langgraph_app.delivery.release.ghost import Ghost
from langgraph_app.delivery.release.payload import Parcel, Post, Progress
from langgraph_app.delivery.release.posting import Posting
from langgraph_app.delivery.release.remote import connect
from langgraph_app.delivery.release.settings import TargetSettings
from langgraph_app.delivery.release.webhook import send_article
from langgraph_app.delivery.release.wordpress import WordPress


def destination_of(target: TargetSettings, home: Path) -> str:
    """Two names for one place are one destination, and one name pointed elsewhere is another."""
    place = str(target.folder(home)) if target.kind == "folder" else target.url.rstrip("/")
    return sha256(f"{target.kind} {place}")


async def deliver(
    target: TargetSettings,
    home: Path,
    parcel: Parcel,
    progress: Progress,
    save: Callable[[Progress], Awaitable[None]],
) -> Post:
    """The caller sees to it that only one delivery of an article to a destination runs at once."""
    if target.kind == "folder":
        return await asyncio.to_thread(write_bundle, target.folder(home), parcel, target.link_base)
    if target.kind == "webhook":
        return await send_article(target, parcel)
    async with connect(target) as remote:
        site = Ghost(remote) if target.kind == "ghost" else WordPress(remote, target.user)
        return await Posting(site, parcel, progress, save, target.settle).send()
