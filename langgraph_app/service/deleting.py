"""Deleting runs on request or by age, and pruning their checkpoints."""

import asyncio
import logging
import time
from contextlib import suppress

from langgraph_app.core.caches import clear_caches
from langgraph_app.core.errors import Conflict
from langgraph_app.core.types import Value
from langgraph_app.service import runs
from langgraph_app.service.access import Caller, Forbidden
from langgraph_app.service.wiring import Service
from langgraph_app.storage import deletion
from langgraph_app.storage.database import DatabaseUnavailable
from langgraph_app.storage.deletion import prune_checkpoints
from langgraph_app.storage.runs import Run

_logger = logging.getLogger("copydesk.retention")
_LOOK_SECONDS = 5
_EXPIRE_SECONDS = 3600


class Deletion(Value):
    deleted: tuple[str, ...]
    """The ids of the runs."""
    sources_kept: int
    """How many of their sources stay, because a collection or another run has them."""


async def versions_to_delete(service: Service, caller: Caller, run_id: str) -> list[Run]:
    """The run and the versions made from it, if the caller may delete them all."""
    versions = await runs.versions(service, caller, run_id)
    ids = await deletion.with_revisions(service.database, run_id)
    line = [run for run in versions if run.run_id in ids]
    if caller.role != "admin" and (
        any(run.created_by != caller.name for run in line)
        or await deletion.any_released(service.database, ids)
    ):
        raise Forbidden(
            "Only an admin may delete what someone else made, or what was released.",
            remedy="Ask an admin of the workspace.",
        )
    return line


async def delete(
    service: Service, caller: Caller, run_id: str, *, revisions: bool = False
) -> Deletion:
    """Delete it permanently, whatever its status. Its executor stops at its next write."""
    ids = [run.run_id for run in await versions_to_delete(service, caller, run_id)]
    if ids[1:] and not revisions:
        raise Conflict(
            f"Later versions hold the text of run {run_id}: {', '.join(ids[1:])}.",
            remedy="Delete them with it: --revisions, or revisions=true in the API.",
        )
    kept = await deletion.delete(service.database, ids, caller.workspace, caller.name)
    return Deletion(deleted=tuple(ids), sources_kept=kept)


async def expire(service: Service) -> int:
    """Apply `retention_days` to every workspace, and count the runs that went."""
    count = 0
    if days := service.settings.service.retention_days:
        while more := await deletion.delete_expired(service.database, days):
            count += more
        await deletion.delete_old_uploads(service.database, days)
    await deletion.sweep(service.database)
    return count


async def apply_retention(service: Service) -> None:
    """Until cancelled: expire runs, and drop from memory what any process has deleted."""
    seen, due = 0, 0.0
    while True:
        with suppress(DatabaseUnavailable):  # The next round tries again.
            if time.monotonic() >= due:
                if count := await expire(service):
                    _logger.info("Runs past their retention were deleted: %d.", count)
                due = time.monotonic() + _EXPIRE_SECONDS
            if (latest := await deletion.latest(service.database)) != seen:
                seen = latest
                clear_caches()
        await asyncio.sleep(_LOOK_SECONDS)


async def prune(service: Service, *, days: float, unfinished: bool = False) -> int:
    """Free the checkpoints of runs in every workspace. Articles, records and calls stay."""
    count = 0
    while more := await prune_checkpoints(service.database, days=days, unfinished=unfinished):
        count += more
    return count
