"""The simulator's replies: grounded in the prompt, and of the size that it asks for."""

import itertools
import json
import random
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langgraph_app.core.document import count_words
from langgraph_app.testing.page_answers import PAGE_ANSWERS
from langgraph_app.testing.prose import filler, framed, statements

_PASSAGE = re.compile(r'<passage id="(\d+)"([^>]*)>[^\n]*\n(.*?)</passage>', re.DOTALL)
_ANGLES = """
    background basics purpose process details practice results context limits outlook choices
    questions lessons examples methods roles
""".split()
_ASPECTS = """
    the wider early later everyday practical common central
""".split()
_SENTENCES_A_PARAGRAPH = 4


@dataclass(frozen=True)
class Question:
    """One request, as the simulator reads it."""

    task: str
    """The name of the reply's schema, such as `writer_section`."""
    schema: Mapping[str, Any]
    text: str
    """All of its messages."""

    @cached_property
    def rng(self) -> random.Random:
        return random.Random(self.text)

    def tagged(self, tag: str) -> list[str]:
        return [text.strip() for text in re.findall(rf"<{tag}>(.*?)</{tag}>", self.text, re.DOTALL)]

    def number(self, pattern: str, default: int = 0) -> int:
        found = re.findall(pattern, self.text)
        return int(found[-1]) if found else default

    def facts(self) -> list[tuple[int, str]]:
        """Each statement of each passage, with the passage's id. A third party's is quoted."""
        return [
            (int(n), framed(self.rng, text, quoted=True) if "third-party" in flags else text)
            for n, flags, passage in _PASSAGE.findall(self.text)
            for text in statements(passage)
        ]


def _short(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit + 1].rpartition(" ")[0] or text[:limit]


def _plan(question: Question) -> dict[str, Any]:
    topic = question.tagged("brief")[0].split("\n")[0]
    keywords = re.findall(r"\w{4,}", " ".join(question.tagged("sources")) or topic) or [topic]
    headings = (f"{a.capitalize()} {b}" for a, b in itertools.product(_ASPECTS, _ANGLES))
    return {
        "title": _short(topic[0].upper() + topic[1:], 59),
        "audience": "General readers",
        "messages": [_short(topic, 60), "Why it matters in practice"],
        "sections": [
            {"heading": heading, "query": " ".join(question.rng.choices(keywords, k=3)).lower()}
            for heading in itertools.islice(headings, question.number(r"exactly (\d+) sections"))
        ],
    }


def _sentences(question: Question, words: int) -> Iterator[dict[str, Any]]:
    written = " ".join(question.tagged("draft")) if "what follows it" in question.text else ""
    place = re.search(r"Section (\d+) of (\d+)", question.text)
    ending = place and place[1] == place[2] and int(place[2]) > 2
    facts = [] if ending else question.facts()
    fresh = [(n, text) for n, text in dict.fromkeys(facts) if text not in written]
    while words >= 4:
        again = [
            (n, framed(question.rng, text))
            for n, text in question.rng.sample(facts, min(len(facts), 5))
        ]
        fitting = [(n, t) for n, t in (*fresh, *again) if count_words(t) <= words]
        if fitting:
            passage, text = fitting[0]
            fresh = [fact for fact in fresh if fact != fitting[0]]
            yield {"src": [passage], "text": text}
        else:
            text = filler(question.rng, words if words < 34 else 24)
            yield {"src": [], "text": text}
        words -= count_words(text)


def _section(question: Question) -> dict[str, Any]:
    items = list(_sentences(question, max(4, question.number(r"Write about (\d+) words"))))
    blocks = [
        {"kind": "paragraph", "items": items[start : start + _SENTENCES_A_PARAGRAPH]}
        for start in range(0, len(items), _SENTENCES_A_PARAGRAPH)
    ]
    if "A code block names" in question.text:
        code = {"src": [], "text": 'total = sum([1, 2, 3])\nprint(f"total: {total}")'}
        blocks.append({"kind": "code", "language": "python", "items": [code]})
    return {"blocks": blocks}


def _paragraph(question: Question) -> dict[str, Any]:
    facts = question.facts()[: question.schema["properties"]["sentences"]["maxItems"]]
    if facts:
        return {"src": [facts[0][0]], "sentences": [text for _, text in facts]}
    return {"src": [], "sentences": [filler(question.rng, 20), filler(question.rng, 20)]}


def _fixes(question: Question) -> dict[str, Any]:
    facts, fixes = question.facts(), []
    targets = re.findall(r"^n=(\d+), ([\w ]+), src=.*?<text>(.*?)</text>", question.text, re.M)
    for n, kind, text in targets:
        src, new = [], filler(question.rng, max(4, count_words(text)))
        if kind in ("title", "heading"):
            new = filler(question.rng, 4).removesuffix(".")
        elif kind == "table row":
            new = ""
        elif facts and "The ending" not in question.text:
            passage, fact = min(
                facts,
                key=lambda fact: abs(len(fact[1]) + 40 - len(text)) + 40 * question.rng.random(),
            )
            src, new = [passage], framed(question.rng, fact)
        fixes.append({"n": int(n), "src": src, "text": new})
    return {"fixes": fixes}


def _review(question: Question) -> dict[str, Any]:
    asked = json.loads(re.findall(r"These need a verdict: (\[.*?\])", question.text)[-1])
    return {"supported": asked, "unsupported": [], "flow": [], "expand": []}


def _seo(question: Question) -> dict[str, Any]:
    title = question.tagged("draft")[0].split("\n")[0]
    return {
        "title": _short(title, question.number(r"title of at most (\d+)")),
        "description": _short(
            f"Read about this: {title}.", question.number(r"description of at most (\d+)")
        ),
    }


def _choice(question: Question) -> dict[str, Any]:
    candidates = re.findall(r"<candidate [^>]*>(.*?)</candidate>", question.text, re.DOTALL)
    best = max(candidates, key=lambda text: text.count("["))
    return {"reason": "It cites its sources most often.", "best": candidates.index(best) + 1}


def _heading(question: Question) -> dict[str, Any]:
    return {"heading": filler(question.rng, 4).removesuffix(".")}


ANSWERS: dict[str, Callable[[Question], Any]] = {
    "planner_title": _plan,
    "planner_heading": _heading,
    "planner_plan": _plan,
    "writer_section": _section,
    "writer_paragraph": _paragraph,
    "rewrite_sentences": _fixes,
    "editor_review": _review,
    "seo_metadata": _seo,
    "judge_choice": _choice,
    **PAGE_ANSWERS,
}


def answer(question: Question) -> Any:
    """A request that it does not know gets a value that fits the schema."""
    if question.task.endswith("_part"):
        return {"value": _part(question)}
    if question.task in ANSWERS:
        return ANSWERS[question.task](question)
    return _fitting(question.schema, question.rng)


def _part(question: Question) -> Any:
    """The ladder asked for one block again: answer the whole, and give that block of it."""
    task = question.task.removesuffix("_part")
    if task not in ANSWERS:
        return _fitting(question.schema["properties"]["value"], question.rng)
    value = ANSWERS[task](Question(task, {}, question.text))
    path = re.findall(r"One part of your reply, (\S+), is", question.text)[-1]
    for step in re.findall(r"\w+", path):
        value = value[min(int(step), len(value) - 1)] if step.isdigit() else value[step]
    return value


def _fitting(schema: Mapping[str, Any], rng: random.Random) -> Any:
    if "enum" in schema:
        return schema["enum"][0]
    if "anyOf" in schema:
        return _fitting(schema["anyOf"][0], rng)
    if "properties" in schema:
        return {name: _fitting(field, rng) for name, field in schema["properties"].items()}
    if "items" in schema:
        count = min(max(1, schema.get("minItems", 1)), schema.get("maxItems", 1_000))
        return [_fitting(schema["items"], rng) for _ in range(count)]
    plain = {"boolean": True, "integer": 1, "number": 1, "null": None}
    return plain.get(schema.get("type", "string"), filler(rng, 12))
