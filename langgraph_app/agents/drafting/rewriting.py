"""Narrow repair: asks again for just the sentences and headings at fault."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.agents.drafting.replies import Item, citing, sentences_of
from langgraph_app.agents.drafting.sections import plain_text
from langgraph_app.agents.drafting.stepwise import one_sentence
from langgraph_app.core.asking import Ask, Fault
from langgraph_app.core.document import Document, Place, Section, Sentence, count_words
from langgraph_app.core.findings import Claim, Finding
from langgraph_app.core.parallel import all_of
from langgraph_app.core.trail import Repair
from langgraph_app.core.types import one_line
from langgraph_app.prompts.loader import render_prompt


class Fix(BaseModel):
    n: int
    src: list[int]
    text: str


class FixesReply(BaseModel):
    fixes: list[Fix]


@dataclass(frozen=True)
class _Target:
    place: Place | None
    """None for the title."""
    kind: str
    sentence: Sentence
    findings: list[Finding]


def is_narrow(finding: Finding) -> bool:
    """Whether rewriting one sentence or heading can mend it."""
    on_a_sentence = finding.place is not None and finding.place.sentence is not None
    return on_a_sentence or finding.part in ("title", "heading")


def weak_findings(claims: Iterable[Claim]) -> list[Finding]:
    """Weak claims that no model or reviewer has settled. Each is rewritten once."""
    message = "It is unclear that the passage says this. Keep to what it says."
    return [
        Finding(check="weak_claim", message=message, place=c.place, text=c.text, quote=c.quote)
        for c in claims
        if c.verdict == "weak" and c.settled_by == "code" and c.part == "body"
    ]


async def rewrite(desk: Desk, document: Document, findings: Iterable[Finding]) -> Document:
    """One call for each section that has narrow findings. All else stays byte for byte."""
    by_place: dict[Place | None, list[Finding]] = defaultdict(list)
    for finding in filter(is_narrow, findings):
        by_place[finding.place].append(finding)
    by_section: dict[int, list[_Target]] = defaultdict(list)
    for place, found in by_place.items():
        if desk.only is None or (place and place.section == desk.only):
            by_section[place.section if place else 0].append(_target(document, place, found))
    replies = await all_of(_ask(desk, document, s, targets) for s, targets in by_section.items())
    changes: dict[Place, Sequence[Sentence]] = {}
    for targets, reply in zip(by_section.values(), replies, strict=True):
        for target, fix in zip(targets, sorted(reply.fixes, key=lambda fix: fix.n), strict=True):
            _record(desk, target, fix)
            if target.place and target.place.sentence is not None:
                item = Item(src=fix.src, text=fix.text)
                changes[target.place] = sentences_of(item, target.kind, desk.rules.language)
            else:
                document = _retitled(document, target.place, one_line(fix.text))
    return document.with_sentences(changes)


def _target(document: Document, place: Place | None, findings: list[Finding]) -> _Target:
    if place is None:
        return _Target(None, "title", Sentence(text=document.title), findings)
    section = document.sections[place.section]
    if place.block is None or place.sentence is None:
        return _Target(place, "heading", Sentence(text=section.heading), findings)
    block = section.blocks[place.block]
    return _Target(place, block.kind, block.sentences[place.sentence], findings)


def _retitled(document: Document, place: Place | None, text: str) -> Document:
    if place is None:
        return Document(title=text, sections=document.sections)
    blocks = document.sections[place.section].blocks
    return document.with_sections({place.section: Section(heading=text, blocks=blocks)})


def _record(desk: Desk, target: _Target, fix: Fix) -> None:
    first = target.findings[0]
    desk.ports.repaired(
        Repair(
            action="rewrite" if fix.text.strip() else "cut",
            fault=first.check,
            detail=first.message,
            before=target.sentence.text,
            after=fix.text,
        )
    )


async def _ask(desk: Desk, document: Document, index: int, targets: list[_Target]) -> FixesReply:
    small = desk.ports.small_model
    cited = [n for target in targets for n in target.sentence.passages]
    others = () if small and cited else desk.assignments[index].passages[: 2 if small else None]
    ids = [passage.id for passage in desk.grounds.cited(dict.fromkeys((*cited, *others)))]
    prompt = render_prompt(
        "rewrite",
        "sentences",
        rules=desk.house_rules,
        stated=desk.grounds.stated,
        passages=desk.shown(ids),
        section="" if small and cited else plain_text(document.sections[index]),
        targets=[
            {
                "kind": {"paragraph": "sentence", "table": "table row"}.get(t.kind, t.kind),
                "text": t.sentence.text,
                "src": list(t.sentence.passages),
                "problems": " ".join(dict.fromkeys(f.message for f in t.findings)),
            }
            for t in targets
        ],
    )
    prose = small and desk.rules.language == "en" and all(t.kind == "paragraph" for t in targets)
    return await desk.ports.ask(
        Ask(
            prompt,
            FixesReply,
            label=f"rewrite in section {index + 1}",
            words=sum(20 + count_words(target.sentence.text) for target in targets),
            narrow={
                "fixes": {"minItems": len(targets), "maxItems": len(targets)},
                "n": {"enum": list(range(1, len(targets) + 1))},
                "src": citing(ids) | ({"maxItems": min(1, len(ids))} if small else {}),
                "text": one_sentence(prompt.user) if prose else {},
            },
            audit=lambda reply: _audit(reply, targets, ids),
        )
    )


def _audit(reply: FixesReply, targets: list[_Target], ids: Sequence[int]) -> Iterator[Fault]:
    if sorted(fix.n for fix in reply.fixes) != list(range(1, len(targets) + 1)):
        yield Fault("wrong_shape", f"Give one fix for each n from 1 to {len(targets)}.")
        return
    for i, fix in enumerate(reply.fixes):
        if unknown := [n for n in fix.src if n not in ids]:
            message = f"It cites passage {unknown[0]}, which was not given."
            yield Fault("unretrieved_source", message, ("fixes", i))
        if targets[fix.n - 1].kind in ("title", "heading") and not fix.text.strip():
            yield Fault("empty_reply", "A title or heading cannot be left out.", ("fixes", i))
