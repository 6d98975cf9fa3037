"""Strategy: whom the page speaks to, what it promises, and in what tone."""

from collections.abc import Iterator

from pydantic import BaseModel

from langgraph_app.checks.claims import MEANING
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.budget import Budget
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.types import Line
from langgraph_app.pages.checks.invention import inventions
from langgraph_app.pages.stages.grounds import GIVEN_REQUIRES, given_of
from langgraph_app.pages.stages.reading.phrases import read_trade
from langgraph_app.pages.state import PageState, Strategy, Tone
from langgraph_app.prompts.loader import render_prompt

CONTRACT = Contract(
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


@stage(CONTRACT)
async def strategy(state: PageState, ports: Ports) -> None:
    assert state.inventory
    inventory, given = state.inventory, given_of(state, ports)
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
        for fault in inventions(reply.promise, given):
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
