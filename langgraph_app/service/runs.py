"""Making, finding and steering runs. `driving.py` does the work of one."""

import asyncio
import dataclasses
import re
import secrets
from collections.abc import AsyncIterator, Sequence

from pydantic import ValidationError

from langgraph_app.article.brief import Brief
from langgraph_app.article.outputs import Revision
from langgraph_app.article.review import note_problem
from langgraph_app.core.errors import BadInput, Conflict, NotFound, explain
from langgraph_app.core.review import Note
from langgraph_app.core.trail import Event
from langgraph_app.core.types import Value, clean_text, sha256
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.pipelines import PIPELINES, pipeline_name
from langgraph_app.service.states import stored_state
from langgraph_app.storage import runs
from langgraph_app.storage.runs import Origin, Page, Run, Status, events_after

POLL_SECONDS = 0.25
_RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._:-]{0,127}")
_MAX_INSTRUCTION = 20_000


def id_for_key(caller: Caller, idempotency_key: str) -> str:
    return sha256(f"{caller.workspace}\n{clean_text(idempotency_key)}")[:24]


async def create(
    service: Service,
    caller: Caller,
    request: Value,
    *,
    run_id: str | None = None,
    metadata: dict[str, str] | None = None,
    for_workers: bool = False,
) -> Run:
    """Queue a run. The same id and request again return the run that they made."""
    caller.require("writer")
    asked = request.model_dump(mode="json")
    origin = Origin(pipeline_name(request), asked, metadata=metadata or {})
    pipeline = PIPELINES[origin.pipeline]
    if run_id is not None and (run := await _made_before(service, caller, run_id, origin)):
        return run
    await asyncio.to_thread(service.toolkit.check_models, pipeline.tier(request))
    origin = dataclasses.replace(origin, sources=await pipeline.admit(service, caller, request))
    return await _insert(service, caller, run_id, origin, pipeline.title(request), for_workers)


async def revise(
    service: Service,
    caller: Caller,
    parent_id: str,
    section: int | None,
    instruction: str,
    *,
    comments: Sequence[Note] = (),
    sources: Sequence[str] = (),
    from_older: bool = False,
    run_id: str | None = None,
    for_workers: bool = False,
) -> Run:
    """Queue a new version of a published run. With `section`, from 1, only that one changes."""
    parent = await get(service, caller, parent_id)
    if parent.status != "published":
        raise Conflict(f"Run {parent_id} is {parent.status}.", remedy="Revise a published run.")
    state = await stored_state(service, parent)
    sections = PIPELINES[parent.pipeline].sections(state)
    if parent.pipeline != "article" and (section is None or sources or comments):
        raise BadInput(
            "A page is revised by section, and has no sources.", remedy="Name a section."
        )
    if section is not None and not 1 <= section <= sections:
        raise BadInput(f"There is no section {section}.", remedy=f"Name one from 1 to {sections}.")
    revision = Revision(
        parent_run=parent_id,
        section=section and section - 1,
        instruction=instruction,
        sources=tuple(sources),
        comments=tuple(comments),
    )
    if len(revision.instruction) > _MAX_INSTRUCTION or not revision.all_notes:
        raise BadInput(
            "The instruction is empty or too long.",
            remedy=f"Say what should change, in up to {_MAX_INSTRUCTION:,} characters.",
        )
    if state and comments and (why := note_problem(comments, state.article.document, state.seo)):
        raise BadInput(why)
    return await new_version(
        service,
        caller,
        parent,
        revision,
        from_older=from_older,
        run_id=run_id,
        for_workers=for_workers,
    )


async def new_version(
    service: Service,
    caller: Caller,
    parent: Run,
    revision: Revision,
    *,
    from_older: bool,
    run_id: str | None,
    for_workers: bool,
) -> Run:
    origin = await runs.origin_of(service.database, parent.run_id)
    origin = dataclasses.replace(origin, revision=revision, out=None)
    if run_id is not None and (run := await _made_before(service, caller, run_id, origin)):
        return run
    if not from_older and (later := await later_version(service, caller, parent)):
        stands = "came later" if later.status == "published" else "is under way"
        raise Conflict(
            f"Version {later.version} {stands}, and a version made from version "
            f"{parent.version} would lack its changes.",
            remedy=f"Go on from run {later.run_id}, or give --from-older if you mean that.",
            kind="older_version",
        )
    if not revision.by_hand:
        await check_models(service, parent)
        if isinstance(brief := request_of(origin), Brief) and brief.search:
            from langgraph_app.research.settings import check_retrievers

            check_retrievers(brief, service.toolkit.research, caller.workspace)
    if sources := revision.sources:
        origin = dataclasses.replace(
            origin, sources=await add_sources(service, caller, origin, sources)
        )
    return await _insert(service, caller, run_id, origin, parent.title, for_workers, parent)


async def later_version(service: Service, caller: Caller, run: Run) -> Run | None:
    """The newest one that is published or under way, unless that is this one."""
    every = await versions(service, caller, run.run_id)
    later = [
        v for v in every if v.version > run.version and v.status not in ("failed", "cancelled")
    ]
    return later[-1] if later else None


async def add_sources(
    service: Service, caller: Caller, origin: Origin, added: Sequence[str]
) -> str:
    """Store a run's sources together with more, and return the id of the new whole."""
    from langgraph_app.service.collections import extend_snapshot

    domains = {key: origin.input.get(key, ()) for key in ("allow_domains", "deny_domains")}
    return await extend_snapshot(
        service.database,
        origin.sources,
        Brief(topic="Added sources", sources=tuple(added), **domains),
        service.settings.research,
        workspace=caller.workspace,
        local_files=caller.local,
    )


async def _made_before(service: Service, caller: Caller, run_id: str, asked: Origin) -> Run | None:
    if not _RUN_ID.fullmatch(run_id):
        raise BadInput(
            f"{run_id!r} cannot be the id of a run.",
            remedy="Use up to 128 ASCII letters, digits, dots, dashes and underscores.",
        )
    if (run := await runs.find(service.database, run_id)) is None:
        return None
    made = await runs.origin_of(service.database, run_id)
    same = (request_of(made), made.revision) == (request_of(asked), asked.revision)
    if not same or run.workspace != caller.workspace:
        raise BadInput(
            "That id belongs to a run that was asked for something else.",
            remedy="Repeat that request exactly to continue it, or choose another id.",
            kind="id_taken",
        )
    return run


async def _insert(
    service: Service,
    caller: Caller,
    chosen_id: str | None,
    origin: Origin,
    title: str,
    for_workers: bool,
    parent: Run | None = None,
) -> Run:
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
        if chosen_id and (run := await _made_before(service, caller, chosen_id, origin)):
            if origin.sources and not parent:
                from langgraph_app.storage.documents import drop_snapshots

                await drop_snapshots(service.database, [origin.sources])
            return run
    return await queued(service, caller, run_id, for_workers)


async def queued(service: Service, caller: Caller, run_id: str, for_workers: bool) -> Run:
    """The run that was just queued, once the workers have been told, if it is theirs."""
    run = await get(service, caller, run_id)
    if for_workers:
        from langgraph_app.storage.jobs import enqueue

        await enqueue(service.database, run_id)
    return run


def request_of(origin: Origin) -> Value:
    try:
        return PIPELINES[origin.pipeline].request.model_validate(origin.input)
    except (KeyError, ValidationError) as error:
        raise Conflict(
            "This version of Copydesk cannot read the run's request.",
            remedy="Use the version that made the run, or a later one.",
            kind="unreadable_state",
            detail=explain(error) if isinstance(error, ValidationError) else origin.pipeline,
        ) from error


async def check_models(service: Service, run: Run) -> None:
    request = request_of(await runs.origin_of(service.database, run.run_id))
    await asyncio.to_thread(service.toolkit.check_models, PIPELINES[run.pipeline].tier(request))


async def get(service: Service, caller: Caller, run_id: str) -> Run:
    """Every use case that names a run starts here. Another workspace's run does not exist."""
    caller.require("writer")
    run = await runs.find(service.database, run_id) if _RUN_ID.fullmatch(run_id) else None
    if run is None or run.workspace != caller.workspace:
        raise NotFound(f"There is no run {run_id[:128]!r}.", remedy="List the runs to find its id.")
    return run


async def library(
    service: Service,
    caller: Caller,
    *,
    status: Status | None = None,
    search: str = "",
    before: int | None = None,
    limit: int = 50,
) -> Page:
    """`search` matches the beginnings of words in a run's topic, title or id."""
    caller.require("writer")
    return await runs.page(
        service.database, caller.workspace, status=status, search=search, before=before, limit=limit
    )


async def versions(service: Service, caller: Caller, run_id: str) -> list[Run]:
    return await runs.versions(service.database, (await get(service, caller, run_id)).root_id)


async def cancel(service: Service, caller: Caller, run_id: str) -> Run:
    await get(service, caller, run_id)
    await runs.cancel(service.database, run_id)
    run = await get(service, caller, run_id)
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
