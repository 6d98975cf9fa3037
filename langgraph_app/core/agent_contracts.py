"""What a stage declares, all of which the runner enforces.

A contract names its inputs and outputs by paths into the state, such as `ticket.status`. A state
may be a mapping, a pydantic model or a dataclass.
"""

import copy
import dataclasses
import hashlib
import inspect
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from langgraph_app.core.budget import Budget
from langgraph_app.core.errors import ContractViolation, InvalidGraph

if TYPE_CHECKING:
    from langgraph_app.core.scope import Ports

END = "__end__"
"""The next step of a stage that may finish the run. LangGraph's own END has this value."""
Paths = Mapping[str, Any]
"""Fields of the state, or parts of them such as `ticket.status`, each with its type."""
_LOST_CONNECTIONS = {"ConnectionError", "TimeoutError", "TransportError", "APIConnectionError"}


def is_transient(error: Exception) -> bool:
    """A lost connection, a timeout, a rate limit or a server's error, from the usual clients."""
    status = getattr(getattr(error, "response", error), "status_code", None)
    if isinstance(status, int):
        return status in (408, 429) or status >= 500
    lost = any(kind.__name__ in _LOST_CONNECTIONS for kind in type(error).__mro__)
    return lost or getattr(error, "is_retryable", False) is True


@dataclass(frozen=True)
class Retry:
    """Runs a stage again from its first line. All attempts share the visit's budget."""

    attempts: int = 3
    on: tuple[type[Exception], ...] = ()
    """By default, those that `is_transient` accepts."""
    backoff_seconds: float = 0.5
    """The first wait, which doubles each time."""

    def covers(self, error: Exception) -> bool:
        if isinstance(error, ContractViolation):
            return False
        return isinstance(error, self.on) if self.on else is_transient(error)


@dataclass(frozen=True, kw_only=True)
class Contract:
    name: str
    owner: str
    """The team responsible for the stage. A violation names it."""
    purpose: str
    kind: Literal["model", "code", "human", "helper"] = "code"
    role: str | None = None
    """The row of the routing table whose models it may call."""
    models: tuple[str, ...] = ()
    """Models that it may call besides, as `provider:name`."""
    requires: Paths = field(default_factory=dict)
    """Inputs that must be present."""
    receives: Paths = field(default_factory=dict)
    """Inputs that a `Send` must bring, which need not be fields of the state."""
    may_read: Paths = field(default_factory=dict)
    """Inputs that may be None."""
    writes: Paths = field(default_factory=dict)
    """Outputs that need a receipt from every visit. An old value does not count."""
    may_write: Paths = field(default_factory=dict)
    next_steps: tuple[str, ...] = (END,)
    tools: tuple[str, ...] = ()
    data_scopes: tuple[str, ...] = ()
    budget: Budget = field(default_factory=lambda: Budget(seconds=120))
    """For one visit."""
    max_visits: int | None = None
    """Every cycle of a graph needs a stage that sets this."""
    retry: Retry | None = None

    def __post_init__(self) -> None:
        for name in ("models", "next_steps", "tools", "data_scopes"):
            if isinstance(value := getattr(self, name), str):
                raise ValueError(f"{self.name} needs a tuple for {name}, such as ({value!r},)")
        if "trail" in map(root_of, self.outputs):
            raise ValueError(f"{self.name} declares a write to trail, which is the runner's own")
        if self.kind == "model" and not (self.role or self.models):
            raise ValueError(f"{self.name} is of kind 'model', so it needs a role or models")
        if self.kind in ("code", "human") and (self.role or self.models):
            raise ValueError(f"{self.name} has a model, so its kind must be 'model' or 'helper'")

    @property
    def inputs(self) -> Paths:
        return {**self.requires, **self.receives, **self.may_read}

    @property
    def outputs(self) -> Paths:
        return {**self.writes, **self.may_write}


Work = Callable[[Any, "Ports"], Any]


@dataclass(frozen=True)
class Stage:
    contract: Contract
    execute: Work
    """Only the runner calls this."""


def stage(contract: Contract) -> Callable[[Work], Stage]:
    """Make a stage of `work(state, ports)`. A plain `def` runs in a thread."""

    def make(work: Work) -> Stage:
        try:
            inspect.signature(work).bind("state", "ports")
        except TypeError:
            raise InvalidGraph(
                f"The stage {contract.name} is not a function of (state, ports).",
                remedy="For a node, agent or subgraph, use wrap(contract, node).",
            ) from None
        return Stage(contract, work)

    return make


@cache
def adapter_for(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(tuple[kind], config=ConfigDict(arbitrary_types_allowed=True))


def fits(kind: Any, value: object) -> bool:
    try:
        adapter_for(kind).validate_python((value,), strict=True)
    except (ValidationError, TypeError):  # A union's discriminator may raise the second.
        return False
    return True


def type_name(kind: Any) -> str:
    if isinstance(kind, type):
        return kind.__name__
    return re.sub(r"\b(\w+\.)+(?=\w)", "", str(kind))


def root_of(path: str) -> str:
    return path.partition(".")[0]


def is_covered(path: str, declared: Collection[str]) -> bool:
    """Whether the path is declared, or lies within one that is."""
    return path in declared or any(path.startswith(f"{other}.") for other in declared)


def leads_to(path: str, declared: Collection[str]) -> bool:
    """Whether a declared path lies within this one."""
    return any(other.startswith(f"{path}.") for other in declared)


_type_hints = cache(get_type_hints)


def has_path(kind: Any, path: str) -> bool:
    """Whether a value of this type can have it. A type with no declared fields can have any."""
    if get_origin(kind) in (Union, UnionType):
        return any(has_path(arm, path) for arm in get_args(kind) if arm is not type(None))
    if not (isinstance(kind, type) and (hints := _type_hints(kind))):
        return kind not in (str, int, float, bool) and get_origin(kind) not in (list, tuple)
    name, _, rest = path.partition(".")
    return name in hints and (not rest or has_path(hints[name], rest))


def fields_of(value: object) -> dict[str, Any] | None:
    """None for a value that has no named parts."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, BaseModel):
        return dict(value.__dict__)
    if dataclasses.is_dataclass(value):
        return {f.name: object.__getattribute__(value, f.name) for f in dataclasses.fields(value)}
    return None


def lookup(value: Any, path: str) -> Any:
    """None if any step of the path is missing."""
    for name in path.split("."):
        value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    return value


def with_path(whole: Any, path: str, value: object) -> Any:
    """A copy of `whole` that has `value` at the path."""
    name, _, rest = path.partition(".")
    if rest:
        value = with_path(lookup(whole, name), rest, value)
    if whole is None or isinstance(whole, Mapping):
        return {**(whole or {}), name: value}
    if isinstance(whole, BaseModel):
        return whole.model_copy(update={name: value})
    whole = copy.copy(whole)
    object.__setattr__(whole, name, value)
    return whole


@cache
def _anything() -> TypeAdapter[Any]:
    return TypeAdapter(Any, config=ConfigDict(ser_json_bytes="hex"))


def fingerprint(value: object) -> str:
    """The hash in a receipt. It omits defaults, so a field added later leaves it as it was."""
    dumped = _anything().dump_json(
        value, exclude_defaults=True, fallback=lambda odd: getattr(odd, "__dict__", repr(odd))
    )
    return hashlib.sha256(dumped).hexdigest()
