"""The simulator's replies: grounded in the prompt, and of the size that it asks for."""

import itertools
import json
import random
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from langgraph_app.article.document import count_words
from langgraph_app.article.markdown import as_paragraph
from langgraph_app.checks.claims.check_worthiness import makes_no_claim
from langgraph_app.checks.text import locate, terms
from langgraph_app.testing.page_answers import PAGE_ANSWERS
from langgraph_app.testing.question import Question, filler, framed

_ANGLES = """
    background basics purpose process details practice results context limits outlook choices
    questions lessons examples methods roles
""".split()
_ASPECTS = """
    the wider early later everyday practical common central
""".split()
_SENTENCES_A_PARAGRAPH = 4
_LINE = re.compile(
    r"^(\d+)\. (?:\(([a-z ]+)\) )?(.*?)(?: (\[[\d, ]+\]))?(?: calc: .*)?$(\n   Must change)?",
    re.MULTILINE,
)


def _short(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit + 1].rpartition(" ")[0] or text[:limit]


def _title(question: Question) -> dict[str, Any]:
    topic = question.tagged("brief")[0].split("\n")[0]
    title = _short(topic[0].upper() + topic[1:], 59)
    return {"title": title, "audience": "General readers", "messages": [_short(topic, 60)]}


def _plan(question: Question) -> dict[str, Any]:
    sources, topic = " ".join(question.tagged("sources")), question.tagged("brief")[0]
    if "- compute:" in question.text and "Computed by code" not in sources:
        # Only a long table's profile lists its columns one a line.
        tables = re.findall(r"^Table (t\d+) .*\n- ", sources, re.MULTILINE)[:3]
        if counts := [{"purpose": "Rows", "sql": f"select count(*) rows from {t}"} for t in tables]:
            return {"compute": counts, "plan": None}
    plan = _title(question) | {"sections": _revised(question) or _outline(question)}
    if '"on_topic"' in question.text:
        plan["on_topic"] = _on_topic(question, topic.split("\n")[0], sources)
    if '"search_title"' in question.text:
        title = _short(str(plan["title"]), question.number(r"search_title \(at most (\d+)"))
        earlier = re.findall(r"^Description: (.*)", "".join(question.tagged("draft")), re.M)
        plan |= {"search_title": title, "description": [*earlier, filler(question.rng, 8)][0]}
    return {"plan": plan}


def _on_topic(question: Question, topic: str, sources: str) -> bool:
    own = {*terms(topic)}
    if 3 * len(own.intersection(terms(sources))) > len(own) or "in English" not in question.text:
        return True
    from langgraph_app.research.search import similarities

    return max(similarities(topic, [*question.passages.values()][:200]), default=1) > 0.2


def _section_count(words: int) -> int:
    return round(words / max(100, min(190, words // 5), words // 40))


def _headings() -> Iterator[str]:
    return (f"{a.capitalize()} {b}" for a, b in itertools.product(_ASPECTS, _ANGLES))


def _outline(question: Question) -> list[dict[str, Any]]:
    words = question.number(r"About (\d+) words")
    slots = re.findall(r"^  (\d+)\. (.*)$", question.text.rpartition("- sections:")[2], re.M)
    numbers = [int(n) for n, _ in slots]
    if free := [int(n) for n, told in slots[1:-1] or slots if "Its heading is" not in told]:
        numbers = sorted(numbers + free[:1] * (_section_count(words) - len(numbers)))
    required = [own for card, own in question.sources.items() if card.endswith("must cite")]
    ids = [*dict.fromkeys((*(min(own) for own in required if own), *question.passages))]
    return [
        {
            "slot": slot,
            "heading": heading,
            "words": words // len(numbers),
            "points": [filler(question.rng, 12)],
            "evidence": ids[n :: len(numbers)][: 2 + words // len(numbers) // 25] or ids[:1],
        }
        for n, (slot, heading) in enumerate(zip(numbers, _headings(), strict=False))
    ]


def _revised(question: Question) -> list[dict[str, Any]]:
    """The same outline again, if there is a draft."""
    drafted = re.findall(r"^## Section (\d+): (.*)$", "".join(question.tagged("draft")), re.M)
    only = question.number(r"to section (\d+) alone")
    fresh = _outline(question) if drafted else []
    if len(fresh) != len(drafted):
        slots = [one["slot"] for one in fresh]
        slots = [slots[0], *[slots[len(slots) // 2]] * len(drafted)][: len(drafted) - 1] + slots[
            -1:
        ]
        words = question.number(r"About (\d+) words") // len(drafted)
        fresh = [{**fresh[0], "slot": slot, "words": words} for slot in slots]
    return [
        section | {"was": int(n), "keep": only not in (0, int(n)), "heading": heading}
        for section, (n, heading) in zip(fresh, drafted, strict=True)
    ]


def _sentences(
    question: Question, facts: list[tuple[int, str]], words: int, used: set[str]
) -> Iterator[str]:
    while words >= 4:
        fresh = [fact for fact in facts if fact[1] not in used]
        again = [
            (n, framed(question.rng, text))
            for n, text in question.rng.sample(facts, min(len(facts), 5))
        ]
        if fitting := [(n, t) for n, t in (*fresh, *again) if count_words(t) <= words]:
            passage, text = fitting[0]
            used.add(text)
            yield f"{as_paragraph(text)} [{passage}]"
        else:
            yield (text := filler(question.rng, words if words < 34 else 24))
        words -= count_words(text)


def _asked_for(question: Question) -> list[tuple[str, int]]:
    """The heading and length of each section. An empty heading keeps the plan's."""
    if lengths := re.findall(r"^- section \d+, about (\d+) words", question.text, re.MULTILINE):
        return [("", int(words)) for words in lengths]
    words = question.number(r"In all, about (\d+) words")
    parts = re.findall(r"^- ", question.text.rpartition("has these parts:")[2], re.MULTILINE)
    count = max(len(parts), _section_count(words))
    return [(heading, words // count) for heading in itertools.islice(_headings(), count)]


def _sections(question: Question) -> dict[str, Any]:
    """One sentence a line, so that a script can change one."""
    facts, draft, sections = question.facts(), "".join(question.tagged("draft")), []
    if "You are its senior editor" in question.text:
        return _unchanged(draft)
    # Those of a source that must be cited come first.
    required = {n for card, own in question.sources.items() if "must cite" in card for n in own}
    facts.sort(key=lambda fact: fact[0] not in required)
    used = {text for _, text in facts if text in draft.replace("\\", "")}
    for heading, words in _asked_for(question):
        lines = list(_sentences(question, facts, max(4, words), used))
        starts = range(0, len(lines), _SENTENCES_A_PARAGRAPH)
        blocks = ["\n".join(lines[start : start + _SENTENCES_A_PARAGRAPH]) for start in starts]
        if "Code names its language" in question.text:
            blocks.append('```python\ntotal = sum([1, 2, 3])\nprint(f"total: {total}")\n```')
        sections.append({"heading": heading, "text": "\n\n".join(blocks)})
    if "Code draws a" in question.text:
        sections[0]["text"] += "\n\n[chart]"
    return {"sections": sections}


def _unchanged(draft: str) -> dict[str, Any]:
    """It cannot improve a draft, so its second is the same as the first."""
    title, *parts = re.split(r"(?m)^## Section \d+: (?:\(no heading\))?(.*)$", draft)
    sections = zip(parts[::2], parts[1::2], strict=True)
    return {
        "title": title.strip().removeprefix("# "),
        "sections": [{"heading": heading, "text": text.strip()} for heading, text in sections],
    }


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
        elif facts:
            passage, fact = min(
                facts,
                key=lambda fact: abs(len(fact[1]) + 40 - len(text)) + 40 * question.rng.random(),
            )
            src, new = [passage], framed(question.rng, fact)
        fixes.append({"n": int(n), "src": src, "text": new})
    return {"fixes": fixes}


def _review(question: Question) -> dict[str, Any]:
    """It cannot read meaning: it passes the evidence's own words, advice and headings."""
    asked = json.loads(re.findall(r"These need a ruling: (\[.*?\])", question.text)[-1])
    lines = {int(m[1]): m for m in _LINE.finditer(question.tagged("draft")[0])}
    reply: dict[str, list[Any]] = {"supported": [], "no_claim": [], "unsupported": [], "flow": []}
    for n in asked:
        _, kind, text, cited, refused = lines[n].groups(default="")
        evidence = [question.passages.get(id, "") for id in json.loads(cited or "[]")]
        text = text.partition(" (that is: ")[2].removesuffix(")") or text
        said = (words for words in (text, text.partition(": ")[2]) if words)
        held = [
            w for w in said if any(locate(w, e) for e in (*evidence, *question.tagged("brief")))
        ]
        if held and not refused:
            reply["supported"].append({"n": n, "quotes": [" ".join(held[0].split()[:7])]})
        elif not refused and (
            makes_no_claim(text)
            or "There are no sources" in question.text
            or kind.endswith(("title", "heading"))
        ):
            reply["no_claim"].append(n)
        else:
            mended = filler(question.rng, 4 if "title" in kind else max(4, count_words(text)))
            mended = mended.removesuffix(".") if kind.endswith(("title", "heading")) else mended
            reply["unsupported"].append({"n": n, "why": "It is not there.", "text": mended})
    return reply


def _seo(question: Question) -> dict[str, Any]:
    title = question.tagged("draft")[0].split("\n")[0]
    written = {
        "title": _short(title, question.number(r"title of at most (\d+)")),
        "description": filler(question.rng, 8),
    }
    return written | dict(
        re.findall(r"The (\w+) must be one of .*\n<text>(.*)</text>", question.text)
    )


def _choice(question: Question) -> dict[str, Any]:
    candidates = re.findall(r"<candidate [^>]*>(.*?)</candidate>", question.text, re.DOTALL)
    best = max(candidates, key=lambda text: text.count("["))
    return {"reason": "It cites its sources most often.", "best": candidates.index(best) + 1}


def _heading(question: Question) -> dict[str, Any]:
    return {"heading": filler(question.rng, 4).removesuffix(".")}


ANSWERS: dict[str, Callable[[Question], Any]] = {
    "planner_title": _title,
    "planner_heading": _heading,
    "planner_plan": _plan,
    "writer_sections": _sections,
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
