"""Markdown and plain text."""

import html
import re
from itertools import pairwise

from markdown_it import MarkdownIt

from langgraph_app.research.elements import Element, Heading, Layout, Paragraph
from langgraph_app.research.readers.decoding import decode
from langgraph_app.research.readers.html import layout_of

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?=[\w#\"-]+\s*[:=]|#\s.*\n\w+:)(.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)",
    re.DOTALL,
)
_TITLE = re.compile(r"^title\s*[:=]\s*[\"']?(.*?)[\"']?$", re.MULTILINE | re.IGNORECASE)
_FOOTNOTE_MARK = re.compile(r"\[\^[\w-]+\]:?")
_LITERAL_STAR = re.compile(r"(\w)\*")
_BULLET = re.compile(r"^([ \t]*)[•◦▪‣·–]\s+", re.MULTILINE)


def read_markdown(data: bytes) -> Layout:
    return markdown_layout(decode(data))


def markdown_layout(text: str) -> Layout:
    title = None
    if front := _FRONT_MATTER.match(text):
        title, text = _TITLE.search(front[2]), text[front.end() :]
    # In documents, indented lines are far more often prose or HTML than code.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code")
    layout = layout_of(parser.render(_BULLET.sub(r"\1- ", _FOOTNOTE_MARK.sub("", text))))
    return Layout(layout.elements, title[1] if title else "")


def read_text(data: bytes) -> Layout:
    """Plain text borrows Markdown's lists and underlined headings, but holds no tags."""
    text = html.escape(decode(data), quote=False)
    elements = markdown_layout(_LITERAL_STAR.sub(r"\1\\*", text)).elements
    for at, (element, following) in enumerate(pairwise(elements)):
        if isinstance(element, Paragraph) and _is_title(element) and not _is_title(following):
            elements[at] = Heading(element.text, 2 if at else 1)
    return Layout(elements)


def _is_title(element: Element) -> bool:
    text = element.text if isinstance(element, Paragraph) else ""
    states = re.search(r"[:$€£%]|\d[.,]\d", text)
    return len(text.split()) <= 8 and text[-1:].isalnum() and not states
