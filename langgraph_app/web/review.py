"""The review page, the notes and vouches in its form, and the decision that it sends."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass

from fastapi import APIRouter, Response

from langgraph_app.api.errors import status_of
from langgraph_app.article.evidence import Research
from langgraph_app.article.lineage import coverage_of
from langgraph_app.article.outputs import Article, Revision, Seo
from langgraph_app.article.review import ReviewRequest, lines_in
from langgraph_app.core.errors import BadInput, Conflict, CopydeskError
from langgraph_app.core.review import Note
from langgraph_app.core.types import sha256
from langgraph_app.service import collections, forms, results, reviews, runs
from langgraph_app.service.reviews import Review
from langgraph_app.service.runs import Run
from langgraph_app.web.auth import RequestContext, TheContext
from langgraph_app.web.diff import Difference, changes_between
from langgraph_app.web.proof import Proof, ProofInputs
from langgraph_app.web.rendering import redirect, render

WHOLE = "notes"
PREFIXES = (WHOLE, "note.", "vouch.", "withdraw.")
_LONGEST = 20_000


def _hash(text: str) -> str:
    return sha256(text)[:12]


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    text: str = ""
    section: int | None = None
    sentence: str = ""


class Notes:
    """A person's unsent notes and vouches, as fields of a form.

    A field's name tells what it is about by hashes of the words there, and never by a position.
    So a note stays with its sentence or section however the text around it changes.
    """

    def __init__(self, article: Article, seo: Seo | None, fields: Mapping[str, str]) -> None:
        self.fields, self._sections = fields, article.document.sections
        self._lines = lines_in(article.document, seo)
        self._by_hash = {_hash(line): line for line in self._lines}

    def on_section(self, s: int) -> Field:
        section = self._sections[s]
        first = next((sentence.text for sentence in section.sentences), "")
        name = f"note.section.{_hash(section.heading)}.{_hash(first)}"
        return Field(name, f"Section {s + 1}: {section.heading or first}", section=s)

    def on_line(self, text: str) -> Field:
        s = self._lines.get(text)
        heading = "" if s is None else self._sections[s].heading
        return Field(f"note.line.{_hash(heading)}.{_hash(text)}", f"“{text}”", sentence=text)

    def tick(self, action: str, text: str) -> str:
        return f"{action}.{_hash(text)}"

    def ticked(self, action: str) -> list[str]:
        return [line for line in self._lines if self.fields.get(self.tick(action, line))]

    @property
    def placed(self) -> list[Field]:
        """The notes on sections and sentences, in reading order."""
        written = {
            n: text for n, text in self.fields.items() if n.startswith("note.") and text.strip()
        }
        found = [self._placed(name, text) for name, text in written.items()]
        return sorted(found, key=lambda f: f.section or self._lines.get(f.sentence) or 0)

    @property
    def whole(self) -> str:
        return self.fields.get(WHOLE, "")

    @property
    def count(self) -> int:
        return len(self.placed) + bool(self.whole.strip())

    def comments(self) -> list[Note]:
        if any(len(field.text) > _LONGEST for field in self.placed):
            raise BadInput(f"A note has over {_LONGEST:,} characters.", remedy="Shorten it.")
        return [Note(text=f.text, section=f.section, sentence=f.sentence) for f in self.placed]

    def _placed(self, name: str, text: str) -> Field:
        kind, heading, line = (*name.split(".")[1:], "", "", "")[:3]
        heading, line = self._by_hash.get(heading, ""), self._by_hash.get(line, "")
        if kind == "line" and line:
            return Field(name, self.on_line(line).label, text, sentence=line)
        s = self._lines.get(heading or line)
        if s is None:
            return Field(name, "Text that has since changed", text)
        changed = " (its sentence has since changed)" if kind == "line" else ""
        return Field(name, self.on_section(s).label + changed, text, section=s)


router = APIRouter(prefix="/runs/{run_id}")


@router.post("/unsent", status_code=204)
async def keep_notes(ctx: TheContext, run_id: str) -> None:
    work = await forms.unsent_notes(ctx.service, ctx.caller, run_id)
    await forms.keep_unsent(work, ctx.fields(*PREFIXES))


@router.post("/review")
async def decide(ctx: TheContext, run_id: str) -> Response:
    ctx.caller.require("reviewer")
    shown = await reviews.get(ctx.service, ctx.caller, run_id, ctx.number("review") or 0)
    work, typed = (
        await forms.unsent_notes(ctx.service, ctx.caller, run_id),
        ctx.fields(*PREFIXES),
    )
    await forms.keep_unsent(work, typed)
    action = ctx.text("action")
    try:
        await _send_decision(
            ctx, run_id, shown, Notes(shown.request.article, shown.request.seo, typed)
        )
    except Conflict:
        return await _too_late(ctx, run_id, shown.number)
    except BadInput as error:
        run = await runs.get(ctx.service, ctx.caller, run_id)
        return await review_page(ctx, run, shown.number, error)
    await work.write(
        {name: "" for name in typed if action == "reject" or not name.startswith("note")}
    )
    return redirect(ctx.request, f"/runs/{run_id}", done=action)


async def review_page(
    ctx: RequestContext, run: Run, number: int, error: CopydeskError | None = None
) -> Response:
    service, caller = ctx.service, ctx.caller
    review = await reviews.get(service, caller, run.run_id, number)
    request = review.request
    brief, revision = await runs.inputs(service, caller, run.run_id)
    if last := await reviews.round_before(service, caller, run.run_id, review):
        before = last.request
        changes = await asyncio.to_thread(
            changes_between, before.article, request.article, before.seo, request.seo
        )
    else:
        changes = await revision_changes(ctx, revision, request.article, request.seo)
    changed = {key for change in changes for key in change.keys}
    typed = await (await forms.unsent_notes(service, caller, run.run_id)).read()
    return await render(
        ctx.request,
        "review",
        status_of(error) if error else 200,
        run=run,
        number=number,
        request=request,
        brief=brief,
        revision=revision,
        proof=Proof(request.article, request.seo, _evidence(request), changed),
        last=last,
        changes=changes,
        notes=Notes(request.article, request.seo, typed),
        editing=bool(await (await forms.unsent_edits(service, caller, run.run_id)).read()),
        originals=await results.openable_sources(service, caller, run.run_id),
        ctx=ctx,
        error=error,
    )


def _evidence(request: ReviewRequest) -> ProofInputs:
    research, report = request.research or Research(), request.report
    coverage = coverage_of(research, request.article.document)
    return ProofInputs(
        report.claims, report.findings, research.passages, research.sources, coverage
    )


async def _send_decision(ctx: RequestContext, run_id: str, shown: Review, notes: Notes) -> None:
    action, vouch, withdraw = ctx.text("action"), notes.ticked("vouch"), notes.ticked("withdraw")
    if shown.decision:
        raise Conflict("This review has been decided.")
    # `Decision` refuses the same, but in words meant for a programmer.
    if action == "reject" and not notes.count:
        raise BadInput("Say what the writer should change.")
    if action == "edit" and not (vouch or withdraw):
        raise BadInput("Nothing has changed.", remedy="Edit the text, or vouch for a sentence.")
    if action == "approve" and withdraw:
        raise BadInput("You are withdrawing a vouch.", remedy="Choose “Check again” first.")
    rejection = {}
    if action == "reject":
        rejection = {
            "notes": notes.whole,
            "comments": notes.comments(),
            "sources": await store_uploads(ctx),
        }
    decision = reviews.decision_of(
        ctx.caller,
        action=action,
        text_sha256=ctx.text("text_sha256"),
        vouch=vouch,
        withdraw=withdraw,
        **rejection,
    )
    await reviews.decide(ctx.service, ctx.caller, run_id, shown.number, decision, for_workers=True)


async def _too_late(ctx: RequestContext, run_id: str, number: int) -> Response:
    run = await runs.get(ctx.service, ctx.caller, run_id)
    review = await reviews.get(ctx.service, ctx.caller, run_id, number)
    return await render(ctx.request, "late", 409, run=run, review=review)


async def store_uploads(ctx: RequestContext) -> list[str]:
    """Store the files that were sent with some notes, and return their names as sources."""
    return [
        await collections.upload(ctx.service, ctx.caller, name, data)
        for name, data in await ctx.files("files")
    ]


async def revision_changes(
    ctx: RequestContext, revision: Revision | None, article: Article, seo: Seo | None
) -> list[Difference]:
    if revision is None:
        return []
    parent = (await results.publication(ctx.service, ctx.caller, revision.parent_run)).record
    if parent.article is None:
        return []
    return await asyncio.to_thread(changes_between, parent.article, article, parent.seo, seo)
