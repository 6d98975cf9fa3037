"""Summaries for the desk, each one query whatever the size of the history behind it."""

from datetime import timedelta
from typing import Literal

from langgraph_app.core.events import Event
from langgraph_app.core.types import Value
from langgraph_app.storage.collections import UPLOADS
from langgraph_app.storage.database import Database


class Trouble(Value):
    stage: str
    outcome: Literal["failed", "repaired"]
    kind: str
    times: int
    run_id: str
    """The latest run in which it happened."""


class Outcomes(Value):
    """Of the runs that were at work in some period."""

    runs: int
    published: int
    failed: int
    stopped: int


async def outcomes(database: Database, workspace: str, days: float) -> Outcomes:
    (row,) = await database.rows(
        """
        select count(*) as runs, count(*) filter (where status = 'published') as published,
               count(*) filter (where status = 'failed') as failed,
               count(*) filter (where status = 'cancelled') as stopped
        from runs where workspace = %s and updated_at > now() - %s
        """,
        [workspace, timedelta(days=days)],
    )
    return Outcomes.model_validate(row)


async def recent_uploads(database: Database, workspace: str, limit: int = 30) -> list[str]:
    """As `HASH/NAME`: the latest of each name, of those that recent briefs name."""
    rows = await database.rows(
        """
        with named as (
            select json_array_elements_text(input -> field) as source
            from (select input from runs where workspace = %(workspace)s
                  order by number desc limit 500) recent,
                 unnest(array['sources', 'required_sources']) field
        ), latest as (
            select distinct on (split_part(f.name, '/', 2)) f.name, added_at
            from collection_files f join collections c on c.id = collection
            where (workspace, c.name) = (%(workspace)s, %(uploads)s)
              and 'collection:' || c.name || '/' || f.name in (table named)
            order by split_part(f.name, '/', 2), added_at desc
        )
        select name from latest order by added_at desc limit %(limit)s
        """,
        {"workspace": workspace, "uploads": UPLOADS, "limit": limit},
    )
    return [row["name"] for row in rows]


async def current_events(database: Database, run_id: str) -> list[Event]:
    """In order, with only the latest of each kind for a section, and without stage records."""
    rows = await database.rows(
        """
        select event from events where run_id = %(id)s and id in (
            select max(id) from events where run_id = %(id)s
            group by kind, coalesce(event ->> 'section', 'event ' || id)
        ) order by id
        """,
        {"id": run_id},
    )
    return [Event.model_validate(row["event"] | {"record": None}) for row in rows]


async def troubles(database: Database, workspace: str, days: float) -> list[Trouble]:
    rows = await database.rows(
        """
        with recent as (
            select * from stages where workspace = %s and created_at > now() - %s
              and (failure is not null or repairs > 0)
        ), each as (
            select id, run_id, stage, 'failed' as outcome, failure as kind from recent
            where failure is not null
            union all
            select id, run_id, stage, 'repaired', repair ->> 'fault'
            from recent, json_array_elements(record -> 'repairs') as repair
            where failure is null
        )
        select stage, outcome, kind, count(*) as times,
               (array_agg(run_id order by id desc))[1] as run_id
        from each group by stage, outcome, kind order by outcome, times desc, stage, kind
        """,
        [workspace, timedelta(days=days)],
    )
    return [Trouble.model_validate(row) for row in rows]
