"""Reads someone's draft, in Markdown or Word, so that the gate can check it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath

from langgraph_app.checks.drafts import ParsedDraft, parse_draft
from langgraph_app.core.errors import BadInput
from langgraph_app.core.markdown import escape
from langgraph_app.core.types import one_line
from langgraph_app.research import elements
from langgraph_app.research.readers.decoding import decode

MAX_BYTES = 20_000_000
MAX_WORDS = 50_000
_TEXT = (".md", ".markdown", ".mdx", ".txt", "")
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_LINK = re.compile(
    r"(!?)\[([^\[\]\n]{0,500})\](?:\((?:[^()\n]|\([^()\n]{0,200}\)){0,1000}\)|\[[A-Za-z][^\[\]\n]{0,100}\])"
)
_DEFINITION = re.compile(r"^ {0,3}\[[^\[\]\n]{1,100}\]:[ \t].*$", re.MULTILINE)
_ADDRESS = re.compile(r"<https?://[^\s<>]+>")


def read_draft(name: str, data: bytes, language: str = "en") -> ParsedDraft:
    """In a Word file, which has no lines, a place's line is the number of its paragraph."""
    suffix = PurePath(name).suffix.lower()
    if suffix != ".docx" and suffix not in _TEXT:
        raise BadInput(f"{one_line(name)} is not a draft.", remedy="Save it as Markdown or DOCX.")
    if len(data) > MAX_BYTES:
        raise BadInput(f"{one_line(name)} is over {MAX_BYTES // 10**6} MB.", remedy="Split it.")
    try:
        if suffix == ".docx":
            return _from_word(name, data, language)
        return _parse(name, _as_read(decode(data)), language)
    except elements.Unreadable as error:
        raise BadInput(f"{one_line(name)} {error}") from error


def _parse(name: str, markdown: str, language: str) -> ParsedDraft:
    if len(markdown.split()) > MAX_WORDS or len(markdown) > 20 * MAX_WORDS:
        raise BadInput(f"{one_line(name)} has over {MAX_WORDS:,} words.", remedy="Split it.")
    draft = parse_draft(markdown, language)
    if not draft.document.words:
        raise BadInput(f"{one_line(name)} has no text to check.", remedy="Check its path.")
    return draft


def _as_read(markdown: str) -> str:
    """Without comments, pictures and addresses, but with every line where it was."""
    markdown = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), markdown)
    markdown = _ADDRESS.sub("", _DEFINITION.sub("", markdown))
    return _LINK.sub(_link_text, markdown)


def _link_text(link: re.Match[str]) -> str:
    is_a_marker = link[2].strip("^").isdigit() and len(link[2]) < 4
    return "" if link[1] else f"[{link[2]}]" if is_a_marker else link[2]


def _from_word(name: str, data: bytes, language: str) -> ParsedDraft:
    from langgraph_app.research.readers.word import read_docx

    parts = read_docx(data).elements
    lines = [line for n, part in enumerate(parts) for line in (*_lines(part, first=not n), "")]
    draft = _parse(name, "\n".join(lines), language)
    numbers, paragraph = {}, 0
    for number, line in enumerate(lines, 1):
        paragraph += bool(line.strip("|- `"))
        numbers[number] = paragraph
    return replace(draft, lines={place: numbers[line] for place, line in draft.lines.items()})


def _lines(part: elements.Element, *, first: bool) -> Iterator[str]:
    if isinstance(part, elements.Heading):
        yield f"{'#' if first else '##'} {_inline(part.text)}"
    elif isinstance(part, elements.Listing):
        yield from _items(part.items)
    elif isinstance(part, elements.Table):
        width = max(map(len, (part.header, *part.rows)))
        for row in ([*part.header, *[""] * width][:width], ["---"] * width, *part.rows):
            yield "|" + "|".join(_inline(cell).replace("|", r"\|") for cell in row) + "|"
    else:
        # An entity is no markup, so a paragraph that opens with "#" or "1." stays a paragraph.
        text = _inline(part.text)
        yield f"&#{ord(text[0])};{text[1:]}" if re.match(r"[#>+=|\d-]", text) else text


def _items(items: list[elements.Item]) -> Iterator[str]:
    for item in items:
        yield f"- {_inline(item.text)}"
        yield from _items(item.children)


def _inline(text: str) -> str:
    escaped = escape(text.replace(elements.LINK, "").replace(elements.LINK_END, ""))
    return re.sub(r"\\\[([\d, –-]{1,40})\\\]", r"[\1]", escaped)
