"""Markdown and plain text."""

import html
import re
from itertools import pairwise

from markdown_it import MarkdownIt

from langgraph_app.research.cleaning import decode, without_encoded
from langgraph_app.research.elements import Element, Heading, Layout, Paragraph, Unreadable
from langgraph_app.research.readers.html import layout_of

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=[\w#\"-]+\s*[:=]|#\s.*\n\w+:)(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)",
    re.DOTALL,
)
_FIELD = re.compile(r"^(\w+)[ \t]*[:=][ \t]*(.*(?:\n[ \t]*- .*)*)", re.MULTILINE)
_CODE = r"(?P<code>^[ \t]*(?P<fence>```|~~~)(?s:.*?)(?:^[ \t]*(?P=fence)|\Z)|`[^`\n]+`)"
_NOT_COMMONMARK = re.compile(
    rf"{_CODE}|(?P<note>^\[\^[\w-]+\]:)|(?P<mark>\[\^[\w-]+\])"
    r"|(?P<bullet>[•◦▪‣·–](?<![^\n \t].)[ \t]+)"
    r"|(?:^|(?<=[-*+] ))(?:(?P<open>\[ \])|(?P<ticked>\[[xX]\]))(?= )"
    r"|(?P<comment>\{>>[^{}]{0,2000}<<\}|\{--[^{}]{0,2000}--\})",
    re.MULTILINE,
)
_MAX_MARKS = 250_000
"""The parser takes about 2 kB for each."""
_MAX_DEPTH = 100
"""The parser drops whatever lies deeper. Each level of a list counts twice."""


def read_markdown(data: bytes) -> Layout:
    return markdown_layout(decode(data))


def markdown_layout(text: str) -> Layout:
    if sum(map(text.count, "|\n*_`[")) > _MAX_MARKS:
        raise Unreadable(
            f"has over {_MAX_MARKS:,} lines, table cells and marks. "
            "Split it, or save its tables as CSV."
        )
    fields: dict[str, str] = {}
    if front := _FRONT_MATTER.match(text):
        fields = {key.lower(): value.strip("\"' ") for key, value in _FIELD.findall(front[2])}
        text = text[front.end() :]
    layout = layout_of(_html(text))
    authors = fields.get("author") or fields.get("authors", "")
    names = re.split(r"\n\s*- |, " if authors.startswith("[") else r"\n\s*- ", authors)
    layout.authors = [name.strip("[]\"' ").removeprefix("name: ") for name in names]
    layout.title, layout.publisher = fields.get("title", ""), fields.get("publisher", "")
    layout.published = fields.get("date") or fields.get("published", "")
    return layout


def _html(text: str) -> str:
    # In documents, indented lines are far more often prose or HTML than code.
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_DEPTH})
    parser.enable(["table", "strikethrough"]).disable("code")
    tokens = parser.parse(_NOT_COMMONMARK.sub(_as_commonmark, without_encoded(text)))
    if any(token.level >= _MAX_DEPTH - 1 for token in tokens):
        raise Unreadable("is nested too deeply to read. Flatten its lists and quotations.")
    return str(parser.renderer.render(tokens, parser.options, {}))


def _as_commonmark(found: re.Match[str]) -> str:
    if found["code"]:
        return found[0]
    if found["bullet"]:
        start = found.string.rfind("\n", max(0, found.start() - 40), found.start()) + 1
        before = found.string[max(start, found.start() - 40) : found.start()]
        return found[0] if before.strip() else "- "
    return {"open": "☐", "ticked": "☒", "note": "\n"}.get(found.lastgroup or "", "")


def read_text(data: bytes) -> Layout:
    return text_layout(decode(data))


def text_layout(text: str) -> Layout:
    """Plain text borrows Markdown's lists and underlined headings, but holds no tags."""
    text = re.sub(r"(?<=\w)\*|\\", r"\\\g<0>", html.escape(text, quote=False))
    layout = markdown_layout(text)
    elements = layout.elements
    lines = elements[0].lines if elements and isinstance(elements[0], Paragraph) else []
    if 1 < len(lines) < 5 and lines[-1].startswith("By "):
        # A title, perhaps under the name of a column or over a subtitle, and then the byline.
        elements[:1] = [Heading(": ".join(lines[:-1]), 1), Paragraph(lines[-1])]
    for at, (element, following) in enumerate(pairwise(elements)):
        if (
            isinstance(element, Paragraph)
            and _is_title(element, at)
            and (not _is_title(following, 1) or (not at and _heads_prose(elements[1:3])))
        ):
            elements[at] = Heading(element.text, 2 if at else 1)
    return layout


def _heads_prose(elements: list[Element]) -> bool:
    """Whether the title is followed by one heading and then prose."""
    return len(elements) > 1 and not _is_title(elements[1], 1)


def _is_title(element: Element, at: int) -> bool:
    if not isinstance(element, Paragraph) or element.lines:
        return False
    text = element.text
    states = re.search(r"[:$€£%]|\d[.,]\d|^(?:Hi|Hello|Dear|By)\b", text)
    return len(text.split()) <= (8 if at else 20) and text[-1:].isalnum() and not states
