"""What code settles with no model: it blocks the certain, and nothing that may be true."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgraph_app.checks.claims import Evidence, compare
from langgraph_app.checks.claims.arithmetic import work_out

CALL = (
    "[00:01:20] Jo Adler (Tidewell): And before?\n"
    "[00:01:22] Mina Rao (Oak Clinic): We were, um, we were losing, you know, eighteen percent of "
    "bookings. We tried a fifty dollar fee. Setup took half an hour."
)
HIVES = (
    "Town: Ashby; Year: 2022; Hives: 410\nTown: Brenn; Year: 2022; Hives: 655\n"
    "Town: Ashby; Year: 2023; Hives: 472"
)
PORT = "The port took $2.4 billion in dues in 2023, up from $2.1 billion in 2022."

# The evidence, a claim that it gives, and one that it certainly does not.
PAIRS = [
    ("Firm: Oak; Profit: -$40,000", "Oak had a loss of $40,000.", "Oak made a profit of $40,000."),
    ("Firm: Oak; Profit: ($40,000)", "Oak lost $40,000.", "Oak made a profit of $40,000."),
    (
        "Net income was $(1.2) million.",
        "The net loss was $1.2 million.",
        "Net income was $1.2 million.",
    ),
    ("The fee ($40) is due in June.", "The fee is $40.", "The fee is $45."),
    ("The store is kept at −18 °C.", "It is kept at minus 18 °C.", "The store is kept at 18 °C."),
    ("Region: West; Change: -3.5%", "The West was down 3.5%.", "The West grew 3.5%."),
    ("Charging takes 2 1/2 hours.", "Charging takes 2.5 hours.", "Charging takes 2 hours."),
    ("Charging takes 2 hours.", "Charging takes two hours.", "Charging takes 9½ hours."),
    ("Some ¾ of members voted.", "Some 75% of members voted.", "Some 40% of members voted."),
    ("The sample held 3 × 10^6 cells.", "It held 3 million cells.", "It held 3 billion cells."),
    ("The sample held 4.5e3 cells.", "It held 4,500 cells.", "It held 45,000 cells."),
    ("The dose was 5 × 10⁻³ grams.", "The dose was 5 mg.", "The dose was 5 grams."),
    ("Year: 2023; Sales ($ millions): 5.6", "Sales were $5.6 million.", "Sales were $5.6 billion."),
    ("Year: 2023; Sales (in thousands): $4,200", "Sales were $4.2 million.", "Sales were $4,200."),
    (
        "Results, in thousands\nYear: 2023; Sales: $4,200",
        "Sales were $4.2 million.",
        "Sales were $42 million.",
    ),
    ("Year: 2023; Sales (EUR): 4,200", "Sales were €4,200.", "Sales were $4,200."),
    ("The repair cost CHF 1,199.50.", "It cost 1,199.50 francs.", "It cost $1,199.50."),
    ("The repair cost €1.234,56.", "It cost €1,234.56.", "It cost €1.23."),
    ("Sales rose 4,2 percent.", "Sales rose 4.2%.", "Sales rose 42%."),
    ("Year: 2023; Sum: 2739000000", "The sum was $2.74 billion.", "The sum was $2.74 million."),
    ("Year: 2023; Share: 0.732", "The share was 73%.", "The share was 37%."),
    (
        "rev ~ $410k, texts go 72h ahead",
        "Texts go 72 hours ahead, for $410,000.",
        "Texts go 48 hours ahead.",
    ),
    (
        "filled 2,340 slots Mar-Sep",
        "It filled 2,340 slots from March to September.",
        "It filled 2,340 slots from April to September.",
    ),
    ("Site: Oak; Opened: Mar 2021", "Oak opened in March 2021.", "Oak opened on 1 March 2021."),
    (
        "Sales were $5 million in FY22.",
        "Fiscal 2022 sales were $5 million.",
        "Fiscal 2024 sales were $5 million.",
    ),
    (CALL, "Oak Clinic lost 18% of bookings and tried a $50 fee.", "Oak Clinic tried a $15 fee."),
    (CALL, "Setup took 30 minutes.", "Setup took 45 minutes."),
    (
        CALL,
        "“We were losing 18% of bookings,” says Rao.",
        "“We were losing most bookings,” says Rao.",
    ),
    (CALL, "“We tried a $50 fee,” Mina Rao said.", "“We tried a $50 fee,” Jo Adler said."),
    (HIVES, "Brenn had 655 hives.", "Brenn had 410 hives."),
    (HIVES, "Ashby had 472 hives in 2023.", "Ashby had 410 hives in 2023."),
    (
        "Maturity rose to 2.37, up from 2.17.",
        "Maturity rose from 2.17 to 2.37.",
        "Maturity rose from 2.17 to 2.73.",
    ),
    (
        "Its chief, Omar Haddad, opened the depot.",
        "Haddad opened the depot.",
        "Its chief, Laura Chen, opened the depot.",
    ),
    (
        "The Vale Energy Security Act set it up.",
        "The VESA set it up.",
        "The Vale Energy Services Act set it up.",
    ),
    (
        unicodedata.normalize("NFD", "José Núñez said “la señal is gone”."),
        "José Núñez said “la señal is gone”.",
        "José Núñez said “la señal is back”.",
    ),
]


def levels(claim, *evidence, language="en", workings=()):
    comparison = compare(claim, [Evidence(text) for text in evidence], language, workings)
    return {objection.level for objection in comparison.objections}


@pytest.mark.parametrize(("evidence", "true", "false"), PAIRS, ids=[pair[2] for pair in PAIRS])
def test_what_the_evidence_gives_passes_and_what_it_does_not_is_blocked(evidence, true, false):
    assert levels(true, evidence) <= {"doubt"}
    assert "mismatch" in levels(false, evidence)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Oak spent $400 on paint.", "Firm: Oak; Paint: -400"),
        ("It opened 11 offices.", "It opened two offices in January, and nine more in March."),
        ("It has 3 sites.", "Its sites are in Ashby, Brenn and Calder."),
        ("The shop opens at 2 p.m.", "The shop opens at 14:00."),
        ("Sales rose in 2022.", "Report for 2023\nSales rose last year."),
        ("The fee is $40.", "The fee is C$40."),
        ("Water boils at 212°F.", "Water boils at 100°C."),
        ("The fee comes to $540 a year.", "The fee is $45 a month."),
        (
            "State: Utah; 2022 payments (rank): $2.74 billion (1); Total (rank): $13 billion (2)",
            "overall rank: 2; state: Utah; total dollars: 13,267,820,161; onshore rank: 2\n"
            "fy2022 rank: 1; state: Utah; fy2022 dollars: 2,738,659,934",
        ),
        ("Atlantic; Revenue: 4,639.3", "Location: Atlantic; Revenue: $4,639,312,372"),
        ("Region: Atlantic; Mio. USD: 4,639.3", "Location: Atlantic; Revenue: $4,639,312,372"),
        ("The plant is in Cologne.", "The plant is in Köln."),
        ("Microsoft bought the plant.", "MSFT bought the plant."),
        ("The Cowboy Town had 410 hives, far fewer than Brenn.", HIVES),
        ("Ferry traffic fell 12 percent.", "Freight rose 12 percent, and ferry traffic fell 3."),
        ("“We were losing bookings,” says Rao.", CALL),
        (
            "Sales were 2.4 billion euros.",
            "Der Umsatz des Unternehmens lag im vergangenen Jahr bei 2,4 Milliarden Euro.",
        ),
    ],
)
def test_what_code_is_not_sure_of_is_left_to_a_judge(claim, evidence):
    assert "mismatch" not in levels(claim, evidence)


@pytest.mark.parametrize(
    ("claim", "evidence", "workings"),
    [
        ("The scheme ran for twenty years.", "The scheme ran from 2003 to 2023.", ()),
        ("It filled 2,340 slots in seven months.", "It filled 2,340 slots, Mar-Sep.", ()),
        ("Dues rose by $300 million.", PORT, ()),
        ("It won back about one dollar in every eight.", "It lost $463, won $59.", ["59 / 463"]),
        ("One chair in five was empty.", "Of 200 chairs, 40 were empty.", ["40 / 200"]),
        (
            "Revenue, $ millions: Atlantic; FY 2022: 4,639.3; FY 2023: 7.3; Change: -4,632.0",
            "Location: Atlantic; FY 22 Revenue: $4,639,312,372; FY 23 Revenue: $7,314,942",
            ["(7314942 - 4639312372) / 1000000"],
        ),
        (
            "It pays back in 7.6 years.",
            "It costs $349. Bills fall from $118 to $72.",
            ["349 / (118 - 72)"],
        ),
        ("The two years came to $4.5 billion.", PORT, ["2.4 + 2.1"]),
        ("The later year had 53% of that.", PORT, ["2400 / 4500", "2400 + 2100"]),
        ("That is $200 million a month.", PORT, ["2400000000 / 12 / 1000000"]),
    ],
)
def test_a_figure_that_arithmetic_yields_is_computed(claim, evidence, workings):
    comparison = compare(claim, [Evidence(evidence)], workings=workings)
    assert (comparison.computed, comparison.objections) == (True, ())


@pytest.mark.parametrize(
    ("claim", "working", "reason"),
    [
        ("The two years came to $4.9 billion.", "2.4 + 2.1", "The workings give 4.5"),
        ("The two years came to $4.5 trillion.", "2.4 + 2.1", "The workings give 4.5"),
        ("The two years came to $4.9 billion.", "2.4 + 2.5", "uses 2.5"),
        ("The two years came to $9.4 billion.", "2.4 + 7", "uses 7"),
        ("It has 1,200 staff.", "12 * 100", "uses no figure"),
        ("It has 1,200 staff.", "2.4 / (2.1 - 2.1)", "cannot be worked out"),
        ("It has 1,200 staff.", "2.4 ** 2.1", "may hold only"),
        ("It has 1,200 staff.", "len('abc')", "may hold only"),
    ],
)
def test_a_working_must_rest_on_the_evidence_and_give_the_figure(claim, working, reason):
    (objection,) = compare(claim, [Evidence(PORT)], workings=[working]).mismatches
    assert reason in objection.reason


@given(st.lists(st.text("0123456789.+-*/() ", max_size=30), max_size=3))
def test_any_working_gives_a_result_or_a_fault(workings):
    results, faults = work_out(list(set(workings)), [2.0, 0.0, 45.0])
    assert len(results) + len(faults) == len(set(workings))


@pytest.mark.parametrize(
    ("claim", "language", "blocked"),
    [
        ("Der Hafen nahm 2023 rund 2,4 Milliarden Dollar ein.", "de", False),
        ("Der Hafen nahm 2023 rund 2,4 Billionen Dollar ein.", "de", True),
        ("Der Hafen nahm 2023 rund 2,4 Mio. Dollar ein.", "de", True),
        ("Der Hafen nahm 2.400.000.000 Dollar ein.", "de", False),
        ("Der Hafen nahm 2023 rund 2,7 Milliarden Dollar ein.", "de", True),
        ("Die Einnahmen stiegen um 14 %.", "de", False),
        ("El puerto cobró 2.400 millones de dólares.", "es", False),
        ("El puerto cobró 2,4 billones de dólares.", "es", True),
        ("O porto cobrou 2,4 bilhões de dólares.", "pt-BR", False),
        ("Le port a perçu 2,1 milliards en 2020.", "fr-CA", True),
        ("2023年の港の収入は24億ドルでした。", "ja", False),
    ],
)
def test_in_another_language_figures_are_compared_with_their_scale(claim, language, blocked):
    assert ("mismatch" in levels(claim, PORT, language=language)) == blocked


def test_a_card_and_a_speaker_are_evidence():
    passage = Evidence("We lost money.", card="file: oak_report_2021.pdf", speaker="Mina Rao")
    other = Evidence("Tell me more.", speaker="Jo Adler")
    assert not compare("In 2021 Rao said “we lost money”.", [passage, other]).objections
    assert compare("Jo Adler said “we lost money”.", [passage, other]).mismatches


@pytest.mark.parametrize(
    ("claim", "verbatim"),
    [
        ("the PIER is shut", True),
        ("Oak committed fraud.", False),
        ("The pier is open.", False),
        ("The balance is $40.", False),
    ],
)
def test_only_a_whole_sentence_is_the_evidence_s_own_words(claim, verbatim):
    text = (
        "Nobody says Oak committed fraud. The pier is open? The pier is shut. The balance is -$40."
    )
    assert compare(claim, [Evidence(text)]).verbatim == verbatim


@given(st.integers(1_000_000, 999_000_000))
def test_honest_rounding_passes_and_another_scale_does_not(amount):
    evidence, millions = f"The port took ${amount:,} in dues.", f"{amount / 1e6:.1f}"
    assert levels(f"The port took ${millions} million.", evidence) == set()
    assert levels(f"The port took ${millions} billion.", evidence) == {"mismatch"}


@given(
    st.lists(st.integers(11, 1400), min_size=3, max_size=3, unique=True), st.permutations(range(3))
)
def test_a_figure_holds_only_for_its_own_row(counts, order):
    towns = ("Ashby", "Brenn", "Calder")
    rows = "\n".join(f"Town: {t}; Hives: {n * 7 + 1:,}" for t, n in zip(towns, counts, strict=True))
    found = levels(f"{towns[0]} keeps exactly {counts[order[0]] * 7 + 1:,} hives.", rows)
    assert found == (set() if order[0] == 0 else {"mismatch"})


PIECES = (
    'Acme the fees rose fell not no from to in and , . ; : ( ) " $ % - 1 2.5 0 000 2020 FY21 May '
    "Q3 million half third twice one hundred per year km over nearly than respectively Phase II "
    "\n İ ² ٣ between except Year: up ½ 3/4 4,2 1e9 10^ ×10⁻³ 1.234,56 $( said 12:30 Milliarden"
)
pieces = st.lists(st.sampled_from(PIECES.split(" ")), max_size=25)
jumble = pieces.map(" ".join) | pieces.map("".join) | st.text()


@given(jumble, st.lists(jumble, max_size=3), st.sampled_from(["en", "de"]))
def test_any_text_is_compared_and_never_mismatches_itself(claim, evidence, language):
    assert 0 <= compare(claim, list(map(Evidence, evidence)), language).overlap <= 1
    assert "mismatch" not in levels(claim, claim, language=language)


@pytest.mark.parametrize(
    ("claim", "evidence", "workings", "sound"),
    [
        ("It cost £7,400.", "It cost seven thousand four hundred pounds.", [], True),
        ("It cost £700,400.", "It cost seven thousand four hundred pounds.", [], False),
        ("It comes to $34.30.", "The bill is $49, less 30%.", ["49 * 0.7"], True),
        ("It comes to $29.40.", "The bill is $49, less 30%.", ["49 * 0.6"], False),
    ],
)
def test_spoken_hundreds_and_a_discount_as_a_factor(claim, evidence, workings, sound):
    assert bool(compare(claim, [Evidence(evidence)], workings=workings).mismatches) != sound


_PLACES = (
    "Place: Idaho; FY22: $65,100; FY23: $127,800\nPlace: Oregon; FY22: $50,000; FY23: $100,000"
)
_COSTS = "Angaben in Mio. Euro\nJahr: 2021; Kosten: 434,9\nJahr: 2022; Kosten: 541,0"


@pytest.mark.parametrize(
    ("claim", "fair", "wrong", "evidence", "language", "workings"),
    [
        ("Room: Hall; Power saved: {}%", "11", "+11", "Room: Hall; Power saved: -11%", "en", ()),
        ("The club spent {}.", "$40", "+$40", "The club spent -$40.", "en", ()),
        ("Place: Idaho; FY22 ($ millions): {}", "0.1", "0.05", _PLACES, "en", ()),
        (
            "Together they paid ${} million.",
            "0.1",
            "0.4",
            "Ada paid $65,100 and Ben $50,000.",
            "en",
            ["65100 + 50000"],
        ),
        ("Das sind {} Millionen mehr.", "106", "109", _COSTS, "de", ["541.0 - 434.9"]),
    ],
)
def test_an_unsigned_or_coarsely_rounded_figure_is_left_to_a_judge(
    claim, fair, wrong, evidence, language, workings
):
    def levels(figure):
        found = compare(claim.format(figure), [Evidence(evidence)], language, workings)
        return {objection.level for objection in found.objections}

    assert levels(fair) == {"gap"}
    assert "mismatch" in levels(wrong)


@pytest.mark.parametrize(
    ("heading", "doubted"),
    [
        ("The Vale Energy Security Act Explained", False),
        ("The Vale Energy Services Act Explained", True),
        ("Inside The Harbour Pricing Reform Act", True),
        ("Brightwater Inc And The Grid", True),
        ("Smart Companies Act Early", False),
    ],
)
def test_a_heading_may_not_name_a_law_or_firm_that_the_evidence_lacks(heading, doubted):
    evidence = Evidence("Parliament passed the Vale Energy Security Act.")
    assert bool(compare(heading, [evidence], heading=True).objections) == doubted


def levels_of(claim, evidence):
    return {objection.level for objection in compare(claim, [Evidence(evidence)], "en").objections}


def test_a_gain_in_another_cell_does_not_make_an_unsigned_figure_positive():
    evidence = "Room: Hall; Power: -11%; Result: $113"
    assert "mismatch" not in levels_of("Room: Hall; Power saved: 11%; Result: $113 gain", evidence)
    assert "mismatch" in levels_of("Power in the hall gained 11%.", evidence)


def test_the_other_side_of_a_threshold_is_left_to_a_judge_if_the_evidence_speaks_of_it():
    claim, rule = "Above $600, a director signs.", "A manager signs requests up to $600."
    assert "mismatch" not in levels_of(claim, f"{rule} Above that, a director signs.")
    assert "mismatch" in levels_of(claim, rule)


@pytest.mark.parametrize(
    ("evidence", "true", "false"),
    [
        ("Absence fell to 41%.", "Absence was down to 41%.", "Absence fell by 41%."),
        ("Absence fell by 41%.", "Absence dropped 41%.", "Absence fell to 41%."),
        ("A van costs 19 cents a mile.", "A mile costs 19 cents.", "A van is 19 cents cheaper."),
        ("Sales rose by 9% to $4 million.", "Sales were $4 million.", "Sales rose by $4 million."),
        ("Yield rose from 5 to 10%.", "Yield rose to 10%.", "Yield rose by 10%."),
        ("The route is 12 km longer.", "The route grew by 12 km.", "The route is 12 km."),
    ],
)
def test_a_level_does_not_pass_for_a_change(evidence, true, false):
    assert "gap" not in levels(true, evidence)
    assert "gap" in levels(false, evidence)


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Rents rose by 5 to 10%.", "Rents rose 5 to 10%."),
        ("The West rose by 3.5%.", "Region: West; Change: 3.5%"),
        ("The van is $40 cheaper.", "The saving on the van is $40."),
    ],
)
def test_a_figure_that_may_be_a_change_passes_for_one(claim, evidence):
    assert "gap" not in levels(claim, evidence)


def test_a_month_of_last_year_is_left_to_a_judge_though_another_sentence_tells_what_happened():
    claim = "In March 2025 a crane dropped a container of glass on the quay."
    told = "A crane dropped a container. The glass was all over the quay. We spoke on 2026-11-04."
    assert levels(claim, f"It began in March last year. {told}") == {"gap"}
    assert "mismatch" in levels(claim, f"It began in June last year. {told}")


def test_the_months_of_a_fiscal_year_are_left_to_a_judge():
    claim = "Sales were $5 million in the year to September 2023."
    assert "mismatch" not in levels(claim, "Sales were $5 million in fiscal year 2023.")
    assert "mismatch" in levels(claim, "Sales were $5 million in the year to June 2023.")
