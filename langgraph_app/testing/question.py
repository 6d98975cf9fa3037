"""One request, as the simulator reads it."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from langgraph_app.checks.text import split_sentences
from langgraph_app.checks.wording import faults_in, is_finished

_ALONE = re.compile(r'<passage id="(\d+)">\n(.*?)</passage>', re.DOTALL)
_NUMBERED = re.compile(r"^\[(\d+)\] (.*(?:\n  .*)*)", re.MULTILINE)


@dataclass(frozen=True)
class Question:
    task: str
    """The name of the reply's schema, such as `writer_sections`."""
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

    @cached_property
    def sources(self) -> dict[str, dict[int, str]]:
        """By each source's card, its passages."""
        parts = re.split(r"(?m)^(Source S\d+: .*)\n?", "\n".join(self.tagged("sources")[:1]))
        return {
            card: {int(n): text.replace("\n  ", "\n") for n, text in _NUMBERED.findall(body)}
            for card, body in zip(parts[1::2], parts[2::2], strict=True)
        } or {"": {int(n): text for n, text in _ALONE.findall(self.text)}}

    @cached_property
    def passages(self) -> dict[int, str]:
        return {n: text for own in self.sources.values() for n, text in own.items()}

    def facts(self) -> list[tuple[int, str]]:
        """Each statement of each passage, with the passage's id. A third party's is quoted."""
        return [
            (n, framed(self.rng, text, quoted=True) if "; third-party" in card else text)
            for card, own in self.sources.items()
            for n, passage in own.items()
            for text in statements(passage)
        ]


_VERBS = """
    Consider Compare Review Weigh Discuss Question Revisit Sketch Examine Outline
""".split()
_QUALITIES = """
    practical current broader basic likely common local earlier useful careful shared simple
    everyday lasting familiar sensible general modest steady central
""".split()
_THINGS = """
    questions priorities details options habits choices needs plans concerns goals examples
    assumptions lessons decisions routines tradeoffs expectations notes reasons steps interests
    approaches conversations alternatives responsibilities observations intentions themes
""".split()
_JOINS = """
    alongside beside against with around behind within
""".split()


def filler(rng: random.Random, words: int) -> str:
    """Advice of exactly that many words, at least four, unlike any other that it gives."""
    parts = [rng.choice(_VERBS), "your", rng.choice(_QUALITIES), rng.choice(_THINGS)]
    while words - len(parts) >= 4:
        parts += [rng.choice(_JOINS), "the", rng.choice(_QUALITIES), rng.choice(_THINGS)]
    parts += (
        ["again", "with", "care"][3 - max(0, words - len(parts)) :]
        if words - len(parts) != 1
        else ["again"]
    )
    return " ".join(parts) + "."


def statements(passage: str) -> Iterator[str]:
    """The sentences and table rows of a passage that could stand in an article."""
    for line in passage.split("\n"):
        for sentence in split_sentences(line):
            text = sentence if is_finished(sentence) else f"{sentence.rstrip(';,')}."
            if 4 <= len(text.split()) <= 70 and text[-1] != ":" and not any(faults_in(text, ())):
                yield text


def framed(rng: random.Random, statement: str, *, quoted: bool = False) -> str:
    """The same statement as another sentence, for when the evidence has run out."""
    lead = filler(rng, 8 if len(statement.split()) > 12 else 4).removesuffix(".")
    return f"{lead}: “{statement}”" if quoted else f"{lead}: {statement}"
