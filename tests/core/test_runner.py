import asyncio
import contextlib
import time
from dataclasses import field

import pytest
from pydantic import BaseModel
from pydantic.dataclasses import dataclass

from langgraph_app import run_with_contract, write_stage_output
from langgraph_app.article.document import Sentence
from langgraph_app.core import errors
from langgraph_app.core.agent_contracts import Contract, Stage
from langgraph_app.core.budget import Budget, Budgets
from langgraph_app.core.ports import Ask, MemoryJournal, Prompt, Services, Tool
from langgraph_app.core.state import ContractState
from langgraph_app.core.trail import Usage
from langgraph_app.testing.fakes import scripted_services
from langgraph_app.testing.script import Script


@dataclass(frozen=True, kw_only=True)
class State(ContractState):
    topic: str | None = "bees"
    secret: str = "hidden"
    notes: dict[str, list[str]] = field(default_factory=lambda: {"a": ["one"]})
    sentence: Sentence | None = None
    answer: str | None = None


class Reply(BaseModel):
    text: str


ASK = Ask(Prompt("Be brief.", "Say something."), Reply)
MODEL = {"kind": "model", "role": "writer"}
SAW = Tool("saw")


def run(work, state=None, services=None, **declared):
    declared = {
        "requires": {"topic": str},
        "may_read": {"notes": dict[str, list[str]], "sentence": Sentence},
        "may_write": {"answer": str},
        **declared,
    }
    contract = Contract(name="stage", owner="the test team", purpose="Test.", **declared)
    return run_with_contract(Stage(contract, work), state or State(), services)


async def nothing(state, ports):
    pass


async def test_only_the_changes_come_back_with_their_receipts():
    async def work(state, ports):
        write_stage_output(state, "answer", state.topic.upper())

    changes = await run(work)
    (record,) = changes.pop("trail")
    assert changes == {"answer": "BEES"}
    assert (record.reads, [r.path for r in record.receipts]) == (("topic",), ["answer"])


async def test_a_missing_input_stops_the_stage_before_it_starts():
    async def work(state, ports):
        pytest.fail("it ran")

    with pytest.raises(errors.MissingInput, match=r"requires topic \(str\).*the test team"):
        await run(work, State(topic=None))


async def test_an_old_value_that_the_stage_did_not_write_is_refused():
    with pytest.raises(errors.MissingReceipt, match="must write answer"):
        await run(nothing, State(answer="old"), writes={"answer": str})


async def test_an_identical_rewrite_is_accepted():
    async def work(state, ports):
        write_stage_output(state, "answer", "old")

    assert (await run(work, State(answer="old"), writes={"answer": str}))["answer"] == "old"


BREACHES = [
    (errors.UndeclaredRead, lambda state, ports: state.secret),
    (errors.UndeclaredWrite, lambda state, ports: write_stage_output(state, "secret", "x")),
    (errors.UndeclaredWrite, lambda state, ports: write_stage_output(state, "trail", ())),
    (errors.WrongType, lambda state, ports: write_stage_output(state, "answer", 3)),
    (errors.StateMutated, lambda state, ports: setattr(state, "topic", "wasps")),
    (errors.StateMutated, lambda state, ports: state.notes["a"].append("two")),
    (errors.StateMutated, lambda state, ports: vars(state.sentence).update(text="changed")),
    (errors.UnauthorizedTool, lambda state, ports: ports.tool(Tool("axe"))),
    (errors.UnauthorizedData, lambda state, ports: ports.tool(SAW, "private")),
]


@pytest.mark.parametrize(("error", "breach"), BREACHES)
@pytest.mark.parametrize("where", ["inline", "task", "thread", "executor"])
async def test_a_violation_stands_wherever_it_happens_and_even_if_caught(error, breach, where):
    async def work(state, ports):
        def caught():
            with contextlib.suppress(Exception):
                breach(state, ports)

        async def inline():
            caught()

        await {
            "inline": inline,
            "task": lambda: asyncio.create_task(inline()),
            "thread": lambda: asyncio.to_thread(caught),
            "executor": lambda: asyncio.get_running_loop().run_in_executor(None, caught),
        }[where]()

    state, services = State(sentence=Sentence(text="As it was.")), Services(tools={"saw": 1})
    with pytest.raises(error) as raised:
        await run(work, state, services, tools=("saw",))
    assert raised.value.stage == "stage"


async def test_a_violation_outranks_the_error_that_the_stage_raises_in_its_place():
    async def work(state, ports):
        try:
            _ = state.secret
        except errors.UndeclaredRead as error:
            raise KeyError("disguised") from error

    with pytest.raises(
        errors.UndeclaredRead, match=r"may read topic, notes, sentence.*read secret"
    ):
        await run(work)


async def test_a_half_built_value_is_not_written():
    async def work(state, ports):
        write_stage_output(state, "sentence", Sentence.model_construct(text=None))

    with pytest.raises(errors.WrongType):
        await run(work, may_write={"sentence": Sentence})


async def test_concurrent_runs_keep_their_own_receipts_usage_and_violations():
    async def work(state, ports):
        for _ in range(len(state.topic)):
            await ports.ask(ASK)
        loop = asyncio.get_running_loop()
        path = "secret" if state.topic == "bad" else "answer"
        await loop.run_in_executor(None, write_stage_output, state, path, state.topic)

    services = scripted_services(Script())
    runs = (run(work, State(topic=topic), services, **MODEL) for topic in ("a", "bad", "abcd"))
    one, bad, four = await asyncio.gather(*runs, return_exceptions=True)
    assert isinstance(bad, errors.UndeclaredWrite)
    assert [(c["answer"], c["trail"][0].usage.calls) for c in (one, four)] == [
        ("a", 1),
        ("abcd", 4),
    ]


@pytest.mark.parametrize(
    ("model", "declared", "error"),
    [
        (None, {}, errors.UnauthorizedModel),
        ("scripted:bigger", MODEL, errors.UnauthorizedModel),
        ("elsewhere:model", MODEL, errors.UnauthorizedProvider),
    ],
)
async def test_only_the_routing_tables_models_can_be_called(model, declared, error):
    async def work(state, ports):
        await ports.ask(Ask(ASK.prompt, Reply, model=model))

    script = Script()
    with pytest.raises(error):
        await run(work, services=scripted_services(script), **declared)
    assert script.asked == []


async def ten_at_once(state, ports):
    await asyncio.gather(*(ports.ask(ASK) for _ in range(10)), return_exceptions=True)


@pytest.mark.parametrize(
    ("budget", "error", "used"),
    [
        (Budget(calls=3), errors.CallBudgetExceeded, lambda usage: usage.calls / 3),
        (Budget(tokens=1400), errors.TokenBudgetExceeded, lambda usage: usage.tokens / 1400),
        (Budget(dollars=0.0115), errors.DollarBudgetExceeded, lambda usage: usage.dollars / 0.0115),
    ],
)
@pytest.mark.parametrize("whose", ["stage", "run"])
async def test_parallel_calls_cannot_overshoot_a_budget_together(budget, error, used, whose):
    events = []
    budgets = Budgets(run=budget) if whose == "run" else Budgets(stages={"stage": budget})
    services = scripted_services(
        Script(), model="openai:gpt-4o", budgets=budgets, emit=events.append
    )
    with pytest.raises(error, match=f"The {whose}'s budget"):
        await run(ten_at_once, services=services, **MODEL)
    assert 0 < used(events[-1].record.usage) <= 1


async def test_calls_that_fit_once_others_have_settled_are_not_refused():
    budgets = Budgets(run=Budget(tokens=2500))  # Each reserves over 1,000 and uses under 100.
    changes = await run(ten_at_once, services=scripted_services(Script(), budgets=budgets), **MODEL)
    assert changes["trail"][0].usage.calls == 10


async def test_spending_carries_over_from_earlier_stages_and_abandoned_calls():
    budgets = Budgets(run=Budget(calls=20))
    first = await run(ten_at_once, services=scripted_services(Script()), **MODEL)
    resumed = State(trail=first["trail"])
    await run(ten_at_once, resumed, scripted_services(Script(), budgets=budgets), **MODEL)
    services = scripted_services(Script(), budgets=budgets, carried=Usage(calls=1))
    with pytest.raises(errors.CallBudgetExceeded):
        await run(ten_at_once, resumed, services, **MODEL)


async def test_a_resumed_stage_pays_for_no_finished_call_again():
    script, journal = Script(), MemoryJournal()
    for _ in range(2):
        changes = await run(
            ten_at_once, services=scripted_services(script, journal=journal), **MODEL
        )
    assert (len(script.asked), changes["trail"][0].usage.calls) == (10, 10)


async def test_a_hung_call_is_cancelled_at_the_deadline_and_still_counted():
    script, events = Script(), []
    script.fault("hang", "inline")

    async def work(state, ports):
        await ports.ask(ASK)

    services = scripted_services(script, emit=events.append)
    with pytest.raises(errors.TimeBudgetExceeded):
        await run(work, services=services, budget=Budget(seconds=0.05), **MODEL)
    (call,) = events[-1].record.calls
    assert (call.fault, call.usage.estimated, call.usage.input_tokens > 0) == (
        "cancelled",
        True,
        True,
    )


async def test_a_stage_cannot_outlast_its_deadline_by_blocking_or_by_swallowing_cancellation():
    async def blocks(state, ports):
        time.sleep(0.05)  # noqa: ASYNC251

    async def swallows(state, ports):
        with contextlib.suppress(asyncio.CancelledError):
            await asyncio.Event().wait()

    for work in (blocks, swallows):
        with pytest.raises(errors.TimeBudgetExceeded):
            await run(work, budget=Budget(seconds=0.01))


async def test_the_runs_time_budget_counts_earlier_stages():
    trail = (await run(nothing))["trail"][0].model_copy(update={"seconds": 10.0})
    with pytest.raises(errors.TimeBudgetExceeded, match="run's budget"):
        await run(nothing, State(trail=(trail,)), Services(budgets=Budgets(run=Budget(seconds=5))))


async def test_cancellation_passes_through_and_reaches_the_stage():
    started, reached = asyncio.Event(), []

    async def work(state, ports):
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            reached.append(True)

    running = asyncio.create_task(run(work))
    await started.wait()
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert reached


async def test_a_stage_runs_no_more_often_than_it_declared():
    state = State(trail=(await run(nothing, max_visits=1))["trail"])
    with pytest.raises(errors.VisitCeiling):
        await run(nothing, state, max_visits=1)


def test_a_write_outside_a_contract_is_refused():
    with pytest.raises(errors.UndeclaredWrite, match="outside a contract"):
        write_stage_output(State(), "answer", "x")
