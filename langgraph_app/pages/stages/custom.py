"""Asks for a custom section. The validator refuses, and the ladder repairs."""

from collections.abc import Iterator

from pydantic import BaseModel, Field

from langgraph_app.checks.language import name_of
from langgraph_app.core.ports import Ask, Fault
from langgraph_app.core.scope import Ports
from langgraph_app.pages.checks.addresses import Approved
from langgraph_app.pages.checks.custom import custom_faults, root_id
from langgraph_app.pages.checks.gate import custom_copy_faults
from langgraph_app.pages.checks.invention import Given
from langgraph_app.pages.page import Custom, Section
from langgraph_app.pages.state import PageBrief, Slot
from langgraph_app.prompts.loader import render_prompt


class CustomReply(BaseModel):
    html: str = Field(max_length=50_000)
    css: str = Field(max_length=50_000)
    dependencies: list[str] = Field(max_length=10)


async def propose_custom(
    slot: Slot,
    section: Section,
    brief: PageBrief,
    given: Given,
    ports: Ports,
    earlier: Custom | None,
    instruction: str,
) -> Custom:
    parent = CustomReply.model_validate(earlier.model_dump()) if earlier else None
    prompt = render_prompt(
        "page_design",
        "custom",
        root=root_id(slot.id),
        purpose=slot.purpose,
        heading=section.heading,
        facts=given.evidence,
        language=name_of(given.language),
        domains=brief.domains,
        earlier=parent and parent.model_dump_json(),
        instruction=instruction,
    )

    def audit(reply: CustomReply) -> Iterator[Fault]:
        custom = Custom(**reply.model_dump())
        faults = custom_faults(custom, slot.id, Approved(brief.domains))
        yield from faults or custom_copy_faults(custom, given)

    reply = await ports.ask(Ask(prompt, CustomReply, slot.id, 600, audit=audit, parent=parent))
    return Custom(**reply.model_dump())
