"""What someone typed into a form, and the field that each of their mistakes belongs to."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from pydantic import ValidationError

from langgraph_app.core.errors import BadInput, BadSettings
from langgraph_app.core.types import Value
from langgraph_app.service import runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.runs import Run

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
        """`remedy` replaces one that speaks of the command line."""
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


async def start(service: Service, caller: Caller, request: Value, nonce: str) -> Run:
    """The same form sent twice starts one run."""
    run_id = runs.id_for_key(caller, f"{nonce} {request.digest()}")
    return await runs.create(service, caller, request, run_id=run_id, for_workers=True)
