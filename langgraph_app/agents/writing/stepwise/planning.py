"""How a small model plans. Asked for a whole outline, it gives every section the same subject.

So the best passages are dealt out to the sections in the sources' own order, as their queries.
"""

import string
from collections.abc import Sequence

from pydantic import BaseModel

from langgraph_app.agents.writing.context import slots_of, wording_rules
from langgraph_app.agents.writing.stepwise.paragraphs import one_sentence
from langgraph_app.agents.writing.stepwise.ranking import relevant
from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import open_corpus
from langgraph_app.article.evidence import Passage, Research
from langgraph_app.article.outputs import Plan, PlannedSection
from langgraph_app.article.rules import Rules, Slot
from langgraph_app.checks.text import terms
from langgraph_app.core.ports import Ask
from langgraph_app.core.scope import Ports
from langgraph_app.core.types import Line
from langgraph_app.prompts.loader import render_prompt

_WORDS_A_PASSAGE = 55
_HEADING_WORDS = 8
_NEW_TITLE_WORDS = 1
_LONGEST_TITLE = 100
_PASSAGES_FOR_THE_TITLE = 2


Layout = list[tuple[Slot, PlannedSection]]


def _section_size(words: int) -> int:
    """About a paragraph or two, unless that would make very many sections."""
    return max(100, min(190, words // 5), words // 40)


def lay_out(rules: Rules) -> Layout:
    """For a small model: each section with its slot, still without a heading or query."""
    # It runs facts together in a summary, so it writes no ending that the template can spare.
    fitting = slots_of(rules)
    slots = [slot for slot in fitting if slot.role != "ending" or slot.heading] or fitting
    size, whole = _section_size(rules.words), sum(slot.share for slot in slots)
    shares = [rules.words * slot.share / whole for slot in slots]
    if repeating := [n for n, slot in enumerate(slots) if slot.repeats]:
        # An opening does not grow with the piece. What it has too much goes to the body.
        for n, slot in enumerate(slots):
            if slot.role != "body" and not slot.repeats and shares[n] > size:
                shares[repeating[0]] += shares[n] - size
                shares[n] = size
    sections = []
    for slot, words in zip(slots, shares, strict=True):
        count = max(1, round(words / size)) if slot.repeats else 1
        blank = PlannedSection(
            heading=slot.heading or "",
            purpose=slot.purpose,
            role=slot.role,
            words=round(words / count),
            query="",
        )
        sections += [(slot, blank)] * count
    return sections


class TitleReply(BaseModel):
    title: Line
    audience: Line = ""
    messages: list[Line]


class HeadingReply(BaseModel):
    heading: Line


def _phrase(rules: Rules, taken: Sequence[str] = ()) -> dict[str, str]:
    """A few words. Barring the initials of `taken` makes sure of a new phrase."""
    barred = {text[:1].upper() for text in taken}
    initials = "".join(sorted(set(string.ascii_uppercase) - barred))
    first = f"[{initials}]" if taken and initials else r'[^"\\<>\n .,:;]'
    return {"pattern": rf'^{first}[^"\\<>\n]{{4,}}$'} if rules.language.startswith("en") else {}


async def make_plan(ports: Ports, brief: Brief, rules: Rules) -> tuple[Plan, Research | None]:
    layout, corpus = lay_out(rules), await open_corpus(ports, searching=False)
    best = await relevant(corpus, brief, rules.words)
    best = best[: max(len(layout), rules.words // _WORDS_A_PASSAGE)]
    reply = await _title(ports, brief, rules, [p.text for p in best[:_PASSAGES_FOR_THE_TITLE]])
    sections: list[PlannedSection] = []
    for n, ((slot, section), own) in enumerate(zip(layout, _shared_out(best, layout), strict=True)):
        heading = section.heading
        # A slot that repeats carries its fixed heading only the first time.
        if slot.heading is None or (slot.heading and n and layout[n - 1][0] is slot):
            earlier = [reply.title, *filter(None, (one.heading for one in sections))]
            heading = _known_heading(own, earlier) or await write_heading(
                ports, brief, rules, earlier=earlier, purpose=section.purpose
            )
        query = " ".join(passage.text for passage in own if layout[1:]) or brief.topic
        sections.append(section.model_copy(update={"heading": heading, "query": query}))
    plan = Plan(
        title=reply.title if rules.titled else "",
        audience=brief.audience or reply.audience,
        key_messages=tuple(reply.messages),
        sections=tuple(sections),
    )
    return plan, None


def _known_heading(passages: list[Passage], earlier: list[str]) -> str:
    headings = (h for passage in passages for h in passage.context.split(" > ")[:0:-1])
    return next((h for h in headings if len(h.split()) <= _HEADING_WORDS and h not in earlier), "")


def _shared_out(best: list[Passage], layout: Layout) -> list[list[Passage]]:
    """The opening takes the best passage, and the body shares the rest in runs."""
    shares: list[list[Passage]] = [[] for _ in layout]
    if layout[0][1].role == "opening":
        shares[0], best = best[:1], best[1:]
    sources = [passage.source for passage in best]
    rest = sorted(best, key=lambda passage: (sources.index(passage.source), passage.position))
    body = [n for n, (_, section) in enumerate(layout) if section.role == "body"]
    for turn, n in enumerate(body):
        shares[n] = rest[len(rest) * turn // len(body) : len(rest) * (turn + 1) // len(body)]
    return shares


async def _title(ports: Ports, brief: Brief, rules: Rules, lines: list[str]) -> TitleReply:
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
    }
    reply = await ports.ask(Ask(prompt, TitleReply, "title", 80, narrow=narrow))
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
        label, narrow = f"heading {len(earlier)}{' again' if taken else ''}", _phrase(rules, taken)
        reply = await ports.ask(Ask(prompt, HeadingReply, label, 20, narrow={"heading": narrow}))
        if reply.heading.casefold() not in map(str.casefold, earlier):
            break
    return reply.heading
