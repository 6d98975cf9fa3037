"""A model reads a draft for flow, and each claim beside its quote."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.checks.support import statement_of
from langgraph_app.core.asking import Ask, Fault
from langgraph_app.core.document import Block, Document, Place, Sentence
from langgraph_app.core.findings import Claim, Finding, Judgement
from langgraph_app.core.parallel import all_of
from langgraph_app.core.types import Line, Tier
from langgraph_app.prompts.loader import render_prompt

_SENTENCES_A_CALL = 120
"""A usual article is read whole. A longer one is read in parts, at once, with its plan in view."""
_Entry = tuple[Place, Block, Sentence]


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


def awaiting_verdict(desk: Desk, document: Document, claims: Sequence[Claim]) -> set[Place]:
    """Weak claims, and in Premium all claims, that no model has read in these words."""
    verdicts = {"weak", "supported"} if desk.brief.tier == Tier.PREMIUM else {"weak"}
    places = {c.place for c in claims if c.verdict in verdicts and c.settled_by == "code"}
    return {
        place
        for place, _, sentence in document.walk()
        if place in places
        and place.section in desk.open_sections
        and (sentence.text, sentence.passages) not in desk.grounds.judged
    }


async def read(
    desk: Desk, document: Document, claims: Sequence[Claim], since: Document | None = None
) -> Review:
    """With `since`, a version that it has read, it reads only the sentences that are new."""
    awaiting = awaiting_verdict(desk, document, claims)
    known = {sentence for _, _, sentence in since.walk()} if since else set()
    entries = [entry for entry in document.walk() if entry[2] not in known or entry[0] in awaiting]
    quotes = {claim.place: claim.quote for claim in claims if claim.part == "body"}
    parts = -(-len(entries) // _SENTENCES_A_CALL)
    batches = [
        entries[len(entries) * n // parts : len(entries) * (n + 1) // parts] for n in range(parts)
    ]
    replies = await all_of(
        _ask(
            desk,
            document,
            batch,
            quotes,
            awaiting,
            f"{'verdicts' if since else 'review'} {n}",
        )
        for n, batch in enumerate(batches, 1)
    )
    review = Review()
    for batch, reply in zip(batches, replies, strict=True):
        _take(review, batch, reply, quotes, desk)
    return review


async def _ask(
    desk: Desk,
    document: Document,
    batch: list[_Entry],
    quotes: dict[Place | None, str],
    awaiting: Collection[Place],
    label: str,
) -> ReviewReply:
    lines, section = [], None
    for n, (place, block, sentence) in enumerate(batch, 1):
        heading = document.sections[place.section].heading or "(no heading)"
        quote, statement = quotes.get(place, ""), statement_of(block, sentence)
        if place in awaiting and not quote:
            quote = " ".join(passage.text for passage in desk.grounds.cited(sentence.passages))
        lines.append(
            {
                "n": n,
                "heading": heading if place.section != section else "",
                "text": statement,
                "quote": "(the same words)" if quote == statement else quote,
            }
        )
        section = place.section
    asked = [n for n, (place, _, _) in enumerate(batch, 1) if place in awaiting]
    prompt = render_prompt(
        "editor",
        "review",
        piece=desk.rules.purpose,
        rules=desk.house_rules[:2],
        plan=desk.plan,
        lines=lines,
        asked=asked,
    )
    return await desk.ports.ask(
        Ask(
            prompt,
            ReviewReply,
            label=label,
            words=100 + 5 * len(batch),
            audit=lambda reply: _audit(reply, asked, len(batch)),
        )
    )


def _audit(reply: ReviewReply, asked: list[int], count: int) -> Iterator[Fault]:
    remarks = (*reply.unsupported, *reply.flow, *reply.expand)
    if strays := [n for n in (*reply.supported, *(r.n for r in remarks)) if not 1 <= n <= count]:
        yield Fault("wrong_shape", f"There is no sentence {strays[0]}.")
    ruled = {*reply.supported, *(remark.n for remark in reply.unsupported)}
    if missing := [n for n in asked if n not in ruled]:
        yield Fault("missing_verdict", f"These sentences still need a verdict: {missing}.")


def _take(
    review: Review,
    batch: list[_Entry],
    reply: ReviewReply,
    claimed: Collection[Place | None],
    desk: Desk,
) -> None:
    # Where the model says both, its objection stands.
    verdicts = dict.fromkeys(reply.supported, "")
    verdicts |= {remark.n: remark.why or "No reason was given." for remark in reply.unsupported}
    for n, (place, _, sentence) in enumerate(batch, 1):
        if place.section not in desk.open_sections:
            continue
        remarks = [remark.why for remark in reply.flow if remark.n == n]
        if n in verdicts and place in claimed and sentence.passages:
            why = verdicts[n]
            review.judgements.append(
                Judgement(
                    text=sentence.text, passages=sentence.passages, supported=not why, reason=why
                )
            )
        elif verdicts.get(n):
            remarks.append(verdicts[n])
        review.flow += [
            Finding(check="editor", message=why, place=place, text=sentence.text) for why in remarks
        ]
        review.expand += [
            Finding(check="expansion", message=remark.why, place=Place(section=place.section))
            for remark in reply.expand
            if remark.n == n
        ]
