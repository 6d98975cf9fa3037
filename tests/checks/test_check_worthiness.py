import pytest

from langgraph_app.checks.claims.check_worthiness import is_a_label, makes_no_claim, need_of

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


NO_CLAIM = [
    "Consider your practical questions alongside the local options.",
    "Set aside 30 minutes each week.",
    "To put the results somewhere else, pass `--out`.",
    "Type `<b>` to begin.",
    "Read more at https://example.org/r.",
    "Is it worth the wait?",
    "Here is how it works.",
    "Let's look at the details.",
    "The answer is simple.",
]
CLAIMS = [
    "Fernway went bankrupt.",
    "A driver was killed when a van caught fire.",
    "The vans are unsafe.",
    "It failed.",
    "It did not.",
    "You can export any report.",
    "Remember that the firm went bankrupt.",
    "Avoid the vans, which caught fire last spring.",
    "Here is why the firm went bankrupt.",
    "Why did the firm go bankrupt?",
    "Check the brakes. They are faulty.",
    "Use of the vans collapsed.",
    "Plan to close the depot was dropped.",
]


@pytest.mark.parametrize("sentence", NO_CLAIM + CLAIMS)
def test_only_advice_a_question_or_a_transition_makes_no_claim(sentence):
    assert makes_no_claim(sentence) == (sentence in NO_CLAIM)


LABELS = [
    "12 Tips For Better Hives",
    "3. Build Your Team",
    "What The Bees Know",
    "Lessons Learned",
    "Getting Started",
    "Costs and Savings",
    "How the fund works",
    "Frequently Asked Questions",
    "The Energy Security Act Explained",
    "Advanced settings",
    "Is it worth it?",
]
HEADLINES = [
    "Fernway Went Bankrupt",
    "Fernway goes bankrupt",
    "Why Fees Rose 40%",
    "12 Ways To Cut Fees By 90%",
    "The pilot: how the vans caught fire",
    "Electric vans are unsafe",
    "Fernway bankrupt after fatal fire",
]


@pytest.mark.parametrize("heading", LABELS + HEADLINES)
def test_a_heading_that_only_names_its_topic_is_a_label(heading):
    assert is_a_label(heading) == (heading in LABELS)
