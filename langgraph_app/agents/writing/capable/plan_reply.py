"""The shape in which a capable model plans, and what code holds that plan to."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel

from langgraph_app.agents.writing.context import is_loose
from langgraph_app.agents.writing.evidence import labels_of
from langgraph_app.article.evidence import Passage, Source
from langgraph_app.article.rules import Slot
from langgraph_app.checks.text import locate
from langgraph_app.checks.wording import faults_in
from langgraph_app.core.ports import Fault, Path
from langgraph_app.core.types import Line, Text


class Exclusion(BaseModel):
    source: Line
    passages: list[int] = []
    words: Text = ""
    secret: bool = False
    telltales: list[Line] = []
    reason: Line


class CardReply(BaseModel):
    source: Line
    listed: bool = True
    title: Line = ""
    publisher: Line = ""
    date: Line = ""


class ChartRequest(BaseModel):
    sql: Text
    kind: Literal["bar", "line"]
    title: Line
    section: int


class SectionPlan(BaseModel):
    was: int = 0
    keep: bool = False
    slot: int
    heading: Line = ""
    words: int
    points: list[Line] = []
    evidence: list[int] = []


class Outline(BaseModel):
    # What to leave out and what the answer is come first, so that the outline follows from them.
    on_topic: bool = True
    cannot: Line = ""
    length: int = 0
    withhold: list[Exclusion] = []
    conflicts: list[Line] = []
    gaps: list[Line] = []
    audience: Line = ""
    messages: list[Line] = []
    title: Line
    sections: list[SectionPlan]
    chart: ChartRequest | None = None
    links: list[Line] = []
    cards: list[CardReply] = []
    search_title: Line = ""
    description: Line = ""


class Calculation(BaseModel):
    purpose: Line
    sql: Text


class PlanReply(BaseModel):
    compute: list[Calculation] = []
    search: list[Line] = []
    open: list[Line] = []
    plan: Outline | None = None


def audit_evidence(
    outline: Outline,
    passages: Mapping[int, Passage],
    sources: Mapping[str, Source],
    tables: Mapping[str, str],
) -> Iterator[Fault]:
    """`tables` are the profiles that the model saw, which quote cells that no passage has."""
    ids = {label: id for id, label in labels_of(sources).items()}
    for n, exclusion in enumerate(outline.withhold):
        path: Path = ("plan", "withhold", n)
        source = ids.get(exclusion.source, "")
        own = [p for p in passages.values() if p.source == source]
        texts = [*(p.text for p in own), tables.get(source, "")]
        if not source or not {p.id for p in own}.issuperset(exclusion.passages):
            yield Fault("wrong_shape", "Name a source, and passages of that source.", path)
        elif exclusion.words and not any(locate(exclusion.words, text) for text in texts):
            yield Fault("wrong_shape", "No one passage of that source has those words.", path)
    for n, section in enumerate(outline.sections):
        if unknown := [id for id in section.evidence if id not in passages]:
            message = f"It lists passage {unknown[0]}, which was not given."
            yield Fault("unretrieved_source", message, ("plan", "sections", n))


def audit_sections(outline: Outline, slots: Sequence[Slot], titled: bool) -> Iterator[Fault]:
    filled, every = [section.slot for section in outline.sections], ("plan", "sections")
    if not filled or not 1 <= min(filled) <= max(filled) <= len(slots) or _jumbled(filled, slots):
        yield Fault("wrong_shape", f"Use the slots from 1 to {len(slots)}, in order.", every)
        return
    for n, slot in enumerate(slots, 1):
        if slot.heading and (n not in filled or (filled.count(n) > 1 and not slot.repeats)):
            yield Fault("wrong_shape", f'Give "{slot.heading}" one section, in slot {n}.', every)
            return
    lines: list[tuple[str, Path]] = [(outline.title, ("plan", "title"))] if titled else []
    lines += [
        (section.heading, (*every, n))
        for n, section in enumerate(outline.sections)
        if slots[section.slot - 1].heading is None
    ]
    for text, path in lines:
        if not text:
            yield Fault("empty_reply", "It needs a heading or title.", path)
        yield from (Fault(kind, message, path) for kind, message in faults_in(text, ()))


def _jumbled(filled: Sequence[int], slots: Sequence[Slot]) -> bool:
    """In a loose outline, the body's sections may come in any order."""
    free = [n for n, slot in enumerate(slots, 1) if slot.role == "body" and slot.heading is None]
    places = [free[0] if n in free and is_loose(slots) else n for n in filled]
    return places != sorted(places)
