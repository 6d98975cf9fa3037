import asyncio
import os
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.serde import jsonplus
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.types import Command

from langgraph_app import get_compiled_graph
from langgraph_app.core.errors import BadSettings


async def test_the_graph_runs_with_no_database_and_keeps_runs_apart(simulator, hive_brief):
    graph = get_compiled_graph()
    briefs = (hive_brief().model_dump(mode="json"), {"topic": "Tidy desks", "tier": "quick"})
    cited, plain = await asyncio.gather(*(graph.ainvoke({"brief": brief}) for brief in briefs))
    assert [source.name for source in cited["publication"].record.sources] == ["hives.md"]
    assert plain["publication"].record.sources == ()
    assert os.listdir(os.environ["COPYDESK_HOME"]) == ["signing-key.pem"]  # noqa: PTH208


@pytest.mark.parametrize("serde", [None, JsonPlusSerializer(allowed_msgpack_modules=[Path])])
async def test_a_users_saver_loads_state_without_warnings(simulator, hive_brief, caplog, serde):
    for name in ("_warned_unregistered_types", "_warned_blocked_types"):
        getattr(jsonplus, name).clear()  # LangGraph warns once a process.
    saver = InMemorySaver(serde=serde)
    theirs, config = saver.serde, {"configurable": {"thread_id": "t"}}
    paused = await get_compiled_graph(saver).ainvoke({"brief": hive_brief(tier="premium")}, config)
    shown = paused["__interrupt__"][0].value["text_sha256"]
    approval = Command(resume={"action": "approve", "text_sha256": shown, "reviewer": "Ada"})
    done = await get_compiled_graph(saver).ainvoke(approval, config)
    assert (done["publication"].record.run_id, done["publication"].record.approver) == ("t", "Ada")
    assert [record for record in caplog.records if record.name.startswith("langgraph")] == []
    assert saver.serde is theirs


async def test_a_missing_key_is_refused_before_any_call(monkeypatch):
    monkeypatch.setenv("COPYDESK_MODEL", "anthropic:any")
    with pytest.raises(BadSettings, match="ANTHROPIC_API_KEY"):
        await get_compiled_graph().ainvoke({"brief": {"topic": "Bees"}})
