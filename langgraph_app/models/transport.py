"""Names the ways in which a hosted call fails, and says which are worth another try."""

import os
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from langchain_core.exceptions import ContextOverflowError, ModelError

from langgraph_app.models.provider import TransportFault

_OUT_OF_MONEY = re.compile(
    r"insufficient_quota|credit.balance|spend_limit|billing_|usage limits", re.IGNORECASE
)
_PASSING = re.compile(r"overloaded|server_error|api_error|rate_limit|timeout", re.IGNORECASE)
_SCHEMA_REFUSED = re.compile(r"response_format|json_schema|output_config", re.IGNORECASE)
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|AUTHORIZATION")
_CLIENT_PACKAGES = {"openai", "anthropic", "httpx", "httpx2", "httpcore", "httpcore2", "json"}


def redact(text: str, parameters: Mapping[str, object] | None = None) -> str:
    """Some servers repeat the key that they were sent, from the environment or `parameters`."""
    for name, value in (os.environ if parameters is None else parameters).items():
        if isinstance(value, Mapping):
            text = redact(text, value)
        elif len(str(value)) >= 8 and _SECRET_NAME.search(name.upper()):
            text = text.replace(str(value).removeprefix("Bearer "), "[secret]")
    return re.sub(r"(?<=://)[^/@\s]+@|\bsk-[\w*-]{8,}", "[secret]", text)


def classify(error: Exception, parameters: Mapping[str, object]) -> TransportFault | None:
    """None for an error that is not the provider's, which must then be raised as it is."""
    packages = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
    if not (isinstance(error, ModelError | OSError) or packages & _CLIENT_PACKAGES):
        return None
    said = f"{type(error).__name__}: {error} {getattr(error, 'body', '') or ''}"
    kind, retry = _kind_of(error, said)
    headers = getattr(getattr(error, "response", None), "headers", {})
    return TransportFault(
        kind=kind,
        detail=redact(redact(said, parameters))[:1000],
        retry=retry,
        retry_after=retry_after(headers),
    )


def _kind_of(error: Exception, said: str) -> tuple[str, bool]:
    status = getattr(error, "status_code", None)
    if isinstance(error, ContextOverflowError):
        return "prompt_too_long", False
    if status in (400, 422) and _SCHEMA_REFUSED.search(said):
        return "schema_refused", True
    if status and status >= 400:
        return kind_of_status(status, said)
    # An error inside a stream that began with 200 is known only by its body.
    if getattr(error, "body", None):
        return ("server_error", True) if _PASSING.search(said) else ("request_refused", False)
    if "Timeout" in type(error).__name__:
        return "stream_stalled", True
    if "ConnectError" in repr(error.__cause__) + repr(getattr(error.__cause__, "__cause__", "")):
        return "unreachable", True
    return "stream_dropped", True


def kind_of_status(status: int, said: str) -> tuple[str, bool]:
    if status == 402 or (status < 500 and _OUT_OF_MONEY.search(said)):
        return "quota_spent", False
    if status == 413 or "Request too large" in said:
        return "prompt_too_long", False
    if status == 429:
        return "rate_limited", True
    if status >= 500 or status in (408, 409):
        return "server_error", True
    known = {401: "bad_key", 403: "bad_key", 404: "unknown_model"}
    return known.get(status, "request_refused"), False


def retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", value := headers.get(name, "").strip()):
            return float(value) * scale
    date = parsedate_tz(headers.get("retry-after", ""))
    return max(0.0, mktime_tz(date) - time.time()) if date else None
