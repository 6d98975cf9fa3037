"""Limits on spending and on loops, and the ledger that holds a stage to them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import Field

from langgraph_app.core.errors import (
    BudgetExceeded,
    CallBudgetExceeded,
    DollarBudgetExceeded,
    TokenBudgetExceeded,
)
from langgraph_app.core.trail import Usage, total
from langgraph_app.core.types import Settings


class Budget(Settings):
    """None is no limit."""

    seconds: float | None = Field(default=None, gt=0)
    """Work is cancelled at the deadline. Code that blocks the event loop fails when it returns."""
    calls: int | None = Field(default=None, ge=0)
    tokens: int | None = Field(default=None, ge=0)
    """A prompt's size is an estimate until the reply comes, so one call can pass this a little."""
    dollars: float | None = Field(default=None, ge=0)

    def overridden_by(self, other: "Budget | None") -> "Budget":
        return self.model_copy(update=other.model_dump(exclude_none=True)) if other else self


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


class Ledger:
    """Reserves the most that a call could cost before it is made."""

    def __init__(self, stage: Budget, run: Budget, run_spent: Usage) -> None:
        self._limits = (("stage", stage, Usage()), ("run", run, run_spent))
        self._spent = Usage()
        self._reserved: list[Usage] = []
        self._settled = asyncio.Condition()

    @asynccontextmanager
    async def reserve(self, most: Usage) -> AsyncIterator[None]:
        async with self._settled:
            # Calls in flight usually cost less than they reserved, so wait before refusing.
            await self._settled.wait_for(lambda: not self._reserved or not self.excess(most))
            if error := self.excess(most):
                raise error
            self._reserved.append(most)
        try:
            yield
        finally:
            self._reserved.remove(most)
            async with self._settled:
                self._settled.notify_all()

    def charge(self, usage: Usage) -> None:
        self._spent = total((self._spent, usage))

    def excess(self, *more: Usage) -> BudgetExceeded | None:
        """The budget that would be passed if `more` were spent too."""
        for whose, budget, before in self._limits:
            used = total((before, self._spent, *self._reserved, *more))
            for unit, limit, amount, error in (
                ("calls", budget.calls, used.calls, CallBudgetExceeded),
                ("tokens", budget.tokens, used.tokens, TokenBudgetExceeded),
                ("dollars", budget.dollars, used.dollars, DollarBudgetExceeded),
            ):
                if limit is not None and amount > limit:
                    return error(
                        f"The {whose}'s budget is {limit:g} {unit}, and it needs {amount:g}."
                    )
        return None
