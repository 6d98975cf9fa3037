"""The Unicode bidirectional algorithm (UAX 9), for text without explicit embeddings."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby
from typing import TypeVar

T = TypeVar("T")

# One letter a class, so that each rule is a substitution.
_LETTERS = {"L": "L", "R": "R", "AL": "A", "EN": "e", "AN": "a", "ES": "+", "ET": "%", "CS": ","}
_LETTERS |= {"NSM": "m", "BN": "m"}
_BRACKETS = dict(zip("([{（［｛", ")]}）］｝", strict=True))
_RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefe\U00010800-\U00010fff\U0001e800-\U0001efff]"
)


def levels_of(text: str, right_to_left: bool) -> list[int]:
    """Each character's level. Odd levels run from right to left."""
    if not right_to_left and not _RIGHT_TO_LEFT.search(text):
        return [0] * len(text)
    base = "R" if right_to_left else "L"
    classes = "".join(_LETTERS.get(unicodedata.bidirectional(c), "n") for c in text)
    weak = _resolve_weak(base + classes)[1:]
    sides = _pair_brackets(text, re.sub("[ae]", "R", weak), base)
    resolved = re.sub(
        r"(?<=(\w))n+(?=(\w))", lambda m: (m[1] if m[1] == m[2] else base) * len(m[0]),
        base + sides + base,
    )[1:-1]  # fmt: skip
    level = {"R": 1, "L": 2 if right_to_left else 0}
    return [2 if w in "ae" else level[side] for w, side in zip(weak, resolved, strict=True)]


def visual_order(items: Sequence[T], levels: Sequence[int]) -> list[T]:
    """One line's items from left to right."""
    pairs = list(zip(items, levels, strict=True))
    for level in range(max(levels, default=0), 0, -1):
        runs = [(deep, list(run)) for deep, run in groupby(pairs, lambda p: p[1] >= level)]  # noqa: B023
        pairs = [pair for deep, run in runs for pair in (reversed(run) if deep else run)]
    return [item for item, _ in pairs]


def _resolve_weak(classes: str) -> str:
    """Rules W1 to W7: marks, digits and the signs between them."""
    classes = re.sub("([^m])m+", lambda m: m[1] * len(m[0]), classes)
    classes = re.sub("A[^LRA]*", lambda m: m[0].replace("e", "a"), classes).replace("A", "R")
    classes = re.sub("(?<=a),(?=a)", "a", re.sub("(?<=e)[+,](?=e)", "e", classes))
    classes = re.sub("[%e]+", lambda m: "e" * len(m[0]) if "e" in m[0] else m[0], classes)
    classes = re.sub("[%+,]", "n", classes)
    return re.sub("L[^LR]*", lambda m: m[0].replace("e", "L"), classes)


def _pair_brackets(text: str, sides: str, base: str) -> str:
    """Rule N0: both brackets of a pair face the same way."""
    resolved = list(sides)
    for start, end in sorted(_bracket_pairs(text)):
        inside = set(resolved[start + 1 : end]) - {"n"}
        if inside:
            before = next(
                (resolved[i] for i in range(start - 1, -1, -1) if resolved[i] != "n"), base
            )
            resolved[start] = resolved[end] = base if base in inside else before
    return "".join(resolved)


def _bracket_pairs(text: str) -> list[tuple[int, int]]:
    pairs = []
    open_at: list[int] = []
    for index, character in enumerate(text):
        if character in _BRACKETS:
            if len(open_at) == 63:  # The standard's own limit.
                break
            open_at.append(index)
        elif matching := [n for n, at in enumerate(open_at) if _BRACKETS[text[at]] == character]:
            pairs.append((open_at[matching[-1]], index))
            del open_at[matching[-1] :]
    return pairs
