"""The assurance record: what was checked, by what, on which exact text."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from langgraph_app.article.evidence import Computation, Coverage, Passage, Query, Source
from langgraph_app.article.findings import (
    Claim,
    Finding,
    Judgement,
    NotChecked,
    SettledBy,
    Standing,
    Vouch,
)
from langgraph_app.article.outputs import Article, Revision, Seo
from langgraph_app.article.rules import Rules
from langgraph_app.core.ports import Tool
from langgraph_app.core.review import Decision
from langgraph_app.core.trail import Repair, StageRecord, Usage
from langgraph_app.core.types import Tier, Value

PUBLIC_KEY = "^ed25519:[0-9a-f]{64}$"


class Signature(Value):
    """Over the record's JSON without this field, in the canonical form of RFC 8785."""

    key: str = Field(pattern=PUBLIC_KEY)
    value: str = Field(pattern="^[0-9a-f]{128}$")


SIGNER = Tool[Callable[[Mapping[str, Any]], Signature | None]]("signer")
"""Signs a record's JSON. It blocks, and no stage is handed the key itself."""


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
