"""The first two rungs of the ladder, which need no model. Neither touches prose."""

import json
import re
from typing import Any

from pydantic_core import from_json

from langgraph_app.checks.wording import is_refusal
from langgraph_app.core.asking import Fault
from langgraph_app.core.types import clean_text

CUT_OFF = Fault("truncated", "The reply was cut off before its end.")
# Some chat templates put the opening tag in the prompt.
_THINKING = re.compile(r"\A\s*+(?!\{).*?</think>", re.DOTALL)
_FENCE = re.compile(r"\A```\w*\s*(.*?)\s*```\Z", re.DOTALL)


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
