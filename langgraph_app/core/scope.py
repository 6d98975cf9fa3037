"""One visit to one stage: what it may see and do, and what it did.

The scope travels with the `state` and `ports` that the stage is handed, so it reaches every task,
thread and executor. A model or tool that the stage calls by itself finds it in `CURRENT`.
"""

import asyncio
import threading
import time
import uuid
from collections import Counter
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Collection,
    Coroutine,
    Iterator,
    Mapping,
)
from concurrent.futures import Future
from contextlib import ExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeVar, cast, get_origin

from pydantic import ValidationError

from langgraph_app.core import errors
from langgraph_app.core.agent_contracts import (
    Contract,
    adapter_for,
    fingerprint,
    is_covered,
    leads_to,
    lookup,
    type_name,
    with_path,
)
from langgraph_app.core.budget import Clock, Ledger, LedgerEntry
from langgraph_app.core.ports import Ask, Profile, ReplyT, Scoped, Services, Tool
from langgraph_app.core.trail import (
    Call,
    Event,
    Receipt,
    RecordedCall,
    Repair,
    StageRecord,
    Usage,
    total,
)
from langgraph_app.core.types import Value, sha256

T = TypeVar("T")
ValueT = TypeVar("ValueT", bound=Value)

CURRENT: ContextVar["Scope | None"] = ContextVar("copydesk_scope", default=None)
POLL_SECONDS = 0.01
"""Waiting calls poll, because they may be in different threads and event loops."""
_ACCOUNTS_LOCK = threading.RLock()
"""One lock for all accounts, since a call in a nested graph reserves from several at once."""


async def _write_returned(scope: "Scope", work: Awaitable[Any]) -> None:
    if isinstance(returned := await work, Mapping):
        for path, value in returned.items():
            scope.write(path, value)


@dataclass(frozen=True, kw_only=True)
class VisitContext:
    """Where in a run a visit takes place."""

    ledger: Ledger
    trail: tuple[StageRecord, ...]
    step: str = ""
    task: str = field(default_factory=lambda: uuid.uuid4().hex)
    fields: Collection[str] = ()
    reducers: Mapping[str, Callable[[Any, Any], Any]] = field(default_factory=dict)
    receive: Callable[["Scope", Awaitable[Any]], Awaitable[None]] = _write_returned
    """Awaits the stage, and writes what it returns as its outputs."""


class Scope:
    def __init__(
        self, contract: Contract, state: Any, services: Services, context: VisitContext
    ) -> None:
        self.contract = contract
        self.state = state
        self.services = services
        self.context = context
        self.visit = context.ledger.open(
            contract.name, contract.kind, context.step, context.task, context.trail
        )
        outer = CURRENT.get()
        self.chain: tuple[Scope, ...] = (self, *(outer.chain if outer else ()))
        """This visit and those that it runs inside. Each of their contracts binds its calls."""
        self.budget = contract.budget.overridden_by(services.budgets.stages.get(contract.name))
        role, models = contract.role, services.models
        self.route = models.route(role) if role and models else contract.models
        self.clock = Clock()
        self.closed = False
        self.changes: dict[str, object] = {}
        self.repairs: list[Repair] = []
        self.tools: set[str] = set()
        self.skipped: str | None = None
        self.unreported: dict[uuid.UUID, Callable[[], None]] = {}
        """Its direct LangChain calls in flight, each with a function that records it as lost."""
        self.saving: list[Future[None]] = []
        self._loop = asyncio.get_running_loop()
        self._read: dict[str, str] = {}
        self._requests: Counter[str] = Counter()

    @property
    def deadline(self) -> float:
        return time.monotonic() + self.clock.left

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Stop the clock of this stage, and of the stages around it, while it queues."""
        with ExitStack() as stack:
            for scope in self.chain:
                stack.enter_context(scope.clock.stopped())
            yield

    def violate(self, error: errors.ContractViolation) -> NoReturn:
        """Keep the first violation, so that it stands even if the stage catches it."""
        error.stage = self.contract.name
        if error.remedy == errors.ContractViolation.remedy:
            error.remedy = f"Ask its owner, {self.contract.owner}, to mend it or its contract."
        self.visit.violation = self.visit.violation or error
        raise self.visit.violation

    def undeclared(
        self, error: type[errors.ContractViolation], verb: str, name: str, allowed: Any
    ) -> NoReturn:
        listed = ", ".join(allowed) or "nothing of the kind"
        self.violate(
            error(f"{self.contract.name} may {verb} {listed}, and tried to {verb} {name}.")
        )

    # The state

    def checked(self, path: str, kind: Any, value: object) -> object:
        try:
            return adapter_for(kind).validate_python((value,), strict=True)[0]
        except ValidationError as error:
            self.violate(
                errors.WrongType(
                    f"{self.contract.name} declares {path} as {type_name(kind)}, and it was "
                    f"{type(value).__name__} ({errors.explain(error).removeprefix('0: ')})."
                )
            )

    def input(self, path: str) -> Any:
        value, kind = lookup(self.state, path), self.contract.inputs.get(path)
        # A checkpoint returns a tuple as a list, unless the state's class validates it.
        return (
            tuple(value) if isinstance(value, list) and tuple in (kind, get_origin(kind)) else value
        )

    def read(self, path: str) -> Any:
        if not is_covered(path, self.contract.inputs):
            self.undeclared(errors.UndeclaredRead, "read", path, self.contract.inputs)
        value = self.input(path)
        if path not in self._read:
            self._read.setdefault(path, fingerprint(value))
        return value

    def write(self, path: str, value: object) -> None:
        if path not in (declared := self.contract.outputs):
            self.undeclared(errors.UndeclaredWrite, "write", path, declared)
        self.changes[path] = self.checked(path, declared[path], value)

    def check_unchanged(self) -> None:
        for path, before in list(self._read.items()):
            if fingerprint(lookup(self.state, path)) != before:
                self.violate(_mutated(self.contract, path))

    def update(self) -> dict[str, Any]:
        """The changes, by field of the state. A field's reducer gets only the keys that changed."""
        update: dict[str, Any] = {}
        for path, value in self.changes.items():
            root, _, rest = path.partition(".")
            if rest:
                old, key = lookup(self.state, root), rest.partition(".")[0]
                if root in self.context.reducers and isinstance(old, Mapping):
                    old = {key: old.get(key), **update.pop(root, {})}
                value = with_path(update.get(root, old), rest, value)
            update[root] = value
        return update

    # Tools and models

    def grant(self, tool: str, *data_scopes: str | None) -> None:
        if tool not in self.contract.tools:
            self.undeclared(errors.UnauthorizedTool, "use", tool, self.contract.tools)
        given = self.services.tools.get(tool)
        for data in (*data_scopes, given.data_scope if isinstance(given, Scoped) else None):
            if data and data not in self.contract.data_scopes:
                self.undeclared(errors.UnauthorizedData, "see", data, self.contract.data_scopes)
        self.tools.add(tool)

    def authorize(self, model: str) -> None:
        provider = model.partition(":")[0]
        for scope in self.chain:
            allowed = dict.fromkeys((*scope.route, *scope.contract.models))
            if model not in allowed:
                foreign = allowed and not any(name.startswith(f"{provider}:") for name in allowed)
                error = errors.UnauthorizedProvider if foreign else errors.UnauthorizedModel
                scope.undeclared(error, "call", model, allowed)

    def key_for(self, label: str, request: str) -> str:
        """A call's key: the same on a resume, whatever the order of calls, and new for a repeat."""
        digest = sha256(request)[:24]
        with _ACCOUNTS_LOCK:
            self._requests[label + digest] += 1
            repeat = self._requests[label + digest]
        return f"{self.contract.name}:{self.visit.key.number}:{label}:{repeat}#{digest}"

    # Spending

    @property
    def limits_dollars(self) -> bool:
        budgets = (b for scope in self.chain for b in (scope.budget, scope.services.budgets.run))
        return any(budget.dollars is not None for budget in budgets)

    def excess(self, most: Usage | None = None) -> errors.BudgetExceeded | None:
        """The budget that has been passed, or could be if a call that costs `most` began now."""
        for whose, budget, account in (
            ("stage", self.budget, self.visit.account),
            ("run", self.services.budgets.run, self.context.ledger.account),
        ):
            used = total((account.spent, *account.reserved, most)) if most else account.spent
            if error := budget.excess(whose, used):
                return error
            if most and most.unpriced and budget.dollars is not None:
                return errors.DollarBudgetExceeded(
                    f"The {whose}'s budget is in dollars, and its model has no known price.",
                    remedy="Limit tokens or calls instead, or choose a model with a known price.",
                )
        return None

    def must_wait(self, most: Usage) -> bool:
        """Whether the budget is full only of reservations, which calls in flight may not use up."""
        with _ACCOUNTS_LOCK:
            return not self.closed and any(
                any(held.tokens for held in scope.context.ledger.account.reserved)
                and scope.excess(most)
                for scope in self.chain
            )

    def reserve(self, most: Usage, *, may_wait: bool = True) -> bool:
        """Reserve the most that a call could cost, or raise. If it returns False, try again."""
        with _ACCOUNTS_LOCK:
            if may_wait and self.must_wait(most):
                return False
            for scope in self.chain:
                if scope.visit.violation:
                    raise scope.visit.violation
                if scope.closed:
                    raise errors.RunFailure(
                        f"A call was made for {scope.contract.name} after its visit had ended.",
                        remedy="Wait for the tasks and threads that a stage starts.",
                    )
                if error := scope.excess(most):
                    scope.violate(error)
            for scope in self.chain:
                scope.visit.account.reserved.append(most)
                scope.context.ledger.account.reserved.append(most)
            return True

    def release(self, most: Usage) -> None:
        with _ACCOUNTS_LOCK:
            for scope in self.chain:
                scope.visit.account.reserved.remove(most)
                scope.context.ledger.account.reserved.remove(most)

    def settle(self, most: Usage, call: Call) -> None:
        """Replace a call's reservation with its real cost, atomically."""
        with _ACCOUNTS_LOCK:
            self.charge(call)
            self.release(most)

    @asynccontextmanager
    async def attempt(self, key: str, most: Usage) -> AsyncIterator[RecordedCall | None]:
        """Yields the recorded call, if any. Otherwise the caller makes the call and `keep`s it."""
        journal, recorded = self.services.journal, self.visit.replies.get(key)
        if journal and any(call.key == key for call in self.visit.calls):
            recorded = await journal.get(key)
        if recorded:
            yield recorded
            return
        while not self.reserve(most):  # noqa: ASYNC110
            await asyncio.sleep(POLL_SECONDS)
        try:
            if journal and (recorded := await journal.get(key)):
                self.enter(recorded)
            yield recorded
        finally:
            self.release(most)

    async def keep(self, recorded: RecordedCall) -> None:
        self.enter(recorded)
        if self.chain[1:]:
            self.chain[1].charge(recorded.call)
        if self.services.journal:
            await self.services.journal.put(recorded)

    def charge(self, call: Call) -> None:
        """Record a call that a resume cannot replay, under a new key. It is thread-safe."""
        for scope in self.chain:
            key = scope.key_for("own", uuid.uuid4().hex)
            recorded = RecordedCall(call=call.model_copy(update={"key": key}), reply="")
            scope.enter(recorded)
            if scope.services.journal:
                scope._save(scope.services.journal.put(recorded))

    def enter(self, recorded: RecordedCall | None = None, seconds: float = 0) -> None:
        entry = LedgerEntry(visit=self.visit.key, recorded=recorded, seconds=seconds)
        with _ACCOUNTS_LOCK:
            self.context.ledger.add(entry)
        if self.context.ledger.save:
            self._save(self.context.ledger.save(entry))

    def _save(self, saving: Coroutine[Any, Any, None]) -> None:
        self.saving.append(asyncio.run_coroutine_threadsafe(saving, self._loop))

    def record(self) -> StageRecord:
        read = sorted(self._read.items())
        return StageRecord(
            id=self.visit.key.id,
            stage=self.contract.name,
            kind=self.contract.kind,
            seconds=round(self.visit.seconds, 4),
            reads=tuple(path for path, _ in read),
            inputs=tuple(Receipt(path=path, sha256=digest) for path, digest in read),
            receipts=tuple(
                Receipt(path=path, sha256=fingerprint(value))
                for path, value in self.changes.items()
            ),
            tools=tuple(sorted(self.tools)),
            calls=tuple(self.visit.calls),
            repairs=tuple(self.repairs),
            skipped=self.skipped,
        )


def _mutated(contract: Contract, path: str) -> errors.StateMutated:
    return errors.StateMutated(
        f"{contract.name} changed {path} in place. It must write or return a new value."
    )


class StateView:
    """The state as a stage sees it: only what it declared, and read-only."""

    _scope: Scope
    _prefix: str

    def __init__(self, scope: Scope, prefix: str = "") -> None:
        vars(self).update(_scope=scope, _prefix=prefix)

    def __getitem__(self, name: str) -> Any:
        path, declared = f"{self._prefix}{name}", self._scope.contract.inputs
        if not is_covered(path, declared) and leads_to(path, declared):
            return StateView(self._scope, f"{path}.")
        return self._scope.read(path)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]

    def __contains__(self, name: str) -> bool:
        return self[name] is not None

    def get(self, name: str, default: object = None) -> Any:
        return default if (value := self[name]) is None else value

    def _refuse(self, name: str, *_: object) -> None:
        self._scope.violate(_mutated(self._scope.contract, self._prefix + name))

    __setattr__ = __delattr__ = __setitem__ = __delitem__ = _refuse


def write_stage_output(state: object, path: str, value: object) -> None:
    """Write one declared output, and leave a receipt. `state` is the one the stage was handed."""
    if not isinstance(state, StateView):
        raise errors.UndeclaredWrite(
            f"{path} was written outside a contract.",
            remedy="Pass the state that run_with_contract handed to the stage.",
        )
    state._scope.write(path, value)


class Ports:
    """A stage's access to models, tools and progress events."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.run_id = scope.services.run_id
        self.ceilings = scope.services.ceilings
        self.spent = scope.context.ledger.account.spent
        """What the run had spent when this visit began."""

    @property
    def has_model(self) -> bool:
        return bool(self._scope.services.models and self._scope.route)

    @property
    def profile(self) -> Profile:
        role, models = self._scope.contract.role, self._scope.services.models
        return models.profile(role) if role and models else Profile()

    @property
    def small_model(self) -> bool:
        """Whether this stage's model needs short, strict requests."""
        return self.profile.strategy == "stepwise"

    async def ask(self, ask: Ask[ReplyT]) -> ReplyT:
        """A valid, audited reply from the stage's model, or `ModelFailure`."""
        models = self._scope.services.models
        if not (models and self._scope.route):
            self._scope.violate(
                errors.UnauthorizedModel(
                    f"{self._scope.contract.name} has no model, and tried to call one."
                )
            )
        return await models.ask(self._scope, self._scope.route, ask)

    def has_tool(self, tool: Tool[Any]) -> bool:
        return tool.name in self._scope.services.tools

    def tool(self, tool: Tool[T], data: str | None = None) -> T:
        """The contract must have the tool's own data scope, and `data` as well."""
        self._scope.grant(tool.name, data)
        if not self.has_tool(tool):
            raise errors.BadSettings(
                f"This run was given no tool named {tool.name}.", remedy="Add it to Services.tools."
            )
        given = self._scope.services.tools[tool.name]
        return cast(T, given.tool if isinstance(given, Scoped) else given)

    async def search(
        self,
        tool: str,
        data: str,
        *,
        target: str,
        query: str,
        result: type[ValueT],
        call: Callable[[], Awaitable[ValueT]],
        fault: Callable[[ValueT], str | None] = lambda _: None,
    ) -> ValueT:
        """Make an outside call under the contract, counted, and kept for a resume."""
        scope = self._scope
        scope.grant(tool, data)
        key = scope.key_for(target, query)
        async with scope.attempt(key, Usage(calls=1)) as recorded:
            if recorded:
                return result.model_validate_json(recorded.reply)
            started = time.monotonic()

            def made(fault: str | None) -> Call:
                return Call(
                    key=key,
                    stage=scope.contract.name,
                    kind="search",
                    target=target,
                    fault=fault,
                    usage=Usage(calls=1),
                    seconds=time.monotonic() - started,
                )

            try:
                found = await call()
            except BaseException as error:
                scope.charge(made(errors.kind_of(error)))
                raise
            await scope.keep(RecordedCall(call=made(fault(found)), reply=found.model_dump_json()))
            return found

    def emit(self, event: Event) -> None:
        self._scope.services.emit(event.model_copy(update={"stage": self._scope.contract.name}))

    def repaired(self, repair: Repair) -> None:
        self._scope.repairs.append(repair)

    def skip(self, reason: str) -> None:
        """Record why a helper does not apply."""
        self._scope.skipped = reason
