"""A run's progress, kept so that any process can show it."""

from collections.abc import Sequence

from langgraph_app.core.events import Event
from langgraph_app.storage.database import Database, Statement

STATUS_EVENT = """
    insert into events (run_id, kind, event)
    select id, 'status', json_build_object('kind', 'status', 'text', status) from changed
"""
"""The end of a statement whose `changed` returns the id and new status of a run."""


def appending(run_id: str, events: Sequence[Event]) -> list[Statement]:
    """Every writer of events holds the run's row, so ids are committed in order within a run."""
    return [
        (
            "insert into events (run_id, kind, event) values (%s, %s, %s)",
            [run_id, event.kind, event.model_dump_json(exclude_defaults=True)],
        )
        for event in events
    ]


async def after(database: Database, run_id: str, last: int) -> list[tuple[int, Event]]:
    rows = await database.rows(
        "select id, event from events where run_id = %s and id > %s order by id limit 500",
        [run_id, last],
    )
    return [(row["id"], Event.model_validate(row["event"])) for row in rows]


async def last_id(database: Database, run_id: str) -> int:
    (row,) = await database.rows("select max(id) from events where run_id = %s", [run_id])
    return int(row["max"] or 0)
