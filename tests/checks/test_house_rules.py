import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Block, Document, Place, Section, Sentence
from langgraph_app.article.rules import ForbiddenClaim, PreferredTerm
from langgraph_app.catalog.entries import ClaimRule
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks import house_rules
from langgraph_app.checks.house_rules import check_house_rules
from langgraph_app.core.errors import BadSettings


def rules(vertical="general", **changes):
    return load_catalog().resolve(Brief(topic="Bees", vertical=vertical)).model_copy(update=changes)


def document(*texts, title="", heading=""):
    block = Block(sentences=tuple(Sentence(text=text) for text in texts))
    return Document(title=title, sections=(Section(heading=heading, blocks=(block,)),))


def checks(text, applied):
    return [finding.check for finding in check_house_rules(document(text), applied)]


def test_a_finding_names_the_sentence_heading_or_title_at_fault():
    text = document("Bees fly.", "They seek synergy.", title="Synergy", heading="More synergy")
    findings = check_house_rules(text, rules(banned_terms=("synergy",)))
    assert [(f.part, f.place, f.blocking) for f in findings] == [
        ("title", None, True),
        ("heading", Place(section=0), True),
        ("body", Place(section=0, block=0, sentence=1), True),
    ]


def test_a_table_header_is_checked():
    table = Block(kind="table", header=("Hive", "Synergy"), sentences=(Sentence(text="A | 2"),))
    text = Document(sections=(Section(blocks=(table,)),))
    (finding,) = check_house_rules(text, rules(banned_terms=("synergy",)))
    assert finding.place == Place(section=0, block=0)


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("synergy", "We found SYNERGIES.", True),
        ("leverage", "We are leveraging it.", True),
        ("circle back", "She circled back.", True),
        ("cutting edge", "A cutting-edge hive.", True),
        ("best-in-class", "It is best\u00a0in class.", True),
        ("don't worry", "Don’t worry.", True),
        ("synergy", "Real syn\u00adergy.", True),
        ("café", "The cafe\u0301 is shut.", True),
        ("C++", "Use C++ here.", True),
        ("!", "Buy now!", True),
        ("最高", "これは最高の製品です。", True),
        ("synergy", 'We call it "synergy".', True),
        ("Orla", "Try Orla™ today.", True),
        ("C++", "Use C here.", False),
        ("art", "Start the party.", False),
        ("new", "Read the news.", False),
        ("a.b", "Try axb.", False),
        ("master", "Run `git switch master` first.", False),
        ("synergy", "“We found real synergy here,” she said.", False),
    ],
)
def test_banned_terms(term, text, found):
    assert checks(text, rules(banned_terms=(term,))) == ["banned_term"] * found


def test_a_quotation_is_spared_across_sentences_and_the_words_after_it_are_not():
    text = document("She said: “It works.", "We love the synergy.”", "That synergy sells.")
    findings = check_house_rules(text, rules(banned_terms=("synergy",)))
    assert [finding.place.sentence for finding in findings] == [2]


def test_inch_marks_open_no_quotation():
    text = 'The 13" model has more synergy than the 15" model.'
    assert checks(text, rules(banned_terms=("synergy",))) == ["banned_term"]


@pytest.mark.parametrize(
    ("use", "other", "text", "found"),
    [
        ("customer", "client", "Our clients agree.", True),
        ("GitHub", "Github", "Push to Github.", True),
        ("GitHub", "Github", "Push to GitHub.", False),
        ("internet", "Internet", "Internet access helps.", False),
        ("internet", "Internet", "Use the Internet.", True),
        ("sign in", "sign-in", "Please sign-in.", True),
        ("sign in", "sign-in", "Please sign in.", False),
        ("sign in", "sign-in", "She signed in.", False),
        ("Orla Cloud", "Orla", "Try Orla Cloud.", False),
        ("Orla Cloud", "Orla", "Try Orla today.", True),
        ("to", "in order to", "Go in order to see.", True),
    ],
)
def test_preferred_terms(use, other, text, found):
    applied = rules(preferred_terms=(PreferredTerm(use=use, instead_of=(other,)),))
    assert checks(text, applied) == ["preferred_term"] * found


def test_only_stock_phrases_past_the_limit_are_findings():
    text = document("We delve into hives.", "Bees fly.", "It’s worth noting the queen.")
    (finding,) = check_house_rules(text, rules())
    assert (finding.check, finding.place.sentence) == ("stock_phrase", 2)
    assert check_house_rules(text, rules(stock_phrase_limit=2)) == []


@pytest.mark.parametrize(
    ("vertical", "text"),
    [
        ("health", "This tea cures cancer."),
        ("health", "It has no side effects."),
        ("health", "The pill is 100% safe."),
        ("health", "Not only does it cure diabetes, it tastes good."),
        ("health", "Don't wait, it cures arthritis."),
        ("health", "It is not cheap, but it cures arthritis."),
        ("health", "It needs no prescription and cures insomnia."),
        ("health", "There is no doubt that it cures cancer."),
        ("health", "No other tea cures anxiety so fast."),
        ("health", "“It cured my cancer in a week,” said one buyer."),
        ("health", "You can stop taking your medication."),
        ("health", "A tea with no sugar cures diabetes."),
        ("health", "People who do not exercise can cure diabetes with it."),
        ("health", "It cures cancer, which is not a myth."),
        ("health", "Doctors won't tell you that garlic cures cancer."),
        ("health", "Cancer can be cured with this diet."),
        ("finance", "It's not too late to lock in guaranteed returns."),
        ("finance", "Double your money in a year."),
        ("finance", "The fund offers guaranteed returns."),
        ("finance", "We guarantee a 12% annual return."),
        ("finance", "It is a risk-free investment."),
        ("finance", "There is no risk."),
        ("finance", "You can’t lose."),
        ("finance", "Do you want guaranteed returns?"),
        ("finance", "Don't miss these guaranteed returns."),
        ("finance", "Whether you save or invest you get guaranteed returns."),
        ("legal", "You will win your case."),
        ("legal", "You don't need a lawyer."),
    ],
)
def test_a_forbidden_claim_is_found(vertical, text):
    assert checks(text, rules(vertical)) == ["forbidden_claim"]


@pytest.mark.parametrize(
    ("vertical", "text"),
    [
        ("health", "This tea does not cure cancer."),
        ("health", "There is no cure for diabetes."),
        ("health", "There is no evidence that garlic cures cancer."),
        ("health", "No supplement, however costly, cures cancer."),
        ("health", "It is not meant to diagnose, treat, cure, or prevent any disease."),
        ("health", "It is not meant to diagnose, treat or cure any disease."),
        ("health", "It cannot prevent, treat, or cure any disease."),
        ("health", "No drug is completely safe."),
        ("health", "The idea that it cures cancer is a myth."),
        ("health", "Myth: garlic cures cancer."),
        ("health", "Does garlic cure cancer?"),
        ("health", "Never stop taking your medication."),
        ("health", "Researchers are looking for a cure for cancer."),
        ("health", "Cured meats raise cancer risk."),
        ("health", "Claims that it cures autism have been debunked."),
        ("health", "Scientists have yet to find a cure for dementia."),
        ("health", "Treatment eases symptoms rather than curing the disease."),
        ("health", "The agency warned firms for claiming that their products cure cancer."),
        ("health", "Most people have no side effects."),
        ("finance", "Stocks are far from risk-free."),
        ("finance", "If someone offers guaranteed returns, walk away."),
        ("finance", "Promises of guaranteed returns are a classic sign of fraud."),
        ("finance", "Returns are not guaranteed."),
        ("finance", "Past performance doesn’t guarantee future returns."),
        ("finance", "No investment is risk-free."),
        ("finance", "There is no such thing as a risk-free investment."),
        ("finance", "Beware of anyone who promises guaranteed returns."),
        ("finance", "Guaranteed returns do not exist."),
        ("finance", "The risk-free rate rose."),
        ("finance", "Contrary to the claim that it is risk-free, it can fall."),
        ("legal", "We cannot guarantee a result."),
        ("legal", "Nobody can promise that you will win."),
    ],
)
def test_a_sentence_that_denies_or_only_mentions_the_claim_passes(vertical, text):
    assert checks(text, rules(vertical)) == []


def test_a_negation_inside_a_teams_wide_pattern_is_a_denial():
    claim = ForbiddenClaim(pattern="delivery.*guaranteed", reason="Do not promise delivery.")
    applied = rules(forbidden_claims=(claim,))
    assert checks("Delivery is guaranteed.", applied) == ["forbidden_claim"]
    assert checks("Delivery is not guaranteed.", applied) == []


def test_a_phrase_is_matched_as_text():
    pattern = ClaimRule(phrase="#1 (by far)", reason="No ranks.").expression
    applied = rules(forbidden_claims=(ForbiddenClaim(pattern=pattern, reason="No ranks."),))
    assert checks("We are #1 (by far).", applied) == ["forbidden_claim"]
    assert checks("We are #1 by far.", applied) == []


def test_a_pattern_that_would_hang_is_stopped_and_named(monkeypatch):
    monkeypatch.setattr(house_rules, "PATTERN_SECONDS", 0.05)
    claim = ForbiddenClaim(pattern=r"(a|aa)+\1$", reason="Slow.")
    with pytest.raises(BadSettings, match="takes too long"):
        checks("a" * 200 + "!", rules(forbidden_claims=(claim,)))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters(categories=["L", "N"]), min_size=1, max_size=8), st.text(max_size=30))
def test_a_banned_word_is_found_whatever_follows_it(term, rest):
    text = document(f"See {term} now.", rest.replace("`", ""))
    places = [f.place for f in check_house_rules(text, rules(banned_terms=(term,)))]
    assert Place(section=0, block=0, sentence=0) in places
