from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Block, Document, Section, Sentence
from langgraph_app.article.evidence import Source
from langgraph_app.article.outputs import Article, Reference, Seo
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks.seo import SLUG_LIMIT, check_seo, json_ld, slugify

SEO = Seo(made_from="", title="Why bees swarm", description="Bees swarm in spring.", slug="bees")


def article(text="Bees swarm in spring.", references=()):
    section = Section(blocks=(Block(sentences=(Sentence(text=text),)),))
    return Article(made_from="", document=Document(sections=(section,)), references=references)


def findings(brief=None, text="Bees swarm in spring.", **changes):
    rules = load_catalog().resolve(Brief(topic="Bees", **brief or {}))
    found = check_seo(SEO.model_copy(update=changes), article(text), rules)
    return [(finding.check, finding.blocking) for finding in found]


def test_good_metadata_passes():
    assert findings(title="x" * 60, description="y" * 160) == []
    assert findings(keywords=("Swarm", "spring")) == []


@pytest.mark.parametrize(
    "change", [{"title": "x" * 61}, {"description": "y" * 161}, {"title": " "}, {"slug": "../A b"}]
)
def test_a_broken_limit_blocks(change):
    assert findings(**change) == [("seo", True)]


def test_the_limit_is_the_platforms():
    assert findings({"platform": "medium"}, description="y" * 141) == [("seo", True)]


def test_house_rules_hold_in_the_metadata():
    assert findings({"vertical": "health"}, title="A miracle cure") == [("forbidden_claim", True)]


def test_keyword_findings_never_block():
    assert findings(keywords=("wasps",)) == [("seo_keyword", False)]
    assert findings(text="Bees like bees. " * 5, keywords=("bees",)) == [("seo_keyword", False)]


@pytest.mark.parametrize(
    ("text", "slug"),
    [
        ("What’s new in Café Größe 2.0?", "whats-new-in-cafe-grosse-2-0"),
        ("Łódź & Tromsø", "lodz-tromso"),
        ("Новый улей", "новый-улей"),
        ("ミツバチの分蜂", "ミツバチの分蜂"),
        ("?!", "article"),
        ("honey " * 30, "-".join(["honey"] * 13)),
    ],
)
def test_slugs(text, slug):
    assert slugify(text) == slug


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.text(max_size=200))
def test_every_slug_that_is_made_passes_its_own_check(text):
    slug = slugify(text)
    assert slugify(slug) == slug
    assert 0 < len(slug) <= SLUG_LIMIT
    assert not set(slug) & set("/\\?#%. ")


def test_json_ld_cites_each_source_once():
    source = Source(id="a", title="Swarms", name="example.org", url="https://example.org/s")
    references = tuple(Reference(number=n, source=source, passages=(n,)) for n in (1, 2))
    assert json_ld(SEO, article(references=references), datetime(2026, 5, 1, tzinfo=UTC)) == {
        "@context": "https://schema.org",
        "@type": "Article",
        "headline": "Why bees swarm",
        "description": "Bees swarm in spring.",
        "inLanguage": "en",
        "datePublished": "2026-05-01T00:00:00+00:00",
        "wordCount": 4,
        "citation": [{"@type": "CreativeWork", "name": "Swarms", "url": "https://example.org/s"}],
    }
