"""Refuses stale text: each value must come from the latest draft, and match its receipt.

`update_state` can change a state, but leaves no receipt in the trail.
"""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Document
from langgraph_app.article.evidence import Coverage, Research, SourceUse
from langgraph_app.article.markdown import render
from langgraph_app.article.outputs import Article, Draft, Edit, Seo
from langgraph_app.article.rules import Rules
from langgraph_app.core.agent_contracts import fingerprint, lookup
from langgraph_app.core.errors import StaleText
from langgraph_app.core.trail import StageRecord
from langgraph_app.core.types import Tier

_REMEDY = "Go back to a checkpoint from before the state was changed, or start a new run."


def wants_seo(brief: Brief, rules: Rules) -> bool:
    return brief.tier != Tier.QUICK and rules.seo_stance != "none"


def coverage_of(research: Research, document: Document) -> Coverage:
    """The research's coverage, plus the sources that the text does not cite."""
    ids = {n for _, _, sentence in document.walk() for n in sentence.passages}
    cited = {passage.source for passage in research.passages if passage.id in ids}
    told = {use.name for use in research.coverage.sources}
    unused = [
        SourceUse(name=source.name, use="unused")
        for source in research.sources
        if source.id not in cited and source.name not in told
    ]
    return research.coverage.model_copy(update={"sources": (*research.coverage.sources, *unused)})


def edit_of(draft: Draft, edit: Edit | None) -> Edit | None:
    """The edit, if it was made from this very draft."""
    return edit if edit and edit.made_from == draft.digest() else None


def latest_body(draft: Draft, edit: Edit | None) -> Document:
    return (edit_of(draft, edit) or draft).document


def body_to_format(brief: Brief, draft: Draft, edit: Edit | None) -> Document:
    unedited = brief.tier == Tier.QUICK or draft.author == "reviewer"
    if not (unedited or edit_of(draft, edit)):
        raise StaleText(f"The edited text was not made from draft {draft.number}, the latest.")
    return latest_body(draft, edit)


def final_text(draft: Draft, article: Article, seo: Seo | None) -> str:
    if article.made_from != draft.digest():
        raise StaleText(f"The formatted text was not made from draft {draft.number}, the latest.")
    if seo and seo.made_from != article.digest():
        raise StaleText("The SEO metadata was made from another text than the formatted one.")
    return render(article, seo)


def last_visit(
    trail: Sequence[StageRecord], stage: str, after: StageRecord | None = None
) -> StageRecord:
    for record in takewhile(lambda record: record is not after, reversed(trail)):
        if record.stage == stage and not record.abandoned:
            return record
    raise StaleText(f"This text has not been through {stage}.", remedy=_REMEDY)


def check_receipts(record: StageRecord, state: object, paths: Iterable[str]) -> None:
    """Raises `StaleText` if a path has changed since that visit wrote or read it."""
    # A visit stored without an id has no hashes of its inputs, and its receipts another format.
    known = {
        receipt.path: receipt.sha256 for receipt in (*record.inputs, *record.receipts) if record.id
    }
    for path in paths:
        if path in known and fingerprint(lookup(state, path)) != known[path]:
            raise StaleText(f"Something changed {path} after {record.stage} ran.", remedy=_REMEDY)
