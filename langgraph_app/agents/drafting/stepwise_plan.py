"""How a small model plans. Asked for a whole outline, it gives every section the same subject.

So the digest's lines are dealt out to the sections in the sources' own order, as their queries.
Such a section has only a working heading until it is written, and is then named from its text.
"""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel

from langgraph_app.agents.drafting.desk import Desk
from langgraph_app.agents.drafting.instructions import wording_rules
from langgraph_app.agents.drafting.outline import Layout, PlanReply, Topic
from langgraph_app.agents.drafting.sections import plain_text
from langgraph_app.agents.drafting.stepwise import one_sentence
from langgraph_app.checks.terms import terms
from langgraph_app.core.article import PlannedSection
from langgraph_app.core.asking import Ask
from langgraph_app.core.brief import Brief
from langgraph_app.core.document import Document, Section, count_words
from langgraph_app.core.rules import Rules
from langgraph_app.core.scope import Ports
from langgraph_app.core.shelf import read_digest
from langgraph_app.core.types import Line
from langgraph_app.prompts.loader import render_prompt

_DIGEST_PER_WORD = 0.8
_WORDS_A_LINE = 55
_HEADING_WORDS = 8
_LINES_FOR_THE_TITLE = 2
_ENDINGS = ["The takeaway", "What to remember"]


class HeadingReply(BaseModel):
    heading: Line


def _phrase(rules: Rules, taken: Sequence[str] = ()) -> dict[str, str]:
    """A few words. Barring the initials of `taken` makes sure of a new phrase."""
    initials = sorted(set("ABCDEFGHIJKLMNOPRSTUVW") - {text[:1].upper() for text in taken}) or "A-Z"
    pattern = f'^[{"".join(initials)}][A-Za-z][^"\\\\.<>]{{3,}}$'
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
            working = " ".join(own[0].partition(": ")[0].split()[:6]) if own else ""
            heading = working or await _heading(ports, brief, rules, section, "", earlier)
        topics.append(Topic(heading=heading, query=" ".join(own) or brief.topic))
    return reply.model_copy(update={"sections": topics})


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
    return await ports.ask(Ask(prompt, PlanReply, "title", 80, narrow=narrow))


async def _heading(
    ports: Ports,
    brief: Brief,
    rules: Rules,
    section: PlannedSection,
    text: str,
    earlier: list[str],
) -> str:
    prompt = render_prompt(
        "planner",
        "heading",
        rules=wording_rules(rules),
        topic=brief.topic,
        purpose=section.purpose,
        text=text,
        earlier=earlier,
    )
    closes = section.role == "ending" and rules.language.startswith("en")
    for taken in ((), earlier):
        shape = {"enum": _ENDINGS} if closes else _phrase(rules, taken)
        label = f"heading {len(earlier)}{' again' * bool(taken)}"
        reply = await ports.ask(Ask(prompt, HeadingReply, label, 20, narrow={"heading": shape}))
        if reply.heading.casefold() not in map(str.casefold, earlier):
            break
    return reply.heading


async def name_sections(desk: Desk, document: Document) -> Document:
    """Replace the working headings, now that there is text to name."""
    fixed = {"", *(slot.heading for slot in desk.rules.outline)}
    earlier = [document.title]
    for s, (planned, section) in enumerate(zip(desk.plan.sections, document.sections, strict=True)):
        heading, text = section.heading, plain_text(section)
        if desk.grounds.passages and text and planned.role != "ending" and heading not in fixed:
            heading = _borrowed(desk, section, earlier) or await _written(desk, s, text, earlier)
            document = document.with_sections({s: Section(heading=heading, blocks=section.blocks)})
        earlier.append(heading)
    return document


def _borrowed(desk: Desk, section: Section, earlier: list[str]) -> str:
    """The source's own heading over most of the section's evidence. The model's are worse."""
    words: Counter[str] = Counter()
    for sentence in section.sentences:
        for passage in desk.grounds.cited(sentence.passages):
            for heading in passage.context.split(" > ")[1:][-1:]:
                words[heading] += count_words(sentence.text)
    return next((h for h, _ in words.most_common() if _will_do(h, earlier)), "")


async def _written(desk: Desk, index: int, text: str, earlier: list[str]) -> str:
    """The model's heading if it keeps to the text's words. Otherwise the section goes without."""
    planned, language = desk.plan.sections[index], desk.rules.language
    heading = await _heading(desk.ports, desk.brief, desk.rules, planned, text, earlier)
    faithful = len({*terms(heading, language)} - {*terms(text, language)}) <= 1
    return heading if faithful and _will_do(heading, earlier) else ""


def _will_do(heading: str, earlier: list[str]) -> bool:
    new = heading.casefold() not in map(str.casefold, earlier)
    return new and count_words(heading) <= _HEADING_WORDS
