"""Inspects a custom section. It refuses what breaks a rule, and never cleans anything up."""

from collections.abc import Iterator
from dataclasses import replace
from html.parser import HTMLParser

from selectolax.lexbor import LexborHTMLParser, LexborNode

from langgraph_app.core.ports import Fault
from langgraph_app.core.types import one_line, sha256
from langgraph_app.pages.checks.addresses import Approved, link_faults, load_faults
from langgraph_app.pages.checks.styles import inline_faults, sheet_faults, strings_in
from langgraph_app.pages.page import Custom

Tag = tuple[str, list[tuple[str, str | None]]]
_BLOCKS = frozenset(
    """
    div section article figure figcaption blockquote p h2 h3 h4 ul ol li dl dt dd table caption
    thead tbody tfoot tr th td details summary hr br header footer text
    """.split()
)
_ELEMENTS = _BLOCKS | frozenset(
    """
    a img span strong em b i small mark sub sup time abbr cite q code col colgroup svg g path circle
    ellipse rect line polyline polygon
    """.split()
)
_PAINTS = ("fill", "stroke")
_READ_OUT = ("alt", "title", "aria-label")
_PLAIN = frozenset(
    """
    class role lang dir width height colspan rowspan span scope datetime open start loading rel
    target viewbox d x y x1 x2 y1 y2 cx cy r rx ry points transform opacity stroke-width
    stroke-linecap stroke-linejoin stroke-dasharray fill-rule text-anchor focusable
    """.split()
) | frozenset(_READ_OUT)
_HOLDERS = "<main><section><div><div>"
"""The elements that page.html.jinja puts round a custom section."""
_SCRIPTS = {"script", "iframe", "object", "embed", "frame", "frameset", "applet"}


def root_id(section_id: str) -> str:
    return f"{section_id}-root"


def custom_faults(custom: Custom, section_id: str, approved: Approved) -> list[Fault]:
    """Each fault's kind is `root`, `script`, `address`, `style_scope` or `markup`."""
    root = root_id(section_id)
    scripts = replace(approved, files=())
    found = {
        "html": _html_faults(custom.html, root, approved),
        "css": sheet_faults(custom.css, root, approved),
        "dependencies": (f for url in custom.dependencies for f in _script_faults(url, scripts)),
    }
    faults = (replace(fault, path=(field,)) for field, some in found.items() for fault in some)
    return list(dict.fromkeys(faults))


def custom_lines(custom: Custom) -> list[str]:
    """What a visitor reads in it, a block a line, and where its links lead."""
    tree = LexborHTMLParser(custom.html)
    nodes = tree.css("body *")
    named = [node.attributes.get(name) or "" for node in nodes for name in _READ_OUT]
    styles = [f"a{{{node.attributes.get('style') or ''}}}" for node in nodes]
    shown = [text for css in (custom.css, *styles) for text in strings_in(css)]
    for node in nodes:
        gap = "\x1e" if node.tag in _BLOCKS - {"td", "th", "dd"} else " "
        if node.tag in _BLOCKS or node.tag == "span":
            node.insert_before(gap)
    blocks = tree.body.text().split("\x1e") if tree.body else []
    return [line for text in (*blocks, *named, *shown) if (line := one_line(text))]


def custom_links(custom: Custom) -> list[str]:
    return [node.attributes["href"] or "" for node in LexborHTMLParser(custom.html).css("[href]")]


def _script_faults(url: str, approved: Approved) -> Iterator[Fault]:
    yield from load_faults(url, approved)
    if url.partition("?")[0].lower().endswith(".css"):
        yield Fault(
            "style_scope", "A dependency is a script. A style sheet reaches the whole page."
        )


def _html_faults(html: str, root: str, approved: Approved) -> Iterator[Fault]:
    # Parsed where it will stand, and followed by a mark that it cannot forge. Markup that closes
    # its holder, or leaves something open, moves or swallows that mark.
    mark = sha256(html)
    tree = LexborHTMLParser(f"<!doctype html>{_HOLDERS}{html}<p>{mark}</p>")
    built = [(node.tag or "", list(node.attributes.items())) for node in tree.css("main *")]
    # A browser drops a misplaced tag or a repeated attribute. Those are refused as well.
    for tag in (*built, *_Tags.of(html)):
        yield from _tag_faults(tag, root, approved)
    if "<!" in html or "<?" in html:
        yield Fault("markup", "Take out comments and declarations.")
    if not _has_one_root(tree, root, mark):
        yield Fault("root", f'The HTML must be one closed <div id="{root}"> that holds all else.')


def _children(node: LexborNode | None) -> list[LexborNode]:
    found = node.iter(include_text=True) if node else ()
    return [child for child in found if child.tag != "-text" or child.text().strip()]


def _has_one_root(tree: LexborHTMLParser, root: str, mark: str) -> bool:
    held = _children(tree.body)
    for _ in range(_HOLDERS.count("<")):
        held = _children(held[0]) if len(held) == 1 else []
    if [node.tag for node in held] != ["div", "p"] or held[1].html != f"<p>{mark}</p>":
        return False
    return held[0].id == root and len(tree.css(f'[id="{root}"]')) == 1


def _tag_faults(tag: Tag, root: str, approved: Approved) -> Iterator[Fault]:
    name, attributes = tag
    if name in _SCRIPTS:
        yield Fault("script", f"<{name}> runs script. Declare a script under dependencies.")
    elif name in ("style", "link"):
        yield Fault("style_scope", f"<{name}> reaches the whole page. Put styles under css.")
    elif name not in _ELEMENTS:
        yield Fault("markup", f"The element <{name[:40]}> is not allowed.")
    if name == "img" and "alt" not in dict(attributes):
        yield Fault("markup", "An image needs an alt attribute.")
    for attribute, value in attributes:
        yield from _attribute_faults(name, attribute.lower(), value or "", root, approved)


def _attribute_faults(
    element: str, name: str, value: str, root: str, approved: Approved
) -> Iterator[Fault]:
    if name.startswith("on"):
        yield Fault("script", f"The attribute {name[:40]} runs script. Take it out.")
    elif (element, name) == ("a", "href"):
        yield from link_faults(value, approved)
    elif (element, name) == ("img", "src"):
        yield from load_faults(value, approved)
    elif name == "style":
        yield from inline_faults(value, approved)
    elif name in _PAINTS:
        yield from inline_faults(f"{name}:{value}", approved)
    elif name == "id":
        if not f"{value}-".startswith(f"{root}-"):
            yield Fault("root", f"An id is seen page-wide. Begin it with {root}-.")
    elif (name, value) == ("xmlns", "http://www.w3.org/2000/svg"):
        return
    elif name not in _PLAIN and not name.startswith(("aria-", "data-")):
        yield Fault("markup", f"The attribute {name[:40]} is not allowed on <{element[:40]}>.")


class _Tags(HTMLParser):
    """Every start tag as it was written."""

    def __init__(self) -> None:
        super().__init__()
        self.tags: list[Tag] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, attrs))

    @classmethod
    def of(cls, html: str) -> list[Tag]:
        parser = cls()
        # Declarations are refused anyway, and this parser raises on a malformed one.
        parser.feed(html.replace("<!", ""))
        return parser.tags
