"""Two stages: strategy (name, audience, promise, tone) and structure (sections and their facts)."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import BaseModel

from langgraph_app.checks.claims import MEANING
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.trail import PlanEvent
from langgraph_app.core.types import Line
from langgraph_app.pages.checks.invention import (
    DENIAL,
    GIVEN_REQUIRES,
    given_facts,
    invention_faults,
)
from langgraph_app.pages.description import read_trade
from langgraph_app.pages.page import Kind
from langgraph_app.pages.state import (
    PLACED,
    Inventory,
    PageBrief,
    PageSlot,
    PageState,
    Strategy,
    Tone,
)
from langgraph_app.prompts.loader import render_prompt

STRATEGY_CONTRACT = Contract(
    name="strategy",
    owner="planning",
    purpose="Settle the page's name, audience, promise and tone.",
    kind="model",
    role="planner",
    requires=GIVEN_REQUIRES,
    writes={"strategy": Strategy},
    tools=(MEANING.name,),
    next_steps=("structure",),
    budget=Budget(seconds=300, calls=30, tokens=100_000),
)
_LONGEST_NAME = 100


class StrategyReply(BaseModel):
    name: Line
    audience: Line = ""
    promise: Line = ""
    tone: Tone


@stage(STRATEGY_CONTRACT)
async def strategy(state: PageState, ports: Ports) -> None:
    assert state.inventory
    inventory, given = state.inventory, given_facts(state, ports)
    names = [state.brief.name] if state.brief.name else []
    if ports.small_model:
        names = list(inventory.names) or [
            read_trade(inventory.facts[inventory.on("offer")[0]].text)
        ]

    def audit(reply: StrategyReply) -> Iterator[Fault]:
        if names and reply.name not in names:
            yield Fault("invented_name", f"The name is {names[0]}.", ("name",))
        elif not (0 < len(reply.name) <= _LONGEST_NAME and given.holds(reply.name)):
            yield Fault("invented_name", "Take a short name from the facts' words.", ("name",))
        for fault in invention_faults(reply.promise, given):
            yield Fault(fault.kind, fault.message, ("promise",))

    prompt = render_prompt(
        "page_strategy",
        "brief",
        name=next(iter(inventory.names), ""),
        facts=[fact.text for fact in inventory.facts][: 3 if ports.small_model else None],
        wishes=inventory.wishes,
        small=ports.small_model,
    )
    unasked = dict.fromkeys(("audience", "promise")) if ports.small_model else {}
    narrow = {"name": {"enum": names} if names and ports.small_model else {}, **unasked}
    reply = await ports.ask(Ask(prompt, StrategyReply, "strategy", 70, narrow, audit))
    write_stage_output(state, "strategy", Strategy(**reply.model_dump()))


STRUCTURE_CONTRACT = Contract(
    name="structure",
    owner="planning",
    purpose="Order the page's sections, and share the facts among them.",
    kind="model",
    role="planner",
    requires={"brief": PageBrief, "inventory": Inventory, "strategy": Strategy},
    writes={"slots": tuple[PageSlot, ...]},
    next_steps=("copy",),
    budget=Budget(seconds=300, calls=30, tokens=100_000),
)
_MOST_SECTIONS = 12
_FREE: tuple[Kind, ...] = ("hero", "offer", "features", "steps", "about", "custom")


class Entry(BaseModel):
    kind: Kind
    facts: list[int] = []
    purpose: Line = ""


class OutlineReply(BaseModel):
    outline: list[Entry]


class OrderReply(BaseModel):
    order: str


@stage(STRUCTURE_CONTRACT)
async def structure(state: PageState, ports: Ports) -> None:
    assert state.inventory and state.strategy
    plan = _choose_outline if ports.small_model else _plan_outline
    entries = await plan(state.brief, state.inventory, state.strategy, ports)
    slots = tuple(_slots(entries, state.inventory))
    ports.emit(PlanEvent(text=f"{state.strategy.name}: {', '.join(s.id for s in slots)}"))
    write_stage_output(state, "slots", slots)


def _slots(entries: Sequence[Entry], inventory: Inventory) -> Iterator[PageSlot]:
    seen: Counter[str] = Counter()
    for entry in entries:
        seen[kind := entry.kind] += 1
        facts = inventory.on(PLACED[kind]) if kind in PLACED else dict.fromkeys(entry.facts)
        name = kind if seen[kind] == 1 else f"{kind}-{seen[kind]}"
        yield PageSlot(id=name, kind=kind, facts=tuple(facts), purpose=entry.purpose)


def _required(inventory: Inventory) -> list[Kind]:
    return [kind for kind, topic in PLACED.items() if inventory.on(topic)]


async def _plan_outline(
    brief: PageBrief, inventory: Inventory, strategy: Strategy, ports: Ports
) -> list[Entry]:
    required = _required(inventory)
    prompt = render_prompt(
        "page_structure",
        "outline",
        strategy=strategy,
        facts=inventory.facts,
        wishes=inventory.wishes,
        required=required,
        custom=brief.custom,
    )
    ask = Ask(
        prompt,
        OutlineReply,
        "outline",
        words=200,
        narrow={"kind": {"enum": [*_FREE, *required]}},
        audit=lambda reply: _outline_faults(reply.outline, inventory, len(brief.custom)),
    )
    return (await ports.ask(ask)).outline


def _outline_faults(entries: list[Entry], inventory: Inventory, custom: int) -> Iterator[Fault]:
    kinds, required = [entry.kind for entry in entries], _required(inventory)
    if kinds[:1] != ["hero"] or len(kinds) > _MOST_SECTIONS:
        yield Fault(
            "structure", f"Begin with the hero, and plan at most {_MOST_SECTIONS} sections."
        )
    for kind in required:
        if kind not in kinds:
            yield Fault("structure", f"The outline needs a {kind} section.")
    if kinds.count("custom") < custom:
        yield Fault("structure", f"The owner asked for {custom} custom section(s).")
    for n, entry in enumerate(entries):
        kind, known = entry.kind, range(len(inventory.facts))
        for wrong, message in (
            (kind in PLACED and kind not in required, f"No facts were given for {kind}."),
            (kind in (*PLACED, "hero") and kind in kinds[:n], f"A page has one {kind} section."),
            (any(fact not in known for fact in entry.facts), f"Facts run from 0 to {known[-1]}."),
            (not (entry.facts or kind in (*PLACED, "custom")), "This section needs facts."),
        ):
            if wrong:
                yield Fault("structure", message, ("outline", n))


async def _choose_outline(
    brief: PageBrief, inventory: Inventory, strategy: Strategy, ports: Ports
) -> list[Entry]:
    """A small model loses track of numbered facts, so it chooses among outlines made by code."""
    hero, *middle = _by_topic(inventory)
    middle += [Entry(kind="custom", purpose=wish) for wish in brief.custom]
    middle += [Entry(kind=kind) for kind in _required(inventory) if kind != "contact"]
    last = [Entry(kind="contact")] if inventory.on("contact") else []
    orders = {
        ", ".join(entry.kind for entry in order): order
        for late in ((), ("about",), ("about", "testimonials"))
        if (order := [hero, *sorted(middle, key=lambda entry: entry.kind in late), *last])
    }

    def audit(reply: OrderReply) -> Iterator[Fault]:
        if reply.order not in orders:
            yield Fault("structure", "Choose one of the orders as it is written.")

    prompt = render_prompt(
        "page_structure", "order", fact=inventory.facts[hero.facts[0]].text, orders=list(orders)
    )
    ask = Ask(prompt, OrderReply, "order", 30, {"order": {"enum": list(orders)}}, audit)
    return orders[(await ports.ask(ask)).order]


def _by_topic(inventory: Inventory) -> Iterator[Entry]:
    opening, *offers = inventory.on("offer")
    lists = [n for n in (*offers, opening) if inventory.facts[n].items][:1]
    steps = inventory.on("step") if len(inventory.on("step")) > 1 else ()
    about = list(inventory.on("story", "audience"))
    features = [n for n in inventory.on("offer", "step") if n not in (opening, *lists, *steps)]
    hero = sorted({opening, *lists})
    if len(features) == 1:  # Too few for a section.
        denies = DENIAL.search(inventory.facts[features[0]].text)
        (about if lists or denies else hero).append(features.pop())
    shares: dict[Kind, Sequence[int]] = {
        "hero": hero,
        "offer": lists,
        "features": features,
        "steps": steps,
        "about": about,
    }
    return (Entry(kind=kind, facts=list(facts)) for kind, facts in shares.items() if facts)
