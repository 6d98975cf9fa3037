"""A run's reviews with their decisions, and what a person has typed but not yet sent."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from psycopg.types.json import Jsonb

from langgraph_app.article.review import ReviewRequest
from langgraph_app.core.review import Decision
from langgraph_app.core.types import Value
from langgraph_app.storage.database import Database, Statement
from langgraph_app.storage.runs import STATUS_EVENT

_OWN = """(workspace, person, form, coalesce(run_id, ''))
    = (%(workspace)s, %(person)s, %(form)s, coalesce(%(run_id)s::text, ''))"""


class Review(Value):
    number: int
    request: ReviewRequest
    created_at: datetime
    decision: Decision | None
    decided_at: datetime | None


def open_review_sql(run_id: str, interrupt_id: str, request: ReviewRequest) -> Statement:
    return (
        """
        with run as (update runs set review = review + 1 where id = %s returning id, review)
        insert into reviews (run_id, number, interrupt_id, text_sha256, request)
        select id, review, %s, %s, %s from run
        """,
        [run_id, interrupt_id, request.text_sha256, request.model_dump_json()],
    )


async def of_run(database: Database, run_id: str, number: int | None = None) -> list[Review]:
    rows = await database.rows(
        "select * from reviews where run_id = %s and number = coalesce(%s, number) order by number",
        [run_id, number],
    )
    return [Review.model_validate(row) for row in rows]


async def age(database: Database, run_id: str, number: int) -> timedelta:
    """By the database's clock, which may not be ours."""
    (row,) = await database.rows(
        "select now() - created_at as age from reviews where run_id = %s and number = %s",
        [run_id, number],
    )
    waited: timedelta = row["age"]
    return waited


async def answers(database: Database, run_id: str) -> dict[str, object]:
    """The decision on the latest review, if there is one, under the id of its interrupt."""
    rows = await database.rows(
        "select interrupt_id, decision from reviews join runs on id = run_id "
        "where id = %s and reviews.number = review and decision is not null",
        [run_id],
    )
    return {row["interrupt_id"]: row["decision"] for row in rows}


async def decide(
    database: Database,
    run_id: str,
    number: int,
    decision: Decision,
    *,
    for_workers: bool,
    sources: str | None = None,
) -> bool:
    """Of any number of decisions on one review, this is true for exactly one."""
    won = await database.execute(
        f"""
        with changed as (
            update runs set status = 'queued', for_workers = for_workers or %(for_workers)s,
                            sources = coalesce(%(sources)s, sources), updated_at = now()
            where id = %(id)s and status = 'awaiting_review' and review = %(number)s
            returning id, status, workspace
        ), decided as (
            update reviews set decision = %(decision)s, decided_at = now() from changed
            where run_id = changed.id and number = %(number)s
        ), audited as (
            insert into audit_log (workspace, actor, action, subject, detail)
            select workspace, %(reviewer)s, %(action)s, id,
                   json_build_object('review', %(number)s, 'text_sha256', %(hash)s::text)
            from changed
        ) {STATUS_EVENT}
        """,
        {
            "id": run_id,
            "number": number,
            "for_workers": for_workers,
            "sources": sources,
            "decision": decision.model_dump_json(),
            "reviewer": decision.reviewer,
            "action": f"review.{decision.action}",
            "hash": decision.text_sha256,
        },
    )
    return bool(won)


@dataclass(frozen=True)
class Unsent:
    """One person's work in one form."""

    database: Database
    workspace: str
    person: str
    form: str
    run_id: str | None = None

    async def read(self) -> dict[str, str]:
        row = await self.database.row(f"select fields from unsent_work where {_OWN}", vars(self))
        return dict(row["fields"]) if row else {}

    async def write(self, fields: Mapping[str, str]) -> None:
        """Other fields stay, so two tabs do not undo each other. An empty one is forgotten."""
        await self.database.execute(
            """
            insert into unsent_work values
                (%(workspace)s, %(person)s, %(form)s, %(run_id)s, jsonb_strip_nulls(%(fields)s))
            on conflict (workspace, person, form, coalesce(run_id, '')) do update
                set fields = jsonb_strip_nulls(unsent_work.fields || %(fields)s)
            """,
            {**vars(self), "fields": Jsonb({name: text or None for name, text in fields.items()})},
        )

    async def clear(self) -> None:
        await self.database.execute(f"delete from unsent_work where {_OWN}", vars(self))
