"""API keys, the desk's sessions and sign-in links, and the audit log. Secrets are stored hashed."""

from datetime import datetime, timedelta
from typing import Any, Literal

from psycopg.types.json import Json

from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database

AccessRole = Literal["writer", "reviewer", "admin"]


class Key(Value):
    id: str
    name: str
    role: AccessRole
    workspace: str
    created_at: datetime
    revoked_at: datetime | None


class AuditEntry(Value):
    id: int
    at: datetime
    actor: str
    action: str
    subject: str
    detail: dict[str, Any]


async def insert_key(
    database: Database, key_id: str, sha256: str, name: str, role: AccessRole, workspace: str
) -> Key:
    row = await database.row(
        "insert into api_keys values (%s, %s, %s, %s, %s) returning *",
        [key_id, sha256, name, role, workspace],
    )
    return Key.model_validate(row)


async def find_key(database: Database, sha256: str) -> Key | None:
    row = await database.row(
        "select * from api_keys where sha256 = %s and revoked_at is null", [sha256]
    )
    return Key.model_validate(row) if row else None


async def workspace_keys(database: Database, workspace: str) -> list[Key]:
    rows = await database.rows(
        "select * from api_keys where workspace = %s order by created_at", [workspace]
    )
    return [Key.model_validate(row) for row in rows]


async def revoke_api_key(database: Database, key_id: str, workspace: str) -> Key | None:
    row = await database.row(
        "update api_keys set revoked_at = coalesce(revoked_at, now()) "
        "where id = %s and workspace = %s returning *",
        [key_id, workspace],
    )
    return Key.model_validate(row) if row else None


async def append_audit(
    database: Database, workspace: str, actor: str, action: str, subject: str, detail: object
) -> None:
    await database.execute(
        "insert into audit_log (workspace, actor, action, subject, detail) "
        "values (%s, %s, %s, %s, %s)",
        [workspace, actor, action, subject, Json(detail)],
    )


async def read_audit_log(
    database: Database, workspace: str, before: int | None, limit: int
) -> list[AuditEntry]:
    rows = await database.rows(
        "select * from audit_log where workspace = %s and id < coalesce(%s, id + 1) "
        "order by id desc limit %s",
        [workspace, before, limit],
    )
    return [AuditEntry.model_validate(row) for row in rows]


class SessionOwner(Value):
    name: str
    role: AccessRole
    workspace: str
    key_id: str | None


async def insert_session(
    database: Database, sha256: str, owner: SessionOwner, lasts: timedelta, *, is_link: bool
) -> None:
    await database.execute(
        "with expired as (delete from desk_sessions where expires_at < now()) "
        "insert into desk_sessions values (%s, %s, %s, %s, %s, %s, now() + %s)",
        [sha256, is_link, owner.key_id, owner.name, owner.role, owner.workspace, lasts],
    )


async def find_session(database: Database, sha256: str) -> SessionOwner | None:
    row = await database.row(
        "select s.* from desk_sessions s left join api_keys k on k.id = s.key_id "
        "where s.sha256 = %s and not is_link and expires_at > now() and k.revoked_at is null",
        [sha256],
    )
    return SessionOwner.model_validate(row) if row else None


async def take_session(database: Database, sha256: str, *, is_link: bool) -> SessionOwner | None:
    """Delete it. Of several who try at once, one gets its owner."""
    row = await database.row(
        "delete from desk_sessions where sha256 = %s and is_link = %s and expires_at > now() "
        "returning *",
        [sha256, is_link],
    )
    return SessionOwner.model_validate(row) if row else None
