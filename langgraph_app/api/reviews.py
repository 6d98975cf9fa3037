"""Deciding on a text that waits for review, and editing any text by hand."""

from typing import Literal

from fastapi import APIRouter, Depends
from pydantic import ConfigDict, Field

from langgraph_app.api.asking import ChosenId, TheCaller, TheService
from langgraph_app.core.review import Note, SectionEdit
from langgraph_app.core.types import Line, Text, Value
from langgraph_app.service import editing, reviews
from langgraph_app.service.editing import Manuscript
from langgraph_app.storage.reviews import Review
from langgraph_app.storage.runs import Run

router = APIRouter(prefix="/runs/{run_id}", tags=["review"])


class DecisionRequest(Value):
    """The record names the key's owner as the reviewer."""

    model_config = ConfigDict(extra="forbid")

    review: int
    """The `number` of the review that is being decided."""
    text_sha256: Line
    """The hash of the text that was shown."""
    action: Literal["approve", "reject", "edit"]
    notes: Text = ""
    """For the writer. A rejection needs them."""
    section: int | None = Field(default=None, ge=0)
    """The index in the document's `sections` that the notes are about. Null means all."""
    comments: tuple[Note, ...] = ()
    """With a rejection: more notes, each on its own sentence or section."""
    sources: tuple[Text, ...] = ()
    """With a rejection: URLs, or references that an upload returned, to read as well."""
    markdown: Text = ""
    """With an edit: the whole manuscript, changed."""
    edits: tuple[SectionEdit, ...] = ()
    """With an edit, in place of `markdown`: single sections."""
    vouch: tuple[Line, ...] = ()
    """Sentences, word for word, that the reviewer answers for by name."""
    withdraw: tuple[Line, ...] = ()
    """Sentences, word for word, that no one answers for any longer."""


class EditRequest(Value):
    model_config = ConfigDict(extra="forbid")

    markdown: Text
    """The manuscript, or the exported `article.md`, with your changes."""
    text_sha256: Line
    """The hash of the text that it was made from."""
    from_older: bool = False
    """Go on from this version though there is a later one, whose changes it will lack."""


async def _may_decide(caller: TheCaller) -> None:
    """Tells a writer so before telling them what is wrong with their decision."""
    caller.require("reviewer")


@router.get("/review")
async def read_review(service: TheService, caller: TheCaller, run_id: str) -> Review:
    """The text that is waiting, with each claim's verdict and evidence."""
    return await reviews.waiting(service, caller, run_id)


@router.post("/review", status_code=202, dependencies=[Depends(_may_decide)])
async def decide_review(
    service: TheService, caller: TheCaller, run_id: str, asked: DecisionRequest
) -> Run:
    """Approve, reject or edit. A late, repeated or stale decision gets 409."""
    decision = reviews.decision_of(caller, **asked.model_dump(exclude={"review"}))
    return await reviews.decide(service, caller, run_id, asked.review, decision, for_workers=True)


@router.get("/reviews")
async def list_reviews(service: TheService, caller: TheCaller, run_id: str) -> list[Review]:
    """Every review of the run, with its decision."""
    return await reviews.history(service, caller, run_id)


@router.get("/manuscript")
async def read_manuscript(service: TheService, caller: TheCaller, run_id: str) -> Manuscript:
    """The waiting or published text, as Markdown to edit."""
    return await editing.manuscript(service, caller, run_id)


@router.post("/edits", status_code=202)
async def edit_run(
    service: TheService, caller: TheCaller, run_id: str, asked: EditRequest, new_id: ChosenId
) -> Run:
    """Send your own text to the gate. For a published run, this makes a new version."""
    return await editing.save(
        service, caller, run_id, **dict(asked), new_id=new_id, for_workers=True
    )
