"""The base of every stored value, and the small types that all layers share."""

import hashlib
import re
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def clean_text(text: str) -> str:
    """Remove what Postgres, XML or a terminal cannot hold. Apply it wherever text enters."""
    return _SURROGATE.sub("\ufffd", _CONTROL.sub("", text))


def one_line(text: str) -> str:
    return " ".join(clean_text(text).split())


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


Text = Annotated[str, BeforeValidator(lambda v: clean_text(v) if isinstance(v, str) else v)]
Line = Annotated[str, BeforeValidator(lambda v: one_line(v) if isinstance(v, str) else v)]

Role = Literal["planner", "writer", "editor", "seo", "judge", "vision"]
Verdict = Literal["supported", "weak", "unsupported"]
DataScope = Literal["private", "shared", "public"]
"""The user's own files and private collections; curated collections; the outside world."""


class Value(BaseModel):
    """Frozen, and validated on every use, since LangGraph can load it without validation.

    Checkpoints hold a value's class name. To rename a class, see `storage/serializer.py`.
    """

    model_config = ConfigDict(
        frozen=True,
        revalidate_instances="always",
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def digest(self) -> str:
        # Without defaults, so that a field added later leaves stored digests as they were.
        return sha256(self.model_dump_json(exclude_defaults=True))


class Settings(BaseModel):
    """A table of `copydesk.toml`. A misspelt key is an error, never ignored."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True
    )


class Tier(StrEnum):
    QUICK = "quick"
    STANDARD = "standard"
    PREMIUM = "premium"
