"""HTTP to a target. Each failure's class says whether the target may have acted on the request."""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import httpx
from pydantic import TypeAdapter, ValidationError

from langgraph_app.core.types import one_line
from langgraph_app.delivery.release.payload import (
    ReleaseFailed,
    TargetUnreachable,
    TimedOut,
    Unclear,
)
from langgraph_app.delivery.release.settings import Endpoint

T = TypeVar("T")

PAUSES = (0.5, 2.0)
"""Seconds before each further attempt."""
_LONGEST_PAUSE = 30
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.PoolTimeout)
_EXPLANATION = re.compile(r'"(?:message|context)"\s*:\s*"((?:[^"\\]|\\.)+)"')


@dataclass(frozen=True)
class TargetClient:
    http: httpx.AsyncClient
    endpoint: Endpoint

    async def request(
        self, method: str, url: str, *, accept: Collection[int] = (), **options: Any
    ) -> httpx.Response:
        """A successful response, or one whose status is in `accept`. No redirect is followed."""
        host, seconds = self.endpoint.host, self.endpoint.timeout
        lost = TargetUnreachable if method == "GET" else Unclear
        try:
            async with asyncio.timeout(seconds):
                response = await self.http.request(method, url, **options)
        except _UNSENT as error:
            raise TargetUnreachable(f"Cannot connect to {host}: {error}.") from error
        except TimeoutError as error:
            late = TargetUnreachable if method == "GET" else TimedOut
            raise late(f"{host} did not answer within {seconds:g} seconds.") from error
        except httpx.RequestError as error:
            raise lost(f"The connection to {host} broke before its answer came.") from error
        if response.is_success or response.status_code in accept:
            return response
        raise self.failure(response)

    def read(self, response: httpx.Response, shape: type[T]) -> T:
        try:
            # A plugin saved with a byte order mark puts one before every answer.
            return TypeAdapter(shape).validate_json(response.text.lstrip("\ufeff"))
        except ValidationError as error:
            cause = f"{self.endpoint.host} did not answer as its API should."
            if response.request.method != "GET":
                raise Unclear(cause) from error
            raise ReleaseFailed(cause, remedy="Check the target's url and kind.") from error

    def failure(self, response: httpx.Response) -> ReleaseFailed:
        status = response.status_code
        cause = f"{self.endpoint.host} answered {status}{self._explanation_in(response)}."
        if status >= 500 or status in (408, 429):
            acted = status >= 500 and response.request.method != "GET"
            error = (
                (TimedOut if status == 504 else Unclear)(cause)
                if acted
                else TargetUnreachable(cause)
            )
            wait = response.headers.get("retry-after", "")
            error.retry_after = int(wait) if wait.isdecimal() else 0
            return error
        if status in (401, 403):
            return ReleaseFailed(cause, remedy="Check the secret, and what its owner may do.")
        if 300 <= status < 400:
            return ReleaseFailed(cause, remedy="Set the target's url to where it redirects.")
        return ReleaseFailed(
            cause, remedy="Check the target's url." if status in (404, 410) else ""
        )

    def _explanation_in(self, response: httpx.Response) -> str:
        """Both blogs explain an error in these fields. A proxy might echo a credential there."""
        said = " ".join(_EXPLANATION.findall(response.text[:10_000])[:2]).replace("\\/", "/")
        sent = response.request.headers.get("authorization", "").partition(" ")[2]
        secret = self.endpoint.secret()
        for part in filter(None, (sent, secret, secret.rpartition(":")[2])):
            said = said.replace(part, "[secret]")
        said = one_line(re.sub("<[^<>]*>", "", said))[:300].rstrip(".")
        return f": {said}" if said else ""


@cache
def _ssl_context() -> ssl.SSLContext:
    """Cached, since loading the certificates blocks the event loop."""
    return httpx.create_ssl_context()


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[TargetClient]:
    timeout = httpx.Timeout(None, connect=endpoint.timeout / 2)
    headers = {"User-Agent": "Copydesk"}
    async with httpx.AsyncClient(timeout=timeout, headers=headers, verify=_ssl_context()) as http:
        yield TargetClient(http, endpoint)


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try again, a few times, after a failure that may be temporary."""
    pauses = iter(PAUSES)
    in_doubt = False
    while True:
        try:
            return await attempt()
        except TargetUnreachable as error:
            pause = next(pauses, None)
            if pause is None or error.retry_after > _LONGEST_PAUSE:
                if in_doubt:
                    raise Unclear(error.cause) from error
                raise
            in_doubt |= isinstance(error, Unclear)
            await asyncio.sleep(max(pause, error.retry_after))
