"""A published run: its page, downloads, revision, release, and comparing its versions."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Response

from langgraph_app.api.errors import status_of
from langgraph_app.api.runs import attachment
from langgraph_app.core.errors import BadInput, Conflict, CopydeskError, NotFound
from langgraph_app.delivery.release.payload import EditedAtTarget
from langgraph_app.pages import service as pages
from langgraph_app.service import forms, releasing, results, runs, versions
from langgraph_app.service.runs import Run
from langgraph_app.web.auth import RequestContext, TheContext
from langgraph_app.web.diff import Difference, changes_between, line_changes, page_changes
from langgraph_app.web.proof import Proof, ProofInputs
from langgraph_app.web.rendering import redirect, render
from langgraph_app.web.review import PREFIXES, WHOLE, Notes, revision_changes, store_uploads

router = APIRouter(prefix="/runs/{run_id}")


async def published_page(
    ctx: RequestContext, run_id: str, error: CopydeskError | None = None, failed_form: str = ""
) -> Response:
    """`failed_form` names the form whose sending raised `error`."""
    service, caller = ctx.service, ctx.caller
    run = await runs.details(service, caller, run_id)
    record = (await results.publication(service, caller, run_id)).record
    typed = await (await forms.unsent_notes(service, caller, run_id)).read()
    proof, notes, changes, headings = None, None, [], []
    if record.article:
        changes = await revision_changes(ctx, record.revision, record.article, record.seo)
        evidence = ProofInputs(
            record.claims, record.notes, record.passages, record.sources, record.coverage
        )
        changed = {key for change in changes for key in change.keys}
        proof = Proof(record.article, record.seo, evidence, changed)
        notes = Notes(record.article, record.seo, typed)
    else:
        landing = await pages.page_of(service, caller, run_id)
        headings = [section.heading or section.kind for section in landing.sections]
    return await render(
        ctx.request,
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
        ctx=ctx,
        error=error,
        failed_form=failed_form,
        edited_there=line_changes("Changed there", error.sent, error.found)
        if isinstance(error, EditedAtTarget)
        else [],
    )


@router.get("/assurance.json")
async def record_file(ctx: TheContext, run_id: str) -> Response:
    return attachment(await results.record_file(ctx.service, ctx.caller, run_id))


@router.get("/sources/{source_id}")
async def original(ctx: TheContext, run_id: str, source_id: str) -> Response:
    file = await results.source_file(ctx.service, ctx.caller, run_id, source_id)
    response = attachment(file, inline=file.media_type in (results.PDF, results.TEXT))
    if file.media_type == results.PDF:
        # A browser's own PDF viewer does not start in a sandbox.
        response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    return response


@router.get("/export")
async def export(
    ctx: TheContext,
    run_id: str,
    format: Literal["md", "html", "docx", "pdf", "zip"],
    quotes: bool = False,
    record: bool = False,
) -> Response:
    service, caller = ctx.service, ctx.caller
    if format == "md" and await results.has_figures(service, caller, run_id):
        format = "zip"
    return attachment(
        await results.export(service, caller, run_id, format, quotes=quotes, record=record)
    )


@router.post("/revise")
async def revise(ctx: TheContext, run_id: str) -> Response:
    service, caller = ctx.service, ctx.caller
    work, typed = await forms.unsent_notes(service, caller, run_id), ctx.fields(*PREFIXES)
    await forms.keep_unsent(work, typed)
    record, section = (
        (await results.publication(service, caller, run_id)).record,
        ctx.number("section"),
    )
    try:
        comments = Notes(record.article, record.seo, typed).comments() if record.article else []
        added = await store_uploads(ctx)
        run = await versions.revise(
            service,
            caller,
            run_id,
            section or None,
            typed.get(WHOLE, ""),
            comments=comments,
            sources=added,
            from_older=bool(ctx.text("from_older")),
            run_id=runs.id_for_key(
                caller, f"{ctx.text('nonce')} {run_id} {section} {typed} {added}"
            ),
            for_workers=True,
        )
    except (BadInput, Conflict) as error:
        return await published_page(ctx, run_id, error, "revise")
    await work.write(dict.fromkeys(typed, ""))
    return redirect(ctx.request, f"/runs/{run.run_id}")


@router.post("/release")
async def release(ctx: TheContext, run_id: str) -> Response:
    try:
        outcome = await releasing.release(
            ctx.service,
            ctx.caller,
            run_id,
            ctx.text("to"),
            live=bool(ctx.text("live")),
            again=bool(ctx.text("again")),
            overwrite=bool(ctx.text("overwrite")),
        )
    except CopydeskError as error:
        return await published_page(ctx, run_id, error, "release")
    return redirect(ctx.request, f"/runs/{run_id}", done="sent" if outcome.sent else "sent_before")


@router.get("/compare")
async def compare(ctx: TheContext, run_id: str, old: int = 0, new: int = 0) -> Response:
    """By default, this version and the one that it was made from."""
    history = await versions.history(ctx.service, ctx.caller, run_id)
    own = next(version for version in history if version.run.run_id == run_id)
    readable = {version.run.version: version for version in history if version.has_text}
    old = old or own.made_from or own.run.version
    new = new or (own.run.version if own.made_from else max(readable, default=0))
    if not readable.keys() >= {old, new}:
        raise NotFound("There is no such version to compare.", remedy="Open the run again.")
    return await render(
        ctx.request,
        "compare",
        run=own.run,
        readable=readable,
        old=readable[old],
        new=readable[new],
        changes=await _changes(ctx, readable[old].run, readable[new].run),
    )


async def _changes(ctx: RequestContext, *both: Run) -> list[Difference]:
    if both[0].pipeline == "page":
        return page_changes(*[await pages.page_of(ctx.service, ctx.caller, r.run_id) for r in both])
    old, new = [await versions.current_text(ctx.service, ctx.caller, run.run_id) for run in both]
    return await asyncio.to_thread(changes_between, old.article, new.article, old.seo, new.seo)
