"""How a model is asked to plan and write. Its profile chooses the strategy."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from langgraph_app.agents.writing import capable, stepwise
from langgraph_app.agents.writing.context import WritingContext
from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Document
from langgraph_app.article.evidence import Research
from langgraph_app.article.outputs import Plan
from langgraph_app.article.rules import Rules
from langgraph_app.core.scope import Ports


class WritingStrategy(Protocol):
    """A step that writes also returns the context, since it may change the plan or the evidence."""

    async def make_plan(
        self, ports: Ports, brief: Brief, rules: Rules
    ) -> tuple[Plan, Research | None]:
        """With no research, the researcher searches for each section."""

    async def first_draft(
        self, context: WritingContext, blank: Document
    ) -> tuple[WritingContext, Document]:
        """`blank` has the plan's title and headings."""

    async def rewrite_sections(
        self, context: WritingContext, document: Document, asked: Mapping[int, Sequence[str]]
    ) -> tuple[WritingContext, Document]:
        """Does what the editor or the gate asked of each section."""

    async def revise(
        self, context: WritingContext, document: Document
    ) -> tuple[WritingContext, Document]:
        """Follows a person's notes."""


def strategy_for(ports: Ports) -> WritingStrategy:
    return stepwise if ports.small_model else capable
