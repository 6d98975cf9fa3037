"""Gets a heading from a small model: it offers several, and code takes the first that is sound.

Correcting such a model brings the same reply again, so an unsound heading is cut instead.
"""

import asyncio
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from langgraph_app.checks.text import STOPWORDS, stem, terms
from langgraph_app.core.ports import Ask, Fault, Prompt
from langgraph_app.core.scope import Ports
from langgraph_app.core.trail import Repair
from langgraph_app.core.types import Line
from langgraph_app.pages.checks.invention import DENIAL, Given, inventions
from langgraph_app.pages.stages.reading.prices import capitalised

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
class Headings:
    given: Given
    ports: Ports
    label: str
    name: str

    async def written(self, prompt: Prompt, fact: str, lengths: range) -> list[str]:
        """Those of the model's own that keep to the fact."""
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

    async def picked(self, prompt: Prompt, fact: str) -> str:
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
        if not set(map(_counted, _COUNT.findall(heading))) <= set(
            map(_counted, _COUNT.findall(fact))
        ):
            yield Fault("weak_claim", "It counts something other than its fact does.")
        yield from inventions(heading, self.given)


def _counted(word: str) -> str:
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
