"""Cuts a description into statements, whether it is prose, a form or a list of notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from langgraph_app.checks.text import split_sentences, terms
from langgraph_app.core.types import one_line
from langgraph_app.pages.page import Item
from langgraph_app.pages.stages.reading.contacts import read_contacts
from langgraph_app.pages.stages.reading.phrases import take_testimonials
from langgraph_app.pages.stages.reading.prices import capitalised, has_price

_BULLET = re.compile(r"^(?:[-*•·]|\d{1,2}[.)])\s+")
_MARKS = re.compile(r"^#+ |\*\*")
_WRAPPED = re.compile(r"(?<=[^\n]{50}[^\s.!?:\d])[ \t]*\r?\n(?=[a-z])")
_LABEL = re.compile(
    r"^(?:(?P<name>(?:business |company )?name|business|company)"
    r"|(?P<audience>(?:target )?(?:audience|customers)|who it['’]s for)"
    r"|(?P<story>about(?: us)?|(?:our )?story)|what we do|description|offer(?:ing)?) ?: +",
    re.IGNORECASE,
)
_OFFERS = re.compile(r"\b(?:services|products|offer|sell|menu|we do|classes)\b[^:]*:$", re.I)
_REQUEST = re.compile(
    r"^(?:please |can you |(?:i|we)(?: want| need| would like|['’]d like) )?"
    r"(?:(?:make|create|build|write|design|draft)(?: me| us)? )?(?:an? )?(?:[\w-]+ ){0,2}?"
    r"(?:page|website|site) for ",
    re.IGNORECASE,
)
_CALLED = re.compile(r"^(?:my|our) [^,]{1,40}? (?:called|named) ([^,]{1,60}?),? (?:that|which) ")
_AFTERTHOUGHT = re.compile(r"[,;] (?=(?:from )?[$£€]\d|(?:contact|call|email|text|phone|open)\b)")
_WISH = re.compile(
    r"^(?:please )?(?:(?:do not|don['’]t|never) (?:mention|say|include|use|show|list|put)"
    r"|(?:make|keep) (?:it|the (?:page|site|tone|design))|(?:tone|style|colou?rs?) ?:"
    r"|ignore (?:all|any|the|previous)|(?:mention|emphasi[sz]e|highlight|invent|make up)\b"
    r"|say (?:that|we)|(?:add|include) (?:[\w-]+ ){0,3}(?:section|testimonial|review|pric|stat))"
    r"|^please (?:include|add|say|use|show)\b"
    r"|\b(?:the|this) (?:landing )?(?:page|site|tone|design) "
    r"(?:should|must|needs to|to (?:be|feel|look))\b"
    r"|\bbrand colou?rs?\b|\buse (?:\w+ ){1,4}colou?rs\b|#[0-9a-f]{6}\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Statement:
    text: str
    label: str = ""
    """`name`, `wish` or a topic, where its form says which."""
    items: tuple[Item, ...] = ()


def read_statements(description: str, language: str) -> Iterator[Statement]:
    lines = [_MARKS.sub("", one_line(line)) for line in _WRAPPED.sub(" ", description).splitlines()]
    above = ""
    for short, run in groupby(filter(None, lines), _is_entry):
        texts = [_BULLET.sub("", line) for line in run]
        if short and len(texts) > 1 and _OFFERS.search(above):
            entries = tuple(Item(title=capitalised(text)) for text in texts)
            yield Statement(" · ".join(texts), "offer", entries)
        else:
            yield from (statement for text in texts for statement in _in_line(text, language))
        above = texts[-1]


def _is_entry(line: str) -> bool:
    plain = not (has_price(line) or read_contacts(line, english=True)[0])
    return bool(_BULLET.match(line)) and len(line.split()) <= 6 and plain


def _in_line(line: str, language: str) -> Iterator[Statement]:
    quoted, rest = take_testimonials(line)
    for sentence in split_sentences(one_line(rest), language):
        if _WISH.search(sentence):
            yield Statement(sentence, "wish")
            continue
        labelled = _LABEL.match(sentence)
        stated = _REQUEST.sub("", _LABEL.sub("", sentence))
        if called := _CALLED.match(stated):
            yield Statement(called[1], "name")
        for part in _parts(_CALLED.sub(r"\1 ", stated)):
            if terms(part, language) and not part.endswith(":"):
                yield Statement(part, (labelled and labelled.lastgroup) or "")
    yield from (Statement(text, "testimonial", (item,)) for text, item in quoted)


def _parts(sentence: str) -> list[str]:
    """A note that runs on: "yoga classes on the beach, $15 a class, email a@b.example"."""
    head, *rest = _AFTERTHOUGHT.split(sentence)
    details = all(has_price(part) or read_contacts(part, english=True)[0] for part in rest)
    return (
        [head, *rest] if details and len(head.split()) > 5 and not has_price(head) else [sentence]
    )
