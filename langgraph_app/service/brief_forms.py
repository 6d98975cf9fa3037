"""Starts an article from a form."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from langgraph_app.article.brief import Brief
from langgraph_app.article.markdown import render_body
from langgraph_app.briefs.fields import fields_from
from langgraph_app.catalog import resolving
from langgraph_app.catalog.catalog import Catalog, find
from langgraph_app.checks.seo import slugify
from langgraph_app.core.errors import BadInput
from langgraph_app.delivery.exports.edition import edition_of
from langgraph_app.research.files import STORED, is_url
from langgraph_app.service import indexing, overview, results, sources
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.service.forms import Form, start
from langgraph_app.storage.runs import Run

LINES = ("disclosures", "key_messages", "outline", "keep_out")
"""The fields that are typed as one entry a line."""
Reuse = Literal["sources", "social-post", "newsletter", "translation"]
_NOT_AN_ADDRESS = "Begin each address with https://, and add a file under Files."
_TRANSLATE = "Translate the source faithfully. Keep its sections and facts, and add nothing."


@dataclass
class BriefForm(Form):
    """Its `sources` are web addresses."""

    kept: list[str] = field(default_factory=list)
    """Files already uploaded, so that a mistake elsewhere does not lose them."""
    required: list[str] = field(default_factory=list)
    """Those of them, and of the addresses, that the article must cite."""
    collection: str = ""
    """A name to save the files under."""

    @classmethod
    def of(cls, brief: Brief) -> "BriefForm":
        """Filled from an earlier brief, without the paths that only a command may name."""
        named = list(dict.fromkeys((*brief.required_sources, *brief.sources)))
        values = brief.model_dump(mode="json", exclude_none=True, exclude={"required_sources"})
        values["sources"] = "\n".join(filter(is_url, named))
        values["keywords"] = ", ".join(brief.keywords)
        values |= {name: "\n".join(values[name]) for name in LINES}
        form = cls(values, [s for s in named if s.startswith(STORED)])
        form.required = [s for s in brief.required_sources if is_url(s) or s in form.kept]
        if len(form.kept) + len(values["sources"].split()) < len(named):
            form.errors["files"] = "That run read files on the server. Add them here again."
        return form

    def add(self, source: str) -> None:
        """It takes the place of an earlier file of its name, whose figures may be out of date."""
        older = {each for each in self.kept if file_name(each) == file_name(source)}
        self.kept = [*(each for each in self.kept if each not in older), source]
        self.required = [source if each in older else each for each in self.required]


def file_name(source: str) -> str:
    return source.rstrip("/").rpartition("/")[2]


async def reusing(service: Service, caller: Caller, run_id: str, how: Reuse) -> BriefForm:
    """A new brief on a run's sources, or with its published text as the one source."""
    brief, _ = await overview.asked(service, caller, run_id)
    if not isinstance(brief, Brief):
        raise BadInput("A landing page has no sources to write from.")
    kept = {"tier", "language", "style", "vertical", "keep_out", "disclosures"}
    if how == "sources":
        files = await sources.as_uploads(service, caller, run_id)
        kept |= {"template", "audience", "collections", "search", "allow_domains", "deny_domains"}
        addresses = filter(is_url, (*brief.required_sources, *brief.sources))
        fields = {**brief.model_dump(include=kept), "sources": (*files, *addresses)}
        form = BriefForm.of(Brief(topic=brief.topic, **fields))
        form.values["topic"] = ""
        return form
    edition = edition_of(await results.publication(service, caller, run_id))
    bare = {"references": (), "disclosures": (), "contents": False}
    text = render_body(edition.article.model_copy(update=bare)).encode()
    name, research = f"{slugify(edition.title)}.md", service.settings.research
    source = await indexing.upload(
        service.database, name, text, research, workspace=caller.workspace
    )
    form = BriefForm.of(
        Brief(topic=edition.title, sources=(source,), **brief.model_dump(include=kept))
    )
    if how == "translation":
        form.values |= brief.model_dump(include={"template", "inputs", "audience"})
        form.values |= {"details": _TRANSLATE, "words": edition.record.words, "language": ""}
        form.values["translating"] = "yes"
    else:
        form.values["template"] = how
    return form


async def submit(
    service: Service,
    caller: Caller,
    form: BriefForm,
    files: Sequence[tuple[str, bytes]],
    nonce: str,
) -> Run | None:
    """None if the form now has errors."""
    caller.require("writer")
    for name, data in files:
        with form.blaming("files"):
            source = await indexing.upload(
                service.database, name, data, service.settings.research, workspace=caller.workspace
            )
            form.add(source)
    if brief := _brief(form):
        await asyncio.to_thread(lambda: _check(form, brief, service.toolkit.catalog))
    if brief and form.collection and not form.errors:
        with form.blaming("collection"):
            await indexing.collect(
                service.database, form.collection, form.kept, workspace=caller.workspace
            )
    if brief and not form.errors:
        with form.blaming("sources"):
            return await start(service, caller, brief, nonce)
    return None


def _brief(form: BriefForm) -> Brief | None:
    fields: dict[str, Any] = {}
    typed = _listed(form.values)
    if typed.pop("translating", "") and not typed["language"].strip():
        form.refuse("language", "Say which language to translate it into.")
    if form.collection and not form.kept:
        form.refuse("collection", "Add the files that it should hold.")
    for name, value in typed.items():
        with form.blaming(name):
            fields |= fields_from({name: value})
    if not all(map(is_url, addresses := fields.get("sources", []))):
        form.refuse("sources", _NOT_AN_ADDRESS)
    named = [*form.kept, *addresses]
    fields["sources"] = [source for source in named if source not in form.required]
    fields["required_sources"] = [source for source in named if source in form.required]
    return form.validated(Brief, fields)


def _listed(values: Mapping[str, Any]) -> dict[str, Any]:
    return {**values, **{name: values.get(name, "").splitlines() for name in LINES}}


def _check(form: BriefForm, brief: Brief, catalog: Catalog) -> None:
    named: dict[str, Mapping[str, Any]] = {
        "template": catalog.templates,
        "style": catalog.styles,
        "vertical": catalog.verticals,
        "platform": catalog.platforms,
    }
    for kind, entries in named.items():
        if wanted := getattr(brief, kind):
            with form.blaming(kind):
                find(kind, entries, wanted)
    if form.errors.keys() & named.keys():
        return
    name, template = find("template", catalog.templates, brief.template)
    with form.blaming("words", "Ask for fewer, or choose another platform."):
        catalog.rules_for(brief)
    with form.blaming("tier", f"Choose {' or '.join(template.tiers)}."):
        resolving.check_tier(brief, name, template)
    if missing := [key for key in template.inputs if not brief.inputs.get(key)]:
        form.refuse("inputs", f"Fill in the {' and the '.join(missing).replace('_', ' ')}.")
    given = brief.sources or brief.required_sources or brief.collections or brief.search
    if template.research == "required" and not given and "files" not in form.errors:
        form.refuse("files", "This template needs sources. Add a file, an address or a collection.")
