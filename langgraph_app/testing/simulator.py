"""A stand-in for a hosted model, on loopback. It proves plumbing, and is never a default."""

import asyncio
import json
import socket
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from langgraph_app.testing.dialects import Anthropic, OpenAI, question_of
from langgraph_app.testing.script import Script

CHARACTERS_A_TOKEN = 4


@dataclass(frozen=True)
class Latency:
    first_token: float = 0
    per_thousand_prompt_tokens: float = 0
    tokens_a_second: float = 0
    """0 is no limit."""


HOSTED = Latency(first_token=0.5, per_thousand_prompt_tokens=0.02, tokens_a_second=60)


def _tokens(text: str) -> int:
    return -(-len(text) // CHARACTERS_A_TOKEN)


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

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/v1/chat/completions", self._complete, methods=["POST"]),
                Route("/v1/messages", self._complete, methods=["POST"]),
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

    async def _complete(self, request: Request) -> Response:
        kind = Anthropic if request.url.path.endswith("messages") else OpenAI
        try:
            body = await request.json()
            question = question_of(body)
        except (ValueError, KeyError, TypeError, AttributeError):
            error = {"message": "Send JSON with messages.", "type": "invalid_request_error"}
            return JSONResponse({"error": error}, 400)
        if self.script.remember:
            self.bodies.append(body)
        outcome = self.script.play(question)
        cap = body.get("max_completion_tokens") or body.get("max_tokens")
        if cap and _tokens(outcome.text) > cap:
            outcome = replace(outcome, text=outcome.text[: cap * CHARACTERS_A_TOKEN], stop="length")
        schema = json.dumps(question.schema, separators=(",", ":")) if question.schema else ""
        tokens_in, tokens_out = _tokens(question.text + schema), _tokens(outcome.text)
        for name, count in zip(self.totals, (1, tokens_in, tokens_out), strict=True):
            self.totals[name] += count
        dialect = kind(
            body, outcome, 10 if outcome.usage == "prompt_cut" else tokens_in, tokens_out
        )
        if outcome.status >= 400:
            return JSONResponse(dialect.error(outcome.code), outcome.status, {"retry-after": "0"})
        wait = self.latency.first_token + self.latency.per_thousand_prompt_tokens * tokens_in / 1000
        if body.get("stream"):
            return StreamingResponse(self._stream(dialect, wait), media_type="text/event-stream")
        await asyncio.sleep(wait + tokens_out / (self.latency.tokens_a_second or float("inf")))
        return JSONResponse(dialect.whole())

    async def _stream(self, dialect: OpenAI, wait: float) -> AsyncIterator[str]:
        outcome, rate = dialect.outcome, self.latency.tokens_a_second
        await (asyncio.Event().wait() if outcome.breaks == "hang" else asyncio.sleep(wait))
        yield dialect.opening()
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
