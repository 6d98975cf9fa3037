"""HTML, which Markdown and Word files also become on their way in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from langgraph_app.research.cleaning import decode, ended, tidy, without_unticked
from langgraph_app.research.elements import (
    LINK,
    LINK_END,
    Code,
    Element,
    Heading,
    ItemList,
    Layout,
    ListItem,
    Paragraph,
    Unreadable,
    joined_lines,
    lowered,
    raised,
)
from langgraph_app.research.readers.boilerplate import (
    ANY_HEADING,
    SHIFT,
    remove_hidden,
    remove_navigation,
    remove_site,
)
from langgraph_app.research.tables.grids import spread, tables_of

_FIELD = re.compile(r"[A-Z][\w -]{0,30}: ")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCK_TAGS = (
    f"{ANY_HEADING},p,div,section,article,main,header,footer,nav,aside,blockquote,figure,figcaption,"
    "form,fieldset,ul,ol,li,dl,dt,dd,table,thead,tbody,tfoot,tr,td,th,pre,hr,details,summary,"
    "address,center"
)
_BLOCKS = set(_BLOCK_TAGS.split(","))
_BREAK = "\0"
"""Marks a deliberate line break. The parser never passes this character through."""
_MAX_TAGS = 1_000_000
_MAX_ADDRESSES = 40
"""Past this many, a file is a page of links, and only those that stand alone keep theirs."""


def read_html(data: bytes) -> Layout:
    return layout_of(decode(data))


def read_page(data: bytes) -> Layout:
    return layout_of(decode(data), web=True, addresses=False)


def layout_of(html: str, *, web: bool = False, addresses: bool = True) -> Layout:
    """With `addresses`, a link's text is followed by where it leads."""
    if html.count("<") > _MAX_TAGS:
        raise Unreadable("has over a million tags. Split it, or save its tables as CSV.")
    tree = LexborHTMLParser(html)
    layout = _described(tree)
    if (body := tree.body) is None:
        return layout
    if any(re.search(r"\d", label.text()) for label in body.css("svg text")):
        layout.gaps.append("has figures in a drawing, as in a chart, which were left out.")
    remove_hidden(tree, body)
    if web:
        remove_site(body)
        body = tree.css_first("main, [role=main]") or body
    else:
        remove_navigation(body)
        layout.own_text = {"": body.text(separator=" ")}
    few = len(body.css("a[href^=http]")) <= _MAX_ADDRESSES
    layout.elements = list(_Walk(web, addresses, few).blocks(body))
    return layout


def _described(tree: LexborHTMLParser) -> Layout:
    meta: dict[str, list[str]] = {}
    for node in tree.css("meta[content]"):
        name = node.attributes.get("property") or node.attributes.get("name") or ""
        meta.setdefault(name.lower(), []).append(node.attributes["content"] or "")
    article = _linked_data(tree)

    def first(*names: str) -> list[str]:
        return next((meta[name] for name in names if name in meta), [""])

    title = tree.css_first("head > title")
    layout = Layout([], first("citation_title", "og:title")[0] or (title.text() if title else ""))
    layout.authors = _names(article.get("author")) or first(
        "citation_author", "author", "dc.creator"
    )
    site = first("citation_journal_title", "og:site_name", "dc.publisher")
    layout.publisher = (_names(article.get("publisher")) or site)[0]
    dates = first("article:published_time", "citation_publication_date", "date", "dc.date")
    layout.published = str(article.get("datePublished") or dates[0]).replace("/", "-")
    if "citation_title" in meta:
        layout.kind = "paper"
    elif "og:url" in meta or tree.css_first("link[rel=canonical]"):
        layout.kind = "web page"
    return layout


def _linked_data(tree: LexborHTMLParser) -> dict[str, Any]:
    for script in tree.css("script[type='application/ld+json']"):
        try:
            data = json.loads(script.text())
        except ValueError:
            continue  # The meta tags say the same.
        things = data.get("@graph", [data]) if isinstance(data, dict) else data
        for thing in things if isinstance(things, list) else ():
            if isinstance(thing, dict) and "datePublished" in thing:
                return thing
    return {}


def _names(value: object) -> list[str]:
    given = value if isinstance(value, list) else [value]
    names = (one.get("name") if isinstance(one, dict) else one for one in given)
    return [name for name in names if isinstance(name, str)]


@dataclass
class _Walk:
    web: bool
    addresses: bool
    few_links: bool
    given: set[str] = field(default_factory=set)
    """An address is given once."""

    def blocks(self, parent: Node) -> Iterator[Element]:
        run: list[Node] = []
        for node in parent.iter(include_text=True):
            if node.tag in _BLOCKS or (node.child and self._wraps_blocks(node)):
                yield from self._paragraph(run)
                run = []
                yield from self._block(node)
            else:
                run.append(node)
        yield from self._paragraph(run)

    def _wraps_blocks(self, node: Node) -> bool:
        if node.tag == "a" and self.web:
            # Round a heading alone it is a heading. Round more, it is a teaser for another page.
            return bool(node.css_first(ANY_HEADING)) and not node.css_first("p")
        return any(inner.tag in _BLOCKS for inner in node.traverse())

    def _block(self, node: Node) -> Iterator[Element]:
        if node.tag in _HEADINGS:
            text = _Walk(self.web, addresses=False, few_links=False).text(node)
            yield Heading(tidy(text).strip(" ¶").removesuffix(" #"), _HEADINGS[node.tag])
        elif node.tag in ("ul", "ol") and not node.css_first(f"{ANY_HEADING}, table, pre"):
            yield ItemList(self._items(node))
        elif node.tag == "dl" and not node.css_first("table, pre") and node.css_first("dd"):
            yield ItemList(self._definitions(node))
        elif node.tag == "table" and not node.css_first("td table, td h1, td h2, td h3"):
            yield from self._table(node)
        elif node.tag == "pre":
            yield Code(node.text())
        else:
            yield from self.blocks(node)

    def _paragraph(self, run: list[Node]) -> Iterator[Element]:
        worded = [node for node in run if any(map(str.isalnum, node.text()))]
        link = all(node.tag == "a" and "href" in node.attributes for node in worded)
        if not worded or (link and self.web):
            return
        raw = without_unticked("".join(self._inline(node, alone=link) for node in run), _BREAK)
        text = joined_lines(_lines(raw, _BREAK))
        lines = _lines(raw.replace(_BREAK, "\n"), "\n")
        if lines[1:] and all(_FIELD.match(line) for line in lines):
            text = " ".join(map(ended, lines))
        bold = all(node.tag in ("strong", "b") for node in worded)
        if (
            bold
            and len(text.split()) <= 12
            and not re.search(r"[.!:]$|[$€£%]|://|^\W*\d\S*$", text)
        ):
            yield Heading(text, 7)
        elif text:
            yield Paragraph(text, lines=lines if lines[1:] else [])

    def _inline(self, node: Node, alone: bool = False) -> str:
        if node.is_text_node:
            return node.text_content or ""
        if node.tag in ("mfrac", "msup", "msub"):
            parts = [self._inline(child).strip() for child in node.iter()]
            return _formula(node.tag, *[*parts, "", ""][:2])
        inner = "".join(self._inline(child) for child in node.iter(include_text=True))
        if node.tag == "a" and "href" in node.attributes:
            return LINK + inner + LINK_END + self._address(node, inner, alone)
        if (shift := node.attributes.get(SHIFT, node.tag)) == "sup":
            mark = raised(inner.replace(LINK, "").replace(LINK_END, ""))
            return f"{mark} " if inner.endswith(" ") else mark
        if shift == "sub":
            return lowered(inner)
        if node.tag == "br" or node.tag in _BLOCKS:
            return _BREAK + inner + _BREAK
        return f" {inner} " if node.tag in ("button", "option", "label") else inner

    def _address(self, link: Node, text: str, alone: bool) -> str:
        url = (link.attributes["href"] or "").strip()
        wanted = self.addresses and (self.few_links or alone) and url not in self.given
        if not (wanted and text.strip() and re.fullmatch(r"https?://[^\s()]{1,300}", url)):
            return ""
        self.given.add(url)
        return "" if url.rstrip("/") in text else f" ({url})"

    def text(self, node: Node) -> str:
        return joined_lines(_lines(without_unticked(self._inline(node), _BREAK), _BREAK))

    def _items(self, listing: Node) -> list[ListItem]:
        items: list[ListItem] = []
        for node in listing.iter():
            if node.tag in ("ul", "ol") and items:
                items[-1].children += self._items(node)
                continue
            parts = list(node.iter(include_text=True))
            own = "".join(self._inline(part) for part in parts if part.tag not in ("ul", "ol"))
            lists = (part for part in parts if part.tag in ("ul", "ol"))
            worded = [part for part in parts if any(map(str.isalnum, part.text()))]
            link = node.tag == "a" or (bool(worded) and all(part.tag == "a" for part in worded))
            text = joined_lines(_lines(without_unticked(own, _BREAK), _BREAK))
            items.append(ListItem(text, [item for one in lists for item in self._items(one)], link))
        return items

    def _definitions(self, listing: Node) -> list[ListItem]:
        items, term = [], ""
        for node in listing.css("dt, dd"):
            if node.tag == "dt":
                term = self.text(node).rstrip(":")[:200]
            elif not node.css_first("dd dd"):
                items.append(ListItem(f"{term}: {self.text(node)}" if term else self.text(node)))
        return items

    def _table(self, table: Node) -> Iterator[Element]:
        every = table.css("tr")
        given = set(self.given)
        spans = [
            [
                (self._cell(cell), _span(cell, "rowspan"), _span(cell, "colspan"))
                for cell in _cells(row)
            ]
            for row in every
        ]
        filled = [
            (row, cells) for row, cells in zip(every, spread(spans), strict=True) if any(cells)
        ]
        if len(filled) < 2 or all(len(set(cells) - {""}) < 2 for _, cells in filled):
            # One row or one column is a box drawn round text.
            self.given = given
            if len(filled) == 1 and max(map(len, filled[0][1])) < 200:
                texts = "\n".join(text for text, _ in groupby(filled[0][1])).split("\n")
                yield Paragraph(without_unticked(joined_lines(texts)))
            else:
                yield from self.blocks(table)
            return
        heads = next((at for at, (row, _) in enumerate(filled) if not _is_header(row, at)), 1)
        caption = table.css_first("caption")
        yield from tables_of(
            [cells for _, cells in filled], heads, self.text(caption) if caption else ""
        )

    def _cell(self, cell: Node) -> str:
        lines = list(
            filter(None, map(tidy, without_unticked(self._inline(cell), _BREAK).split(_BREAK)))
        )
        if lines[1:] and cell.css_first("li"):
            lines[:-1] = (line if line[-1] in ".,:;" else f"{line}," for line in lines[:-1])
        return "\n".join(lines)


def _lines(text: str, separator: str) -> list[str]:
    return [" ".join(words) for line in text.split(separator) if (words := line.split())]


def _formula(tag: str, first: str, second: str) -> str:
    if tag == "mfrac":
        return " " + "/".join(part if part.isalnum() else f"({part})" for part in (first, second))
    return first + (raised(second) if tag == "msup" else lowered(second))


def _cells(row: Node) -> list[Node]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _is_header(row: Node, at: int) -> bool:
    if row.parent is not None and row.parent.tag == "thead":
        return True
    cells = [cell for cell in _cells(row) if cell.text(strip=True)]
    bold = not at and all(
        "".join(one.text(strip=True) for one in cell.css("strong, b")) == cell.text(strip=True)
        and re.search(r"[^\W\d]|^\d{4}$", cell.text(strip=True))
        for cell in cells
    )
    return bold or all(cell.tag == "th" for cell in cells)


def _span(cell: Node, name: str) -> int:
    value = cell.attributes.get(name) or ""
    return max(1, int(value[:4])) if value.isdecimal() else 1
