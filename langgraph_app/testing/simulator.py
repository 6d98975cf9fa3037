"""A stand-in for a hosted model, on loopback. It proves plumbing, and is never a default."""

import asyncio
import json
import socket
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from langgraph_app.testing.dialects import Anthropic, Bedrock, Gemini, Ollama, OpenAI
from langgraph_app.testing.script import Outcome, Script

CHARACTERS_A_TOKEN = 4
_THOUGHTS = 20
"""The chunks in which thinking is shown."""
_PATHS = {
    "/v1/chat/completions": OpenAI,
    "/openai/deployments/{model}/chat/completions": OpenAI,
    "/v1/messages": Anthropic,
    "/api/chat": Ollama,
    "/v1beta/models/{model}:streamGenerateContent": Gemini,
    "/model/{model}/converse-stream": Bedrock,
}


@dataclass(frozen=True)
class Latency:
    first_token: float = 0
    per_thousand_prompt_tokens: float = 0
    tokens_a_second: float = 0
    """0 is no limit."""


HOSTED = Latency(first_token=0.5, per_thousand_prompt_tokens=0.02, tokens_a_second=60)


def _tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_A_TOKEN)


@dataclass(kw_only=True)
class Limits:
    """Limits such as real providers have. 0 is none. No refusal has a `Retry-After`."""

    thinking_tokens: int = 0
    """In each call. They count against its cap."""
    thinking_seconds: float = 0
    highest_cap: int = 0
    requests: int = 0
    new_schemas: int = 0
    """Both are the most in a minute."""
    minute: float = 60
    """In seconds. A test makes it short."""
    one_at_a_time: bool = False
    refused: int = field(default=0, init=False)
    schemas: set[str] = field(default_factory=set, init=False)
    """All that it has compiled."""
    _reset: float = field(default=0, init=False)
    _taken: int = field(default=0, init=False)
    _known: int = field(default=0, init=False)

    def refusal(self, schema: str, cap: int | None) -> Outcome | None:
        if (now := time.monotonic()) >= self._reset:
            self._reset, self._taken, self._known = now + self.minute, 0, len(self.schemas)
        compiled = len(self.schemas | {schema}) - self._known
        if cap and cap > self.highest_cap > 0:
            outcome = Outcome(f"max_tokens may be {self.highest_cap} at most.", status=400)
        elif self._taken >= self.requests > 0:
            outcome = Outcome(status=429, code="rate_limit_exceeded")
        elif compiled > self.new_schemas > 0:
            outcome = Outcome("Grammar compilation rate limit exceeded.", status=400)
        else:
            self._taken += 1
            self.schemas.add(schema)
            return None
        self.refused += 1
        return outcome


@dataclass
class Simulator:
    script: Script = field(default_factory=Script)
    latency: Latency = Latency()
    url: str = ""
    """The base URL, with /v1, once it is running."""
    bodies: list[dict[str, Any]] = field(default_factory=list)
    totals: dict[str, int] = field(
        default_factory=lambda: {"calls": 0, "input_tokens": 0, "output_tokens": 0}
    )
    limits: Limits = field(default_factory=Limits)
    _serving: asyncio.Lock = field(default_factory=asyncio.Lock, init=False)

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                *(
                    Route(path, partial(self._complete, kind), methods=["POST"])
                    for path, kind in _PATHS.items()
                ),
                Route("/v1/models", lambda _: JSONResponse({"object": "list", "data": []})),
                Route("/totals", lambda _: JSONResponse(self.totals)),
            ]
        )

    def server(self, port: int = 0) -> tuple[uvicorn.Server, socket.socket]:
        listener = socket.create_server(("127.0.0.1", port), backlog=2048)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        config = uvicorn.Config(
            self.app(),
            log_config=None,
            log_level="critical",
            lifespan="off",
            timeout_graceful_shutdown=0,
            timeout_keep_alive=120,
        )
        return uvicorn.Server(config), listener

    @contextmanager
    def running(self) -> Iterator["Simulator"]:
        """Serve on a free port, from a thread."""
        server, listener = self.server()
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield self
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
            listener.close()

    async def _complete(self, kind: type[OpenAI], request: Request) -> Response:
        try:
            body = await request.json()
            question, cap = kind.read(body)
        except (ValueError, KeyError, TypeError, AttributeError):
            error = {"message": "Send JSON with messages.", "type": "invalid_request_error"}
            return JSONResponse({"error": error}, 400)
        if self.script.remember:
            self.bodies.append(body)
        schema = json.dumps(question.schema, separators=(",", ":")) if question.schema else ""
        limited = self.limits.refusal(schema, cap)
        outcome = limited or self.script.play(question)
        thoughts = min(self.limits.thinking_tokens, cap or self.limits.thinking_tokens)
        if outcome.status >= 400:
            thoughts = 0
        elif cap and thoughts + _tokens(outcome.text) > cap:
            written = outcome.text[: (cap - thoughts) * CHARACTERS_A_TOKEN]
            outcome = replace(outcome, text=written, stop="length")
        tokens_in, tokens_out = _tokens(question.text + schema), thoughts + _tokens(outcome.text)
        billed = (
            (0, 0) if limited or outcome.code == "rate_limit_exceeded" else (tokens_in, tokens_out)
        )
        for name, count in zip(self.totals, (1, *billed), strict=True):
            self.totals[name] += count
        dialect = kind(
            body, outcome, 10 if outcome.usage == "prompt_cut" else tokens_in, tokens_out
        )
        if outcome.status >= 400:
            headers = dialect.headers() | ({} if limited else {"retry-after": "0"})
            return JSONResponse(dialect.error(outcome.code), outcome.status, headers)
        wait = self.latency.first_token + self.latency.per_thousand_prompt_tokens * tokens_in / 1000
        if body.get("stream") or kind in (Gemini, Bedrock):
            return StreamingResponse(self._in_turn(dialect, wait), media_type=kind.media_type)
        await asyncio.sleep(wait + tokens_out / (self.latency.tokens_a_second or float("inf")))
        return JSONResponse(dialect.whole())

    async def _in_turn(self, dialect: OpenAI, wait: float) -> AsyncIterator[bytes]:
        async with self._serving if self.limits.one_at_a_time else nullcontext():
            async for text in self._stream(dialect, wait):
                yield dialect.frame(text)

    async def _stream(self, dialect: OpenAI, wait: float) -> AsyncIterator[str]:
        outcome, rate = dialect.outcome, self.latency.tokens_a_second
        await (asyncio.Event().wait() if outcome.breaks == "hang" else asyncio.sleep(wait))
        yield dialect.opening()
        for _ in range(_THOUGHTS if self.limits.thinking_tokens else 0):
            await asyncio.sleep(self.limits.thinking_seconds / _THOUGHTS)
            yield dialect.thought()
        text = outcome.text[: len(outcome.text) // 2] if outcome.breaks else outcome.text
        # At a set rate it sends a token a chunk, as hosted models do.
        size, started = CHARACTERS_A_TOKEN if rate else 400, time.monotonic()
        for n, start in enumerate(range(0, len(text), size), 1):
            yield dialect.piece(text[start : start + size])
            if rate:
                await asyncio.sleep(started + n / rate - time.monotonic())
        if outcome.breaks == "stall":
            await asyncio.Event().wait()
        if outcome.breaks == "drop":
            raise ConnectionAbortedError("The script drops this connection.")
        if outcome.breaks != "close":
            yield dialect.broken() if outcome.breaks else dialect.closing()
