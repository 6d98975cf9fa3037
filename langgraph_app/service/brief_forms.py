"""Starts a run from a form, and says which field each mistake belongs to."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from langgraph_app.catalog import resolving
from langgraph_app.catalog.catalog import Catalog, find
from langgraph_app.core.brief import Brief
from langgraph_app.core.errors import BadInput, BadSettings
from langgraph_app.core.types import Value
from langgraph_app.research.files import STORED, is_url
from langgraph_app.service import indexing, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.brief_fields import fields_from
from langgraph_app.service.context import Service
from langgraph_app.storage.runs import Run

_NOT_AN_ADDRESS = "Begin each address with https://, and add a file under Files."
_PLAIN_WORDS = {
    "missing": "Fill this in.",
    "int_parsing": "Give a whole number.",
    "greater_than_equal": "Give {ge:,} or more.",
    "less_than_equal": "Give {le:,} or fewer.",
    "string_too_short": "Write at least {min_length:,} characters.",
    "string_too_long": "Keep it to {max_length:,} characters.",
    "string_pattern_mismatch": "Give a language, such as English or pt-BR.",
}


@dataclass
class BriefForm:
    values: dict[str, Any]
    """By the names of a brief's fields, as typed. `sources` holds web addresses."""
    kept: list[str] = field(default_factory=list)
    """Files already uploaded, so that a mistake elsewhere does not lose them."""
    required: list[str] = field(default_factory=list)
    """Those of them, and of the addresses, that the article must cite."""
    errors: dict[str, str] = field(default_factory=dict)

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

    def refuse(self, name: str, message: str) -> None:
        self.errors[name] = f"{self.errors.get(name, '')} {message}".strip()

    def refuse_each(self, error: ValidationError) -> None:
        for item in error.errors():
            plain = _PLAIN_WORDS.get(item["type"], "").format(**item.get("ctx", {}))
            self.refuse(str(item["loc"][0]), plain or f"{item['msg']}.")

    @contextmanager
    def blaming(self, name: str, remedy: str | None = None) -> Iterator[None]:
        """`remedy` replaces one that speaks of the command line."""
        try:
            yield
        except BadSettings:
            raise
        except BadInput as error:
            self.refuse(name, f"{error.cause} {error.remedy if remedy is None else remedy}")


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


async def start(service: Service, caller: Caller, request: Value, nonce: str) -> Run:
    """The same form sent twice starts one run."""
    run_id = runs.id_for_key(caller, f"{nonce} {request.digest()}")
    return await runs.create(service, caller, request, run_id=run_id, for_workers=True)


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
    try:
        return Brief.model_validate(fields)
    except ValidationError as error:
        form.refuse_each(error)
        return None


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
