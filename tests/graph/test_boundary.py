"""Models and tools that a stage calls by itself, against a server that counts."""

import asyncio
import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import FakeListLLM, GenericFakeChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import RetryPolicy
from pydantic import BaseModel

import langgraph_app as desk
from langgraph_app.models.provider import price
from tests.graph.own import MODEL, State, alone, calls_in, contract

CHAT = {"requires": {"messages": list}, "writes": {"messages": list}}


class Reply(BaseModel):
    text: str


ASK = desk.Ask(desk.Prompt("Be brief.", "Hello."), Reply)


@pytest.fixture
def shop():
    ran = []

    @tool
    def lookup(order: str) -> str:
        """Find an order."""
        ran.append("lookup")
        return "shipped"

    @tool
    def refund(order: str) -> str:
        """Refund an order."""
        ran.append("refund")
        return "done"

    return ran, lookup, refund


async def drain(chunks):
    async for _ in chunks:
        pass


async def in_a_bare_thread(model, config):
    with ThreadPoolExecutor() as pool:
        await asyncio.wrap_future(pool.submit(model.invoke, "hi", config))


async def on_the_loop(model, config):
    model.invoke("hi")


WAYS = {
    "ainvoke": lambda model, config: model.ainvoke("hi"),
    "astream": lambda model, config: drain(model.astream("hi", stream_usage=True)),
    "abatch": lambda model, config: model.abatch(["hi"]),
    "chain": lambda model, config: ((lambda text: text) | model).ainvoke("hi"),
    "no callbacks": lambda model, config: model.ainvoke("hi", {"callbacks": []}),
    "task": lambda model, config: asyncio.create_task(model.ainvoke("hi")),
    "thread": lambda model, config: asyncio.to_thread(model.invoke, "hi"),
    "bare thread with the config": in_a_bare_thread,
    "sync on the loop": on_the_loop,
    "agent": lambda model, config: create_agent(model).ainvoke({"messages": ["hi"]}),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("declared", "error", "allowed"),
    [
        ({}, desk.UnauthorizedModel, 0),
        ({**MODEL, "models": ("openai:gpt-4o",)}, desk.UnauthorizedModel, 0),
        ({**MODEL, "models": ("anthropic:claude",)}, desk.UnauthorizedProvider, 0),
        (MODEL, desk.CallBudgetExceeded, 1),
    ],
)
async def test_a_stages_own_model_is_stopped_before_it_runs_even_if_the_stage_catches(
    chat_server, way, declared, error, allowed
):
    async def node(state, config):
        for _ in range(3):
            with contextlib.suppress(Exception):
                await WAYS[way](chat_server.chat(), config)

    events = []
    services = desk.Services(emit=events.append)
    with pytest.raises(error):
        await alone(node, provide=services, budget=desk.Budget(calls=1), **declared).ainvoke({})
    assert len(chat_server.seen) == allowed
    assert [call.usage.tokens for call in events[-1].record.calls] == [40] * allowed


async def test_it_holds_outside_a_graph_and_nowhere_else(chat_server):
    @desk.stage(contract(budget=desk.Budget(calls=1)))
    async def work(state, ports):
        await chat_server.chat().ainvoke("inside")

    with pytest.raises(desk.UnauthorizedModel, match="tried to call openai:gpt-4o-mini"):
        await desk.run_with_contract(work, {})
    await chat_server.chat().ainvoke("outside")
    assert chat_server.seen == ["outside"]


async def test_a_completion_model_is_held_too():
    with pytest.raises(desk.UnauthorizedModel):
        await alone(lambda state: FakeListLLM(responses=["ok"]).invoke("hi")).ainvoke({})


async def test_each_call_is_recorded_once_with_its_cost_and_the_model_that_answered(chat_server):
    @desk.stage(contract(**MODEL))
    async def work(state, ports):
        await chat_server.chat().ainvoke("hi")
        await ports.ask(ASK)

    builder = StateGraph(State).add_edge(START, "work")
    desk.add_stage(builder, work, provide=desk.configured_services())
    calls = calls_in((await builder.compile().ainvoke({}))["trail"])
    costs = [(call.target, call.usage.tokens, call.usage.dollars > 0) for call in calls]
    assert costs == [("openai:gpt-4o-mini", 40, True)] * 2
    assert calls[0].answered_by == "gpt-4o-mini-2024-07-18"


@pytest.mark.parametrize(("roles", "model"), [('legal = "openai:big"', "big"), ("", "usual")])
async def test_a_role_of_ones_own_has_a_row_in_the_routing_table(chat_server, roles, model):
    from langgraph_app.service.settings import settings_file

    @desk.stage(contract(kind="model", role="legal"))
    async def work(state, ports):
        await ports.ask(ASK)
        await chat_server.chat(model).ainvoke("hi")

    settings_file().write_text(f'[models]\ndefault = "openai:usual"\n[models.roles]\n{roles}')
    builder = StateGraph(State).add_edge(START, "work")
    desk.add_stage(builder, work, provide=desk.configured_services())
    calls = calls_in((await builder.compile().ainvoke({}))["trail"])
    assert [call.target for call in calls] == [f"openai:{model}"] * 2


@pytest.mark.parametrize("sync", [False, True])
async def test_an_agent_runs_its_declared_tool_and_never_another(chat_server, shop, sync):
    ran, *tools = shop
    graph = alone(create_agent(chat_server.chat(), tools), tools=("lookup",), **MODEL, **CHAT)

    async def say(text):
        given = {"messages": [text]}
        return graph.invoke(given) if sync else await graph.ainvoke(given)

    done = await say("lookup 7")
    assert [call.kind for call in calls_in(done["trail"])] == ["model", "tool", "model"]
    assert [message.type for message in done["messages"]] == ["human", "ai", "tool", "ai"]
    with pytest.raises(desk.UnauthorizedTool, match="may use lookup, and tried to use refund"):
        await say("refund 7")
    assert ran == ["lookup"]


async def test_a_violation_outlives_a_tool_node_that_handles_errors(shop):
    ran, *tools = shop
    graph = alone(ToolNode(tools, handle_tool_errors=True), tools=("lookup",), **CHAT)

    def wanting(name):
        return {
            "messages": [
                AIMessage("", tool_calls=[{"name": name, "args": {"order": "7"}, "id": "1"}])
            ]
        }

    assert (await graph.ainvoke(wanting("lookup")))["messages"][-1].content == "shipped"
    with pytest.raises(desk.UnauthorizedTool):
        await graph.ainvoke(wanting("refund"))
    assert ran == ["lookup"]


async def test_langgraphs_own_retry_does_not_run_a_stage_again_after_a_violation(shop):
    runs = []

    def node(state):
        runs.append(1)
        shop[2].invoke("7")

    builder = StateGraph(State).add_edge(START, "work")
    builder.add_node("work", node, retry_policy=RetryPolicy(initial_interval=0, jitter=False))
    desk.enforce(builder, [contract()])
    with pytest.raises(desk.UnauthorizedTool):
        await builder.compile().ainvoke({})
    assert runs == [1]


async def test_a_tool_declares_its_own_data_scope(shop):
    ran, lookup, _ = shop
    lookup.metadata = {"data_scope": "private"}

    def node(state):
        lookup.invoke("7", {"metadata": {"data_scope": "public"}})

    with pytest.raises(desk.UnauthorizedData):
        await alone(node, tools=("lookup",), data_scopes=("public",)).ainvoke({})
    await alone(node, tools=("lookup",), data_scopes=("private",)).ainvoke({})
    assert ran == ["lookup"]

    def work(state, ports):
        return {"answer": ports.tool(desk.Tool("crm"))}

    services = desk.Services(tools={"crm": desk.Scoped("the customers", "private")})
    declared = {"tools": ("crm",), "writes": {"answer": str}}
    with pytest.raises(desk.UnauthorizedData):
        await desk.run_with_contract(desk.Stage(contract(**declared), work), {}, services)
    cleared = desk.Stage(contract(**declared, data_scopes=("private",)), work)
    assert (await desk.run_with_contract(cleared, {}, services))["answer"] == "the customers"


@pytest.mark.parametrize("sync", [False, True])
async def test_parallel_calls_wait_for_room_and_stop_at_the_budget(chat_server, sync):
    chat_server.seconds, model = 0.02, chat_server.chat(max_tokens=200)

    async def node(state):
        await (asyncio.to_thread(model.batch, ["hi"] * 8) if sync else model.abatch(["hi"] * 8))

    await alone(node, budget=desk.Budget(tokens=520), **MODEL).ainvoke({})
    assert len(chat_server.seen) == 8
    with pytest.raises(desk.TokenBudgetExceeded, match="max_tokens"):
        await alone(node, budget=desk.Budget(tokens=300), **MODEL).ainvoke({})
    assert len(chat_server.seen) == 8 + 3


async def test_a_budget_in_dollars_refuses_a_model_with_no_price(chat_server):
    declared = {"kind": "model", "models": ("openai:homemade",), "budget": desk.Budget(dollars=1)}
    with pytest.raises(desk.DollarBudgetExceeded, match="no known price"):
        await alone(lambda state: chat_server.chat("homemade").invoke("hi"), **declared).ainvoke({})
    assert chat_server.seen == []


async def test_an_outer_contract_binds_the_stages_inside_it(chat_server):
    async def twice(state):
        await chat_server.chat().abatch(["a", "b"])

    inner = alone(twice, **MODEL)
    (record,) = (await alone(inner, **MODEL).ainvoke({}))["trail"]
    assert (record.usage.calls, len(chat_server.seen)) == (2, 2)
    with pytest.raises(desk.UnauthorizedModel):
        await alone(inner).ainvoke({})
    with pytest.raises(desk.CallBudgetExceeded):
        await alone(inner, budget=desk.Budget(calls=1), **MODEL).ainvoke({})
    assert len(chat_server.seen) == 3


async def test_a_task_that_outlives_its_stage_can_call_nothing(chat_server):
    ended, tasks = asyncio.Event(), []

    async def later():
        await ended.wait()
        await chat_server.chat().ainvoke("late")

    async def node(state):
        tasks.append(asyncio.create_task(later()))

    await alone(node, **MODEL).ainvoke({})
    ended.set()
    with pytest.raises(desk.CopydeskError, match="after its visit had ended"):
        await tasks[0]
    assert chat_server.seen == []


async def test_a_call_cut_off_at_the_deadline_is_counted(chat_server):
    chat_server.seconds, events, model = 1, [], chat_server.chat()
    stage = desk.wrap(
        contract(budget=desk.Budget(seconds=0.2), **MODEL), lambda _: model.invoke("hi")
    )
    with pytest.raises(desk.TimeBudgetExceeded):
        await desk.run_with_contract(stage, {}, desk.Services(emit=events.append))
    assert [(c.fault, c.usage.estimated) for c in events[-1].record.calls] == [("cancelled", True)]


async def test_an_agent_may_give_ids_to_the_messages_that_it_is_handed(chat_server):
    stage = desk.wrap(contract(**MODEL, **CHAT), create_agent(chat_server.chat()))
    from langgraph.types import Send

    builder = StateGraph(State)
    builder.add_conditional_edges(START, lambda _: Send("work", {"messages": [HumanMessage("hi")]}))
    desk.add_stage(builder, stage)
    assert (await builder.compile().ainvoke({}))["messages"][-1].content == "ok"


async def test_a_write_to_anthropics_cache_is_priced_as_one():
    class Claude(GenericFakeChatModel):
        def _get_ls_params(self, **_):
            return {"ls_provider": "anthropic", "ls_model_name": "claude-sonnet-4-5"}

    usage = {"input_tokens": 5000, "output_tokens": 10, "total_tokens": 5010}
    usage["input_token_details"] = {"cache_creation": 0, "ephemeral_5m_input_tokens": 4000}
    chat = Claude(messages=iter([AIMessage("Hello.", usage_metadata=usage)]))

    async def work(state):
        await chat.ainvoke("hi")

    model = "anthropic:claude-sonnet-4-5"
    (call,) = calls_in((await alone(work, kind="model", models=(model,)).ainvoke({}))["trail"])
    assert call.usage.dollars == price(model, 5000, 10, written=4000) > price(model, 5000, 10)
