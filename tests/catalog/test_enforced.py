"""The catalog through the whole graph, with the simulator as the model."""

import uuid

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from langgraph_app.article.brief import Brief
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.core.errors import RunFailure
from langgraph_app.service.articles import get_compiled_graph
from langgraph_app.testing.script import with_first_item, with_first_section

TOPIC = "Beekeeping at Orla Honey"
CATALOG = load_catalog()
HOUSE = {
    "styles/default.yaml": """
        voice: Sound like a patient teacher.
        banned_terms: [synergy]
        stock_phrases: [busy as a bee]
        stock_phrase_limit: 0
        preferred_terms: [{use: keeper, instead_of: apiarist}]
    """,
    "verticals/general.yaml": """
        disclosures: Orla Honey paid for this article.
        forbidden_claims: [{phrase: never stings, reason: Do not promise gentle bees.}]
    """,
}
BROKEN = {
    "banned_term": "Look for synergy in your work.",
    "preferred_term": "Ask an apiarist for advice.",
    "stock_phrase": "Take time to delve into the subject.",
    "forbidden_claim": "Choose a bee that never stings.",
}
GERMAN = (
    "Nehmen Sie sich Zeit und lesen Sie alles in Ruhe, bevor Sie mit der Arbeit beginnen.",
    "Fragen Sie danach jemanden, der sich damit auskennt, und schreiben Sie die Antwort auf.",
)


async def publish(**fields):
    graph = get_compiled_graph(InMemorySaver())
    config = {"configurable": {"thread_id": uuid.uuid4().hex}}
    state = await graph.ainvoke({"brief": Brief(topic=TOPIC, **fields)}, config)
    if waiting := state.get("__interrupt__"):
        shown = waiting[0].value["text_sha256"]
        decision = {"action": "approve", "text_sha256": shown, "reviewer": "Kim"}
        state = await graph.ainvoke(Command(resume=decision), config)
    return state["publication"]


async def refusal(**fields):
    with pytest.raises(RunFailure) as raised:
        await publish(**fields)
    return str(raised.value)


@pytest.fixture
def script(simulator, tmp_path, monkeypatch):
    for name, text in HOUSE.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    monkeypatch.setenv("COPYDESK_CATALOG", str(tmp_path))
    return simulator.script


@pytest.mark.parametrize(
    ("template", "tier"),
    [(name, tier) for name, template in CATALOG.templates.items() for tier in template.tiers],
)
async def test_every_template_passes_in_each_of_its_tiers(simulator, apiary, template, tier):
    record = (await publish(template=template, tier=tier, sources=[str(apiary)])).record
    rules, document = record.rules, record.article.document
    assert rules.min_words <= document.words <= rules.max_words
    assert bool(document.title) == (template != "social-post")
    assert {slot.heading for slot in rules.outline} - {None} <= {
        s.heading for s in document.sections
    }
    assert record.article.references
    assert (record.seo is None) == (tier == "quick" or rules.seo_stance == "none")


@pytest.mark.parametrize("platform", CATALOG.platforms)
@pytest.mark.parametrize("sourced", [False, True])
async def test_a_social_post_fits_every_platform(simulator, apiary, platform, sourced):
    fields = {
        "platform": platform,
        "disclosures": ["Paid post."],
        "sources": [str(apiary)] * sourced,
    }
    record = (await publish(template="social-post", **fields)).record
    said = [s.text for s in record.article.document.sections[0].sentences]
    assert len(" ".join([*said, "Paid post."])) <= (record.rules.max_characters or 10_000)


async def test_each_rule_is_told_to_the_writer(script):
    text = (await publish(words=200, audience="Anxious neighbours")).text
    told = (
        "patient teacher",
        "synergy",
        "apiarist",
        "gentle bees",
        "busy as a bee",
        "Anxious neigh",
    )
    for question in script.questions("writer"):
        assert [rule for rule in told if rule not in question.text] == []
    assert text.count("Orla Honey paid for this article.") == 1


@pytest.mark.parametrize("tier", ["quick", "standard"])
@pytest.mark.parametrize("check", BROKEN)
async def test_a_rule_that_the_model_breaks_once_is_repaired(script, check, tier):
    script.on("writer", change=lambda reply: with_first_item(reply, text=BROKEN[check]), times=1)
    publication = await publish(words=300, tier=tier)
    assert BROKEN[check] not in publication.text
    assert check in {repair.fault for repair in publication.record.repairs}


@pytest.mark.parametrize("tier", ["quick", "standard"])
@pytest.mark.parametrize("check", BROKEN)
async def test_a_rule_that_stays_broken_is_cut(script, check, tier):
    script.on("writer", "editor", change=lambda reply: with_first_item(reply, text=BROKEN[check]))
    publication = await publish(words=300, tier=tier)
    assert BROKEN[check] not in publication.text
    assert ("cut", BROKEN[check]) in {(r.action, r.before) for r in publication.record.repairs}


async def test_a_banned_term_in_the_title_or_the_seo_text_is_repaired(script):
    lines = {"title": "Bees in synergy", "description": BROKEN["banned_term"]}
    script.on("planner", change=lambda reply: {"plan": reply["plan"] | lines})
    assert "synergy" not in (await publish(words=200)).text


def in_german(reply):
    return with_first_section(reply, lambda _: " ".join(GERMAN))


async def test_a_section_in_the_wrong_language_is_written_again(script):
    script.on("writer", change=in_german, times=1)
    assert GERMAN[0] not in (await publish(words=200)).text


async def test_a_piece_that_stays_in_the_wrong_language_is_refused(script):
    assert "Write it in German" in await refusal(words=200, language="de")


def with_broken_code(reply):
    return with_first_section(reply, lambda text: f"{text}\n\n```python\ndef f(:\n```")


async def test_code_that_does_not_parse_is_written_again(script):
    script.on("writer", change=with_broken_code, times=1)
    text = (await publish(template="technical-tutorial", words=300)).text
    assert "```python" in text
    assert "def f(:" not in text


async def test_code_that_never_parses_is_refused(script):
    script.on("writer", change=with_broken_code)
    assert "does not parse" in await refusal(template="technical-tutorial", words=300)


async def test_a_block_that_the_format_does_not_allow_is_written_again(script):
    script.on("writer", change=with_broken_code, times=1)
    assert "```" not in (await publish(template="press-release", details="Orla opens.")).text


async def test_a_piece_that_stays_too_short_is_refused(script):
    text = "Consider your options with care."
    script.on("writer", change=lambda reply: with_first_section(reply, lambda _: text))
    assert "words" in await refusal(template="social-post")


async def test_a_post_that_stays_over_the_platforms_limit_is_refused(script):
    text = "Consider your " + "responsibilities " * 24 + "again."
    script.on("writer", change=lambda reply: with_first_section(reply, lambda _: text))
    assert "280" in await refusal(template="social-post", platform="x")


async def test_seo_text_over_the_platforms_limit_is_repaired(script):
    script.on("planner", change=lambda r: {"plan": r["plan"] | {"description": "Read on. " * 17}})
    assert len((await publish(words=200, platform="medium")).record.seo.description) <= 140
