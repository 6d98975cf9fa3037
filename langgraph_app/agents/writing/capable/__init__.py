"""The strategy for a capable model, which reads the sources whole and writes whole sections."""

from langgraph_app.agents.writing.capable.drafting import first_draft, rewrite_sections
from langgraph_app.agents.writing.capable.planning import make_plan
from langgraph_app.agents.writing.capable.revision import revise

__all__ = ["first_draft", "make_plan", "revise", "rewrite_sections"]
