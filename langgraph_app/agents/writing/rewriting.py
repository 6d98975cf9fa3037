"""Narrow repair: asks again for just the sentences and headings at fault."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel

from langgraph_app.agents.writing.context import WritingContext
from langgraph_app.agents.writing.lines import Line, changed, lines_of
from langgraph_app.agents.writing.replies import plain_text, sentences_of
from langgraph_app.article.document import Document, Sentence, count_words
from langgraph_app.article.findings import Finding
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.trail import Repair
from langgraph_app.core.types import Line as OneLine
from langgraph_app.prompts.loader import render_prompt

Targets = dict[Line, list[Finding]]


class Fix(BaseModel):
    n: int
    src: list[int] = []
    calc: list[OneLine] = []
    text: str


class FixesReply(BaseModel):
    fixes: list[Fix]


def is_narrow(finding: Finding) -> bool:
    """Whether rewriting one sentence or heading can mend it."""
    on_a_sentence = finding.place is not None and finding.place.sentence is not None
    return on_a_sentence or finding.part in ("title", "heading")


async def rewrite(
    context: WritingContext, document: Document, findings: Iterable[Finding]
) -> Document:
    """One call for each section that has narrow findings. All else stays byte for byte."""
    narrow, by_section = [*filter(is_narrow, findings)], defaultdict[int, Targets](dict)
    for line in lines_of(document) if narrow else ():
        if context.may_change(line) and (
            own := [finding for finding in narrow if line.has(finding)]
        ):
            by_section[line.place.section if line.place else 0][line] = own
    replies = await all_of(_ask(context, document, s, each) for s, each in by_section.items())
    changes: dict[Line, list[Sentence]] = {}
    for targets, reply in zip(by_section.values(), replies, strict=True):
        for line, fix in zip(targets, sorted(reply.fixes, key=lambda fix: fix.n), strict=True):
            changes[line] = sentences_of(
                fix.text, line.kind, context.rules.language, fix.src, fix.calc
            )
            context.ports.repaired(
                Repair(
                    action="rewrite" if changes[line] else "cut",
                    fault=targets[line][0].check,
                    detail=targets[line][0].message,
                    before=line.sentence.text,
                    after=fix.text,
                )
            )
    return changed(document, changes)


async def _ask(
    context: WritingContext, document: Document, index: int, targets: Targets
) -> FixesReply:
    cited = [n for line in targets for n in line.sentence.passages]
    others = context.assignments[index].passages[: 2 if context.ports.small_model else None]
    ids = [passage.id for passage in context.checks.cited((*cited, *others))]
    prompt = render_prompt(
        "rewrite",
        "sentences",
        rules=context.house_rules,
        stated=context.checks.stated,
        sources=context.shown(ids),
        section=plain_text(document.sections[index]),
        targets=[
            {
                "kind": {"paragraph": "sentence", "table": "table row"}.get(line.kind, line.kind),
                "text": line.shown,
                "src": list(line.sentence.passages),
                "problems": " ".join(dict.fromkeys(finding.message for finding in findings)),
            }
            for line, findings in targets.items()
        ],
    )
    counted = {"fixes": {"minItems": len(targets), "maxItems": len(targets)}, "calc": None}
    return await context.ports.ask(
        Ask(
            prompt,
            FixesReply,
            label=f"rewrite in section {index + 1}",
            words=sum(20 + count_words(line.sentence.text) for line in targets),
            narrow=counted if context.ports.small_model else {},
            audit=lambda reply: _audit(reply, [*targets], ids),
        )
    )


def _audit(reply: FixesReply, lines: Sequence[Line], ids: Sequence[int]) -> Iterator[Fault]:
    if sorted(fix.n for fix in reply.fixes) != list(range(1, len(lines) + 1)):
        yield Fault("wrong_shape", f"Give one fix for each n from 1 to {len(lines)}.")
        return
    for i, fix in enumerate(reply.fixes):
        if unknown := [n for n in fix.src if n not in ids]:
            message = f"It cites passage {unknown[0]}, which was not given."
            yield Fault("unretrieved_source", message, ("fixes", i))
        if not lines[fix.n - 1].in_body and not fix.text.strip():
            yield Fault("empty_reply", "A title or heading cannot be left out.", ("fixes", i))
