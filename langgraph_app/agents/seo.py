"""SEO: a title, description and slug. It cannot touch the body."""

import asyncio
from collections.abc import Iterator

from pydantic import BaseModel

from langgraph_app.agents.writing.context import (
    CHECKS_MAY_READ,
    CHECKS_REQUIRE,
    check_context_of,
    wording_rules,
)
from langgraph_app.agents.writing.stepwise.filtering import stands_alone
from langgraph_app.article.lineage import final_text
from langgraph_app.article.outputs import Article, Draft, Plan, Revision, Seo
from langgraph_app.checks.claims import MEANING
from langgraph_app.checks.context import CheckContext
from langgraph_app.checks.gate import inspect_seo, inspect_text
from langgraph_app.checks.seo import slugify
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.types import Line
from langgraph_app.prompts.loader import render_prompt

CONTRACT = Contract(
    name="seo",
    owner="production",
    purpose="Write a search title, description and slug that claim no more than the article.",
    kind="model",
    role="seo",
    requires={**CHECKS_REQUIRE, "draft": Draft, "article": Article},
    may_read={**CHECKS_MAY_READ, "plan": Plan, "seo": Seo, "revision": Revision},
    writes={"seo": Seo},
    next_steps=("quality_gate",),
    tools=(MEANING.name,),
    budget=Budget(seconds=300, calls=40, tokens=150_000),
)
_CHOICES = 4


class SeoReply(BaseModel):
    title: Line
    description: Line


@stage(CONTRACT)
async def seo(state: EnrichedContentState, ports: Ports) -> None:
    assert state.draft and state.article
    article, checks = state.article, check_context_of(state, ports)
    final_text(state.draft, article, None)
    blank = Seo(
        made_from=article.digest(),
        title="",
        description="",
        slug="",
        keywords=state.brief.keywords,
        schema_type=checks.rules.schema_type,
        date=checks.rules.date,
    )

    kept = _kept(state)

    def metadata(reply: SeoReply) -> Seo:
        return blank.model_copy(update={**reply.model_dump(), "slug": slugify(reply.title), **kept})

    def audit(reply: SeoReply) -> Iterator[Fault]:
        for finding in inspect_seo(metadata(reply), article, checks).blocking:
            field = "title" if finding.text == reply.title else "description"
            # The gate takes a fault in a person's own line back to them.
            if finding.text not in kept.values():
                yield Fault(finding.check, finding.message, (field,))

    if state.draft.author == "reviewer":
        write_stage_output(state, "seo", blank.model_copy(update=kept))
        return
    for ready in _existing_lines(state):
        if not await asyncio.to_thread(list, audit(ready)):
            write_stage_output(state, "seo", metadata(ready))
            return
    if not article.document.words:
        # There is nothing to describe, and the gate says so better.
        write_stage_output(state, "seo", blank)
        return
    choices = await asyncio.to_thread(_choices, article, checks)

    def audit_choice(reply: SeoReply) -> Iterator[Fault]:
        for field, lines in choices.items():
            if getattr(reply, field) not in lines:
                yield Fault("wrong_shape", f"Copy one of the {field}s offered.", (field,))
        yield from audit(reply)

    prompt = render_prompt(
        "seo",
        "metadata",
        rules=wording_rules(checks.rules),
        audience=state.brief.audience,
        keywords=state.brief.keywords,
        title=article.document.title or state.brief.topic,
        sections=_summary(article)[: 1 if ports.small_model else None],
        title_limit=checks.rules.seo_title_limit,
        description_limit=checks.rules.seo_description_limit,
        choices=choices,
    )
    # A hosted provider compiles each new schema, and limits how often.
    narrow = {field: {"enum": lines} for field, lines in choices.items() if ports.small_model}
    reply = await ports.ask(Ask(prompt, SeoReply, "metadata", 60, narrow, audit_choice))
    write_stage_output(state, "seo", metadata(reply))


def _kept(state: EnrichedContentState) -> dict[str, str]:
    """What a person typed or has just seen to, and the address of an earlier version."""
    assert state.draft
    fields = state.seo.model_dump(include={"title", "description", "slug"}) if state.seo else {}
    return {
        name: text
        for name, text in fields.items()
        if state.draft.author == "reviewer"
        or text in state.hand_written
        or (name == "slug" and state.revision)
    }


def _existing_lines(state: EnrichedContentState) -> list[SeoReply]:
    """The plan's lines come first: the editor has ruled on them, and they cost no call."""
    offered = [(state.plan.search_title, state.plan.description)] if state.plan else []
    if state.seo and state.revision:
        offered.append((state.seo.title, state.seo.description))
    return [SeoReply(title=title, description=text) for title, text in filter(all, offered)]


def _summary(article: Article) -> list[str]:
    """The opening, and each later section's heading and first sentence."""
    return [
        " ".join([section.heading, *(s.text for s in section.sentences[: 1 if n else 3])]).strip()
        for n, section in enumerate(article.document.sections[:12])
    ]


def _choices(article: Article, checks: CheckContext) -> dict[str, list[str]]:
    """No editor reads after this stage, so the model chooses among lines that were checked."""
    document, rules = article.document, checks.rules
    titles = [document.title, *document.title.split(": "), *checks.stated[:1]]
    titles += [section.heading for section in document.sections]
    found = inspect_text(document, checks)
    refused = {finding.text for finding in found.blocking}
    fitting = [t for t in titles if 12 <= len(t) <= rules.seo_title_limit and t not in refused]
    lines = [
        sentence.text
        for _, block, sentence in document.walk()
        if block.kind == "paragraph"
        and 40 <= len(sentence.text) <= rules.seo_description_limit
        and sentence.text not in refused
        and stands_alone(sentence.text)
        and not {"this", "these"} & {*sentence.text.split()}
    ]
    choices = {"title": fitting[:1], "description": lines[:_CHOICES]}
    return {field: offered for field, offered in choices.items() if offered}
