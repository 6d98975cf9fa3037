"""Checks a request's key, rate and size before its body is read, and gives routes their caller.

Roles and workspaces are enforced by the use cases that the routes call.
"""

from typing import Annotated

from fastapi import Depends, Header, Query, Request, Security
from fastapi.security import HTTPBearer
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from pydantic import Field
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from langgraph_app.api.errors import reply_to
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.core.errors import CopydeskError
from langgraph_app.core.types import Text
from langgraph_app.service import runs
from langgraph_app.service.access import Caller, authenticate
from langgraph_app.service.settings import ServiceSettings
from langgraph_app.service.wiring import Service

_GUARDED = ("/v1/", "/metrics")
_bearer = HTTPBearer(auto_error=False, description="A key from `copydesk keys create`.")
Before = Annotated[int | None, Query(ge=0, le=2**53, description="Where the last page ended.")]
Metadata = Annotated[
    dict[Annotated[Text, Field(max_length=100)], Annotated[Text, Field(max_length=1000)]],
    Field(
        max_length=50, description="Your own labels. The run returns them, and no stage reads them."
    ),
]
Limit = Annotated[int, Query(ge=1, le=200)]


class RateLimiter:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._limiter = FixedWindowRateLimiter(MemoryStorage())

    def count(self, caller: Caller, method: str) -> None:
        reading = method in ("GET", "HEAD")
        most = self._settings.reads_per_minute if reading else self._settings.writes_per_minute
        if not self._limiter.hit(RateLimitItemPerMinute(most), caller.key_id, str(reading)):
            raise CopydeskError(
                f"This key may make {most} such requests a minute.",
                remedy="Wait, and try again.",
                kind="rate_limited",
            )


class AuthMiddleware:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._rates = RateLimiter(service.settings.service)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        try:
            if scope["path"].removeprefix(scope.get("root_path", "")).startswith(_GUARDED):
                request.state.caller = await self._admit(request)
            limit = self._checked_size(request)
        except CopydeskError as error:
            return await reply_to(error)(scope, receive, send)
        # It counts a body that declares no length.
        return await RequestBodyLimitMiddleware(self._app, limit)(scope, receive, send)

    async def _admit(self, request: Request) -> Caller:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        key = secret.strip() if scheme.lower() == "bearer" else ""
        caller = await authenticate(self._service, key)
        self._rates.count(caller, request.method)
        WORKSPACE.set(caller.workspace)
        return caller

    def _checked_size(self, request: Request) -> int:
        settings = self._service.settings
        megabytes = settings.service.max_body_mb
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            megabytes += settings.research.max_file_mb
        limit = int(megabytes * 1_000_000)
        declared = request.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > limit:
            raise CopydeskError(f"The body may be up to {megabytes:g} MB.", kind="too_large")
        return limit


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _caller(request: Request, _: Annotated[object, Security(_bearer)]) -> Caller:
    caller: Caller = request.state.caller  # `AuthMiddleware` put it there.
    return caller


TheService = Annotated[Service, Depends(_service)]

TheCaller = Annotated[Caller, Depends(_caller)]


async def _chosen_id(
    caller: TheCaller,
    idempotency_key: Annotated[
        str | None,
        Header(max_length=255, description="The same key and body again return the same run."),
    ] = None,
) -> str | None:
    return runs.id_for_key(caller, idempotency_key) if idempotency_key else None


ChosenId = Annotated[str | None, Depends(_chosen_id)]
