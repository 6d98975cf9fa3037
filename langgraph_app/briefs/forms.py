"""Turns what someone typed into a form into a brief, with each mistake under its field."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.fields import fields_from
from langgraph_app.catalog.catalog import Catalog, check_tier, find
from langgraph_app.core.errors import BadInput, BadSettings
from langgraph_app.core.types import Value
from langgraph_app.research.files import STORED, is_url

ValueT = TypeVar("ValueT", bound=Value)
_PLAIN_WORDS = {
    "missing": "Fill this in.",
    "int_parsing": "Give a whole number.",
    "greater_than_equal": "Give {ge:,} or more.",
    "less_than_equal": "Give {le:,} or fewer.",
    "too_long": "Give no more than {max_length:,}.",
    "string_too_short": "Write at least {min_length:,} characters.",
    "string_too_long": "Keep it to {max_length:,} characters.",
}
_PATTERNS = {
    "description": "Describe the business in a few sentences.",
    "language": "Give a language, such as English or pt-BR.",
    "domains": "Give only the name of each host, such as images.example.com.",
}
LINES = ("disclosures", "key_messages", "outline", "keep_out")
"""The fields that are typed as one entry a line."""
_NOT_AN_ADDRESS = "Begin each address with https://, and add a file under Files."


@dataclass
class Form:
    values: dict[str, Any]
    """By the names of the request's fields, as typed."""
    errors: dict[str, str] = field(default_factory=dict, kw_only=True)

    def refuse(self, name: str, message: str) -> None:
        if message not in (earlier := self.errors.get(name, "")):
            self.errors[name] = f"{earlier} {message}".strip()

    @contextmanager
    def blaming(self, name: str, remedy: str | None = None) -> Iterator[None]:
        """Record a `BadInput` under this field. `remedy` replaces one that names CLI options."""
        try:
            yield
        except BadSettings:
            raise
        except BadInput as error:
            self.refuse(name, f"{error.cause} {error.remedy if remedy is None else remedy}")

    def validated(self, kind: type[ValueT], fields: Mapping[str, Any]) -> ValueT | None:
        try:
            return kind.model_validate(fields)
        except ValidationError as error:
            for item in error.errors():
                name = str(item["loc"][0])
                words = {**_PLAIN_WORDS, "string_pattern_mismatch": _PATTERNS.get(name, "")}
                plain = words.get(item["type"], "").format(**item.get("ctx", {}))
                if item["input"] == "":
                    plain = _PLAIN_WORDS["missing"]
                self.refuse(name, plain or f"{item['msg']}.")
            return None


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
        """A form filled from an earlier brief. Local paths are left out: only the CLI has them."""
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
        """Add an upload. It replaces an earlier file of its name, which may be out of date."""
        older = {each for each in self.kept if file_name(each) == file_name(source)}
        self.kept = [*(each for each in self.kept if each not in older), source]
        self.required = [source if each in older else each for each in self.required]

    def brief(self) -> Brief | None:
        """None, with errors recorded, if the values make no brief."""
        fields: dict[str, Any] = {}
        typed = {**self.values, **{name: self.values.get(name, "").splitlines() for name in LINES}}
        if typed.pop("translating", "") and not typed["language"].strip():
            self.refuse("language", "Say which language to translate it into.")
        if self.collection and not self.kept:
            self.refuse("collection", "Add the files that it should hold.")
        for name, value in typed.items():
            with self.blaming(name):
                fields |= fields_from({name: value})
        if not all(map(is_url, addresses := fields.get("sources", []))):
            self.refuse("sources", _NOT_AN_ADDRESS)
        named = [*self.kept, *addresses]
        fields["sources"] = [source for source in named if source not in self.required]
        fields["required_sources"] = [source for source in named if source in self.required]
        return self.validated(Brief, fields)

    def check(self, brief: Brief, catalog: Catalog) -> None:
        """Record what the catalog would refuse, each under its field."""
        named: dict[str, Mapping[str, Any]] = {
            "template": catalog.templates,
            "style": catalog.styles,
            "vertical": catalog.verticals,
            "platform": catalog.platforms,
        }
        for kind, entries in named.items():
            if wanted := getattr(brief, kind):
                with self.blaming(kind):
                    find(kind, entries, wanted)
        if self.errors.keys() & named.keys():
            return
        name, template = find("template", catalog.templates, brief.template)
        with self.blaming("words", "Ask for fewer, or choose another platform."):
            catalog.rules_for(brief)
        with self.blaming("tier", f"Choose {' or '.join(template.tiers)}."):
            check_tier(brief, name, template)
        if missing := [key for key in template.inputs if not brief.inputs.get(key)]:
            self.refuse("inputs", f"Fill in the {' and the '.join(missing).replace('_', ' ')}.")
        given = brief.sources or brief.required_sources or brief.collections or brief.search
        if template.research == "required" and not given and "files" not in self.errors:
            self.refuse(
                "files", "This template needs sources. Add a file, an address or a collection."
            )


def file_name(source: str) -> str:
    return source.rstrip("/").rpartition("/")[2]
