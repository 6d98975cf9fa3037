"""How a small model writes a page: it offers headings, and the facts stay in the owner's words.

Asked for a sentence, it adds praise and promises of its own. Asked for a few headings, it nearly
always offers one that keeps to the fact. Correcting it brings the same reply again.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from langgraph_app.agents.page.grounds import PLACED, rows_of
from langgraph_app.agents.page.reading.phrases import read_role
from langgraph_app.agents.page.reading.prices import capitalised
from langgraph_app.checks.hygiene import is_finished
from langgraph_app.checks.page.invention import Given, inventions
from langgraph_app.checks.terms import STOPWORDS, terms
from langgraph_app.core.asking import Ask, Prompt
from langgraph_app.core.page import Item, Kind, Section
from langgraph_app.core.page_state import Inventory, Slot, Strategy
from langgraph_app.core.scope import Ports
from langgraph_app.core.trail import Repair
from langgraph_app.core.types import Line
from langgraph_app.prompts.loader import render_prompt

_STOCK: dict[Kind, tuple[str, str]] = {
    "offer": ("What we do", "What we offer"),
    "features": ("Why us", "Why choose {name}"),
    "steps": ("How it works", "Step by step"),
    "about": ("About", "About {name}"),
    "pricing": ("Prices", "What it costs"),
    "testimonials": ("Kind words", "In their own words"),
    "custom": ("More", "At a glance"),
    "contact": ("Contact", "Get in touch"),
}
"""A label and a heading that claim nothing."""
_CHOICES = 3
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_NEUTRAL = frozenset(
    terms(
        """made make easy simple care good great help start ready come welcome way time life day
        need want find get keep right place feel look love better friend home little big
        fresh happy enjoy discover taste move service work option choice available"""
    )
)
"""Words that a heading may add to its fact, since they promise nothing."""
_DENIES = re.compile(r"\b(?:not|no|never|without|zero|free)\b|n['’]t\b", re.IGNORECASE)


class HeadingsReply(BaseModel):
    headings: list[Line]


async def write_stepwise(
    slot: Slot, inventory: Inventory, strategy: Strategy, given: Given, ports: Ports
) -> Section:
    chooser = _Chooser(given, ports, slot.id, strategy.name)
    facts = [inventory.facts[n].text for n in slot.facts]
    if slot.kind == "hero":
        return await _hero(slot, facts[0], inventory, chooser)
    label, heading = _STOCK[slot.kind]
    heading = heading.format(name=strategy.name if inventory.names else "us")
    text, items = "", rows_of(inventory, slot.facts) if slot.kind in (*PLACED, "offer") else ()
    if slot.kind in ("offer", "about") and slot.facts != inventory.on("offer")[:1]:
        text = " ".join(map(_as_sentence, facts))
    elif slot.kind in ("features", "steps"):
        items = tuple([await _item(fact, chooser) for fact in facts])
    return Section(id=slot.id, kind=slot.kind, label=label, heading=heading, text=text, items=items)


def _as_sentence(fact: str) -> str:
    return capitalised(fact if is_finished(fact) else f"{fact}.")


async def _hero(slot: Slot, opening: str, inventory: Inventory, chooser: "_Chooser") -> Section:
    facts = [inventory.facts[n].text for n in inventory.on("offer")[:2]]
    if len(opening.split()) <= 4 and inventory.names and len(facts) > 1:
        opening = facts[1]  # The first line was only a title.
    prompt = render_prompt("page_copy", "headline", facts=facts)
    role = read_role(opening)
    offered = await chooser.choose(prompt, " ".join(facts), range(3, 10))
    sound = len(role.split()) <= 12 and not inventions(role, chooser.given)
    heading = offered or (role if sound else chooser.name)
    ways = {item.icon for item in rows_of(inventory, inventory.on("contact")) if item.href}
    action = "Call us" if "phone" in ways else "Get in touch" if ways else "Find out more"
    text = "" if terms(heading) == terms(opening) else _as_sentence(opening)
    return Section(id=slot.id, kind="hero", heading=heading, text=text, action=action)


async def _item(fact: str, chooser: "_Chooser") -> Item:
    if len(fact.split()) <= 4:
        return Item(title=capitalised(fact.rstrip(".")))
    title = await chooser.choose(render_prompt("page_copy", "title", fact=fact), fact, range(2, 7))
    return Item(title=title, text=_as_sentence(fact))


@dataclass(frozen=True)
class _Chooser:
    given: Given
    ports: Ports
    label: str
    name: str

    async def choose(self, prompt: Prompt, fact: str, lengths: range) -> str:
        """The first heading offered that keeps to the fact, or nothing."""
        narrow = {"headings": {"minItems": _CHOICES, "maxItems": _CHOICES}}
        reply = await self.ports.ask(Ask(prompt, HeadingsReply, self.label, 40, narrow))
        for offered in reply.headings:
            heading = _in_sentence_case(offered.rstrip(".!"), fact)
            if not (problems := self._problems(heading, fact, lengths)):
                return heading
            kind, detail = problems[0]
            self.ports.repaired(Repair(action="cut", fault=kind, detail=detail, before=offered))
        return ""

    def _problems(self, heading: str, fact: str, lengths: range) -> Sequence[tuple[str, str]]:
        words, used, known = heading.split(), set(terms(heading)), set(terms(fact))
        if len(words) not in lengths or words[-1].lower() in STOPWORDS - {"you", "us", "it"}:
            return [("length", "It is too long or too short, or is unfinished.")]
        if used - known - _NEUTRAL or not used & known - set(terms(self.name)):
            return [("weak_claim", "It strays from its fact.")]
        if self.name.lower() in heading.lower() and self.name in fact:
            return [("repetition", "The name already stands above it.")]
        if bool(_DENIES.search(heading)) < bool(_DENIES.search(fact)):
            return [("weak_claim", "It drops what its fact denies.")]
        return [(fault.kind, fault.message) for fault in inventions(heading, self.given)]


def _in_sentence_case(heading: str, fact: str) -> str:
    """Only the words that the fact itself capitalises keep their capitals."""
    inner = (m[0] for m in _WORD.finditer(fact) if m.start() and fact[m.start() - 2] not in ".!?")
    spelt = {word.lower(): word for word in inner}
    lowered = _WORD.sub(lambda m: spelt.get(m[0].lower(), m[0].lower()), heading)
    return re.sub(r"(?<=[.!?] )\w", lambda m: m[0].upper(), capitalised(lowered))
