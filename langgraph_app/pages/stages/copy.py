"""Copy: the words of every section, written at the same time."""

from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from langgraph_app.article.outputs import Revision
from langgraph_app.checks.claims import MEANING, covers
from langgraph_app.checks.language import name_of
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.trail import SectionFinishedEvent, SectionStartedEvent
from langgraph_app.core.types import Line
from langgraph_app.pages.checks.gate import copy_faults
from langgraph_app.pages.checks.invention import GIVEN_REQUIRES, GivenFacts, given_facts
from langgraph_app.pages.description import contact_item
from langgraph_app.pages.page import MAX_ITEMS, Item, PageSection
from langgraph_app.pages.stages.stepwise import write_stepwise
from langgraph_app.pages.state import PLACED, Copy, Inventory, PageSlot, PageState, Strategy
from langgraph_app.prompts.loader import render_prompt

CONTRACT = Contract(
    name="copy",
    owner="writing",
    purpose="Write each section's words, stating nothing that the owner did not.",
    kind="model",
    role="writer",
    requires={**GIVEN_REQUIRES, "strategy": Strategy, "slots": tuple[PageSlot, ...]},
    may_read={"revision": Revision, "copy": Copy},
    writes={"copy": Copy},
    tools=(MEANING.name,),
    next_steps=("design",),
    budget=Budget(seconds=600, calls=400, tokens=600_000),
)
_WRITTEN_ITEMS = ("offer", "features", "steps")
_LONGEST = {"label": 32, "heading": 90, "action": 32}


class ItemReply(BaseModel):
    title: Line = ""
    price: Line = ""
    text: Line = ""


class CopyReply(BaseModel):
    label: Line
    heading: Line
    text: Line
    action: Line = ""
    items: list[ItemReply] = []


@stage(CONTRACT)
async def copy(state: PageState, ports: Ports) -> None:
    assert state.inventory and state.strategy and state.slots
    writer = _CopyWriter(
        state.inventory, state.strategy, state.slots, given_facts(state, ports), ports
    )
    if state.revision and state.copy:
        sections, n = list(state.copy.sections), state.revision.named_section
        sections[n] = await writer.write(n, sections[n], state.revision.instruction)
    else:
        sections = await all_of(map(writer.write, range(len(state.slots))))
    write_stage_output(state, "copy", Copy(sections=tuple(sections)))


@dataclass(frozen=True)
class _CopyWriter:
    inventory: Inventory
    strategy: Strategy
    slots: tuple[PageSlot, ...]
    given: GivenFacts
    ports: Ports

    async def write(
        self, n: int, earlier: PageSection | None = None, instruction: str = ""
    ) -> PageSection:
        slot, ports = self.slots[n], self.ports
        ports.emit(SectionStartedEvent(section=n, text=slot.id))
        if ports.small_model and covers(self.inventory.language) and not earlier:
            section = await write_stepwise(slot, self.inventory, self.strategy, self.given, ports)
        else:
            section = await self._ask_for_section(slot, earlier, instruction)
        text = "\n".join(section.lines())
        ports.emit(SectionFinishedEvent(section=n, text=text, unverified=True))
        return section

    async def _ask_for_section(
        self, slot: PageSlot, earlier: PageSection | None, instruction: str
    ) -> PageSection:
        # The model sees rows that code copied only in a revision, which may be changing one.
        itemised = slot.kind in _WRITTEN_ITEMS or bool(earlier and slot.kind in PLACED)
        parent = CopyReply.model_validate(earlier.model_dump()) if earlier else None
        unasked = {
            "action": slot.kind != "hero",
            "items": not itemised,
            "price": slot.kind != "pricing",
        }
        prompt = render_prompt(
            "page_copy",
            "section",
            strategy=self.strategy,
            slot=slot,
            slots=self.slots,
            facts=[self.inventory.facts[n].text for n in slot.facts],
            wishes=self.inventory.wishes,
            language=name_of(self.inventory.language),
            contacts=[item.text for item in self.inventory.rows(self.inventory.on("contact"))],
            earlier=parent and parent.model_dump_json(exclude_defaults=True),
            instruction=instruction,
        )

        def audit(reply: CopyReply) -> Iterator[Fault]:
            if faults := list(_shape_faults(reply, slot, itemised)):
                yield from faults
            else:
                yield from copy_faults(self._section(slot, reply, itemised), self.given)

        rows = max(len(slot.facts), len(earlier.items) if earlier else 3) if itemised else 0
        words = 80 + 50 * rows
        narrow = {name: None for name, left_out in unasked.items() if left_out}
        ask = Ask(prompt, CopyReply, slot.id, words, narrow, audit, parent)
        return self._section(slot, await self.ports.ask(ask), itemised)

    def _section(self, slot: PageSlot, reply: CopyReply, itemised: bool) -> PageSection:
        placed = self.inventory.rows(slot.facts) if slot.kind in PLACED else ()
        known = {item.words: item for item in placed}
        written = (Item(**item.model_dump()) for item in reply.items)
        items = [
            known.get(item.words) or (contact_item(item.text) if slot.kind == "contact" else item)
            for item in written
        ]
        return PageSection(
            id=slot.id,
            kind=slot.kind,
            **reply.model_dump(include={"label", "heading", "text"}),
            action=reply.action if slot.kind == "hero" else "",
            items=tuple(items) if itemised else placed,
        )


def _shape_faults(reply: CopyReply, slot: PageSlot, itemised: bool) -> Iterator[Fault]:
    needed = {"hero": ("text", "action"), "about": ("text",)}.get(slot.kind, ())
    for field in ("heading", *needed):
        if not getattr(reply, field):
            yield Fault("empty_field", f"The {field} is empty.", (field,))
    for field, most in _LONGEST.items():
        if len(getattr(reply, field)) > most:
            yield Fault("length", f"Keep the {field} within {most} characters.", (field,))
    if len(reply.items) > MAX_ITEMS or (itemised and not reply.items):
        yield Fault("structure", f"Give from 1 to {MAX_ITEMS} items.", ("items",))
    for n, item in enumerate(reply.items if itemised else ()):
        if not (item.title if slot.kind in _WRITTEN_ITEMS else item.text or item.price):
            yield Fault("empty_field", "This item lacks its words.", ("items", n))
