"""Landing pages. The routes of runs follow, cancel, revise and export them."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from fastapi.responses import HTMLResponse

from langgraph_app.api.auth import ChosenId, Metadata, TheCaller, TheService
from langgraph_app.core.types import Value
from langgraph_app.pages import service as pages
from langgraph_app.pages.page import Page
from langgraph_app.pages.state import PageBrief, PageEdit, PageImage
from langgraph_app.service import runs
from langgraph_app.service.runs import Run

router = APIRouter(prefix="/pages", tags=["pages"])


class PageRequest(PageBrief):
    """A brief for one landing page."""

    metadata: Metadata = {}


class PageEditRequest(PageEdit):
    from_older: bool = False
    """Go on from this version though there is a later one, whose changes it will lack."""


class Rendering(Value):
    html: str


@router.post("", status_code=202)
async def create_page(
    service: TheService, caller: TheCaller, asked: PageRequest, run_id: ChosenId, response: Response
) -> Run:
    """Queue a landing page. Its files come from the run's export, in the format `zip`."""
    brief = PageBrief(**asked.model_dump(exclude={"metadata"}))
    run = await runs.create(
        service, caller, brief, run_id=run_id, metadata=asked.metadata, for_workers=True
    )
    response.headers["Location"] = f"/v1/runs/{run.run_id}"
    return run


@router.post("/images")
async def prepare_page_image(
    caller: TheCaller, file: UploadFile, alt: Annotated[str, Form(max_length=500)] = ""
) -> PageImage:
    """Shrink a picture and take off its metadata. Put the result in a page's `images`."""
    from langgraph_app.pages.files import prepare_image

    caller.require("writer")
    return await asyncio.to_thread(prepare_image, file.filename or "", await file.read(), alt)


@router.post("/render")
async def render_edited_page(caller: TheCaller, page: Page) -> Rendering:
    """Validate an edited `page.json`, and render its `index.html`. Nothing is stored."""
    from langgraph_app.pages.rendering import render_page

    caller.require("writer")
    return Rendering(html=await asyncio.to_thread(render_page, page))


@router.get("/{run_id}")
async def read_page(service: TheService, caller: TheCaller, run_id: str) -> Page:
    """What `page.json` holds."""
    return await pages.page_of(service, caller, run_id)


@router.post("/{run_id}/edits", status_code=202)
async def edit_page(
    service: TheService, caller: TheCaller, run_id: str, asked: PageEditRequest, new_id: ChosenId
) -> Run:
    """Queue a new version from an edited `page.json`. No model rewrites it."""
    changed = PageEdit(page=asked.page, images=asked.images)
    return await pages.edit(
        service,
        caller,
        run_id,
        changed,
        from_older=asked.from_older,
        new_id=new_id,
        for_workers=True,
    )


@router.get("/{run_id}/preview", response_class=HTMLResponse)
async def preview_page(service: TheService, caller: TheCaller, run_id: str) -> HTMLResponse:
    """The page as one sandboxed document, with its fonts and images inside."""
    html = await pages.preview(service, caller, run_id)
    return HTMLResponse(html, headers=pages.PREVIEW_HEADERS)
