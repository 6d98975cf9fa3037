"""What a request must get past before its body is read: a key, a rate and a size."""

from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from langgraph_app.api.errors import reply_to
from langgraph_app.api.rates import Rates
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.core.errors import CopydeskError
from langgraph_app.service.access import Caller, authenticate
from langgraph_app.service.context import Service

_GUARDED = ("/v1/", "/metrics")


class Door:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service
        self._rates = Rates(service.settings.service)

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
        caller = await authenticate(self._service, secret.strip() * (scheme.lower() == "bearer"))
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
