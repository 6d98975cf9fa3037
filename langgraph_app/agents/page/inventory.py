"""The inventory: the facts that the description gives, and those that it lacks."""

import re
from collections.abc import Iterator, Sequence

from langgraph_app.agents.page.reading.contacts import read_contacts
from langgraph_app.agents.page.reading.phrases import read_list, read_names, take_testimonials
from langgraph_app.agents.page.reading.prices import has_price, read_prices
from langgraph_app.checks.claims import covers
from langgraph_app.checks.language import other_language, tag_of
from langgraph_app.checks.sentences import split_sentences
from langgraph_app.checks.terms import terms
from langgraph_app.core.agent_contracts import Contract, stage
from langgraph_app.core.errors import BadInput
from langgraph_app.core.events import Event
from langgraph_app.core.page import MAX_ITEMS
from langgraph_app.core.page_state import Fact, Inventory, PageBrief, PageState, Topic
from langgraph_app.core.scope import Ports, write_stage_output
from langgraph_app.core.types import one_line

CONTRACT = Contract(
    name="inventory",
    owner="research",
    purpose="List the offer, audience, prices and contact details that the description gives.",
    requires={"brief": PageBrief},
    writes={"inventory": Inventory},
    next_steps=("strategy",),
)
_BULLET = re.compile(r"^(?:[-*•·]|#+|\d{1,2}[.)])\s+")
_WRAPPED = re.compile(r"(?<=[^\n]{50}[^\s.!?:\d])[ \t]*\r?\n(?=[a-z])")
_REQUEST = re.compile(
    r"^(?:please |can you |(?:i|we)(?: want| need| would like|['’]d like) )?"
    r"(?:(?:make|create|build|write|design|draft)(?: me| us)? )?(?:an? )?(?:[\w-]+ ){0,2}?"
    r"(?:page|website|site) for ",
    re.IGNORECASE,
)
_WISH = re.compile(
    r"^(?:please )?(?:(?:do not|don['’]t|never) (?:mention|say|include|use|show|list|put)"
    r"|(?:make|keep) (?:it|the (?:page|site|tone|design))|(?:tone|style|colou?rs?) ?:"
    r"|ignore (?:all|any|the|previous)|(?:add|include) an? [\w -]*section)"
    r"|\b(?:the|this) (?:landing )?(?:page|site|tone|design) "
    r"(?:should|must|needs to|to (?:be|feel|look))\b"
    r"|\bbrand colou?rs?\b|\buse (?:\w+ ){1,4}colou?rs\b|#[0-9a-f]{6}\b",
    re.IGNORECASE,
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
        ports.emit(Event(kind="note", text=gap))
    write_stage_output(state, "inventory", taken)


def take_inventory(brief: PageBrief) -> Inventory:
    """Raises `BadInput` if the description could not fill a page, or would overfill one."""
    language = brief.language or tag_of(other_language(brief.description, "en") or "") or "en"
    facts: list[Fact] = []
    wishes: list[str] = []
    for line in _WRAPPED.sub(" ", brief.description).splitlines():
        quoted, rest = take_testimonials(_BULLET.sub("", one_line(line)).replace("**", ""))
        for sentence in split_sentences(one_line(rest), language):
            if _WISH.search(sentence):
                wishes.append(sentence)
            elif terms(stated := _REQUEST.sub("", sentence), language) and stated[-1] != ":":
                facts += _facts_in(stated, covers(language), first=not facts)
        facts += [Fact(text=text, topic="testimonial", items=(item,)) for text, item in quoted]
    facts = list(dict.fromkeys(facts))
    _check_size(facts)
    # A later sentence may begin with anyone's name.
    names = (brief.name,) if brief.name else read_names(facts[0].text)
    gaps = tuple(_gaps(facts, names, covers(language)))
    return Inventory(
        language=language, names=names, facts=tuple(facts), wishes=tuple(wishes), gaps=gaps
    )


def _facts_in(sentence: str, english: bool, *, first: bool) -> Iterator[Fact]:
    contacts, says_more = read_contacts(sentence, english)
    priced = has_price(sentence)
    if (first and (says_more or not contacts)) or (not priced and (says_more or not contacts)):
        topics = (topic for topic, cue in _TOPICS.items() if not first and cue.search(sentence))
        topic = next(topics, "offer")
        listed = read_list(sentence) if topic == "offer" else ()
        yield Fact(text=sentence, topic=topic, items=tuple(listed))
    if priced:
        yield Fact(text=sentence, topic="price", items=tuple(read_prices(sentence)))
    if contacts:
        yield Fact(text=sentence, topic="contact", items=tuple(contacts))


def _check_size(facts: Sequence[Fact]) -> None:
    if not any(fact.topic == "offer" for fact in facts):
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
