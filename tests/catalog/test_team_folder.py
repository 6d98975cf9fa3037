from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.brief import Brief
from langgraph_app.catalog.files import parse_yaml
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.core.errors import BadInput, BadSettings

STYLE = """\
voice: We’re plain, even about €5 © fees.
reading_grade: 7
banned_terms:
  - café society
  - synergy
"""


@pytest.fixture
def rules(tmp_path):
    def resolve(files, **fields):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_catalog(tmp_path).resolve(Brief(topic="Bees", **fields))

    return resolve


def test_the_default_style_reaches_every_template_and_style(rules):
    found = rules({"styles/default.yaml": "banned_terms: [synergy]"}, template="how-to")
    assert found.style == "instructional"
    assert {"synergy", "obviously"} <= set(found.banned_terms)
    assert "delve into" in found.stock_phrases


def test_the_default_style_can_adopt_another(rules):
    files = {"styles/orla.yaml": STYLE, "styles/default.yaml": "extends: orla"}
    found = rules(files)
    assert (found.reading_grade, found.banned_terms) == (7, ("café society", "synergy"))
    assert "delve into" in found.stock_phrases


def test_a_file_named_for_a_shipped_vertical_loses_none_of_its_rules(rules):
    shipped = rules({}, vertical="health")
    found = rules({"verticals/health.yaml": "disclosures: Ask us, too."}, vertical="health")
    assert found.disclosures == (*shipped.disclosures, "Ask us, too.")
    assert found.forbidden_claims == shipped.forbidden_claims


def test_an_entry_can_start_from_nothing(rules):
    files = {"verticals/health.yaml": "extends: nothing\ndisclosures: [Ours.]"}
    found = rules(files, vertical="health")
    assert (found.disclosures, found.forbidden_claims) == (("Ours.",), ())


def test_a_template_inherits_what_it_does_not_set(rules):
    found = rules(
        {"templates/Short Post.yml": "extends: Blog post\nwords: 300"}, template="short-post"
    )
    assert (found.words, found.schema_type, len(found.outline)) == (300, "BlogPosting", 3)


def test_a_style_can_lift_and_reverse_what_it_inherits(rules):
    text = """\
extends: plain-language
allowed_terms: [Game-changer]
preferred_terms: [{use: prior to, instead_of: before}]
"""
    found = rules({"styles/ours.yaml": text}, style="ours")
    assert "game-changer" not in found.stock_phrases
    avoided = {term for preference in found.preferred_terms for term in preference.instead_of}
    assert {"before", "utilize"} <= avoided
    assert "prior to" not in avoided


def test_a_catalog_is_cached_until_a_file_changes(rules, tmp_path):
    assert rules({"styles/default.yaml": "reading_grade: 5"}).reading_grade == 5
    assert load_catalog(tmp_path) is load_catalog(tmp_path)
    assert rules({"styles/default.yaml": "reading_grade: 12"}).reading_grade == 12


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("styles/orla.yaml", STYLE.encode("utf-8-sig")),
        ("styles/orla.yaml", STYLE.encode("utf-16")),
        ("styles/orla.yaml", STYLE.encode("cp1252")),
        ("styles/orla.yaml", STYLE.replace("\n", "\r\n")),
        ("styles/orla.yaml", f"---\n{STYLE}  -\nstock_phrases:\n---\n"),
        ("styles/orla.yaml", STYLE.replace("banned_terms", "Banned Terms")),
        ("styles/orla.yaml", STYLE.replace("\n  - café society\n  -", " café society,")),
        ("Style/Orla.YML", STYLE),
        ("styles/orla.yaml.txt", STYLE),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_rules(rules, name, content):
    found = rules({name: content, "styles/._orla.yaml": b"\0\5\26\7"}, style="orla")
    assert found.voice == "We’re plain, even about €5 © fees."
    assert (found.reading_grade, found.banned_terms) == (7, ("café society", "synergy"))


def test_terms_that_yaml_would_turn_into_other_things_stay_as_written(rules):
    found = rules({"styles/default.yaml": "banned_terms: [no, on, 1.10, 2024-01-02, 010]"})
    assert found.banned_terms == ("no", "on", "1.10", "2024-01-02", "010")


@pytest.mark.parametrize(
    ("name", "text", "line", "message"),
    [
        ("styles/a.yaml", "voice: Plain\nbaned_terms: [x]", 2, "Did you mean banned_terms"),
        ("styles/a.yaml", "voice: Plain\n\nreading_grade: easy", 3, "reading_grade: .* number"),
        ("styles/a.yaml", "voice: A\nbanned_terms: [x]\nvoice: B", 3, "voice is given twice"),
        ("styles/a.yaml", "banned_terms:\n\t- x", 2, "spaces, not tabs"),
        ("styles/a.yaml", "voice: Be plain: always", 1, "colon in quotation marks"),
        ("styles/a.yaml", "voice: 'Plain\nreading_grade: 7\n", 1, "not valid YAML"),
        ("styles/a.yaml", "voice: A\nextends: fromal", 2, "Did you mean formal"),
        ("styles/a.yaml", "extends: a", 1, "extending itself"),
        ("styles/a.yaml", "- synergy", 1, "key: value"),
        ("styles/a.yaml", "voice: " + "[" * 25 + "]" * 25, 1, "nested more than"),
        ("styles/a.yaml", "voice: " + "[" * 50_000, 1, "nest"),
        ("styles/a.yaml", "voice: A\n---\nvoice: B", 3, "second document"),
        ("templates/a.yaml", "words: 300", 1, "purpose is missing"),
        ("templates/a.yaml", "extends: how-to\nstyle: nwes", 2, "no style named nwes"),
        ("templates/a.yaml", "outline:\n- purpose: A\n- purpose: B\n  role: end", 4, "role: "),
        ("templates/a.yaml", "outline:\n- purpose: A\n- {purpose: B, role: opening}", 1, "first"),
        ("verticals/a.yaml", "disclosures:\n  - Note: paid", 2, "holds a colon"),
        ("verticals/a.yaml", "forbidden_claims:\n- reason: R\n  pattern: '(a'", 3, "regular exp"),
        ("verticals/a.yaml", "forbidden_claims:\n- reason: R\n  pattern: 'a|'", 3, "empty text"),
        ("verticals/a.yaml", 'forbidden_claims:\n- reason: R\n  pattern: "\\w"', 3, "backslash"),
        ("verticals/a.yaml", 'forbidden_claims:\n- reason: R\n  pattern: "\\bx"', 3, "backslash"),
        ("verticals/a.yaml", "forbidden_claims:\n- reason: R", 2, "either a phrase or a pattern"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_reported_with_its_file_and_line(rules, name, text, line, message):
    with pytest.raises(BadSettings, match=rf"a\.yaml, line {line}: .*{message}"):
        rules({name: text})


@pytest.mark.parametrize("name", ["house.yaml", "stlyes/house.yaml", "styles/old/house.yaml"])
def test_a_file_in_the_wrong_place_is_not_silently_ignored(rules, name):
    with pytest.raises(BadSettings, match="not where the catalog looks"):
        rules({name: STYLE})


def test_a_missing_folder_is_an_error(tmp_path):
    with pytest.raises(BadSettings, match="does not exist"):
        load_catalog(tmp_path / "gone")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab:-[]{},&*!|>'\"#%? \n\t\x00é", max_size=30))
def test_any_text_parses_or_is_refused_with_a_line(text):
    try:
        located = parse_yaml(text, Path("a.yaml"))
    except BadInput as error:
        assert str(error).startswith("a.yaml, line ")
    else:
        assert isinstance(located.data, dict | list | str | None)
