import pytest

from langgraph_app.checks.needs import check_heading, need_of

NEEDS = {
    "figure": [
        "Studies show that 73% of buyers read reviews.",
        "Half of all startups fail.",
        'The rules describe the relief as "a vital lifeline for producers."',
        "Nine out of ten dentists agree.",
        "Remote work doubled after the lockdown.",
        "The shop opened in 2019.",
        "Test scores average 540 points.",
        "Use of the app reached 1,200 people.",
        "Did you know that 40% of food is wasted?",
        "Use this method to cut costs by 40%.",
        'As Ada Finch said, "measure twice."',
        "Compare your interests with care, a rise of 87.31 percent.",
        "Ask your staff, as 60% of managers do.",
        "Each van repays that difference in about four years.",
        "Join the 40% of buyers who compare prices.",
        "Look at the $4,000 grant from 2019.",
        "Region: West; Revenue: $3.02 million",
    ],
    "name": [
        "The Harbour Trust runs the ferry.",
        "Acme was founded by engineers.",
        "Oregon leads the way.",
    ],
    "none": [
        "Start with 3 simple steps.",
        "Set aside 30 minutes each week.",
        "Aim to save 20% of your income.",
        "A 15-minute walk can clear your head.",
        "There are two reasons to care.",
        "Think twice before you buy.",
        "The first step is the hardest.",
        "What would you do with $1,000?",
        "Good SEO takes time.",
        "Patience is a virtue.",
        "Step 1: Open the file.",
        "Call `sleep(300)` between tries.",
        'Ask yourself, "what does my reader need to know before anything else?"',
    ],
}


@pytest.mark.parametrize(("need", "sentence"), [(n, s) for n, ss in NEEDS.items() for s in ss])
def test_only_a_stated_fact_needs_evidence(need, sentence):
    assert need_of(sentence) == need


def test_in_another_language_only_digits_make_a_need():
    assert need_of("Der Umsatz stieg um 12 %.", "de") == "figure"
    assert need_of("Die Bienen mögen den Garten.", "de") == "none"


@pytest.mark.parametrize(
    ("heading", "verdict"),
    [
        ("Why 240 Hives Matter", "supported"),
        ("How Fees Rose 12% In March 2020", "supported"),
        ("Why Fees Rose 40%", "unsupported"),
        ("Why Did Fees Fall 12%?", "unsupported"),
        ("12 Ways To Cut Fees By 90%", "unsupported"),
        ("12 Tips For Better Hives", None),
        ("3. Build Your Team", None),
        ("What The Bees Know", None),
    ],
)
def test_a_heading_is_held_to_its_figures_alone(heading, verdict):
    check = check_heading(heading, ["Orla keeps 240 hives. Fees rose 12% in March 2020."])
    assert (check and check.verdict) == verdict


@pytest.mark.parametrize(
    ("heading", "verdict"),
    [
        ("Vale of Orla Conservation Act", "unsupported"),
        ("The Vale of Orla Energy Services Act of 2007", "unsupported"),
        ("How The Orla Wildlife Trust Fund Works", "unsupported"),
        ("What The Coastal Prosperity Act Changed", "unsupported"),
        ("Brightwater Inc Joins In", "unsupported"),
        ("What The Vale of Orla Energy Security Act Changed", None),
        ("The Energy Security Act Explained", None),
        ("How The Orla Rivers Trust Fund Works", None),
        ("The Great Balancing Act", None),
        ("Smart Farmers Act Early", None),
        ("Build Your Own Emergency Fund", None),
    ],
)
def test_a_heading_may_not_garble_or_invent_a_formal_name(heading, verdict):
    evidence = "The Vale of Orla Energy Security Act of 2006 set up the Orla Rivers Trust Fund."
    check = check_heading(heading, [evidence])
    assert (check and check.verdict) == verdict
