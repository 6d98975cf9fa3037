"""What each stage did: the records of the trail, and the events that report it as it happens."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, NonNegativeFloat, NonNegativeInt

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


def _require_kind(schema: dict[str, Any]) -> None:
    schema["required"] = sorted({"kind", *schema.get("required", ())})


class Event(Value):
    """Progress, as the command line, the API and the desk read it. Each kind is a subclass."""

    model_config = ConfigDict(json_schema_extra=_require_kind)

    # The API sends all these fields with every kind.
    kind: str
    stage: str = ""
    section: int | None = None
    text: str = ""
    unverified: bool = False
    """True for a model's text that has not passed the gate."""
    record: StageRecord | None = None


class StatusEvent(Event):
    """`text` is the run's new status."""

    kind: Literal["status"] = "status"


class StageStartedEvent(Event):
    kind: Literal["stage_started"] = "stage_started"


class StageFinishedEvent(Event):
    kind: Literal["stage_finished"] = "stage_finished"
    record: StageRecord


class StageFailedEvent(Event):
    """`text` is the error. There is no `record` if the stage's router failed."""

    kind: Literal["stage_failed"] = "stage_failed"


class PlanEvent(Event):
    """`text` is the planned title."""

    kind: Literal["plan"] = "plan"


class SectionStartedEvent(Event):
    """`text` is the section's heading."""

    kind: Literal["section_started"] = "section_started"
    section: int


class DraftTextEvent(Event):
    """`text` is the section's whole text so far."""

    kind: Literal["draft_text"] = "draft_text"
    section: int


class SectionFinishedEvent(Event):
    """`text` is the section's text."""

    kind: Literal["section_finished"] = "section_finished"
    section: int


class NoteEvent(Event):
    """`text` is a message for whoever watches the run."""

    kind: Literal["note"] = "note"


AnyEvent = Annotated[
    StatusEvent
    | StageStartedEvent
    | StageFinishedEvent
    | StageFailedEvent
    | PlanEvent
    | SectionStartedEvent
    | DraftTextEvent
    | SectionFinishedEvent
    | NoteEvent,
    Field(discriminator="kind"),
]
