"""Copydesk: a brief and sources in, an article that a team can stand behind out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langgraph_app.checks.claims import check_claim as check_claim
    from langgraph_app.core.brief import Brief as Brief
    from langgraph_app.core.runner import run_with_contract as run_with_contract
    from langgraph_app.core.scope import write_stage_output as write_stage_output
    from langgraph_app.core.state import EnrichedContentState as EnrichedContentState
    from langgraph_app.service.wiring import get_compiled_graph as get_compiled_graph

# Loaded on first use: importing LangGraph takes a second that `copydesk --help` must not pay.
_HOMES = {
    "Brief": "core.brief",
    "EnrichedContentState": "core.state",
    "check_claim": "checks.claims",
    "get_compiled_graph": "service.wiring",
    "run_with_contract": "core.runner",
    "write_stage_output": "core.scope",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
