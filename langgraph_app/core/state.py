"""The state of a run."""

from dataclasses import field

from pydantic.dataclasses import dataclass

from langgraph_app.article.brief import Brief
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Finding, Report, Vouch
from langgraph_app.article.outputs import (
    Article,
    Assignment,
    Draft,
    Edit,
    Illustration,
    Plan,
    Revision,
    Seo,
)
from langgraph_app.article.record import Publication
from langgraph_app.article.rules import Rules
from langgraph_app.core.review import Decision
from langgraph_app.core.trail import Trail


@dataclass(frozen=True, kw_only=True)
class ContractState:
    """A base for a dataclass state under contract."""

    trail: Trail = ()
    """One record a visit, written by the runner alone."""


@dataclass(frozen=True, kw_only=True)
class ArticleInput:
    """All that a caller may send: no one can hand the graph a verdict or an approval."""

    brief: Brief


@dataclass(frozen=True, kw_only=True)
class EnrichedContentState(ContractState):
    brief: Brief
    revision: Revision | None = None

    rules: Rules | None = None
    plan: Plan | None = None
    research: Research | None = None
    assignments: tuple[Assignment, ...] = ()
    draft: Draft | None = None
    edit: Edit | None = None
    illustration: Illustration | None = None
    code_findings: tuple[Finding, ...] = ()
    article: Article | None = None
    seo: Seo | None = None
    findings: dict[str, tuple[Finding, ...]] = field(default_factory=dict)
    """What a team's own stages found, by stage."""
    gate: Report | None = None
    decisions: tuple[Decision, ...] = ()
    hand_written: tuple[str, ...] = ()
    """The lines that a person typed. No model changes one unless a note names it."""
    hand_deleted: tuple[str, ...] = ()
    """Sentences that a person cut or replaced. No model restores one unless a note quotes it."""
    earlier_vouches: tuple[Vouch, ...] = ()
    """The vouches of the version that this one was made from."""
    publication: Publication | None = None

    expansion_rounds: int = 0
    editor_repairs: int = 0
    quality_revision_attempts: int = 0
