"""Finds and reads someone's drafts, in Markdown or Word."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from langgraph_app.article.markdown import escape
from langgraph_app.audit.drafts import ParsedDraft, parse_draft
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import one_line
from langgraph_app.research import elements
from langgraph_app.research.readers.decoding import decode

MAX_BYTES = 20_000_000
MAX_WORDS = 50_000
_TEXT = (".md", ".markdown", ".mdx", ".txt", "")
_IN_A_FOLDER = (".md", ".markdown", ".mdx", ".docx")


class EmptyDraft(BadInput):
    """In a folder, such a file is passed over."""


def drafts_in(paths: Sequence[Path], sources: Sequence[str]) -> list[Path]:
    """Each file once. Sources that lie within a folder are not among its drafts."""
    given = {Path(os.path.expanduser(source)).resolve() for source in sources}  # noqa: PTH111
    drafts: dict[Path, Path] = {}
    for path in paths:
        found = list(_walk(path, given)) if path.is_dir() else [path]
        if not found:
            raise BadInput(f"{path} holds no Markdown or DOCX draft.", remedy="Check its path.")
        drafts |= {draft.resolve(): draft for draft in found}
    return list(drafts.values())


def _walk(folder: Path, sources: set[Path]) -> Iterator[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        message = f"The folder {folder} cannot be read: {error.strerror}."
        raise BadInput(message, remedy="Check its permissions.") from error
    for path in paths:
        if path.name.startswith((".", "~$", "node_modules")) or path.resolve() in sources:
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _walk(path, sources)
        elif path.suffix.lower() in _IN_A_FOLDER and path.is_file():
            yield path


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
        text = decode(data)
        if suffix == ".mdx":
            text = text.replace("{/*", "<!--").replace("*/}", "-->")
        return _parse(name, text, language)
    except elements.Unreadable as error:
        raise BadInput(f"{one_line(name)} {error}") from error


def _parse(name: str, markdown: str, language: str) -> ParsedDraft:
    if len(markdown.split()) > MAX_WORDS or len(markdown) > 20 * MAX_WORDS:
        raise BadInput(f"{one_line(name)} has over {MAX_WORDS:,} words.", remedy="Split it.")
    draft = parse_draft(markdown, language)
    if not draft.document.words:
        raise EmptyDraft(f"{one_line(name)} has no text to check.", remedy="Check its path.")
    return draft


def _from_word(name: str, data: bytes, language: str) -> ParsedDraft:
    from langgraph_app.research.readers.word import read_docx

    parts = read_docx(data).elements
    lines = [line for n, part in enumerate(parts) for line in (*_lines(part, first=not n), "")]
    draft = _parse(name, "\n".join(lines), language)
    numbers, paragraph = {}, 0
    for number, line in enumerate(lines, 1):
        paragraph += bool(line.strip("|- `"))
        numbers[number] = paragraph
    paragraphs = {place: numbers[lines.start] for place, lines in draft.lines.items()}
    return replace(draft, lines={place: range(n, n + 1) for place, n in paragraphs.items()})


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
    plain = text.replace(elements.LINK, "").replace(elements.LINK_END, "")
    # The reader puts brackets round a raised marker, which may have its own.
    escaped = escape(re.sub(r"\[((?:\[[\d, –-]{1,40}\]){1,20})\]", r"\1", plain))
    return re.sub(r"\\\[([\d, –-]{1,40})\\\]", r"[\1]", escaped)
