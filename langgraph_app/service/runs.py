"""Creating, finding, following, cancelling and resuming runs. The executor does their work."""

import asyncio
import dataclasses
import re
import secrets
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from langgraph_app.article.brief import Brief
from langgraph_app.article.outputs import Revision
from langgraph_app.core.errors import BadInput, Conflict, NotFound, explain
from langgraph_app.core.trail import Event
from langgraph_app.core.types import Value, clean_text, sha256
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import Service, pipeline_name, pipeline_named
from langgraph_app.storage import runs
from langgraph_app.storage.releases import Release, releases_of
from langgraph_app.storage.runs import Failure as Failure
from langgraph_app.storage.runs import Origin, current_events, events_after
from langgraph_app.storage.runs import Run as Run
from langgraph_app.storage.runs import RunsPage as RunsPage
from langgraph_app.storage.runs import Status as Status

POLL_SECONDS = 0.25
_STOP_SECONDS = 5
_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]{0,127}")


def id_for_key(caller: Caller, idempotency_key: str) -> str:
    return sha256(f"{caller.workspace}\n{clean_text(idempotency_key)}")[:24]


async def create(
    service: Service,
    caller: Caller,
    brief: Value,
    *,
    run_id: str | None = None,
    metadata: dict[str, str] | None = None,
    for_workers: bool = False,
) -> Run:
    """Queue a run. The same id and brief again return the run that they made."""
    from langgraph_app.service.sources import snapshot_sources

    caller.require("writer")
    origin = Origin(pipeline_name(brief), brief.model_dump(mode="json"), metadata=metadata or {})
    pipeline = pipeline_named(origin.pipeline)
    if run_id is not None and (run := await find_repeated(service, caller, run_id, origin)):
        return run
    await asyncio.to_thread(service.check_models, pipeline.tier(brief))
    await asyncio.to_thread(pipeline.check, service, brief)
    if isinstance(brief, Brief):
        origin = dataclasses.replace(origin, sources=await snapshot_sources(service, caller, brief))
    return await insert(service, caller, run_id, origin, pipeline.title(brief), for_workers)


async def find_repeated(service: Service, caller: Caller, run_id: str, asked: Origin) -> Run | None:
    """The run that has this id already. The id is refused if its run had another request."""
    if not _RUN_ID.fullmatch(run_id):
        raise BadInput(
            f"{run_id!r} cannot be the id of a run.",
            remedy="Use up to 128 ASCII letters, digits, dots, dashes and underscores.",
        )
    if (run := await runs.find(service.database, run_id)) is None:
        return None
    made = await runs.origin_of(service.database, run_id)
    same = (brief_of(made), made.revision) == (brief_of(asked), asked.revision)
    if not same or run.workspace != caller.workspace:
        raise BadInput(
            "That id belongs to a run that was asked for something else.",
            remedy="Repeat that request exactly to continue it, or choose another id.",
            kind="id_taken",
        )
    return run


async def insert(
    service: Service,
    caller: Caller,
    chosen_id: str | None,
    origin: Origin,
    title: str,
    for_workers: bool,
    parent: Run | None = None,
) -> Run:
    """Store a new run, or return the one that a simultaneous request stored under `chosen_id`."""
    while not await runs.insert(
        service.database,
        run_id := chosen_id or secrets.token_hex(6),
        origin,
        title=title,
        workspace=caller.workspace,
        created_by=caller.name,
        for_workers=for_workers,
        parent=parent,
    ):
        if chosen_id and (run := await find_repeated(service, caller, chosen_id, origin)):
            if origin.sources and not parent:
                from langgraph_app.storage.documents import drop_snapshots

                await drop_snapshots(service.database, [origin.sources])
            return run
    return await queued(service, caller, run_id, for_workers)


async def queued(service: Service, caller: Caller, run_id: str, for_workers: bool) -> Run:
    """Return a run that was just queued. With `for_workers`, also put it on their job queue."""
    run = await get(service, caller, run_id)
    if for_workers:
        from langgraph_app.storage.jobs import enqueue

        await enqueue(service.database, run_id)
    return run


def brief_of(origin: Origin) -> Value:
    try:
        return pipeline_named(origin.pipeline).brief_type.model_validate(origin.input)
    except (KeyError, ValidationError) as error:
        raise Conflict(
            "This version of Copydesk cannot read the run's request.",
            remedy="Use the version that made the run, or a later one.",
            kind="unreadable_state",
            detail=explain(error) if isinstance(error, ValidationError) else origin.pipeline,
        ) from error


async def check_models(service: Service, run: Run) -> None:
    brief = brief_of(await runs.origin_of(service.database, run.run_id))
    await asyncio.to_thread(service.check_models, pipeline_named(run.pipeline).tier(brief))


async def get(service: Service, caller: Caller, run_id: str) -> Run:
    """Every use case that names a run starts here. Another workspace's run is `NotFound`."""
    caller.require("writer")
    run = await runs.find(service.database, run_id) if _RUN_ID.fullmatch(run_id) else None
    if run is None or run.workspace != caller.workspace:
        raise NotFound(f"There is no run {run_id[:128]!r}.", remedy="List the runs to find its id.")
    return run


async def list_runs(
    service: Service,
    caller: Caller,
    *,
    status: Status | None = None,
    search: str = "",
    before: int | None = None,
    limit: int = 50,
) -> RunsPage:
    """`search` matches the beginnings of words in a run's topic, title or id."""
    caller.require("writer")
    return await runs.page(
        service.database, caller.workspace, status=status, search=search, before=before, limit=limit
    )


async def versions(service: Service, caller: Caller, run_id: str) -> list[Run]:
    return await runs.versions(service.database, (await get(service, caller, run_id)).root_id)


async def settled(service: Service, caller: Caller, run_id: str) -> Run:
    """Waits briefly for a cancelled run's executor, so that the cost has the interrupted calls."""
    await get(service, caller, run_id)
    deadline = time.monotonic() + _STOP_SECONDS
    while await runs.is_stopping(service.database, run_id) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(POLL_SECONDS / 5)
    return await get(service, caller, run_id)


async def cancel(service: Service, caller: Caller, run_id: str) -> Run:
    await get(service, caller, run_id)
    await runs.cancel(service.database, run_id)
    run = await settled(service, caller, run_id)
    if run.status in ("published", "failed"):
        raise Conflict(f"Run {run_id} has already ended: it is {run.status}.")
    return run


async def resume(
    service: Service, caller: Caller, run_id: str, *, for_workers: bool = False
) -> Run:
    """Let an unfinished run go on. For a failed one, this is a retry of the calls that failed."""
    run = await get(service, caller, run_id)
    if run.status in ("published", "awaiting_review"):
        return run
    await check_models(service, run)
    if for_workers:
        await runs.leave_to_workers(service.database, run_id)
    if not run.active and not await runs.reopen(service.database, run_id):
        raise Conflict(f"The checkpoints of run {run_id} were pruned.", remedy="Start a new run.")
    return await queued(service, caller, run_id, for_workers)


async def events(
    service: Service, caller: Caller, run_id: str, after: int = 0
) -> AsyncIterator[tuple[int, Event]]:
    """Events with their ids, past and to come, until the run ends or waits for a review."""
    run: Run | None = await get(service, caller, run_id)
    while run and run.workspace == caller.workspace:
        found = await events_after(service.database, run_id, after)
        for after, event in found:
            yield after, event
        if not (run.active or found):
            return
        if run.active:
            await asyncio.sleep(POLL_SECONDS)
        run = await runs.find(service.database, run_id)  # None once it is deleted.


class RunDetails(Run):
    releases: tuple[Release, ...]
    """Where it was sent. A run is `published` whether or not it was released."""
    error_detail: str
    """For admins only: it may hold a provider's own words."""


async def details(service: Service, caller: Caller, run_id: str) -> RunDetails:
    run = await get(service, caller, run_id)
    releases = await releases_of(service.database, run_id) if run.status == "published" else []
    told = run.error and caller.role == "admin"
    detail = await runs.error_detail(service.database, run_id) if told else ""
    return RunDetails(**dict(run), releases=tuple(releases), error_detail=detail)


async def inputs(service: Service, caller: Caller, run_id: str) -> tuple[Value, Revision | None]:
    """The run's brief and, for a later version, what was to change."""
    await get(service, caller, run_id)
    origin = await runs.origin_of(service.database, run_id)
    return brief_of(origin), origin.revision


@dataclass
class SectionSoFar:
    heading: str = ""
    text: str = ""
    finished: bool = False


@dataclass
class Progress:
    """How far a run has got. The text is a model's draft, which has not passed the gate."""

    stage: str = ""
    """The one under way, if any."""
    title: str = ""
    sections: dict[int, SectionSoFar] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def apply(self, event: Event) -> None:
        if event.section is not None and event.kind != "note":
            section = self.sections.setdefault(event.section, SectionSoFar())
            section.finished = event.kind == "section_finished"
            if event.kind == "section_started":
                section.heading = event.text
            else:
                section.text = event.text
        elif event.kind == "stage_started":
            self.stage = event.stage
        elif event.kind == "status" and event.text != "running":
            self.stage = ""
        elif event.kind == "plan":
            self.title = event.text
        elif event.kind == "note":
            self.notes.append(event.text)


async def progress(service: Service, caller: Caller, run_id: str) -> Progress:
    await get(service, caller, run_id)
    seen = Progress()
    for event in await current_events(service.database, run_id):
        seen.apply(event)
    return seen


async def saved_output(service: Service, run: Run) -> dict[str, Any]:
    """The output options of the command that last worked on the run."""
    return (await runs.origin_of(service.database, run.run_id)).out or {}


async def save_output(service: Service, run: Run, options: dict[str, Any]) -> None:
    await runs.remember_out(service.database, run.run_id, options)
