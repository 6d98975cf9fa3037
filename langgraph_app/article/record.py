"""The assurance record (what was checked, by what, on which text), and the step that makes it."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from langgraph_app.article.evidence import Computation, Coverage, Passage, Query, Source
from langgraph_app.article.findings import (
    Claim,
    Finding,
    Judgement,
    NotChecked,
    Report,
    SettledBy,
    Standing,
    Vouch,
)
from langgraph_app.article.outputs import Article, Revision, Seo
from langgraph_app.article.rules import Rules
from langgraph_app.core.errors import StaleText
from langgraph_app.core.ports import Tool
from langgraph_app.core.review import Decision
from langgraph_app.core.scope import Ports
from langgraph_app.core.trail import Repair, StageRecord, Usage, route_of
from langgraph_app.core.types import Tier, Value, sha256

PUBLIC_KEY = "^ed25519:[0-9a-f]{64}$"


class Signature(Value):
    """Over the record's JSON without this field, in the canonical form of RFC 8785."""

    key: str = Field(pattern=PUBLIC_KEY)
    value: str = Field(pattern="^[0-9a-f]{128}$")


SIGNER = Tool[Callable[[Mapping[str, Any]], Signature | None]]("signer")
"""Signs a record's JSON. It is a blocking call. No stage sees the key."""


class StandingCount(Value):
    standing: Standing
    settled_by: SettledBy
    count: int


class AssuranceRecord(Value):
    """Supported by a source is not the same as true. This record claims only the first."""

    schema_version: Literal[1, 2] = 1
    run_id: str
    published_at: datetime
    file: str = "article.md"
    text_sha256: str
    """SHA-256 of `file`, as UTF-8."""
    topic: str
    tier: Tier | None = None
    words: int

    claims: tuple[Claim, ...]
    standings: tuple[StandingCount, ...] = ()
    checker: str = ""
    """The version of Copydesk that ran the checks, and the local model if it read anything."""
    checks_run: tuple[str, ...]
    checks_not_run: tuple[NotChecked, ...]
    notes: tuple[Finding, ...] = ()
    """Findings that do not block."""
    heuristics: dict[str, float] = {}
    repairs: tuple[Repair, ...]
    """Every repair and cut."""

    sources: tuple[Source, ...] = ()
    passages: tuple[Passage, ...] = ()
    """The passages that the text rests on."""
    stated: tuple[str, ...] = ()
    """What the brief itself stated."""
    queries: tuple[Query, ...] = ()
    research: Literal["none", "complete", "partial"] = "none"
    computations: tuple[Computation, ...] = ()
    """The queries behind the computed passages."""
    coverage: Coverage = Coverage()
    links: tuple[str, ...] = ()
    """Addresses from the user's own sources that the text may link to."""

    route: tuple[str, ...]
    stages: tuple[StageRecord, ...]
    """Every stage before the publisher."""
    models: tuple[str, ...]
    prompts: dict[str, str]
    """The SHA-256 of each `name@version` used."""
    cost: Usage
    seconds: float

    approver: str | None = None
    decisions: tuple[Decision, ...] = ()
    vouches: tuple[Vouch, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    revision: Revision | None = None

    rules: Rules | None = None
    article: Article | None = None
    """The structure that `file` and every export are rendered from."""
    seo: Seo | None = None

    signature: Signature | None = None


class Publication(Value):
    text: str
    record: AssuranceRecord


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
    """Sign now. Signing on export would also sign any change made to the stored record."""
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
