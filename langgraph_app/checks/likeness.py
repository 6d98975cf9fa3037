"""Finds what became of a sentence or a section when a text was changed."""

from collections.abc import Sequence

from langgraph_app.article.document import Document, Section


def trigrams(text: str) -> frozenset[str]:
    """Letters, not words, so that a mended typo or a script without spaces still matches."""
    folded = text.casefold()
    return frozenset(folded[n : n + 3] for n in range(max(1, len(folded) - 2)))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))


def nearest(text: str, candidates: Sequence[frozenset[str]], floor: float = 0.5) -> int | None:
    """The index of the most alike of the candidates' `trigrams`, if any is alike enough."""
    own = trigrams(text)
    scores = [likeness(own, candidate) for candidate in candidates]
    return scores.index(max(scores)) if scores and max(scores) >= floor else None


def counterparts(old: Document, new: Document) -> list[int | None]:
    """For each new section, the old one that it was. None for one that was added."""

    def letters(section: Section) -> frozenset[str]:
        return trigrams(" ".join([section.heading, *(s.text for s in section.sentences)]))

    def score(s: int, was: int) -> float:
        heading = new.sections[s].heading
        named = 1 if heading and heading == old.sections[was].heading else 0
        stayed = 0.3 if s == was and len(before) == len(after) else 0
        return likeness(after[s], before[was]) + named + stayed

    before, after = [*map(letters, old.sections)], [*map(letters, new.sections)]
    pairs = [(score(s, was), s, was) for s in range(len(after)) for was in range(len(before))]
    found: list[int | None] = [None] * len(after)
    for alike, s, was in sorted(pairs, key=lambda pair: -pair[0]):
        if alike >= 0.3 and found[s] is None and was not in found:
            found[s] = was
    return found
