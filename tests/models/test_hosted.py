"""Both providers' real clients, against the simulator on loopback."""

import asyncio
import socket
import time
from email.utils import formatdate

import pytest
from pydantic import BaseModel

from langgraph_app.core.budget import Budget, Budgets
from langgraph_app.core.errors import BadSettings, ModelFailure
from langgraph_app.core.ports import Services
from langgraph_app.core.types import Tier
from langgraph_app.models.faults import kind_of_status, retry_after
from langgraph_app.models.gateway import Gateway
from langgraph_app.models.settings import EMBEDDED_MODEL, ModelSettings
from langgraph_app.testing.script import Outcome
from tests.models.asking import ask

GOOD = {"text": "A whole sentence, long enough to be cut in half."}


class Reply(BaseModel):
    text: str


@pytest.fixture(params=["openai:gpt-4o", "anthropic:claude-sonnet-5-5"])
def model(request, simulator, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", simulator.url.removesuffix("/v1"))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-a-real-key")
    return request.param


def services(model, events=None, **settings):
    quick = {"backoff_seconds": 0, "transport_attempts": 2, **settings}
    gateway = Gateway(ModelSettings(default=model, **quick))
    return Services(
        models=gateway.for_tier(Tier.STANDARD), emit=([] if events is None else events).append
    )


def play(simulator, *faults, times=1):
    for fault in faults:
        simulator.script.fault(fault, "", times=times)
    simulator.script.on("", change=lambda _: Outcome(Reply(**GOOD).model_dump_json()))


async def test_a_call_is_priced_and_sends_no_sampling_parameter(simulator, model):
    play(simulator)
    reply, record = await ask(services(model), Reply)
    assert reply == Reply(**GOOD)
    usage, totals = record.usage, simulator.totals
    assert (usage.input_tokens, usage.output_tokens) == (
        totals["input_tokens"],
        totals["output_tokens"],
    )
    assert usage.dollars > 0 and not usage.estimated
    assert not {"temperature", "top_p", "top_k", "stop", "tool_choice"} & simulator.bodies[0].keys()


async def test_a_parameter_that_the_user_set_is_sent(simulator):
    play(simulator)
    await ask(services("openai:gpt-4o", parameters={"openai:gpt-4o": {"temperature": 0.2}}), Reply)
    assert simulator.bodies[0]["temperature"] == 0.2


RECOGNISED = {
    "cut_off": "truncated",
    "refusal": "refusal",
    "flagged_refusal": "refusal",
    "empty": "empty_reply",
    "429": "rate_limited",
    "500": "server_error",
    "stall": "stream_stalled",
    "drop": "stream_dropped",
    "close": "stream_dropped",
    "stream_error": "server_error",
}


@pytest.mark.parametrize(("fault", "kind"), RECOGNISED.items())
async def test_a_fault_is_survived_once_and_named_when_it_stays(simulator, model, fault, kind):
    settings = {"stall_seconds": 0.3} if fault == "stall" else {}
    play(simulator, fault)
    reply, record = await ask(services(model, **settings), Reply)
    assert reply == Reply(**GOOD)
    assert [call.fault for call in record.calls] == [kind, None]
    assert [bool(call.usage.input_tokens) for call in record.calls] == [fault != "429", True]
    simulator.script.rules.clear()
    play(simulator, fault, times=None)
    with pytest.raises(ModelFailure) as raised:
        await ask(services(model, **settings), Reply)
    assert raised.value.kind == kind


async def test_a_content_filter_is_recognised(simulator, model):
    play(simulator, "content_filter", times=None)
    with pytest.raises(ModelFailure) as raised:
        await ask(services(model), Reply)
    assert raised.value.kind == ("content_filter" if "openai" in model else "refusal")


@pytest.mark.parametrize(
    ("fault", "kind"),
    [("quota", "quota_spent"), ("bad_key", "bad_key"), ("prompt_cut", "prompt_cut")],
)
async def test_what_waiting_cannot_cure_is_not_retried(simulator, model, fault, kind):
    play(simulator, fault)
    with pytest.raises(ModelFailure) as raised:
        await ask(services(model), Reply, user="A long request. " * 200)
    assert (raised.value.kind, simulator.totals["calls"]) == (kind, 1)


async def test_a_cut_off_reply_is_asked_for_again_under_a_higher_cap(simulator):
    play(simulator, "cut_off")
    await ask(services("openai:gpt-4o"), Reply)
    first, second = (body["max_completion_tokens"] for body in simulator.bodies)
    assert second > first


async def test_missing_usage_is_estimated_and_marked(simulator, model):
    play(simulator, "no_usage")
    usage = (await ask(services(model), Reply))[1].usage
    assert usage.estimated and usage.input_tokens > 0 and usage.output_tokens > 0


async def test_a_fallback_is_authorized_tried_and_recorded(simulator, model):
    play(simulator, "500", times=2)
    _, record = await ask(services(model, fallbacks={"writer": ["openai:spare"]}), Reply)
    assert [call.target for call in record.calls] == [model, model, "openai:spare"]
    assert [repair.action for repair in record.repairs] == ["retry", "fallback"]
    assert record.usage.unpriced


async def test_a_server_that_refuses_schemas_is_asked_without_one(simulator):
    simulator.script.on("", times=1, change=lambda _: Outcome(status=400, code="response_format"))
    play(simulator)
    await ask(services("openai:other"), Reply)
    assert ["response_format" in body for body in simulator.bodies] == [True, False]


async def test_a_server_that_is_not_running_is_named(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        with pytest.raises(ModelFailure) as raised:
            await ask(services("openai:any"), Reply)
    assert raised.value.kind == "unreachable"


async def test_a_key_that_a_server_repeats_reaches_no_record(simulator, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-very-secret-value")
    simulator.script.on("", change=lambda _: Outcome(status=401, code="a-very-secret-value"))
    events = []
    with pytest.raises(ModelFailure) as raised:
        await ask(services("openai:any", events), Reply)
    assert "[secret]" in raised.value.detail
    assert "very-secret" not in f"{raised.value} {raised.value.detail} {events}"


def test_one_gateway_serves_one_event_loop_after_another(simulator, model):
    play(simulator)
    given = services(model)
    records = [asyncio.run(ask(given, Reply))[1] for _ in range(3)]
    assert [record.usage.calls for record in records] == [1, 1, 1]


def test_retry_after_is_read_in_each_spelling():
    assert retry_after({"retry-after-ms": "1500", "retry-after": "9"}) == 1.5
    assert retry_after({"retry-after": "7"}) == 7
    assert 50 < retry_after({"retry-after": formatdate(time.time() + 60)}) <= 60
    assert retry_after({"retry-after": "soon"}) is None


def test_a_key_in_the_environment_selects_no_hosted_model():
    settings = ModelSettings().with_environment({"OPENAI_API_KEY": "sk-lying-around"})
    assert Gateway(settings).names() == [EMBEDDED_MODEL]


def test_the_most_specific_choice_wins_and_the_environment_wins_over_the_file():
    file = ModelSettings(
        default="a:all", editor="a:editor", tiers={"premium": {"writer": "a:best"}}
    )
    assert [file.route(role, Tier.PREMIUM)[0] for role in ("seo", "editor", "writer")] == [
        "a:all",
        "a:editor",
        "a:best",
    ]
    chosen = file.with_environment({"COPYDESK_MODEL": "b:all", "COPYDESK_MODEL_SEO": "b:seo"})
    assert Gateway(chosen).names() == ["b:all", "b:seo"]


@pytest.mark.parametrize(
    ("name", "budget", "message"),
    [
        ("gpt-4o", None, "provider:name"),
        ("anthropic:claude", None, "ANTHROPIC_API_KEY"),
        ("nonesuch:model", None, "cannot be used"),
        ("azure_openai:mine", None, "AZURE_OPENAI_API_KEY"),
        ("google_genai:gemini-3.8-flash", None, "GOOGLE_API_KEY"),
        ("local:/no/such/folder", None, "neither a folder"),
        ("openai:unheard-of", 1.0, "no price is known"),
    ],
)
def test_settings_that_cannot_work_are_refused_before_any_call(simulator, name, budget, message):
    with pytest.raises(BadSettings, match=message):
        settings = ModelSettings().with_environment({"COPYDESK_MODEL": name})
        Gateway(settings).check(Tier.STANDARD, Budgets(run=Budget(dollars=budget)))
    assert simulator.totals["calls"] == 0


async def test_a_key_set_in_the_parameters_reaches_no_record_either(simulator):
    simulator.script.on("", change=lambda _: Outcome(status=401, code="gsk_abcdef123456"))
    parameters = {"openai:any": {"api_key": "gsk_abcdef123456"}}
    with pytest.raises(ModelFailure) as raised:
        await ask(services("openai:any", parameters=parameters), Reply)
    assert "gsk_" not in raised.value.detail


def test_a_rate_limit_that_links_to_a_billing_page_is_still_retried():
    said = "rate_limit_exceeded. Upgrade at https://example.com/settings/billing"
    assert kind_of_status(429, said) == ("rate_limited", True)
