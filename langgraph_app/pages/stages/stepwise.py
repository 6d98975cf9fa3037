"""How a small model writes a page: it gives the headings, and the facts stay in the owner's words.

Asked for more than a few words, it adds praise and promises of its own.
"""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from langgraph_app.checks.text import STOPWORDS, stem, terms
from langgraph_app.checks.wording import is_finished
from langgraph_app.core.ports import Ask, Fault, Prompt
from langgraph_app.core.scope import Ports
from langgraph_app.core.trail import Repair
from langgraph_app.core.types import Line
from langgraph_app.pages.checks.invention import DENIAL, GivenFacts, invention_faults
from langgraph_app.pages.description import capitalised, read_role
from langgraph_app.pages.page import Item, Kind, PageSection
from langgraph_app.pages.state import PLACED, Inventory, PageSlot, Strategy
from langgraph_app.prompts.loader import render_prompt

_FIXED_HEADINGS: dict[Kind, tuple[str, str]] = {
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
_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_COUNT = re.compile(r"\b(?:\d+|one|two|three|four|five|six|ten|twelve)[ -](\w+)", re.IGNORECASE)
"""What follows a number. "One business day" may not become "one day"."""
_NEUTRAL = frozenset(
    terms(
        """made make easy simple care good great help start ready come welcome way time life day
        need want find get keep right place feel look love better friend home little big happy
        enjoy discover taste move service work option choice available"""
    )
)
"""Words that a heading may add to its fact, since they promise nothing."""


class HeadingsReply(BaseModel):
    headings: list[Line]


@dataclass(frozen=True)
class HeadingWriter:
    """The model offers several headings, and code keeps those that pass the checks.

    A small model repeats its reply when it is corrected, so a faulty heading is cut instead.
    """

    given: GivenFacts
    ports: Ports
    label: str
    name: str

    async def write(self, prompt: Prompt, fact: str, lengths: range) -> list[str]:
        """The model's own headings, less those that stray from the fact."""
        narrow = {"headings": {"minItems": 3, "maxItems": 3}}
        reply = await self.ports.ask(Ask(prompt, HeadingsReply, self.label, 80, narrow))
        sound = []
        for offered in reply.headings:
            heading = _in_sentence_case(offered.rstrip(".!"), fact)
            if fault := await self._first_fault(heading, fact, lengths):
                cut = Repair(action="cut", fault=fault.kind, detail=fault.message, before=offered)
                self.ports.repaired(cut)
            else:
                sound.append(heading)
        return sound

    async def pick(self, prompt: Prompt, fact: str) -> str:
        """The model's choice among the fact's own phrases, if it has any."""
        options = [p for p in _phrases(fact) if not await self._first_fault(p, fact, range(2, 4))]
        if not options:
            return ""
        narrow = {"headings": {"minItems": 1, "maxItems": 1, "items": {"enum": options}}}
        reply = await self.ports.ask(Ask(prompt, HeadingsReply, self.label, 20, narrow))
        return next((heading for heading in reply.headings if heading in options), "")

    async def _first_fault(self, heading: str, fact: str, lengths: range) -> Fault | None:
        return await asyncio.to_thread(next, self._faults(heading, fact, lengths), None)

    def _faults(self, heading: str, fact: str, lengths: range) -> Iterator[Fault]:
        words, used, known = heading.split(), set(terms(heading)), set(terms(fact))
        denied = known - set(terms(DENIAL.sub("", fact)))
        if len(words) not in lengths or words[-1].lower() in STOPWORDS - {"you", "us", "it"}:
            yield Fault("length", "It is too long or too short, or is unfinished.")
        if used - known - _NEUTRAL or not used & known - set(terms(self.name)):
            yield Fault("weak_claim", "It strays from its fact.")
        if self.name.lower() in heading.lower() and self.name in fact:
            yield Fault("repetition", "The name already stands above it.")
        if bool(used & denied) != bool(DENIAL.search(heading)):
            yield Fault("weak_claim", "It and its fact do not deny the same thing.")
        if not set(map(_stem, _COUNT.findall(heading))) <= set(map(_stem, _COUNT.findall(fact))):
            yield Fault("weak_claim", "It counts something other than its fact does.")
        yield from invention_faults(heading, self.given)


def _stem(word: str) -> str:
    return stem(word.lower())


def _phrases(fact: str) -> Iterator[str]:
    """Each pair of content words in a row, perhaps joined by one such as "and"."""
    for clause in re.split(r"[,;:.!?()]\s|[.!?)]$", fact):
        words = clause.split()
        for phrase in (
            words[n : n + size] for size in (2, 3) for n in range(len(words) - size + 1)
        ):
            if terms(phrase[0]) and terms(phrase[-1]) and not terms(" ".join(phrase[1:-1])):
                yield capitalised(" ".join(phrase))


def _in_sentence_case(heading: str, fact: str) -> str:
    """Only the words that the fact itself capitalises keep their capitals."""
    inner = (m[0] for m in _WORD.finditer(fact) if m.start() and fact[m.start() - 2] not in ".!?")
    spelt = {word.lower(): word for word in inner}
    lowered = _WORD.sub(lambda m: spelt.get(m[0].lower(), m[0].lower()), heading)
    return re.sub(r"(?<=[.!?] )\w", lambda m: m[0].upper(), capitalised(lowered))


async def write_stepwise(
    slot: PageSlot, inventory: Inventory, strategy: Strategy, given: GivenFacts, ports: Ports
) -> PageSection:
    headings = HeadingWriter(given, ports, slot.id, strategy.name)
    facts = [inventory.facts[n].text for n in slot.facts]
    if slot.kind == "hero":
        return await _hero(facts, inventory, headings)
    label, heading = _FIXED_HEADINGS[slot.kind]
    if slot.kind == "about" and set(slot.facts) <= set(inventory.on("audience")):
        heading = "Who it’s for"
    text = " ".join(map(_as_sentence, facts)) if slot.kind == "about" else ""
    items = inventory.rows(slot.facts) if slot.kind in (*PLACED, "offer") else ()
    if slot.kind in ("features", "steps"):
        items = tuple([await _item(fact, headings) for fact in facts])
    return PageSection(
        id=slot.id, kind=slot.kind, label=label, heading=heading, text=text, items=items
    )


async def _invents(text: str, given: GivenFacts) -> bool:
    return bool(await asyncio.to_thread(invention_faults, text, given))


def _as_sentence(fact: str) -> str:
    return capitalised(fact if is_finished(fact) or " · " in fact else f"{fact}.")


async def _hero(facts: list[str], inventory: Inventory, headings: HeadingWriter) -> PageSection:
    """What the business is goes above the headline. It is the headline if no other passes."""
    role = read_role(facts[0])
    named = bool(inventory.names) and headings.name in role
    if not 1 < len(role.split()) <= 12 or named or await _invents(role, headings.given):
        role = ""
    shown = [inventory.facts[n].text for n in inventory.on("offer")[:3]]
    prompt = render_prompt("page_copy", "headline", facts=shown)
    written = await headings.write(prompt, " ".join(shown), range(3, 11))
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
    return PageSection(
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


async def _item(fact: str, headings: HeadingWriter) -> Item:
    step = capitalised(_SEQUENCE.sub("", fact).rstrip("."))
    short = len(step.split()) <= (12 if _SEQUENCE.match(fact) else 4)
    if short and not await _invents(step, headings.given):
        return Item(title=step)
    prompt = render_prompt("page_copy", "title", fact=fact)
    written = await headings.write(prompt, fact, range(2, min(8, len(fact.split()) - 1)))
    title = (
        min(written, key=lambda title: len(title.split()) > 5)
        if written
        else await headings.pick(prompt, fact)
    )
    return Item(title=title, text=_as_sentence(fact))
