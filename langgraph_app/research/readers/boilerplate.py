"""Removes from HTML what is not evidence: hidden text, comments, and a site's navigation."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

import tinycss2
from selectolax.lexbor import LexborHTMLParser, SelectolaxError
from selectolax.lexbor import LexborNode as Node

from langgraph_app.checks.text import split_sentences
from langgraph_app.research.cleaning import tidy
from langgraph_app.research.elements import (
    LINK,
    LINK_END,
    Element,
    Heading,
    ItemList,
    ListItem,
    Paragraph,
)

ANY_HEADING = "h1,h2,h3,h4,h5,h6"
_NEVER_TEXT = (
    "script, style, template, noscript, svg, iframe, del, s, strike, [hidden], a.headerlink,"
    "option:not([selected]), datalist, dialog:not([open]), annotation, annotation-xml, rt, rp,"
    ".mw-editsection, sup.reference, sup:has(a[href^='#'])"
)
_HIDING = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|text-decoration(?:-line)?\s*:[^;]*line-through|opacity\s*:\s*0(?![.\d])"
    r"|(?:left|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
_WHITE = re.compile(r"(?<![\w-])color\s*:\s*(?:white|#fff(?:fff)?)\b", re.IGNORECASE)
_NO_SIZE = re.compile(r"font-size\s*:\s*0(?![.\d])", re.IGNORECASE)
_SHIFTING = re.compile(
    r"vertical-align\s*:\s*su(?:per|b)|position\s*:\s*relative.*top\s*:\s*-", re.IGNORECASE
)
_COMMENTS = re.compile(
    r"(?:^|\s)(?:comments(?:[_-](?:area|section|list|container|wrapper))?|disqus_thread|msocomtxt"
    r"|comment(?:[_-]?(?:list|body|thread|section|content|\d+))|(?:user|reader|post)[_-]comments?)(?:$|\s)",
    re.IGNORECASE,
)
_SITE = (
    "nav, footer, button, select, textarea, [aria-hidden=true], [role=navigation], [role=banner],"
    "[role=contentinfo], [role=search], [role=dialog]"
)
_BOILERPLATE_NAME = re.compile(
    r"(?:^|[\s_-])(?:breadcrumbs?|nav|navbar|navbox|navigation|menu|sidebar|cookies?|consent|footer"
    r"|toc|pagination|newsletter|advert|ads|sharing|comments|editsection|sr-only)(?:$|[\s_-])",
    re.IGNORECASE,
)
_MAX_RULES = 500
SHIFT = "data-shift"
"""`sup` or `sub`, on text that a style raises or lowers."""
_NOT_EVIDENCE = re.compile(
    r"(?:table of )?contents|references|bibliography|see also|external links|further reading"
    r"|related (?:articles|posts|links)|on this page|share this.*",
    re.IGNORECASE,
)
_ADDRESS_ALONE = re.compile(f"{LINK}[^{LINK_END}]*{LINK_END}(?: \\(\\S+\\))?[ /›»>]*")
_URL = r"(?:https?://|www\.)\S+"
_ASIDE = re.compile(
    rf" ?\(\s*{LINK}?(?:https?://|www\.)[^\s()]+\s*\)| \((?:PDF|XLSX?|DOCX?|CSV)\)"
    rf"|(?<=[.!?]) {LINK}[^{LINK_END}\d]{{0,60}}{LINK_END}\.?$"
)
"""A URL or a file type in brackets, and a link left standing after the last sentence."""
_BOILERPLATE = re.compile(
    r"\{\{|\{%|\b(?:click|tap) here\b|\ball rights reserved\b|^©|^copyright (?:©|\d)"
    r"|\b(?:this (?:web)?site|we) uses? cookies\b|^(?:skip|back|return) to (?:top|main|content)"
    r"|^for (?:more|further|additional) (?:information|details|info)\b"
    r"|^(?:you can |to )?(?:learn|read|find out|see|view) more\b|^\(?see (?:also )?(?:page|p\.) ?\d"
    r"|^(?:click|tap|hover) (?:on|over) .{0,60}\b(?:for (?:a|more|details)|to (?:see|learn|view))\b"
    r"|^to (?:see|view) .{0,80}\bclick\b",
    re.IGNORECASE,
)
_SUSPECT = re.compile(
    rf"[{{©{LINK}]|://|www\.|\.(?:gov|com|org|net|edu)\b|\b(?:see (?:also )?p|click|tap|hover"
    r"|rights|copyright|cookies|(?:skip|back|return) to|for (?:more|further|additional)"
    r"|(?:learn|read|out|see|view) more)",
    re.IGNORECASE,
)
"""A quick test that spares most paragraphs from being split into sentences."""
_LINKED = re.compile(rf"{LINK}|{_URL}|\b\w+\.(?:gov|com|org|net|edu)\b")
_SENDS = re.compile(
    r"(?:\w+, )?(?:online )?(?:you can (?:also )?\w+|please|see|view|visit|download|explore|read"
    r"|review|browse|check out|learn|find|subscribe|sign up|follow|like|pin|share|tweet)\b",
    re.IGNORECASE,
)
_REFERS = re.compile(
    r"[,;] (?:please )?(?:see|visit)\b|\bhere\W*$|(?:://|www\.)\S{1,300}$"
    r"|\bfor more (?:information|details)\b"
    r"|\b(?:can be (?:found|seen|viewed)|available) (?:online )?(?:at|here)\b"
)
_A_FIGURE = re.compile(r"[$€£]\d|\d ?(?:%|percent|million|billion)")


def remove_hidden(tree: LexborHTMLParser, body: Node) -> None:
    hidden = [*body.css(_NEVER_TEXT), *_comments(body), *_unticked(body)]
    plain = not tree.css_first("link[rel=stylesheet]") and not any(
        "background" in sheet.text() for sheet in tree.css("style")
    )
    for node, style in _styles(tree, body):
        white = plain and _WHITE.search(style) and not _has_background(node)
        sizeless = _NO_SIZE.search(style) and not any(node.iter())
        if white or sizeless or _HIDING.search(style):
            hidden.append(node)
        elif shift := _SHIFTING.search(style):
            node.attrs[SHIFT] = "sub" if shift[0].endswith("b") else "sup"
    for node in hidden:
        if node.tag in ("td", "th"):
            # The cells after it must stay under their headers.
            for child in list(node.iter(include_text=True)):
                child.decompose(recursive=False)
        elif node.tag not in ("body", "html"):
            node.decompose(recursive=False)


def _has_background(node: Node) -> bool:
    around = [*node.css("[style], [bgcolor]"), node]
    while around[-1].parent is not None and around[-1].tag != "html":
        around.append(around[-1].parent)
    return any(re.search("background|bgcolor|position", str(one.attributes)) for one in around)


def _styles(tree: LexborHTMLParser, body: Node) -> Iterator[tuple[Node, str]]:
    """Inline styles, and the page's own rules that hold on every screen."""
    yield from ((node, node.attributes["style"] or "") for node in body.css("[style]"))
    sheets = [sheet for sheet in tree.css("style") if sheet.attributes.get("media") != "print"]
    css = "\n".join(sheet.text() for sheet in sheets)
    rules = [
        (tinycss2.serialize(rule.prelude).strip(), style)
        for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True)
        if rule.type == "qualified-rule"
        and (_HIDING.search(style := tinycss2.serialize(rule.content)) or _SHIFTING.search(style))
    ]
    for selector, style in rules[:_MAX_RULES]:
        try:
            nodes = [] if ":" in selector else body.css(selector)
        except SelectolaxError:
            continue  # A browser skips a rule that it cannot parse, too.
        # A section that a rule hides is a tab or a slide, which another rule shows.
        struck = "line-through" in style
        yield from ((node, style) for node in nodes if struck or not node.css_first(ANY_HEADING))


def _comments(body: Node) -> Iterator[Node]:
    for node in body.css("[class*=omment], [id*=omment], #disqus_thread, .msocomtxt"):
        named = f"{node.attributes.get('class') or ''} {node.attributes.get('id') or ''}"
        block = node.tag in ("div", "section", "aside", "article", "ol", "ul", "li")
        if (
            block
            and (_COMMENTS.search(named) or "comment" in named.split())
            and not node.css_first("h1, main")
        ):
            yield node
    yield from body.css("[itemprop=comment], [itemtype$='/Comment']")
    # Google Docs marks the place with a link, and puts each comment in a box at the end.
    yield from body.css(
        "a[href^='#cmnt']:not([href^='#cmnt_ref']), div:has(> p > a[href^='#cmnt_ref']),"
        "p:has(> a[href^='#cmnt_ref'])"
    )


def _unticked(body: Node) -> Iterator[Node]:
    """Boxes become the signs ☐ and ☒, as other formats write them."""
    for box in body.css("input"):
        kind, value = box.attributes.get("type") or "text", box.attributes.get("value") or ""
        if kind in ("checkbox", "radio"):
            box.insert_before("☒ " if "checked" in box.attributes else "☐ ")
        elif kind in ("text", "number", "date", "email") and value:
            box.insert_before(f" {value} ")
        yield box


def remove_navigation(body: Node) -> None:
    """From a user's file, only what calls itself navigation, is all links and has no figure."""
    for node in body.css("nav, [role=navigation]"):
        text = "".join(node.text().split())
        linked = sum(len("".join(link.text().split())) for link in node.css("a[href]"))
        if linked == len(text) and not re.search(r"\d", text):
            node.decompose(recursive=False)


def remove_site(body: Node) -> None:
    """From a fetched page, all that stands round the article."""
    half = len(body.text()) / 2
    # A wrapper such as "has-sidebar" holds the article itself.
    named = [node for node in _named_boilerplate(body) if len(node.text()) < half]
    banners = [node for node in body.css("body > header") if not node.css_first("h1")]
    for node in (*body.css(_SITE), *named, *banners):
        node.decompose(recursive=False)


def _named_boilerplate(body: Node) -> Iterator[Node]:
    for node in body.css("[class], [classname], [id]"):
        names = node.attributes
        classes = f"{names.get('class') or ''} {names.get('classname') or ''}"
        # An id made from a heading, such as "cookies", says what a section is about.
        named = _BOILERPLATE_NAME.search(classes) or (
            _BOILERPLATE_NAME.search(names.get("id") or "") and not node.css_first(ANY_HEADING)
        )
        if named and node.tag != "body" and not node.css_first("h1, main, article"):
            yield node


def without_boilerplate(elements: list[Element]) -> Iterator[Element]:
    skipping, led = False, False
    seen: set[str] = set()
    for element in elements:
        if isinstance(element, Heading):
            skipping = bool(_NOT_EVIDENCE.fullmatch(tidy(element.text).rstrip(":")))
            seen = set()
        if skipping:
            continue
        if isinstance(element, Paragraph):
            text = _own_sentences(element.text)
            if text and text not in seen and not _ADDRESS_ALONE.fullmatch(element.text):
                seen.add(text)
                yield element if text == tidy(element.text) else Paragraph(text, element.place)
        elif not isinstance(element, ItemList):
            yield element
        elif led or not all(item.link or not item.text for item in element.items):
            yield replace(element, items=_items(element.items))
        led = isinstance(element, Paragraph) and element.text.endswith(":")


def _items(items: list[ListItem]) -> list[ListItem]:
    return [ListItem(_own_sentences(item.text), _items(item.children)) for item in items]


def _own_sentences(text: str) -> str:
    text = _ASIDE.sub("", text)
    if not _SUSPECT.search(text):
        return tidy(text)
    # The splitter must see plain text, so links are found again by counting characters.
    links = list(accumulate(_length(tidy(part)) for part in text.split(LINK)[:-1]))
    kept, end = [], 0
    for sentence in split_sentences(tidy(text)):
        start, end = end, end + _length(sentence)
        linked = bisect_left(links, start) < bisect_left(links, end)
        if not (
            _BOILERPLATE.search(sentence)
            or _only_links_away(LINK + sentence if linked else sentence)
        ):
            kept.append(sentence)
    return " ".join(kept)


def _length(text: str) -> int:
    return len(text) - text.count(" ")


def _only_links_away(sentence: str) -> bool:
    """Whether it has a link, sends the reader to it, and gives no figure of its own."""
    if not _LINKED.search(sentence):
        return False
    plain = tidy(sentence)
    points = _SENDS.match(plain) or _REFERS.search(plain)
    return bool(points) and not _A_FIGURE.search(re.sub(_URL, "", plain))
