"""Signing in and out, and the checks on each request: session, origin, CSRF token and rate."""

import hmac
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData, UploadFile

from langgraph_app.api.auth import TheService
from langgraph_app.core.concurrency import WORKSPACE
from langgraph_app.core.types import clean_text, sha256
from langgraph_app.service import access
from langgraph_app.service.access import Caller, Forbidden, Unauthenticated
from langgraph_app.service.wiring import Service
from langgraph_app.web.rendering import redirect, render

COOKIE = "copydesk_session"
_MAX_FIELDS = 10_000


@dataclass(frozen=True)
class RequestContext:
    """A signed-in request: who sent it, and the fields of its form."""

    request: Request
    service: Service
    caller: Caller
    form: FormData

    def text(self, name: str) -> str:
        return _text_in(self.form, name)

    def texts(self, name: str) -> list[str]:
        return [_normalized(value) for value in self.form.getlist(name) if isinstance(value, str)]

    def fields(self, *prefixes: str) -> dict[str, str]:
        """The fields whose names have one of the prefixes. Repeated values are joined as lines."""
        named = (name for name in self.form if name.startswith(prefixes))
        return {clean_text(name): "\n".join(self.texts(name)) for name in named}

    async def files(self, name: str) -> list[tuple[str, bytes]]:
        sent = (file for file in self.form.getlist(name) if isinstance(file, UploadFile))
        return [(file.filename, await file.read()) for file in sent if file.filename]

    def number(self, name: str) -> int | None:
        text = self.text(name)
        return int(text) if text.isdecimal() and len(text) < 10 else None


def _text_in(form: FormData, name: str) -> str:
    return _normalized(value) if isinstance(value := form.get(name), str) else ""


def _normalized(value: str) -> str:
    return clean_text(value).replace("\r\n", "\n")


def _csrf_token(request: Request) -> str:
    return sha256(f"csrf {clean_text(request.cookies.get(COOKIE, ''))}")


def _refuse_other_sites(request: Request) -> None:
    """Another port of this host is another site too, although browsers send it our cookie."""
    if site := request.headers.get("sec-fetch-site"):
        ours = site in ("same-origin", "none")
    else:
        origin = request.headers.get("origin")
        ours = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not ours:
        raise Forbidden("That form came from another site.", remedy="Use the desk's own pages.")


def _local_path(request: Request, wanted: str) -> str:
    """`wanted` if it is a page of the desk, else its first page."""
    home = f"{request.scope['root_path']}/"
    ours = wanted.startswith(home) and wanted.isprintable() and not urlsplit(wanted).netloc
    return wanted if ours else home


async def _context(request: Request, service: TheService) -> AsyncIterator[RequestContext]:
    caller = await access.caller_of(service, request.cookies.get(COOKIE, ""))
    request.state.caller, request.state.csrf = caller, _csrf_token(request)
    WORKSPACE.set(caller.workspace)
    # The page saves as a person types, which must not use up their writes.
    saving = request.url.path.endswith("/unsent")
    request.app.state.rates.count(caller, "GET" if saving else request.method)
    if request.method != "POST":
        yield RequestContext(request, service, caller, FormData())
        return
    _refuse_other_sites(request)
    async with request.form(max_fields=_MAX_FIELDS) as form:
        if not hmac.compare_digest(_text_in(form, "csrf").encode(), request.state.csrf.encode()):
            raise Forbidden(
                "That form is out of date.", remedy="Go back, reload, and send it again."
            )
        yield RequestContext(request, service, caller, form)


TheContext = Annotated[RequestContext, Depends(_context)]

router = APIRouter()


@router.get("/sign-in")
async def sign_in_form(request: Request, next: str = "", spent: bool = False) -> Response:
    return await render(request, "sign_in", next=next, spent=spent, refused=False)


@router.post("/sign-in")
async def sign_in(request: Request, service: TheService) -> Response:
    _refuse_other_sites(request)
    async with request.form(max_files=0, max_fields=10) as form:
        key, next = _text_in(form, "key"), _text_in(form, "next")
    try:
        session = await access.sign_in_by_key(service, key)
    except Unauthenticated:
        return await render(request, "sign_in", 401, next=next, spent=False, refused=True)
    return _signed_in(request, session, next)


@router.get("/enter")
async def enter(request: Request, service: TheService, link: str = "") -> Response:
    """Every answer is a redirect, so that the link does not stay in the address bar."""
    with suppress(Unauthenticated):
        return _signed_in(request, await access.sign_in_by_link(service, link))
    with suppress(Unauthenticated):
        await access.caller_of(service, request.cookies.get(COOKIE, ""))
        return redirect(request, "/")
    return redirect(request, "/sign-in", spent="1")


@router.post("/sign-out")
async def sign_out(ctx: TheContext) -> Response:
    await access.sign_out(ctx.service, ctx.request.cookies[COOKIE])
    response = redirect(ctx.request, "/sign-in", done="signed_out")
    response.delete_cookie(COOKIE, ctx.request.scope["root_path"])
    return response


def _signed_in(request: Request, session: str, next: str = "") -> Response:
    response = RedirectResponse(_local_path(request, next), 303)
    response.set_cookie(
        COOKIE,
        session,
        max_age=int(access.SESSION_LASTS.total_seconds()),
        path=request.scope["root_path"],
        # Behind a proxy that ends TLS, only the browser knows the scheme.
        secure=request.headers.get("origin", str(request.url)).startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response
