"""The page graph for use inside another application, and in Studio. It needs no database."""

import asyncio
import uuid
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver

from langgraph_app.core.ports import Services
from langgraph_app.graph.builder import Graph
from langgraph_app.pages.graph import build_page_graph
from langgraph_app.pages.pipeline import TIER, page_tools
from langgraph_app.pages.state import PageState
from langgraph_app.service.extensions import Extensions
from langgraph_app.service.settings import AppSettings, load_settings
from langgraph_app.service.toolkit import Toolkit
from langgraph_app.storage.serializer import with_serializer


def get_page_graph(
    checkpointer: BaseCheckpointSaver[Any] | None = None,
    *,
    settings: AppSettings | None = None,
    extensions: Extensions | None = None,
) -> Graph:
    """Invoke it with `{"brief": {"description": ...}}`. The result has `page` and `publication`."""
    toolkit, tools = Toolkit(settings or load_settings(), extensions), page_tools()

    async def provide(state: PageState, config: RunnableConfig) -> Services:
        if not state.trail:
            await asyncio.to_thread(toolkit.check_models, TIER)
        thread = str(config.get("configurable", {}).get("thread_id") or "")
        return toolkit.services(thread or uuid.uuid4().hex[:12], TIER, tools)

    saver = None if checkpointer is None else with_serializer(checkpointer, PageState)
    return build_page_graph(provide, saver)
