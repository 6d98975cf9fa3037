"""What differs between two rounds of one article."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

from langgraph_app.core.article import Article, Seo
from langgraph_app.core.document import Section

Mark = Literal["same", "del", "ins"]
_ALIKE = 0.5
"""Below this, a comparison word by word is harder to read than the two texts whole."""


class _Line(NamedTuple):
    key: str
    text: str
    passages: tuple[int, ...] = ()


@dataclass(frozen=True)
class Change:
    where: str
    keys: Sequence[str]
    """Of the new statements. None if text was only taken out."""
    pieces: Sequence[tuple[Mark, str]]

    @property
    def citations_only(self) -> bool:
        return all(mark == "same" for mark, _ in self.pieces)


def changes_between(
    old: Article, new: Article, old_seo: Seo | None = None, new_seo: Seo | None = None
) -> list[Change]:
    titles = [[_Line("title", article.document.title)] for article in (old, new)]
    found = list(_compared("Title", *titles))
    pairs = zip_longest(old.document.sections, new.document.sections, fillvalue=Section(blocks=()))
    for s, (before, after) in enumerate(pairs):
        found += _compared(after.heading or f"Section {s + 1}", _lines(s, before), _lines(s, after))
    return [*found, *_compared("Search listing", _listing(old_seo), _listing(new_seo))]


def _listing(seo: Seo | None) -> list[_Line]:
    return [_Line("seo-title", seo.title), _Line("description", seo.description)] if seo else []


def _lines(s: int, section: Section) -> list[_Line]:
    lines = [_Line(str(s), section.heading)]
    for b, block in enumerate(section.blocks):
        if fixed := block.code or " | ".join(block.header):
            lines.append(_Line(f"{s}-{b}", fixed))
        lines += [
            _Line(f"{s}-{b}-{n}", sentence.text, sentence.passages)
            for n, sentence in enumerate(block.sentences)
        ]
    return lines


def _compared(where: str, old: list[_Line], new: list[_Line]) -> Iterator[Change]:
    matcher = SequenceMatcher(None, [x[1:] for x in old], [x[1:] for x in new], autojunk=False)
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind != "equal":
            pieces = _pieces(_words(old[a:b]), _words(new[c:d]))
            yield Change(where, [line.key for line in new[c:d]], pieces)


def _words(lines: list[_Line]) -> list[str]:
    return [word for line in lines for word in line.text.split()]


def _pieces(old: list[str], new: list[str]) -> list[tuple[Mark, str]]:
    matcher = SequenceMatcher(None, old, new)
    whole = [("replace", 0, len(old), 0, len(new))]
    pieces: list[tuple[Mark, list[str]]] = []
    for kind, a, b, c, d in matcher.get_opcodes() if matcher.ratio() >= _ALIKE else whole:
        pieces += (
            [("same", new[c:d])] if kind == "equal" else [("del", old[a:b]), ("ins", new[c:d])]
        )
    return [(mark, " ".join(words)) for mark, words in pieces if words]
