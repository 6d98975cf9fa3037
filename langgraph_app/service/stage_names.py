"""A budget under a misspelt stage's name would limit nothing, so it is refused."""

from collections.abc import Iterable
from functools import cache

from langgraph_app.agents.judge import judge
from langgraph_app.catalog.files import key_of, nearest
from langgraph_app.core.errors import BadSettings
from langgraph_app.graph.builder import build_article_graph
from langgraph_app.graph.nodes import no_services
from langgraph_app.graph.validation import contracts_of
from langgraph_app.pages.graph import build_page_graph


@cache
def _stage_names() -> frozenset[str]:
    graphs = (build_article_graph(no_services), build_page_graph(no_services))
    nodes = (node for graph in graphs for node in contracts_of(graph.builder).values())
    return frozenset({judge.contract.name, *(contract.name for node in nodes for contract in node)})


def refuse_misspelt(names: Iterable[str]) -> None:
    """A name unlike any of ours is left alone: it may be a stage of the user's own graph."""
    for name in names:
        if name not in _stage_names() and (hint := nearest(key_of(name), _stage_names())):
            raise BadSettings(f"[budgets.stages.{name}] names no stage.", remedy=hint.strip())
