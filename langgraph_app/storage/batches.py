"""The choice among a batch row's candidates, kept so that the judge is paid once."""

from langgraph_app.core.trail import Call
from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database


class StoredChoice(Value):
    run_id: str | None = None
    """None when the judge failed."""
    reason: str
    """Why that run was chosen, or why none was."""
    among: tuple[str, ...] = ()
    """The runs that had passed the gate."""
    calls: tuple[Call, ...] = ()
    """The judge's, those of earlier attempts too."""


async def find_choice(database: Database, contest: str) -> StoredChoice | None:
    row = await database.row("select choice::text from batch_choices where id = %s", [contest])
    return StoredChoice.model_validate_json(row["choice"]) if row else None


async def keep_choice(database: Database, contest: str, choice: StoredChoice) -> StoredChoice:
    """The choice that stands. If another process chose first, it is that one."""
    (row,) = await database.rows(
        """
        insert into batch_choices as kept (id, run_id, choice) values (%s, %s, %s)
        on conflict (id) do update set
            run_id = coalesce(kept.run_id, excluded.run_id),
            choice = case when kept.run_id is null then excluded.choice else kept.choice end
        returning choice::text
        """,
        [contest, choice.run_id, choice.model_dump_json()],
    )
    return StoredChoice.model_validate_json(row["choice"])
