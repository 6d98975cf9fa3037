"""The JSON Schema of a reply, and the shape that the model is shown."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import BaseModel

from langgraph_app.core.asking import Path

Schema = dict[str, Any]
Narrowing = Mapping[str, Mapping[str, Any] | None]

_ANNOTATIONS = {"title", "description", "default", "$defs"}
_LOCAL_ONLY = {"pattern", "minLength", "maxLength"}


@cache
def _declared(reply: type[BaseModel]) -> Schema:
    return reply.model_json_schema()


def schema_of(reply: type[BaseModel], narrow: Narrowing) -> Schema:
    """Self-contained and strict, as providers want it: every field required and no others."""
    declared = _declared(reply)

    def strict(node: Schema) -> Schema:
        if "$ref" in node:
            return strict(declared["$defs"][node["$ref"].rpartition("/")[2]])
        result = {key: value for key, value in node.items() if key not in _ANNOTATIONS}
        if "anyOf" in node:
            result["anyOf"] = [strict(option) for option in node["anyOf"]]
        if "items" in node:
            result["items"] = strict(node["items"])
        if "properties" in node:
            fields = {
                name: _overlay(strict(field), narrow.get(name) or {})
                for name, field in node["properties"].items()
                if narrow.get(name, {}) is not None
            }
            result |= {"properties": fields, "required": [*fields], "additionalProperties": False}
        return result

    return strict(declared)


def _overlay(schema: Schema, keywords: Mapping[str, Any]) -> Schema:
    merged = {**schema, **keywords}
    if "items" in keywords:
        merged["items"] = _overlay(schema["items"], keywords["items"])
    return merged


def portable(schema: Mapping[str, Any]) -> Schema:
    """Without the keywords that hosted providers refuse, or meet by cutting a sentence short."""
    result = {key: value for key, value in schema.items() if key not in _LOCAL_ONLY}
    if "properties" in schema:
        result["properties"] = {k: portable(v) for k, v in schema["properties"].items()}
    if "items" in schema:
        result["items"] = portable(schema["items"])
    if "anyOf" in schema:
        result["anyOf"] = [portable(option) for option in schema["anyOf"]]
    return result


def part_at(schema: Schema, path: Path) -> Schema | None:
    """The schema of `{"value": …}` for one block of a reply, if the path leads to one."""
    part: Schema | None = schema
    for step in path:
        if part is not None:
            part = (
                part.get("items") if isinstance(step, int) else part.get("properties", {}).get(step)
            )
    if part is None:
        return None
    fields = {"properties": {"value": part}, "required": ["value"], "additionalProperties": False}
    return {"type": "object", **fields}


def shape_of(schema: Mapping[str, Any]) -> str:
    return json.dumps(_example(schema), ensure_ascii=False, separators=(",", ":"))


def _example(schema: Mapping[str, Any]) -> object:
    if "anyOf" in schema:
        return _example(schema["anyOf"][0])
    if "const" in schema:
        return schema["const"]
    if "properties" in schema:
        return {name: _example(field) for name, field in schema["properties"].items()}
    if "items" in schema:
        return [] if schema.get("maxItems") == 0 else [_example(schema["items"])]
    options = schema.get("enum", [])
    if schema.get("type") == "string":
        listed = "|".join(options)
        return listed if 0 < len(listed) <= 200 else "..."
    return options[0] if options else {"boolean": True}.get(schema.get("type", ""), 1)
