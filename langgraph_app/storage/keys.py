"""API keys, of which only hashes are kept, and the audit log."""

from datetime import datetime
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


async def insert(
    database: Database, key_id: str, sha256: str, name: str, role: AccessRole, workspace: str
) -> Key:
    row = await database.row(
        "insert into api_keys values (%s, %s, %s, %s, %s) returning *",
        [key_id, sha256, name, role, workspace],
    )
    return Key.model_validate(row)


async def find(database: Database, sha256: str) -> Key | None:
    row = await database.row(
        "select * from api_keys where sha256 = %s and revoked_at is null", [sha256]
    )
    return Key.model_validate(row) if row else None


async def of_workspace(database: Database, workspace: str) -> list[Key]:
    rows = await database.rows(
        "select * from api_keys where workspace = %s order by created_at", [workspace]
    )
    return [Key.model_validate(row) for row in rows]


async def revoke(database: Database, key_id: str, workspace: str) -> Key | None:
    row = await database.row(
        "update api_keys set revoked_at = coalesce(revoked_at, now()) "
        "where id = %s and workspace = %s returning *",
        [key_id, workspace],
    )
    return Key.model_validate(row) if row else None


async def audit(
    database: Database, workspace: str, actor: str, action: str, subject: str, detail: object
) -> None:
    await database.execute(
        "insert into audit_log (workspace, actor, action, subject, detail) "
        "values (%s, %s, %s, %s, %s)",
        [workspace, actor, action, subject, Json(detail)],
    )


async def audit_log(
    database: Database, workspace: str, before: int | None, limit: int
) -> list[AuditEntry]:
    rows = await database.rows(
        "select * from audit_log where workspace = %s and id < coalesce(%s, id + 1) "
        "order by id desc limit %s",
        [workspace, before, limit],
    )
    return [AuditEntry.model_validate(row) for row in rows]
