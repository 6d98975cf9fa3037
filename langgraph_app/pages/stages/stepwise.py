"""How a small model writes a page: it gives the headings, and the facts stay in the owner's words.

Asked for more than a few words, it adds praise and promises of its own.
"""

import asyncio
import re

from langgraph_app.checks.text import terms
from langgraph_app.checks.wording import is_finished
from langgraph_app.core.scope import Ports
from langgraph_app.pages.checks.invention import DENIAL, Given, inventions
from langgraph_app.pages.page import Item, Kind, Section
from langgraph_app.pages.stages.grounds import PLACED, rows_of
from langgraph_app.pages.stages.headings import Headings
from langgraph_app.pages.stages.reading.phrases import read_role
from langgraph_app.pages.stages.reading.prices import capitalised
from langgraph_app.pages.state import Inventory, Slot, Strategy
from langgraph_app.prompts.loader import render_prompt

_STOCK: dict[Kind, tuple[str, str]] = {
    "offer": ("What we do", "Count on us for"),
    "features": ("Why us", "What to expect"),
    "steps": ("How it works", "Step by step"),
    "about": ("About", "Get to know us"),
    "pricing": ("Prices", "What it costs"),
    "testimonials": ("Kind words", "In their own words"),
    "custom": ("More", "At a glance"),
    "contact": ("Contact", "Get in touch"),
}
"""A label and a heading that claim nothing."""
_SEQUENCE = re.compile(r"^(?:First|Then|Next|Finally|After that|Step \d)\b[,:.]? ")
_FILLER = "called named run serving based"
"""An opening sentence that adds only these words to the headline would repeat it."""
_CALL = re.compile(r"\b(?:call|phone|ring|tel)\b", re.IGNORECASE)


async def write_stepwise(
    slot: Slot, inventory: Inventory, strategy: Strategy, given: Given, ports: Ports
) -> Section:
    headings = Headings(given, ports, slot.id, strategy.name)
    facts = [inventory.facts[n].text for n in slot.facts]
    if slot.kind == "hero":
        return await _hero(facts, inventory, headings)
    label, heading = _STOCK[slot.kind]
    if slot.kind == "about" and set(slot.facts) <= set(inventory.on("audience")):
        heading = "Who it’s for"
    text = " ".join(map(_as_sentence, facts)) if slot.kind == "about" else ""
    items = rows_of(inventory, slot.facts) if slot.kind in (*PLACED, "offer") else ()
    if slot.kind in ("features", "steps"):
        items = tuple([await _item(fact, headings) for fact in facts])
    return Section(id=slot.id, kind=slot.kind, label=label, heading=heading, text=text, items=items)


async def _invents(text: str, given: Given) -> bool:
    return bool(await asyncio.to_thread(inventions, text, given))


def _as_sentence(fact: str) -> str:
    return capitalised(fact if is_finished(fact) or " · " in fact else f"{fact}.")


async def _hero(facts: list[str], inventory: Inventory, headings: Headings) -> Section:
    """What the business is goes above the headline. If no headline is sound, it is the headline."""
    role = read_role(facts[0])
    named = bool(inventory.names) and headings.name in role
    if not 1 < len(role.split()) <= 12 or named or await _invents(role, headings.given):
        role = ""
    shown = [inventory.facts[n].text for n in inventory.on("offer")[:3]]
    prompt = render_prompt("page_copy", "headline", facts=shown)
    written = await headings.written(prompt, " ".join(shown), range(3, 11))
    known = set(terms(f"{role} {headings.name} {_FILLER}"))
    unlisted = [line for line in written if line.count(",") < 2]  # A list stands just below.
    fresh = next((line for line in unlisted if len(set(terms(line)) - known) > 1), "")
    heading = fresh or role or next(iter(written), headings.name)
    labelled = bool(fresh) and len(role) <= 50 and set(terms(facts[0])) <= known
    told = known if labelled else set(terms(f"{heading} {headings.name} {_FILLER}"))
    untold = [fact for fact in facts if set(terms(fact)) - told]
    spare = [fact for fact in shown[1:] if _can_introduce(fact, heading)]
    if labelled and not (untold or spare):
        labelled, untold = False, facts
    action, href = _button(inventory)
    return Section(
        id="hero",
        kind="hero",
        label=role if labelled else "",
        heading=heading,
        text=" ".join(map(_as_sentence, untold or spare[:1])),
        action=action,
        href=href,
    )


def _can_introduce(fact: str, heading: str) -> bool:
    repeats = len(set(terms(fact)) & set(terms(heading))) > 2
    return len(fact.split()) > 6 and not (repeats or DENIAL.search(fact))


def _button(inventory: Inventory) -> tuple[str, str]:
    """Without an address, assembly links it to the right section."""
    contacts = [inventory.facts[n] for n in inventory.on("contact")]
    for fact in contacts:
        for item in fact.items:
            if item.icon == "phone" and _CALL.search(fact.text):
                return "Call us", item.href
    return "Get in touch" if contacts else "Find out more", ""


async def _item(fact: str, headings: Headings) -> Item:
    step = capitalised(_SEQUENCE.sub("", fact).rstrip("."))
    short = len(step.split()) <= (12 if _SEQUENCE.match(fact) else 4)
    if short and not await _invents(step, headings.given):
        return Item(title=step)
    prompt = render_prompt("page_copy", "title", fact=fact)
    written = await headings.written(prompt, fact, range(2, min(8, len(fact.split()) - 1)))
    title = (
        min(written, key=lambda title: len(title.split()) > 5)
        if written
        else await headings.picked(prompt, fact)
    )
    return Item(title=title, text=_as_sentence(fact))
