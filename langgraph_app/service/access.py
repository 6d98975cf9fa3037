"""Who is calling and what they may do: roles, keys, the audit log, and the desk's sessions."""

import getpass
import os
import re
import secrets
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import get_args

from langgraph_app.core.errors import BadInput, CopydeskError, NotFound
from langgraph_app.core.types import clean_text, one_line, sha256
from langgraph_app.service.wiring import Service
from langgraph_app.storage.auth import AccessRole as AccessRole
from langgraph_app.storage.auth import AuditEntry as AuditEntry
from langgraph_app.storage.auth import Key as Key
from langgraph_app.storage.auth import (
    SessionOwner,
    append_audit,
    find_key,
    find_session,
    insert_key,
    insert_session,
    read_audit_log,
    revoke_api_key,
    take_session,
    workspace_keys,
)

DEFAULT_WORKSPACE = "default"
_RANKS = get_args(AccessRole)
LINK_LASTS = timedelta(minutes=30)
SESSION_LASTS = timedelta(days=7)


class Unauthenticated(CopydeskError):
    kind = "unauthenticated"
    remedy = "Send `Authorization: Bearer KEY`. `copydesk keys create` makes a key."


class Forbidden(CopydeskError):
    kind = "forbidden"


@dataclass(frozen=True)
class Caller:
    name: str
    role: AccessRole
    workspace: str = DEFAULT_WORKSPACE
    local: bool = False
    """True at the command line, where a caller may name this machine's files."""
    key_id: str = ""

    def require(self, role: AccessRole) -> None:
        if _RANKS.index(self.role) < _RANKS.index(role):
            raise Forbidden(
                f"That needs the role {role}, and this key has {self.role}.",
                remedy="Ask an admin for another key.",
            )

    def within(self, workspace: str | None) -> "Caller":
        """The operator, acting in another workspace if one is named."""
        return replace(self, workspace=checked_workspace(workspace or self.workspace))

    def require_operator(self) -> None:
        """For what concerns every workspace, such as shared collections and metrics."""
        self.require("admin")
        if self.workspace != DEFAULT_WORKSPACE:
            raise Forbidden(f"That needs an admin of the workspace {DEFAULT_WORKSPACE}.")


def operator() -> Caller:
    """The user who runs a command. They can reach the database directly, so they are an admin."""
    try:
        name = one_line(getpass.getuser())
    except (KeyError, OSError):  # A container's user often has no name.
        name = "operator"
    workspace = os.environ.get("COPYDESK_WORKSPACE", "").strip() or DEFAULT_WORKSPACE
    return Caller(name, "admin", checked_workspace(workspace), local=True)


def checked_workspace(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise BadInput(
            f"{name!r} cannot name a workspace.",
            remedy="Use up to 64 letters, digits, dots, dashes and underscores.",
        )
    return name


async def authenticate(service: Service, secret: str) -> Caller:
    # A key is 256 random bits, so a fast hash is as safe as a slow one.
    key = await find_key(service.database, sha256(clean_text(secret))) if secret else None
    if key is None:
        raise Unauthenticated("The key is missing, wrong or revoked.")
    return Caller(key.name, key.role, key.workspace, key_id=key.id)


async def create_key(
    service: Service, caller: Caller, role: AccessRole, name: str = ""
) -> tuple[Key, str]:
    """A key for the caller's workspace, and its secret, which cannot be shown again."""
    caller.require("admin")
    key_id, secret = secrets.token_hex(4), f"cdk_{secrets.token_urlsafe(32)}"
    name = one_line(name) or f"{role} key {key_id}"
    if len(name) > 200:
        raise BadInput("A key's name is too long.", remedy="Keep it to 200 characters.")
    key = await insert_key(service.database, key_id, sha256(secret), name, role, caller.workspace)
    await audit(service, caller, "key.create", key_id, name=name, role=role)
    return key, secret


async def list_keys(service: Service, caller: Caller) -> list[Key]:
    caller.require("admin")
    return await workspace_keys(service.database, caller.workspace)


async def revoke_key(service: Service, caller: Caller, key_id: str) -> Key:
    caller.require("admin")
    key = await revoke_api_key(service.database, clean_text(key_id), caller.workspace)
    if key is None:
        raise NotFound("No key of this workspace has that id.", remedy="List the keys to find it.")
    await audit(service, caller, "key.revoke", key.id, name=key.name)
    return key


async def audit(
    service: Service, caller: Caller, action: str, subject: str, **detail: object
) -> None:
    await append_audit(service.database, caller.workspace, caller.name, action, subject, detail)


async def audit_log(
    service: Service, caller: Caller, *, before: int | None = None, limit: int = 100
) -> list[AuditEntry]:
    caller.require("admin")
    return await read_audit_log(service.database, caller.workspace, before, limit)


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
