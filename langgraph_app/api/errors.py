"""Every error that the API gives has one shape."""

import re
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from langgraph_app.core.errors import BadInput, BadSettings, Conflict, CopydeskError, NotFound
from langgraph_app.core.types import Value, clean_text
from langgraph_app.service.access import Forbidden, Unauthenticated
from langgraph_app.service.runs import Failure

_BY_CLASS = {
    Unauthenticated: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    BadSettings: 503,  # The operator's mistake, not the caller's.
    BadInput: 422,
}
_BY_KIND = {
    "too_large": 413,
    "rate_limited": 429,
    "missing_font": 501,
    "release_failed": 502,
    "release_unclear": 502,
    "database_unavailable": 503,
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "60"}}
_KINDS = {400: "bad_input", 404: "not_found", 405: "method_not_allowed", 413: "too_large"}


class ErrorReply(Value):
    error: Failure


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": ErrorReply, "description": meaning}
    for status, meaning in {
        400: "The body cannot be read.",
        401: "The key is missing, wrong or revoked.",
        403: "The key's role is too low.",
        404: "There is no such thing in the key's workspace.",
        409: "It is too late, or the run is in another state.",
        413: "The body is too large.",
        422: "The request is not valid.",
        429: "The key has made too many requests this minute.",
        503: "The database is away, or the server's settings do not allow it.",
    }.items()
}


def status_of(error: CopydeskError) -> int:
    by_class = (status for kind, status in _BY_CLASS.items() if isinstance(error, kind))
    return _BY_KIND.get(error.kind) or next(by_class, 500)


def reply_to(error: CopydeskError) -> JSONResponse:
    status = status_of(error)
    return _reply(status, error.kind, str(error), _HEADERS.get(status), error.stage)


def _reply(
    status: int, kind: str, message: str, headers: Mapping[str, str] | None = None, stage: str = ""
) -> JSONResponse:
    failure = Failure(kind=kind, stage=stage or None, message=clean_text(message))
    return JSONResponse(ErrorReply(error=failure).model_dump(), status, headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(CopydeskError)
    async def ours(_: Request, error: CopydeskError) -> JSONResponse:
        return reply_to(error)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{'.'.join(map(str, e['loc']))[:200]}: {e['msg']}" for e in error.errors()[:20])
        return _reply(422, BadInput.kind, re.sub(r"\bbody\.", "", "; ".join(faults)))

    @app.exception_handler(HTTPException)
    async def http(_: Request, error: HTTPException) -> JSONResponse:
        kind = _KINDS.get(error.status_code, "error")
        return _reply(error.status_code, kind, f"{error.detail}.", error.headers)

    @app.exception_handler(Exception)
    async def unexpected(_: Request, __: Exception) -> JSONResponse:
        # Starlette raises it again after this reply, so that the server logs it.
        return _reply(500, "internal_error", "Copydesk met an unexpected error. See its log.")
