"""The page graph for use in another application, and in Studio. It needs no database."""

from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver

from langgraph_app.graph.builder import Graph
from langgraph_app.service.extensions import Extensions
from langgraph_app.service.settings import AppSettings
from langgraph_app.service.wiring import Wiring, pipeline_named, standalone_graph


def get_page_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    *,
    settings: AppSettings | None = None,
    extensions: Extensions | None = None,
) -> Graph:
    """Invoke it with `{"brief": {"description": ...}}`. The result has `page` and `publication`."""
    wiring = Wiring(settings, extensions)
    return standalone_graph(pipeline_named("page"), wiring, checkpointer, lambda state: state.brief)
