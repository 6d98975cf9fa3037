"""A capable model reads the sources, asks for what it lacks, and plans the piece."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from langgraph_app.agents.writing.capable.plan_reply import (
    Outline,
    PlanReply,
    audit_evidence,
    audit_sections,
)
from langgraph_app.agents.writing.capable.selection import select
from langgraph_app.agents.writing.context import heading_is_free, slots_of, wording_rules
from langgraph_app.agents.writing.evidence import (
    labels_of,
    needs_evidence,
    no_evidence,
    shown,
    tokens_in,
)
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import BadQuery, Corpus, open_corpus
from langgraph_app.article.evidence import Computation, Passage, Research
from langgraph_app.article.lineage import wants_seo
from langgraph_app.article.outputs import Chart, Plan, PlannedSection
from langgraph_app.article.rules import Rules
from langgraph_app.checks.withholding import (
    kept_out,
    redacted,
    redacted_card,
    redacted_query,
    without,
)
from langgraph_app.core.errors import ModelFailure
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports
from langgraph_app.core.trail import Repair
from langgraph_app.prompts.loader import render_prompt

ROUNDS = 4
"""Of calls. In all but the last, the model may ask for more in place of planning."""
_MOST_REQUESTS = 12
_HITS_A_SEARCH = 12
_TOKENS_A_CARD = 60
_ROWS_AT_A_GLANCE = 15
"""Shorter tables are not worth a round: the writer shows its arithmetic, and code checks it."""
_NEARLY_FULL = 0.85


@dataclass(frozen=True)
class ChangeRequest:
    """What a person asks of a text that exists."""

    notes: str
    text: str
    sections: int
    named: Sequence[int]
    """The sections that may change. If there are none, any may."""

    @property
    def only(self) -> int | None:
        return self.named[0] if len(self.named) == 1 else None


@dataclass
class PlanningSession:
    """What one model has been shown of a corpus, over its rounds."""

    ports: Ports
    brief: Brief
    rules: Rules
    corpus: Corpus
    known: Research
    change: ChangeRequest | None = None
    read: dict[int, Passage] = field(default_factory=dict)
    listed: list[str] = field(default_factory=list)
    """The sources whose cards it sees."""
    computations: list[Computation] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    """What came of its requests."""
    whole: bool = True

    async def plan(self) -> tuple[Outline, Research]:
        budget = self.ports.profile.reading_tokens
        try:
            outline = await self._rounds(budget)
        except ModelFailure as failure:
            if failure.kind != "prompt_too_long" or len(self.read) < 2:
                raise
            self.ports.repaired(Repair(action="retry", fault=failure.kind, detail="Reading less."))
            outline = await self._rounds(tokens_in(self.read.values()) // 2)
        if outline.chart:
            await self._compute(outline.chart.sql, outline.chart.title)
        chosen = select(outline, self.brief, self.corpus, self.read, self.computations, self.known)
        return outline, chosen

    async def _rounds(self, budget: int) -> Outline:
        await self._begin(budget)
        for turn in range(1, ROUNDS + 1):
            reply = await self._ask(turn)
            if reply.plan:
                return reply.plan
            await self._serve(reply, budget // 6)
        raise AssertionError("the audit lets no last reply pass without a plan")

    async def _begin(self, budget: int) -> None:
        passages, sources = self.corpus.passages, self.corpus.sources
        self.read, self.listed = {}, [*sources]
        self.whole = tokens_in(passages.values()) + _TOKENS_A_CARD * len(sources) <= budget
        if self.whole:
            self._show(passages, budget)
            return
        asked = [self.brief.topic, *self.brief.keywords[:3], self.brief.details[:1000]]
        asked += [self.change.notes] if self.change else []
        rankings = await self.corpus.rank([text for text in asked if text])
        best = [n for row in zip_longest(*rankings) for n in row if n]
        required = [n for n in (*best, *passages) if sources[passages[n].source].required]
        self._show([*self.known.passages_by_id(), *required], budget // 6)
        self._show(best, budget // 4)
        by_rank = dict.fromkeys((*(passages[n].source for n in best), *sources))
        self.listed = [*by_rank][: budget // 8 // _TOKENS_A_CARD]

    def _show(self, ids: Iterable[int], room: int) -> int:
        """Returns how many were new and found room."""
        before = len(self.read)
        for passage in (self.corpus.passages[n] for n in ids if n not in self.read):
            if (room := room - tokens_in([passage])) < 0:
                break
            if allowed := redacted(passage, self.known.withheld):
                self.read[passage.id] = allowed
        return len(self.read) - before

    async def _compute(self, sql: str, purpose: str) -> None:
        try:
            computation = await self.corpus.compute(sql, purpose)
        except BadQuery as error:
            self.answers.append(f"{' '.join(sql.split())} -- {error}")
        else:
            self.computations.append(computation)
            self._show([computation.passage], self.ports.profile.reading_tokens)

    async def _serve(self, reply: PlanReply, room: int) -> None:
        for request in reply.compute[:_MOST_REQUESTS]:
            await self._compute(request.sql, request.purpose)
        searches, opened = reply.search[:_MOST_REQUESTS], reply.open[:_MOST_REQUESTS]
        room //= len(searches) + len(opened) or 1
        labels = labels_of(self.corpus.sources)
        for label in opened:
            own = [p.id for p in self.corpus.passages.values() if labels[p.source] == label]
            self.answers.append(f"Opening {label} added {self._show(own, room)} passage(s).")
        for text, ranking in zip(searches, await self.corpus.rank(searches), strict=True):
            added = self._show([*ranking][:_HITS_A_SEARCH], room)
            self.answers.append(f'Searching for "{text}" added {added} passage(s).')

    def _remarks(self) -> dict[str, str]:
        """For each source in view: how much of it is shown, and its tables."""
        seen = Counter(passage.source for passage in self.read.values())
        sizes = Counter(passage.source for passage in self.corpus.passages.values())
        tables, remarks = self.corpus.tables(seen), {}
        for id in dict.fromkeys((*self.listed, *seen)):
            part = "" if self.whole else f"{seen[id]} of its {sizes[id]} passages are shown."
            remarks[id] = f"{part}\n{without(tables.get(id, ''), self.known.withheld)}".strip()
        return remarks

    async def _ask(self, turn: int) -> PlanReply:
        rules, brief, slots = self.rules, self.brief, slots_of(self.rules)
        sources = {
            id: redacted_card(s, self.known.withheld) for id, s in self.corpus.sources.items()
        }
        tables = self.corpus.tables({passage.source for passage in self.read.values()})
        long = bool(tables) and self.corpus.longest_table > _ROWS_AT_A_GLANCE
        computes, searches = long and turn < ROUNDS, not self.whole and turn < ROUNDS
        charts, seo = bool(tables) and "figure" in rules.blocks, wants_seo(brief, rules)
        prompt = render_prompt(
            "planner",
            "plan",
            sources=shown(self.read.values(), sources, self._remarks()),
            brief=brief,
            rules=rules,
            wording=wording_rules(rules),
            slots=slots,
            change=self.change,
            answers=self.answers,
            computes=computes,
            searches=searches,
            charts=charts,
            seo=seo,
        )
        asked = {
            ("compute",): computes,
            ("search", "open"): searches,
            ("chart",): charts,
            ("search_title", "description"): seo,
            ("audience",): not brief.audience,
            ("was", "keep", "cannot", "length"): bool(self.change),
            ("on_topic",): bool(sources) and not self.change,
            ("withhold", "conflicts", "gaps", "links", "cards", "evidence"): bool(sources),
        }

        def audit(reply: PlanReply) -> Iterator[Fault]:
            if reply.plan is None:
                more = (computes and reply.compute) or (searches and (reply.search or reply.open))
                yield from () if more else [Fault("empty_reply", "Give the plan now.")]
            elif reply.plan.on_topic:
                yield from audit_sections(reply.plan, slots, rules.titled)
                yield from audit_evidence(reply.plan, self.read, sources, tables)
                yield from _audit_change(reply.plan, self.change)

        return await self.ports.ask(
            Ask(
                prompt,
                PlanReply,
                label=f"plan {turn}",
                words=1000 + rules.words // 4,
                narrow={name: None for names in asked if not asked[names] for name in names},
                audit=audit,
            )
        )


def _audit_change(outline: Outline, change: ChangeRequest | None) -> Iterator[Fault]:
    if change is None:
        return
    earlier = [section.was for section in outline.sections if section.was]
    if len(set(earlier)) < len(earlier) or not all(0 < n <= change.sections for n in earlier):
        message = f"`was` is 0 or a section from 1 to {change.sections}, each at most once."
        yield Fault("wrong_shape", message, ("plan", "sections"))
    elif change.named and [s.was for s in outline.sections] != [*range(1, change.sections + 1)]:
        message = f"List the sections from 1 to {change.sections} as they stand, in `was`."
        yield Fault("wrong_shape", message, ("plan", "sections"))


def plan_of(
    outline: Outline, brief: Brief, rules: Rules, research: Research, corpus: Corpus
) -> Plan:
    """The model's outline, within the template and the length, and with no secret in it."""

    def safe(texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(without(text, research.withheld) for text in texts)

    slots, given, sections = slots_of(rules), research.passages_by_id(), []
    budgets = _budgets([section.words for section in outline.sections], rules.words)
    for n, (section, words) in enumerate(zip(outline.sections, budgets, strict=True)):
        slot = slots[section.slot - 1]
        # A slot that repeats carries its fixed heading only the first time.
        again = slot.heading and n and outline.sections[n - 1].slot == section.slot
        heading = section.heading if heading_is_free(slot, n, rules) or again else slot.heading
        sections.append(
            PlannedSection(
                heading=without(heading or "", research.withheld),
                purpose=slot.purpose,
                role=slot.role,
                words=words,
                query="",
                points=safe(section.points),
                passages=tuple(dict.fromkeys(id for id in section.evidence if id in given)),
            )
        )
    ids = {label: id for id, label in labels_of(corpus.sources).items()}
    chart = outline.chart
    sql = chart and redacted_query(chart.sql, research.withheld)
    drawn = [c.passage for c in research.computations if c.sql == sql]
    return Plan(
        title=without(outline.title, research.withheld) if rules.titled else "",
        audience=brief.audience or outline.audience,
        key_messages=safe(outline.messages),
        sections=tuple(sections),
        search_title=outline.search_title,
        description=outline.description,
        chart=Chart(
            passage=drawn[-1],
            kind=chart.kind,
            title=chart.title,
            section=min(max(chart.section, 1), len(sections)) - 1,
        )
        if chart and drawn
        else None,
        unlisted=tuple(ids[c.source] for c in outline.cards if not c.listed and c.source in ids),
        declined=outline.cannot,
    )


def _budgets(planned: Sequence[int], words: int) -> list[int]:
    """Scaled to the length, unless the model found too little to fill it."""
    shares = [max(share, 1) for share in planned]
    scale = words / sum(shares) if sum(shares) >= _NEARLY_FULL * words else 1
    return [max(10, round(share * scale)) for share in shares]


async def make_plan(ports: Ports, brief: Brief, rules: Rules) -> tuple[Plan, Research | None]:
    corpus, obliged = await open_corpus(ports), needs_evidence(brief, rules)
    if obliged and not corpus.sources:
        raise no_evidence(brief, corpus)
    known = Research(withheld=kept_out(brief.keep_out))
    outline, research = await PlanningSession(ports, brief, rules, corpus, known).plan()
    if not outline.on_topic or (obliged and not research.passages):
        raise no_evidence(brief, corpus, research.coverage.gaps)
    return plan_of(outline, brief, rules, research, corpus), research
