"""Scripts the simulated model to write natural prose from the example's invented sources."""

# ruff: noqa: E501
import re
from pathlib import Path

from langgraph_app.core.brief import Brief

SOURCES = Path(__file__).parents[2] / "examples" / "sources"
TITLE = "What a year of electric vans taught Fernway Grocers"

# For each section: its heading, its query, and paragraphs of (words of the passage, sentence).
SECTIONS = [
    ("", "why we ran the pilot fuel cost diesel vans replaced", [[
        ("replaced 12", "In 2025, Fernway Grocers swapped 12 of its 40 diesel vans for electric ones and ran them for a year."),
        ("replaced 12", "It wanted to learn whether the new vans could cut delivery costs without making orders late."),
        ("second largest", "The question was pressing, because fuel had become the delivery service's second largest cost, after wages."),
        ("", "Here is what a small fleet can borrow."),
    ]]),
    ("Cheaper by the mile", "running costs maintenance", [[
        ("19 cents", "The electric vans cost 19 cents a mile to run, against 34 cents for the diesel vans."),
        ("$32,400", "Over the year, that saved Fernway $32,400 in running costs."),
        ("at night", "Most of the saving came from buying electricity at night, when it is cheapest."),
    ], [
        ("oil changes", "Servicing was a smaller chore too, with no oil to change and brakes that last a long while."),
        ("3 days", "Each electric van spent 3 days in the workshop, while each diesel van spent 8 days there."),
        ("", "Check your own night tariff before you trust anyone else's sums."),
    ]]),
    ("Winter shortens the day", "range in winter cold weather dispatchers deliveries on time", [[
        ("biggest problem", "Cold weather was the pilot's biggest problem."),
        ("140 miles", "A fully charged van's range fell from 140 miles in summer to 95 miles in January."),
        ("Heating the cab", "Much of the lost energy went on heating the cab."),
    ], [
        ("Dispatchers", "Dispatchers gave the electric vans the shorter city routes in winter."),
        ("plugged in", "Drivers began to warm their cabs while the vans were still plugged in."),
        ("ran out of charge", "After those two changes, no van ran out of charge on a route."),
        ("96%", "The electric vans delivered 96% of orders on time, while the diesel vans delivered 95%."),
        ("", "Plan your routes for the coldest week, not the average one."),
    ]]),
    ("Call the power company first", "grid connection overnight charging depot", [[
        ("stronger connection", "Before the chargers could be used, the depot needed a stronger connection to the power grid."),
        ("five months", "The upgrade took five months and delayed the pilot's start."),
        ("depot manager", "The depot manager's advice to other fleets is to contact the power company before ordering any vans."),
    ], [
        ("after midnight", "Drivers now plug in at the end of a shift, and a timer starts the charging after midnight."),
        ("six hours", "A full charge takes about six hours, so every van is ready for the first morning route."),
        ("12 chargers", "In all, Fernway installed 12 chargers at the depot, one for each electric van."),
    ]]),
    ("What to take from it", "what happens next", [[
        ("", "Start with the routes that are short and predictable, and keep diesel for the longest ones."),
        ("", "Ask about your power supply before you ask about vans."),
        ("", "Then give the trial a full year, so that it meets a winter before you commit the rest of your fleet."),
    ]]),
]  # fmt: skip
# The tests need the claim checks to call this one weak.
LOOSE = (
    "Servicing was a smaller chore too, with no oil to change and brakes that last a long while."
)
TIGHTER = "Maintenance was cheaper too, since electric vans need no oil changes and their brakes wear slowly."
DESCRIPTION = (
    "Lessons on running costs, winter range and charging for managers of small delivery fleets."
)

BUSINESS = (
    "Fernway Grocers delivers fresh food to homes across the city, for busy families. "
    "We pack every order on the morning of its delivery. A weekly vegetable box costs $24. "
    "Write to hello@fernway.example to order."
)


def brief(**fields):
    given = {
        "topic": "What Fernway Grocers learned from its electric van pilot",
        "audience": "managers of small delivery fleets",
        "words": 400,
        "tier": "premium",
        "sources": [str(SOURCES)],
        "disclosures": ["Fernway Grocers and all figures in this article are invented."],
    }
    return Brief(**given | fields)


def teach(script):
    def plan(reply):
        sections = [{"heading": h or "Opening", "query": query} for h, query, _ in SECTIONS]
        return reply | {"title": TITLE, "sections": sections}

    def section(_):
        prompt = script.asked[-1].text
        paragraphs = SECTIONS[int(re.search(r"Section (\d+) of", prompt)[1]) - 1][2]
        items = [[_item(prompt, *sentence) for sentence in each] for each in paragraphs]
        return {"blocks": [{"kind": "paragraph", "items": each} for each in items]}

    script.on("planner", change=plan)
    script.on("writer_section", change=section)
    script.on("seo", change=lambda reply: reply | {"title": TITLE, "description": DESCRIPTION})


def _item(prompt, cue, text):
    """The loose sentence is tightened once a reviewer has sent notes."""
    passages = re.findall(r'<passage id="(\d+)"[^>]*>(.*?)</passage>', prompt, re.DOTALL)
    cited = [int(n) for n, passage in passages if cue and cue in " ".join(passage.split())]
    return {"src": cited[:1], "text": TIGHTER if text == LOOSE and "<notes>" in prompt else text}
