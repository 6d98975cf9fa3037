"""HTTP to an operator's target, with each failure sorted by what the target may have done."""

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
from langgraph_app.delivery.release.payload import ReleaseFailed, TimedOut, Unclear, Unreachable
from langgraph_app.delivery.release.settings import Endpoint

T = TypeVar("T")

PAUSES = (0.5, 2.0)
"""Seconds before each further attempt."""
_LONGEST_PAUSE = 30
_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.PoolTimeout)
_SAID = re.compile(r'"(?:message|context)"\s*:\s*"((?:[^"\\]|\\.)+)"')


@dataclass(frozen=True)
class Remote:
    client: httpx.AsyncClient
    endpoint: Endpoint

    async def request(
        self, method: str, url: str, *, accept: Collection[int] = (), **options: Any
    ) -> httpx.Response:
        """A successful response, or one whose status is in `accept`. No redirect is followed."""
        host, seconds = self.endpoint.host, self.endpoint.timeout
        lost = Unreachable if method == "GET" else Unclear
        try:
            async with asyncio.timeout(seconds):
                response = await self.client.request(method, url, **options)
        except _UNSENT as error:
            raise Unreachable(f"Cannot connect to {host}: {error}.") from error
        except TimeoutError as error:
            late = Unreachable if method == "GET" else TimedOut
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
        cause = f"{self.endpoint.host} answered {status}{self._words_of(response)}."
        if status >= 500 or status in (408, 429):
            acted = status >= 500 and response.request.method != "GET"
            error = (TimedOut if status == 504 else Unclear)(cause) if acted else Unreachable(cause)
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

    def _words_of(self, response: httpx.Response) -> str:
        """Both blogs explain an error in these fields. A proxy might echo a credential there."""
        said = " ".join(_SAID.findall(response.text[:10_000])[:2]).replace("\\/", "/")
        sent = response.request.headers.get("authorization", "").partition(" ")[2]
        secret = self.endpoint.secret()
        for part in filter(None, (sent, secret, secret.rpartition(":")[2])):
            said = said.replace(part, "[secret]")
        said = one_line(re.sub("<[^<>]*>", "", said))[:300].rstrip(".")
        return f": {said}" if said else ""


@cache
def _trust() -> ssl.SSLContext:
    """Loading the certificates blocks the loop, so a worker should not do it for every notice."""
    return httpx.create_ssl_context()


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[Remote]:
    timeout = httpx.Timeout(None, connect=endpoint.timeout / 2)
    headers = {"User-Agent": "Copydesk"}
    async with httpx.AsyncClient(timeout=timeout, headers=headers, verify=_trust()) as client:
        yield Remote(client, endpoint)


async def persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Try again, a few times, after a failure that may pass."""
    pauses = iter(PAUSES)
    in_doubt = False
    while True:
        try:
            return await attempt()
        except Unreachable as error:
            pause = next(pauses, None)
            if pause is None or error.retry_after > _LONGEST_PAUSE:
                if in_doubt:
                    raise Unclear(error.cause) from error
                raise
            in_doubt |= isinstance(error, Unclear)
            await asyncio.sleep(max(pause, error.retry_after))
