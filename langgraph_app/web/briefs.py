"""The forms that start a run: an article's brief, and a landing page's."""

import asyncio
from collections.abc import Mapping

from fastapi import APIRouter, Response

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.forms import LINES, BriefForm, Form, file_name
from langgraph_app.pages import forms as page_forms
from langgraph_app.pages.state import MAX_IMAGES, PageBrief
from langgraph_app.research.readers import READERS
from langgraph_app.service import collections, forms, runs
from langgraph_app.service.collections import UPLOADS
from langgraph_app.service.forms import Reuse, Unsent
from langgraph_app.web.auth import RequestContext, TheContext
from langgraph_app.web.rendering import redirect, render

router = APIRouter()

_ARTICLE_TEXTS = (
    *"topic details template tier words audience language keywords style vertical platform".split(),
    *("sources", "statistics", "translating", *LINES),
)
_ARTICLE_LISTS = ("collections", "search", "allow_domains", "deny_domains")
_PAGE_FIELDS = ("description", "name", "language", "custom", "domains")
_ARTICLE_FIELDS = (*_ARTICLE_TEXTS, *_ARTICLE_LISTS, "input.", "kept", "required", "collection")


@router.get("/new")
async def new_article(ctx: TheContext, like: str = "") -> Response:
    brief = like and (await runs.inputs(ctx.service, ctx.caller, like))[0]
    if isinstance(brief, Brief):
        return await _show_article_form(ctx, BriefForm.of(brief))
    typed = await _unsent(ctx, "article").read()
    blank = {name: Brief.model_fields[name].default for name in ("template", "tier")}
    return await _show_article_form(ctx, _brief_form(blank | typed), resumed=bool(typed))


@router.post("/runs/{run_id}/reuse")
async def reuse(ctx: TheContext, run_id: str, how: Reuse = "sources") -> Response:
    return await _show_article_form(ctx, await forms.reusing(ctx.service, ctx.caller, run_id, how))


@router.post("/new/unsent", status_code=204)
async def keep_brief(ctx: TheContext) -> None:
    await forms.keep_unsent(_unsent(ctx, "article"), ctx.fields(*_ARTICLE_FIELDS))


@router.post("/new/discard")
async def discard_brief(ctx: TheContext) -> Response:
    await _unsent(ctx, "article").clear()
    return redirect(ctx.request, "/new")


@router.post("/new")
async def start_article(ctx: TheContext) -> Response:
    typed = ctx.fields(*_ARTICLE_FIELDS)
    form, files = _brief_form(typed), await ctx.files("files")
    run = await forms.submit(ctx.service, ctx.caller, form, files, ctx.text("nonce"))
    if run is None:
        await forms.keep_unsent(_unsent(ctx, "article"), typed | {"kept": "\n".join(form.kept)})
        return await _show_article_form(ctx, form, 422)
    await _unsent(ctx, "article").clear()
    return redirect(ctx.request, f"/runs/{run.run_id}")


def _unsent(ctx: RequestContext, kind: str) -> Unsent:
    return forms.unsent(ctx.service, ctx.caller, kind)


def _brief_form(typed: Mapping[str, str]) -> BriefForm:
    def lines(name: str) -> list[str]:
        return typed.get(name, "").splitlines()

    # The form holds the inputs of every template. Only the chosen one's count.
    own = f"input.{typed.get('template')}."
    inputs = {name.removeprefix(own): text for name, text in typed.items() if name.startswith(own)}
    values = {
        **{name: typed.get(name, "") for name in _ARTICLE_TEXTS},
        **{name: lines(name) for name in _ARTICLE_LISTS},
        "inputs": {name: text for name, text in inputs.items() if text.strip()},
    }
    return BriefForm(values, lines("kept"), lines("required"), typed.get("collection", "").strip())


async def _show_article_form(
    ctx: RequestContext, form: BriefForm, status: int = 200, resumed: bool = False
) -> Response:
    service, chosen = ctx.service, {*map(file_name, form.kept)}
    held = await collections.list_collections(service, ctx.caller)
    earlier = await collections.recent_uploads(service, ctx.caller)
    return await render(
        ctx.request,
        "new",
        status,
        form=form,
        resumed=resumed,
        replaces=status == 200 and bool(await _unsent(ctx, "article").read()),
        catalog=await asyncio.to_thread(lambda: service.catalog.describe()),
        collections=[collection for collection in held if collection.name != UPLOADS],
        earlier=[source for source in earlier if file_name(source) not in chosen],
        file_name=file_name,
        research=service.settings.research,
        suffixes=list(READERS),
    )


@router.get("/new-page")
async def new_page(ctx: TheContext, like: str = "") -> Response:
    brief = like and (await runs.inputs(ctx.service, ctx.caller, like))[0]
    if isinstance(brief, PageBrief):
        return await _show_page_form(ctx, page_forms.form_of(brief))
    typed = await _unsent(ctx, "page").read()
    return await _show_page_form(ctx, Form(typed), resumed=bool(typed))


@router.post("/new-page/unsent", status_code=204)
async def keep_page_brief(ctx: TheContext) -> None:
    await forms.keep_unsent(_unsent(ctx, "page"), ctx.fields(*_PAGE_FIELDS))


@router.post("/new-page/discard")
async def discard_page_brief(ctx: TheContext) -> Response:
    await _unsent(ctx, "page").clear()
    return redirect(ctx.request, "/new-page")


@router.post("/new-page")
async def start_page(ctx: TheContext) -> Response:
    form, files = Form({name: ctx.text(name) for name in _PAGE_FIELDS}), await ctx.files("images")
    run = await page_forms.submit(ctx.service, ctx.caller, form, files, ctx.text("nonce"))
    if run is None:
        return await _show_page_form(ctx, form, 422)
    await _unsent(ctx, "page").clear()
    return redirect(ctx.request, f"/runs/{run.run_id}")


async def _show_page_form(
    ctx: RequestContext, form: Form, status: int = 200, resumed: bool = False
) -> Response:
    most_mb = ctx.service.settings.research.max_file_mb
    return await render(
        ctx.request,
        "new_page",
        status,
        form=form,
        resumed=resumed,
        replaces=status == 200 and bool(await _unsent(ctx, "page").read()),
        most=MAX_IMAGES,
        most_mb=most_mb,
    )
