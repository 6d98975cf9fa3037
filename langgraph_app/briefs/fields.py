"""Turns keys and values, as people write them in a file or a sheet, into a brief's fields."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import date, datetime, time
from typing import Any

from langgraph_app.catalog.files import key_of
from langgraph_app.core.errors import BadInput

PATHS = ("sources", "required_sources")
_WORD_LISTS = ("keywords", "collections", "search", "allow_domains", "deny_domains")
LISTS = (*PATHS, *_WORD_LISTS, "disclosures", "key_messages", "outline", "keep_out")
_CHOICES = ("tier", "words", "language", "template", "style", "vertical", "platform")
_SYNONYMS = {
    "title": "topic",
    "subject": "topic",
    "length": "words",
    "word_count": "words",
    "wordcount": "words",
    "target_audience": "audience",
    "lang": "language",
    "notes": "details",
    "source": "sources",
    "required_source": "required_sources",
    "keyword": "keywords",
    "collection": "collections",
    "disclosure": "disclosures",
    "input": "inputs",
    "key_message": "key_messages",
}
_INPUT = re.compile(r"inputs?[\s_.:]+(.+)", re.IGNORECASE)
_BETWEEN_PATHS = re.compile(r";|(?:(?<=\.\w{2})|(?<=\.\w{3})|(?<=\.\w{4})),")
_WHOLE_NUMBER = re.compile(r"(\d{1,3}(?:[,.' \u00a0\u202f]\d{3})+|\d+)(?:[.,]00?)?(?: ?words)?")


def field_of(key: str) -> str:
    return _SYNONYMS.get(key_of(key), key_of(key))


def input_of(key: str) -> str | None:
    """`organization` for a key or column named `input.organization`."""
    return key_of(match[1]) if (match := _INPUT.fullmatch(key.strip())) else None


def fields_from(data: Mapping[str, Any]) -> dict[str, Any]:
    """What cannot be understood is passed on as it is, for `Brief` to refuse by name."""
    fields: dict[str, Any] = {}
    spelt: dict[str, str] = {}
    inputs = {}
    for key, raw in data.items():
        if (value := _as_text(raw)) is None or value == "":
            continue
        if name := input_of(key):
            inputs[name] = value
        elif spelt.setdefault(field := field_of(key), key) != key:
            raise BadInput(f"{spelt[field]} and {key} both set the {field}. Keep one.")
        else:
            fields[field] = _understood(field, value)
    if inputs and isinstance(fields.setdefault("inputs", {}), dict):
        fields["inputs"] |= inputs
    return fields


def _as_text(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return str(value).strip() if isinstance(value, str | int | float | date | time) else value


def _understood(field: str, value: Any) -> Any:
    if field in LISTS:
        items = _split(field, value) if isinstance(value, str) else value
        if not isinstance(items, list | tuple):
            return items
        return [text for item in items if (text := _as_text(item))]
    if field == "inputs":
        return _inputs(value)
    if field == "details" and isinstance(value, list) and all(isinstance(v, str) for v in value):
        return "\n".join(value)
    return _scalar(field, value) if isinstance(value, str) else value


def _split(field: str, text: str) -> list[str]:
    """A disclosure may hold any punctuation, and a path or address may hold a comma."""
    if field in PATHS:
        parts = re.split(r"\n|\||[;,]\s*(?=https?://)|;\s", text)
        return [
            p for part in parts for p in ([part] if "://" in part else _BETWEEN_PATHS.split(part))
        ]
    return re.split(r"[\n,;|]", text.strip("[]")) if field in _WORD_LISTS else _whole(field, text)


def _whole(field: str, text: str) -> list[str]:
    return [text] if field == "disclosures" else re.split(r"[\n|;]", text)


def _inputs(value: Any) -> Any:
    if isinstance(value, str):
        entries = re.split(r"\n+|;\s*(?=\w[\w ]*[=:])", value)
        pairs = [re.split(r"\s*[=:]\s*", entry, maxsplit=1) for entry in entries]
        if all(len(pair) == 2 for pair in pairs):
            value = dict(pairs)
    if not isinstance(value, dict):
        return value
    return {
        key_of(k): _understood("details", _as_text(v)) for k, v in value.items() if v is not None
    }


def _scalar(field: str, text: str) -> str:
    if field in _CHOICES:
        text = unicodedata.normalize("NFKC", text).removesuffix(".")
    if field == "words" and (number := _WHOLE_NUMBER.fullmatch(text.lower())):
        return re.sub(r"\D", "", number[1])
    if field == "language":
        return _language(text)
    return text.lower() if field == "tier" else text


def _language(text: str) -> str:
    base, *rest = re.split("[-_]", text)
    if len(base) <= 3:
        return "-".join([base.lower(), *(p.upper() if len(p) == 2 else p for p in rest)])
    from langgraph_app.checks.language import tag_of

    if tag := tag_of(text):
        return tag
    raise BadInput(f"{text} is not a known language.", remedy="Give a tag, such as en or pt-BR.")
