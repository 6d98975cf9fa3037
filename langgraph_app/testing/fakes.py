"""A model for tests that need no HTTP. It runs the real ladder, budgets and record."""

import asyncio
from typing import Any

from langgraph_app.core.ports import Profile, Services
from langgraph_app.core.types import Tier
from langgraph_app.models.faults import kind_of_status
from langgraph_app.models.gateway import Gateway
from langgraph_app.models.provider import (
    ModelReply,
    ModelRequest,
    OnText,
    TransportFault,
    estimate_tokens,
    prompt_tokens,
)
from langgraph_app.models.settings import ModelSettings
from langgraph_app.testing.question import Question
from langgraph_app.testing.script import Outcome, Script

_BREAKS = {"stall": "stream_stalled", "error": "server_error"}
_ENDINGS = {"stop": "complete", "length": "truncated"}


class ScriptedModel:
    def __init__(self, script: Script) -> None:
        self.script = script

    def output_cap(self, request: ModelRequest) -> int:
        return 2 * request.expected_tokens + 200

    async def prepare(self) -> None:
        """There is nothing to load."""

    async def complete(self, request: ModelRequest, on_text: OnText) -> ModelReply:
        text = "\n".join(text for _, text in request.messages)
        outcome = self.script.play(Question(request.schema_name, request.schema, text))
        await (asyncio.Event().wait() if outcome.breaks == "hang" else asyncio.sleep(0))
        if failure := _failure(outcome):
            return ModelReply(failure=failure)
        on_text(outcome.text)
        read = {"true": prompt_tokens(request), "prompt_cut": 10, "missing": None}[outcome.usage]
        return ModelReply.model_validate(
            {
                "text": outcome.text,
                "ending": _ENDINGS.get(outcome.stop, outcome.stop),
                "stop": outcome.stop,
                "input_tokens": read,
                "output_tokens": read and estimate_tokens(outcome.text),
            }
        )


def _failure(outcome: Outcome) -> TransportFault | None:
    if outcome.status >= 400:
        kind, retry = kind_of_status(outcome.status, outcome.code)
        return TransportFault(kind=kind, detail=outcome.code, retry=retry)
    if outcome.breaks:
        kind = _BREAKS.get(outcome.breaks, "stream_dropped")
        return TransportFault(kind=kind, detail=outcome.breaks, retry=True)
    return None


def scripted_services(
    script: Script,
    *,
    tier: Tier = Tier.STANDARD,
    model: str = "scripted:model",
    profile: Profile | None = None,
    **more: Any,
) -> Services:
    """Services in which `script` answers for every role. `more` are other fields of `Services`."""
    profiles = {model: profile} if profile else {}
    settings = ModelSettings(
        default=model, backoff_seconds=0, transport_attempts=4, profiles=profiles
    )
    gateway = Gateway(settings, {model: ScriptedModel(script)})
    return Services(models=gateway.for_tier(tier), **more)
