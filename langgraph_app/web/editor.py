"""The editor: one page on which a person changes any text by hand."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping

from fastapi import APIRouter, Response

from langgraph_app.api.errors import status_of
from langgraph_app.article.markdown import heading, inline_markdown
from langgraph_app.checks.manuscript import LISTING, body_of, with_front_matter
from langgraph_app.core.errors import BadInput, Conflict, CopydeskError
from langgraph_app.pages import forms as page_forms
from langgraph_app.pages import service as pages
from langgraph_app.service import forms, runs, versions
from langgraph_app.service.access import Forbidden
from langgraph_app.service.runs import Run
from langgraph_app.service.versions import CurrentText
from langgraph_app.web.auth import RequestContext, TheContext
from langgraph_app.web.proof import key_of
from langgraph_app.web.rendering import redirect, render

router = APIRouter(prefix="/runs/{run_id}/edit")

_PREFIX = "edit."
"""A field is `edit.HASH.NAME`. The hash is that of the text that it was typed over."""


@router.get("")
async def editor(ctx: TheContext, run_id: str, at: str = "") -> Response:
    run = await runs.get(ctx.service, ctx.caller, run_id)
    if not (run.review or run.status == "published"):
        return redirect(ctx.request, f"/runs/{run_id}")
    return await _editor(ctx, run_id, at=at)


@router.post("/unsent", status_code=204)
async def keep_edit(ctx: TheContext, run_id: str) -> None:
    work = await forms.unsent_edits(ctx.service, ctx.caller, run_id)
    await forms.keep_unsent(work, ctx.fields(_PREFIX))


@router.post("")
async def save(ctx: TheContext, run_id: str) -> Response:
    service, caller, base = ctx.service, ctx.caller, ctx.text("text_sha256")
    work, fields = (
        await forms.unsent_edits(service, caller, run_id),
        ctx.fields(f"{_PREFIX}{base}."),
    )
    await forms.keep_unsent(work, fields)
    typed = _by_text(fields)[base]
    try:
        run = await _send(ctx, run_id, base, typed)
    except (BadInput, Conflict, Forbidden) as error:
        if error.kind == "unchanged":
            await work.write(dict.fromkeys(fields, ""))
        now = await runs.get(service, caller, run_id)
        if now.review or now.status == "published":
            return await _editor(ctx, run_id, error, {base: typed})
        return redirect(ctx.request, f"/runs/{run_id}", done="overtaken")
    await work.write(dict.fromkeys(fields, ""))
    return redirect(ctx.request, f"/runs/{run.run_id}", done="edit")


@router.post("/discard")
async def discard(ctx: TheContext, run_id: str, text: str = "") -> Response:
    work = await forms.unsent_edits(ctx.service, ctx.caller, run_id)
    await work.write({name: "" for name in await work.read() if name.startswith(_PREFIX + text)})
    return redirect(ctx.request, f"/runs/{run_id}", done="discarded")


async def _send(ctx: RequestContext, run_id: str, base: str, typed: Mapping[str, str]) -> Run:
    service, caller, older = ctx.service, ctx.caller, bool(ctx.text("from_older"))
    once = runs.id_for_key(caller, f"{ctx.text('nonce')} {run_id} {typed}")
    if (await runs.get(service, caller, run_id)).pipeline == "page":
        landing = await pages.page_of(service, caller, run_id)
        photos = {one.id: await ctx.files(f"photo.{one.id}") for one in landing.sections}
        changed = await asyncio.to_thread(page_forms.edit_of, landing, typed, photos)
        return await pages.edit(
            service, caller, run_id, changed, from_older=older, new_id=once, for_workers=True
        )
    listing = {name: typed[name] for name in LISTING if name in typed}
    return await versions.edit(
        service,
        caller,
        run_id,
        with_front_matter(typed.get("body", ""), **listing),
        text_sha256=base,
        from_older=older,
        new_id=once,
        for_workers=True,
    )


def _by_text(fields: Mapping[str, str]) -> defaultdict[str, dict[str, str]]:
    edits = defaultdict[str, dict[str, str]](dict)
    for name, text in fields.items():
        base, _, field = name.removeprefix(_PREFIX).partition(".")
        edits[base][field] = text
    return edits


async def _editor(
    ctx: RequestContext,
    run_id: str,
    error: CopydeskError | None = None,
    sent: Mapping[str, dict[str, str]] | None = None,
    at: str = "",
) -> Response:
    service, caller = ctx.service, ctx.caller
    run, own = await runs.get(service, caller, run_id), dict[str, object]()
    if run.pipeline == "page":
        landing = await pages.page_of(service, caller, run_id)
        base, shown = landing.digest(), page_forms.texts_of(landing)
        own = {"landing": landing, "row_fields": page_forms.ROW_FIELDS, "ctx": ctx}
    else:
        now = await versions.current_text(service, caller, run_id)
        listing = now.seo.model_dump(include={*LISTING}) if now.seo else {}
        base, shown = now.text_sha256, {"body": body_of(now.article), **listing}
        own = {"now": now, "wanted": _words_at(now, at)}
    # What was sent has the fields that were emptied, too.
    edits = {
        **_by_text(await (await forms.unsent_edits(service, caller, run_id)).read()),
        **(sent or {}),
    }
    typed = edits.pop(base, {})
    return await render(
        ctx.request,
        f"edit_{run.pipeline}",
        status_of(error) if error else 200,
        run=run,
        base=base,
        values=shown | typed,
        resumed=bool(typed),
        overtaken=edits,
        later=None if run.review else await versions.later_version(service, caller, run),
        error=error,
        **own,
    )


def _words_at(now: CurrentText, key: str) -> str:
    """What to put the cursor at, for a statement's or a section's key."""
    document = now.article.document
    for place, _, sentence in document.walk():
        if key == str(place.section) and (name := document.sections[place.section].heading):
            return heading(2, name)
        if key in (key_of(place), str(place.section)):
            return inline_markdown(sentence)
    return ""
