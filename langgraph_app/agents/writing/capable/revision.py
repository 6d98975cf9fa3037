"""A capable model changes a piece as a person asks, with the sources open again."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from langgraph_app.agents.writing.capable.drafting import write
from langgraph_app.agents.writing.capable.plan_reply import Outline
from langgraph_app.agents.writing.capable.planning import ChangeRequest, PlanningSession, plan_of
from langgraph_app.agents.writing.context import WritingContext, assignments_of, with_research
from langgraph_app.agents.writing.hand_edits import reminder
from langgraph_app.agents.writing.replies import cited_text
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import CORPUS, Corpus, open_corpus
from langgraph_app.article.document import Document, Section
from langgraph_app.article.evidence import Research, Source, Withheld
from langgraph_app.article.outputs import Plan
from langgraph_app.article.rules import CATALOG, Rules
from langgraph_app.core.errors import BadInput, NoEvidence
from langgraph_app.core.scope import Ports


async def revise(context: WritingContext, document: Document) -> tuple[WritingContext, Document]:
    """The context that comes back has the new plan, research and length."""
    ports, brief, old, only = context.ports, context.brief, context.plan, context.only
    corpus, unopened = await _reopen(context)
    listing = f"Search title: {old.search_title}\nDescription: {old.description}\n"
    text = cited_text(document, range(len(document.sections)))
    change = ChangeRequest(
        _asked(context), listing + text if old.description else text, len(document.sections), only
    )
    replaced = _replaced(context, corpus)
    known, outdated = _without(replaced if not only else (), context.research)
    reader = PlanningSession(ports, brief, context.rules, corpus, known, change)
    outline, research = await reader.plan()
    rules, refused = await asyncio.to_thread(resized, ports, brief, context.rules, outline.length)
    for s, section in enumerate(outline.sections):
        section.keep = (section.keep and section.was > 0) or bool(only and s not in only)
        if section.keep and _cites(document.sections[section.was - 1], outdated):
            section.keep, section.words = False, document.sections[section.was - 1].words
            section.evidence = [
                p.id for p in research.passages if p.source not in known.sources_by_id()
            ]
        if section.keep:
            section.words = document.sections[section.was - 1].words
    both = "".join(
        f"The other sections still rest on the earlier {s.name}." for s in replaced if only
    )
    plan = _merged(
        plan_of(outline, brief, rules, research, corpus), outline, context, document, only
    )
    plan = plan.model_copy(
        update={"declined": " ".join(filter(None, (unopened, refused, both, plan.declined)))}
    )
    checks = replace(with_research(context.checks, research), rules=rules)
    context = replace(
        context, plan=plan, research=research, assignments=assignments_of(plan), checks=checks
    )
    sections = tuple(
        Section(
            heading=new.heading, blocks=document.sections[one.was - 1].blocks if one.was else ()
        )
        for one, new in zip(outline.sections, plan.sections, strict=True)
    )
    lengths = {s: plan.sections[s].words for s, one in enumerate(outline.sections) if not one.keep}
    told = {
        s: [*context.told(one.was - 1), *reminder(sections[s], context.hand_written)]
        for s, one in enumerate(outline.sections)
    }
    return await write(context, Document(title=plan.title, sections=sections), lengths, told)


def _asked(context: WritingContext) -> str:
    """The notes as the planner reads them."""
    lines = context.told(None)
    for s in sorted({note.section for note in context.notes if note.section is not None}):
        lines += [f"Section {s + 1}: {n}" for n in context.told(s) if n not in context.told(None)]
    if context.only[1:]:
        lines.append("Keep the other sections, and the order of all, as they are.")
    return "\n".join(lines)


def _replaced(context: WritingContext, corpus: Corpus) -> list[Source]:
    """The files that came again with the notes, under the same name and with other content."""
    known, sent = context.research.sources_by_id(), {PurePath(s).name for s in context.added}
    newer = {source.name for source in corpus.sources.values() if source.id not in known} & sent
    older = [source for source in known.values() if source.name in newer and not source.url]
    names = [source.name for source in older]
    return [source for source in older if names.count(source.name) == 1]


def _without(sources: Sequence[Source], research: Research) -> tuple[Research, set[int]]:
    """The research with those sources withheld, and the ids of their passages."""
    reason, ids = "A newer file of its name replaced it.", {source.id for source in sources}
    withheld = (*research.withheld, *(Withheld(source=id, reason=reason) for id in sorted(ids)))
    outdated = {passage.id for passage in research.passages if passage.source in ids}
    return research.model_copy(update={"withheld": withheld}), outdated


def _cites(section: Section, passages: set[int]) -> bool:
    return any(passages.intersection(sentence.passages) for sentence in section.sentences)


async def _reopen(context: WritingContext) -> tuple[Corpus, str]:
    """If the sources have gone since, the evidence that the run kept has to do."""
    try:
        return await open_corpus(context.ports, context.research), ""
    except (BadInput, NoEvidence) as error:
        corpus = context.ports.tool(CORPUS).reopen(context.research)
        return corpus, f"The sources could not be opened again. {error.cause}"


def resized(ports: Ports, brief: Brief, rules: Rules, words: int) -> tuple[Rules, str]:
    """The rules with another length, or as they were and why."""
    if not words or words == rules.words:
        return rules, ""
    brief = brief.model_copy(update={"words": min(max(words, 20), 20_000)})
    try:
        new = ports.tool(CATALOG)(brief)
    except BadInput as error:
        return rules, error.cause
    length = new.model_dump(include={"words", "min_words", "max_words"})
    return rules.model_copy(update=length), ""


def _merged(
    plan: Plan, outline: Outline, context: WritingContext, document: Document, only: list[int]
) -> Plan:
    """The new plan, with what the old one said of all that is kept."""
    old, sections = context.plan, list(plan.sections)
    for s, section in enumerate(outline.sections):
        if section.keep:
            was, kept = section.was - 1, document.sections[section.was - 1]
            heading = sections[s].heading if s in only or not only else kept.heading
            passages = context.assignments[was].passages
            update = {"heading": heading, "words": kept.words, "passages": passages}
            sections[s] = old.sections[was].model_copy(update=update)
    moved = {section.was - 1: s for s, section in enumerate(outline.sections)}
    chart = plan.chart
    if not chart and old.chart and old.chart.section in moved:
        stays = outline.sections[moved[old.chart.section]].keep
        chart = (
            old.chart.model_copy(update={"section": moved[old.chart.section]}) if stays else None
        )
    unlisted = tuple(dict.fromkeys((*old.unlisted, *plan.unlisted)))
    return plan.model_copy(
        update={"sections": tuple(sections), "chart": chart, "unlisted": unlisted}
    )
