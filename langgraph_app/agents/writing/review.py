"""A capable model rules on each line with the evidence before it, and code confirms its quotes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil

from pydantic import BaseModel

from langgraph_app.agents.writing.context import house_rules
from langgraph_app.agents.writing.evidence import shown
from langgraph_app.agents.writing.lines import Line, changed, lines_of
from langgraph_app.agents.writing.replies import sentences_of
from langgraph_app.article.document import Document, Sentence
from langgraph_app.article.evidence import Passage
from langgraph_app.article.findings import Judgement
from langgraph_app.article.outputs import Plan
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.text import locate, terms
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports
from langgraph_app.core.types import Line as OneLine
from langgraph_app.prompts.loader import render_prompt

_ONE_CALL_WORDS = 1150
_LINES_A_CALL = 16
_MOST_CALLS = 40
_LINES_AROUND = 70
_FEWEST_WORDS_TO_CITE = 2


class Support(BaseModel):
    n: int
    quotes: list[OneLine]


class Objection(BaseModel):
    n: int
    why: OneLine
    src: list[int] = []
    calc: list[OneLine] = []
    text: str = ""


class Omission(BaseModel):
    n: int
    what: OneLine


class ReviewReply(BaseModel):
    supported: list[Support]
    no_claim: list[int]
    unsupported: list[Objection]
    flow: list[Objection]
    expand: list[Omission] = []


@dataclass(frozen=True)
class Mend:
    fault: str
    why: str
    sentences: list[Sentence]


@dataclass
class ReviewResult:
    judgements: list[Judgement] = field(default_factory=list)
    cited: dict[Line, list[Sentence]] = field(default_factory=dict)
    """Lines whose support was found in a passage that they did not cite, now citing it."""
    mends: dict[Line, Mend] = field(default_factory=dict)
    lacks: list[tuple[Line, str]] = field(default_factory=list)
    unconfirmed: set[str] = field(default_factory=set)
    """Lines passed on words that the evidence does not have."""


@dataclass(frozen=True)
class ReviewTask:
    """One reading of a piece."""

    label: str
    lines: Sequence[Line]
    asked: Collection[Line]
    """Those that need a ruling."""
    open: Collection[Line]
    """Those that it may object to."""
    notes: Mapping[Line, str] = field(default_factory=dict)
    excess: str = ""
    """How far the piece is over its length."""
    evidence: Collection[int] = ()
    """Passages to show beside the cited ones."""
    plan: Plan | None = None
    gaps: Sequence[str] = ()
    mends: bool = True


async def rule_on(
    ports: Ports, document: Document, checks: CheckContext
) -> tuple[Document, tuple[Judgement, ...]]:
    """Rulings on every line of someone's text. Only citations are added to it."""
    lines = list(lines_of(document))
    found = await review(ports, checks, ReviewTask("ruling", lines, lines, lines, mends=False))
    return changed(document, found.cited), tuple(found.judgements)


async def review(ports: Ports, checks: CheckContext, request: ReviewTask) -> ReviewResult:
    """A usual article is read in one call. A longer one is read in parts, at once."""
    asked, opened = {*request.asked}, {*request.open}
    own = [n for n, line in enumerate(request.lines) if line in asked or line in opened]
    words = sum(len(request.lines[n].shown.split()) for n in own)
    # A reply grows with the lines that need a ruling, and those are few after the first reading.
    needed = max(ceil(len(asked) / _LINES_A_CALL), ceil(len(own) / (2 * _LINES_AROUND)))
    parts = 1 if words <= _ONE_CALL_WORDS else min(_MOST_CALLS, needed)
    batches = [own[len(own) * n // parts : len(own) * (n + 1) // parts] for n in range(parts)]
    request, found = replace(request, asked=asked, open=opened), ReviewResult()
    results = await all_of(_ask(ports, checks, request, b, parts > 1) for b in batches if b)
    for mine, evidence, reply in results:
        _take(found, reply, mine, evidence, checks, request)
    return found


async def _ask(
    ports: Ports, checks: CheckContext, request: ReviewTask, batch: list[int], partial: bool
) -> tuple[dict[int, Line], list[Passage], ReviewReply]:
    mine = {n + 1: request.lines[n] for n in batch}
    asked = [n for n, line in mine.items() if line in request.asked]
    evidence = checks.cited(_evidence(request, [mine[n] for n in asked], partial))
    near = range(batch[0] - _LINES_AROUND, batch[-1] + _LINES_AROUND)
    prompt = render_prompt(
        "editor",
        "review",
        rules=checks.rules,
        house_rules=house_rules(checks.rules) if request.mends else [],
        mends=request.mends,
        stated=checks.stated,
        sources=shown(evidence, checks.sources),
        sourced=bool(checks.passages),
        plan=request.plan,
        gaps=request.gaps,
        draft="\n".join(_numbered(request, near, mine)),
        again=bool(checks.judgements) and request.mends,
        excess="" if partial else request.excess,
        first=min(mine),
        last=max(mine),
        asked=asked,
    )

    def audit(reply: ReviewReply) -> Iterator[Fault]:
        objections = [*reply.unsupported, *reply.flow]
        ruled = {*reply.no_claim, *(s.n for s in reply.supported), *(o.n for o in objections)}
        if missing := [n for n in asked if n not in ruled]:
            yield Fault("missing_verdict", f"These lines still need a ruling: {missing}.")
        if unknown := [n for one in objections for n in one.src if n not in checks.passages]:
            yield Fault("unretrieved_source", f"There is no passage {unknown[0]}.")

    narrow = {} if request.mends else dict.fromkeys(("src", "calc", "text", "expand"))
    label, words = f"{request.label} from {min(mine)}", 300 + 30 * len(asked)
    reply = await ports.ask(Ask(prompt, ReviewReply, label, words, narrow=narrow, audit=audit))
    return mine, evidence, reply


def _evidence(request: ReviewTask, asked: Sequence[Line], partial: bool) -> list[int]:
    """A line that cites nothing sums up its section, or else the whole."""
    bare = {line.section for line in asked if not line.sentence.passages}
    sections: dict[int | None, list[int]] = {}
    for line in request.lines:
        if line.place:
            sections.setdefault(line.place.section, []).extend(line.sentence.passages)
    leads = [n for cited in sections.values() for n in cited[: 3 if partial else None]]
    ids = [n for line in asked for n in line.sentence.passages]
    ids += [n for section in bare for n in sections.get(section) or leads]
    chart = request.plan.chart if request.plan else None
    ids += [chart.passage] if chart and any(line.kind == "chart title" for line in asked) else []
    return sorted({*ids, *(() if partial else request.evidence)})


def _numbered(request: ReviewTask, near: range, mine: Mapping[int, Line]) -> Iterator[str]:
    for n, line in enumerate(request.lines, 1):
        if n in near or not line.in_body:
            opens = line.place is None or not line.place.sentence
            kind = f"({line.kind}) " if opens else ""
            cited = f" {[*line.sentence.passages]}" if line.sentence.passages else ""
            worked = "".join(f" calc: {working}" for working in line.sentence.workings)
            yield f"{n}. {kind}{line.shown}{cited}{worked}"
            if n in mine and line in request.notes:
                yield f"   {request.notes[line]}"


def _take(
    found: ReviewResult,
    reply: ReviewReply,
    mine: Mapping[int, Line],
    evidence: Sequence[Passage],
    checks: CheckContext,
    request: ReviewTask,
) -> None:
    quotes = {support.n: support.quotes for support in reply.supported}
    faults = {o.n: ("editor", o) for o in reply.flow} | {
        o.n: ("claims", o) for o in reply.unsupported
    }
    for n, line in mine.items():
        text, passages = line.key
        fault, objection = faults.get(n, ("", None))
        if objection and request.mends and line in request.open:
            kind = line.kind if line.in_body else "heading"
            new = sentences_of(
                objection.text, kind, checks.rules.language, objection.src, objection.calc
            )
            found.mends[line] = Mend(fault, objection.why, new)
        # Where the model both passes and objects, its objection stands.
        if objection and fault == "claims":
            reason = objection.why or "No reason was given."
            found.judgements.append(
                Judgement(text=text, passages=passages, supported=False, reason=reason)
            )
        elif n in quotes and line in request.asked:
            _confirm(found, line, quotes[n], evidence, checks)
        elif n in reply.no_claim and line in request.asked:
            found.judgements.append(
                Judgement(text=text, passages=passages, supported=True, factual=False)
            )
    found.lacks += [(mine[x.n], x.what) for x in reply.expand if mine.get(x.n) in request.open]


def _confirm(
    found: ReviewResult,
    line: Line,
    quotes: list[str],
    evidence: Sequence[Passage],
    checks: CheckContext,
) -> None:
    def text_of(passage: Passage) -> str:
        return checks.evidence_of(passage).whole

    quotes = [quote for quote in quotes if terms(quote)]  # "It was" shows nothing.
    own = [*map(text_of, checks.cited(line.sentence.passages)), *checks.stated]
    ids = set(line.sentence.passages)
    for quote in (q for q in quotes if not any(locate(q, text) for text in own)):
        holders = [passage.id for passage in evidence if locate(quote, text_of(passage))]
        # One word that several passages have does not say which of them is meant.
        vague = line.cites and holders[1:] and len(quote.split()) < _FEWEST_WORDS_TO_CITE
        if not holders or vague:
            quotes = []
            break
        ids.update(holders[:1] if line.cites else ())
    if not quotes:
        found.unconfirmed.add(line.sentence.text)
        return
    passages = line.sentence.passages
    if len(ids) > len(passages):
        passages = tuple(sorted(ids))
        found.cited[line] = [line.sentence.model_copy(update={"passages": passages})]
    found.judgements.append(
        Judgement(text=line.sentence.text, passages=passages, supported=True, quotes=tuple(quotes))
    )
