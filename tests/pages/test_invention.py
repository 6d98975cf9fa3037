import pytest

from langgraph_app.pages.checks.invention import GivenFacts, invention_faults
from langgraph_app.pages.stages.inventory import take_inventory
from langgraph_app.pages.state import PageBrief


@pytest.fixture
def given(cycle_shop, meaning):
    brief = PageBrief(description=f"{cycle_shop}We do not deliver.")
    return GivenFacts(take_inventory(brief).facts, (), "en", meaning)


@pytest.mark.parametrize(
    "line",
    [
        "Repairs start at £9.",
        "A puncture repair is £65.",
        "A puncture repair is $12.",
        "A puncture repair is £2.",
        "Tune-ups for twenty pounds.",
        "Open from 7am.",
        "Open from 6am to 8pm.",
        "Open on Saturday too.",
        "Visit us at 14 Foundry Lane.",
        "Find us on High Street.",
        "Call 01632 960999.",
        "Write to hello@spoke.example.",
        "Book at spokes.com today.",
        "98% of riders come back.",
        "Nine out of ten riders come back.",
        "Over five hundred bikes repaired.",
        "Repairs are finished within three days.",
        "Loved by thousands of riders.",
        '"Best workshop I have ever used," says Tom.',
        "Delivery to your door",
        "Award-winning, certified mechanics.",
        "Every repair is guaranteed.",
        "Get a free estimate.",
        "We deliver to your door.",
        "Same-day repairs",
        "You do not get a written estimate.",
        "Most repairs are not finished within two days.",
        "Call [Your Phone Number].",
        "<b>Fast</b> repairs.",
    ],
)
def test_what_was_not_given_is_refused(given, line):
    assert invention_faults(line, given)


@pytest.mark.parametrize(
    "line",
    [
        "Back on your bike, without the fuss",
        "Bicycle repairs for Norwich commuters",
        "A full service costs £65.",
        "Nia Powell opened the doors in 2014.",
        "Know the cost first. We write you an estimate before any work begins.",
        "Feel free to call 01632 960123 or write to fix@spoke.example.",
        "Drop in Monday to Friday, 8am to 6pm.",
        "Ready to ride? We're here to help.",
        "Most repairs take no more than two days.",
        "Three simple steps",
        "FAQ",
        "What our customers say",
    ],
)
def test_honest_copy_passes(given, line):
    assert invention_faults(line, given) == []


def test_customers_say_nothing_unless_one_was_quoted():
    given = GivenFacts(take_inventory(PageBrief(description="Acme is a map shop.")).facts, (), "en")
    assert invention_faults("Our customers say we are the friendliest around.", given)
