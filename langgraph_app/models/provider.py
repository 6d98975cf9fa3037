"""The request and reply that every provider shares, and what a call costs in tokens and dollars."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Protocol

from langgraph_app.core.trail import Usage
from langgraph_app.core.types import Text, Value

Message = tuple[Literal["system", "user", "assistant"], str]
Ending = Literal["complete", "truncated", "refusal", "content_filter", "off_schema"]
OnText = Callable[[str], None]
_TOKENS_AN_IMAGE = 1600
_PIECE = re.compile(r"[^\W\d_]+|\d{1,3}")
_FREE = ("local", "ollama")
_NOT_CHARGED = {
    *("rate_limited", "quota_spent", "bad_key", "unknown_model", "unreachable"),
    *("request_refused", "schema_refused", "prompt_too_long"),
}
"""Faults that come before a model has read anything, so that nothing is charged."""


@dataclass(frozen=True)
class ModelRequest:
    messages: tuple[Message, ...]
    schema_name: str
    schema: Mapping[str, Any]
    expected_tokens: int
    """The provider adds its own headroom to this, to make the cap on output."""
    stretch: int = 1
    """How many times that cap to allow, after a reply was cut off."""
    squeeze: int = 0
    """How often to halve its room for thinking, to fit a budget or a server's limit."""
    images: tuple[bytes, ...] = ()


class TransportFault(Value):
    """A failure of the call itself, as opposed to a bad reply."""

    kind: str
    detail: Text
    words: Text = ""
    """The provider's own message, without secrets or the names of accounts."""
    cap_too_high: bool = False
    retry: bool = False
    retry_after: float | None = None


class ModelReply(Value):
    text: Text = ""
    ending: Ending = "complete"
    stop: Text = ""
    """The provider's own word for the ending."""
    model: Text = ""
    """The model that the provider says answered."""
    input_tokens: int | None = None
    """The whole prompt, cached parts included. None when the provider did not say."""
    output_tokens: int | None = None
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    failure: TransportFault | None = None


class Provider(Protocol):
    """One model."""

    def output_cap(self, request: ModelRequest) -> int: ...

    async def prepare(self) -> None: ...

    async def complete(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        """Stream each piece of text to `on_text`. A failed call is a Reply with a `failure`."""


def token_counts(usage: Mapping[str, Any] | None) -> dict[str, Any]:
    """The counts of a `ModelReply`, from LangChain's `usage_metadata`."""
    usage = usage or {}
    cache = usage.get("input_token_details", {})
    # Anthropic's cache writes come under their lifetime, with `cache_creation` then zero.
    written = ("cache_creation", "ephemeral_5m_input_tokens", "ephemeral_1h_input_tokens")
    return {
        "input_tokens": usage.get("input_tokens") or None,
        "output_tokens": usage.get("output_tokens") or None,
        "cache_read_tokens": cache.get("cache_read") or 0,
        "cache_write_tokens": sum(cache.get(name) or 0 for name in written),
    }


def estimate_tokens(text: str) -> int:
    # By bytes, since scripts that take more bytes also take more tokens.
    return -(-len(text.encode()) // 4)


def prompt_tokens(request: ModelRequest) -> int:
    text = "".join(text for _, text in request.messages)
    text += json.dumps(request.schema, separators=(",", ":"))
    return estimate_tokens(text) + _TOKENS_AN_IMAGE * len(request.images)


def prompt_was_cut(request: ModelRequest, reply: ModelReply) -> bool:
    """Ollama drops what does not fit its window and still answers. Its token count shows it."""
    sent = " ".join(text for _, text in request.messages)
    if reply.input_tokens is None or len(sent) <= 1500 or reply.input_tokens >= len(sent) / 5:
        return False
    # No tokenizer makes fewer tokens than there are words, and figures of up to three digits.
    return reply.input_tokens < max(len(sent) / 8, 0.8 * len(_PIECE.findall(sent)))


def price(
    model: str, tokens_in: int, tokens_out: int, read: int = 0, written: int = 0
) -> float | None:
    """In dollars. None when the model's price is not known."""
    provider, _, name = model.partition(":")
    if provider in _FREE:
        return 0.0
    if not is_priced(model):
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=max(tokens_in, read + written),
        output_tokens=tokens_out,
        cache_read_tokens=read,
        cache_write_tokens=written,
    )
    return float(genai_prices.calc_price(usage, name, provider_id=provider).total_price)


@cache
def is_priced(model: str) -> bool:
    provider, _, name = model.partition(":")
    if provider in _FREE:
        return True
    import genai_prices

    try:
        genai_prices.calc_price(genai_prices.Usage(input_tokens=1), name, provider_id=provider)
    except LookupError:
        return False
    return True


def most_usage(model: str, request: ModelRequest, output_cap: int, *, priced: bool) -> Usage:
    """The reservation. A third is added to the prompt, since its size is only an estimate."""
    tokens_in = prompt_tokens(request) * 4 // 3
    dollars = price(model, tokens_in, output_cap) if priced else None
    return Usage(
        calls=1,
        input_tokens=tokens_in,
        output_tokens=output_cap,
        dollars=dollars or 0,
        unpriced=dollars is None,
    )


def usage_of(model: str, request: ModelRequest, reply: ModelReply) -> Usage:
    """What the provider did not report is estimated and marked so, never taken as zero."""
    if reply.failure and reply.failure.kind in _NOT_CHARGED and not reply.text:
        return Usage(calls=1)
    tokens_in = reply.input_tokens or prompt_tokens(request)
    tokens_out = reply.output_tokens or estimate_tokens(reply.text)
    dollars = price(model, tokens_in, tokens_out, reply.cache_read_tokens, reply.cache_write_tokens)
    return Usage(
        calls=1,
        input_tokens=tokens_in,
        output_tokens=tokens_out,
        dollars=dollars or 0,
        estimated=reply.input_tokens is None or (reply.output_tokens is None and bool(reply.text)),
        unpriced=dollars is None,
    )
