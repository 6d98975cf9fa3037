"""Changing an article by hand, in review or once it is published. No model takes part."""

import asyncio
from dataclasses import dataclass

from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Finding
from langgraph_app.article.markdown import describe
from langgraph_app.article.outputs import Article, Revision, Seo
from langgraph_app.core.errors import BadInput, Conflict
from langgraph_app.core.review import MAX_MARKDOWN
from langgraph_app.core.types import Value
from langgraph_app.service import results, reviews, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.context import Service
from langgraph_app.storage.runs import Run


@dataclass(frozen=True)
class Current:
    """The text that a run has now."""

    run: Run
    article: Article
    seo: Seo | None
    text_sha256: str
    research: Research
    blocking: tuple[Finding, ...] = ()

    @property
    def references(self) -> dict[int, str]:
        from langgraph_app.checks.manuscript import citable

        cited = {reference.number: describe(reference) for reference in self.article.references}
        sources = self.research.sources_by_id()
        return {
            number: cited.get(number) or f"{sources[id].title} (not cited yet)"
            for number, id in citable(self.article, self.research.passages).items()
        }


class Manuscript(Value):
    markdown: str
    """The text to edit, with a marker on every sentence that cites."""
    text_sha256: str
    references: dict[int, str]
    """What each number cites, even where readers are not shown it or nothing cites it yet."""


async def current(service: Service, caller: Caller, run_id: str) -> Current:
    run = await runs.get(service, caller, run_id)
    if run.pipeline != "article":
        raise BadInput(
            f"Run {run_id} is a landing page.", remedy="Edit it on the desk, or edit its page.json."
        )
    if run.review:
        asked = (await reviews.waiting(service, caller, run_id)).request
        return Current(
            run,
            asked.article,
            asked.seo,
            asked.text_sha256,
            asked.research or Research(),
            asked.report.blocking,
        )
    if run.status != "published":
        raise Conflict(
            f"Run {run_id} is {run.status}.",
            remedy="A text can be edited while it waits for review, and once it is published.",
        )
    record = (await results.publication(service, caller, run_id)).record
    state = await results.last_state(service, caller, run_id)
    assert record.article and state
    return Current(
        run, record.article, record.seo, record.text_sha256, state.research or Research()
    )


async def manuscript(service: Service, caller: Caller, run_id: str) -> Manuscript:
    from langgraph_app.checks.manuscript import manuscript_of

    now = await current(service, caller, run_id)
    return Manuscript(
        markdown=manuscript_of(now.article, now.seo),
        text_sha256=now.text_sha256,
        references=now.references,
    )


async def save(
    service: Service,
    caller: Caller,
    run_id: str,
    markdown: str,
    *,
    text_sha256: str | None = None,
    from_older: bool = False,
    new_id: str | None = None,
    for_workers: bool = False,
) -> Run:
    """Send the text to the gate. Returns the run under review, or else the new version."""
    from langgraph_app.checks.manuscript import read_manuscript

    now = await current(service, caller, run_id)
    if text_sha256 not in (None, now.text_sha256):
        raise Conflict(
            "The text has changed since this edit was begun.",
            remedy="Open it again, and make your changes in that.",
        )
    if len(markdown) > MAX_MARKDOWN:
        raise BadInput(f"The text has over {MAX_MARKDOWN:,} characters.", remedy="Shorten it.")
    edited = await asyncio.to_thread(
        read_manuscript, markdown, now.article, now.seo, now.research.passages
    )
    if edited == (now.article.document, now.seo):
        raise BadInput("Nothing has changed.", remedy="Edit the text first.", kind="unchanged")
    if review := now.run.review:
        decision = reviews.decision_of(
            caller, action="edit", text_sha256=now.text_sha256, markdown=markdown
        )
        return await reviews.decide(
            service, caller, run_id, review.number, decision, for_workers=for_workers
        )
    revision = Revision(parent_run=run_id, instruction="", by_hand=markdown, editor=caller.name)
    return await runs.new_version(
        service,
        caller,
        now.run,
        revision,
        from_older=from_older,
        run_id=new_id,
        for_workers=for_workers,
    )
