"""Each provider's real client, against the simulator's version of its format and its rules."""

import asyncio
import json
import socket
from dataclasses import replace

import pytest

from langgraph_app import Brief, get_compiled_graph
from langgraph_app.core.budget import Budget, Budgets
from langgraph_app.core.errors import BadSettings, ModelFailure
from langgraph_app.core.types import Tier
from langgraph_app.models import provider
from langgraph_app.models.gateway import Gateway
from langgraph_app.models.provider import prompt_was_cut
from langgraph_app.models.settings import ModelSettings
from langgraph_app.testing.script import Outcome
from langgraph_app.testing.simulator import Latency, Limits
from tests.fixtures.simulator import provider_environment
from tests.models.asking import ask
from tests.models.test_hosted import GOOD, Reply, play, services

OPENAI, AZURE, CLAUDE = "openai:gpt-6.1-sol", "azure_openai:mine", "anthropic:claude-sonnet-5-5"
OLLAMA, GEMINI = "ollama:qwen3:14b", "google_genai:gemini-3.8-flash"
BEDROCK = "bedrock:us.anthropic.claude-sonnet-5-5"
PACKAGES = {OLLAMA: "langchain_ollama", GEMINI: "langchain_google_genai", BEDROCK: "langchain_aws"}
every_model = pytest.mark.parametrize("model", [OPENAI, AZURE, CLAUDE, *PACKAGES])


@pytest.fixture(autouse=True)
def pointed_at_the_simulator(request, simulator, monkeypatch):
    for name, value in provider_environment(simulator.url).items():
        monkeypatch.setenv(name, value)
    if "model" in request.fixturenames:
        pytest.importorskip(PACKAGES.get(request.getfixturevalue("model"), "langchain"))


def untuned(model, **settings):
    return services(model, **{"transport_attempts": None} | settings)


@every_model
async def test_a_model_that_thinks_is_paid_once_under_a_schema_and_a_cap(simulator, model):
    simulator.limits = Limits(thinking_tokens=8000)
    play(simulator)
    reply, record = await ask(untuned(model), Reply)
    assert reply == Reply(**GOOD) and not record.usage.estimated
    assert record.usage.model_dump(include=simulator.totals.keys()) == simulator.totals
    assert simulator.totals["calls"] == 1 and "text" in simulator.script.asked[0].schema["required"]
    sent = json.dumps(simulator.bodies)
    assert ": 25800" in sent and "temperature" not in sent


@every_model
async def test_thinking_that_is_shown_is_not_silence(simulator, model):
    simulator.limits = Limits(thinking_tokens=100, thinking_seconds=2)
    play(simulator)
    _, record = await ask(untuned(model, first_text_seconds=1.5, stall_seconds=1), Reply)
    assert record.usage.calls == 1


@every_model
@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("cut_off", "truncated"),
        ("429", "rate_limited"),
        ("500", "server_error"),
        ("close", "stream_dropped"),
        ("stream_error", "server_error"),
    ],
)
async def test_a_passing_fault_has_its_true_kind(simulator, model, fault, kind):
    play(simulator, fault)
    _, record = await ask(untuned(model), Reply)
    assert [call.fault for call in record.calls] == [kind, None]
    assert simulator.totals["calls"] == 2


@pytest.mark.parametrize(
    ("model", "status", "code", "said", "kind"),
    [
        (OPENAI, 403, "model_not_found", "The project does not have access", "unknown_model"),
        (OPENAI, 400, "exceed_context_size_error", "request is too big", "prompt_too_long"),
        (OPENAI, 400, "", "This model's maximum context length is 4096", "prompt_too_long"),
        (AZURE, 400, "content_filter", "The response was filtered", "content_filter"),
        (AZURE, 401, "401", "Access denied", "bad_key"),
        (CLAUDE, 400, "", "Your credit balance is too low", "quota_spent"),
        (OLLAMA, 500, "", "the input length exceeds the context length", "prompt_too_long"),
        (OLLAMA, 404, "", "model not found, try pulling it first", "unknown_model"),
        (GEMINI, 400, "api_key_invalid", "API key not valid", "bad_key"),
        (GEMINI, 404, "not_found", "models/x is not found", "unknown_model"),
        (BEDROCK, 403, "", "The security token is invalid", "bad_key"),
        (BEDROCK, 400, "", "The provided model identifier is invalid", "unknown_model"),
        (BEDROCK, 400, "", "Input is too long for requested model", "prompt_too_long"),
    ],
)
async def test_a_lasting_fault_shows_the_providers_words(
    simulator, model, status, code, said, kind
):
    message = f"{said} (org-4f9Kq2LmZx8, not-a-real-key)"
    simulator.script.on("", change=lambda _: Outcome(message, status=status, code=code))
    with pytest.raises(ModelFailure) as raised:
        await ask(untuned(model), Reply)
    assert (raised.value.kind, simulator.totals["calls"]) == (kind, 1)
    assert f"{said} ([account], [secret])" in str(raised.value)


@every_model
async def test_a_server_that_is_not_running_is_unreachable(model, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}/v1"
        for name, value in provider_environment(url).items():
            monkeypatch.setenv(name, value)
        with pytest.raises(ModelFailure) as raised:
            await ask(services(model), Reply)
    assert raised.value.kind == "unreachable"


@every_model
async def test_an_article_is_published_with_the_same_schemas_as_the_last(
    simulator, model, hive_notes, monkeypatch
):
    monkeypatch.setenv("COPYDESK_MODEL", model)
    graph, seen = get_compiled_graph(), []
    for topic, words in (("Rooftop beekeeping", 150), ("The co-op's rooftop honey", 170)):
        brief = Brief(topic=topic, words=words, sources=[str(hive_notes)])
        assert (await graph.ainvoke({"brief": brief}))["publication"]
        seen.append(set(simulator.limits.schemas))
    assert seen[0] == seen[1]


@every_model
async def test_effort_and_the_users_own_cap_reach_the_server(simulator, model):
    play(simulator)
    tuned = {"profiles": {model: {"effort": "low"}}}
    await ask(untuned(model, parameters={model: {"max_completion_tokens": 777}}, **tuned), Reply)
    sent = json.dumps(simulator.bodies).lower()
    assert '"low"' in sent and sent.count("777") == 1


@pytest.mark.parametrize(
    ("model", "mark"),
    [(CLAUDE, "cache_control"), (BEDROCK, "cachePoint"), (OPENAI, "prompt_cache_breakpoint")],
)
async def test_sources_that_open_a_prompt_are_marked_for_caching(simulator, model, mark):
    play(simulator)
    given = untuned(model, profiles={OPENAI: {"caches": True}})
    sources = f"<sources>\n{'A fact. ' * 600}</sources>\n"
    for user in (f"{sources}The brief.", f"The brief.{sources}"):
        await ask(given, Reply, user=user)
    first, second = (json.dumps(body["messages"]) for body in simulator.bodies)
    assert first.index("</sources>") < first.index(mark) < first.index("The brief.")
    assert mark not in second


async def test_an_error_in_mid_stream_is_known_by_its_code():
    import httpx2
    import openai

    from langgraph_app.models.faults import classify

    body = {"code": 502, "message": "Provider returned error"}
    fault = classify(openai.APIError("", httpx2.Request("POST", "/"), body=body), {})
    assert (fault.kind, fault.retry, fault.words) == ("server_error", True, body["message"])


async def test_a_schema_that_is_too_complex_is_left_out(simulator):
    refusal = Outcome("Schema is too complex for compilation.", status=400)
    simulator.script.on("", times=1, change=lambda _: refusal)
    play(simulator)
    await ask(untuned(CLAUDE), Reply)
    assert ["output_config" in body for body in simulator.bodies] == [True, False]


async def test_a_compatible_server_gets_the_older_name_of_the_cap_until_it_refuses(simulator):
    refusal = Outcome("Unsupported parameter: 'max_tokens'", status=400)
    simulator.script.on("", times=1, change=lambda _: refusal)
    play(simulator)
    await ask(untuned("openai:mistral-large"), Reply)
    names = [[name for name in body if name.startswith("max_")] for body in simulator.bodies]
    assert names == [["max_tokens"], ["max_completion_tokens"]]


async def test_the_cap_comes_down_to_what_a_server_or_a_budget_takes(simulator):
    simulator.limits = Limits(highest_cap=8192)
    play(simulator)
    _, record = await ask(untuned("openai:any"), Reply)
    assert [call.fault for call in record.calls] == [None]
    await ask(replace(untuned("openai:any"), budgets=Budgets(run=Budget(tokens=5000))), Reply)
    assert [body["max_tokens"] for body in simulator.bodies] == [25800, 13300, 7050, 3925]


async def test_a_budget_for_thinking_stays_under_the_cap(simulator):
    play(simulator)
    model, thinking = "anthropic:claude-haiku-4-5", {"type": "enabled", "budget_tokens": 30_000}
    await ask(untuned(model, parameters={model: {"thinking": thinking}}), Reply)
    assert simulator.bodies[0]["max_tokens"] > 30_000
    capped = {model: {"thinking": thinking, "max_tokens": 4000}}
    with pytest.raises(BadSettings, match="leaves nothing"):
        Gateway(ModelSettings(default=model, parameters=capped)).check(Tier.STANDARD, Budgets())


@pytest.mark.parametrize("model", [OLLAMA])
async def test_ollama_is_told_its_window_and_keeps_the_users_options(simulator, model):
    play(simulator)
    await ask(untuned(model, parameters={model: {"seed": 7}}), Reply)
    assert simulator.bodies[0]["options"] == {"seed": 7, "num_ctx": 32_768, "num_predict": 25_800}


async def test_a_limit_by_the_minute_is_waited_out_together(simulator):
    simulator.limits = Limits(requests=6, minute=3)
    play(simulator)
    given = untuned(OPENAI)
    records = [
        record for _, record in await asyncio.gather(*(ask(given, Reply) for _ in range(12)))
    ]
    assert len(simulator.script.asked) == 12
    assert sum(record.usage.input_tokens for record in records) == simulator.totals["input_tokens"]
    assert 0 < simulator.limits.refused < 6 * 3


async def test_a_limit_that_outlasts_the_deadline_is_named(simulator):
    play(simulator, "429", times=None)
    budgets = Budgets(stages={"stage": Budget(seconds=5)})
    with pytest.raises(ModelFailure) as raised:
        await ask(replace(untuned(OPENAI), budgets=budgets), Reply)
    assert raised.value.kind == "rate_limited"


async def test_waiting_for_a_slot_is_not_the_stages_time(simulator):
    simulator.latency = Latency(first_token=0.5)
    play(simulator)
    given = untuned(OPENAI, profiles={OPENAI: {"requests_at_once": 1}})
    given = replace(given, budgets=Budgets(stages={"stage": Budget(seconds=2.5)}))
    assert len(await asyncio.gather(*(ask(given, Reply) for _ in range(7)))) == 7


async def test_waiting_in_the_servers_queue_is_not_silence(simulator):
    simulator.latency, simulator.limits = Latency(first_token=0.4), Limits(one_at_a_time=True)
    play(simulator)
    given = untuned(OPENAI, first_text_seconds=2)
    await asyncio.gather(*(ask(given, Reply) for _ in range(8)))
    assert simulator.totals["calls"] == 8


@pytest.mark.parametrize(
    ("text", "read", "cut"),
    [
        ("12.5, 7, 310.25 | " * 600, 2050, True),
        ("The bees like lime trees. " * 600, 2050, True),
        ("The bees like lime trees. " * 600, 3600, False),
        ("Internationalization notwithstanding. " * 300, 1500, False),
    ],
    ids=["figures", "prose", "whole", "long words"],
)
def test_a_cut_prompt_is_told_from_one_that_tokenizes_well(text, read, cut):
    request = provider.ModelRequest((("user", text),), "", {}, 10)
    assert prompt_was_cut(request, provider.ModelReply(input_tokens=read)) == cut
