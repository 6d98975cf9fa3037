"""Which types a checkpoint may bring back to life."""

import copy
from functools import cache
from typing import Any

from langgraph._internal._serde import collect_allowlist_from_schemas
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer


@cache
def _types_in(state: type) -> tuple[tuple[str, ...], ...]:
    return tuple(collect_allowlist_from_schemas(schemas=[state]))


@cache
def serializer_for(state: type) -> JsonPlusSerializer:
    """It builds the types that the state declares, and no other."""
    return JsonPlusSerializer(allowed_msgpack_modules=_types_in(state))


def allowing(saver: BaseCheckpointSaver[Any], state: type) -> BaseCheckpointSaver[Any]:
    """A user's saver, made to know the state's types. Their own object is left as it was."""
    twin = copy.copy(saver)
    twin.serde = _knowing(saver.serde, state)
    return twin


def _knowing(serde: SerializerProtocol, state: type) -> SerializerProtocol:
    if isinstance(serde, EncryptedSerializer):
        return EncryptedSerializer(serde.cipher, _knowing(serde.serde, state))
    if not isinstance(serde, JsonPlusSerializer):
        return serde
    # The default one loads anything, with a warning, and cannot be given a list afterwards.
    if type(serde) is JsonPlusSerializer and serde._allowed_msgpack_modules is True:
        return serializer_for(state)
    return serde.with_msgpack_allowlist(_types_in(state))
