"""A model behind a LangChain provider package."""

import asyncio
import base64
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.messages.ai import UsageMetadata, add_usage

from langgraph_app.core.concurrency import separate_threads
from langgraph_app.core.ports import Profile
from langgraph_app.core.scope import CURRENT
from langgraph_app.models import vendors
from langgraph_app.models.faults import classify
from langgraph_app.models.provider import (
    Ending,
    ModelReply,
    ModelRequest,
    OnText,
    TransportFault,
    token_counts,
)
from langgraph_app.models.settings import ModelSettings, profile_of
from langgraph_app.models.vendors import portable

_LEAST_ROOM = 2048
"""Beyond twice the expected length, even for a model that does not think."""
_SAFE_CAP, _THINKERS_CAP = 16_000, 64_000
"""The most that a cut-off raises the cap to, when the model's own limit is not known."""
_SOURCES = re.compile(r"<sources>.*?</sources>\n", re.DOTALL)
_FEWEST_CACHED_CHARACTERS = 4096
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(
        ("length", "max_tokens", "context_exceeded", "model_context_window_exceeded"), "truncated"
    ),
    **dict.fromkeys(
        "content_filter content_filtered guardrail_intervened safety recitation blocklist "
        "prohibited_content spii".split(),
        "content_filter",
    ),
    "refusal": "refusal",
    "schema_enforcement_failed": "off_schema",
}
_FIRST_TEXT_SECONDS = 120
_THINKING_TOKENS_A_SECOND = 50
"""Some providers send nothing while a model thinks."""
_OVERTAKING_SECONDS = 5
"""Requests that are sent this close together may reach the queue in either order."""


class HostedModel:
    def __init__(
        self, model: str, settings: ModelSettings, given: BaseChatModel | None = None
    ) -> None:
        """`given` is a user's own object, which keeps its own parameters."""
        self._model = model
        self._settings = settings
        self._vendor = vendors.vendor_of(model)
        self._parameters = settings.parameters.get(model, {})
        if given:
            self._parameters = {name: value for name, value in given if name != "profile"}
        if getattr(given, "use_responses_api", None) or (
            "openai" in model.partition(":")[0] and getattr(given, "reasoning", None)
        ):
            self._vendor = vendors.Vendor()  # Our options are those of Chat Completions.
        self._chat = given
        self._opening: asyncio.Task[BaseChatModel] | None = None
        self._learnt: dict[str, Any] = {}
        self._refused_schemas: set[str] = set()
        self._timers = _StreamTimers()

    @property
    def profile(self) -> Profile:
        described = (self._chat and self._chat.profile) or {}
        return profile_of(self._model, self._settings, described).model_copy(update=self._learnt)

    def output_cap(self, request: ModelRequest) -> int:
        if chosen := vendors.cap_in(self._parameters):
            return chosen
        profile = self.profile
        room = max(
            _LEAST_ROOM,
            profile.thinking_tokens >> request.squeeze,
            vendors.thinking_budget_in(self._parameters),
        )
        cap = 2 * request.expected_tokens + room
        most = max(cap, _THINKERS_CAP if room > _LEAST_ROOM else _SAFE_CAP)
        return min(cap * request.stretch, profile.max_output_tokens or most)

    async def prepare(self) -> None:
        if self._chat is None:
            self._opening = self._opening or asyncio.create_task(
                asyncio.to_thread(vendors.open_chat_model, self._model, self._settings)
            )
            self._chat = await asyncio.shield(self._opening)

    async def complete(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        """A server that refuses the cap, which costs nothing, is asked again with a lower one."""
        await self.prepare()
        while True:
            reply = await self._stream(request, on_text)
            lower = replace(request, squeeze=request.squeeze + 1)
            too_high = reply.failure and reply.failure.cap_too_high
            if not (too_high and self.output_cap(lower) < self.output_cap(request)):
                return reply
            request = lower

    async def _stream(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        assert self._chat
        profile, stream = self.profile, _Stream(on_text, self._model.startswith("google_"))
        shaped = profile.schemas and request.schema_name not in self._refused_schemas
        # Without its patterns, a small model runs on until it is cut off.
        steered = profile.strategy == "stepwise" and self._model.startswith(("openai:", "ollama:"))
        schema = request.schema if steered else portable(request.schema)
        call = vendors.CallOptions(
            self.output_cap(request), schema if shaped else None, request.schema_name, profile
        )
        messages = _messages(request, self._vendor if profile.caches else vendors.Vendor())
        chunks = self._chat.astream(messages, **self._vendor.options(self._chat, call))
        try:
            async with (
                aclosing(chunks),  # type: ignore[type-var]
                self._timers.start(self._settings, profile) as timer,
            ):
                # Bedrock's client holds a thread for as long as its stream lasts.
                with separate_threads("streams", self._settings.max_concurrent_calls):
                    await _read(chunks, stream, timer)
        except TimeoutError:
            stall = TransportFault(kind="stream_stalled", detail="It fell silent.", retry=True)
            return stream.reply(stall)
        except Exception as error:
            if (fault := classify(error, self._parameters)) is None:
                raise
            self._learn(fault, call)
            return stream.reply(fault)
        if stream.stop == "error":
            return stream.reply(TransportFault(kind="server_error", detail="error", retry=True))
        if not stream.stop and self._vendor != vendors.Vendor():
            drop = TransportFault(kind="stream_dropped", detail="No stop reason came.", retry=True)
            return stream.reply(drop)
        return stream.reply(None)

    def _learn(self, fault: TransportFault, call: vendors.CallOptions) -> None:
        if fault.kind == "schema_refused":
            # The prompt shows the shape too. Another schema may be simple enough.
            self._refused_schemas.add(call.schema_name)
        if fault.kind == "cap_refused":
            old = call.profile.cap_parameter == "max_tokens"
            self._learnt["cap_parameter"] = "max_completion_tokens" if old else "max_tokens"


async def _read(chunks: Any, stream: "_Stream", timer: "_StreamTimer") -> None:
    try:
        async for chunk in chunks:
            stream.add(chunk)
            timer.on_chunk(writing=bool(stream.pieces))
    except ValueError as error:
        # LangChain's word for a stream that closed before its first chunk.
        if "No generation chunks" not in str(error):
            raise


def _messages(request: ModelRequest, vendor: vendors.Vendor) -> list[Any]:
    """Sources that open the prompt are marked, since other calls open with the same."""
    messages: list[Any] = list(request.messages)
    at = next(n for n, (role, _) in enumerate(messages) if role == "user")
    text, blocks = messages[at][1], []
    shared = _SOURCES.match(text)
    if vendor.mark and shared and shared.end() >= _FEWEST_CACHED_CHARACTERS:
        text, blocks = text[shared.end() :], vendor.mark(shared[0])
    pictures = [
        {"type": "image", "base64": base64.b64encode(png).decode(), "mime_type": "image/png"}
        for png in request.images
    ]
    if blocks or pictures:
        messages[at] = ("user", [*blocks, {"type": "text", "text": text}, *pictures])
    return messages


class _Stream:
    """Gathers the chunks of one reply."""

    def __init__(self, on_text: OnText, adds_usage: bool) -> None:
        """With `adds_usage`, each chunk counts its own tokens. Otherwise the last stands."""
        self._on_text = on_text
        self._adds_usage = adds_usage
        self.pieces: list[str] = []
        self.stop = ""
        self._model = ""
        self._ending: Ending = "complete"
        self._usage: UsageMetadata | None = None

    def add(self, chunk: AIMessage) -> None:
        if text := chunk.content if isinstance(chunk.content, str) else str(chunk.text):
            self.pieces.append(text)
            self._on_text(text)
        if usage := chunk.usage_metadata:
            self._usage = add_usage(self._usage, usage) if self._adds_usage else usage
        meta = chunk.response_metadata
        self._model = str(meta.get("model_name") or self._model)
        names = ("finish_reason", "stop_reason", "done_reason", "stopReason")
        if stop := next(filter(None, map(meta.get, names)), None):
            self.stop = str(stop)
            normalized = _ENDINGS.get(meta.get("normalized_finish_reason", ""))
            self._ending = normalized or _ENDINGS.get(self.stop.lower(), "complete")
        if (meta.get("prompt_feedback") or {}).get("block_reason"):
            self.stop, self._ending = "prompt_blocked", "content_filter"

    def reply(self, failure: TransportFault | None) -> ModelReply:
        return ModelReply(
            text="".join(self.pieces),
            ending=self._ending,
            stop=self.stop,
            model=self._model,
            failure=failure,
            **token_counts(self._usage),
        )


@dataclass(eq=False)
class _StreamTimer:
    """Times out a dead stream, but not one that is thinking or queued at its server."""

    timeout: asyncio.Timeout
    began: float
    first_seconds: float
    stall_seconds: float
    unanswered: set["_StreamTimer"]
    """The model's calls that have had no chunk yet."""

    def on_chunk(self, *, writing: bool) -> None:
        """Any chunk is a sign of life, for this call and for those that are queued behind it."""
        now = asyncio.get_running_loop().time()
        self.unanswered.discard(self)
        self._extend(now + (self.stall_seconds if writing else self.first_seconds))
        for other in self.unanswered:
            due = now + other.first_seconds
            behind = other.began > self.began - _OVERTAKING_SECONDS
            # Not at every chunk: moving a timer costs more than reading one.
            if behind and due - (other.timeout.when() or 0) > other.first_seconds / 10:
                other._extend(due)

    def _extend(self, due: float) -> None:
        if not self.timeout.expired():
            self.timeout.reschedule(due)


class _StreamTimers:
    """The timers of the calls to one model."""

    def __init__(self) -> None:
        self._unanswered: set[_StreamTimer] = set()

    @asynccontextmanager
    async def start(self, settings: ModelSettings, profile: Profile) -> AsyncIterator[_StreamTimer]:
        """Raises `TimeoutError` when the call has been silent for too long."""
        thinking = profile.thinking_tokens / _THINKING_TOKENS_A_SECOND
        first = settings.first_text_seconds or _FIRST_TEXT_SECONDS + thinking
        async with asyncio.timeout(first) as timeout:
            now = asyncio.get_running_loop().time()
            timer = _StreamTimer(timeout, now, first, settings.stall_seconds, self._unanswered)
            self._unanswered.add(timer)
            try:
                yield timer
            finally:
                self._unanswered.discard(timer)


class ModelsByRole:
    """Two roles may have objects of the same model, such as at two temperatures."""

    def __init__(self, models: Mapping[str, HostedModel]) -> None:
        self._models = models

    @property
    def _current(self) -> HostedModel:
        scope, first = CURRENT.get(), next(iter(self._models.values()))
        return self._models.get(scope.contract.role or "", first) if scope else first

    def output_cap(self, request: ModelRequest) -> int:
        return self._current.output_cap(request)

    async def prepare(self) -> None:
        """The user has built them already."""

    async def complete(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        return await self._current.complete(request, on_text)
