"""Signing in by link or by key, and signing out."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from langgraph_app.api.auth import TheService
from langgraph_app.service import access
from langgraph_app.service.access import Unauthenticated
from langgraph_app.web.guarding import COOKIE, TheVisit, local_path, refuse_other_sites, text_in
from langgraph_app.web.rendering import go_to, page

router = APIRouter()


@router.get("/sign-in")
async def sign_in_form(request: Request, next: str = "", spent: bool = False) -> Response:
    return page(request, "sign_in", next=next, spent=spent, refused=False)


@router.post("/sign-in")
async def sign_in(request: Request, service: TheService) -> Response:
    refuse_other_sites(request)
    async with request.form(max_files=0, max_fields=10) as form:
        key, next = text_in(form, "key"), text_in(form, "next")
    try:
        session = await access.sign_in_by_key(service, key)
    except Unauthenticated:
        return page(request, "sign_in", 401, next=next, spent=False, refused=True)
    return _signed_in(request, session, next)


@router.get("/enter")
async def enter(request: Request, service: TheService, link: str = "") -> Response:
    """Every answer is a redirect, so that the link does not stay in the address bar."""
    with suppress(Unauthenticated):
        return _signed_in(request, await access.sign_in_by_link(service, link))
    with suppress(Unauthenticated):
        await access.caller_of(service, request.cookies.get(COOKIE, ""))
        return go_to(request, "/")
    return go_to(request, "/sign-in", spent="1")


@router.post("/sign-out")
async def sign_out(visit: TheVisit) -> Response:
    await access.sign_out(visit.service, visit.request.cookies[COOKIE])
    response = go_to(visit.request, "/sign-in", done="signed_out")
    response.delete_cookie(COOKIE, visit.request.scope["root_path"])
    return response


def _signed_in(request: Request, session: str, next: str = "") -> Response:
    response = RedirectResponse(local_path(request, next), 303)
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
