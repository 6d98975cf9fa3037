import pytest
from langgraph.graph import END, START, StateGraph
from pydantic.dataclasses import dataclass

from langgraph_app.core.agent_contracts import Contract, Stage
from langgraph_app.core.errors import InvalidGraph, UndeclaredNextStep
from langgraph_app.core.state import ContractState
from langgraph_app.graph.nodes import add_stage
from langgraph_app.graph.validation import check_contracts


@dataclass(frozen=True, kw_only=True)
class State(ContractState):
    topic: str
    plan: str | None = None


async def nothing(state, ports):
    pass


def graph(route=lambda state: END, **stages):
    builder = StateGraph(State)
    builder.add_edge(START, "a")
    for name, declared in stages.items():
        contract = Contract(name=name, owner="us", purpose="Test.", **declared)
        add_stage(
            builder, Stage(contract, nothing), route=route if contract.next_steps[1:] else None
        )
    return builder


PLAN = {"plan": str}
BRANCH = {"a": {"next_steps": ("b", "c")}, "b": {"writes": PLAN, "next_steps": ("c",)}}


@pytest.mark.parametrize(
    ("stages", "problem"),
    [
        ({**BRANCH, "c": {"requires": PLAN}}, "c requires plan, which some path"),
        (
            {"a": {"may_write": PLAN, "next_steps": ("b",)}, "b": {"requires": PLAN}},
            "b requires plan",
        ),
        ({"a": {"next_steps": ("b",)}, "b": {"next_steps": ("a", END)}}, "cycle a → b → a"),
        ({"a": {"next_steps": ("a", END)}}, "cycle a → a"),
        ({"a": {"writes": {"plna": str}}}, "plna, which is not a field"),
        ({**BRANCH, "c": {"may_read": {"plan": int}}}, "c declares plan as int, and b as str"),
        ({"a": {}, "b": {}}, "No path leads to b"),
    ],
)
def test_contracts_that_do_not_fit_are_refused_when_the_graph_is_built(stages, problem):
    with pytest.raises(InvalidGraph, match=problem):
        check_contracts(graph(**stages), given=["topic"])


def test_an_undeclared_edge_and_a_bare_node_are_refused():
    builder = graph(a={"next_steps": ("b",), "max_visits": 2}, b={"next_steps": ("a", END)})
    check_contracts(builder, given=["topic"])
    builder.add_edge("a", END)
    with pytest.raises(InvalidGraph, match="a declares the next steps"):
        check_contracts(builder, given=["topic"])
    builder.add_node("bare", lambda state: {})
    with pytest.raises(InvalidGraph, match="bare has no contract"):
        check_contracts(builder, given=["topic"])


async def test_a_router_cannot_choose_an_undeclared_step():
    builder = graph(lambda state: "c", a={"next_steps": ("b", END)}, b={"next_steps": ("c",)}, c={})
    with pytest.raises(UndeclaredNextStep, match="chose c"):
        await builder.compile().ainvoke({"topic": "bees"})
