"""Joins the one-token events of a Chat Completions stream into a few a second.

The client and LangChain build several objects for each event, which was two thirds of a run's CPU.
"""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from typing import Any

import httpx2
from openai import DefaultAsyncHttpxClient

_WINDOW_SECONDS = 0.25
_DRIP_SECONDS = 0.002


def batching_client() -> httpx2.AsyncClient:
    async def batch(response: httpx2.Response) -> None:
        events = response.headers.get("content-type", "").startswith("text/event-stream")
        readable = "content-encoding" not in response.headers
        if events and readable and isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Batched(response.stream)

    return DefaultAsyncHttpxClient(event_hooks={"response": [batch]})


def _only_text(line: bytes) -> dict[str, Any] | None:
    """The event, if it holds text and nothing else that the client would read."""
    try:
        event: dict[str, Any] = json.loads(line.removeprefix(b"data:"))
    except ValueError:
        return None  # Such as [DONE] or a comment, which go through as they are.
    match event:
        case {"choices": [{"delta": {"content": str(), **others}, **choice}]}:
            more = any(others.values()) or choice.get("finish_reason") or event.get("usage")
            return None if more or "error" in event else event
    return None


class _Batched(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream
        self._held: dict[str, Any] | None = None
        self._due = 0.0

    async def __aiter__(self) -> AsyncIterator[bytes]:
        rest, passing, asked = b"", False, time.monotonic()
        async for data in self._stream:
            dripping = time.monotonic() - asked > _DRIP_SECONDS
            *lines, rest = (rest + data).split(b"\n")
            out = b""
            for line in lines:
                if passing or (line.strip() and not self._hold(line)):
                    # Any other event is sent on whole, up to its blank line, after the text.
                    out, passing = out + self._release() + line + b"\n", bool(line.strip())
            if time.monotonic() >= self._due:
                out += self._release()
            if out:
                yield out
            if dripping and self._held:
                # Let tokens gather in the socket, since waking for each costs more than reading it.
                await asyncio.sleep(_WINDOW_SECONDS / 2)
            asked = time.monotonic()
        yield self._release() + rest

    def _hold(self, line: bytes) -> bool:
        if (event := _only_text(line)) is None:
            return False
        if self._held:
            self._held["choices"][0]["delta"]["content"] += event["choices"][0]["delta"]["content"]
        self._held = self._held or event
        return True

    def _release(self) -> bytes:
        held, self._held = self._held, None
        if held is None:
            return b""
        self._due = time.monotonic() + _WINDOW_SECONDS
        return f"data: {json.dumps(held)}\n\n".encode()

    async def aclose(self) -> None:
        await self._stream.aclose()
