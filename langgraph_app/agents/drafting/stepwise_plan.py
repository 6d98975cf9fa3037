"""How a small model plans. Asked for a whole outline, it gives every section the same subject.

So the digest's lines are dealt out to the sections in the sources' own order, as their queries.
"""

from collections.abc import Sequence

from pydantic import BaseModel

from langgraph_app.agents.drafting.instructions import wording_rules
from langgraph_app.agents.drafting.outline import Layout, PlanReply, Topic
from langgraph_app.agents.drafting.stepwise import one_sentence
from langgraph_app.checks.terms import terms
from langgraph_app.core.article import PlannedSection
from langgraph_app.core.asking import Ask
from langgraph_app.core.brief import Brief
from langgraph_app.core.rules import Rules
from langgraph_app.core.scope import Ports
from langgraph_app.core.shelf import read_digest
from langgraph_app.core.types import Line
from langgraph_app.prompts.loader import render_prompt

_DIGEST_PER_WORD = 0.8
_WORDS_A_LINE = 55
_HEADING_WORDS = 8
_NEW_TITLE_WORDS = 1
_LONGEST_TITLE = 100
_LINES_FOR_THE_TITLE = 2
_ENDING = "What to do next"
"""Its ending is a line of advice: a summary by this model runs facts together."""


class HeadingReply(BaseModel):
    heading: Line


def _phrase(rules: Rules, taken: Sequence[str] = ()) -> dict[str, str]:
    """A few words. Barring the initials of `taken` makes sure of a new phrase."""
    initials = sorted(set("ABCDEFGHIJKLMNOPRSTUVW") - {text[:1].upper() for text in taken}) or "A-Z"
    pattern = f'^[{"".join(initials)}][A-Za-z][^"\\\\<>\\n]{{3,}}$'
    return {"pattern": pattern} if rules.language.startswith("en") else {}


async def plan_in_steps(ports: Ports, brief: Brief, rules: Rules, layout: Layout) -> PlanReply:
    digest = await read_digest(ports, 30 + int(_DIGEST_PER_WORD * rules.words))
    lines = [line.removeprefix("- ") for line in digest.split("\n") if line.startswith("- ")]
    # The best source comes first. Going on to others before it is used up leads off the topic.
    lines = lines[: max(len(layout), rules.words // _WORDS_A_LINE)]
    reply = await _title(ports, brief, rules, lines[:_LINES_FOR_THE_TITLE])
    topics: list[Topic] = []
    for (slot, section), own in zip(layout, _dealt(lines, layout), strict=True):
        heading = section.heading
        if slot.heading is None or (slot.heading and slot.repeats):
            earlier = [reply.title, *filter(None, (topic.heading for topic in topics))]
            heading = _known_heading(rules, section, own, earlier) or await write_heading(
                ports, brief, rules, earlier=earlier, purpose=section.purpose
            )
        topics.append(
            Topic(heading=heading, query=" ".join(own if layout[1:] else ()) or brief.topic)
        )
    return reply.model_copy(update={"sections": topics})


def _known_heading(
    rules: Rules, section: PlannedSection, lines: list[str], earlier: list[str]
) -> str:
    if section.role == "ending" and rules.language.startswith("en"):
        return _ENDING
    headings = (line.partition(": ")[0] for line in lines)
    return next((h for h in headings if len(h.split()) <= _HEADING_WORDS and h not in earlier), "")


def _dealt(lines: list[str], layout: Layout) -> list[list[str]]:
    """The opening takes the first line, and the body shares the rest in runs."""
    shares: list[list[str]] = [[] for _ in layout]
    if layout[0][1].role == "opening":
        shares[0], lines = lines[:1], lines[1:]
    body = [n for n, (_, section) in enumerate(layout) if section.role == "body"]
    for turn, n in enumerate(body):
        shares[n] = lines[len(lines) * turn // len(body) : len(lines) * (turn + 1) // len(body)]
    return shares


async def _title(ports: Ports, brief: Brief, rules: Rules, lines: list[str]) -> PlanReply:
    prompt = render_prompt(
        "planner",
        "title",
        piece=rules.purpose,
        rules=wording_rules(rules),
        stated=brief.as_evidence(),
        lines=lines,
        audience=brief.audience,
    )
    sentence = one_sentence(prompt.user) if rules.language.startswith("en") else {}
    narrow = {
        "title": _phrase(rules),
        "audience": None if brief.audience else _phrase(rules),
        "messages": {"minItems": 1, "maxItems": 1, "items": sentence},
        "sections": None,
    }
    reply = await ports.ask(Ask(prompt, PlanReply, "title", 80, narrow=narrow))
    # No model will read its title, so one that brings ideas of its own gives way to the user's.
    new = {*terms(reply.title, rules.language)} - {*terms(prompt.user, rules.language)}
    keeps = len(new) <= _NEW_TITLE_WORDS or len(brief.topic) > _LONGEST_TITLE
    return reply if keeps else reply.model_copy(update={"title": brief.topic})


async def write_heading(
    ports: Ports,
    brief: Brief,
    rules: Rules,
    *,
    earlier: Sequence[str],
    text: str = "",
    purpose: str = "",
) -> str:
    """For `text`, or without it for a section that is still to be written."""
    prompt = render_prompt(
        "planner",
        "heading",
        rules=wording_rules(rules),
        topic=brief.topic,
        purpose=purpose,
        text=text,
        earlier=earlier,
    )
    for taken in ((), earlier):
        label, narrow = f"heading {len(earlier)}{' again' * bool(taken)}", _phrase(rules, taken)
        reply = await ports.ask(Ask(prompt, HeadingReply, label, 20, narrow={"heading": narrow}))
        if reply.heading.casefold() not in map(str.casefold, earlier):
            break
    return reply.heading
