"""What each stage did: the records of the trail, and the events that report it as it happens."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import NonNegativeFloat, NonNegativeInt

from langgraph_app.core.types import Value


class Usage(Value):
    calls: NonNegativeInt = 0
    input_tokens: NonNegativeInt = 0
    output_tokens: NonNegativeInt = 0
    dollars: NonNegativeFloat = 0.0
    estimated: bool = False
    """Some tokens were estimated, because the provider reported none."""
    unpriced: bool = False
    """Some calls went to a model with no known price, so `dollars` is too low."""

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def total(usages: Iterable[Usage]) -> Usage:
    parts = list(usages)
    return Usage(
        calls=sum(part.calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        dollars=sum(part.dollars for part in parts),
        estimated=any(part.estimated for part in parts),
        unpriced=any(part.unpriced for part in parts),
    )


class Call(Value):
    """One attempt at a model, search or tool call, failed ones too."""

    key: str
    """Unique within a run, and the same when a resumed run makes the same attempt."""
    stage: str
    kind: Literal["model", "search", "tool"] = "model"
    target: str
    """`provider:name` of a model, or the name of a retriever or a tool."""
    answered_by: str = ""
    """The model that the provider says answered, which may be a dated version or another."""
    prompt: str = ""
    """`name@version`."""
    prompt_sha256: str = ""
    stop: str = ""
    """Why the model stopped, in the provider's word."""
    fault: str | None = None
    """The kind of fault, when the call failed or its reply was refused."""
    detail: str = ""
    usage: Usage = Usage()
    seconds: float = 0.0


class RecordedCall(Value):
    call: Call
    reply: str


class Repair(Value):
    action: Literal["mend", "inherit", "patch", "correct", "retry", "fallback", "rewrite", "cut"]
    fault: str
    """The kind of fault that called for it."""
    detail: str = ""
    before: str = ""
    after: str = ""
    model: str = ""
    prompt: str = ""


class Receipt(Value):
    path: str
    sha256: str


class StageRecord(Value):
    id: str = ""
    """Unique within a run. Empty in what was stored before visits had ids."""
    stage: str
    kind: str
    seconds: NonNegativeFloat
    reads: tuple[str, ...] = ()
    inputs: tuple[Receipt, ...] = ()
    """The hashes of what it read."""
    receipts: tuple[Receipt, ...] = ()
    tools: tuple[str, ...] = ()
    calls: tuple[Call, ...] = ()
    repairs: tuple[Repair, ...] = ()
    skipped: str | None = None
    """Why a helper did nothing."""
    abandoned: bool = False
    """The run went on without its result. It is here for the calls that it made."""

    @property
    def usage(self) -> Usage:
        return total(call.usage for call in self.calls)


def merge_trails(old: Iterable[Any], new: Iterable[Any]) -> tuple[StageRecord, ...]:
    """Adds records, each once, and never changes or removes one."""
    merged: dict[object, StageRecord] = {}
    for given in (*old, *new):
        record = given if isinstance(given, StageRecord) else StageRecord.model_validate(given)
        merged.setdefault(record.id or record, record)
    return tuple(merged.values())


Trail = Annotated[tuple[StageRecord, ...], merge_trails]
"""The type of the field `trail`, which every state under contract has."""


def route_of(trail: Iterable[StageRecord]) -> tuple[str, ...]:
    """The nodes that ran, in order. Helpers run inside a node."""
    return tuple(
        record.stage for record in trail if record.kind != "helper" and not record.abandoned
    )


class Event(Value):
    kind: Literal[
        "stage_started",
        "stage_finished",
        "stage_failed",
        "plan",
        "section_started",
        "draft_text",
        "section_finished",
        "note",
        "status",
    ]
    stage: str = ""
    section: int | None = None
    text: str = ""
    """By kind: the title, a heading, the section's whole text so far, a note or a run's status."""
    unverified: bool = False
    """True for a model's text that has not passed the gate."""
    record: StageRecord | None = None
    """With `stage_finished` and `stage_failed`."""
