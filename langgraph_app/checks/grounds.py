"""All that a text is checked against."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from langgraph_app.article.evidence import Passage, Source, Withheld
from langgraph_app.article.findings import Judgement, Vouch
from langgraph_app.article.record import AssuranceRecord
from langgraph_app.article.rules import Rules
from langgraph_app.checks.claims import Evidence, Meaning
from langgraph_app.checks.hygiene import link_identity, links_in


@dataclass(frozen=True)
class Grounds:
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
    def of_record(cls, record: AssuranceRecord, rules: Rules) -> "Grounds":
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
