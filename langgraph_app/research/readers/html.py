"""HTML, which Markdown and Word files also become on their way in."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from langgraph_app.research.cleaning import is_pointer, tidy
from langgraph_app.research.elements import (
    LINK,
    LINK_END,
    Code,
    Element,
    Heading,
    Item,
    Layout,
    Listing,
    Paragraph,
    Table,
    check_table,
)
from langgraph_app.research.readers.decoding import decode

_TEMPLATE_TAG = re.compile(r"\{%[^{}]{0,2000}?%\}|\{#[^{}]{0,2000}?#\}|<\?php[^?]{0,2000}\?>")
_NEVER_TEXT = (
    "script, style, template, noscript, svg, iframe, nav, footer, button, select, textarea, dialog,"
    "del, s, [hidden], [aria-hidden=true], [role=navigation], [role=banner], [role=contentinfo],"
    "[role=search], [role=dialog], [style*='display:none'], [style*='display: none'],"
    "[style*='visibility:hidden'], [style*='visibility: hidden'], sup:has(a), a.headerlink"
)
_FURNITURE_NAME = re.compile(
    r"(?:^|[\s_-])(?:breadcrumbs?|nav|navbar|navbox|navigation|menu|sidebar|cookies?|consent|footer"
    r"|toc|pagination|newsletter|advert|ads|sharing|comments|editsection|sr-only)(?:$|[\s_-])",
    re.IGNORECASE,
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *[
        "p",
        "div",
        "section",
        "article",
        "main",
        "header",
        "aside",
        "blockquote",
        "figure",
        "figcaption",
        "form",
        "fieldset",
    ],
    *[
        "ul",
        "ol",
        "li",
        "dl",
        "dt",
        "dd",
        "table",
        "thead",
        "tbody",
        "tfoot",
        "tr",
        "td",
        "th",
        "pre",
        "hr",
        "details",
        "summary",
        "address",
    ],
    "center",
}
_ANY_HEADING = ",".join(_HEADINGS)
_MAX_SPAN = 50


def read_html(data: bytes) -> Layout:
    return layout_of(decode(data))


def layout_of(html: str) -> Layout:
    tree = LexborHTMLParser(_TEMPLATE_TAG.sub("", html))
    title = tree.css_first("title")
    named = title.text() if title else ""
    if tree.body is None:
        return Layout([], named)
    _remove_furniture(tree.body)
    return Layout(list(_blocks(tree.css_first("main, [role=main]") or tree.body)), named)


def _remove_furniture(body: Node) -> None:
    half = len(body.text()) / 2
    marked = [node for node in body.css("[class], [classname], [id]") if _is_furniture(node, half)]
    banners = [node for node in body.css("body > header") if not node.css_first("h1")]
    for node in (*body.css(_NEVER_TEXT), *marked, *banners):
        node.decompose(recursive=False)


def _is_furniture(node: Node, half: float) -> bool:
    # An id made from a heading, such as "cookies", says what a section is about.
    keys = ("class", "classname") if node.css_first(_ANY_HEADING) else ("class", "classname", "id")
    if not _FURNITURE_NAME.search(" ".join(node.attributes.get(key) or "" for key in keys)):
        return False
    # A wrapper such as "has-sidebar" holds the article itself.
    return not node.css_first("h1, main, article") and len(node.text()) < half


def _blocks(parent: Node) -> Iterator[Element]:
    run: list[Node] = []
    for node in parent.iter(include_text=True):
        if node.tag in _BLOCKS or (node.child and _wraps_blocks(node)):
            yield from _paragraph(run)
            run = []
            yield from _block(node)
        else:
            run.append(node)
    yield from _paragraph(run)


def _wraps_blocks(node: Node) -> bool:
    if node.tag == "a":
        # Round a heading alone it is a heading. Round more, it is a teaser for another page.
        return bool(node.css_first(_ANY_HEADING)) and not node.css_first("p")
    return any(inner.tag in _BLOCKS for inner in node.traverse())


def _block(node: Node) -> Iterator[Element]:
    if node.tag in _HEADINGS:
        yield Heading(tidy(_text(node)).strip(" ¶#"), _HEADINGS[node.tag])
    elif node.tag in ("ul", "ol") and not node.css_first(f"{_ANY_HEADING}, table, pre"):
        yield Listing(_items(node))
    elif node.tag == "dl":
        yield Listing(_definitions(node))
    elif node.tag == "table" and not node.css_first(f"td table, {_ANY_HEADING}"):
        yield from _table(node)
    elif node.tag == "pre":
        yield Code(node.text())
    else:
        yield from _blocks(node)


def _paragraph(run: list[Node]) -> Iterator[Element]:
    text = " ".join("".join(map(_inline, run)).split())
    if not any(map(str.isalpha, text)):
        return
    worded = [node for node in run if any(map(str.isalnum, node.text()))]
    if all(node.tag == "a" and "href" in node.attributes for node in worded):
        return
    bold = all(node.tag in ("strong", "b") for node in worded)
    if bold and len(text.split()) <= 12 and not text.endswith((".", "!", ":")):
        yield Heading(text, 7)
    else:
        yield Paragraph(text)


def _inline(node: Node, line_break: str = " ") -> str:
    if node.is_text_node:
        return node.text_content or ""
    inner = "".join(_inline(child, line_break) for child in node.iter(include_text=True))
    if node.tag == "a" and "href" in node.attributes:
        return LINK + inner + LINK_END
    if node.tag == "sup" and inner.strip().isdigit():
        # Joined to the number before it, a footnote's mark would change that number.
        return inner.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    if node.tag in ("br", "li", "p"):
        return inner + line_break
    return f" {inner} " if node.tag in _BLOCKS else inner


def _text(node: Node) -> str:
    return " ".join(_inline(node).split())


def _items(listing: Node) -> list[Item]:
    items: list[Item] = []
    for node in listing.iter():
        if node.tag in ("ul", "ol") and items:
            items[-1].children += _items(node)
            continue
        parts = list(node.iter(include_text=True))
        own = "".join(_inline(part) for part in parts if part.tag not in ("ul", "ol"))
        children = [item for part in parts if part.tag in ("ul", "ol") for item in _items(part)]
        worded = [part for part in parts if any(map(str.isalnum, part.text()))]
        link = node.tag == "a" or (bool(worded) and all(part.tag == "a" for part in worded))
        items.append(Item(" ".join(own.split()), children, link))
    return items


def _definitions(listing: Node) -> list[Item]:
    items, term = [], ""
    for node in listing.css("dt, dd"):
        if node.tag == "dt":
            term = _text(node).rstrip(":")[:200]
        else:
            items.append(Item(f"{term}: {_text(node)}" if term else _text(node)))
    return items


def _table(table: Node) -> Iterator[Element]:
    rows = [row for row in table.css("tr") if row.text(strip=True)]
    grid = _grid(rows)
    if len(grid) < 2 or max(map(len, grid)) < 2:
        # One row or one column is a box drawn round text.
        yield from _blocks(table)
        return
    heads = next((index for index, row in enumerate(rows) if not _is_header(row)), 1)
    caption = table.css_first("caption")
    yield Table.from_grid(grid, heads, _text(caption) if caption else "")


def _is_header(row: Node) -> bool:
    in_head = row.parent is not None and row.parent.tag == "thead"
    return in_head or all(cell.tag == "th" or not cell.text(strip=True) for cell in row.iter())


def _grid(rows: list[Node]) -> list[list[str]]:
    """Cells by row and column, with a merged cell repeated in each place that it covers."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    cells = characters = 0
    for top, row in enumerate(rows):
        column = 0
        for cell in row.iter():
            while column in grid[top]:
                column += 1
            text, down, across = _cell_text(cell), _span(cell, "rowspan"), _span(cell, "colspan")
            cells, characters = cells + down * across, characters + down * across * len(text)
            check_table(cells, characters)
            for line in grid[top : top + down]:
                line.update(dict.fromkeys(range(column, column + across), text))
    return [[line.get(at, "") for at in range(max(line, default=0) + 1)] for line in grid]


def _cell_text(cell: Node) -> str:
    lines = (line.strip() for line in _inline(cell, "\0").split("\0"))
    text = ""
    for line in filter(None, (tidy(line) for line in lines if not is_pointer(line))):
        runs_on = text.endswith((".", ",", ":", ";")) or line[0] == "(" or line[0].islower()
        text += line if not text else f" {line}" if runs_on else f", {line}"
    return text


def _span(cell: Node, name: str) -> int:
    value = cell.attributes.get(name) or ""
    return max(1, min(int(value[:4]), _MAX_SPAN)) if value.isdecimal() else 1
