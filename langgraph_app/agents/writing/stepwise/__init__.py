"""The strategy for a small model: search picks the evidence, and each paragraph has one passage."""

from langgraph_app.agents.writing.stepwise.drafting import first_draft, revise, rewrite_sections
from langgraph_app.agents.writing.stepwise.planning import make_plan

__all__ = ["first_draft", "make_plan", "revise", "rewrite_sections"]
