"""The repair ladder: how a reply that fits its schema is got from a model, cheapest step first.

1. Strip what surrounds the JSON (its envelope), such as a code fence.
2. In a revision, inherit the fields that were left out and are unchanged.
3. Ask again for just the faulty blocks.
4. Send the exact error back, twice at most.
5. Fail with the first error.
"""

import asyncio
import copy
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Generic

from pydantic import BaseModel, ValidationError
from pydantic_core import from_json

from langgraph_app.checks.wording import is_refusal
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.ports import Ask, Fault, Path, ReplyT
from langgraph_app.core.types import clean_text
from langgraph_app.models.calling import ModelCaller
from langgraph_app.models.faults import BAD_REPLY, DECLINED
from langgraph_app.models.provider import ModelReply, ModelRequest
from langgraph_app.prompts.loader import render_prompt

CORRECTIONS = 2
_MOST_PATCHES = 3
"""With more faulty blocks than this, one call for the whole reply is cheaper."""
CUT_OFF = Fault("truncated", "The reply was cut off before its end.")
# Some chat templates put the opening tag in the prompt.
_THINKING = re.compile(r"\A\s*+(?!\{).*?</think>", re.DOTALL)
_FENCE = re.compile(r"\A```\w*\s*(.*?)\s*```\Z", re.DOTALL)
_BAD_ENDINGS = {
    "truncated": CUT_OFF,
    "refusal": Fault("refusal", "The model refused to answer."),
    "content_filter": Fault("content_filter", "The provider's content filter withheld the reply."),
    "off_schema": Fault("wrong_shape", "The reply missed its schema."),
}
Schema = dict[str, Any]
Narrowing = Mapping[str, Mapping[str, Any] | None]
_ANNOTATIONS = {"title", "description", "default", "$defs"}


@dataclass
class _Attempt(Generic[ReplyT]):
    faults: list[Fault]
    data: Any = None
    value: ReplyT | None = None
    mends: list[tuple[str, str]] = field(default_factory=list)


class Ladder(Generic[ReplyT]):
    def __init__(self, caller: ModelCaller, ask: Ask[ReplyT]) -> None:
        self._caller = caller
        self._ask = ask
        self._schema = schema_of(ask.reply, ask.narrow)
        shape = render_prompt("ladder", "shape", shape=shape_of(self._schema)).user
        self._request = ModelRequest(
            messages=(("system", ask.prompt.system), ("user", f"{ask.prompt.user}\n{shape}")),
            schema_name=ask.prompt.task or ask.prompt.name,
            schema=self._schema,
            expected_tokens=2 * ask.words,
            images=ask.images,
        )

    async def run(self) -> ReplyT:
        result = await self._call("ask", self._request, first=True)
        faults = list(result.faults)
        if self._can_patch(result):
            result = await self._patch(result)
        for number in range(1, CORRECTIONS + 1):
            if not result.faults:
                break
            self._caller.repaired("correct", result.faults[0].kind, result.faults[0].message)
            result = await self._call(f"correct {number}", self._correction(result, number))
            faults += result.faults
        if result.faults or result.value is None:
            raise self._failure(faults)
        return result.value

    async def _call(
        self, rung: str, request: ModelRequest, *, first: bool = False
    ) -> _Attempt[ReplyT]:
        attempts: list[_Attempt[ReplyT]] = []

        def judge(reply: ModelReply) -> list[Fault]:
            attempts.append(self._read(reply, first=first))
            return attempts[-1].faults

        reply = await self._caller.call(f"{self._ask.label}/{rung}", request, judge)
        if not attempts:
            await asyncio.to_thread(judge, reply)
        result = attempts[-1]
        for action, fault in result.mends:
            self._caller.repaired(action, fault)
        return result

    def _read(self, reply: ModelReply, *, first: bool) -> _Attempt[ReplyT]:
        opened = _opened(reply, allow_chatter=first)
        if isinstance(opened, Fault):
            return _Attempt([opened])
        data, mended = opened
        mends = [("mend", "envelope")] if mended else []
        if self._ask.parent is not None:
            whole = inherit(data, self._ask.parent.model_dump(mode="json", exclude_defaults=True))
            mends += [("inherit", "missing_field")] if whole != data else []
            data = whole
        return replace(self._validate(data), mends=mends)

    def _validate(self, data: Any) -> _Attempt[ReplyT]:
        try:
            value = self._ask.reply.model_validate(data)
        except ValidationError as error:
            faults = [
                Fault("wrong_shape", f"{_dotted(e['loc'])}: {e['msg']}.", _block_of(e["loc"]))
                for e in error.errors()
            ]
            return _Attempt(faults, data)
        return _Attempt(list(self._ask.audit(value)), data, value)

    def _can_patch(self, result: _Attempt[ReplyT]) -> bool:
        paths = {fault.path for fault in result.faults}
        required = self._schema["required"]
        whole = {(), tuple(required)} if len(required) == 1 else {()}
        nested = any(a != b and a == b[: len(a)] for a in paths for b in paths)
        return (
            bool(result.data)
            and 0 < len(paths) <= _MOST_PATCHES
            and not nested
            and all(path not in whole and part_at(self._schema, path) for path in paths)
        )

    async def _patch(self, result: _Attempt[ReplyT]) -> _Attempt[ReplyT]:
        paths = list(dict.fromkeys(fault.path for fault in result.faults))
        patches = await all_of(self._ask_for_block(result, path) for path in paths)
        data = copy.deepcopy(result.data)
        for path, patch in zip(paths, patches, strict=True):
            if not isinstance(patch, Fault):
                holder = data
                for step in path[:-1]:
                    holder = holder[step]
                holder[path[-1]] = patch
        return await asyncio.to_thread(self._validate, data)

    async def _ask_for_block(self, result: _Attempt[ReplyT], path: Path) -> Any:
        faults = [fault for fault in result.faults if fault.path == path]
        schema = part_at(self._schema, path) or {}
        self._caller.repaired("patch", faults[0].kind, faults[0].message)
        wanted = render_prompt(
            "ladder",
            "patch",
            path=_dotted(path),
            problems=[fault.message for fault in faults],
            shape=shape_of(schema),
        )
        request = replace(
            self._following(result, wanted.user),
            schema=schema,
            schema_name=f"{self._request.schema_name}_part",
        )

        def judge(reply: ModelReply) -> list[Fault]:
            return [block] if isinstance(block := _block_in(reply), Fault) else []

        quiet = replace(self._caller, on_partial=None)
        return _block_in(
            await quiet.call(f"{self._ask.label}/patch {_dotted(path)}", request, judge)
        )

    def _correction(self, result: _Attempt[ReplyT], number: int) -> ModelRequest:
        problems = [
            f"{_dotted(fault.path)}: {fault.message}" if fault.path else fault.message
            for fault in result.faults[:10]
        ]
        wanted = render_prompt("ladder", "correct", problems=problems, shape=shape_of(self._schema))
        request = self._following(result, wanted.user)
        if result.faults[0].kind == "truncated":
            # Under the same cap it would only be cut off again.
            request = replace(request, stretch=3**number)
        return request

    def _following(self, result: _Attempt[ReplyT], text: str) -> ModelRequest:
        system, (_, asked) = self._request.messages
        if result.data is None:
            return replace(self._request, messages=(system, ("user", f"{asked}\n\n{text}")))
        said = json.dumps(result.data, ensure_ascii=False, separators=(",", ":"))
        return replace(
            self._request, messages=(*self._request.messages, ("assistant", said), ("user", text))
        )

    def _failure(self, faults: list[Fault]) -> ModelFailure:
        first = faults[0]
        declined = first.kind in ("refusal", "content_filter")
        return ModelFailure(
            f"{self._caller.model} gave no usable reply, even when corrected. {first.message}",
            remedy=DECLINED if declined else BAD_REPLY,
            kind=first.kind,
            detail="\n".join(f"{fault.kind}: {fault.message}" for fault in faults),
        )


def _opened(reply: ModelReply, *, allow_chatter: bool) -> tuple[Any, bool] | Fault:
    return _BAD_ENDINGS.get(reply.ending) or open_envelope(reply.text, allow_chatter=allow_chatter)


def _block_in(reply: ModelReply) -> Any:
    opened = _opened(reply, allow_chatter=False)
    if isinstance(opened, Fault):
        return opened
    return opened[0].get("value", Fault("wrong_shape", 'The reply had no "value".'))


def _block_of(location: Path) -> Path:
    """The innermost list item that holds an error, or else the top-level field."""
    indexes = [depth for depth, step in enumerate(location) if isinstance(step, int)]
    return location[: indexes[-1] + 1] if indexes else location[:1]


def _dotted(path: Path) -> str:
    return "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in path).lstrip(".") or "reply"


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


def open_envelope(text: str, *, allow_chatter: bool) -> tuple[Any, bool] | Fault:
    """The reply's JSON and whether it had to be mended, or the fault.

    Only what lies between two matching braces is read, and by parsers that complete nothing,
    so a reply that was cut off can never come out valid.
    """
    bare = _FENCE.sub(r"\1", _THINKING.sub("", text).strip())
    if not bare:
        return Fault("empty_reply", "The reply was empty.")
    start, end = bare.find("{"), bare.rfind("}") + 1
    around = bare[:start] + bare[end:] if 0 <= start < end else bare
    if not bare.startswith("{") and is_refusal(around):
        return Fault("refusal", "The model refused to answer.")
    if start < 0:
        return Fault("broken_json", "The reply was not JSON.")
    try:
        data, lenient = _parse(bare[start:end])
    except (ValueError, RecursionError) as error:
        broken = Fault("broken_json", f"The reply was not valid JSON ({error}).")
        return CUT_OFF if _ends_early(bare[start:]) else broken
    if around.strip() and not allow_chatter:
        return Fault("chatty_reply", "The reply held more than the JSON that was asked for.")
    return _cleaned(data), lenient or bare[start:end] != text.strip()


def _parse(text: str) -> tuple[Any, bool]:
    try:
        return json.loads(text), False
    except json.JSONDecodeError:
        import json5

        return json5.loads(text, strict=False), True


def _ends_early(text: str) -> bool:
    try:
        from_json(text)
    except ValueError as error:
        return "EOF" in str(error)
    return False


def _cleaned(data: Any) -> Any:
    """JSON escapes can spell a NUL or half a surrogate pair."""
    if isinstance(data, dict):
        return {clean_text(key): _cleaned(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_cleaned(value) for value in data]
    return clean_text(data) if isinstance(data, str) else data


def inherit(data: Any, parent: Any) -> Any:
    """Fill in the fields that an object left out, only where all else in it is the parent's."""
    if isinstance(data, list) and isinstance(parent, list):
        return [inherit(new, old) for new, old in zip(data, parent, strict=False)] + data[
            len(parent) :
        ]
    if not (isinstance(data, dict) and isinstance(parent, dict)):
        return data
    merged = {key: inherit(value, parent.get(key)) for key, value in data.items()}
    unchanged = merged and all(key in parent and parent[key] == merged[key] for key in merged)
    return {**parent} if unchanged else merged
