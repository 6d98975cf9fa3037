"""Writes every row of a sheet.

A row's runs take their ids from the batch's name and the row's brief. So the same batch again
continues those runs, wherever the row has moved to, and pays only for what is new.
"""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.sheets import Row
from langgraph_app.checks.seo import slugify
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import BadInput, BadSettings, CopydeskError
from langgraph_app.core.trail import total
from langgraph_app.core.types import Tier, sha256
from langgraph_app.service import results, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.batch_judging import choose
from langgraph_app.service.batch_report import RowResult, unstarted
from langgraph_app.service.context import Service
from langgraph_app.service.executor import finish
from langgraph_app.storage.database import DatabaseUnavailable
from langgraph_app.storage.results import StoredChoice, find_choice, save_choice
from langgraph_app.storage.runs import Run

RUNS_AT_ONCE = 16
_PASSED = ("published", "awaiting_review")
_SLUG_IN_FOLDER = 48

Save = Callable[[str, dict[str, bytes]], None]
"""Writes a published row's files into the folder of that name. It may block."""


@dataclass(frozen=True, kw_only=True)
class Batch:
    name: str
    rows: Sequence[Row]
    candidates: int = 1
    formats: Sequence[str] = ()
    quotes: bool = False
    retry_failed: bool = False
    concurrency: int | None = None
    """Runs at once. By default `RUNS_AT_ONCE`, or one with the embedded model."""


async def write_batch(
    service: Service, caller: Caller, batch: Batch, save: Save, done: Callable[[RowResult], None]
) -> None:
    """Call `done` for each row as it ends. Only a fault that is no row's own is raised."""
    runs_at_once = await asyncio.to_thread(_check_models, service, batch)
    writer = _Writer(service, caller, batch, save, asyncio.Semaphore(runs_at_once))
    waiting = _keyed(batch, caller)

    async def take_rows() -> None:
        for row, key in waiting:
            done(await writer.result_of(row, key))

    takers = [asyncio.create_task(take_rows()) for _ in range(-(-runs_at_once // batch.candidates))]
    try:
        await asyncio.gather(*takers)
    finally:
        for taker in takers:
            taker.cancel()
        await asyncio.gather(*takers, return_exceptions=True)


def _check_models(service: Service, batch: Batch) -> int:
    """Refuse settings that would fail every row, and say how many runs may go at once."""
    tiers = {row.brief.tier for row in batch.rows if row.brief}
    for tier in tiers:
        service.toolkit.check_models(tier)
    embedded = [tier for tier in tiers if service.toolkit.gateway.for_tier(tier).embedded("writer")]
    if batch.candidates > 1 and not all(_samples(service, tier) for tier in embedded):
        raise BadSettings(
            "The embedded model writes the same text each time, so candidates would not differ.",
            remedy="Leave out --candidates, or set its temperature under [models.parameters].",
        )
    return batch.concurrency or (1 if embedded else RUNS_AT_ONCE)


def _samples(service: Service, tier: Tier) -> bool:
    model = service.toolkit.gateway.for_tier(tier).route("writer")[0]
    return bool(service.settings.models.parameters.get(model, {}).get("temperature"))


def _keyed(batch: Batch, caller: Caller) -> Iterator[tuple[Row, str]]:
    """Rows with equal briefs are each written, and are told apart by their order."""
    seen: Counter[str] = Counter()
    for row in batch.rows:
        fields = row.brief.model_dump(mode="json", exclude_defaults=True) if row.brief else {}
        seen[brief := json.dumps(fields, sort_keys=True)] += 1
        yield row, sha256(json.dumps([caller.workspace, batch.name, brief, seen[brief]]))[:16]


@dataclass
class _Writer:
    service: Service
    caller: Caller
    batch: Batch
    save: Save
    room: asyncio.Semaphore

    async def result_of(self, row: Row, key: str) -> RowResult:
        result = unstarted(row)
        try:
            if row.brief:
                result = result.model_copy(update=await self._write(row.brief, key))
            if result.status == "published":
                folder = f"{slugify(slugify(row.label or row.topic)[:_SLUG_IN_FOLDER])}-{key[:6]}"
                await self._save(result.run_id, folder)
                result = result.model_copy(update={"folder": folder})
        except DatabaseUnavailable:
            raise
        except CopydeskError as error:
            status = "invalid" if isinstance(error, BadInput) and not result.run_id else "failed"
            result = result.model_copy(update={"status": status, "problem": str(error)})
        return result

    async def _write(self, brief: Brief, key: str) -> dict[str, Any]:
        count, database = self.batch.candidates, self.service.database
        contest = f"{key}-of-{count}"
        choice = await find_choice(database, contest) if count > 1 else None
        settled = choice.run_id if choice else None
        ids = [f"batch-{key}-{number}" for number in range(1, count + 1)]
        # Once a candidate is chosen, the others are not worth a retry.
        outcomes = await all_of(self._run(brief, i, retry=settled in (None, i)) for i in ids)
        ended = [run for run, _ in outcomes]
        reused = all(reused for _, reused in outcomes)
        passed = [run for run in ended if run.status in _PASSED]
        if count > 1 and passed and not settled and (not choice or self.batch.retry_failed):
            earlier = choice.calls if choice else ()
            made = await choose(self.service, self.caller, brief, passed, earlier)
            choice, reused = await save_choice(database, contest, made), False
        if choice and choice.run_id:
            await self._withdraw(passed, but=choice.run_id)
        return {**_outcome(ended, choice), "reused": reused}

    async def _withdraw(self, passed: Sequence[Run], *, but: str) -> None:
        """A reviewer is asked to read only the chosen candidate."""
        for run in passed:
            if run.status == "awaiting_review" and run.run_id != but:
                await runs.cancel(self.service, self.caller, run.run_id)

    async def _run(self, brief: Brief, run_id: str, *, retry: bool) -> tuple[Run, bool]:
        """The run at its end, and whether it had ended before."""
        async with self.room:
            run = await runs.create(self.service, self.caller, brief, run_id=run_id)
            if retry and self.batch.retry_failed and run.status in ("failed", "cancelled"):
                run = await runs.resume(self.service, self.caller, run_id)
            if not run.active:
                return run, True
            return await finish(self.service, self.caller, run_id), False

    async def _save(self, run_id: str, folder: str) -> None:
        files = await results.files(
            self.service, self.caller, run_id, self.batch.formats, quotes=self.batch.quotes
        )
        await asyncio.to_thread(self.save, folder, files)


def _outcome(ended: Sequence[Run], choice: StoredChoice | None) -> dict[str, Any]:
    run = next((run for run in ended if choice and run.run_id == choice.run_id), ended[0])
    judged = [call.usage for call in choice.calls] if choice else []
    shared = {
        "candidates": tuple(run.run_id for run in ended) if len(ended) > 1 else (),
        "cost": total([*(run.cost for run in ended), *judged]),
    }
    if choice and choice.run_id is None:
        return {**shared, "status": "failed", "problem": choice.reason}
    return {
        **shared,
        "status": run.status,
        "run_id": run.run_id,
        "problem": run.error.message if run.error else "",
        "reason": choice.reason if choice else "",
    }
