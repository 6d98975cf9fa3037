"""Writes every row of a sheet, and reports on each.

A row's runs take their ids from the batch's name and the row's brief. So repeating a batch
continues those runs, even if rows have moved, and pays only for what is new.
"""

import asyncio
import csv
import io
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from langgraph_app.agents.judge import Contest, judge
from langgraph_app.article.brief import Brief
from langgraph_app.briefs.sheets import Row
from langgraph_app.checks.seo import slugify
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import BadInput, BadSettings, CopydeskError, RunFailure
from langgraph_app.core.ports import MemoryJournal
from langgraph_app.core.trail import Call, Usage, total
from langgraph_app.core.types import Tier, Value, one_line, sha256
from langgraph_app.graph.nodes import run_stages
from langgraph_app.service import results, reviews, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.executor import finish
from langgraph_app.service.wiring import Service
from langgraph_app.storage.database import DatabaseUnavailable
from langgraph_app.storage.results import StoredChoice, find_choice, save_choice
from langgraph_app.storage.runs import Run

RowStatus = Literal["published", "awaiting_review", "failed", "cancelled", "invalid", "unfinished"]
# After a semicolon too: where that is the list separator, a spreadsheet starts a cell there.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])")
RUNS_AT_ONCE = 16
_PASSED = ("published", "awaiting_review")
_SLUG_IN_FOLDER = 48
Save = Callable[[str, dict[str, bytes]], None]
"""Writes a published row's files into the folder of that name. It may block."""


class RowResult(Value):
    row: int
    id: str = ""
    topic: str = ""
    status: RowStatus
    run_id: str = ""
    folder: str = ""
    """Where its files are, within the batch's folder."""
    problem: str = ""
    candidates: tuple[str, ...] = ()
    """The run of each candidate, when there were several."""
    reason: str = ""
    """Why `run_id` was chosen from them."""
    cost: Usage = Usage()
    """Of every candidate and the judge, over every attempt at the batch."""
    reused: bool = False
    """The row had ended in an earlier attempt, so this attempt paid nothing for it."""


def unstarted(row: Row) -> RowResult:
    status: RowStatus = "unfinished" if row.brief else "invalid"
    return RowResult(
        row=row.number, id=row.label, topic=row.topic, status=status, problem=row.problem
    )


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
    """Call `done` for each row as it ends. A row's failure is a result, not an error."""
    runs_at_once = await asyncio.to_thread(_check_models, service, batch)
    writer = _RowWriter(service, caller, batch, save, asyncio.Semaphore(runs_at_once))
    waiting = _with_keys(batch, caller)

    async def take_rows() -> None:
        for row, key in waiting:
            done(await writer.result_of(row, key))

    rows_at_once = math.ceil(runs_at_once / batch.candidates)
    tasks = [asyncio.create_task(take_rows()) for _ in range(rows_at_once)]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _check_models(service: Service, batch: Batch) -> int:
    """Refuse settings that would fail every row, and say how many runs may go at once."""
    tiers = {row.brief.tier for row in batch.rows if row.brief}
    for tier in tiers:
        service.check_models(tier)
    embedded = [tier for tier in tiers if service.gateway.for_tier(tier).embedded("writer")]
    if batch.candidates > 1 and not all(_has_temperature(service, tier) for tier in embedded):
        raise BadSettings(
            "The embedded model writes the same text each time, so candidates would not differ.",
            remedy="Leave out --candidates, or set its temperature under [models.parameters].",
        )
    return batch.concurrency or (1 if embedded else RUNS_AT_ONCE)


def _has_temperature(service: Service, tier: Tier) -> bool:
    model = service.gateway.for_tier(tier).route("writer")[0]
    return bool(service.settings.models.parameters.get(model, {}).get("temperature"))


def _with_keys(batch: Batch, caller: Caller) -> Iterator[tuple[Row, str]]:
    """Rows with equal briefs are each written, and are told apart by their order."""
    seen: Counter[str] = Counter()
    for row in batch.rows:
        fields = row.brief.model_dump(mode="json", exclude_defaults=True) if row.brief else {}
        seen[brief := json.dumps(fields, sort_keys=True)] += 1
        yield row, sha256(json.dumps([caller.workspace, batch.name, brief, seen[brief]]))[:16]


@dataclass
class _RowWriter:
    service: Service
    caller: Caller
    batch: Batch
    save: Save
    slots: asyncio.Semaphore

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
            made = await _choose(self.service, self.caller, brief, passed, earlier)
            choice, reused = await save_choice(database, contest, made), False
        if choice and choice.run_id:
            await self._cancel_reviews(passed, but=choice.run_id)
        return {**_outcome(ended, choice), "reused": reused}

    async def _cancel_reviews(self, passed: Sequence[Run], *, but: str) -> None:
        """A reviewer is asked to read only the chosen candidate."""
        for run in passed:
            if run.status == "awaiting_review" and run.run_id != but:
                await runs.cancel(self.service, self.caller, run.run_id)

    async def _run(self, brief: Brief, run_id: str, *, retry: bool) -> tuple[Run, bool]:
        """The run at its end, and whether it had ended before."""
        async with self.slots:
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


async def _choose(
    service: Service, caller: Caller, brief: Brief, passed: Sequence[Run], earlier: Sequence[Call]
) -> StoredChoice:
    """`passed` have passed the gate. The judge is not asked when there is nothing to compare."""
    by_text: dict[str, str] = {}
    for run in passed:
        by_text.setdefault(await _text(service, caller, run), run.run_id)
    journal = MemoryJournal()
    run_id: str | None = passed[0].run_id
    if len(passed) == 1:
        reason = "It was the only candidate to pass the gate."
    elif len(by_text) == 1:
        reason = "The candidates that passed the gate were the same, word for word."
    else:
        services = replace(service.services(passed[0].run_id, brief.tier, {}), journal=journal)
        contest = Contest(brief=brief, candidates=tuple(by_text))
        try:
            verdict = await run_stages([judge], contest, services)
            run_id, reason = list(by_text.values())[verdict["best"]], verdict["reason"]
        except RunFailure as error:
            run_id, reason = None, f"The judge made no choice. {error}"
    return StoredChoice(
        run_id=run_id,
        reason=reason,
        among=tuple(run.run_id for run in passed),
        calls=(*earlier, *(recorded.call for recorded in journal.calls.values())),
    )


async def _text(service: Service, caller: Caller, run: Run) -> str:
    if run.status == "awaiting_review":
        return (await reviews.waiting(service, caller, run.run_id)).request.text
    return (await results.publication(service, caller, run.run_id)).text


def as_csv(results: Iterable[RowResult]) -> bytes:
    """With the byte order mark that Excel needs, and no cell that it would run as a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(_cells(RowResult(row=0, status="unfinished"))))
    writer.writeheader()
    for result in results:
        writer.writerow({k: _FORMULA.sub(r"\1'", one_line(v)) for k, v in _cells(result).items()})
    return text.getvalue().encode("utf-8-sig")


def _cells(result: RowResult) -> dict[str, str]:
    return {
        "row": str(result.row),
        "id": result.id,
        "topic": result.topic,
        "status": result.status,
        "problem": result.problem,
        "folder": result.folder,
        "run_id": result.run_id,
        "candidates": " ".join(result.candidates),
        "reason": result.reason,
        "calls": str(result.cost.calls),
        "tokens": str(result.cost.tokens),
        "dollars": "unknown" if result.cost.unpriced else f"{result.cost.dollars:.4f}",
    }
