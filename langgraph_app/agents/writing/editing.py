"""Brings a draft to where every line is settled: reads it, mends it, and reads what changed."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from langgraph_app.agents.writing.context import WritingContext
from langgraph_app.agents.writing.lines import Line, changed, changed_plan, lines_of
from langgraph_app.agents.writing.review import ReviewResult, ReviewTask, review
from langgraph_app.agents.writing.rewriting import is_narrow, rewrite
from langgraph_app.agents.writing.stepwise.filtering import stands_alone
from langgraph_app.article.document import Document, Place, Sentence
from langgraph_app.article.findings import Finding
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.checks.claims.entailment import UNREAD
from langgraph_app.checks.gate import inspect_seo
from langgraph_app.checks.structure import too_long
from langgraph_app.core.trail import Repair

READINGS = 4
_CONTRADICTED = ("blocked", "local_model")
_TRIES_AT_A_LINE = 2
"""Readings in which the model may mend what code refuses. After them, code cuts it."""


@dataclass
class Edited:
    context: WritingContext
    """With the new judgements, and any change to the plan's search lines and chart."""
    document: Document
    lacks: list[Finding] = field(default_factory=list)
    unresolved: list[Finding] = field(default_factory=list)
    repairs: int = 0


async def edit_with_judge(
    context: WritingContext, document: Document, *, every_line: bool
) -> Edited:
    """With `every_line` false, the model sees to only the lines that the checks refuse."""
    result, unconfirmed = Edited(context, document), set[str]()
    # None stands for all. Later readings keep to the sections in which something changed.
    touched: set[int | None] | None = None if every_line else set()
    for turn in range(1, READINGS + 1):
        refused, doubts = await _inspect(result, every_line)
        if turn > _TRIES_AT_A_LINE and (cuts := _cuts(result, refused)):
            touched = {*(touched or ()), *_apply(result, cuts)}
            refused, doubts = await _inspect(result, every_line)
        request = _request(result, turn, touched, refused, doubts, unconfirmed, every_line)
        if not (request.asked or request.open):
            break
        found = await review(context.ports, result.context.checks, request)
        unconfirmed = found.unconfirmed
        touched = _take(result, found, refused, last=turn == READINGS)
    return result


async def edit_without_judge(context: WritingContext, document: Document) -> Edited:
    """What the checks refuse is rewritten once, if the model is up to that, and otherwise cut."""
    result = Edited(context, document)
    findings = [*filter(is_narrow, (await context.inspect(document)).blocking)]
    if findings and not context.ports.small_model:
        result.document, result.repairs = await rewrite(context, document, findings), len(findings)
    refused, _ = await _inspect(result, every_line=False)
    cuts = _cuts(result, refused)
    # No model reads it again, so a sentence that leans on a cut one goes with it.
    lines = list(lines_of(result.document))
    for before, line in pairwise(lines):
        follows = line.place and line.place.sentence and before in cuts
        if follows and line not in cuts and not stands_alone(line.sentence.text):
            cuts |= _cuts(result, {line: [Finding(check="dangling", message="It leant on a cut.")]})
    _apply(result, cuts)
    return result


async def _inspect(
    result: Edited, every_line: bool
) -> tuple[dict[Line, list[Finding]], dict[Line, str]]:
    """By line: what the checks refuse, and what they only doubt."""
    context, document, plan = result.context, result.document, result.context.plan
    if every_line:
        # The local model would spend seconds on what the judge is about to read.
        context = replace(context, checks=replace(context.checks, meaning=None))
    found = await context.inspect(document)
    if every_line and plan.description:
        seo = Seo(made_from="", title=plan.search_title, description=plan.description, slug="a")
        article = Article(made_from="", document=document, language=context.rules.language)
        listing = await asyncio.to_thread(inspect_seo, seo, article, context.checks)
        found.findings += listing.findings
        found.claims += listing.claims
    # What a judge has not said, a judge may overturn.
    doubtful = {
        claim.text: " ".join(reason for reason in claim.reasons if reason != UNREAD)
        for claim in found.claims
        if claim.standing == "doubtful" or (claim.standing, claim.settled_by) == _CONTRADICTED
    }
    certain = [f for f in found.blocking if f.check != "claims" or f.text not in doubtful]
    blocking = certain if context.ports.profile.judges else found.blocking
    refused, doubts = {}, {}
    for line in lines_of(document, plan if every_line else None):
        if own := [finding for finding in blocking if line.has(finding)]:
            refused[line] = own
        elif line.sentence.text in doubtful:
            doubts[line] = doubtful[line.sentence.text]
    return refused, doubts


def _request(
    result: Edited,
    turn: int,
    touched: set[int | None] | None,
    refused: Mapping[Line, Sequence[Finding]],
    doubts: Mapping[Line, str],
    unconfirmed: set[str],
    every_line: bool,
) -> ReviewTask:
    context, document, checks = result.context, result.document, result.context.checks
    lines = list(lines_of(document, context.plan if every_line else None))
    theirs = {*checks.vouched, *context.hand_written, *context.fixed_headings}
    # A person answers for what they typed or vouched for, and a template for its own headings.
    ours = [x for x in lines if x.sentence.text not in theirs]
    unjudged = [x for x in ours if x.key not in checks.judged and (every_line or x in doubts)]
    asked = [*unjudged, *(line for line in refused if context.may_change(line))]
    reread = [x for x in ours if touched is None or x.section in touched]
    notes = {line: f"Code wonders: {doubt}" for line, doubt in doubts.items() if doubt}
    notes |= {
        x: "Your quote for it was not in the evidence." for x in ours if x.key[0] in unconfirmed
    }
    notes |= {x: f"Must change: {' '.join(f.message for f in refused[x])}" for x in refused}
    return ReviewTask(
        label=f"reading {turn}",
        lines=lines,
        asked=asked,
        open=[line for line in (*asked, *reread) if context.may_change(line)],
        notes={line: note for line, note in notes.items() if line in asked},
        excess=too_long(document, context.rules),
        evidence=checks.passages if refused or not checks.judgements else (),
        plan=context.plan,
        gaps=context.research.coverage.gaps,
    )


def _take(
    result: Edited, found: ReviewResult, refused: Mapping[Line, Sequence[Finding]], *, last: bool
) -> set[int | None]:
    """Returns the sections whose words changed."""
    mends = {line: m for line, m in found.mends.items() if m.sentences != [line.sentence]}
    # A line that only gained its arithmetic keeps its key, and has to be ruled on afresh.
    again = {(s.text, s.passages) for mend in mends.values() for s in mend.sentences}
    # The model must call a repeat unsupported to mend it. That says nothing of its twin.
    repeats = {x.key for x, why in refused.items() if all(f.check == "repetition" for f in why)}
    moot = repeats if last else repeats | again
    result.context = result.context.with_judgements(
        j for j in found.judgements if j.supported or (j.text, j.passages) not in moot
    )
    result.lacks += [
        Finding(check="expansion", message=what, place=Place(section=line.section or 0))
        for line, what in found.lacks
    ]
    if last:
        # No reading would follow a change. The gate refuses what was found unsupported.
        result.unresolved += [
            Finding(check="editor", message=m.why, text=line.sentence.text, blocking=False)
            for line, m in mends.items()
        ]
        mends = {}
    for line, [new] in found.cited.items():
        _record(result, "mend", "citations", f"It now cites {[*new.passages]}.", line, [new])
    for line, mend in mends.items():
        action = "rewrite" if mend.sentences else "cut"
        fault = refused[line][0].check if line in refused else mend.fault
        if [sentence.text for sentence in mend.sentences] == [line.sentence.text]:
            action, fault = "mend", "citations"
        _record(result, action, fault, mend.why, line, mend.sentences)
    _apply(result, {**found.cited, **{line: mend.sentences for line, mend in mends.items()}})
    return {line.section for line in mends}


def _cuts(result: Edited, refused: Mapping[Line, Sequence[Finding]]) -> dict[Line, list[Sentence]]:
    cuts: dict[Line, list[Sentence]] = {}
    for line, (finding, *_) in refused.items():
        if line.kind not in ("title", "heading") and result.context.may_change(line):
            _record(result, "cut", finding.check, finding.message, line, [])
            cuts[line] = []
    return cuts


def _apply(result: Edited, changes: Mapping[Line, Sequence[Sentence]]) -> set[int | None]:
    result.document = changed(result.document, changes)
    result.context = replace(result.context, plan=changed_plan(result.context.plan, changes))
    return {line.section for line in changes}


def _record(
    result: Edited, action: str, fault: str, why: str, line: Line, new: Iterable[Sentence]
) -> None:
    after = " ".join(sentence.text for sentence in new)
    repair = {"action": action, "fault": fault, "detail": why, "before": line.sentence.text}
    result.context.ports.repaired(Repair.model_validate(repair | {"after": after}))
    result.repairs += 1
