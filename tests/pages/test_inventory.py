import pytest

from langgraph_app.core.errors import BadInput
from langgraph_app.pages.stages.inventory import take_inventory
from langgraph_app.pages.state import PageBrief


def inventory_of(description, **fields):
    return take_inventory(PageBrief(description=description, **fields))


def items(sentence, topic):
    taken = inventory_of(f"Acme is a shop.\n{sentence}")
    return [item for n in taken.on(topic) for item in taken.facts[n].items]


@pytest.mark.parametrize(
    ("sentence", "rows"),
    [
        (
            "A loaf is £4.50 and cakes start at £35.",
            [("Loaf", "£4.50", ""), ("Cakes", "from £35", "")],
        ),
        ("- Solo: $9 a month for one user", [("Solo", "$9 a month", "For one user")]),
        (
            "Prices: baths from $45, full groom $1,080.",
            [("Baths", "from $45", ""), ("Full groom", "$1,080", "")],
        ),
        ("Cut and colour – 60 €", [("Cut and colour", "60 €", "")]),
        ("iPhone repairs cost $80-$120.", [("iPhone repairs", "$80-$120", "")]),
        ("Lessons are £30 per hour plus VAT.", [("Lessons", "£30 per hour", "Plus VAT")]),
        (
            "£25 for 30 minutes, £45 an hour.",
            [("", "£25", "For 30 minutes"), ("", "£45 an hour", "")],
        ),
        ("We raised $2 million last year.", []),
        ("Customers saved $400 on average.", []),
    ],
)
def test_prices_become_rows(sentence, rows):
    assert [(i.title, i.price, i.text) for i in items(sentence, "price")] == rows


@pytest.mark.parametrize(
    "sentence",
    [
        "We never charge more than £50.",
        "Free delivery over £30.",
        "Cuts are £20 for men and £35 for women.",
        "New members get $10 off.",
        "Tea is £2 with milk and sugar and cake is £3.",
        "The price was £40, now £25.",
        "Free delivery on orders of £30.",
        "Free plan available; Pro is $12 a month.",
        "Rooms are £90 except in August.",
    ],
)
def test_a_price_that_could_be_misread_is_shown_whole(sentence):
    assert [(i.title, i.price, i.text) for i in items(sentence, "price")] == [("", "", sentence)]


@pytest.mark.parametrize(
    ("sentence", "details"),
    [
        ("Call (520) 555-0142.", {"(520) 555-0142": "tel:5205550142"}),
        ("Tel: +44 (0)20 7946 0123", {"+44 (0)20 7946 0123": "tel:+442079460123"}),
        ("Write to a.b@shop.example.", {"a.b@shop.example": "mailto:a.b@shop.example"}),
        ("See www.shop.example/menu.", {"www.shop.example/menu": "https://www.shop.example/menu"}),
        ("See http://shop.example.", {"http://shop.example": ""}),
        ("Find us at 18 Elm St, Salem, OR 97301.", {"18 Elm St, Salem, OR 97301": ""}),
        ("Find us at 410 W 5th Ave, Suite 2, Reno.", {"410 W 5th Ave, Suite 2, Reno": ""}),
        ("Find us at 14 Kirkgate, Leeds LS1 6BY.", {"14 Kirkgate, Leeds LS1 6BY": ""}),
        ("The shop is 3 Briggate, Leeds, LS1 6HD.", {"3 Briggate, Leeds, LS1 6HD": ""}),
        ("Visit us at 7a The Shambles, York.", {"7a The Shambles, York": ""}),
        ("We are at 200 Broadway, New York, NY 10038.", {"200 Broadway, New York, NY 10038": ""}),
        ("Find us at 3 markets a week.", {}),
        ("Address: Hauptstraße 5, 10827 Berlin", {"Hauptstraße 5, 10827 Berlin": ""}),
        ("Hours: Mon-Fri 9am-5pm, closed Sundays", {"Mon-Fri 9am-5pm, closed Sundays": ""}),
        (
            "We are open 9am to 5pm, by appointment only.",
            {"Open 9am to 5pm, by appointment only": ""},
        ),
        ("Our licence number is 1234567890.", {}),
        ("Call on our experience from 1999-2024.", {}),
        ("We are open to new ideas.", {}),
    ],
)
def test_contact_details_are_taken_as_written(sentence, details):
    assert {item.text: item.href for item in items(sentence, "contact")} == details


@pytest.mark.parametrize(
    ("sentence", "quoted"),
    [
        ('"Quick work. Fair price!" — Dr. Lee', [("Dr. Lee", "Quick work. Fair price!")]),
        ("“Quick and very fair,” says Ann.", [("Ann", "Quick and very fair")]),
        ('Ann Lee said: "Quick and very fair."', [("Ann Lee", "Quick and very fair.")]),
        ('Testimonial: "Quick and very fair"', [("", "Quick and very fair")]),
        ('Our motto: "Quick and very fair"', []),
        ('We call it "the quick and fair way".', []),
    ],
)
def test_only_another_persons_words_are_a_testimonial(sentence, quoted):
    assert [(item.title, item.text) for item in items(sentence, "testimonial")] == quoted


@pytest.mark.parametrize(
    ("description", "names"),
    [
        ("Crumb & Co is a bakery in Leeds.", ("Crumb & Co",)),
        ("I run Delgado Plumbing, in Tucson.", ("Delgado Plumbing",)),
        ("a van called Suds & Paws", ("Suds & Paws",)),
        ("Make a landing page for Rosa's Tacos, a food truck.", ("Rosa's Tacos",)),
        ("# Bolt Bikes\nWe repair bicycles.", ("Bolt Bikes",)),
        ("St. Mary's Tutoring helps with maths.", ("St. Mary's Tutoring",)),
        ("Build a site for my app called InboxZen that sorts mail.", ("InboxZen",)),
        ("We are a bakery in Leeds. Cakes are our thing.", ()),
        ("Wedding flowers and bouquets in Bath.", ()),
    ],
)
def test_the_name_is_found_or_reported_missing(description, names):
    taken = inventory_of(description)
    assert taken.names == names
    assert any("No name" in gap for gap in taken.gaps) == (not names)


def test_gaps_are_those_of_the_description(cycle_shop):
    assert inventory_of(cycle_shop).gaps == ()
    assert len(inventory_of("a bakery").gaps) == 5


def test_a_wish_is_not_a_fact():
    taken = inventory_of("Acme is a shop. Don't mention that we are organic. Make it green.")
    assert [fact.text for fact in taken.facts] == ["Acme is a shop."]
    assert len(taken.wishes) == 2


def test_a_form_is_read_without_its_labels():
    taken = inventory_of(
        "Business: Oak & Ledger\nWhat we do: bookkeeping\nAudience: restaurant owners\n"
        "Services:\n- Monthly books\n- Payroll\nPrice: $350/month"
    )
    assert taken.names == ("Oak & Ledger",)
    assert [(fact.topic, fact.text, len(fact.items)) for fact in taken.facts] == [
        ("offer", "bookkeeping", 0),
        ("audience", "restaurant owners", 0),
        ("offer", "Monthly books · Payroll", 2),
        ("price", "Price: $350/month", 1),
    ]


def test_a_note_that_runs_on_is_taken_apart():
    taken = inventory_of("sunrise yoga classes on the beach, $15 per class, email hi@sun.example")
    assert [fact.topic for fact in taken.facts] == ["offer", "price", "contact"]


def test_a_request_to_invent_is_no_evidence():
    taken = inventory_of("A law firm. Please include testimonials and say we have 500 clients.")
    assert [fact.text for fact in taken.facts] == ["A law firm."]


def test_wrapped_lines_and_windows_line_ends_change_nothing():
    text = (
        "Acme is a small shop in the old town that sells maps and guides to walkers. Maps are £9."
    )
    assert inventory_of(text.replace(" and ", "\r\nand ")) == inventory_of(text)


def test_the_language_is_the_descriptions():
    german = (
        "Wir sind eine kleine Bäckerei und backen jeden Morgen frisches Brot für unsere Nachbarn."
    )
    taken = inventory_of(f"{german} Ein Brot kostet 4,50 €.\nBrezel: 1 €")
    assert taken.language == "de"
    rows = [(item.title, item.text) for fact in taken.facts for item in fact.items]
    assert rows == [("", "Ein Brot kostet 4,50 €."), ("Brezel", "")]


@pytest.mark.parametrize(
    "description", ["Call 01632 960123.", "\n".join(f"Part {n}: £{n}" for n in range(200))]
)
def test_too_little_or_too_much_is_refused(description):
    with pytest.raises(BadInput):
        inventory_of(description)
