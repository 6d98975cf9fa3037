"""Emphasis, links and code within a sentence. Checks read its plain text, and exports its spans."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from langgraph_app.article.document import Mark, MarkKind, Sentence

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CODE_SPAN = re.compile(r"(`[^`\n]+`)")
_KINDS: dict[str, MarkKind] = {"strong": "strong", "em": "emphasis", "link": "link"}


@dataclass(frozen=True)
class Span:
    """A stretch of a sentence in one style."""

    text: str
    code: bool = False
    marks: tuple[Mark, ...] = ()
    """Those that cover it, outermost first."""


def spans_of(sentence: Sentence) -> list[Span]:
    text = sentence.text
    code = {match.span() for match in CODE_SPAN.finditer(text)}
    edges = {0, len(text), *(n for span in code for n in span)}
    edges |= {n for mark in sentence.marks for n in (mark.start, mark.end) if 0 < n < len(text)}
    cuts = sorted(n for n in edges if not any(start < n < end for start, end in code))
    marks = sorted(sentence.marks, key=lambda mark: (mark.start, -mark.end))
    return [
        Span(
            text[start + 1 : end - 1] if (start, end) in code else text[start:end],
            (start, end) in code,
            tuple(mark for mark in marks if mark.start <= start and end <= mark.end),
        )
        for start, end in pairwise(cuts)
    ]


def part_of(sentence: Sentence, start: int, end: int) -> Sentence:
    """`sentence.text[start:end]`, with the marks that fall there."""
    marks = tuple(
        mark.model_copy(
            update={"start": max(mark.start, start) - start, "end": min(mark.end, end) - start}
        )
        for mark in sentence.marks
        if mark.start < end and start < mark.end
    )
    return sentence.model_copy(update={"text": sentence.text[start:end], "marks": marks})


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(["emphasis", "link", "backticks", "escape"])


def read_inline(markdown: str) -> Sentence:
    """One line of Markdown. All but emphasis, links and code stays text, for the gate to see."""
    text, marks, opened = "", list[Mark](), list[tuple[int, str]]()
    for token in _parser().parseInline(" ".join(markdown.split()))[0].children or ():
        name = token.type.rpartition("_")[0]
        if token.nesting == 1:
            opened.append((len(text), str(token.attrs.get("href", ""))))
        elif token.nesting == -1:
            start, url = opened.pop()
            if start < len(text):
                marks.append(Mark(kind=_KINDS[name], start=start, end=len(text), url=url))
        else:
            text += f"`{token.content}`" if token.type == "code_inline" else token.content
    # An inner mark closes first, and stays the inner one where two cover the same words.
    marks.reverse()
    marks.sort(key=lambda mark: (mark.start, -mark.end))
    return Sentence(text=text, marks=tuple(marks))
