"""Starts an article from a form."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from langgraph_app.catalog import resolving
from langgraph_app.catalog.catalog import Catalog, find
from langgraph_app.core.brief import Brief
from langgraph_app.research.files import STORED, is_url
from langgraph_app.service import indexing
from langgraph_app.service.access import Caller
from langgraph_app.service.brief_fields import fields_from
from langgraph_app.service.context import Service
from langgraph_app.service.forms import Form, start
from langgraph_app.storage.runs import Run

_NOT_AN_ADDRESS = "Begin each address with https://, and add a file under Files."


@dataclass
class BriefForm(Form):
    """Its `sources` are web addresses."""

    kept: list[str] = field(default_factory=list)
    """Files already uploaded, so that a mistake elsewhere does not lose them."""
    required: list[str] = field(default_factory=list)
    """Those of them, and of the addresses, that the article must cite."""

    @classmethod
    def of(cls, brief: Brief) -> "BriefForm":
        """Filled from an earlier brief, without the paths that only a command may name."""
        sources = list(dict.fromkeys((*brief.required_sources, *brief.sources)))
        values = brief.model_dump(mode="json", exclude_none=True, exclude={"required_sources"})
        values["sources"] = "\n".join(filter(is_url, sources))
        values["keywords"] = ", ".join(brief.keywords)
        values["disclosures"] = "\n".join(brief.disclosures)
        form = cls(values, [s for s in sources if s.startswith(STORED)])
        form.required = [s for s in brief.required_sources if is_url(s) or s in form.kept]
        if len(form.kept) + len(values["sources"].split()) < len(sources):
            form.errors["files"] = "That run read files on the server. Add them here again."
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
            form.kept = list(dict.fromkeys((*form.kept, source)))
    if brief := _brief(form):
        await asyncio.to_thread(lambda: _check(form, brief, service.toolkit.catalog))
    if brief and not form.errors:
        with form.blaming("sources"):
            return await start(service, caller, brief, nonce)
    return None


def _brief(form: BriefForm) -> Brief | None:
    fields: dict[str, Any] = {}
    for name, value in _listed(form.values).items():
        with form.blaming(name):
            fields |= fields_from({name: value})
    if not all(map(is_url, addresses := fields.get("sources", []))):
        form.refuse("sources", _NOT_AN_ADDRESS)
    sources = [*form.kept, *addresses]
    fields["sources"] = [source for source in sources if source not in form.required]
    fields["required_sources"] = [source for source in sources if source in form.required]
    return form.validated(Brief, fields)


def _listed(values: Mapping[str, Any]) -> dict[str, Any]:
    return {**values, "disclosures": values.get("disclosures", "").splitlines()}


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
    with form.blaming("inputs", "Fill that in, or add a source that says so."):
        resolving.check_inputs(brief, name, template)
