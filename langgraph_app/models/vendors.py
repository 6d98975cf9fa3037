"""How each LangChain provider package is opened, and is told a call's cap and schema."""

import base64
import json
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from langgraph_app.core.errors import BadSettings, ModelFailure, explain
from langgraph_app.core.ports import Profile
from langgraph_app.models.faults import is_client_error, redact
from langgraph_app.models.settings import ModelSettings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

CAP_NAMES = ("max_tokens", "max_completion_tokens", "max_output_tokens", "num_predict")
Options = dict[str, Any]
_LOCAL_ONLY = {"pattern", "minLength", "maxLength"}
_PNG = b"\x89PNG\r\n\x1a\n"


@dataclass(frozen=True)
class CallOptions:
    """What one call asks of its model, beside the messages."""

    cap: int
    schema: Mapping[str, Any] | None
    schema_name: str
    profile: Profile

    def response_format(self) -> Options:
        named = {"name": self.schema_name, "schema": self.schema, "strict": True}
        shaped = {"response_format": {"type": "json_schema", "json_schema": named}}
        return shaped if self.schema else {}

    def effort(self, name: str = "reasoning_effort") -> Options:
        return {name: self.profile.effort} if self.profile.effort else {}


def _openai(chat: Any, call: CallOptions) -> Options:
    # As extra_body: LangChain renames the cap, parses a reply with a response_format anew at
    # every chunk, and raises on a cut-off before its usage can be read.
    own = {name: value for name, value in (chat.extra_body or {}).items() if name not in CAP_NAMES}
    body = {call.profile.cap_parameter: call.cap, **call.response_format(), **own}
    return {"extra_body": body, "stream_usage": True, **call.effort()}


def _anthropic(chat: Any, call: CallOptions) -> Options:
    options: Options = {"max_tokens": call.cap, **call.effort()}
    if call.schema:
        shaped = {"type": "json_schema", "schema": _for_claude(call.schema)}
        options["output_config"] = {"format": shaped}
    return options


def _for_claude(schema: Mapping[str, Any]) -> Options:
    from anthropic import transform_schema

    return transform_schema(dict(schema))


def _bedrock(chat: Any, call: CallOptions) -> Options:
    options: Options = {"max_tokens": call.cap, **call.effort()}
    if call.schema:
        # As text, since LangChain would rewrite the names of its fields in camel case.
        named = {"name": call.schema_name, "schema": json.dumps(_for_claude(call.schema))}
        options["response_format"] = {"type": "json_schema", "json_schema": named}
    return options


def _gemini(chat: Any, call: CallOptions) -> Options:
    shaped = {"response_mime_type": "application/json", "response_json_schema": call.schema}
    return {"max_output_tokens": call.cap, **(shaped if call.schema else {}), **call.effort()}


def _ollama(chat: Any, call: CallOptions) -> Options:
    # Without num_ctx the server takes its own window, and cuts the prompt to fit.
    sizes = {"num_predict": call.cap, "num_ctx": call.profile.context_tokens}
    from ollama import Options as Known

    own = chat.model_dump(include=set(Known.model_fields), exclude_none=True)
    return {"options": own | sizes, "format": call.schema, **call.effort("reasoning")}


def _other(chat: Any, call: CallOptions) -> Options:
    name = next((name for name in CAP_NAMES if name in type(chat).model_fields), None)
    return {name: call.cap} if name else {}


@dataclass(frozen=True)
class Vendor:
    options: Callable[[Any, CallOptions], Options] = _other
    opening: Options = field(default_factory=dict)
    """Retries and timeouts are ours, so the client's own are turned off."""
    mark: Callable[[str], list[Options]] | None = None
    """The content blocks for a prompt's first part, marked for caching."""
    keys: tuple[str, ...] = ()
    """It needs one of these variables, unless its parameters hold a key."""
    extra: str = ""
    """The extra of Copydesk that installs its package."""


def _text(text: str, **more: object) -> Options:
    return {"type": "text", "text": text, **more}


_UNTIMED = {"max_retries": 0, "stream_usage": True, "stream_chunk_timeout": None}
_CHAT_COMPLETIONS = _UNTIMED | {"use_responses_api": False}
_BEDROCK = Vendor(
    _bedrock,
    {"model_provider": "bedrock_converse", "max_retries": 0, "timeout": 900},
    lambda text: [_text(text), {"cachePoint": {"type": "default"}}],
    extra="bedrock",
)
VENDORS = {
    "openai": Vendor(
        _openai,
        _CHAT_COMPLETIONS,
        lambda text: [_text(text, prompt_cache_breakpoint={"mode": "explicit"})],
        keys=("OPENAI_API_KEY", "OPENAI_BASE_URL"),
    ),
    "azure_openai": Vendor(
        _openai, _CHAT_COMPLETIONS, keys=("AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN")
    ),
    "anthropic": Vendor(
        _anthropic,
        _UNTIMED,
        lambda text: [_text(text, cache_control={"type": "ephemeral"})],
        keys=("ANTHROPIC_API_KEY",),
    ),
    "google_genai": Vendor(
        _gemini,
        {"max_retries": 1},  # It counts the first try.
        keys=("GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"),
        extra="gemini",
    ),
    "bedrock": _BEDROCK,
    "bedrock_converse": _BEDROCK,
    "ollama": Vendor(_ollama, extra="ollama"),
}
_ACCESS = {"api_key", "base_url", "azure_ad_token", "google_api_key", "vertexai", "project"}


def vendor_of(model: str) -> Vendor:
    return VENDORS.get(model.partition(":")[0], Vendor())


def check_access(model: str, settings: ModelSettings) -> None:
    """Without loading the provider's package, which is slow."""
    variable = f"{model.partition(':')[0].upper()}_BASE_URL"
    if (url := os.environ.get(variable)) and not url.lower().startswith(("http://", "https://")):
        raise BadSettings(f"{variable} is not a URL.", remedy="Begin it with http:// or https://.")
    keys, parameters = vendor_of(model).keys, settings.parameters.get(model, {})
    if keys and not (any(map(os.environ.get, keys)) or _ACCESS & parameters.keys()):
        raise BadSettings(f"The model {model} needs a key.", remedy=f"Set {keys[0]}.")
    if (cap := cap_in(parameters)) and cap <= (budget := thinking_budget_in(parameters)):
        raise BadSettings(
            f"{model} may think for {budget} tokens, which leaves nothing of its cap of {cap}.",
            remedy="Take the cap out of [models.parameters], or raise it.",
        )


def _find(parameters: Mapping[str, Any], names: tuple[str, ...]) -> int:
    nested = (_find(value, names) for value in parameters.values() if isinstance(value, Mapping))
    found = (*map(parameters.get, names), *nested)
    return next((value for value in found if isinstance(value, int) and value > 0), 0)


def cap_in(parameters: Mapping[str, Any]) -> int:
    """The cap that the user chose, under any of its names, or 0."""
    return _find(parameters, CAP_NAMES)


def thinking_budget_in(parameters: Mapping[str, Any]) -> int:
    return _find(parameters, ("budget_tokens", "thinking_budget"))


def open_chat_model(model: str, settings: ModelSettings) -> "BaseChatModel":
    """Makes no call."""
    from langchain.chat_models import init_chat_model

    provider, _, name = model.partition(":")
    vendor, parameters = vendor_of(model), settings.parameters.get(model, {})
    options = {"model_provider": provider, **vendor.opening}
    if provider == "openai" and (url := parameters.get("base_url", os.getenv("OPENAI_BASE_URL"))):
        # Ollama and vLLM need no key, but the client insists on one.
        options |= {"base_url": url, "api_key": os.environ.get("OPENAI_API_KEY") or "none"}
    # The cap goes with each call, under the name that the server takes.
    capless = {key: value for key, value in parameters.items() if key not in CAP_NAMES}
    try:
        chat: BaseChatModel = init_chat_model(
            name, **options | (capless if provider in VENDORS else parameters)
        )
    except ImportError as error:
        package = f"copydesk[{vendor.extra}]" if vendor.extra else "its LangChain package"
        raise BadSettings(
            f"The model {model} cannot be used: its package is missing.",
            remedy=f"Install {package}.",
        ) from error
    except Exception as error:
        if not (isinstance(error, ValueError) or is_client_error(error)):
            raise
        said = explain(error) if isinstance(error, ValidationError) else str(error)
        said = redact(redact(said, parameters)).strip().partition("\n")[0].rstrip(".")
        raise BadSettings(
            f"The model {model} cannot be used: {said}.",
            remedy="docs/models.md says what each provider needs.",
        ) from None
    return chat


def portable(schema: Mapping[str, Any]) -> Options:
    """Without the keywords that hosted providers refuse, or meet by cutting a sentence short."""
    result = {key: value for key, value in schema.items() if key not in _LOCAL_ONLY}
    if "properties" in schema:
        result["properties"] = {k: portable(v) for k, v in schema["properties"].items()}
    if "items" in schema:
        result["items"] = portable(schema["items"])
    if "anyOf" in schema:
        result["anyOf"] = [portable(option) for option in schema["anyOf"]]
    return result


def image_model(model: str) -> Callable[[str], Awaitable[bytes]]:
    """Draws PNGs with a model behind OpenAI's Images API."""
    provider, _, name = model.partition(":")
    if provider != "openai":
        raise BadSettings(f"{model} cannot draw.", remedy="Set models.image to an openai: model.")

    async def draw(description: str) -> bytes:
        import openai

        try:
            key = os.environ.get("OPENAI_API_KEY") or "none"
            async with openai.AsyncOpenAI(api_key=key, max_retries=0, timeout=150) as client:
                reply = await client.images.generate(model=name, prompt=description)
        except openai.APIError as error:
            raise ModelFailure(f"{model} drew nothing.", detail=redact(str(error))) from error
        png = base64.b64decode((reply.data[0].b64_json if reply.data else None) or "")
        if not png.startswith(_PNG):
            raise ModelFailure(f"{model} did not answer with a PNG.")
        return png

    return draw
