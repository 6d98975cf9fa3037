"""The inventory: the facts that the description gives, and those that it lacks."""

import re
from collections.abc import Iterator, Sequence

from langgraph_app.checks.claims import covers
from langgraph_app.checks.language import other_language, tag_of
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.errors import BadInput
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.trail import NoteEvent
from langgraph_app.pages.description import (
    OwnerStatement,
    has_price,
    read_contacts,
    read_list,
    read_names,
    read_prices,
    read_statements,
)
from langgraph_app.pages.page import MAX_ITEMS
from langgraph_app.pages.state import Fact, Inventory, PageBrief, PageState, Topic

CONTRACT = Contract(
    name="inventory",
    owner="research",
    purpose="List the offer, audience, prices and contact details that the description gives.",
    requires={"brief": PageBrief},
    writes={"inventory": Inventory},
    next_steps=("strategy",),
)
_TOPICS: dict[Topic, re.Pattern[str]] = {
    "step": re.compile(r"^(?:First|Then|Next|Finally|After that|Step \d)\b(?!-| (?:aid|time))"),
    "story": re.compile(
        r"\b(?:founded|founder|established|since (?:19|20)\d\d"
        r"|(?:opened|started|began)\b.*\d{4}"
        r"|family[- ](?:run|owned)|run by|owned by|owner|years of|\w+ years"
        r"|our (?:story|mission))\b",
        re.IGNORECASE,
    ),
    "audience": re.compile(
        r"\b(?:(?:customers|clients|students|patients|users) are|aimed at|(?:built|made|designed"
        r"|ideal|perfect|is|are) for|we (?:work with|serve|help|cater))\b",
        re.IGNORECASE,
    ),
}


@stage(CONTRACT)
async def inventory(state: PageState, ports: Ports) -> None:
    taken = take_inventory(state.brief)
    for gap in taken.gaps:
        ports.emit(NoteEvent(text=gap))
    write_stage_output(state, "inventory", taken)


def take_inventory(brief: PageBrief) -> Inventory:
    """Raises `BadInput` if the description could not fill a page, or would overfill one."""
    language = brief.language or tag_of(other_language(brief.description, "en") or "") or "en"
    statements = list(dict.fromkeys(read_statements(brief.description, language)))
    wishes = [statement.text for statement in statements if statement.label == "wish"]
    facts: list[Fact] = []
    for statement in statements:
        facts += _facts_in(statement, covers(language), first=not _offers(facts))
    _check_size(facts)
    names = (brief.name,) if brief.name else _names(statements)
    gaps = tuple(_gaps(facts, names, covers(language)))
    return Inventory(
        language=language, names=names, facts=tuple(facts), wishes=tuple(wishes), gaps=gaps
    )


def _offers(facts: Sequence[Fact]) -> bool:
    return any(fact.topic == "offer" for fact in facts)


def _is_a_name(statement: OwnerStatement) -> bool:
    return statement.label == "name" and len(statement.text.split()) <= 6


def _names(statements: Sequence[OwnerStatement]) -> tuple[str, ...]:
    """Only the first sentence is read, since a later one may begin with anyone's name."""
    labelled = tuple(s.text.rstrip(".")[:100] for s in statements if _is_a_name(s))
    return labelled[:1] or read_names(next(s.text for s in statements if s.label != "wish"))


def _topic(statement: OwnerStatement, first: bool) -> Topic:
    for topic, cue in _TOPICS.items():
        if statement.label == topic or cue.search(statement.text):
            return "offer" if first and statement.label != "audience" else topic
    return "offer"


def _facts_in(statement: OwnerStatement, english: bool, *, first: bool) -> Iterator[Fact]:
    sentence = statement.text
    if statement.label == "wish" or _is_a_name(statement):
        return
    if statement.items:
        quoted = statement.label == "testimonial"
        yield Fact(text=sentence, topic="testimonial" if quoted else "offer", items=statement.items)
        return
    contacts, says_more = read_contacts(sentence, english)
    priced = has_price(sentence)
    if (first or not priced) and (says_more or not contacts):
        topic = _topic(statement, first)
        listed = read_list(sentence) if topic == "offer" else ()
        yield Fact(text=sentence, topic=topic, items=tuple(listed))
    if priced:
        yield Fact(text=sentence, topic="price", items=tuple(read_prices(sentence, english)))
    if contacts:
        yield Fact(text=sentence, topic="contact", items=tuple(contacts))


def _check_size(facts: Sequence[Fact]) -> None:
    if not _offers(facts):
        raise BadInput(
            "The description does not say what the business offers.",
            remedy="Begin with a sentence on what it is and does.",
        )
    if sum(len(fact.items) or 1 for fact in facts) > MAX_ITEMS:
        raise BadInput(
            f"The description has over {MAX_ITEMS} facts and prices, too many for one page.",
            remedy="Keep those that matter most.",
        )


def _gaps(facts: Sequence[Fact], names: Sequence[str], english: bool) -> Iterator[str]:
    topics = {fact.topic for fact in facts}
    contacts = [item for fact in facts if fact.topic == "contact" for item in fact.items]
    for_whom = "audience" in topics or any(re.search(r"\bfor [a-z]", f.text) for f in facts[:3])
    insecure = [item.text for item in contacts if item.icon == "globe" and not item.href]
    for missing, gap in (
        (not names, "No name was found for the business. Give one with --name."),
        (not any(i.href for i in contacts), "No phone, email or web address was given to act on."),
        ("price" not in topics, "No prices were given, so the page shows none."),
        (english and not for_whom, "The description does not say who the business is for."),
        ("testimonial" not in topics, "No testimonials were given, so the page shows none."),
        (insecure, f"Not linked, since it is no plain https:// address: {', '.join(insecure)}."),
    ):
        if missing:
            yield gap
