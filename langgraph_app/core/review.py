"""A person's answer to a review: the value with which a paused run is resumed."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from langgraph_app.core.types import Line, Text, Value

MAX_NOTE = 20_000
MAX_MARKDOWN = 400_000


class Note(Value):
    """What a person asks of the writer, about one sentence, one section or the whole."""

    model_config = ConfigDict(extra="forbid")

    text: Text = Field(pattern=r"\S", max_length=MAX_NOTE)
    section: int | None = Field(default=None, ge=0)
    """An index into the document's `sections`, so counted from 0."""
    sentence: Line = Field(default="", max_length=MAX_NOTE)
    """Word for word, without markers. It needs no `section`."""


class SectionEdit(Value):
    section: int = Field(ge=0)
    markdown: Text = Field(max_length=200_000)
    """The section's new body, with citations as the text shown numbered them."""
    heading: Line | None = Field(default=None, max_length=300)


class Decision(Value):
    model_config = ConfigDict(extra="forbid", defer_build=False)

    action: Literal["approve", "reject", "edit"]
    text_sha256: Line
    """The hash of the text that was shown."""
    reviewer: Line = Field(min_length=1, max_length=200)
    notes: Text = Field(default="", max_length=20_000)
    section: int | None = Field(default=None, ge=0)
    """The section that the notes are about, counted from 0. None means all."""
    comments: tuple[Note, ...] = Field(default=(), max_length=200)
    """With a rejection: more notes, each on its own sentence or section."""
    sources: tuple[Text, ...] = Field(default=(), max_length=100)
    """With a rejection: files and URLs to read beside the brief's."""
    markdown: Text = Field(default="", max_length=MAX_MARKDOWN)
    """With an edit: the whole text, as its manuscript or `article.md` was changed."""
    edits: tuple[SectionEdit, ...] = ()
    """With an edit, in place of `markdown`: single sections."""
    vouch: tuple[Line, ...] = ()
    """Sentences, word for word, that the reviewer answers for by name."""
    withdraw: tuple[Line, ...] = ()
    """Sentences, word for word, that no one answers for any longer."""

    @property
    def all_notes(self) -> tuple[Note, ...]:
        own = [Note(text=self.notes, section=self.section)] if self.notes.strip() else []
        return (*own, *self.comments)

    @property
    def changes_text(self) -> bool:
        return bool(self.markdown or self.edits)

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.action == "reject" and not self.all_notes:
            raise ValueError("a rejection needs notes for the writer")
        if self.action == "edit" and not (self.changes_text or self.vouch or self.withdraw):
            raise ValueError("an edit needs a changed text, or a vouch to give or withdraw")
        if self.action != "edit" and self.changes_text:
            raise ValueError("edits are taken only with the action 'edit'")
        if self.markdown and self.edits:
            raise ValueError("give either markdown or edits")
        if self.action != "reject" and (self.sources or self.comments):
            raise ValueError("sources and comments are taken only with the action 'reject'")
        if self.action == "approve" and self.withdraw:
            raise ValueError("a vouch is withdrawn with the action 'edit', so that the gate runs")
        return self
