"""The desk's forms: starting a run from one, filling one from a run, and keeping unsent input."""

import asyncio
from collections.abc import Mapping, Sequence
from typing import Literal

from langgraph_app.article.brief import Brief
from langgraph_app.article.markdown import render_body
from langgraph_app.briefs.forms import BriefForm
from langgraph_app.checks.seo import slugify
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import Value
from langgraph_app.delivery.exports.published import checked_article
from langgraph_app.research.files import is_url
from langgraph_app.service import collections, results, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import Service
from langgraph_app.storage.reviews import Unsent as Unsent
from langgraph_app.storage.runs import Run

Reuse = Literal["sources", "social-post", "newsletter", "translation"]
_TRANSLATE = "Translate the source faithfully. Keep its sections and facts, and add nothing."
_MAX_CHARACTERS = 4_000_000


async def start(service: Service, caller: Caller, request: Value, nonce: str) -> Run:
    """The same form sent twice starts one run."""
    run_id = runs.id_for_key(caller, f"{nonce} {request.digest()}")
    return await runs.create(service, caller, request, run_id=run_id, for_workers=True)


async def submit(
    service: Service,
    caller: Caller,
    form: BriefForm,
    files: Sequence[tuple[str, bytes]],
    nonce: str,
) -> Run | None:
    """Start a run from the form, or record its errors and return None."""
    caller.require("writer")
    for name, data in files:
        with form.blaming("files"):
            form.add(await collections.upload(service, caller, name, data))
    if brief := form.brief():
        await asyncio.to_thread(lambda: form.check(brief, service.catalog))
    if brief and form.collection and not form.errors:
        with form.blaming("collection"):
            await collections.add_uploads(service, caller, form.collection, form.kept)
    if brief and not form.errors:
        with form.blaming("sources"):
            return await start(service, caller, brief, nonce)
    return None


async def reusing(service: Service, caller: Caller, run_id: str, how: Reuse) -> BriefForm:
    """A new brief on a run's sources, or with its published text as the one source."""
    brief, _ = await runs.inputs(service, caller, run_id)
    if not isinstance(brief, Brief):
        raise BadInput("A landing page has no sources to write from.")
    kept = {"tier", "language", "style", "vertical", "keep_out", "disclosures"}
    if how == "sources":
        stored = await results.stored_sources(service, caller, run_id)
        own = [source for source in stored if source.scope == "private" and not source.url]
        files = await collections.link_uploads(service, caller, own)
        kept |= {"template", "audience", "collections", "search", "allow_domains", "deny_domains"}
        addresses = filter(is_url, (*brief.required_sources, *brief.sources))
        fields = {**brief.model_dump(include=kept), "sources": (*files, *addresses)}
        form = BriefForm.of(Brief(topic=brief.topic, **fields))
        form.values["topic"] = ""
        return form
    published = checked_article(await results.publication(service, caller, run_id))
    bare = {"references": (), "disclosures": (), "contents": False}
    text = render_body(published.article.model_copy(update=bare)).encode()
    source = await collections.upload(service, caller, f"{slugify(published.title)}.md", text)
    form = BriefForm.of(
        Brief(topic=published.title, sources=(source,), **brief.model_dump(include=kept))
    )
    if how == "translation":
        form.values |= brief.model_dump(include={"template", "inputs", "audience"})
        form.values |= {"details": _TRANSLATE, "words": published.record.words, "language": ""}
        form.values["translating"] = "yes"
    else:
        form.values["template"] = how
    return form


def unsent(service: Service, caller: Caller, form: str, run_id: str | None = None) -> Unsent:
    caller.require("writer")
    return Unsent(service.database, caller.workspace, caller.name, form, run_id)


async def unsent_notes(service: Service, caller: Caller, run_id: str) -> Unsent:
    """Notes are kept for the whole article, across review rounds and versions."""
    return unsent(service, caller, "notes", (await runs.get(service, caller, run_id)).root_id)


async def unsent_edits(service: Service, caller: Caller, run_id: str) -> Unsent:
    return unsent(service, caller, "edit", (await runs.get(service, caller, run_id)).run_id)


async def keep_unsent(work: Unsent, fields: Mapping[str, str]) -> None:
    kept = {**await work.read(), **fields}
    if sum(len(name) + len(text) for name, text in kept.items() if text) > _MAX_CHARACTERS:
        raise BadInput(
            f"There are over {_MAX_CHARACTERS:,} characters of unsent work here.",
            remedy="Send or discard some of it.",
            kind="too_large",
        )
    await work.write(fields)
