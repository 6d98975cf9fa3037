"""What every request to the desk passes: a session, a CSRF token, a rate, and strict headers."""

import hmac
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from starlette.datastructures import FormData, MutableHeaders, UploadFile
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from langgraph_app.api.auth import TheService
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.core.types import clean_text, sha256
from langgraph_app.service import access
from langgraph_app.service.access import Caller, Forbidden
from langgraph_app.service.wiring import Service

COOKIE = "copydesk_session"
_MAX_FIELDS = 10_000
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


class StrictHeaders:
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


@dataclass(frozen=True)
class Visit:
    """One request from someone who is signed in."""

    request: Request
    service: Service
    caller: Caller
    form: FormData

    def text(self, name: str) -> str:
        return text_in(self.form, name)

    def texts(self, name: str) -> list[str]:
        return [_typed(value) for value in self.form.getlist(name) if isinstance(value, str)]

    def fields(self, *prefixes: str) -> dict[str, str]:
        """Those whose names begin so. Several values of one name are a line each."""
        named = (name for name in self.form if name.startswith(prefixes))
        return {clean_text(name): "\n".join(self.texts(name)) for name in named}

    async def files(self, name: str) -> list[tuple[str, bytes]]:
        sent = (file for file in self.form.getlist(name) if isinstance(file, UploadFile))
        return [(file.filename, await file.read()) for file in sent if file.filename]

    def number(self, name: str) -> int | None:
        text = self.text(name)
        return int(text) if text.isdecimal() and len(text) < 10 else None


def text_in(form: FormData, name: str) -> str:
    return _typed(value) if isinstance(value := form.get(name), str) else ""


def _typed(value: str) -> str:
    return clean_text(value).replace("\r\n", "\n")


def csrf_token(request: Request) -> str:
    return sha256(f"csrf {clean_text(request.cookies.get(COOKIE, ''))}")


def refuse_other_sites(request: Request) -> None:
    """Another port of this host counts as another site, though it is sent our cookie."""
    if site := request.headers.get("sec-fetch-site"):
        ours = site in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        ours = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not ours:
        raise Forbidden("That form came from another site.", remedy="Use the desk's own pages.")


def local_path(request: Request, wanted: str) -> str:
    """`wanted` if it is a page of the desk, else its first page."""
    home = f"{request.scope['root_path']}/"
    ours = wanted.startswith(home) and wanted.isprintable() and not urlsplit(wanted).netloc
    return wanted if ours else home


async def _visit(request: Request, service: TheService) -> AsyncIterator[Visit]:
    caller = await access.caller_of(service, request.cookies.get(COOKIE, ""))
    request.state.caller = caller
    WORKSPACE.set(caller.workspace)
    # The page saves as a person types, which must not use up their writes.
    saving = request.url.path.endswith("/unsent")
    request.app.state.rates.count(caller, "GET" if saving else request.method)
    if request.method != "POST":
        yield Visit(request, service, caller, FormData())
        return
    refuse_other_sites(request)
    async with request.form(max_fields=_MAX_FIELDS) as form:
        if not hmac.compare_digest(text_in(form, "csrf").encode(), csrf_token(request).encode()):
            raise Forbidden(
                "That form is out of date.", remedy="Go back, reload, and send it again."
            )
        yield Visit(request, service, caller, form)


TheVisit = Annotated[Visit, Depends(_visit)]
