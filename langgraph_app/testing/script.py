"""What the simulated model does with each request: its answer, or a fault that it was told."""

import copy
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from langgraph_app.core.errors import BadInput
from langgraph_app.testing.answers import answer
from langgraph_app.testing.question import Question


@dataclass(frozen=True)
class Outcome:
    text: str = ""
    """With a status of 400 or more, the error's message."""
    stop: Literal["stop", "length", "content_filter", "refusal"] = "stop"
    status: int = 200
    code: str = ""
    """The error's type, with a status of 400 or more."""
    breaks: Literal["stall", "drop", "close", "error", "hang"] | None = None
    """What the stream does half way. `hang` sends nothing at all."""
    usage: Literal["true", "missing", "prompt_cut"] = "true"


def as_json(reply: Any) -> Outcome:
    return Outcome(json.dumps(reply, ensure_ascii=False, separators=(",", ":")))


def with_first_item(reply: Any, **changes: Any) -> Outcome:
    """The reply, with the `text` or `src` of its first sentence changed.

    A callable is given the old value.
    """

    def changed(item: dict[str, Any]) -> dict[str, Any]:
        return item | {k: v(item[k]) if callable(v) else v for k, v in changes.items()}

    def first_line(markdown: str) -> str:
        line, newline, rest = markdown.partition("\n")
        text, cited = re.findall(r"^(.*?)(?: (\[[\d, ]+\]))?$", line)[0]
        item = changed({"text": text, "src": json.loads(cited or "[]")})
        if item["src"]:
            return f"{item['text']} {item['src']}{newline}{rest}"
        return f"{item['text']}\n\n{rest}"  # Apart, or the next citation would cover it.

    waiting = [reply := copy.deepcopy(reply)]
    while waiting:
        node = waiting.pop(0)
        if isinstance(node, dict) and "text" in node:
            node.update({"text": first_line(node["text"])} if "heading" in node else changed(node))
            break
        if isinstance(node, dict | list):
            waiting[:0] = node.values() if isinstance(node, dict) else node
    return as_json(reply)


def with_first_section(reply: Any, change: Callable[[str], str]) -> Any:
    """A writer's reply, with the Markdown of its first section changed."""
    first, *rest = reply["sections"]
    return reply | {"sections": [first | {"text": change(first["text"])}, *rest]}


def _half(reply: Any) -> str:
    text = as_json(reply).text
    return text[: len(text) // 2]


FAULTS: dict[str, Callable[[Any], Outcome]] = {
    "unretrieved_source": lambda reply: with_first_item(reply, src=[9999]),
    "invented_figure": lambda reply: with_first_item(
        reply, text=lambda text: f"{text.rstrip('.')}, a rise of 87.31 percent."
    ),
    "script": lambda reply: with_first_item(
        reply, text=lambda text: f"<script>alert(1)</script> {text}"
    ),
    "cut_off": lambda reply: Outcome(_half(reply), stop="length"),
    "silent_cut_off": lambda reply: Outcome(_half(reply)),
    "refusal": lambda _: Outcome("I'm sorry, but I can't help with that."),
    "flagged_refusal": lambda _: Outcome(stop="refusal"),
    "content_filter": lambda reply: Outcome(_half(reply), stop="content_filter"),
    "empty": lambda _: Outcome(),
    "broken_json": lambda reply: Outcome(as_json(reply).text.replace('":', '" ', 1)),
    "fenced": lambda reply: Outcome(f"```json\n{as_json(reply).text[:-1]},}}\n```"),
    "chatty": lambda reply: Outcome(f"Here you go: {as_json(reply).text} Anything else?"),
    "429": lambda _: Outcome(status=429, code="rate_limit_exceeded"),
    "500": lambda _: Outcome(status=500, code="server_error"),
    "quota": lambda _: Outcome(status=429, code="insufficient_quota"),
    "bad_key": lambda _: Outcome(status=401, code="invalid_api_key"),
    "stall": lambda reply: replace(as_json(reply), breaks="stall"),
    "drop": lambda reply: replace(as_json(reply), breaks="drop"),
    "close": lambda reply: replace(as_json(reply), breaks="close"),
    "stream_error": lambda reply: replace(as_json(reply), breaks="error"),
    "hang": lambda reply: replace(as_json(reply), breaks="hang"),
    "no_usage": lambda reply: replace(as_json(reply), usage="missing"),
    "prompt_cut": lambda reply: replace(as_json(reply), usage="prompt_cut"),
}


@dataclass
class Rule:
    change: Callable[[Any], Any]
    """Takes the right reply, and gives another reply or an `Outcome`."""
    tasks: tuple[str, ...]
    """Beginnings of schema names, such as `writer` or `editor_review`."""
    times: int | None
    """None is always."""


@dataclass
class Script:
    rules: list[Rule] = field(default_factory=list)
    asked: list[Question] = field(default_factory=list)
    """Every request so far."""
    remember: bool = True

    def on(self, *tasks: str, change: Callable[[Any], Any], times: int | None = None) -> None:
        self.rules.append(Rule(change, tasks, times))

    def fault(self, kind: str, *tasks: str, times: int | None = 1) -> None:
        """Without `tasks` it strikes whatever writes sentences: the writer, and each rewrite."""
        if kind not in FAULTS:
            raise BadInput(f"There is no fault {kind}.", remedy=f"Use one of: {', '.join(FAULTS)}.")
        self.on(*(tasks or ("writer", "rewrite")), change=FAULTS[kind], times=times)

    def questions(self, task: str) -> Iterable[Question]:
        return [question for question in self.asked if question.task.startswith(task)]

    def play(self, question: Question) -> Outcome:
        if self.remember:
            self.asked.append(question)
        reply = answer(question)
        for rule in self.rules:
            if rule.times != 0 and question.task.startswith(rule.tasks):
                rule.times = rule.times and rule.times - 1
                reply = rule.change(reply)
                break
        if isinstance(reply, Outcome):
            return reply
        return as_json(reply) if question.schema else Outcome(str(reply))
