"""Inspects a custom section's CSS: it reaches nothing outside, and loads only what is approved."""

from collections.abc import Iterator, Sequence
from typing import Any

import tinycss2

from langgraph_app.core.ports import Fault
from langgraph_app.pages.checks.addresses import Approved, load_faults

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


def _outside(message: str) -> Fault:
    return Fault("style_scope", message)


def _solid(nodes: Nodes) -> list[Any]:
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
        yield _outside("The CSS is nested too deeply.")
    else:
        yield from _rules_faults(nodes, root, approved)


def inline_faults(css: str, approved: Approved) -> Iterator[Fault]:
    """For a `style` attribute."""
    nodes = tinycss2.parse_component_value_list(css)
    if _too_deep(nodes):
        yield _outside("The CSS is nested too deeply.")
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
            for part in _solid(tinycss2.parse_blocks_contents(node.content)):
                if part.type == "declaration" and not part.lower_name.startswith(("font", "grid")):
                    waiting += part.value
                elif part.type in ("qualified-rule", "at-rule"):
                    waiting.append(tinycss2.ast.CurlyBracketsBlock(0, 0, part.content or []))


def _rules_faults(nodes: Nodes, root: str, approved: Approved) -> Iterator[Fault]:
    for rule in _solid(tinycss2.parse_rule_list(nodes)):
        if rule.type == "error":
            yield _outside(f"The CSS is not valid on line {rule.source_line}: {rule.message}")
        elif rule.type == "qualified-rule":
            yield from _selector_faults(rule.prelude, root)
            yield from _declarations_faults(rule.content, approved)
        elif rule.lower_at_keyword in _CONDITIONS and rule.content is not None:
            yield from _rules_faults(rule.content, root, approved)
        elif rule.lower_at_keyword == "keyframes" and rule.content is not None:
            yield from _keyframes_faults(rule, root, approved)
        else:
            yield _outside(f"@{rule.at_keyword} affects the whole page. Take it out.")


def _keyframes_faults(rule: Any, root: str, approved: Approved) -> Iterator[Fault]:
    name = _solid(rule.prelude)
    if not (len(name) == 1 and name[0].type == "ident" and name[0].value.startswith(f"{root}-")):
        yield _outside(f"The name of an animation is seen page-wide. Begin it with {root}-.")
    for frame in _solid(tinycss2.parse_rule_list(rule.content)):
        if frame.type == "qualified-rule":
            yield from _declarations_faults(frame.content, approved)
        else:
            yield _outside("@keyframes may hold only frames.")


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
            yield _outside(f"The selector {shown!r} must begin with #{root}.")
        elif _leaves_root(selector):
            yield _outside(f"The selector {shown!r} reaches past #{root} to its neighbours.")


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
    for part in _solid(tinycss2.parse_blocks_contents(nodes)):
        if part.type != "declaration":
            yield _outside("A rule may hold only valid declarations. Write each rule by itself.")
            continue
        words = [getattr(node, "lower_value", None) for node in _solid(part.value)]
        if part.lower_name == "position" and not _POSITIONS.issuperset(words):
            yield _outside("position may be static, relative, absolute or sticky.")
        if part.lower_name.startswith(_PAGE_WIDE):
            yield _outside(f"{part.name} affects the whole page. Take it out.")
        yield from _value_faults(part.value, approved)


def _value_faults(nodes: Nodes, approved: Approved) -> Iterator[Fault]:
    for node in nodes:
        if node.type == "error":
            yield Fault("address", f"The CSS is not valid: {node.message}.")
        elif node.type == "url":
            yield from load_faults(node.value, approved)
        elif node.type == "function" and node.lower_name == "url":
            parts = _solid(node.arguments)
            plain = len(parts) == 1 and parts[0].type == "string"
            yield from load_faults(parts[0].value if plain else node.serialize(), approved)
        elif node.type == "function" and node.lower_name not in _FUNCTIONS:
            yield Fault("address", f"The CSS function {node.name}() is not allowed.")
        else:
            yield from _value_faults(_inner(node), approved)
