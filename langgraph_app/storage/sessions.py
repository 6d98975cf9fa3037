"""The desk's sessions and sign-in links."""

from datetime import timedelta

from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database
from langgraph_app.storage.keys import AccessRole


class Holder(Value):
    name: str
    role: AccessRole
    workspace: str
    key_id: str | None


async def insert(
    database: Database, sha256: str, holder: Holder, lasts: timedelta, *, is_link: bool
) -> None:
    await database.execute(
        "with expired as (delete from desk_sessions where expires_at < now()) "
        "insert into desk_sessions values (%s, %s, %s, %s, %s, %s, now() + %s)",
        [sha256, is_link, holder.key_id, holder.name, holder.role, holder.workspace, lasts],
    )


async def find(database: Database, sha256: str) -> Holder | None:
    row = await database.row(
        "select s.* from desk_sessions s left join api_keys k on k.id = s.key_id "
        "where s.sha256 = %s and not is_link and expires_at > now() and k.revoked_at is null",
        [sha256],
    )
    return Holder.model_validate(row) if row else None


async def take(database: Database, sha256: str, *, is_link: bool) -> Holder | None:
    """Delete it. Of several who try at once, one gets its holder."""
    row = await database.row(
        "delete from desk_sessions where sha256 = %s and is_link = %s and expires_at > now() "
        "returning *",
        [sha256, is_link],
    )
    return Holder.model_validate(row) if row else None
