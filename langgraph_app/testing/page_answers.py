"""The simulator's replies for the landing page, made of the words in the prompt."""

import html
import json
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from langgraph_app.checks.text import terms
from langgraph_app.pages.checks.invention import DENIAL

if TYPE_CHECKING:
    from langgraph_app.testing.question import Question

_INVITATION = "Take a look at what we can do for you, and see whether it suits what you need."
_HEADINGS = {
    "features": "What to expect",
    "steps": "How it works",
    "about": "Get to know us",
    "pricing": "What it costs",
    "testimonials": "In their own words",
    "contact": "Get in touch",
}


def _lines(question: "Question", tag: str) -> list[str]:
    return [line for line in question.tagged(tag)[0].splitlines() if line.strip()]


def _fields(question: "Question") -> dict[str, Any]:
    shape: dict[str, Any] = json.loads(re.findall(r"this shape: (\{.*\})", question.text)[0])
    return shape


def _opening(text: str, words: int) -> str:
    """The first words that hold no figure, which a fragment could misstate."""
    plain = re.search(r"[^\W\d_](?:[^\W\d_]|[ &'’-])*", text)
    kept = (plain[0] if plain else "More").split()[:words]
    while kept[1:] and not terms(kept[-1]):
        kept.pop()
    return " ".join(kept)[:80]


def _title(fact: str, words: int) -> str:
    """A fragment may not keep what its sentence denies, so such a one gets a neutral title."""
    return "Good to know" if DENIAL.search(fact) else _opening(fact, words)


def _strategy(question: "Question") -> dict[str, Any]:
    first = _lines(question, "brief")[0]
    name = first.removeprefix("Likely name: ")
    if name == first:
        name = _opening(re.split(r" (?:is|are) ", first)[0], 4)
    return {"name": name, "audience": "People nearby", "promise": _INVITATION, "tone": "friendly"}


def _outline(question: "Question") -> dict[str, Any]:
    topics = re.findall(r"^(\d+)\. \((\w+)\)", question.tagged("data")[0], re.MULTILINE)

    def on(*wanted: str) -> list[int]:
        return [int(n) for n, topic in topics if topic in wanted]

    shares = {"hero": on("offer")[:1], "features": on("offer")[1:], "steps": on("step")}
    shares["about"] = on("story", "audience")
    entries = [(kind, facts, f"Present the {kind}") for kind, facts in shares.items() if facts]
    entries += [("custom", [], wish) for wish in question.tagged("text")]
    for kinds in re.findall(r"filled in for you: (.*)", question.text)[:1]:
        entries += [(kind, [], f"Show the {kind} as given") for kind in kinds.split(", ")]
    return {"outline": [{"kind": k, "facts": f, "purpose": p} for k, f, p in entries]}


def _section(question: "Question") -> dict[str, Any]:
    if drafts := question.tagged("draft"):
        return {"label": "", "text": "", **json.loads(drafts[0]), "heading": "A closer look"}
    kind = re.findall(r"Write the section ([a-z]+)", question.text)[0]
    facts, fields = _lines(question, "data"), _fields(question)
    introduction = _INVITATION if "plain text in English" in question.text else ""
    reply = {
        "label": "Welcome" if kind == "hero" else kind.capitalize(),
        "heading": _title(facts[0], 9) if kind == "hero" else _HEADINGS.get(kind, "At a glance"),
        "text": " ".join(facts) if kind in ("hero", "about") else introduction,
        "action": "Get in touch",
        "items": [{"title": _title(fact, 4), "text": fact} for fact in facts],
    }
    return {name: value for name, value in reply.items() if name in fields}


def _looks(question: "Question") -> dict[str, Any]:
    draft = question.tagged("draft")[0]
    images = list(range(len(re.findall(r"^image \d+:", draft, re.MULTILINE))))
    sections = re.findall(r"^id=(\S+) layouts=(\w+)\S* icons=(\d+)", draft, re.MULTILINE)
    looks = [
        {
            "id": name,
            "layout": layout,
            "icons": ["circle-check"] * int(count),
            "images": [] if n else images,
        }
        for n, (name, layout, count) in enumerate(sections)
    ]
    return {"palette": "teal", "typeface": "modern", "emblem": "star", "looks": looks}


def _custom(question: "Question") -> dict[str, Any]:
    root = re.findall(r"whose id is ([\w-]+)", question.text)[0]
    rows = "".join(f"<li>{html.escape(fact)}</li>" for fact in _lines(question, "data")[:3])
    return {
        "html": f'<div id="{root}"><ul>{rows}</ul></div>',
        "css": f"#{root} ul {{ display: grid; gap: 1rem; padding: 0; list-style: none }}\n"
        f"#{root} li {{ padding: 1.5rem; background: var(--card); color: var(--text) }}",
        "dependencies": [],
    }


PAGE_ANSWERS: dict[str, Callable[["Question"], Any]] = {
    "page_strategy_brief": _strategy,
    "page_structure_outline": _outline,
    "page_copy_section": _section,
    "page_design_looks": _looks,
    "page_design_custom": _custom,
    "page_design_inspect": lambda _: {"problems": []},
}
