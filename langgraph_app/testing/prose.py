"""Sentences for the simulator: a source's own, and filler that claims nothing."""

import random
from collections.abc import Iterator

from langgraph_app.checks.text import split_sentences
from langgraph_app.checks.wording import faults_in, is_finished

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
