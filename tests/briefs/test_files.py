import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.brief import Brief
from langgraph_app.briefs.fields import fields_from
from langgraph_app.briefs.files import read_brief
from langgraph_app.core.errors import BadInput

CLEAN = Brief(
    topic="Café bees",
    tier="quick",
    words=1200,
    language="no",
    keywords=("hive", "queen"),
    details="Fees start at €5.",
)
YAML = """\
topic: Café bees
tier: quick
words: 1200
language: no
keywords: [hive, queen]
details: Fees start at €5.
"""
TOML = """\
topic = "Café bees"
tier = "quick"
words = 1200
language = "no"
keywords = ["hive", "queen"]
"""
LOOSE = """\
Title: Café bees
Tier: Quick
Word count: 1,200 words
Language: Norwegian
Keywords: hive, queen
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.yaml", YAML),
        ("b.YML", YAML.replace("\n", "\r\n").encode("utf-8-sig")),
        ("b.yaml", YAML.encode("utf-16")),
        ("b.yaml", YAML.encode("cp1252")),
        ("b.yaml.txt", YAML),
        ("b.yaml", f"```yaml\n{YAML}```\n"),
        ("b.yaml", YAML.replace(": ", ":\u00a0")),
        ("b.yaml", YAML.replace("1200", "１２００ #about").replace("quick", "Quick. # cheap")),
        ("b.yaml", f"{LOOSE}Notes: Fees start at €5.\nStyle:\n"),
        ("b.json", CLEAN.model_dump_json()),
        ("b.json", json.dumps({"brief": CLEAN.model_dump()}).encode("utf-16")),
        ("b.toml", f'{TOML}details = "Fees start at €5."'.encode("utf-8-sig")),
        ("b.md", f"---\n{LOOSE}---\n\nFees start at €5.\n"),
        ("b.md", f"\n+++\n{TOML}+++\nFees start at €5."),
        ("b.md", f"---\n{LOOSE.partition('bees')[2]}---\n# Café bees\n\nFees start at €5."),
        ("b.txt", f"{LOOSE}\nFees start at €5."),
        ("b.txt", YAML),
    ],
    ids=lambda value: str(value)[:12],
)
def test_every_way_of_saving_a_brief_gives_the_same_one(saved, name, content):
    assert read_brief(saved(name, content)) == CLEAN


def test_plain_text_gives_a_topic_and_details(saved):
    brief = read_brief(
        saved("b.txt", "\nBees: a guide\nMention the queen.\nSource: our 2025 survey")
    )
    assert brief.topic == "Bees: a guide"
    assert (brief.details, brief.sources) == ("Mention the queen.\nSource: our 2025 survey", ())


def test_sources_are_relative_to_the_brief(saved, tmp_path):
    listed = "notes/a.md, 'notes\\b.md', 'https://example.org/a,b', 'collection:c/d'"
    text = f"topic: Bees\nsources: [{listed}]"
    assert read_brief(saved("b.yaml", text), sources=("mine.md",)).sources == (
        str(tmp_path / "notes/a.md"),
        str(tmp_path / "notes/b.md"),
        "https://example.org/a,b",
        "collection:c/d",
        "mine.md",
    )


def test_options_replace_values_and_add_to_lists(saved):
    path = saved("b.yaml", f"{YAML}inputs: {{customer: Orla}}\ndisclosure: Paid, by us; all of it.")
    brief = read_brief(
        path, words=300, tier=None, keywords=(), disclosures=("Ad.",), inputs={"a": "b"}
    )
    assert (brief.words, brief.tier, brief.keywords) == (300, "quick", ("hive", "queen"))
    assert brief.disclosures == ("Paid, by us; all of it.", "Ad.")
    assert brief.inputs == {"customer": "Orla", "a": "b"}


@pytest.mark.parametrize(
    "topic",
    [
        "CI/CD",
        "Node.js",
        "Understanding robots.txt",
        "Why we love package.json",
        "A/B tests in config.yaml",
        "x" * 900,
        "tests",
    ],
    ids=lambda topic: topic[:24],
)
def test_a_topic_is_not_taken_for_a_path(topic):
    assert read_brief(topic).topic == topic


@pytest.mark.parametrize(
    "path",
    [
        "brief.yaml",
        "b.JSON",
        "plans/q3.md",
        "./plan",
        "~/no such.txt",
        "my brief.yml",
        "tests/spring",
        "spring hive plan.md",
    ],
)
def test_a_missing_brief_file_is_not_taken_for_a_topic(path):
    with pytest.raises(BadInput, match="does not exist"):
        read_brief(path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("b.yaml", "topic: Bees\nwrods: 3", "line 2: wrods is not a known key. Did you mean words"),
        ("b.yaml", "topic: Bees\n\nLength: long", "line 3: words: .*whole number"),
        ("b.md", "---\ntopic: Bees\ntier: gold\n---", "line 3: tier: .*'quick'"),
        ("b.yaml", "topic: Bees: a guide", "line 1: .*colon"),
        ("b.yaml", "topic: Bees\ntitle: Wasps", "topic and title both"),
        ("b.yaml", "topic: Why we’re #1", "line 1: YAML drops everything from #"),
        ("b.yaml", "topic: Bees\ndisclosures:\n  - #ad", "line 3: YAML drops"),
        ("b.yaml", "words: 300", "topic is missing"),
        ("b.yaml", "- topic: Bees", "copydesk batch"),
        ("b.yaml", " \n", "is empty"),
        ("b.json", '{\n"topic": "Bees",\n}', r"line \d: not valid JSON"),
        ("b.json", '{"topic": "Bees", "topic": "Wasps"}', "topic is given twice"),
        ("b.json", "[" * 100_000, "nested too deeply"),
        ("b.toml", "topic = Bees", "not valid TOML.*line 1"),
        ("b.md", "---\ntopic: Bees\n", "never closed"),
        ("b.pdf", "%PDF", "--source"),
        ("b.csv", "topic\nBees", "copydesk batch"),
        ("b.txt", b"\x89PNG\r\n\x1a\n\0\0", "not readable text"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_brief_names_its_file_and_the_cause(saved, name, content, message):
    with pytest.raises(BadInput, match=f"{name}.*{message}"):
        read_brief(saved(name, content))


@pytest.mark.parametrize(
    ("cell", "sources"),
    [
        ("a.md; b c.pdf", ["a.md", "b c.pdf"]),
        ("a.md, b.docx,c.txt", ["a.md", "b.docx", "c.txt"]),
        ("notes;more\nlast", ["notes", "more", "last"]),
        ("Sales, costs.pdf", ["Sales, costs.pdf"]),
        (
            "https://example.org/a;b,c.html, https://example.org/d",
            ["https://example.org/a;b,c.html", "https://example.org/d"],
        ),
    ],
)
def test_several_sources_in_one_value(cell, sources):
    assert fields_from({"sources": cell})["sources"] == sources


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.dictionaries(st.sampled_from(sorted(Brief.model_fields)), JSON, max_size=3))
def test_any_values_give_a_brief_or_a_message(tmp_path_factory, fields):
    path = tmp_path_factory.getbasetemp() / "any.json"
    path.write_text(json.dumps({"topic": "Bees", **fields}))
    try:
        assert read_brief(str(path)).topic
    except BadInput as error:
        assert "any.json" in str(error)
