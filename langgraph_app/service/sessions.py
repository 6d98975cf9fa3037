"""Signing in to the desk. A session stands for a key, or for whoever started the server."""

import secrets
from datetime import timedelta

from langgraph_app.core.types import clean_text, sha256
from langgraph_app.service.access import Caller, Unauthenticated, audit, authenticate
from langgraph_app.service.context import Service
from langgraph_app.storage.auth import SessionOwner, find_session, insert_session, take_session

LINK_LASTS = timedelta(minutes=30)
SESSION_LASTS = timedelta(days=7)


async def make_link(service: Service, caller: Caller) -> str:
    """A secret that signs one browser in as `caller`, once."""
    return await _issue(service, caller, LINK_LASTS, is_link=True)


async def sign_in_by_link(service: Service, link: str) -> str:
    holder = await take_session(service.database, sha256(clean_text(link)), is_link=True)
    if holder is None:
        raise Unauthenticated(
            "That link has been used, or has expired.",
            remedy="Sign in with a key, or start `copydesk serve` again for a new link.",
        )
    return await _begin(service, _caller(holder), by="link")


async def sign_in_by_key(service: Service, key: str) -> str:
    return await _begin(service, await authenticate(service, key.strip()), by="key")


async def caller_of(service: Service, session: str) -> Caller:
    holder = await find_session(service.database, sha256(clean_text(session))) if session else None
    if holder is None:
        raise Unauthenticated("You are not signed in.", remedy="Sign in.")
    return _caller(holder)


async def sign_out(service: Service, session: str) -> None:
    await take_session(service.database, sha256(clean_text(session)), is_link=False)


async def _begin(service: Service, caller: Caller, by: str) -> str:
    await audit(service, caller, "desk.sign_in", caller.key_id or caller.name, by=by)
    return await _issue(service, caller, SESSION_LASTS, is_link=False)


async def _issue(service: Service, caller: Caller, lasts: timedelta, *, is_link: bool) -> str:
    secret = secrets.token_urlsafe(32)
    holder = SessionOwner(
        name=caller.name, role=caller.role, workspace=caller.workspace, key_id=caller.key_id or None
    )
    await insert_session(service.database, sha256(secret), holder, lasts, is_link=is_link)
    return secret


def _caller(holder: SessionOwner) -> Caller:
    """Never `local`: even the operator's browser may not name the server's files."""
    return Caller(holder.name, holder.role, holder.workspace, key_id=holder.key_id or "")
