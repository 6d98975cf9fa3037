"""Scripts the simulated model to write natural prose from the example's invented sources."""

# ruff: noqa: E501
import re
from pathlib import Path

from langgraph_app.article.brief import Brief

SOURCES = Path(__file__).parents[2] / "examples" / "sources"
TITLE = "What a year of electric vans taught Fernway Grocers"

# For each section: its heading, and paragraphs of (words of the passage, sentence).
SECTIONS = [
    ("", [[
        ("replaced 12", "In 2025, Fernway Grocers swapped 12 of its 40 diesel vans for electric ones and ran them for a year."),
        ("replaced 12", "It wanted to learn whether the new vans could cut delivery costs without making orders late."),
        ("second largest", "The question was pressing, because fuel had become the delivery service's second largest cost, after wages."),
        ("", "Here is what a small fleet can borrow."),
    ]]),
    ("Cheaper by the mile", [[
        ("19 cents a mile to run, compared with 34 cents a mile", "The electric vans cost 19 cents a mile to run, against 34 cents for the diesel vans."),
        ("$32,400", "Over the year, that saved Fernway $32,400 in running costs."),
        ("at night", "Most of the saving came from buying electricity at night, when it is cheapest."),
    ], [
        ("no oil changes", "Servicing was a smaller chore too, with no oil to change and brakes that last a long while."),
        ("3 days", "Each electric van spent 3 days in the workshop, while each diesel van spent 8 days there."),
        ("", "Check your own night tariff before you trust anyone else's sums."),
    ]]),
    ("Winter shortens the day", [[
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
    ("Call the power company first", [[
        ("stronger connection", "Before the chargers could be used, the depot needed a stronger connection to the power grid."),
        ("five months", "The upgrade took five months and delayed the pilot's start."),
        ("depot manager", "The depot manager's advice to other fleets is to contact the power company before ordering any vans."),
    ], [
        ("after midnight", "Drivers now plug in at the end of a shift, and a timer starts the charging after midnight."),
        ("six hours", "A full charge takes about six hours, so every van is ready for the first morning route."),
        ("12 chargers", "In all, Fernway installed 12 chargers at the depot, one for each electric van."),
    ]]),
    ("What to take from it", [[
        ("", "Start with the routes that are short and predictable, and keep diesel for the longest ones."),
        ("", "Ask about your power supply before you ask about vans."),
        ("", "Then give the trial a full year, so that it meets a winter before you commit the rest of your fleet."),
    ]]),
]  # fmt: skip
LOOSE = (
    "Servicing was a smaller chore too, with no oil to change and brakes that last a long while."
)
TIGHTER = "Maintenance was cheaper too, since electric vans need no oil changes and their brakes wear slowly."
DESCRIPTION = (
    "Lessons on running costs, winter range and charging for managers of small delivery fleets."
)

# A short French version, whose one source is the article above.
FRENCH = [
    ("", [[
        ("swapped 12", "En 2025, Fernway Grocers a remplacé 12 de ses 40 camionnettes diesel par des modèles électriques et les a fait rouler pendant un an."),
        ("", "Voici ce que peut en retenir une petite flotte qui se pose la même question."),
    ]]),
    ("Moins cher à rouler", [[
        ("at night", "La plus grande part de cette économie vient de l'achat de l'électricité pendant la nuit, quand elle est la moins chère."),
        ("3 days", "Chaque camionnette électrique a passé 3 jours à l'atelier, contre 8 jours pour chaque camionnette diesel."),
    ]]),
    ("Un hiver difficile", [[
        ("biggest problem", "Le froid a été le plus gros problème de cet essai."),
        ("heating the cab", "Une grande partie de l'énergie perdue a servi à chauffer la cabine."),
    ]]),
    ("Ce qu'il faut retenir", [[
        ("", "Commencez par les trajets qui sont courts et prévisibles, et gardez le diesel pour les plus longs."),
        ("", "Renseignez-vous sur votre raccordement avant de choisir vos camionnettes."),
    ]]),
]  # fmt: skip
FRENCH_TITLES = ("Un an de camionnettes électriques", "Les coûts et l'hiver, expliqués à ceux qui gèrent une petite flotte de livraison.")  # fmt: skip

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


def teach(script, sections=SECTIONS, titles=(TITLE, DESCRIPTION)):
    """The model writes `sections`, does as notes say, and passes only sentences that it knows.

    It understands the notes `Tighten it.`, `Add "SENTENCE"` and `Leave out "WORDS"`, and for the
    title and search listing `Write "NEW" for "OLD"`. Like a real model it can drop a sentence that
    a person added, since it always writes from its script.
    """
    script.on("planner_plan", change=lambda _: _plan(script.asked[-1], sections, *titles))
    script.on("writer_sections", change=lambda _: _sections(script.asked[-1], sections))
    script.on("editor_review", change=lambda reply: _rulings(script.asked[-1], reply))


_CUES = {text: cue for _, blocks in SECTIONS + FRENCH for each in blocks for cue, text in each}
_CUES |= {TIGHTER: _CUES[LOOSE], FRENCH_TITLES[1]: ""}


def _cited(question, cue):
    passages = question.passages.items()
    return [n for n, passage in passages if cue and cue in " ".join(passage.split())][:1]


def _plan(question, script, title, description):
    drafted = re.findall(r"^## Section \d+: (.*)$", "".join(question.tagged("draft")), re.M)
    headings = drafted or [heading for heading, _ in script]
    slots = len(re.findall(r"^  \d+\. ", question.text.rpartition("- sections:")[2], re.M))
    sections = [
        {
            "was": n if drafted else 0,
            "slot": 1 if n == 1 else slots if n == len(headings) else 2,
            "heading": heading,
            "words": 80,
            "evidence": [*question.passages],
        }
        for n, heading in enumerate(headings, 1)
    ]
    titles = {"title": title, "search_title": title, "description": description}
    for new, old in re.findall(r'Write "(.*?)" for "(.*?)"', question.text):
        titles = {name: text.replace(old, new) for name, text in titles.items()}
    return {"plan": {"sections": sections, **titles}}


def _sections(question, sections):
    told = re.findall(r"^Section ([\d, ]+): (.*)", "".join(question.tagged("notes")), re.M)
    written = []
    planned = dict(re.findall(r'^Section (\d+), "(.*)" \(', "".join(question.tagged("plan")), re.M))
    numbers = re.findall(r"^- section (\d+), about", question.text, re.M)
    for n in numbers or [str(n + 1) for n in range(len(sections))]:
        script = dict(sections).get(planned.get(n), sections[int(n) - 1][1])
        notes = " ".join(note for numbers, note in told if n in numbers.split(", "))
        paragraphs = [[text for _, text in each] for each in script]
        paragraphs[-1] += re.findall(r'Add "(.*?)"', notes)
        text = "\n\n".join(_paragraph(question, each, notes) for each in paragraphs)
        written.append({"heading": "" if numbers else sections[int(n) - 1][0], "text": text})
    return {"sections": written}


def _paragraph(question, texts, notes):
    unwanted = re.findall(r'Leave out "(.*?)"', notes)
    texts = [TIGHTER if text == LOOSE and "Tighten" in notes else text for text in texts]
    return "\n".join(
        f"{text} {_cited(question, _CUES.get(text, '')) or ''}".rstrip()
        for text in texts
        if not any(words in text for words in unwanted)
    )


def _rulings(question, reply):
    lines = re.findall(r"^(\d+)\. (?:\([a-z ]+\) )?(.*?)(?: \[[\d, ]+\])?$", question.text, re.M)
    about = DESCRIPTION.removeprefix("Lessons")  # A note may have changed its first word.
    known = {int(n): _CUES.get(text, "") for n, text in lines if text in _CUES or about in text}
    for objection in [each for each in reply["unsupported"] if each["n"] in known]:
        reply["unsupported"].remove(objection)
        if cue := known[objection["n"]]:
            reply["supported"].append({"n": objection["n"], "quotes": [cue]})
        else:
            reply["no_claim"].append(objection["n"])
    return reply
