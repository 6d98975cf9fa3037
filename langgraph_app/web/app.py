"""The desk, as an application of its own that is mounted beside the API."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from langgraph_app.api.auth import RateLimiter
from langgraph_app.api.errors import status_of
from langgraph_app.core.errors import CopydeskError
from langgraph_app.service import access
from langgraph_app.service.access import Caller, Unauthenticated
from langgraph_app.service.wiring import Service
from langgraph_app.web import auth, briefs, editor, published, review, runs
from langgraph_app.web.rendering import compile_templates, redirect, render

PATH = "/desk"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class SecurityHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, with_headers)


def mount_desk(app: FastAPI, service: Service) -> None:
    """Serve the desk under /desk, and send visitors of / there."""

    @app.get("/", include_in_schema=False)
    async def to_the_desk(request: Request) -> Response:
        return RedirectResponse(f"{request.scope.get('root_path', '')}{PATH}/")

    app.mount(PATH, create_desk(service))


async def sign_in_link(service: Service, caller: Caller, url: str) -> str:
    return f"{url}{PATH}/enter?link={await access.make_link(service, caller)}"


def create_desk(service: Service) -> FastAPI:
    desk = FastAPI(openapi_url=None)
    desk.state.service = service
    desk.state.rates = RateLimiter(service.settings.service)
    desk.add_middleware(SecurityHeaders)
    for module in (auth, briefs, runs, review, editor, published):
        desk.include_router(module.router)
    desk.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    _handle_errors(desk)
    compile_templates()
    return desk


def _handle_errors(desk: FastAPI) -> None:
    async def problem(request: Request, status: int, message: str) -> Response:
        return await render(request, "problem", status, status=status, message=message)

    @desk.exception_handler(Unauthenticated)
    async def not_signed_in(request: Request, _: Unauthenticated) -> Response:
        query = request.url.query
        return redirect(request, "/sign-in", next=request.url.path + (query and f"?{query}"))

    @desk.exception_handler(CopydeskError)
    async def copydesk_error(request: Request, error: CopydeskError) -> Response:
        return await problem(request, status_of(error), str(error))

    @desk.exception_handler(RequestValidationError)
    async def invalid_request(request: Request, _: RequestValidationError) -> Response:
        return await problem(request, 422, "That address is not one that the desk made.")

    @desk.exception_handler(HTTPException)
    async def http_error(request: Request, error: HTTPException) -> Response:
        if (error.status_code, request.method) == (405, "GET"):
            # A form's own address stays in the bar after a refusal. It leads to the form's page.
            path = request.url.path.removeprefix(request.scope["root_path"])
            return redirect(request, path.rpartition("/")[0] or "/")
        missing = "There is no page at this address."
        return await problem(
            request, error.status_code, missing if error.status_code == 404 else error.detail
        )

    @desk.exception_handler(Exception)
    async def unexpected_error(request: Request, _: Exception) -> Response:
        # Starlette raises it again after this reply, so that the server logs it.
        return await problem(
            request, 500, "Copydesk met an unexpected error. Its log has the details."
        )
