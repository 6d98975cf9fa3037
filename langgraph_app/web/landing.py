"""Starting a landing page, and its preview."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from langgraph_app.briefs.forms import Form
from langgraph_app.pages import forms as page_forms
from langgraph_app.pages import service as pages
from langgraph_app.pages.state import MAX_IMAGES, PageBrief
from langgraph_app.service import forms, runs
from langgraph_app.service.forms import Unsent
from langgraph_app.web.guarding import TheVisit, Visit
from langgraph_app.web.rendering import go_to, page

router = APIRouter()

_TYPED = ("description", "name", "language", "custom", "domains")


@router.get("/new-page")
async def new_page(visit: TheVisit, like: str = "") -> Response:
    brief = like and (await runs.inputs(visit.service, visit.caller, like))[0]
    if isinstance(brief, PageBrief):
        return _form(visit, page_forms.form_of(brief))
    typed = await _unsent(visit).read()
    return _form(visit, Form(typed), resumed=bool(typed))


@router.post("/new-page/unsent", status_code=204)
async def keep_brief(visit: TheVisit) -> None:
    await forms.keep_unsent(_unsent(visit), visit.fields(*_TYPED))


@router.post("/new-page/discard")
async def discard_brief(visit: TheVisit) -> Response:
    await _unsent(visit).clear()
    return go_to(visit.request, "/new-page")


@router.post("/new-page")
async def start_page(visit: TheVisit) -> Response:
    form, files = Form({name: visit.text(name) for name in _TYPED}), await visit.files("images")
    run = await page_forms.submit(visit.service, visit.caller, form, files, visit.text("nonce"))
    if run is None:
        return _form(visit, form, 422)
    await _unsent(visit).clear()
    return go_to(visit.request, f"/runs/{run.run_id}")


@router.get("/runs/{run_id}/preview")
async def preview(visit: TheVisit, run_id: str) -> Response:
    html = await pages.preview(visit.service, visit.caller, run_id)
    return HTMLResponse(html, headers=pages.PREVIEW_HEADERS)


def _unsent(visit: Visit) -> Unsent:
    return forms.unsent(visit.service, visit.caller, "page")


def _form(visit: Visit, form: Form, status: int = 200, resumed: bool = False) -> Response:
    most_mb = visit.service.settings.research.max_file_mb
    return page(
        visit.request,
        "new_page",
        status,
        form=form,
        resumed=resumed,
        most=MAX_IMAGES,
        most_mb=most_mb,
    )
