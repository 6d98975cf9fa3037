"""One request to a role's models: authorized, reserved, counted, kept, and retried in transit."""

import asyncio
import random
import time
import uuid
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any, Protocol

from pydantic_core import from_json

from langgraph_app.core.ports import Fault, Prompt
from langgraph_app.core.scope import POLL_SECONDS, Scope
from langgraph_app.core.trail import Call, NoteEvent, RecordedCall, Repair, Usage
from langgraph_app.models.boundary import already_metered
from langgraph_app.models.faults import failure_of
from langgraph_app.models.provider import (
    ModelReply,
    ModelRequest,
    Provider,
    TransportFault,
    most_usage,
    prompt_was_cut,
    usage_of,
)
from langgraph_app.models.settings import ModelSettings

_FIRST_SECONDS, _LONGEST_GUESS_SECONDS, _LONGEST_SECONDS = 0.5, 20, 60
_SPACING_SECONDS = 0.25
LAST_CHANCE_SECONDS = 2
"""This long before its deadline a call goes anyway, and so ends with the provider's own answer."""
_PARTIAL_EVERY_SECONDS = 0.4
_ATTEMPTS = 4
_NOTED_SECONDS = 5


class RateLimitPause:
    """After a rate limit, all calls to that provider pause together."""

    def __init__(self) -> None:
        self._until = self._began = self._next_turn = self._seconds = 0.0
        self._queue = asyncio.Lock()

    def refused(self, sent: float, retry_after: float | None) -> float:
        """Note the refusal of a call sent at that time. Returns how long it should wait."""
        now = time.monotonic()
        if sent >= self._began:  # The refusals of calls that went out together count once.
            self._began = now
            self._seconds = min(max(2 * self._seconds, _FIRST_SECONDS), _LONGEST_GUESS_SECONDS)
        asked = max(retry_after or 0, self._seconds, _FIRST_SECONDS)
        self._until = max(self._until, now + min(asked, _LONGEST_SECONDS))
        return max(asked, self._until - now)

    def accepted(self, sent: float) -> None:
        if sent >= self._began:
            self._seconds = 0

    async def wait(self, deadline: float) -> None:
        """Calls leave one by one, so that if the first is refused, the rest are not sent."""
        if time.monotonic() >= self._until and not self._queue.locked():
            return
        patience = min(deadline - time.monotonic() - LAST_CHANCE_SECONDS, 86_400)
        with suppress(TimeoutError):
            async with asyncio.timeout(patience), self._queue:
                while (left := max(self._until, self._next_turn) - time.monotonic()) > 0:  # noqa: ASYNC110
                    await asyncio.sleep(left)
                # The spacing ends with the first reply that gets through.
                self._next_turn = time.monotonic() + (_SPACING_SECONDS if self._seconds else 0)


class Providers(Protocol):
    settings: ModelSettings

    def provider(self, model: str) -> Provider: ...

    async def prepare(self, model: str) -> None: ...

    def slots(self, model: str) -> asyncio.Semaphore: ...

    def pause(self, model: str) -> RateLimitPause: ...


@dataclass
class ModelCaller:
    scope: Scope
    providers: Providers
    route: Sequence[str]
    prompt: Prompt
    on_partial: Callable[[Any], None] | None
    model: str = ""
    """The model that was called last."""

    async def call(
        self, label: str, request: ModelRequest, judge: Callable[[ModelReply], Sequence[Fault]]
    ) -> ModelReply:
        """A reply that got through, good or bad. `judge` names its faults for the record."""
        failures: list[TransportFault] = []
        own: list[TransportFault] = []
        for model in self.route:
            if failures:
                self.repaired("fallback", failures[-1].kind, f"from {self.model} to {model}")
            self.model = model
            with self.scope.waiting():
                await self.providers.prepare(model)
            reply = await self._with_retries(label, request, judge, failures)
            if reply.failure is None:
                return reply
            own = own or list(failures)
        raise failure_of(self.route[0], own, failures[len(own) :])

    def repaired(self, action: Any, fault: str, detail: str = "") -> None:
        self.scope.repairs.append(
            Repair(
                action=action,
                fault=fault,
                detail=detail,
                model=self.model,
                prompt=self.prompt.label,
            )
        )

    async def _with_retries(
        self,
        label: str,
        request: ModelRequest,
        judge: Callable[[ModelReply], Sequence[Fault]],
        failures: list[TransportFault],
    ) -> ModelReply:
        settings, attempt = self.providers.settings, 1
        while True:
            reply, replayed = await self._attempt(label, request, judge)
            if (failure := reply.failure) is None:
                return reply
            failures.append(failure)
            backoff = settings.backoff_seconds * 2 ** (attempt - 1) * random.uniform(1, 1.5)
            if failure.kind == "rate_limited" and self._waits_out_rate_limits:
                backoff = 0  # The provider's pause does the waiting.
            else:
                attempt += 1
            wait = 0 if replayed else max(backoff, failure.retry_after or 0)
            spent = attempt > (settings.transport_attempts or _ATTEMPTS)
            if spent or not failure.retry or time.monotonic() + wait > self.scope.deadline:
                return reply
            self.repaired("retry", failure.kind)
            await asyncio.sleep(wait)

    @property
    def _waits_out_rate_limits(self) -> bool:
        """A rate limit is waited out, unless there is a fallback or the operator set a count."""
        return self.model == self.route[-1] and not self.providers.settings.transport_attempts

    async def _attempt(
        self, label: str, request: ModelRequest, judge: Callable[[ModelReply], Sequence[Fault]]
    ) -> tuple[ModelReply, bool]:
        scope = self.scope
        scope.authorize(self.model)
        key = scope.key_for(label, repr((request.messages, request.schema)))
        request, most = await self._affordable(request)
        async with scope.attempt(key, most) as recorded:
            if recorded:
                return ModelReply.model_validate_json(recorded.reply), True
            async with self._turn():
                started = time.monotonic()
                reply = self._assessed(request, await self._send(key, request, started), started)
            failure = reply.failure
            faults: Sequence[Fault] = [Fault(failure.kind, failure.detail)] if failure else []
            try:
                # An audit may check claims, which takes seconds.
                faults = faults or await asyncio.to_thread(judge, reply)
            finally:
                # The reply is paid for, even if the run is stopped meanwhile.
                await self._keep(key, request, reply, faults[0] if faults else None, started)
            return reply, False

    async def _affordable(self, request: ModelRequest) -> tuple[ModelRequest, Usage]:
        """The request and its reservation, with less room for thinking if the budget needs that."""
        scope, provider = self.scope, self.providers.provider(self.model)
        while True:
            cap = provider.output_cap(request)
            most = most_usage(self.model, request, cap, priced=scope.limits_dollars)
            while scope.must_wait(most):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)
            lower = replace(request, squeeze=request.squeeze + 1)
            if not any(s.excess(most) for s in scope.chain) or provider.output_cap(lower) >= cap:
                return request, most
            request = lower

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        slots = self.providers.slots(self.model)
        with self.scope.waiting():
            await slots.acquire()
        try:
            if self.model == self.route[-1]:
                await self.providers.pause(self.model).wait(self.scope.deadline)
            yield
        finally:
            slots.release()

    async def _send(self, key: str, request: ModelRequest, started: float) -> ModelReply:
        stream = _Partial(self.on_partial)
        try:
            with already_metered():
                return await self.providers.provider(self.model).complete(request, stream.add)
        except asyncio.CancelledError:
            # The provider may charge for it all the same.
            lost = ModelReply(text="".join(stream.pieces))
            cancelled = Fault("cancelled", "The call was cancelled in flight.")
            await self._keep(f"{key}~{uuid.uuid4().hex}", request, lost, cancelled, started)
            raise

    def _assessed(self, request: ModelRequest, reply: ModelReply, started: float) -> ModelReply:
        """The reply as it is recorded, so that a replay takes the same course."""
        failure, pause = reply.failure, self.providers.pause(self.model)
        if failure is None:
            pause.accepted(started)
            if prompt_was_cut(request, reply):
                detail = f"It read {reply.input_tokens} tokens."
                failure = TransportFault(kind="prompt_cut", detail=detail)
        elif failure.kind == "rate_limited" and self.model == self.route[-1]:
            wait = pause.refused(started, failure.retry_after)
            if time.monotonic() + wait + LAST_CHANCE_SECONDS > self.scope.deadline:
                failure = failure.model_copy(update={"retry": False})
            elif wait >= _NOTED_SECONDS:
                note = f"{self.model} is called too often. Waiting {wait:.0f} seconds."
                self.scope.services.emit(NoteEvent(stage=self.scope.contract.name, text=note))
        return reply.model_copy(update={"failure": failure})

    async def _keep(
        self,
        key: str,
        request: ModelRequest,
        reply: ModelReply,
        fault: Fault | None,
        started: float,
    ) -> None:
        call = Call(
            key=key,
            stage=self.scope.contract.name,
            target=self.model,
            answered_by=reply.model,
            prompt=self.prompt.label,
            prompt_sha256=self.prompt.sha256,
            stop=reply.stop,
            fault=fault.kind if fault else None,
            detail=fault.message if fault else "",
            usage=usage_of(self.model, request, reply),
            seconds=round(time.monotonic() - started, 3),
        )
        await self.scope.keep(RecordedCall(call=call, reply=reply.model_dump_json()))


class _Partial:
    """Shows the JSON that has arrived so far, a few times a second."""

    def __init__(self, on_partial: Callable[[Any], None] | None) -> None:
        self.pieces: list[str] = []
        self._on_partial = on_partial
        self._due = time.monotonic()

    def add(self, piece: str) -> None:
        self.pieces.append(piece)
        if self._on_partial is None or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + _PARTIAL_EVERY_SECONDS
        try:
            data = from_json("".join(self.pieces), allow_partial="trailing-strings")
        except ValueError:
            return  # Not JSON so far. The ladder deals with that when the reply is whole.
        self._on_partial(data)
