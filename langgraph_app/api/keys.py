"""A workspace's keys and its audit log, for its admins."""

from fastapi import APIRouter
from pydantic import ConfigDict

from langgraph_app.api.asking import Before, Limit, TheCaller, TheService
from langgraph_app.core.types import Line, Value
from langgraph_app.service import access
from langgraph_app.storage.auth import AccessRole, AuditEntry, Key

router = APIRouter(tags=["access"])


class KeyRequest(Value):
    model_config = ConfigDict(extra="forbid")

    role: AccessRole
    name: Line = ""
    """Whose it is. Records and the audit log show this."""


class NewKey(Key):
    key: str
    """It cannot be shown again."""


@router.post("/keys", status_code=201)
async def create_key(service: TheService, caller: TheCaller, asked: KeyRequest) -> NewKey:
    """Make a key for this workspace."""
    key, secret = await access.create_key(service, caller, asked.role, asked.name)
    return NewKey(**dict(key), key=secret)


@router.get("/keys")
async def list_keys(service: TheService, caller: TheCaller) -> list[Key]:
    """This workspace's keys, without their secrets."""
    return await access.list_keys(service, caller)


@router.delete("/keys/{key_id}")
async def revoke_key(service: TheService, caller: TheCaller, key_id: str) -> Key:
    """Revoke a key, at once."""
    return await access.revoke_key(service, caller, key_id)


@router.get("/audit")
async def read_audit_log(
    service: TheService, caller: TheCaller, before: Before = None, limit: Limit = 100
) -> list[AuditEntry]:
    """Reviews, releases and key changes, newest first. `before` is an entry's id."""
    return await access.audit_log(service, caller, before=before, limit=limit)
