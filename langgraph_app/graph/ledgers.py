"""Stores a run's ledger in its checkpointer, where the graph's input cannot change it.

A failed or interrupted node writes nothing to the state, so the state cannot hold what it spent.
The ledger is the writes of one empty checkpoint, in a namespace of its own within the thread.
"""

import asyncio
from typing import Any
from weakref import WeakKeyDictionary

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, empty_checkpoint
from langgraph.checkpoint.base.id import uuid6
from langgraph.config import get_stream_writer
from langgraph.pregel import Pregel
from langgraph.types import StateSnapshot

from langgraph_app.core.budget import Ledger, LedgerEntry
from langgraph_app.core.concurrency import invoked_synchronously, run_blocking
from langgraph_app.core.ports import Services
from langgraph_app.core.trail import StageRecord, merge_trails

Graph = Pregel[Any, Any, Any, Any]

_NAMESPACE = "copydesk_ledger"
_CHECKPOINT = "00000000-0000-6000-8000-000000000000"
_OPEN: WeakKeyDictionary[object, dict[tuple[Any, str], Ledger]] = WeakKeyDictionary()
"""By stream writer: LangGraph makes one for each invocation, and hands it to all its branches."""


async def ledger_for(config: RunnableConfig, services: Services) -> Ledger:
    """The ledger of the graph that this node is in, read once an invocation."""
    given = config["configurable"]
    thread, namespace = given.get("thread_id"), given["checkpoint_ns"].rpartition("|")[0]
    opened = _OPEN.setdefault(get_stream_writer(), {})
    if (thread, namespace) not in opened:
        saver = given.get("__pregel_checkpointer")
        if isinstance(saver, BaseCheckpointSaver) and not services.journal:
            store = _Store(saver, thread, namespace)
            ledger = services.new_ledger(await store.open(), store.append)
        else:
            ledger = services.new_ledger()
        # Branches that start together each read it, and all take the first.
        opened.setdefault((thread, namespace), ledger)
    return opened[thread, namespace]


def trail_of(graph: Graph, config: RunnableConfig) -> tuple[StageRecord, ...]:
    """A thread's trail, with the calls of the visits that failed or are paused as well."""
    return run_blocking(_whole_trail(graph, config, graph.get_state(config)))


async def atrail_of(graph: Graph, config: RunnableConfig) -> tuple[StageRecord, ...]:
    return await _whole_trail(graph, config, await graph.aget_state(config))


async def _whole_trail(
    graph: Graph, config: RunnableConfig, state: StateSnapshot
) -> tuple[StageRecord, ...]:
    assert isinstance(graph.checkpointer, BaseCheckpointSaver)
    store = _Store(graph.checkpointer, config["configurable"]["thread_id"], "")
    trail = merge_trails(state.values.get("trail", ()), ())
    return (*trail, *Ledger(await store.entries() or ()).abandoned(trail))


class _Store:
    def __init__(self, saver: BaseCheckpointSaver[Any], thread: object, namespace: str) -> None:
        self._saver = saver
        self._place = {
            "thread_id": str(thread),
            "checkpoint_ns": f"{namespace}|{_NAMESPACE}" if namespace else _NAMESPACE,
        }
        self._config: RunnableConfig = {
            "configurable": {**self._place, "checkpoint_id": _CHECKPOINT}
        }

    async def _call(self, method: str, *arguments: object) -> Any:
        """Some savers have only the sync methods, and some only the async ones."""
        if invoked_synchronously():
            return await asyncio.to_thread(getattr(self._saver, method), *arguments)
        return await getattr(self._saver, f"a{method}")(*arguments)

    async def entries(self) -> list[LedgerEntry] | None:
        if (saved := await self._call("get_tuple", self._config)) is None:
            return None
        writes = sorted(saved.pending_writes or (), key=lambda write: write[0])
        return [LedgerEntry.model_validate_json(value) for _, _, value in writes]

    async def open(self) -> list[LedgerEntry]:
        if (entries := await self.entries()) is None:
            anchor = {**empty_checkpoint(), "id": _CHECKPOINT}
            metadata = {"source": "update", "step": -1, "parents": {}}
            await self._call("put", {"configurable": self._place}, anchor, metadata, {})
        return entries or []

    async def append(self, entry: LedgerEntry) -> None:
        written = [("entry", entry.model_dump_json(exclude_defaults=True))]
        await self._call("put_writes", self._config, written, str(uuid6()))
