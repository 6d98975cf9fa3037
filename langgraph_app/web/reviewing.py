"""The review page, and the decision that it sends."""

from fastapi import APIRouter, Response

from langgraph_app.api.errors import status_of
from langgraph_app.article.evidence import Research
from langgraph_app.article.lineage import coverage_of
from langgraph_app.article.review import ReviewRequest
from langgraph_app.core.errors import BadInput, Conflict, CopydeskError
from langgraph_app.service import forms, results, reviews, runs
from langgraph_app.service.reviews import Review
from langgraph_app.service.runs import Run
from langgraph_app.web.changes import changes_between
from langgraph_app.web.guarding import TheVisit, Visit
from langgraph_app.web.notes import PREFIXES, Notes
from langgraph_app.web.proof import Evidence, Proof
from langgraph_app.web.published import revision_changes, uploaded
from langgraph_app.web.rendering import go_to, page

router = APIRouter(prefix="/runs/{run_id}")


@router.post("/unsent", status_code=204)
async def keep_notes(visit: TheVisit, run_id: str) -> None:
    work = await forms.unsent_notes(visit.service, visit.caller, run_id)
    await forms.keep_unsent(work, visit.fields(*PREFIXES))


@router.post("/review")
async def decide(visit: TheVisit, run_id: str) -> Response:
    visit.caller.require("reviewer")
    shown = await reviews.get(visit.service, visit.caller, run_id, visit.number("review") or 0)
    work, typed = (
        await forms.unsent_notes(visit.service, visit.caller, run_id),
        visit.fields(*PREFIXES),
    )
    await forms.keep_unsent(work, typed)
    action = visit.text("action")
    try:
        await _send(visit, run_id, shown, Notes(shown.request.article, shown.request.seo, typed))
    except Conflict:
        return await _too_late(visit, run_id, shown.number)
    except BadInput as error:
        run = await runs.get(visit.service, visit.caller, run_id)
        return await review_page(visit, run, shown.number, error)
    await work.write(
        {name: "" for name in typed if action == "reject" or not name.startswith("note")}
    )
    return go_to(visit.request, f"/runs/{run_id}", done=action)


async def review_page(
    visit: Visit, run: Run, number: int, error: CopydeskError | None = None
) -> Response:
    service, caller = visit.service, visit.caller
    review = await reviews.get(service, caller, run.run_id, number)
    request = review.request
    brief, revision = await runs.inputs(service, caller, run.run_id)
    if last := await reviews.round_before(service, caller, run.run_id, review):
        before = last.request
        changes = changes_between(before.article, request.article, before.seo, request.seo)
    else:
        changes = await revision_changes(visit, revision, request.article, request.seo)
    changed = {key for change in changes for key in change.keys}
    typed = await (await forms.unsent_notes(service, caller, run.run_id)).read()
    return page(
        visit.request,
        "review",
        status_of(error) if error else 200,
        run=run,
        number=number,
        request=request,
        brief=brief,
        revision=revision,
        proof=Proof(request.article, request.seo, _evidence(request), changed),
        last=last,
        changes=changes,
        notes=Notes(request.article, request.seo, typed),
        editing=bool(await (await forms.unsent_edits(service, caller, run.run_id)).read()),
        originals=await results.openable_sources(service, caller, run.run_id),
        visit=visit,
        error=error,
    )


def _evidence(request: ReviewRequest) -> Evidence:
    research, report = request.research or Research(), request.report
    coverage = coverage_of(research, request.article.document)
    return Evidence(report.claims, report.findings, research.passages, research.sources, coverage)


async def _send(visit: Visit, run_id: str, shown: Review, notes: Notes) -> None:
    action, vouch, withdraw = visit.text("action"), notes.ticked("vouch"), notes.ticked("withdraw")
    if shown.decision:
        raise Conflict("This review has been decided.")
    # `Decision` refuses the same, but in words meant for a programmer.
    if action == "reject" and not notes.count:
        raise BadInput("Say what the writer should change.")
    if action == "edit" and not (vouch or withdraw):
        raise BadInput("Nothing has changed.", remedy="Edit the text, or vouch for a sentence.")
    if action == "approve" and withdraw:
        raise BadInput("You are withdrawing a vouch.", remedy="Choose “Check again” first.")
    told = {}
    if action == "reject":
        told = {
            "notes": notes.whole,
            "comments": notes.comments(),
            "sources": await uploaded(visit),
        }
    decision = reviews.decision_of(
        visit.caller,
        action=action,
        text_sha256=visit.text("text_sha256"),
        vouch=vouch,
        withdraw=withdraw,
        **told,
    )
    await reviews.decide(
        visit.service, visit.caller, run_id, shown.number, decision, for_workers=True
    )


async def _too_late(visit: Visit, run_id: str, number: int) -> Response:
    run = await runs.get(visit.service, visit.caller, run_id)
    review = await reviews.get(visit.service, visit.caller, run_id, number)
    return page(visit.request, "late", 409, run=run, review=review)
