"""The ways in which a model call fails: which are worth a retry, and what the user is told."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from langchain_core import exceptions
from pydantic import SecretStr

from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.types import one_line
from langgraph_app.models.provider import TransportFault

_WORDINGS = {
    "quota_spent": "insufficient_quota|credit.balance|spend_limit|billing_|usage limits"
    "|quotaId\\W+\\w+PerDay|tokens per day, please",
    "rate_limited": "compilation rate limit|throttlingException",
    "prompt_too_long": "context.length.exceeded|maximum context length|exceed_context_size"
    "|exceeds? (the )?(available )?context (length|size|limit|window)|Request too large"
    "|(prompt|input) is too long",
    "content_filter": "code\\W+content_filter|ResponsibleAIPolicyViolation",
    "unknown_model": "model_not_found|model identifier is invalid|is not a valid model",
    "bad_key": "API_KEY_INVALID|NoCredentialsError|ExpiredToken|SSOToken",
}
"""Faults that the status code does not identify, by patterns in the server's message."""
_STATUS_OF_CLASS = {
    exceptions.ContextOverflowError: 413,
    exceptions.ModelAuthenticationError: 401,
    exceptions.ModelPermissionDeniedError: 403,
    exceptions.ModelNotFoundError: 404,
    exceptions.ModelRateLimitError: 429,
    exceptions.ModelInvalidRequestError: 400,
}
_RETRIED = ("rate_limited", "server_error", "schema_refused", "cap_refused")
_TRANSIENT = re.compile(r"overloaded|server_?error|api_error|timeout|unavailable|StreamError", re.I)
_SCHEMA = re.compile(r"response_?format|json_?schema|output_?config|\bschema\b|grammar", re.I)
_CAP = re.compile(r"max_?(completion_?|output_?|new_)?tokens|maximum tokens|the completion", re.I)
_NO_SUCH_NAME = re.compile(r"unsupported.parameter|extra_forbidden|unrecognized|unknown", re.I)
_UNREACHED = re.compile(r"ConnectError|ConnectionRefused|EndpointConnection|ClientConnector")
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION")
_ACCOUNT = re.compile(r"\b(?:org[-_]|proj_|user_)\w{8,}|\barn:aws\S+|\b\w{8}(?:-\w{4}){3}-\w{12}\b")
_CLIENT_PACKAGES = re.compile(
    r"openai|anthropic|httpx2?|httpcore2?|json|ollama|botocore|urllib3|aiohttp|google"
    r"|langchain_google_genai"
)
_RESUME = "Resume the run later, or name a fallback under [models.fallbacks]."
BAD_REPLY = "Resume the run to ask again, or choose a stronger model with COPYDESK_MODEL."
DECLINED = "Reword the brief, or choose another model with COPYDESK_MODEL."
_TRANSPORT_FAULTS = {
    "rate_limited": ("{model} kept answering that it was called too often.", _RESUME),
    "server_error": ("The server of {model} kept failing.", _RESUME),
    "stream_stalled": ("{model} kept falling silent before its reply was whole.", _RESUME),
    "stream_dropped": ("The connection to {model} kept dropping.", _RESUME),
    "unreachable": (
        "The server of {model} could not be reached.",
        "Check its address and that it is running, then resume the run.",
    ),
    "quota_spent": (
        "The account behind {model} has no quota or credit left.",
        "Add credit or choose another model, then resume the run.",
    ),
    "bad_key": (
        "The key for {model} was refused.",
        "Set a valid key in the provider's environment variable, then resume the run.",
    ),
    "unknown_model": (
        "The server does not know the model {model}.",
        "Check the model's name and the base URL, then resume the run.",
    ),
    "prompt_too_long": (
        "The request was too long for {model}.",
        "Shorten the brief, or choose a model with a larger context or rate limit.",
    ),
    "prompt_cut": (
        "The server of {model} dropped part of the prompt without saying so.",
        "Raise its context window (for Ollama, name it as ollama:NAME), then resume the run.",
    ),
    "schema_refused": ("{model} refused the reply's schema.", "Choose another model."),
    "cap_refused": ("{model} refused the cap on its reply.", "Check [models.parameters]."),
    "content_filter": ("The content filter of {model} refused the request.", DECLINED),
    "request_refused": ("{model} refused the request as invalid.", "Check [models.parameters]."),
    "engine_error": ("The embedded model {model} crashed.", "Resume the run."),
}


def redact(text: str, parameters: Mapping[str, object] | None = None) -> str:
    """Some servers repeat the key that they were sent, from the environment or `parameters`."""
    for name, value in (os.environ if parameters is None else parameters).items():
        value = value.get_secret_value() if isinstance(value, SecretStr) else value
        if isinstance(value, Mapping):
            text = redact(text, value)
        elif len(str(value)) >= 8 and _SECRET_NAME.search(name.upper()):
            text = text.replace(str(value).removeprefix("Bearer "), "[secret]")
    return re.sub(r"(?<=://)[^/@\s]+@|\bsk-[\w*-]{8,}", "[secret]", text)


def is_client_error(error: Exception) -> bool:
    packages = (kind.__module__.partition(".")[0] for kind in type(error).__mro__)
    known = isinstance(error, exceptions.ModelError | OSError)
    return known or any(map(_CLIENT_PACKAGES.fullmatch, packages))


def classify(error: Exception, parameters: Mapping[str, object]) -> TransportFault | None:
    """None for an error that is not the provider's, which must then be raised as it is."""
    if not is_client_error(error):
        return None
    said = f"{type(error).__name__}: {error} {getattr(error, 'body', '') or ''}"
    kind, retry = _kind_of(error, said)
    headers = getattr(getattr(error, "response", None), "headers", {})
    delay = re.search(r"retryDelay\W+([\d.]+)s", said)  # Gemini's Retry-After.
    too_much = kind in ("prompt_too_long", "request_refused")
    return TransportFault(
        kind=kind,
        detail=redact(redact(said, parameters))[:1000],
        words=one_line(_ACCOUNT.sub("[account]", redact(redact(_words(error), parameters))))[:300],
        retry=retry,
        retry_after=float(delay[1]) if delay else retry_after(headers),
        cap_too_high=too_much and bool(_CAP.search(said) or "Request too large" in said),
    )


def _causes(error: BaseException | None) -> Iterator[Any]:
    while error:
        yield error
        error = error.__cause__


def _words(error: Exception) -> str:
    body = getattr(error, "body", None)
    body = body.get("error", body) if isinstance(body, Mapping) else None
    message = body.get("message") if isinstance(body, Mapping) else None
    return str(message or getattr(error.__cause__, "message", None) or error)


def _status_of(error: Exception) -> int | None:
    """Each client keeps it somewhere else. In a stream that began with 200, it is in the body."""
    for cause in _causes(error):
        response = getattr(cause, "response", None)
        for status in (
            getattr(cause, "status_code", None),
            getattr(cause, "code", None),
            getattr(response, "status_code", None),
            isinstance(response, dict)
            and response.get("ResponseMetadata", {}).get("HTTPStatusCode"),
        ):
            if re.fullmatch(r"[45]\d\d", str(status)):
                return int(str(status))
    return next((n for kind, n in _STATUS_OF_CLASS.items() if isinstance(error, kind)), None)


def _kind_of(error: Exception, said: str) -> tuple[str, bool]:
    if isinstance(error, exceptions.ContextOverflowError):
        return "prompt_too_long", False
    if status := _status_of(error):
        return kind_of_status(status, said)
    if kind := _kind_by_wording(said):
        return kind, kind in _RETRIED
    if getattr(error, "body", None) or type(error).__name__ in (
        "ResponseError",
        "EventStreamError",
    ):
        if "rate_limit" in said:
            return "rate_limited", True
        transient = _TRANSIENT.search(said) or type(error).__name__ == "ResponseError"
        return ("server_error", True) if transient else ("request_refused", False)
    if type(error).__name__ == "ParamValidationError":
        return "request_refused", False
    names = " ".join(type(cause).__name__ for cause in _causes(error))
    if _UNREACHED.search(names):
        return "unreachable", True
    return "stream_stalled" if "Timeout" in names else "stream_dropped", True


def _kind_by_wording(said: str) -> str | None:
    return next((kind for kind, words in _WORDINGS.items() if re.search(words, said, re.I)), None)


def kind_of_status(status: int, said: str) -> tuple[str, bool]:
    kind = _kind_by_wording(said) or _kind_by_status(status, said)
    return kind, kind in _RETRIED


def _kind_by_status(status: int, said: str) -> str:
    if status >= 500 or status in (408, 409, 424):
        return "server_error"
    if status in (400, 422) and _CAP.search(said) and _NO_SUCH_NAME.search(said):
        return "cap_refused"
    if status in (400, 422) and _SCHEMA.search(said):
        return "schema_refused"
    return {
        401: "bad_key",
        402: "quota_spent",
        403: "bad_key",
        404: "unknown_model",
        413: "prompt_too_long",
        429: "rate_limited",
    }.get(status, "request_refused")


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * scale
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(0.0, mktime_tz(date) - time.time()) if date else None


def failure_of(
    model: str, faults: Sequence[TransportFault], of_fallbacks: Sequence[TransportFault] = ()
) -> ModelFailure:
    """The error for a call that failed for good. Its kind is that of the first lasting fault."""
    transient = ("schema_refused", "cap_refused", "rate_limited")
    first = next((fault for fault in faults if fault.kind not in transient), faults[-1])
    cause, remedy = _TRANSPORT_FAULTS[first.kind]
    return ModelFailure(
        cause.format(model=model) + (f" It said: “{first.words}”" if first.words else ""),
        remedy=remedy,
        kind=first.kind,
        detail="\n".join(dict.fromkeys(fault.detail for fault in (*faults, *of_fallbacks))),
    )
