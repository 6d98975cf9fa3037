"""New versions of a published run: revised by a model, or edited by hand."""

import asyncio
import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

from langgraph_app.article.brief import Brief
from langgraph_app.article.evidence import Research
from langgraph_app.article.findings import Finding
from langgraph_app.article.markdown import describe
from langgraph_app.article.outputs import Article, Revision, Seo
from langgraph_app.core.errors import BadInput, Conflict
from langgraph_app.core.review import MAX_MARKDOWN, Note
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Value
from langgraph_app.service import results, reviews, runs
from langgraph_app.service.access import Caller
from langgraph_app.service.wiring import Service, pipeline_named
from langgraph_app.storage.runs import Run, origin_of

_MAX_INSTRUCTION = 20_000


@dataclass(frozen=True)
class Version:
    run: Run
    revision: Revision | None
    made_from: int | None
    """The number of the version that it was made from."""

    @property
    def has_text(self) -> bool:
        return self.run.status in ("published", "awaiting_review")


async def history(service: Service, caller: Caller, run_id: str) -> list[Version]:
    every = await runs.versions(service, caller, run_id)
    numbers = {run.run_id: run.version for run in every}
    return [
        Version(
            run,
            (await origin_of(service.database, run.run_id)).revision,
            numbers.get(run.parent_id or ""),
        )
        for run in every
    ]


async def later_version(service: Service, caller: Caller, run: Run) -> Run | None:
    """The newest later version that is published or under way, if there is one."""
    every = await runs.versions(service, caller, run.run_id)
    later = [
        v for v in every if v.version > run.version and v.status not in ("failed", "cancelled")
    ]
    return later[-1] if later else None


async def revise(
    service: Service,
    caller: Caller,
    parent_id: str,
    section: int | None,
    instruction: str,
    *,
    comments: Sequence[Note] = (),
    sources: Sequence[str] = (),
    from_older: bool = False,
    run_id: str | None = None,
    for_workers: bool = False,
) -> Run:
    """Queue a new version of a published run. With `section`, from 1, only that one changes."""
    parent = await runs.get(service, caller, parent_id)
    if parent.status != "published":
        raise Conflict(f"Run {parent_id} is {parent.status}.", remedy="Revise a published run.")
    revision = Revision(
        parent_run=parent_id,
        section=None if section is None else section - 1,
        instruction=instruction,
        sources=tuple(sources),
        comments=tuple(comments),
    )
    state = await results.published_state(service, caller, parent_id)
    pipeline_named(parent.pipeline).check_revision(state, revision)
    if len(revision.instruction) > _MAX_INSTRUCTION or not revision.all_notes:
        raise BadInput(
            "The instruction is empty or too long.",
            remedy=f"Say what should change, in up to {_MAX_INSTRUCTION:,} characters.",
        )
    return await create(
        service,
        caller,
        parent,
        revision,
        from_older=from_older,
        run_id=run_id,
        for_workers=for_workers,
    )


async def create(
    service: Service,
    caller: Caller,
    parent: Run,
    revision: Revision,
    *,
    from_older: bool,
    run_id: str | None,
    for_workers: bool,
) -> Run:
    """Queue the version. Without `from_older`, only the latest version may be its parent."""
    origin = await origin_of(service.database, parent.run_id)
    origin = dataclasses.replace(origin, revision=revision, out=None)
    if run_id is not None and (run := await runs.find_repeated(service, caller, run_id, origin)):
        return run
    if not from_older and (later := await later_version(service, caller, parent)):
        stands = "came later" if later.status == "published" else "is under way"
        raise Conflict(
            f"Version {later.version} {stands}, and a version made from version "
            f"{parent.version} would lack its changes.",
            remedy=f"Go on from run {later.run_id}, or give --from-older if you mean that.",
            kind="older_version",
        )
    if not revision.by_hand:
        await runs.check_models(service, parent)
        if isinstance(brief := runs.brief_of(origin), Brief) and brief.search:
            from langgraph_app.research.settings import check_retrievers

            check_retrievers(brief, service.research, caller.workspace)
    if revision.sources:
        from langgraph_app.service.sources import extend_snapshot

        snapshot = await extend_snapshot(service, caller, origin, revision.sources)
        origin = dataclasses.replace(origin, sources=snapshot)
    return await runs.insert(service, caller, run_id, origin, parent.title, for_workers, parent)


@dataclass(frozen=True)
class CurrentText:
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


async def current_text(service: Service, caller: Caller, run_id: str) -> CurrentText:
    run = await runs.get(service, caller, run_id)
    if run.pipeline != "article":
        raise BadInput(
            f"Run {run_id} is a landing page.", remedy="Edit it on the desk, or edit its page.json."
        )
    if run.review:
        asked = (await reviews.waiting(service, caller, run_id)).request
        return CurrentText(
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
    state = await results.published_state(service, caller, run_id)
    assert isinstance(state, EnrichedContentState) and state.publication
    record = state.publication.record
    assert record.article
    return CurrentText(
        run, record.article, record.seo, record.text_sha256, state.research or Research()
    )


async def manuscript(service: Service, caller: Caller, run_id: str) -> Manuscript:
    from langgraph_app.checks.manuscript import manuscript_of

    now = await current_text(service, caller, run_id)
    return Manuscript(
        markdown=manuscript_of(now.article, now.seo),
        text_sha256=now.text_sha256,
        references=now.references,
    )


async def edit(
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

    now = await current_text(service, caller, run_id)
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
    return await create(
        service,
        caller,
        now.run,
        revision,
        from_older=from_older,
        run_id=new_id,
        for_workers=for_workers,
    )
