"""What a check is given, and what it gives back."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version

from langgraph_app.article.document import Document, Place
from langgraph_app.article.evidence import Passage, Source, Withheld
from langgraph_app.article.findings import (
    Claim,
    Finding,
    Judgement,
    NotChecked,
    Part,
    Report,
    Vouch,
)
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.article.record import AssuranceRecord
from langgraph_app.article.rules import Rules
from langgraph_app.checks.claims import Evidence, Meaning
from langgraph_app.checks.text import link_identity, links_in
from langgraph_app.core.types import sha256

_VERSION = version("copydesk")
NO_EVIDENCE = "There was no evidence but the brief."
Result = Finding | Claim | NotChecked


@dataclass(frozen=True)
class CheckContext:
    """The rules, the evidence and the earlier rulings that a text is checked against."""

    rules: Rules
    passages: Mapping[int, Passage] = field(default_factory=dict)
    sources: Mapping[str, Source] = field(default_factory=dict)
    stated: Sequence[str] = ()
    """What the brief itself says."""
    judgements: Sequence[Judgement] = ()
    vouches: Sequence[Vouch] = ()
    links: Sequence[str] = ()
    """Addresses in the user's own sources that research approved."""
    withheld: Sequence[Withheld] = ()
    meaning: Meaning | None = None
    """The local model. Without it, only a judgement or the evidence's own words give support."""
    doubts_block: bool = True
    """If not, a doubtful statement is a note."""

    @classmethod
    def of_record(cls, record: AssuranceRecord, rules: Rules) -> "CheckContext":
        return cls(
            rules,
            {passage.id: passage for passage in record.passages},
            {source.id: source for source in record.sources},
            record.stated,
            record.judgements,
            record.vouches,
            record.links,
        )

    def cited(self, ids: Iterable[int]) -> list[Passage]:
        return [self.passages[n] for n in ids if n in self.passages]

    def evidence_of(self, passage: Passage) -> Evidence:
        source = self.sources.get(passage.source)
        card = source.card if source else ""
        return Evidence(passage.text, passage.context, card, passage.speaker)

    def is_third_party(self, passage: Passage) -> bool:
        return self.sources[passage.source].scope == "public"

    @cached_property
    def approved_links(self) -> frozenset[str]:
        """The user's links, the sources' own addresses, and those that research approved."""
        own = links_in("\n".join((*self.stated, *self.rules.disclosures)))
        retrieved = [source.url for source in self.sources.values() if source.url]
        return frozenset(map(link_identity, (*own, *retrieved, *self.links)))

    @cached_property
    def judged(self) -> dict[tuple[str, tuple[int, ...]], Judgement]:
        return {(judgement.text, judgement.passages): judgement for judgement in self.judgements}

    @cached_property
    def vouched(self) -> dict[str, str]:
        return {vouch.text: vouch.reviewer for vouch in self.vouches}


@dataclass(frozen=True)
class Subject:
    """The article that a check is given, with its context."""

    article: Article
    context: CheckContext
    seo: Seo | None = None
    text: str = ""
    """The Markdown, once the article has been rendered."""
    allow_short: bool = False

    @classmethod
    def of(cls, document: Document, context: CheckContext, seo: Seo | None = None) -> "Subject":
        article = Article(made_from="", document=document, language=context.rules.language)
        return cls(article, context, seo)

    @property
    def document(self) -> Document:
        return self.article.document

    @property
    def rules(self) -> Rules:
        return self.context.rules


@dataclass
class Results:
    findings: list[Finding] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    checks_run: tuple[str, ...] = ()
    checks_not_run: tuple[NotChecked, ...] = ()

    @property
    def blocking(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.blocking]

    def checker(self, meaning: Meaning | None) -> str:
        """The software and model that a record names as its checker."""
        used = any(claim.settled_by == "local_model" for claim in self.claims)
        return f"Copydesk {_VERSION}" + (f" with {meaning.name}" if meaning and used else "")

    def report(
        self, text: str, words: int, meaning: Meaning | None, scores: dict[str, float] | None = None
    ) -> Report:
        return Report(
            text_sha256=sha256(text),
            words=words,
            heuristics=scores or {},
            checker=self.checker(meaning),
            **vars(self),
        )


def labels_of(document: Document) -> Iterator[tuple[str, Part, Place | None]]:
    """The title, the headings and the tables' column names, each with its position."""
    yield document.title, "title", None
    for s, section in enumerate(document.sections):
        yield section.heading, "heading", Place(section=s)
        for b, block in enumerate(section.blocks):
            yield from ((name, "body", Place(section=s, block=b)) for name in block.header)
