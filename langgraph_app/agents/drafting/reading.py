"""A model reads a draft for flow, and each claim beside its quote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.checks.support import statement_of
from langgraph_app.core.asking import Ask, Fault
from langgraph_app.core.document import Document, Place, Sentence
from langgraph_app.core.findings import Claim, Finding, Judgement, Part
from langgraph_app.core.parallel import all_of
from langgraph_app.core.types import Line, Tier
from langgraph_app.prompts.loader import render_prompt

_LINES_A_CALL = 130
"""A usual article is read whole. A longer one is read in parts, at once, with its plan in view."""


class Remark(BaseModel):
    n: int
    why: Line


class ReviewReply(BaseModel):
    supported: list[int]
    unsupported: list[Remark]
    flow: list[Remark]
    expand: list[Remark]


@dataclass
class Review:
    judgements: list[Judgement] = field(default_factory=list)
    flow: list[Finding] = field(default_factory=list)
    expand: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class _Line:
    part: Part
    place: Place | None
    sentence: Sentence
    text: str
    quote: str = ""
    needs_verdict: bool = False


async def read(
    desk: Desk, document: Document, claims: Sequence[Claim], since: Document | None = None
) -> Review:
    """With `since`, a version that it has read, it reads only the lines that are new."""
    known = {line.sentence for line in _lines(desk, since, ())} if since else set()
    lines = [
        x for x in _lines(desk, document, claims) if x.needs_verdict or x.sentence not in known
    ]
    parts, name = -(-len(lines) // _LINES_A_CALL), "verdicts" if since else "review"
    batches = [lines[len(lines) * n // parts : len(lines) * (n + 1) // parts] for n in range(parts)]
    replies = await all_of(_ask(desk, batch, f"{name} {n}") for n, batch in enumerate(batches, 1))
    review = Review()
    for batch, reply in zip(batches, replies, strict=True):
        for n, line in enumerate(batch, 1):
            if desk.only is None or (line.place and line.place.section == desk.only):
                _take(review, line, n, reply)
    return review


def _lines(desk: Desk, document: Document, claims: Sequence[Claim]) -> Iterator[_Line]:
    by_place = {claim.place: claim for claim in claims if claim.part == "body"}
    if title := document.title:
        yield _Line("title", None, Sentence(text=title), f"# {title}")
    for place, block, sentence in document.walk():
        if (heading := document.sections[place.section].heading) and not (
            place.block or place.sentence
        ):
            yield _Line(
                "heading", Place(section=place.section), Sentence(text=heading), f"## {heading}"
            )
        text, claim = statement_of(block, sentence), by_place.get(place)
        quote, asked = claim.quote if claim else "", _needs_verdict(desk, place, sentence, claim)
        if asked and not quote:
            quote = " ".join(passage.text for passage in desk.grounds.cited(sentence.passages))
        yield _Line(
            "body", place, sentence, text, "(the same words)" if quote == text else quote, asked
        )


def _needs_verdict(desk: Desk, place: Place, sentence: Sentence, claim: Claim | None) -> bool:
    """A weak claim, and in Premium any claim, that no model has read in these words."""
    verdicts = {"weak", "supported"} if desk.brief.tier == Tier.PREMIUM else {"weak"}
    unread = (sentence.text, sentence.passages) not in desk.grounds.judged
    unsettled = claim is not None and claim.verdict in verdicts and claim.settled_by == "code"
    return unread and unsettled and place.section in desk.open_sections


async def _ask(desk: Desk, lines: list[_Line], label: str) -> ReviewReply:
    asked = [n for n, line in enumerate(lines, 1) if line.needs_verdict]
    prompt = render_prompt(
        "editor",
        "review",
        piece=desk.rules.purpose,
        rules=desk.house_rules[:2],
        plan=desk.plan,
        lines=lines,
        asked=asked,
    )

    def audit(reply: ReviewReply) -> Iterator[Fault]:
        named = (*reply.supported, *(r.n for r in (*reply.unsupported, *reply.flow, *reply.expand)))
        if strays := [n for n in named if not 1 <= n <= len(lines)]:
            yield Fault("wrong_shape", f"There is no sentence {strays[0]}.")
        ruled = {*reply.supported, *(remark.n for remark in reply.unsupported)}
        if missing := [n for n in asked if n not in ruled]:
            yield Fault("missing_verdict", f"These sentences still need a verdict: {missing}.")

    return await desk.ports.ask(Ask(prompt, ReviewReply, label, 100 + 5 * len(lines), audit=audit))


def _take(review: Review, line: _Line, n: int, reply: ReviewReply) -> None:
    text, place = line.sentence.text, line.place
    # Where the model says both, its objection stands.
    objection = next((r.why or "No reason was given." for r in reply.unsupported if r.n == n), "")
    if objection or n in reply.supported:
        review.judgements.append(
            Judgement(
                text=text,
                passages=line.sentence.passages,
                supported=not objection,
                reason=objection,
            )
        )
    review.flow += [
        Finding(check="editor", message=remark.why, part=line.part, place=place, text=text)
        for remark in reply.flow
        if remark.n == n
    ]
    review.expand += [
        Finding(check="expansion", message=remark.why, place=Place(section=place.section))
        for remark in reply.expand
        if remark.n == n and place
    ]
