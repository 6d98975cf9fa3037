"""Reads checkpoints, wherever their classes live today.

LangGraph stores a value under its module and class name. If it cannot import that class, or the
value does not fit, it silently returns a dict. Here a Copydesk class is found by its name alone,
among the types that the state declares, so it may move freely; and a failure is an error.
"""

import copy
import dataclasses
from collections.abc import Mapping
from enum import Enum
from functools import cache, partial
from typing import Any, get_args, get_type_hints

import ormsgpack
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.checkpoint.serde.jsonplus import EXT_CONSTRUCTOR_KW_ARGS, JsonPlusSerializer
from pydantic import BaseModel, TypeAdapter, ValidationError

from langgraph_app.core.errors import UnreadableCheckpoint, explain

RENAMED: Mapping[str, str] = {
    "Slot": "PageSlot",
}
"""A class's name in older checkpoints, and its name today. Never remove a line."""

_PACKAGE = "langgraph_app."


@cache
def serializer_for(state: type) -> SerializerProtocol:
    """It builds the types that the state declares, and no other."""
    return _adapt(JsonPlusSerializer(), state)


def with_serializer(saver: BaseCheckpointSaver[Any], state: type) -> BaseCheckpointSaver[Any]:
    """A copy of a user's saver that reads the state's types. Their own object is unchanged."""
    adapted = copy.copy(saver)
    adapted.serde = _adapt(saver.serde, state)
    return adapted


@cache
def stored_classes(state: type) -> dict[str, type]:
    """The classes that a state can hold, by every name that a checkpoint may use for them."""
    found: dict[str, type] = {}
    # Breadth first: a checkpoint names only the outermost class of a value, so of two classes
    # with one name it means the one nearer to the state.
    level: list[Any] = [state]
    while level:
        owners = [cls for cls in level if found.setdefault(cls.__name__, cls) is cls]
        inner = (cls for owner in owners for hint in _hints(owner) for cls in _classes_in(hint))
        level = [cls for cls in dict.fromkeys(inner) if cls.__name__ not in found]
    return found | {old: found[new] for old, new in RENAMED.items() if new in found}


def _hints(cls: type) -> list[Any]:
    if issubclass(cls, BaseModel):
        return [field.annotation for field in cls.model_fields.values()]
    return list(get_type_hints(cls).values()) if dataclasses.is_dataclass(cls) else []


def _classes_in(hint: Any) -> list[type]:
    if isinstance(hint, type) and issubclass(hint, BaseModel | Enum):
        return [hint]
    return [cls for argument in get_args(hint) for cls in _classes_in(argument)]


def _adapt(serde: SerializerProtocol, state: type) -> SerializerProtocol:
    if isinstance(serde, EncryptedSerializer):
        return EncryptedSerializer(serde.cipher, _adapt(serde.serde, state))
    if not isinstance(serde, JsonPlusSerializer):
        return serde
    # The default one imports any class, with a warning, and cannot be given a list afterwards.
    if type(serde) is JsonPlusSerializer and serde._allowed_msgpack_modules is True:
        serde = JsonPlusSerializer(
            pickle_fallback=serde.pickle_fallback, allowed_msgpack_modules=None
        )
    classes = stored_classes(state)
    original = serde.with_msgpack_allowlist(classes.values())
    # A copy, not a wrapper: some savers use the other methods of their own serializer class.
    adapted = copy.copy(original)
    adapted.loads_typed = partial(_load, original, classes)  # type: ignore[method-assign]
    return adapted


def _load(serde: JsonPlusSerializer, classes: Mapping[str, type], data: tuple[str, bytes]) -> Any:
    problems: list[str] = []  # ormsgpack drops the message of an error raised inside its hook.

    def build(code: int, packed: bytes) -> Any:
        if _PACKAGE.encode() not in packed:
            return serde._unpack_ext_hook(code, packed)
        parts = ormsgpack.unpackb(packed, ext_hook=build, option=ormsgpack.OPT_NON_STR_KEYS)
        match parts:
            case [str(module), str(name), value, *_] if module.startswith(_PACKAGE):
                if code == EXT_CONSTRUCTOR_KW_ARGS:
                    return value  # A graph's input, given as a dataclass. Its fields serve as well.
                if name not in classes:
                    problems.append(f"{name}, which this version of Copydesk does not know.")
                    return None
                try:
                    return TypeAdapter(classes[name]).validate_python(value)
                except ValidationError as error:
                    problems.append(f"{name} that is not valid: {explain(error)}.")
                    return None
        # Another library's object around values of ours, such as an interrupt. LangGraph builds
        # it, from those values packed again under today's paths.
        return serde._unpack_ext_hook(code, JsonPlusSerializer().dumps_typed(parts)[1])

    reader = copy.copy(serde)
    reader._unpack_ext_hook = build
    loaded = reader.loads_typed(data)
    if problems:
        raise UnreadableCheckpoint(f"A checkpoint holds a value of type {problems[0]}")
    return loaded
