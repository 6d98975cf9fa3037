"""Progress, in the one shape that the command line, the API and the desk all read."""

from typing import Literal

from langgraph_app.core.trail import StageRecord
from langgraph_app.core.types import Value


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
