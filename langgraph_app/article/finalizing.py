"""The last step of any pipeline: the one place where a text becomes published."""

import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from langgraph_app.article.findings import Claim, Report
from langgraph_app.article.record import SIGNER, AssuranceRecord, Publication, StandingCount
from langgraph_app.core.errors import StaleText
from langgraph_app.core.scope import Ports
from langgraph_app.core.trail import StageRecord, route_of
from langgraph_app.core.types import sha256


async def finalize(
    text: str, report: Report, trail: Sequence[StageRecord], ports: Ports, **details: Any
) -> Publication:
    """Refuses any text but the one that passed. `details` are the pipeline's own record fields."""
    if not report.passed or report.text_sha256 != sha256(text):
        raise StaleText("The gate has not passed this exact text.")
    calls = [call for record in trail for call in record.calls if call.kind == "model"]
    record = AssuranceRecord(
        schema_version=2,
        run_id=ports.run_id,
        published_at=datetime.now(UTC),
        text_sha256=report.text_sha256,
        words=report.words,
        claims=report.claims,
        standings=standings_of(report.claims),
        checker=report.checker,
        checks_run=report.checks_run,
        checks_not_run=report.checks_not_run,
        notes=report.findings,
        heuristics=report.heuristics,
        repairs=tuple(repair for record in trail for repair in record.repairs),
        route=(*route_of(trail), "publisher"),
        stages=tuple(trail),
        models=models_of(trail),
        prompts={call.prompt: call.prompt_sha256 for call in calls if call.prompt},
        cost=ports.spent,
        seconds=round(sum(record.seconds for record in trail), 3),
        **details,
    )
    return Publication(text=text, record=await asyncio.to_thread(_signed, record, ports))


def _signed(record: AssuranceRecord, ports: Ports) -> AssuranceRecord:
    """Signed here and never on export, which would bless whatever was done to a stored record."""
    # Once read back, every field counts as set, and an export has just those. See `record_json`.
    record = AssuranceRecord.model_validate_json(record.model_dump_json())
    if not ports.has_tool(SIGNER):
        return record
    signature = ports.tool(SIGNER)(json.loads(record.model_dump_json()))
    return record.model_copy(update={"signature": signature})


def models_of(trail: Sequence[StageRecord]) -> tuple[str, ...]:
    return tuple(sorted({c.target for record in trail for c in record.calls if c.kind == "model"}))


def standings_of(claims: Sequence[Claim]) -> tuple[StandingCount, ...]:
    counts = Counter((claim.standing, claim.settled_by) for claim in claims if claim.standing)
    return tuple(
        StandingCount(standing=standing, settled_by=by, count=count)
        for (standing, by), count in sorted(counts.items())
    )
