"""Limits on spending, time and loops, and the ledger that counts a run's use against them."""

import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from langgraph_app.core.errors import (
    BudgetExceeded,
    CallBudgetExceeded,
    ContractViolation,
    DollarBudgetExceeded,
    TokenBudgetExceeded,
)
from langgraph_app.core.trail import Call, RecordedCall, StageRecord, Usage, total
from langgraph_app.core.types import Settings, Value, sha256


class Budget(Settings):
    """Limits for one visit or one run. None means no limit."""

    seconds: float | None = Field(default=None, gt=0)
    """Work is cancelled at the deadline. Code that blocks the event loop fails when it returns."""
    calls: int | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)
    """A prompt's size is an estimate until the reply comes, so one call can pass this a little."""
    dollars: float | None = Field(default=None, ge=0)

    def overridden_by(self, other: "Budget | None") -> "Budget":
        return self.model_copy(update=other.model_dump(exclude_none=True)) if other else self

    def excess(self, whose: str, used: Usage) -> BudgetExceeded | None:
        for unit, limit, amount, error in (
            ("calls", self.calls, used.calls, CallBudgetExceeded),
            ("tokens", self.tokens, used.tokens, TokenBudgetExceeded),
            ("dollars", self.dollars, used.dollars, DollarBudgetExceeded),
        ):
            if limit is not None and amount > limit:
                return error(f"The {whose}'s budget is {limit:g} {unit}, and it needs {amount:g}.")
        return None


class Budgets(Settings):
    """`[budgets]` in copydesk.toml."""

    run: Budget = Budget()
    stages: dict[str, Budget] = {}
    """By stage name. What is set here replaces the contract's own figure."""

    @property
    def limit_dollars(self) -> bool:
        return any(budget.dollars is not None for budget in (self.run, *self.stages.values()))


class Ceilings(Settings):
    """`[ceilings]` in copydesk.toml. Reaching one is never a pass."""

    quality_revision_attempts: int = Field(default=2, ge=0, le=5)
    """How often the gate may send one version back to the writer."""
    review_rounds: int = Field(default=5, ge=1, le=10)
    """How often a reviewer may reject."""
    second_draft_words: int = Field(default=2500, ge=0, le=5000)
    """The longest piece that is written a second time, whole. It reads better and takes longer."""


@dataclass
class Account:
    """What a visit or a run has spent, and the most that its calls in flight could add."""

    spent: Usage = field(default_factory=Usage)
    reserved: list[Usage] = field(default_factory=list)

    def charge(self, usage: Usage) -> None:
        self.spent = total((self.spent, usage))


class Clock:
    """A stage's own time. It runs from when it is made, except inside `stopped()`."""

    def __init__(self, allowed: float = float("inf")) -> None:
        self._allowed = allowed
        self._counted = 0.0
        self._since = time.monotonic()
        self._stops = 0
        self._lock = threading.RLock()

    @property
    def elapsed(self) -> float:
        with self._lock:
            return self._counted + (0 if self._stops else time.monotonic() - self._since)

    @property
    def left(self) -> float:
        return self._allowed - self.elapsed

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self._count_stop(1)
        try:
            yield
        finally:
            self._count_stop(-1)

    def _count_stop(self, change: int) -> None:
        with self._lock:
            self._counted, self._since = self.elapsed, time.monotonic()
            self._stops += change


class VisitKey(Value):
    id: str
    """The same for every attempt at the visit, across failures, interrupts and resumes."""
    stage: str
    kind: str
    step: str
    """Shared by the visits that run in parallel."""
    number: int
    """Among the stage's visits, from 1."""


class LedgerEntry(Value):
    """A line of the stored ledger: a call that a visit made, or seconds that it took."""

    visit: VisitKey
    recorded: RecordedCall | None = None
    seconds: float = 0


@dataclass
class Visit:
    """One execution of a stage, with its retries and resumes."""

    key: VisitKey
    account: Account = field(default_factory=Account)
    calls: list[Call] = field(default_factory=list)
    seconds: float = 0
    replies: dict[str, RecordedCall] = field(default_factory=dict)
    """The good replies from before a resume, which are not paid for again."""
    violation: ContractViolation | None = None
    """The first one. Catching it or retrying does not clear it. A new invocation does."""


Save = Callable[[LedgerEntry], Coroutine[Any, Any, None]]


class Ledger:
    """What a run has spent, by visit. Its branches share one, which outlives a failure."""

    def __init__(
        self,
        entries: Iterable[LedgerEntry] = (),
        save: Save | None = None,
        *,
        carried: Usage | None = None,
        prepaid: Sequence[Call] = (),
    ) -> None:
        """`carried` and `prepaid` are those of `Services`."""
        self.account = Account(carried or Usage())
        self.seconds = 0.0
        self.failed = False
        """Whether a visit has failed, which makes LangGraph cancel those beside it."""
        self.save = save
        self._visits: dict[str, Visit] = {}
        self._counted: set[str | int] = set()
        self._prepaid = prepaid
        for call in prepaid:
            self.account.charge(call.usage)
        for entry in entries:
            visit = self._visits.setdefault(entry.visit.id, Visit(entry.visit))
            self.add(entry)
            if entry.recorded and entry.recorded.reply and not entry.recorded.call.fault:
                visit.replies[entry.recorded.call.key] = entry.recorded

    def add(self, entry: LedgerEntry) -> None:
        visit = self._visits[entry.visit.id]
        visit.seconds += entry.seconds
        self.seconds += entry.seconds
        if entry.recorded:
            visit.calls.append(entry.recorded.call)
            visit.account.charge(entry.recorded.call.usage)
            self.account.charge(entry.recorded.call.usage)

    def open(
        self, stage: str, kind: str, step: str, task: str, trail: Sequence[StageRecord]
    ) -> Visit:
        """The visit that this task makes to the stage, with all that it has spent so far."""
        self._count(trail)
        name = sha256(f"{task} {stage}")[:16]
        if name not in self._visits:
            before = sum(record.stage == stage and not record.abandoned for record in trail)
            beside = sum((v.key.stage, v.key.step) == (stage, step) for v in self._visits.values())
            key = VisitKey(id=name, stage=stage, kind=kind, step=step, number=before + beside + 1)
            visit = self._visits[name] = Visit(key)
            for call in self._prepaid:
                if call.key.startswith(f"{stage}:{key.number}:"):
                    visit.calls.append(call)
                    visit.account.charge(call.usage)
        return self._visits[name]

    def _count(self, trail: Sequence[StageRecord]) -> None:
        """Add the visits that are in the trail but not yet in the ledger."""
        for position, record in enumerate(trail):
            if record.id not in self._visits and (record.id or position) not in self._counted:
                self._counted.add(record.id or position)
                self.account.charge(record.usage)
                self.seconds += record.seconds

    def abandoned(self, trail: Sequence[StageRecord], step: str = "") -> list[StageRecord]:
        """Records for the visits outside `step` that made calls, and are not in the trail."""
        known = {record.id for record in trail}
        return [
            StageRecord(
                id=visit.key.id,
                stage=visit.key.stage,
                kind=visit.key.kind,
                seconds=round(visit.seconds, 4),
                calls=tuple(visit.calls),
                abandoned=True,
            )
            for visit in self._visits.values()
            if visit.calls and visit.key.step != step and visit.key.id not in known
        ]
