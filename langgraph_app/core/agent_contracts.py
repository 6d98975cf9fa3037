"""What a stage declares. The runner enforces all of it."""

import re
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ConfigDict, TypeAdapter

from langgraph_app.core.budget import Budget
from langgraph_app.core.types import DataScope, Role

if TYPE_CHECKING:
    from langgraph_app.core.scope import Ports

END = "__end__"
"""The next step of a stage that may finish the run. LangGraph's own END has this value."""

Paths = Mapping[str, Any]
"""Fields of the state, each with the type of its value."""


@dataclass(frozen=True, kw_only=True)
class Contract:
    name: str
    owner: str
    """The team that answers for the stage. A violation names it."""
    purpose: str
    kind: Literal["model", "code", "human", "helper"] = "code"
    role: Role | None = None
    """The row of the routing table whose models it may call. None allows no model."""
    requires: Paths = field(default_factory=dict)
    """Inputs that must be present."""
    may_read: Paths = field(default_factory=dict)
    """Inputs that may be None."""
    writes: Paths = field(default_factory=dict)
    """Outputs that need a receipt from every visit. An old value does not count."""
    may_write: Paths = field(default_factory=dict)
    next_steps: tuple[str, ...] = (END,)
    tools: tuple[str, ...] = ()
    data_scopes: tuple[DataScope, ...] = ()
    budget: Budget = field(default_factory=lambda: Budget(seconds=120))
    """For one visit."""
    max_visits: int | None = None
    """Every cycle of a graph needs a stage that sets this."""

    def __post_init__(self) -> None:
        if "trail" in self.writes or "trail" in self.may_write:
            raise ValueError(f"{self.name} declares a write to trail, which is the runner's own")
        if self.kind == "model" and self.role is None:
            raise ValueError(f"{self.name} is of kind 'model', so it needs a role")
        if self.kind in ("code", "human") and self.role is not None:
            raise ValueError(f"{self.name} has a role, so its kind must be 'model' or 'helper'")


Work = Callable[[Any, "Ports"], Coroutine[Any, Any, None]]


@dataclass(frozen=True)
class Stage:
    contract: Contract
    execute: Work
    """Only the runner calls this."""


def stage(contract: Contract) -> Callable[[Work], Stage]:
    """Make a stage of `async def work(state, ports)`."""
    return lambda work: Stage(contract, work)


@cache
def adapter_for(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[kind], config=ConfigDict(arbitrary_types_allowed=True))


def type_name(kind: Any) -> str:
    if isinstance(kind, type):
        return kind.__name__
    return re.sub(r"\b(\w+\.)+(?=\w)", "", str(kind))
