"""An article laid out for reading: each statement with its standing and its quote in context."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from langgraph_app.article.document import Place
from langgraph_app.article.evidence import Coverage, Passage, Source
from langgraph_app.article.findings import SETTLERS, Claim, Finding, Part, standing_of
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.checks.support import statement_of

STANDINGS = {
    "blocked": "Blocked",
    "doubtful": "Doubtful",
    "unchecked": "Not checked",
    "no_claim": "No factual claim",
    "vouched": "Vouched for",
    "computed": "Computed",
    "supported": "Supported",
}
"""Weakest first."""
_CONTEXT = 160
"""Characters shown on each side of a quote. The whole passage is one more click away."""


@dataclass(frozen=True)
class QuoteInContext:
    before: str
    quote: str
    after: str


@dataclass(frozen=True)
class ProofLine:
    key: str
    text: str
    part: Part
    section: int | None
    claim: Claim | None
    findings: Sequence[Finding]
    passages: Sequence[Passage]
    """Those that it cites."""
    changed: bool
    line: str
    """Its exact words, which a vouch or a note names. A table row's `text` has its headers too."""

    @cached_property
    def standing(self) -> str:
        if any(finding.blocking for finding in self.findings):
            return "blocked"
        return standing_of(self.claim) if self.claim else "unchecked"

    @property
    def settled_by(self) -> str:
        settled = self.claim and self.standing in ("supported", "computed", "no_claim")
        return SETTLERS[self.claim.settled_by] if self.claim and settled else ""

    @property
    def label(self) -> str:
        return STANDINGS[self.standing]

    @property
    def doubtful(self) -> bool:
        return self.standing in ("blocked", "doubtful", "unchecked")

    @property
    def vouched_by(self) -> str | None:
        return self.claim.vouched_by if self.claim else None

    @property
    def vouchable(self) -> bool:
        """A vouch settles what a sentence claims. It lifts no other rule."""
        others = any(finding.blocking and finding.check != "claims" for finding in self.findings)
        return self.claim is not None and self.doubtful and not (others or self.vouched_by)

    @property
    def quoted(self) -> Passage | None:
        return next((p for p in self.passages if self.claim and p.id == self.claim.passage), None)

    @property
    def excerpt(self) -> QuoteInContext | None:
        if not (self.claim and self.claim.quote):
            return None
        return in_context(self.claim.quote, self.quoted.text if self.quoted else "")


@dataclass(frozen=True)
class ProofInputs:
    claims: Sequence[Claim]
    findings: Sequence[Finding]
    passages: Sequence[Passage]
    sources: Sequence[Source]
    coverage: Coverage = field(default_factory=Coverage)


def key_of(place: Place) -> str:
    parts = (place.section, place.block, place.sentence)
    return "-".join(str(part) for part in parts if part is not None)


def in_context(quote: str, passage: str) -> QuoteInContext:
    start = passage.find(quote)
    end = start + len(quote)
    if start < 0:  # The checks read text with its spacing evened out.
        if not (found := re.search(r"\s+".join(map(re.escape, quote.split())), passage)):
            return QuoteInContext("", quote, "")
        start, end = found.span()
    before, after = passage[:start], passage[end:]
    if len(before) > _CONTEXT:
        before = "… " + before[-_CONTEXT:].split(" ", 1)[-1]
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT].rsplit(" ", 1)[0] + " …"
    return QuoteInContext(before, passage[start:end], after)


class Proof:
    def __init__(
        self,
        article: Article,
        seo: Seo | None,
        evidence: ProofInputs,
        changed: Collection[str] = (),
    ) -> None:
        self.article, self.seo, self.changed = article, seo, changed
        self.coverage = evidence.coverage
        self.sources = {source.id: source for source in evidence.sources}
        self._passages = {passage.id: passage for passage in evidence.passages}
        self._claims = {self._key(claim): claim for claim in evidence.claims}
        self._findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in evidence.findings:
            self._findings[self._key(finding)].append(finding)
        self.statements = {statement.key: statement for statement in self._read()}
        self.general = [f for f in evidence.findings if self._key(f) not in self.statements]
        """Findings that are about no one statement."""

    @property
    def weakest_first(self) -> list[ProofLine]:
        rank = {standing: n for n, standing in enumerate(STANDINGS)}
        return sorted(self.statements.values(), key=lambda s: (rank[s.standing], not s.changed))

    @property
    def counts(self) -> list[tuple[str, str, int]]:
        found = Counter(statement.standing for statement in self.statements.values())
        return [(name, label, found[name]) for name, label in STANDINGS.items() if found[name]]

    @property
    def cited(self) -> list[Passage]:
        return list({p.id: p for s in self.statements.values() for p in s.passages}.values())

    def _key(self, about: Claim | Finding) -> str:
        if about.part == "seo" and self.seo:
            fields = {self.seo.description: "description", self.seo.title: "seo-title"}
            return fields.get(about.text, "")
        if about.part == "alt":
            return ""
        if about.part == "title":
            return "title"
        place = about.place
        whole_section = place and place.block is None and about.part != "heading"
        return "" if place is None or whole_section else key_of(place)

    def _read(self) -> Iterator[ProofLine]:
        document = self.article.document
        yield from self._summary("title", document.title, "title")
        sentences = defaultdict(list)
        for place, block, sentence in document.walk():
            cited = [self._passages[n] for n in sentence.passages if n in self._passages]
            text = statement_of(block, sentence)
            sentences[place.section].append(
                self._statement(key_of(place), text, "body", place.section, cited, sentence.text)
            )
        for s, section in enumerate(document.sections):
            yield from self._summary(str(s), section.heading, "heading", s)
            yield from sentences[s]
        if self.seo:
            yield from self._summary("seo-title", self.seo.title, "seo")
            yield from self._summary("description", self.seo.description, "seo")

    def _summary(
        self, key: str, text: str, part: Part, section: int | None = None
    ) -> Iterator[ProofLine]:
        """A title or heading is a statement only if a check had something to say of it."""
        if text and (key in self._claims or key in self._findings):
            yield self._statement(key, text, part, section, (), text)

    def _statement(
        self,
        key: str,
        text: str,
        part: Part,
        section: int | None,
        cited: Sequence[Passage],
        line: str,
    ) -> ProofLine:
        claim, findings = self._claims.get(key), self._findings.get(key, [])
        if not cited and claim and claim.passage in self._passages:
            cited = [self._passages[claim.passage]]
        return ProofLine(
            key, text, part, section, claim, findings, cited, key in self.changed, line
        )
