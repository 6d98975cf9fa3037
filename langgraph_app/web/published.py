"""A published run: its text and record, its exports, a revision, and its release."""

from typing import Literal

from fastapi import APIRouter, Response

from langgraph_app.api.errors import status_of
from langgraph_app.api.results import attachment
from langgraph_app.article.outputs import Article, Revision, Seo
from langgraph_app.core.errors import BadInput, Conflict, CopydeskError
from langgraph_app.delivery.release.payload import EditedAtTarget
from langgraph_app.pages import service as pages
from langgraph_app.service import collections, forms, releasing, results, runs, versions
from langgraph_app.web.changes import Change, changes_between, line_changes
from langgraph_app.web.guarding import TheVisit, Visit
from langgraph_app.web.notes import PREFIXES, WHOLE, Notes
from langgraph_app.web.proof import Evidence, Proof
from langgraph_app.web.rendering import go_to, page
from langgraph_app.web.route import steps_of

router = APIRouter(prefix="/runs/{run_id}")


async def published_page(
    visit: Visit, run_id: str, error: CopydeskError | None = None, asked: str = ""
) -> Response:
    """`asked` names the form that met `error`."""
    service, caller = visit.service, visit.caller
    run = await runs.details(service, caller, run_id)
    record = (await results.publication(service, caller, run_id)).record
    typed = await (await forms.unsent_notes(service, caller, run_id)).read()
    proof, notes, changes, headings = None, None, [], []
    if record.article:
        changes = await revision_changes(visit, record.revision, record.article, record.seo)
        evidence = Evidence(
            record.claims, record.notes, record.passages, record.sources, record.coverage
        )
        changed = {key for change in changes for key in change.keys}
        proof = Proof(record.article, record.seo, evidence, changed)
        notes = Notes(record.article, record.seo, typed)
    else:
        landing = await pages.page_of(service, caller, run_id)
        headings = [section.heading or section.kind for section in landing.sections]
    return page(
        visit.request,
        "published",
        status_of(error) if error else 200,
        run=run,
        record=record,
        proof=proof,
        changes=changes,
        headings=headings,
        notes=notes,
        instruction=typed.get(WHOLE, ""),
        editing=bool(await (await forms.unsent_edits(service, caller, run_id)).read()),
        versions=await versions.history(service, caller, run_id),
        later=await versions.later_version(service, caller, run),
        held=await releasing.held(service, caller, run_id),
        targets=releasing.targets(service, caller),
        originals=await results.openable_sources(service, caller, run_id),
        visit=visit,
        error=error,
        asked=asked,
        edited_there=line_changes("Changed there", error.sent, error.found)
        if isinstance(error, EditedAtTarget)
        else [],
    )


async def uploaded(visit: Visit) -> list[str]:
    """The sources that came with some notes."""
    return [
        await collections.upload(visit.service, visit.caller, name, data)
        for name, data in await visit.files("files")
    ]


async def revision_changes(
    visit: Visit, revision: Revision | None, article: Article, seo: Seo | None
) -> list[Change]:
    if revision is None:
        return []
    parent = (await results.publication(visit.service, visit.caller, revision.parent_run)).record
    return changes_between(parent.article, article, parent.seo, seo) if parent.article else []


@router.get("/record")
async def record_page(visit: TheVisit, run_id: str) -> Response:
    record = (await results.publication(visit.service, visit.caller, run_id)).record
    run = await runs.get(visit.service, visit.caller, run_id)
    return page(visit.request, "record", run=run, record=record, steps=steps_of(run))


@router.get("/assurance.json")
async def record_file(visit: TheVisit, run_id: str) -> Response:
    return attachment(await results.record_file(visit.service, visit.caller, run_id))


@router.get("/sources/{source_id}")
async def original(visit: TheVisit, run_id: str, source_id: str) -> Response:
    file = await results.source_file(visit.service, visit.caller, run_id, source_id)
    response = attachment(file, inline=file.media_type in (results.PDF, results.TEXT))
    if file.media_type == results.PDF:
        # A browser's own PDF viewer does not start in a sandbox.
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    return response


@router.get("/export")
async def export(
    visit: TheVisit,
    run_id: str,
    format: Literal["md", "html", "docx", "pdf", "zip"],
    quotes: bool = False,
    record: bool = False,
) -> Response:
    service, caller = visit.service, visit.caller
    if format == "md" and await results.has_figures(service, caller, run_id):
        format = "zip"
    return attachment(
        await results.export(service, caller, run_id, format, quotes=quotes, record=record)
    )


@router.post("/revise")
async def revise(visit: TheVisit, run_id: str) -> Response:
    service, caller = visit.service, visit.caller
    work, typed = await forms.unsent_notes(service, caller, run_id), visit.fields(*PREFIXES)
    await forms.keep_unsent(work, typed)
    record, section = (
        (await results.publication(service, caller, run_id)).record,
        visit.number("section"),
    )
    try:
        comments = Notes(record.article, record.seo, typed).comments() if record.article else []
        added = await uploaded(visit)
        run = await versions.revise(
            service,
            caller,
            run_id,
            section or None,
            typed.get(WHOLE, ""),
            comments=comments,
            sources=added,
            from_older=bool(visit.text("from_older")),
            run_id=runs.id_for_key(
                caller, f"{visit.text('nonce')} {run_id} {section} {typed} {added}"
            ),
            for_workers=True,
        )
    except (BadInput, Conflict) as error:
        return await published_page(visit, run_id, error, "revise")
    await work.write(dict.fromkeys(typed, ""))
    return go_to(visit.request, f"/runs/{run.run_id}")


@router.post("/release")
async def release(visit: TheVisit, run_id: str) -> Response:
    try:
        outcome = await releasing.release(
            visit.service,
            visit.caller,
            run_id,
            visit.text("to"),
            live=bool(visit.text("live")),
            again=bool(visit.text("again")),
            overwrite=bool(visit.text("overwrite")),
        )
    except CopydeskError as error:
        return await published_page(visit, run_id, error, "release")
    return go_to(visit.request, f"/runs/{run_id}", done="sent" if outcome.sent else "sent_before")
