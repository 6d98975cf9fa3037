"""Starting a landing page, and its preview."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from langgraph_app.core.page_state import MAX_IMAGES, PageBrief
from langgraph_app.service import glances, page_forms, pages
from langgraph_app.service.forms import Form
from langgraph_app.web.guarding import TheVisit, Visit
from langgraph_app.web.rendering import go_to, page

router = APIRouter()

_TYPED = ("description", "name", "language", "custom", "domains")


@router.get("/new-page")
async def new_page(visit: TheVisit, like: str = "") -> Response:
    brief = like and (await glances.asked(visit.service, visit.caller, like))[0]
    return _form(visit, page_forms.form_of(brief) if isinstance(brief, PageBrief) else Form({}))


@router.post("/new-page")
async def start_page(visit: TheVisit) -> Response:
    form, files = Form({name: visit.text(name) for name in _TYPED}), await visit.files("images")
    run = await page_forms.submit(visit.service, visit.caller, form, files, visit.text("nonce"))
    return go_to(visit.request, f"/runs/{run.run_id}") if run else _form(visit, form, 422)


@router.get("/runs/{run_id}/preview")
async def preview(visit: TheVisit, run_id: str) -> Response:
    html = await pages.preview(visit.service, visit.caller, run_id)
    return HTMLResponse(html, headers=pages.PREVIEW_HEADERS)


def _form(visit: Visit, form: Form, status: int = 200) -> Response:
    most_mb = visit.service.settings.research.max_file_mb
    return page(visit.request, "new_page", status, form=form, most=MAX_IMAGES, most_mb=most_mb)
