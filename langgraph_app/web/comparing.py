"""Any two versions, side by side in one text."""

from fastapi import APIRouter, Response

from langgraph_app.core.errors import NotFound
from langgraph_app.pages import service as pages
from langgraph_app.service import versions
from langgraph_app.service.runs import Run
from langgraph_app.web.changes import Change, changes_between, page_changes
from langgraph_app.web.guarding import TheVisit, Visit
from langgraph_app.web.rendering import page

router = APIRouter(prefix="/runs/{run_id}")


@router.get("/compare")
async def compare(visit: TheVisit, run_id: str, old: int = 0, new: int = 0) -> Response:
    """By default, this version and the one that it was made from."""
    history = await versions.history(visit.service, visit.caller, run_id)
    own = next(version for version in history if version.run.run_id == run_id)
    readable = {version.run.version: version for version in history if version.has_text}
    old = old or own.made_from or own.run.version
    new = new or (own.run.version if own.made_from else max(readable, default=0))
    if not readable.keys() >= {old, new}:
        raise NotFound("There is no such version to compare.", remedy="Open the run again.")
    return page(
        visit.request,
        "compare",
        run=own.run,
        readable=readable,
        old=readable[old],
        new=readable[new],
        changes=await _between(visit, readable[old].run, readable[new].run),
    )


async def _between(visit: Visit, *both: Run) -> list[Change]:
    if both[0].pipeline == "page":
        return page_changes(
            *[await pages.page_of(visit.service, visit.caller, r.run_id) for r in both]
        )
    old, new = [
        await versions.current_text(visit.service, visit.caller, run.run_id) for run in both
    ]
    return changes_between(old.article, new.article, old.seo, new.seo)
