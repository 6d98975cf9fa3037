"""The routing table, which says which model serves each role, and each model's profile."""

import os
import re
from collections.abc import Mapping
from typing import Annotated, Any, Self, get_args

from pydantic import AfterValidator, Field, ValidationError, model_validator

from langgraph_app.core.errors import BadSettings, explain
from langgraph_app.core.ports import SMALL, Profile
from langgraph_app.core.types import Role, Settings, Tier

EMBEDDED_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
ROLES: tuple[Role, ...] = get_args(Role)
_BILLIONS = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z\d])", re.IGNORECASE)
_MOST_BILLIONS_OF_A_SMALL_MODEL = 4
_MOST_CONTEXT = 200_000
"""Past this, providers raise their prices, and one request can pass a minute's limit on tokens."""
_OLLAMA_CONTEXT = 32_768
_OLLAMA_PORT = ":11434"


def _model_name(value: str) -> str:
    provider, _, name = value.strip().partition(":")
    if not (provider and name):
        raise ValueError(
            "write it as provider:name, such as openai:gpt-6.1-sol or local:/path/to/model"
        )
    return f"{provider.lower()}:{name}"


ModelName = Annotated[str, AfterValidator(_model_name)]


class Choices(Settings):
    default: ModelName | None = None
    planner: ModelName | None = None
    writer: ModelName | None = None
    editor: ModelName | None = None
    seo: ModelName | None = None
    judge: ModelName | None = None
    vision: ModelName | None = None
    """Never taken from `default`, which may not be able to see."""
    roles: dict[str, ModelName] = {}
    """For the roles that your own contracts name. One that is not here takes `default`."""

    def named(self, role: str) -> str | None:
        return (getattr(self, role) if role in ROLES else None) or self.roles.get(role)

    def for_role(self, role: str) -> str | None:
        return self.named(role) or (None if role == "vision" else self.default)


class ModelSettings(Choices):
    """`[models]` in copydesk.toml."""

    tiers: dict[Tier, Choices] = {}
    fallbacks: dict[str, tuple[ModelName, ...]] = {}
    image: ModelName | None = None
    """An `openai:` image model. Without one, the image helper draws only charts."""
    parameters: dict[ModelName, dict[str, Any]] = {}
    """By model, such as `temperature` or `reasoning_effort`. None is sent unless set here."""
    profiles: dict[ModelName, Profile] = {}
    """By model. What is set here replaces what is known of it."""
    max_concurrent_calls: int = Field(default=100, ge=1)
    """To each provider, from one process."""
    transport_attempts: int | None = Field(default=None, ge=1, le=10)
    """Tries of one call. By default four, and a rate limit is waited out whatever it takes."""
    backoff_seconds: float = Field(default=0.5, ge=0)
    first_text_seconds: float | None = Field(default=None, gt=0)
    """How long a stream may be silent before its first word. By default it follows the profile."""
    stall_seconds: float = Field(default=20, gt=0)
    """How long a stream may then fall silent."""

    @property
    def every_role(self) -> set[str]:
        return {*ROLES, *(role for row in (self, *self.tiers.values()) for role in row.roles)}

    @model_validator(mode="after")
    def _fallbacks_have_roles(self) -> Self:
        if unknown := sorted(self.fallbacks.keys() - self.every_role):
            raise ValueError(
                f"fallbacks names {unknown[0]}, which is not ours or in [models.roles]"
            )
        return self

    def with_environment(self, environment: Mapping[str, str]) -> Self:
        """The environment wins over the file: `COPYDESK_MODEL` sets aside the file's choices."""
        chosen = self
        for role in ("default", *ROLES):
            variable = "COPYDESK_MODEL" + ("" if role == "default" else f"_{role.upper()}")
            if not (name := environment.get(variable, "").strip()):
                continue
            try:
                Choices(default=name)
            except ValidationError as error:
                problem = explain(error).removeprefix("default: Value error, ")
                raise BadSettings(f"{variable} is not a model: {problem}.") from error
            chosen = chosen.choosing(role, name)
        return chosen

    def choosing(self, role: str, model: str) -> Self:
        """With that model for the role in every tier. `default` sets aside the other choices."""
        values: dict[str, Any] = self.model_dump() | {"profiles": self.profiles}
        for choices in (values, *values["tiers"].values()):
            if role == "default":
                choices.update(dict.fromkeys({*ROLES} - {"vision"}), default=model)
                choices["roles"] = dict.fromkeys(choices["roles"], model)
            else:
                (choices if role in ROLES else choices["roles"])[role] = model
        return self.model_validate(values)

    def route(self, role: str, tier: Tier) -> tuple[str, ...]:
        pinned = self.tiers.get(tier, Choices())
        chosen = pinned.named(role) or self.named(role)
        chosen = chosen or pinned.for_role(role) or self.for_role(role)
        if chosen is None and role == "vision":
            return ()
        return tuple(dict.fromkeys((chosen or EMBEDDED_MODEL, *self.fallbacks.get(role, ()))))


def profile_of(model: str, settings: ModelSettings, described: Mapping[str, Any]) -> Profile:
    """The defaults, overridden by what is known of the model, then by the operator's settings.

    `described` is LangChain's profile of the model, and is empty if it has none.
    """
    chosen = settings.profiles.get(model, Profile()).model_dump(exclude_unset=True)
    billions = max(map(float, _BILLIONS.findall(model)), default=float("inf"))
    small = model.startswith("local:") or billions <= _MOST_BILLIONS_OF_A_SMALL_MODEL
    stepwise = chosen.get("strategy", "stepwise" if small else "whole") == "stepwise"
    parameters = settings.parameters.get(model, {})
    known = _from_langchain(described) | _from_server(model, parameters, described)
    if stepwise:
        known.pop("context_tokens", None)
    if window := parameters.get("num_ctx"):
        known["context_tokens"] = window
    return (SMALL if stepwise else Profile()).model_copy(update=known | chosen)


def _from_langchain(described: Mapping[str, Any]) -> dict[str, Any]:
    known = {
        "context_tokens": min(described.get("max_input_tokens") or 0, _MOST_CONTEXT) or None,
        "max_output_tokens": described.get("max_output_tokens") or None,
        "thinking_tokens": 0 if described.get("reasoning_output") is False else None,
        "schemas": described.get("structured_output"),
        "caches": bool((described.get("cache") or {}).get("explicit")),
    }
    return {name: value for name, value in known.items() if value is not None}


def _from_server(
    model: str, parameters: Mapping[str, Any], described: Mapping[str, Any]
) -> dict[str, Any]:
    provider = model.partition(":")[0]
    if provider == "local":
        return {"requests_at_once": 1}
    if provider == "ollama":
        return {"requests_at_once": 1, "context_tokens": _OLLAMA_CONTEXT}
    if provider == "anthropic":
        return {"caches": True}
    if provider == "azure_openai":
        return {"caches": False}  # LangChain describes OpenAI's own service.
    url = str(parameters.get("base_url") or os.environ.get("OPENAI_BASE_URL", ""))
    if provider != "openai" or not url or "api.openai.com" in url:
        return {}
    # Ollama ignores the newer name, and Mistral refuses it.
    named = {} if described else {"cap_parameter": "max_tokens"}
    return named | {"caches": False} | ({"requests_at_once": 1} if _OLLAMA_PORT in url else {})
