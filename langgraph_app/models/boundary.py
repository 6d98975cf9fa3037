"""Holds every LangChain model and tool that runs inside a stage to the stage's contract.

Importing this registers a hook, through which LangChain gives these callback handlers to whatever
starts while a stage is current. Outside a stage the hook gives nothing.
"""

import asyncio
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, cast
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage, HumanMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables.config import RunnableConfig, ensure_config, merge_configs
from langchain_core.tracers.context import register_configure_hook

from langgraph_app.core.errors import DollarBudgetExceeded, TokenBudgetExceeded, kind_of
from langgraph_app.core.scope import CURRENT, POLL_SECONDS, Scope
from langgraph_app.core.trail import Call, Usage
from langgraph_app.models.provider import (
    ModelReply,
    ModelRequest,
    most_usage,
    token_counts,
    usage_of,
)

ASSUMED_OUTPUT_TOKENS = 4096
"""What is reserved for the reply of a model that has no `max_tokens`."""
_MEDIA = ("image", "image_url", "audio", "input_audio", "video", "file")
_METERED = ContextVar("copydesk_metered", default=False)


@contextmanager
def already_metered() -> Iterator[None]:
    """For `ports.ask`, which reserves and records its own calls."""
    token = _METERED.set(True)
    try:
        yield
    finally:
        _METERED.reset(token)


@dataclass(frozen=True)
class _PendingCall:
    """A call that is about to be made, or is under way."""

    scope: Scope
    target: str
    most: Usage
    request: ModelRequest | None = None
    """None for a tool."""
    started: float = field(default_factory=time.monotonic)


def _pending_model_call(
    scope: Scope, messages: Sequence[BaseMessage], details: Any
) -> _PendingCall:
    metadata, options = details.get("metadata") or {}, details.get("invocation_params") or {}
    model = f"{metadata.get('ls_provider')}:{metadata.get('ls_model_name') or options.get('_type')}"
    blocks = [
        b for m in messages for b in ([m.content] if isinstance(m.content, str) else m.content)
    ]
    texts = [b for b in blocks if isinstance(b, str) or b.get("type") not in _MEDIA]
    calls = [call for message in messages for call in getattr(message, "tool_calls", ())]
    shapes = [options[name] for name in ("tools", "response_format") if options.get(name)]
    text = "".join(map(str, (*texts, *calls, *shapes)))
    request = ModelRequest((("user", text),), "", {}, 0, images=(b"",) * (len(blocks) - len(texts)))
    cap = (metadata.get("ls_max_tokens") or ASSUMED_OUTPUT_TOKENS) * (options.get("n") or 1)
    most = most_usage(model, request, cap, priced=scope.limits_dollars)
    return _PendingCall(scope, model, most, request)


def _reply_in(result: LLMResult | None) -> ModelReply:
    generations = [one for group in (result.generations if result else ()) for one in group]
    message = getattr(next(iter(generations), None), "message", None)
    said = {**((result and result.llm_output) or {}), **getattr(message, "response_metadata", {})}
    calls = getattr(message, "tool_calls", ())
    return ModelReply(
        text="".join((*(one.text for one in generations), *map(str, calls))),
        stop=str(said.get("finish_reason") or said.get("stop_reason") or ""),
        model=str(said.get("model_name") or said.get("model") or ""),
        **token_counts(getattr(message, "usage_metadata", None)),
    )


class _Handler(BaseCallbackHandler):
    run_inline = raise_error = True

    def __init__(self, scope: Scope) -> None:
        self._given = scope

    def __eq__(self, other: object) -> bool:
        """One of each kind is enough, and LangChain adds no handler equal to one that it has."""
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(type(self))

    @property
    def scope(self) -> Scope:
        """The innermost stage. In a thread that lost the context, the one whose config it has."""
        return CURRENT.get() or self._given


class _Queue(_Handler):
    """Makes an async call wait its turn, just before `_Guard` decides on it.

    It takes two handlers because LangChain ignores what a coroutine raises in a sync call, and
    runs it only after the others.
    """

    async def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **details: Any
    ) -> None:
        scope = self.scope
        decided = run_id in scope.unreported or scope.visit.violation
        if not (decided or _METERED.get() or _in_batch(details)):
            most = _pending_model_call(scope, messages[0], details).most
            while scope.must_wait(most):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS)


class _Guard(_Handler):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self._pending: dict[UUID, _PendingCall] = {}

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **details: Any
    ) -> None:
        if _METERED.get():
            return
        pending = _pending_model_call(self.scope, messages[0], details)
        self.scope.authorize(pending.target)
        # Waiting on an event loop's own thread would stop the calls that it waits for.
        may_wait = not _in_batch(details) and asyncio._get_running_loop() is None
        try:
            while not self.scope.reserve(pending.most, may_wait=may_wait):
                time.sleep(POLL_SECONDS)
        except (TokenBudgetExceeded, DollarBudgetExceeded) as error:
            if error.remedy == type(error).remedy:
                reserved = pending.most.output_tokens
                error.remedy = f"Raise it, or set the model's max_tokens below {reserved}."
            raise
        self._begin(run_id, pending)

    def on_llm_start(self, serialized: Any, prompts: list[str], **details: Any) -> None:
        self.on_chat_model_start(serialized, [[HumanMessage(p) for p in prompts]], **details)

    def on_tool_start(
        self, serialized: Mapping[str, Any], input_str: str, *, run_id: UUID, **details: Any
    ) -> None:
        # A tool's own metadata is laid over its caller's, so no caller can change its scope.
        data = (details.get("metadata") or {}).get("data_scope")
        for scope in self.scope.chain:
            scope.grant(serialized["name"], data)
        pending = _PendingCall(self.scope, serialized["name"], Usage(calls=1))
        self.scope.reserve(pending.most, may_wait=False)
        self._begin(run_id, pending)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, None, response)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        self._end(run_id, kind_of(error), details.get("response"))

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, None)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, kind_of(error))

    def _begin(self, run_id: UUID, pending: _PendingCall) -> None:
        self._pending[run_id] = pending
        pending.scope.unreported[run_id] = lambda: self._end(run_id, "cancelled")

    def _end(self, run_id: UUID, fault: str | None, result: LLMResult | None = None) -> None:
        if (pending := self._pending.pop(run_id, None)) is None:
            return
        scope, request, reply = pending.scope, pending.request, _reply_in(result)
        call = Call(
            key="",
            stage=scope.contract.name,
            kind="model" if request else "tool",
            target=pending.target,
            answered_by=reply.model,
            stop=reply.stop,
            fault=fault,
            usage=usage_of(pending.target, request, reply) if request else pending.most,
            seconds=round(time.monotonic() - pending.started, 3),
        )
        scope.settle(pending.most, call)
        del scope.unreported[run_id]


def _in_batch(details: Mapping[str, Any]) -> bool:
    """`generate` starts all its prompts before it sends one, so none can wait for another."""
    return bool(details.get("batch_size", 1) > 1)


def guarded_config(scope: Scope) -> RunnableConfig:
    """The current config, made to carry the contract into a thread that has no context."""
    return merge_configs(ensure_config(), {"callbacks": [_Queue(scope), _Guard(scope)]})


@dataclass(frozen=True)
class _Hook:
    """Stands for the context variable that LangChain expects, of which it calls only `get`."""

    handler: type[_Handler]

    def get(self) -> _Handler | None:
        scope = CURRENT.get()
        return self.handler(scope) if scope and not _METERED.get() else None


for _handler in (_Queue, _Guard):
    register_configure_hook(cast(Any, _Hook(_handler)), inheritable=True, handle_class=_handler)
