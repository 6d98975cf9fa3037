"""Makes the OpenAPI document one that client generators can read."""

import json
import re
from functools import reduce
from operator import or_
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, TypeAdapter, create_model
from pydantic.alias_generators import to_pascal

from langgraph_app.core.trail import Event, StageRecord

_REF = "#/components/schemas/"


def for_generators(document: dict[str, Any]) -> dict[str, Any]:
    _describe_events(document)
    return _with_unique_names(document)


def _describe_events(document: dict[str, Any]) -> None:
    kinds = map(_event_of, get_args(Event.model_fields["kind"].annotation))
    tagged: Any = Annotated[reduce(or_, kinds), Field(discriminator="kind")]
    union = TypeAdapter(tagged).json_schema(ref_template=_REF + "{model}")
    schemas = document["components"]["schemas"]
    schemas |= union.pop("$defs") | schemas | {"Event": {**union, "title": "Event"}}
    reply = document["paths"]["/v1/runs/{run_id}/events"]["get"]["responses"]["200"]
    stream = reply["content"]["text/event-stream"]
    stream["schema"] = {"type": "string"}
    stream["itemSchema"]["properties"]["data"] |= {
        "contentMediaType": "application/json",
        "contentSchema": {"$ref": f"{_REF}Event"},
    }


def _event_of(kind: str) -> type[Event]:
    never_null: dict[str, Any] = {"kind": Literal[kind]}
    if kind in ("stage_finished", "stage_failed"):
        never_null["record"] = StageRecord
    if kind in ("section_started", "draft_text", "section_finished"):
        never_null["section"] = int
    return create_model(f"{to_pascal(kind)}Event", __base__=Event, **never_null)


def _with_unique_names(document: dict[str, Any]) -> dict[str, Any]:
    """Classes that share a name get their module's too. Checkpoints forbid renaming the classes."""

    def shortened(found: re.Match[str]) -> str:
        module, name = to_pascal(found[1].rpartition("__")[2]), found[2]
        return name if module == name else module + name

    renamed: dict[str, Any] = json.loads(
        re.sub(r"\blanggraph_app__(\w+)__(\w+)", shortened, json.dumps(document))
    )
    for name, schema in renamed["components"]["schemas"].items():
        schema["title"] = name
    return renamed
