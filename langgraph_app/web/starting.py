"""The form for a new article."""

import asyncio
from collections.abc import Mapping

from fastapi import APIRouter, Response

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.forms import LINES, BriefForm, file_name
from langgraph_app.research.readers import READERS
from langgraph_app.service import collections, forms, runs
from langgraph_app.service.collections import UPLOADS
from langgraph_app.service.forms import Reuse, Unsent
from langgraph_app.web.guarding import TheVisit, Visit
from langgraph_app.web.rendering import go_to, page

router = APIRouter()

_TYPED = (
    *"topic details template tier words audience language keywords style vertical platform".split(),
    *("sources", "statistics", "translating", *LINES),
)
_LISTS = ("collections", "search", "allow_domains", "deny_domains")
_FIELDS = (*_TYPED, *_LISTS, "input.", "kept", "required", "collection")


@router.get("/new")
async def new_article(visit: TheVisit, like: str = "") -> Response:
    brief = like and (await runs.inputs(visit.service, visit.caller, like))[0]
    if isinstance(brief, Brief):
        return await _page(visit, BriefForm.of(brief))
    typed = await _unsent(visit).read()
    blank = {name: Brief.model_fields[name].default for name in ("template", "tier")}
    return await _page(visit, _form(blank | typed), resumed=bool(typed))


@router.post("/runs/{run_id}/reuse")
async def reuse(visit: TheVisit, run_id: str, how: Reuse = "sources") -> Response:
    return await _page(visit, await forms.reusing(visit.service, visit.caller, run_id, how))


@router.post("/new/unsent", status_code=204)
async def keep_brief(visit: TheVisit) -> None:
    await forms.keep_unsent(_unsent(visit), visit.fields(*_FIELDS))


@router.post("/new/discard")
async def discard_brief(visit: TheVisit) -> Response:
    await _unsent(visit).clear()
    return go_to(visit.request, "/new")


@router.post("/new")
async def start_article(visit: TheVisit) -> Response:
    typed = visit.fields(*_FIELDS)
    form, files = _form(typed), await visit.files("files")
    run = await forms.submit(visit.service, visit.caller, form, files, visit.text("nonce"))
    if run is None:
        await forms.keep_unsent(_unsent(visit), typed | {"kept": "\n".join(form.kept)})
        return await _page(visit, form, 422)
    await _unsent(visit).clear()
    return go_to(visit.request, f"/runs/{run.run_id}")


def _unsent(visit: Visit) -> Unsent:
    return forms.unsent(visit.service, visit.caller, "article")


def _form(typed: Mapping[str, str]) -> BriefForm:
    def lines(name: str) -> list[str]:
        return typed.get(name, "").splitlines()

    # The form holds the inputs of every template. Only the chosen one's count.
    own = f"input.{typed.get('template')}."
    inputs = {name.removeprefix(own): text for name, text in typed.items() if name.startswith(own)}
    values = {
        **{name: typed.get(name, "") for name in _TYPED},
        **{name: lines(name) for name in _LISTS},
        "inputs": {name: text for name, text in inputs.items() if text.strip()},
    }
    return BriefForm(values, lines("kept"), lines("required"), typed.get("collection", "").strip())


async def _page(
    visit: Visit, form: BriefForm, status: int = 200, resumed: bool = False
) -> Response:
    service, chosen = visit.service, {*map(file_name, form.kept)}
    held = await collections.list_collections(service, visit.caller)
    earlier = await collections.recent_uploads(service, visit.caller)
    return page(
        visit.request,
        "new",
        status,
        form=form,
        resumed=resumed,
        catalog=await asyncio.to_thread(lambda: service.catalog.describe()),
        collections=[collection for collection in held if collection.name != UPLOADS],
        earlier=[source for source in earlier if file_name(source) not in chosen],
        file_name=file_name,
        research=service.settings.research,
        suffixes=list(READERS),
    )
