"""`check` from Python."""

from langgraph_app.audit.checker import CheckOptions, check_draft
from langgraph_app.audit.reports import DraftReport
from langgraph_app.audit.sources import Sources, sources_in_memory, sources_on_disk

__all__ = [
    "CheckOptions",
    "DraftReport",
    "Sources",
    "check_draft",
    "sources_in_memory",
    "sources_on_disk",
]
