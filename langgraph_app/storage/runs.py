"""Runs and their events. `leases.py` has the writes of the process that executes a run."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from psycopg.types.json import Json
from pydantic import ConfigDict, TypeAdapter

from langgraph_app.article.outputs import Revision
from langgraph_app.core.trail import AnyEvent, Event, Usage
from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database, Statement

Status = Literal["queued", "running", "awaiting_review", "published", "failed", "cancelled"]
_EVENT = TypeAdapter[Event](AnyEvent, config=ConfigDict(defer_build=True))
# Chinese and Japanese have no spaces, so each character is a word of its own.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]{1,100}")
STATUS_EVENT = """
    insert into events (run_id, kind, event)
    select id, 'status', json_build_object('kind', 'status', 'text', status) from changed
"""
"""Ends a statement whose CTE `changed` returns the id and new status of a run."""


class Failure(Value):
    kind: str
    stage: str | None = None
    message: str


class WaitingReview(Value):
    number: int
    text_sha256: str


class Run(Value):
    run_id: str
    status: Status
    route: tuple[str, ...]
    """The nodes that ran, in order."""
    error: Failure | None
    review: WaitingReview | None
    """What a decision must name, while the run awaits review."""
    stalled: bool
    """Unfinished, and no process is working on it or is going to. Resume it."""
    pipeline: str
    title: str
    workspace: str
    created_by: str
    metadata: dict[str, str]
    """The caller's own labels. A revision keeps those of its parent."""
    parent_id: str | None
    root_id: str
    """The id of the first version, which all its revisions share."""
    version: int
    cost: Usage
    """Of every call, those that failed or were cancelled too."""
    seconds: float
    """Spent in stages. Waiting for a worker or a reviewer is not counted."""
    created_at: datetime
    updated_at: datetime

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")


class RunsPage(Value):
    runs: tuple[Run, ...]
    """Newest first."""
    next: int | None
    """Pass it as `before` for the next page. Null on the last."""


@dataclass(frozen=True)
class Origin:
    """What a run was made from."""

    pipeline: str
    input: dict[str, Any]
    sources: str = ""
    revision: Revision | None = None
    out: dict[str, Any] | None = None
    metadata: dict[str, str] = field(default_factory=dict)


RUN_COLUMNS = """
    id as run_id, number, status, route, error, pipeline, title, workspace, created_by, parent_id,
    root_id, version, metadata, cost, seconds, created_at, updated_at,
    status in ('queued', 'running') and not for_workers
        and coalesce(lease_until < now(), true) as stalled,
    case when status = 'awaiting_review' then (
        select json_build_object('number', number, 'text_sha256', text_sha256) from reviews
        where run_id = runs.id and number = runs.review
    ) end as review
"""


def search_words(text: str) -> list[str]:
    """Made here because Postgres's own parser depends on the locale of the database."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall("".join(c for c in letters if not unicodedata.combining(c)))


async def insert(
    database: Database,
    run_id: str,
    origin: Origin,
    *,
    title: str,
    workspace: str,
    created_by: str,
    for_workers: bool,
    parent: Run | None = None,
) -> bool:
    """False if another run has that id, or has just taken the next version's number."""
    inserted = await database.execute(
        f"""
        with changed as (
            insert into runs (id, workspace, pipeline, title, words, input, sources, created_by,
                              parent_id, root_id, version, revision, out, metadata, for_workers)
            select %(id)s, %(workspace)s, %(pipeline)s, %(title)s,
                   array_to_tsvector(%(words)s::text[]), %(input)s, %(sources)s, %(created_by)s,
                   %(parent)s, %(root)s, coalesce(max(version), 0) + 1, %(revision)s, %(out)s,
                   %(metadata)s, %(for_workers)s
            from runs where root_id = %(root)s
            on conflict do nothing returning id, status
        ) {STATUS_EVENT}
        """,
        {
            "id": run_id,
            "workspace": workspace,
            "pipeline": origin.pipeline,
            "title": title,
            "words": search_words(f"{title} {run_id}"),
            "input": Json(origin.input),
            "sources": origin.sources,
            "created_by": created_by,
            "parent": parent and parent.run_id,
            "root": parent.root_id if parent else run_id,
            "revision": origin.revision and origin.revision.model_dump_json(),
            "out": origin.out and Json(origin.out),
            "metadata": Json(origin.metadata),
            "for_workers": for_workers,
        },
    )
    return bool(inserted)


async def find(database: Database, run_id: str) -> Run | None:
    row = await database.row(f"select {RUN_COLUMNS} from runs where id = %s", [run_id])
    return Run.model_validate(row) if row else None


async def origin_of(database: Database, run_id: str) -> Origin:
    (row,) = await database.rows(
        "select pipeline, input, sources, revision, out, metadata from runs where id = %s", [run_id]
    )
    row["revision"] = row["revision"] and Revision(**row["revision"])
    return Origin(**row)


async def error_detail(database: Database, run_id: str) -> str:
    (row,) = await database.rows("select error_detail from runs where id = %s", [run_id])
    return str(row["error_detail"])


async def page(
    database: Database,
    workspace: str,
    *,
    status: Status | None,
    search: str,
    before: int | None,
    limit: int,
) -> RunsPage:
    words = " & ".join(f"'{word}':*" for word in search_words(search)[:20])
    if search.strip() and not words:
        return RunsPage(runs=(), next=None)
    filters = {
        "workspace = %s": workspace,
        "status = %s": status,
        "words @@ %s::tsquery": words or None,
        "number < %s": before,
    }
    used = {sql: value for sql, value in filters.items() if value is not None}
    rows = await database.rows(
        f"select {RUN_COLUMNS} from runs where {' and '.join(used)} order by number desc limit %s",
        [*used.values(), limit + 1],
    )
    runs = tuple(Run.model_validate(row) for row in rows[:limit])
    return RunsPage(runs=runs, next=rows[limit - 1]["number"] if rows[limit:] else None)


async def versions(database: Database, root_id: str) -> list[Run]:
    rows = await database.rows(
        f"select {RUN_COLUMNS} from runs where root_id = %s order by version", [root_id]
    )
    return [Run.model_validate(row) for row in rows]


async def cancel(database: Database, run_id: str) -> None:
    """The new epoch stops the run's executor at its next write. See `is_stopping`."""
    await database.execute(
        f"""
        with changed as (
            update runs set status = 'cancelled', epoch = epoch + 1, holder = null,
                            updated_at = now()
            where id = %s and status in ('queued', 'running', 'awaiting_review')
            returning id, status
        ) {STATUS_EVENT}
        """,
        [run_id],
    )


async def is_stopping(database: Database, run_id: str) -> bool:
    """A cancelled run keeps `lease_until` until its executor has stored what it spent."""
    sql = "select 1 from runs where id = %s and status = 'cancelled' and lease_until > now()"
    return bool(await database.row(sql, [run_id]))


async def reopen(database: Database, run_id: str) -> bool:
    """Queue a failed or cancelled run again, unless it was pruned.

    The faulty calls of the visit that failed are set aside, so that they are made anew.
    """
    (row,) = await database.rows(
        f"""
        with changed as (
            update runs set status = 'queued', error = null, error_detail = '', lease_until = null,
                            updated_at = now()
            where id = %(id)s and status in ('failed', 'cancelled') and not pruned
            returning id, status
        ), before as (
            select status, pruned from runs where id = %(id)s
        ), retried as (
            update calls set set_aside = true from changed, before
            where run_id = changed.id and before.status = 'failed'
              and fault is not null and not in_trail
        ), event as ({STATUS_EVENT})
        select pruned from before
        """,
        {"id": run_id},
    )
    return not row["pruned"]


async def leave_to_workers(database: Database, run_id: str) -> None:
    await database.execute("update runs set for_workers = true where id = %s", [run_id])


async def remember_out(database: Database, run_id: str, out: dict[str, Any]) -> None:
    await database.execute("update runs set out = %s where id = %s", [Json(out), run_id])


async def count_unfinished(database: Database) -> dict[str, int]:
    rows = await database.rows(
        "select status, count(*) from runs "
        "where status in ('queued', 'running', 'awaiting_review') group by status"
    )
    return {row["status"]: row["count"] for row in rows}


def append_events_sql(run_id: str, events: Mapping[str, Event]) -> list[Statement]:
    """Every writer of events holds the run's row, so ids are committed in order within a run."""
    return [
        (
            "insert into events (run_id, key, kind, event) values (%s, %s, %s, %s) "
            "on conflict do nothing",
            [run_id, key, event.kind, event.model_dump_json()],
        )
        for key, event in events.items()
    ]


async def events_after(database: Database, run_id: str, last: int) -> list[tuple[int, Event]]:
    rows = await database.rows(
        "select id, event from events where run_id = %s and id > %s order by id limit 500",
        [run_id, last],
    )
    return [(row["id"], _EVENT.validate_python(row["event"])) for row in rows]


async def last_event_id(database: Database, run_id: str) -> int:
    (row,) = await database.rows("select max(id) from events where run_id = %s", [run_id])
    return int(row["max"] or 0)


async def count_stops(database: Database, run_id: str) -> int:
    """How often the run has failed, been cancelled or paused for a review."""
    (row,) = await database.rows(
        "select count(*) from events "
        "where run_id = %s and kind = 'status' and event::text !~ 'queued|running'",
        [run_id],
    )
    return int(row["count"])


async def current_events(database: Database, run_id: str) -> list[Event]:
    """In order: the latest of each kind for a section, and none that carries a stage's record."""
    rows = await database.rows(
        """
        select event from events where run_id = %(id)s and id in (
            select max(id) from events
            where run_id = %(id)s and kind not in ('stage_finished', 'stage_failed')
            group by kind, coalesce(event ->> 'section', 'event ' || id)
        ) order by id
        """,
        {"id": run_id},
    )
    return [_EVENT.validate_python(row["event"]) for row in rows]
