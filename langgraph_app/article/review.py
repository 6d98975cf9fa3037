"""What a reviewer is shown, and how their decision applies to the article."""

from collections.abc import Callable, Iterable, Sequence

from langgraph_app.article.document import Document
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Report, Vouch
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.core.ports import Tool
from langgraph_app.core.review import Decision, Note
from langgraph_app.core.types import Value


class ReviewRequest(Value):
    round: int
    """Counted from 1 within a run."""
    text: str
    text_sha256: str
    article: Article
    seo: Seo | None = None
    report: Report
    """It fails only where a person has had a hand in the text, which then cannot be approved."""
    research: Research | None = None
    problem: str = ""
    """Why the last decision was not taken, when the same review is asked again."""
    rejections_left: int | None = None
    """How many more times the text may go back to the writer."""
    hand_written: tuple[str, ...] = ()
    """The lines that a person typed. A rejection keeps each, unless a note names it."""


def lines_in(document: Document, seo: Seo | None = None) -> dict[str, int | None]:
    """Every line that a person can type, vouch for or put a note on, with its section."""
    listing = (seo.title, seo.description, seo.slug) if seo else ()
    lines: dict[str, int | None] = dict.fromkeys((document.title, *listing))
    for s, section in enumerate(document.sections):
        texts = [sentence.text for sentence in section.sentences]
        lines |= dict.fromkeys((section.heading, *texts, *(b.code for b in section.blocks)), s)
    return {text: section for text, section in lines.items() if text}


def locate_notes(notes: Iterable[Note], document: Document) -> list[Note]:
    """The notes, each note on a sentence with its section filled in."""
    lines = lines_in(document)
    return [
        note.model_copy(update={"section": lines.get(note.sentence)}) if note.sentence else note
        for note in notes
    ]


def note_problem(notes: Iterable[Note], document: Document, seo: Seo | None) -> str | None:
    """A message if a note names a section or a sentence that the text does not have."""
    lines, sections = lines_in(document, seo), len(document.sections)
    for note in notes:
        if (note.section or 0) >= sections:
            return f"A note names section {(note.section or 0) + 1}, and the text has {sections}."
        if note.sentence and note.sentence not in lines:
            return "A note's sentence is not in the text. Give it word for word, without markers."
    return None


def protected_lines(hand_written: Iterable[str], notes: Sequence[Note]) -> tuple[str, ...]:
    """The lines that no model may change: all but those that a note is on, or quotes."""

    def is_named(line: str) -> bool:
        words = line.rstrip(".!?")
        # A heading of a word or two can be in a note by chance.
        quoted = len(words.split()) > 2 and any(words in note.text for note in notes)
        return quoted or any(note.sentence == line for note in notes)

    return tuple(line for line in hand_written if not is_named(line))


def vouches_after(earlier: Iterable[Vouch], decisions: Iterable[Decision]) -> list[Vouch]:
    standing = {vouch.text: vouch.reviewer for vouch in earlier}
    for decision in decisions:
        standing = {text: by for text, by in standing.items() if text not in decision.withdraw}
        standing |= dict.fromkeys(decision.vouch, decision.reviewer)
    return [Vouch(text=text, reviewer=reviewer) for text, reviewer in standing.items()]


def with_vouches(report: Report, vouches: Iterable[Vouch]) -> Report:
    """The report with these vouches applied. One given with an approval comes after the gate."""
    by = {vouch.text: vouch.reviewer for vouch in vouches}
    vouched = {"standing": "vouched", "settled_by": "reviewer"}
    claims = (
        claim.model_copy(update=vouched | {"vouched_by": by[claim.text]})
        if claim.text in by
        else claim
        for claim in report.claims
    )
    return report.model_copy(update={"claims": tuple(claims)})


def decision_problem(request: ReviewRequest, decision: Decision) -> str | None:
    """Why this decision cannot be taken, if it cannot."""
    document, claims = request.article.document, request.report.claims
    last = max((edit.section for edit in decision.edits), default=0)
    if decision.text_sha256 != request.text_sha256:
        return "The decision names another text than the one now waiting. Read it and decide again."
    if decision.action == "approve" and not request.report.passed:
        return "This text has not passed the gate. Edit it, vouch for its claims, or reject it."
    if decision.action == "reject" and request.rejections_left == 0:
        return (
            "The text has gone back to the writer as often as it may. The review stays open: "
            "edit the text by hand, approve it, or stop the run."
        )
    if last >= len(document.sections):
        return f"An edit names section {last + 1}, and the text has {len(document.sections)}."
    if not decision.changes_text and {*decision.vouch} - {*lines_in(document, request.seo)}:
        return "A sentence vouched for is not in the text. Give it word for word, without markers."
    if {*decision.withdraw} - {claim.text for claim in claims if claim.vouched_by}:
        return "No one has vouched for that sentence. Give it word for word, without markers."
    return note_problem(decision.all_notes, document, request.seo)


REVIEWER = Tool[Callable[[ReviewRequest], Decision]]("reviewer")
"""Pauses the run until a person decides. The graph provides it."""
