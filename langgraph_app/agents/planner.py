"""The planner: audience, key messages, and sections that the sources can support."""

from collections.abc import Iterator, Sequence

from langgraph_app.agents.drafting.instructions import wording_rules
from langgraph_app.agents.drafting.outline import Layout, PlanReply, Topic, lay_out
from langgraph_app.agents.drafting.stepwise_plan import plan_in_steps
from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.hygiene import faults_in
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.article import Plan, PlannedSection
from langgraph_app.core.asking import Ask, Fault, Path
from langgraph_app.core.brief import Brief
from langgraph_app.core.budget import Budget
from langgraph_app.core.events import Event
from langgraph_app.core.rules import Rules
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.shelf import SHELF, read_digest
from langgraph_app.core.state import EnrichedContentState
from langgraph_app.core.tools import CATALOG
from langgraph_app.prompts.loader import render_prompt

CONTRACT = Contract(
    name="planner",
    owner="editorial",
    purpose="Resolve the house rules, and plan sections that the sources can support.",
    kind="model",
    role="planner",
    requires={"brief": Brief},
    writes={"rules": Rules, "plan": Plan},
    next_steps=("researcher", "writer"),
    tools=(CATALOG.name, SHELF.name, "fetch"),
    data_scopes=("private", "shared", "public"),
    budget=Budget(seconds=600, calls=300, tokens=400_000),
    max_visits=1,
)


@stage(CONTRACT)
async def planner(state: EnrichedContentState, ports: Ports) -> None:
    brief = state.brief
    rules = ports.tool(CATALOG)(brief)
    layout = lay_out(rules)
    reply = await (plan_in_steps if ports.small_model else _plan)(ports, brief, rules, layout)
    plan = Plan(
        title=reply.title if rules.titled else "",
        audience=brief.audience or reply.audience,
        key_messages=tuple(reply.messages),
        sections=tuple(_filled(layout, reply.sections)),
    )
    ports.emit(Event(kind="plan", text=reply.title, unverified=True))
    write_stage_output(state, "rules", rules)
    write_stage_output(state, "plan", plan)


async def _plan(ports: Ports, brief: Brief, rules: Rules, layout: Layout) -> PlanReply:
    prompt = render_prompt(
        "planner",
        "plan",
        piece=rules.purpose,
        rules=wording_rules(rules),
        stated=brief.as_evidence(),
        audience=brief.audience,
        digest=await read_digest(ports, min(2000, 250 + rules.words // 6)),
        sections=[section for _, section in layout],
    )
    grounds = Grounds(rules, stated=brief.as_evidence())
    return await ports.ask(
        Ask(
            prompt,
            PlanReply,
            label="plan",
            words=80 + 25 * len(layout),
            narrow={
                "audience": None if brief.audience else {},
                "messages": {"minItems": 1, "maxItems": 2},
                "sections": {"minItems": len(layout), "maxItems": len(layout)},
            },
            audit=lambda reply: _audit(reply, layout, grounds),
        )
    )


def _filled(layout: Layout, topics: Sequence[Topic]) -> Iterator[PlannedSection]:
    previous = None
    for (slot, section), topic in zip(layout, topics, strict=True):
        # A slot that repeats carries its fixed heading only the first time.
        own = slot.heading is None or (slot.heading and slot is previous)
        heading = topic.heading if own else section.heading
        query = topic.query if own else f"{topic.heading} {topic.query}".strip()
        previous = slot
        yield section.model_copy(update={"heading": heading, "query": query})


def _audit(reply: PlanReply, layout: Layout, grounds: Grounds) -> Iterator[Fault]:
    if len(reply.sections) != len(layout):
        message = f"The plan needs {len(layout)} sections, and has {len(reply.sections)}."
        yield Fault("wrong_shape", message, ("sections",))
        return
    lines: list[tuple[str, Path]] = [(reply.title, ("title",))]
    for n, ((slot, _), topic) in enumerate(zip(layout, reply.sections, strict=True)):
        if slot.heading is None:
            lines.append((topic.heading, ("sections", n)))
    seen: set[str] = set()
    for text, path in lines:
        if not text:
            yield Fault("empty_reply", "It has no words.", path)
        elif text.casefold() in seen:
            yield Fault("repetition", f'"{text}" is used twice. Choose another subject.', path)
        seen.update([text.casefold()] if path != ("title",) else [])
        for kind, message in faults_in(text, grounds.approved_links):
            yield Fault(kind, message, path)
