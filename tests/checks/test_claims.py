from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.checks.claims import check_claim, covers

HARBOUR = (
    "The port took $4,200,000 in dues in 2023, up from $3,100,000 in 2022. "
    "Freight traffic rose 12 percent, while ferry traffic fell 3 percent."
)


def cases():
    for line in Path(__file__).with_name("claim_cases.txt").read_text("utf-8").splitlines():
        if line.startswith("= "):
            passage = line[2:].replace(" // ", "\n")
        elif line and not line.startswith("#"):
            kind, claim = line.split(": ", 1)
            missed = pytest.mark.xfail(strict=True, reason="The checks cannot see this yet.")
            marks = [missed] if kind.startswith("?") else []
            yield pytest.param(kind.lstrip("?"), claim, passage, id=claim[:60], marks=marks)


@pytest.mark.parametrize(("kind", "claim", "passage"), list(cases()))
def test_a_rewording_passes_and_an_altered_fact_does_not(kind, claim, passage):
    check = check_claim(claim, [passage])
    wanted = {"faithful": "supported", "invented": "weak"}.get(kind, "unsupported")
    assert check.verdict == wanted, check.reasons
    assert check.quote in passage
    assert bool(check.reasons) == (kind != "faithful")


def test_a_mismatch_names_both_figures_and_quotes_its_passage():
    check = check_claim("The port took $4.7 million in 2023.", ["Gulls nest here.", HARBOUR])
    assert check.reasons == ("The evidence gives “$4,200,000”, not “$4.7 million”.",)
    assert check.quote == "The port took $4,200,000 in dues in 2023, up from $3,100,000 in 2022."
    assert (check.evidence_index, check.contradicted) == (1, True)


def test_passages_are_read_together():
    claim = "Freight traffic rose 12%, and the port employs 310 people."
    assert check_claim(claim, [HARBOUR]).verdict == "unsupported"
    assert check_claim(claim, [HARBOUR, "The port has 310 employees."]).verdict == "supported"


def test_each_sentence_of_a_list_item_is_checked():
    check = check_claim("Freight traffic rose 12%. Ferry traffic rose 3%.", [HARBOUR])
    assert check.verdict == "unsupported"


def test_the_quote_is_never_the_titles_above_a_passage():
    check = check_claim(
        "The van pilot report explains fuel.", ["Van pilot report > Fuel\nFuel is dear."]
    )
    assert check.quote == "Fuel is dear."


def test_a_question_in_the_evidence_asserts_nothing():
    evidence = ["Does the port charge yachts? The harbour master will decide soon."]
    assert check_claim("The port charges yachts.", evidence).verdict == "weak"


def test_a_table_gives_its_scale_in_a_header():
    table = ["Year: 2022; Sales ($ millions): 4.2\nYear: 2023; Sales ($ millions): 5.6"]
    assert check_claim("Sales were $5.6 million in 2023.", table).verdict == "supported"
    assert check_claim("Sales were $5.6 billion in 2023.", table).verdict == "unsupported"


def test_without_evidence_a_figure_is_unsupported_and_a_remark_baseless():
    assert check_claim("Sales rose 4%.", []).verdict == "unsupported"
    check = check_claim("Gulls enjoy chips.", [])
    assert (check.verdict, check.baseless, check.evidence_index) == ("weak", True, None)


def test_one_string_is_one_passage_and_not_its_letters():
    assert check_claim("Ferry traffic fell 3%.", HARBOUR).verdict == "supported"


@pytest.mark.parametrize("claim", ["word " * 2000, "1, " * 100])
def test_a_claim_past_the_limits_is_refused_and_never_passed(claim):
    check = check_claim(claim, [claim])
    assert check.verdict == "unsupported"
    assert "Split this one" in check.reasons[0]


@pytest.mark.parametrize(
    ("claim", "language", "verdict"),
    [
        ("Der Hafen nahm 2023 rund 4,2 Millionen Dollar ein.", "de", "weak"),
        ("Der Hafen nahm 2023 genau 4.200.000 Dollar ein.", "de", "weak"),
        ("Der Hafen nahm 2023 rund 4,7 Millionen Dollar ein.", "de", "unsupported"),
        ("Le port a perçu 3 100 000 dollars en 2021.", "fr-CA", "unsupported"),
        ("2023年の港の収入は420万ドルでした。", "ja", "weak"),
    ],
)
def test_in_another_language_only_figures_are_compared(claim, language, verdict):
    check = check_claim(claim, [HARBOUR], language=language)
    assert (check.verdict, check.baseless, covers(language)) == (verdict, False, False)


PIECES = (
    'Acme the fees rose fell not no from to in and , . ; : ( ) " $ % - 1 2.5 0 000 2020 FY21 May '
    "Q3 million half third twice one hundred per year km over nearly than respectively Phase II "
    "\n İ ² ٣ between except Year: up"
)
jumble = st.lists(st.sampled_from(PIECES.split(" ")), max_size=25).map(" ".join)


@given(jumble | st.text(), st.lists(jumble | st.text(), max_size=3), st.sampled_from(["en", "de"]))
def test_any_text_gets_a_verdict_with_its_reasons(claim, evidence, language):
    check = check_claim(claim, evidence, language=language)
    assert bool(check.reasons) == (check.verdict != "supported")
    assert 0 <= check.overlap <= 1


@given(st.integers(1_000_000, 999_000_000))
def test_honest_rounding_passes_and_another_scale_does_not(amount):
    evidence, millions = [f"The port took ${amount:,} in dues."], f"{amount / 1e6:.1f}"
    assert check_claim(f"The port took ${millions} million.", evidence).verdict == "supported"
    assert check_claim(f"The port took ${millions} billion.", evidence).verdict == "unsupported"


@given(
    st.lists(st.integers(11, 1400), min_size=3, max_size=3, unique=True), st.permutations(range(3))
)
def test_a_figure_holds_only_for_its_own_row(counts, order):
    towns = ("Ashby", "Brenn", "Calder")
    rows = "\n".join(f"Town: {t}; Hives: {n * 7 + 1:,}" for t, n in zip(towns, counts, strict=True))
    check = check_claim(f"{towns[0]} keeps exactly {counts[order[0]] * 7 + 1:,} hives.", [rows])
    assert check.verdict == ("supported" if order[0] == 0 else "unsupported")
