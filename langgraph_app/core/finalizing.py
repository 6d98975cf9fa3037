"""The last step of any pipeline: the one place where a text becomes published."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from langgraph_app.core.errors import StaleText
from langgraph_app.core.findings import Report
from langgraph_app.core.record import AssuranceRecord, Publication
from langgraph_app.core.scope import Ports
from langgraph_app.core.trail import StageRecord, route_of
from langgraph_app.core.types import sha256


def finalize(
    text: str, report: Report, trail: Sequence[StageRecord], ports: Ports, **details: Any
) -> Publication:
    """Refuses any text but the one that passed. `details` are the pipeline's own record fields."""
    if not report.passed or report.text_sha256 != sha256(text):
        raise StaleText("The gate has not passed this exact text.")
    calls = [call for record in trail for call in record.calls if call.kind == "model"]
    record = AssuranceRecord(
        run_id=ports.run_id,
        published_at=datetime.now(UTC),
        text_sha256=report.text_sha256,
        words=report.words,
        claims=report.claims,
        checks_run=report.checks_run,
        checks_not_run=report.checks_not_run,
        notes=report.findings,
        heuristics=report.heuristics,
        repairs=tuple(repair for record in trail for repair in record.repairs),
        route=(*route_of(trail), "publisher"),
        stages=tuple(trail),
        models=tuple(sorted({call.target for call in calls})),
        prompts={call.prompt: call.prompt_sha256 for call in calls},
        cost=ports.spent,
        seconds=round(sum(record.seconds for record in trail), 3),
        **details,
    )
    return Publication(text=text, record=record)
