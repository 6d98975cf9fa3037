"""What outlives a run's checkpoints: its last state, its publication and its stages' records."""

from collections.abc import Sequence
from datetime import timedelta

from langgraph_app.article.record import Publication
from langgraph_app.core.trail import StageRecord, Usage
from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database, Statement


class StageStatistics(Value):
    stage: str
    visits: int
    failures: int
    repairs: int
    """Those of visits that went on to finish."""
    calls: int
    tokens: int
    dollars: float
    unpriced: bool
    """Some calls went to a model with no known price, so `dollars` is too low."""
    mean_seconds: float


class TroubledStage(Value):
    run_id: str
    failure: str | None
    """The kind of error that ended the visit. None if it got over its faults."""
    record: StageRecord


def keeping(run_id: str, state_json: str, publication: Publication | None) -> Statement:
    return (
        "insert into run_results values (%s, %s, %s) on conflict (run_id) "
        "do update set state = excluded.state, publication = excluded.publication",
        [run_id, state_json, publication and publication.model_dump_json()],
    )


def recording(
    run_id: str, record: StageRecord, *, position: int | None = None, failure: str | None = None
) -> Statement:
    usage = record.usage
    faults = sum(call.fault is not None for call in record.calls)
    return (
        """
        insert into stages (run_id, workspace, position, stage, failure, seconds, calls, tokens,
                            dollars, repairs, faults, record)
        select id, workspace, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s from runs where id = %s
        on conflict do nothing
        """,
        [
            *(position, record.stage, failure, record.seconds, usage.calls, usage.tokens),
            *(usage.dollars, len(record.repairs), faults, record.model_dump_json(), run_id),
        ],
    )


async def keep_stopped(
    database: Database, run_id: str, trail: Sequence[StageRecord], cost: Usage
) -> None:
    """What a run did and spent before it was stopped. Its driver has no lease by then."""
    stopped = await database.execute(
        "update runs set cost = %s where id = %s and status = 'cancelled'",
        [cost.model_dump_json(), run_id],
    )
    if stopped and trail:
        await database.atomically([recording(run_id, r, position=n) for n, r in enumerate(trail)])


async def state_json(database: Database, run_id: str) -> str | None:
    row = await database.row("select state::text from run_results where run_id = %s", [run_id])
    return row["state"] if row else None


async def publication(database: Database, run_id: str) -> Publication:
    (row,) = await database.rows(
        "select publication::text from run_results where run_id = %s", [run_id]
    )
    return Publication.model_validate_json(row["publication"])


async def statistics(database: Database, workspace: str, days: float) -> list[StageStatistics]:
    rows = await database.rows(
        """
        with visited as (
            select stage, min(position) as position, count(*) as visits, count(failure) as failures,
                   sum(repairs) filter (where failure is null) as repairs, avg(seconds) as seconds
            from stages where workspace = %(workspace)s and created_at > now() - %(age)s
            group by stage
        ), spent as (
            select stage, count(*) as calls, sum(tokens)::bigint as tokens, sum(dollars) as dollars,
                   bool_or(unpriced) as unpriced
            from calls join runs on runs.id = run_id
            where workspace = %(workspace)s and calls.created_at > now() - %(age)s group by stage
        )
        select stage, coalesce(visits, 0) as visits, coalesce(failures, 0) as failures,
               coalesce(repairs, 0) as repairs, coalesce(calls, 0) as calls,
               coalesce(tokens, 0) as tokens, coalesce(dollars, 0) as dollars,
               coalesce(unpriced, false) as unpriced, coalesce(seconds, 0) as mean_seconds
        from visited full join spent using (stage) order by position, stage
        """,
        {"workspace": workspace, "age": timedelta(days=days)},
    )
    return [StageStatistics.model_validate(row) for row in rows]


async def troubled(database: Database, workspace: str, days: float) -> list[TroubledStage]:
    rows = await database.rows(
        """
        select run_id, failure, record from stages
        where workspace = %s and created_at > now() - %s
          and (failure is not null or repairs > 0 or faults > 0)
        order by id
        """,
        [workspace, timedelta(days=days)],
    )
    return [TroubledStage.model_validate(row) for row in rows]


async def prune(database: Database, *, days: float, unfinished: bool, limit: int = 200) -> int:
    """Delete the checkpoints and draft events of some runs that ended that long ago."""
    statuses = ["published", "failed", "cancelled"] if unfinished else ["published"]
    (row,) = await database.rows(
        """
        with old as (
            update runs set pruned = true where id in (
                select id from runs
                where status = any(%s) and not pruned and updated_at <= now() - %s
                limit %s for no key update skip locked
            ) returning id
        ),
        a as (delete from checkpoints where thread_id in (table old)),
        b as (delete from checkpoint_blobs where thread_id in (table old)),
        c as (delete from checkpoint_writes where thread_id in (table old)),
        d as (delete from events where run_id in (table old) and kind = 'draft_text')
        select count(*) from old
        """,
        [statuses, timedelta(days=days), limit],
    )
    return int(row["count"])
