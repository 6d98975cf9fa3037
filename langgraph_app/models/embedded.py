"""A small model in this process, on mistral.rs, with its replies held to the schema."""

import asyncio
import json
import os
import threading
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any

from langgraph_app.models.provider import OnText, Reply, Request, TransportFault
from langgraph_app.models.weights import quantized

# The engine is not thread-safe, and crashes on a CPU if it is sent several requests at once.
_ENGINE_THREAD = ThreadPoolExecutor(max_workers=1, thread_name_prefix="embedded-model")
# Left to itself the model pads JSON with whitespace, and each space costs a token.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def _idle_cores() -> int:
    """The engine's threads spin while they wait for each other, so one thread on a busy core
    makes it ten times slower than it would be without that thread."""
    import psutil

    busy = sum(psutil.cpu_percent(interval=0.25, percpu=True)) / 100
    cores = psutil.cpu_count(logical=False) or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    return max(1, min(cores, round((psutil.cpu_count() or 1) - busy)))


@cache
def _engine(folder: str) -> Any:
    os.environ.setdefault("RUST_LOG", "off")
    os.environ.setdefault("CANDLE_NUM_THREADS", str(_idle_cores()))
    from mistralrs import ModelDType, Runner, Which

    shards = sorted(name for name in os.listdir(folder) if name.endswith(".uqff"))  # noqa: PTH208
    # F32 activations read a prompt half again as fast as the default on a CPU.
    which: Any = Which.Plain(model_id=folder, from_uqff=shards, dtype=ModelDType.F32)
    return Runner(which, max_seqs=1, prefix_cache_n=4)


class EmbeddedModel:
    def __init__(self, name: str, parameters: Mapping[str, Any]) -> None:
        self._name = name
        # Greedy unless the user says otherwise: sampled at the engine's default, a model
        # this small leaves its sources within a sentence.
        self._parameters = {"temperature": 0.0, **parameters}
        self._engine: Any = None

    def output_cap(self, request: Request) -> int:
        # When this model is cut off it is nearly always looping, so more room helps only a little.
        cap = (2 * request.expected_tokens + 100) * min(request.stretch, 2)
        return int(self._parameters.get("max_tokens") or cap)

    async def prepare(self) -> None:
        if self._engine is None:
            folder = await asyncio.wrap_future(_in_background(self._name))
            self._engine = await asyncio.wrap_future(_ENGINE_THREAD.submit(_engine, folder))

    async def complete(self, request: Request, on_text: OnText) -> Reply:
        await self.prepare()
        loop, cancelled = asyncio.get_running_loop(), threading.Event()

        def forward(text: str) -> None:
            loop.call_soon_threadsafe(on_text, text)

        try:
            return await loop.run_in_executor(
                _ENGINE_THREAD, self._generate, request, forward, cancelled
            )
        except ValueError as error:
            kind = "prompt_too_long" if "exceed" in str(error) else "engine_error"
            return Reply(failure=TransportFault(kind=kind, detail=str(error)))
        finally:
            cancelled.set()

    def _generate(self, request: Request, on_text: OnText, cancelled: threading.Event) -> Reply:
        from mistralrs import ChatCompletionRequest

        asked = ChatCompletionRequest(
            model="default",
            messages=[{"role": role, "content": text} for role, text in request.messages],
            grammar=json.dumps({"x-guidance": _COMPACT, **request.schema}),
            grammar_type="json_schema",
            stream=True,
            **{**self._parameters, "max_tokens": self.output_cap(request)},
        )
        text, stop, usage = "", "", None
        for chunk in self._engine.send_chat_completion_request(asked):
            if cancelled.is_set():
                break
            piece = chunk.choices[0].delta.content or ""
            text, stop, usage = text + piece, chunk.choices[0].finish_reason or "", chunk.usage
            on_text(piece)
        return Reply(
            text=text,
            ending="complete" if stop == "stop" else "truncated",
            stop=stop,
            input_tokens=usage.prompt_tokens if usage else None,
            output_tokens=usage.completion_tokens if usage else None,
        )


def _in_background(name: str) -> Future[str]:
    """Get the weights on a daemon thread, so that Ctrl-C need not wait for a download."""
    future: Future[str] = Future()
    future.set_running_or_notify_cancel()

    def fetch() -> None:
        try:
            future.set_result(str(quantized(name)))
        except Exception as error:  # noqa: BLE001 - raised again where the future is awaited
            future.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    return future
