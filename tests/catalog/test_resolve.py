import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.brief import Brief
from langgraph_app.catalog.entries import Vertical
from langgraph_app.catalog.files import parse_yaml
from langgraph_app.catalog.loader import SHIPPED, load_catalog
from langgraph_app.core.errors import BadInput


def resolve(**fields):
    return load_catalog().resolve(Brief(topic="Why bees swarm", **fields))


def test_the_default_is_a_blog_post_with_seo_that_only_may_use_research():
    rules = resolve()
    assert (rules.template, rules.seo_stance, rules.research) == ("blog-post", "full", "possible")
    assert [slot.role for slot in rules.outline] == ["opening", "body", "ending"]
    assert rules.outline[0].heading == ""


@pytest.mark.parametrize("spelt", ["white_paper", "White Paper", "WHITE-PAPER", "whitepaper"])
def test_a_name_may_be_spelt_as_people_spell_it(spelt):
    assert resolve(template=spelt).template == "white-paper"


@pytest.mark.parametrize(
    ("field", "typo", "meant"),
    [
        ("template", "blogpots", "blog-post"),
        ("style", "fromal", "formal"),
        ("vertical", "helth", "health"),
        ("platform", "linkdin", "linkedin"),
    ],
)
def test_an_unknown_name_is_refused_with_the_nearest(field, typo, meant):
    with pytest.raises(BadInput, match=f"no {field} named {typo}. Did you mean {meant}"):
        resolve(**{field: typo})


@pytest.mark.parametrize(
    ("words", "band"), [(400, (360, 440)), (200, (180, 220)), (100, (80, 120)), (20, (12, 28))]
)
def test_length_may_be_a_tenth_off_and_more_only_when_very_short(words, band):
    rules = resolve(words=words)
    assert (rules.min_words, rules.max_words) == band


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(200, 20_000))
def test_from_200_words_the_allowance_never_passes_a_tenth(words):
    rules = resolve(words=words)
    assert 0.9 * words <= rules.min_words < words < rules.max_words <= 1.1 * words


def test_a_social_post_is_bare_and_takes_its_length_from_the_platform():
    rules = resolve(template="social-post", platform="X")
    assert (rules.titled, rules.seo_stance, rules.max_characters) == (False, "none", 280)
    assert rules.words == 28
    assert [slot.heading for slot in rules.outline] == [""]


def test_a_platform_narrows_the_template():
    rules = resolve(template="white-paper", platform="linkedin", words=400)
    assert (rules.blocks, rules.contents) == (("paragraph", "list"), False)
    assert {slot.heading for slot in rules.outline} == {""}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"platform": "x"}, "800 words cannot fit .* 280 characters. Use --words 46 or fewer"),
        ({"platform": "x", "template": "social-post", "words": 100}, "100 words cannot fit"),
        ({"platform": "email", "words": 3000}, "allows 2000 words"),
        (
            {"platform": "x", "template": "social-post", "disclosures": ["Paid. " * 40]},
            "Shorten the disclosures",
        ),
        ({"template": "white-paper", "tier": "quick"}, "Use --tier standard or premium"),
        ({"template": "press-release"}, 'organization .* Add --input organization="..."'),
        (
            {"template": "case-study", "inputs": {"customer": "Orla", "results": " "}},
            "needs results",
        ),
    ],
)
def test_a_brief_that_cannot_be_written_says_what_to_change(fields, message):
    with pytest.raises(BadInput, match=message):
        resolve(**fields)


@pytest.mark.parametrize(
    "fields",
    [{"inputs": {"Organization": "Orla"}}, {"sources": ["news.md"]}, {"details": "Orla opens."}],
)
def test_required_facts_may_come_from_inputs_sources_or_details(fields):
    assert resolve(template="press-release", **fields).template == "press-release"


def test_an_existing_draft_needs_no_inputs():
    brief = Brief(topic="A draft", template="press-release")
    assert "world-class" in load_catalog().rules_for(brief).banned_terms


def test_disclosures_are_gathered_once_each():
    medical = resolve(vertical="health").disclosures[0]
    rules = resolve(vertical="health", disclosures=["Paid for by Orla.", medical])
    assert rules.disclosures == (medical, "Paid for by Orla.")


def test_fixed_english_headings_are_not_forced_on_another_language():
    assert resolve(template="white-paper").outline[0].heading == "Summary"
    assert resolve(template="white-paper", language="de").outline[0].heading is None


def test_the_listing_names_every_format():
    assert [template.name for template in load_catalog().describe().templates] == [
        "blog-post",
        "case-study",
        "explainer",
        "how-to",
        "newsletter",
        "press-release",
        "social-post",
        "technical-tutorial",
        "white-paper",
    ]


@pytest.mark.parametrize("path", sorted((SHIPPED / "verticals").iterdir()), ids=lambda p: p.stem)
def test_shipped_patterns_pass_the_checks_that_loading_spares_them(path):
    data = parse_yaml(path.read_text("utf-8"), path).data
    claims = Vertical.model_validate(data).forbidden_claims
    assert len(claims) == len(data.get("forbidden_claims", []))
