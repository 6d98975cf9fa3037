"""Every line's standing, and the order in which things settle it."""

import math
from dataclasses import replace

import pytest

from langgraph_app.article.brief import Brief
from langgraph_app.article.document import Block, Document, Image, Section, Sentence
from langgraph_app.article.evidence import Passage, Source
from langgraph_app.article.findings import Claim, Judgement, Vouch, count_standings
from langgraph_app.article.outputs import Seo
from langgraph_app.catalog.loader import load_catalog
from langgraph_app.checks.claims import Entailment
from langgraph_app.checks.context import CheckContext, Subject
from langgraph_app.checks.gate import checks_named, run_checks
from langgraph_app.checks.support import certain_objections, check_seo_support, check_support

FACT = "The vans saved $32,400 in fuel."
REWORDED = "Fuel bills came down by $32,400 with the vans."
WRONG = "The vans saved $45,000 in fuel."
GERMAN = (
    "Die Fahrer waren mit den neuen Wagen sehr zufrieden, weil sie leise sind "
    "und sich an jedem Abend im Hof aufladen lassen."
)
CONTEXT = CheckContext(
    load_catalog().resolve(Brief(topic="Vans")).model_copy(update={"uncited_cap": 1}),
    {
        1: Passage(id=1, source="s", text=f"{FACT} Fernway ran 12 of them."),
        2: Passage(id=2, source="s", text="Depot: Ashby; Trips: 910", query="select 1"),
        3: Passage(id=3, source="s", text="Drivers liked the quiet."),
        4: Passage(id=4, source="s", text=GERMAN),
    },
    {"s": Source(id="s", title="Van pilot", name="pilot.md", published="2024")},
    ["The depot opens at 7."],
)


class Agreeing:
    """A local model that finds everything entailed."""

    name = "agreeing"

    def __init__(self):
        self.pairs = []

    def read(self, pairs):
        self.pairs += pairs
        return [Entailment(math.log(0.998), math.log(0.001), math.log(0.001))] * len(pairs)


def document(*sentences, title="", heading="", blocks=()):
    blocks = [Block(sentences=sentences), *blocks]
    return Document(title=title, sections=[Section(heading=heading, blocks=blocks)])


def cites(text, *passages, **fields):
    return Sentence(text=text, passages=passages, **fields)


def outcome(sentence, **changes):
    result = check_support(document(sentence, cites(FACT, 1)), replace(CONTEXT, **changes))
    return result.claims[0].standing, result.claims[0].settled_by, bool(result.blocking)


def judged(text, *passages, **fields):
    return [Judgement(text=text, passages=passages, **{"supported": True, **fields})]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (cites(FACT, 1), ("supported", "evidence", False)),
        (cites(f"Keep this in mind: {FACT}", 1), ("supported", "evidence", False)),
        (cites(f"The report says: “{FACT}”", 1), ("supported", "evidence", False)),
        (cites(f"Do not take this as true: {FACT}", 1), ("doubtful", "code", True)),
        (cites("Depot: Ashby; Trips: 910", 2), ("computed", "evidence", False)),
        (cites(REWORDED, 1), ("doubtful", "code", True)),
        (cites(WRONG, 1), ("blocked", "code", True)),
        (cites(WRONG), ("blocked", "code", True)),
        (cites("Fernway went bankrupt."), ("doubtful", "code", True)),
        (cites("If a van costs $30,000, leasing is cheaper."), ("doubtful", "code", True)),
        (cites("Set aside 30 minutes each week."), ("no_claim", "code", False)),
        (cites("Email us or read our other posts."), ("no_claim", "code", False)),
        (cites("Why does the cold matter?"), ("no_claim", "code", False)),
        (cites("Why did Fernway go bankrupt?"), ("doubtful", "code", True)),
        (cites("The drivers were happy with the vans.", 4), ("unchecked", "code", False)),
    ],
    ids=lambda value: getattr(value, "text", ""),
)
def test_with_no_model_only_the_evidence_s_own_words_are_supported(sentence, expected):
    assert outcome(sentence) == expected


def test_no_model_overturns_a_mismatch_but_a_reviewer_may_answer_for_it():
    models = {"judgements": judged(WRONG, 1, quotes=[FACT]), "meaning": Agreeing()}
    assert outcome(cites(WRONG, 1), **models) == ("blocked", "code", True)
    vouches = [Vouch(text=WRONG, reviewer="Rae")]
    assert outcome(cites(WRONG, 1), vouches=vouches) == ("vouched", "reviewer", False)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"quotes": ["vans SAVED $32,400"]}, ("supported", "model", False)),
        ({"quotes": ["saved $32,400", "Van pilot"]}, ("supported", "model", False)),
        ({"quotes": ["saved $32,400", "bills came down"]}, ("doubtful", "code", True)),
        ({"quotes": ["Drivers liked the quiet"]}, ("doubtful", "code", True)),
        ({"quotes": ["The"]}, ("doubtful", "code", True)),
        ({}, ("doubtful", "code", True)),
        ({"factual": False}, ("no_claim", "model", False)),
        ({"supported": False, "reason": "No."}, ("blocked", "model", True)),
    ],
)
def test_a_judgement_supports_only_with_words_that_the_cited_evidence_has(fields, expected):
    assert outcome(cites(REWORDED, 1), judgements=judged(REWORDED, 1, **fields)) == expected


def test_a_judged_heading_may_rest_on_any_passage_and_quotes_it_exactly():
    title = "Drivers loved the vans"
    context = replace(CONTEXT, judgements=judged(title, quotes=["drivers liked the QUIET"]))
    claim = check_support(document(cites(FACT, 1), title=title), context).claims[-1]
    assert (claim.standing, claim.quote, claim.passage) == (
        "supported",
        "Drivers liked the quiet",
        3,
    )


def test_the_local_model_reads_only_what_nothing_else_settled():
    model = Agreeing()
    sentences = [cites(FACT, 1), cites(WRONG, 1), cites("Ask your drivers."), cites(REWORDED, 1)]
    result = check_support(document(*sentences, heading="Costs"), replace(CONTEXT, meaning=model))
    assert {hypothesis for _, hypothesis in model.pairs} == {REWORDED}
    assert count_standings(result.claims) == [
        "2 supported (1 by the evidence's own words, 1 by the local model)",
        "2 with no factual claim (by code)",
        "1 blocked (by code)",
    ]


def test_the_local_model_cannot_settle_a_name_that_no_source_has():
    sentence = cites("The vans saved $32,400 in fuel for Quandra.", 1)
    assert outcome(sentence, meaning=Agreeing()) == ("doubtful", "local_model", True)


def test_a_heading_may_repeat_a_figure_that_the_body_worked_out():
    each = cites("Each van saved $2,700.", 1, workings=["32400 / 12"])
    made = document(each, title="Each van saved $2,700", heading="Each van saved $2,950")
    claims = check_support(made, replace(CONTEXT, meaning=Agreeing())).claims
    assert [claim.standing for claim in claims] == ["computed", "computed", "blocked"]


def test_alt_text_subheadings_and_search_lines_have_standings():
    def figure(**fields):
        return Block(kind="figure", image=Image(filename="a.png", alt="A van burns", **fields))

    blocks = [
        Block(kind="subheading", sentences=[cites("Drivers Hate the Vans")]),
        figure(png_base64="AA", drawn_from=[2]),
        figure(png_base64="AA"),
    ]
    made = document(cites(FACT, 1), blocks=blocks)
    seo = Seo(title="The van pilot", description=WRONG, slug="vans", made_from="")
    claims = check_support(made, CONTEXT).claims + check_seo_support(seo, made, CONTEXT).claims
    assert [(claim.part, claim.standing) for claim in claims[1:]] == [
        ("body", "doubtful"),
        ("alt", "computed"),
        ("alt", "no_claim"),
        ("seo", "no_claim"),
        ("seo", "blocked"),
    ]


def test_with_no_sources_or_in_another_language_nothing_is_supported_and_mismatches_block():
    def standings(context, *sentences):
        result = check_support(document(*sentences), replace(context, meaning=Agreeing()))
        return [claim.standing for claim in result.claims], len(result.blocking)

    alone = replace(CONTEXT, passages={})
    said = [cites("The depot opens at 7."), cites(WRONG)]
    assert standings(alone, *said) == (["unchecked", "blocked"], 1)
    german = replace(CONTEXT, rules=CONTEXT.rules.model_copy(update={"language": "de"}))
    said = [cites("Sie sparten 32.400 Dollar.", 1), cites("Sie sparten 45.000 Dollar.", 1)]
    assert standings(german, *said) == (["unchecked", "blocked"], 1)


def test_the_note_of_what_went_unchecked_follows_from_what_read_each_line():
    def reported(sentence, language="en", **changes):
        rules = CONTEXT.rules.model_copy(update={"language": language})
        context = replace(CONTEXT, rules=rules, **changes)
        found = run_checks([checks_named("claims")[0]], Subject.of(document(sentence), context))
        notes = [note.reason for note in found.checks_not_run if note.check == "claim_wording"]
        assert bool(notes) != ("claim_wording" in found.checks_run)
        return found.claims[0].standing, " ".join(notes)

    happy, opens = "Die Fahrer waren zufrieden.", "The depot opens at 7."
    ruled = judged(happy, 4, quotes=["sehr zufrieden"])
    assert reported(cites(happy, 4), "de", judgements=ruled) == ("supported", "")
    for standing, note in (
        reported(cites(happy, 4), "de"),
        reported(cites(GERMAN, 4), "de"),
        reported(cites("The drivers were happy.", 4)),
    ):
        assert standing == "unchecked"
        assert note.startswith("1 of 1 lines had only their figures compared.")
    alone = reported(cites(opens), passages={}, judgements=judged(opens, quotes=[opens]))
    assert alone == ("unchecked", "There were no sources, so nothing was checked for meaning.")


def test_an_uncited_line_finds_its_figure_among_the_passages_of_a_long_text():
    filler = {n: Passage(id=n, source="s", text=f"Route {n} is flat.") for n in range(5, 200)}
    passages = {**filler, 200: Passage(id=200, source="s", text=FACT)}
    made = document(cites(REWORDED), cites(WRONG), *(cites(p.text, n) for n, p in passages.items()))
    claims = check_support(made, replace(CONTEXT, passages=passages, meaning=Agreeing())).claims
    assert [(c.standing, c.passage) for c in claims[:2]] == [("supported", 200), ("blocked", 200)]


def test_doubts_and_too_few_citations_can_be_notes():
    rules = CONTEXT.rules.model_copy(update={"uncited_cap": 0.2})
    context = replace(CONTEXT, rules=rules, doubts_block=False)
    findings = check_support(document(cites("Fernway went bankrupt.")), context).findings
    assert [(f.check, f.blocking) for f in findings] == [("claims", False), ("uncited", False)]


def test_certain_objections_leave_out_all_that_a_model_decides():
    context = replace(CONTEXT, judgements=judged(REWORDED, 1, supported=False))
    made = document(cites(REWORDED, 1), cites(WRONG, 1), cites("Fernway went bankrupt."))
    assert [finding.text for finding in certain_objections(made, context)] == [WRONG]


def test_an_old_claim_that_no_rule_objected_to_is_not_counted_as_supported():
    old = [
        Claim(text="a", verdict="supported"),
        Claim(text="b", verdict="supported", settled_by="model"),
        Claim(text="c", verdict="unsupported", settled_by="reviewer", vouched_by="Rae"),
    ]
    assert count_standings(old) == [
        "1 supported (by the editor's model)",
        "1 vouched for",
        "1 not checked for meaning",
    ]


def test_the_real_model_stops_inventions_that_cite_nothing(meaning):
    invented = ["Fernway went bankrupt.", "A driver was killed when a van caught fire."]
    made = document(cites("Fernway operated a dozen vans.", 1), *map(cites, invented))
    result = check_support(made, replace(CONTEXT, meaning=meaning))
    assert [finding.text for finding in result.blocking] == invented
