"""What a run leaves (calls, stage records, last state and publication), and statistics over it."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

from langgraph_app.article.record import Publication
from langgraph_app.core.trail import Call, RecordedCall, StageRecord, Usage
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
    """The kind of error that ended the visit. None if it recovered."""
    record: StageRecord


def save_result_sql(run_id: str, state_json: str, publication: Publication | None) -> Statement:
    return (
        "insert into run_results values (%s, %s, %s) on conflict (run_id) "
        "do update set state = excluded.state, publication = excluded.publication",
        [run_id, state_json, publication and publication.model_dump_json()],
    )


def record_stage_sql(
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


async def save_stopped(
    database: Database, run_id: str, trail: Sequence[StageRecord], cost: Usage | None
) -> None:
    """What a cancelled run did and spent, if known. Its executor has no lease by then."""
    stopped = await database.execute(
        "update runs set cost = coalesce(%s, cost), lease_until = null "
        "where id = %s and status = 'cancelled'",
        [cost and cost.model_dump_json(), run_id],
    )
    if stopped and trail:
        await database.atomically(
            [record_stage_sql(run_id, r, position=n) for n, r in enumerate(trail)]
        )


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


class FaultCount(Value):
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


async def count_outcomes(database: Database, workspace: str, days: float) -> Outcomes:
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


async def count_faults(database: Database, workspace: str, days: float) -> list[FaultCount]:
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
    return [FaultCount.model_validate(row) for row in rows]


async def recorded_calls(
    database: Database, run_id: str, *, set_aside: bool = False
) -> list[RecordedCall]:
    rows = await database.rows(
        "select recorded::text from calls where run_id = %s and set_aside = %s order by id",
        [run_id, set_aside],
    )
    return [RecordedCall.model_validate_json(row["recorded"]) for row in rows]


class StoredChoice(Value):
    """The choice among a batch row's candidates, kept so that the judge is paid once."""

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


async def save_choice(database: Database, contest: str, choice: StoredChoice) -> StoredChoice:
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
