"""Who is asking, what they may do, and the keys that say so."""

import getpass
import os
import re
import secrets
from dataclasses import dataclass
from typing import get_args

from langgraph_app.core.errors import BadInput, CopydeskError, NotFound
from langgraph_app.core.types import clean_text, one_line, sha256
from langgraph_app.service.context import Service
from langgraph_app.storage.auth import (
    AccessRole,
    AuditEntry,
    Key,
    append_audit,
    find_key,
    insert_key,
    read_audit_log,
    revoke_api_key,
    workspace_keys,
)

DEFAULT_WORKSPACE = "default"
_RANKS = get_args(AccessRole)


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
    """At this machine's command line, and so allowed to name its files."""
    key_id: str = ""

    def require(self, role: AccessRole) -> None:
        if _RANKS.index(self.role) < _RANKS.index(role):
            raise Forbidden(
                f"That needs the role {role}, and this key has {self.role}.",
                remedy="Ask an admin for another key.",
            )

    def require_operator(self) -> None:
        """For what concerns every workspace, such as shared collections and metrics."""
        self.require("admin")
        if self.workspace != DEFAULT_WORKSPACE:
            raise Forbidden(f"That needs an admin of the workspace {DEFAULT_WORKSPACE}.")


def operator() -> Caller:
    """Whoever runs a command. They hold the database itself, so no role could bind them."""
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
