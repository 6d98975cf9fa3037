"""Checks that a custom section runs no script, styles only itself and loads only what is approved.

A section that breaks a rule is refused whole, and never cleaned up.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from html.parser import HTMLParser
from typing import Any

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode

from langgraph_app.core.ports import Fault
from langgraph_app.core.types import one_line, sha256
from langgraph_app.pages.page import HTTPS_ADDRESS, LOADS_NOTHING, Custom

# Addresses.

_SCRIPT_ADDRESS = re.compile(r"(?:java|vb)script:", re.IGNORECASE)
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x20]")


@dataclass(frozen=True)
class Approved:
    """What a custom section may load or link to."""

    domains: Collection[str] = ()
    files: Collection[str] = ()
    """The page's own images."""


def link_faults(address: str, approved: Approved) -> Iterator[Fault]:
    if not LOADS_NOTHING.fullmatch(address):
        yield from load_faults(address, approved)


def load_faults(address: str, approved: Approved) -> Iterator[Fault]:
    if address in approved.files:
        return
    shown = repr(address[:80])
    if _SCRIPT_ADDRESS.match(_CONTROL_CHARACTERS.sub("", address)):
        yield Fault("script", f"The address {shown} is a script. Take it out.")
    elif not (match := HTTPS_ADDRESS.fullmatch(address)):
        yield Fault("address", f"The address {shown} is not a plain https:// address.")
    elif match[1].lower() not in approved.domains:
        listed = ", ".join(approved.domains) or "none"
        yield Fault("address", f"{match[1]} is not an approved domain. Those are: {listed}.")


# HTML.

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
    for tag in (*built, *_StartTags.of(html)):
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


class _StartTags(HTMLParser):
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


# CSS.

Nodes = Sequence[Any]
_CONDITIONS = {"media", "supports", "container"}
# A list of those allowed, since `image-set()` and others take an address as a plain string.
_FUNCTIONS = frozenset(
    """
    var calc min max clamp minmax repeat fit-content rgb rgba hsl hsla hwb lab lch oklab oklch color
    color-mix linear-gradient radial-gradient conic-gradient repeating-linear-gradient
    repeating-radial-gradient repeating-conic-gradient translate translatex translatey translate3d
    rotate rotatex rotatey scale scalex scaley skew skewx skewy matrix perspective cubic-bezier
    steps blur brightness contrast drop-shadow grayscale opacity saturate sepia circle ellipse
    inset polygon counter counters
    """.split()
)
_POSITIONS = {"static", "relative", "absolute", "sticky"}
_PAGE_WIDE = ("view-transition", "anchor-", "position-", "timeline-scope", "behavior", "-moz-bind")
_DEEPEST = 12


def _scope_fault(message: str) -> Fault:
    return Fault("style_scope", message)


def _significant(nodes: Nodes) -> list[Any]:
    return [node for node in nodes if node.type not in ("whitespace", "comment")]


def _inner(node: Any) -> Nodes:
    return getattr(node, "arguments", None) or getattr(node, "content", None) or ()


def _too_deep(nodes: Nodes) -> bool:
    for _ in range(_DEEPEST):
        nodes = [child for node in nodes for child in _inner(node)]
    return bool(nodes)


def sheet_faults(css: str, root: str, approved: Approved) -> Iterator[Fault]:
    """`root` is the id of the section's root container."""
    nodes = tinycss2.parse_component_value_list(css)
    if "</" in css or "<!--" in css:
        yield Fault("script", "The CSS holds markup, which could close its style element.")
    elif _too_deep(nodes):
        yield _scope_fault("The CSS is nested too deeply.")
    else:
        yield from _rules_faults(nodes, root, approved)


def inline_faults(css: str, approved: Approved) -> Iterator[Fault]:
    """For a `style` attribute."""
    nodes = tinycss2.parse_component_value_list(css)
    if _too_deep(nodes):
        yield _scope_fault("The CSS is nested too deeply.")
    else:
        yield from _declarations_faults(nodes, approved)


def strings_in(css: str) -> Iterator[str]:
    """Text that a sheet can show, through `content` and the like."""
    waiting: list[Any] = list(tinycss2.parse_component_value_list(css))
    while waiting:
        node = waiting.pop()
        if node.type == "string":
            yield node.value
        elif node.type == "{} block":
            for part in _significant(tinycss2.parse_blocks_contents(node.content)):
                if part.type == "declaration" and not part.lower_name.startswith(("font", "grid")):
                    waiting += part.value
                elif part.type in ("qualified-rule", "at-rule"):
                    waiting.append(tinycss2.ast.CurlyBracketsBlock(0, 0, part.content or []))


def _rules_faults(nodes: Nodes, root: str, approved: Approved) -> Iterator[Fault]:
    for rule in _significant(tinycss2.parse_rule_list(nodes)):
        if rule.type == "error":
            yield _scope_fault(f"The CSS is not valid on line {rule.source_line}: {rule.message}")
        elif rule.type == "qualified-rule":
            yield from _selector_faults(rule.prelude, root)
            yield from _declarations_faults(rule.content, approved)
        elif rule.lower_at_keyword in _CONDITIONS and rule.content is not None:
            yield from _rules_faults(rule.content, root, approved)
        elif rule.lower_at_keyword == "keyframes" and rule.content is not None:
            yield from _keyframes_faults(rule, root, approved)
        else:
            yield _scope_fault(f"@{rule.at_keyword} affects the whole page. Take it out.")


def _keyframes_faults(rule: Any, root: str, approved: Approved) -> Iterator[Fault]:
    name = _significant(rule.prelude)
    if not (len(name) == 1 and name[0].type == "ident" and name[0].value.startswith(f"{root}-")):
        yield _scope_fault(f"The name of an animation is seen page-wide. Begin it with {root}-.")
    for frame in _significant(tinycss2.parse_rule_list(rule.content)):
        if frame.type == "qualified-rule":
            yield from _declarations_faults(frame.content, approved)
        else:
            yield _scope_fault("@keyframes may hold only frames.")


def _selector_faults(prelude: Nodes, root: str) -> Iterator[Fault]:
    selectors: list[list[Any]] = [[]]
    for node in prelude:
        if node == ",":
            selectors.append([])
        elif node.type != "comment" and (selectors[-1] or node.type != "whitespace"):
            selectors[-1].append(node)
    for selector in selectors:
        shown = tinycss2.serialize(selector).strip()[:80]
        if not (selector and selector[0].type == "hash" and selector[0].value == root):
            yield _scope_fault(f"The selector {shown!r} must begin with #{root}.")
        elif _leaves_root(selector):
            yield _scope_fault(f"The selector {shown!r} reaches past #{root} to its neighbours.")


def _leaves_root(selector: Nodes) -> bool:
    """Once a selector has gone down into the root, siblings are inside it too."""
    descended = False
    for node in selector:
        if node.type == "literal" and node.value in ("+", "~", "|", "||", "&"):
            return True
        if node == ">" or (descended and node.type != "whitespace"):
            return False
        descended = node.type == "whitespace"
    return False


def _declarations_faults(nodes: Nodes, approved: Approved) -> Iterator[Fault]:
    for part in _significant(tinycss2.parse_blocks_contents(nodes)):
        if part.type != "declaration":
            yield _scope_fault(
                "A rule may hold only valid declarations. Write each rule by itself."
            )
            continue
        words = [getattr(node, "lower_value", None) for node in _significant(part.value)]
        if part.lower_name == "position" and not _POSITIONS.issuperset(words):
            yield _scope_fault("position may be static, relative, absolute or sticky.")
        if part.lower_name.startswith(_PAGE_WIDE):
            yield _scope_fault(f"{part.name} affects the whole page. Take it out.")
        yield from _value_faults(part.value, approved)


def _value_faults(nodes: Nodes, approved: Approved) -> Iterator[Fault]:
    for node in nodes:
        if node.type == "error":
            yield Fault("address", f"The CSS is not valid: {node.message}.")
        elif node.type == "url":
            yield from load_faults(node.value, approved)
        elif node.type == "function" and node.lower_name == "url":
            parts = _significant(node.arguments)
            plain = len(parts) == 1 and parts[0].type == "string"
            yield from load_faults(parts[0].value if plain else node.serialize(), approved)
        elif node.type == "function" and node.lower_name not in _FUNCTIONS:
            yield Fault("address", f"The CSS function {node.name}() is not allowed.")
        else:
            yield from _value_faults(_inner(node), approved)
