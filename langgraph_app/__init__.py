"""Copydesk: a brief and sources in, an article that a team can stand behind out."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langgraph_app.checks.claims import check_claim as check_claim
    from langgraph_app.core.agent_contracts import Contract as Contract
    from langgraph_app.core.agent_contracts import stage as stage
    from langgraph_app.core.asking import Ask as Ask
    from langgraph_app.core.asking import Fault as Fault
    from langgraph_app.core.asking import Prompt as Prompt
    from langgraph_app.core.brief import Brief as Brief
    from langgraph_app.core.budget import Budget as Budget
    from langgraph_app.core.errors import CopydeskError as CopydeskError
    from langgraph_app.core.ports import Tool as Tool
    from langgraph_app.core.runner import run_with_contract as run_with_contract
    from langgraph_app.core.scope import write_stage_output as write_stage_output
    from langgraph_app.core.state import ContractState as ContractState
    from langgraph_app.core.state import EnrichedContentState as EnrichedContentState
    from langgraph_app.graph.checking import check_contracts as check_contracts
    from langgraph_app.graph.nodes import add_stage as add_stage
    from langgraph_app.service.own_graphs import configured_services as configured_services
    from langgraph_app.service.wiring import get_compiled_graph as get_compiled_graph

# Loaded on first use: importing LangGraph takes a second that `copydesk --help` must not pay.
_HOMES = {
    "Ask": "core.asking",
    "Brief": "core.brief",
    "Budget": "core.budget",
    "Contract": "core.agent_contracts",
    "ContractState": "core.state",
    "CopydeskError": "core.errors",
    "EnrichedContentState": "core.state",
    "Fault": "core.asking",
    "Prompt": "core.asking",
    "Tool": "core.ports",
    "add_stage": "graph.nodes",
    "check_claim": "checks.claims",
    "check_contracts": "graph.checking",
    "configured_services": "service.own_graphs",
    "get_compiled_graph": "service.wiring",
    "run_with_contract": "core.runner",
    "stage": "core.agent_contracts",
    "write_stage_output": "core.scope",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
