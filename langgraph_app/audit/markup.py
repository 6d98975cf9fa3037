"""Separates a draft's prose from its HTML, pictures, links, footnotes and waivers."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.footnote import footnote_plugin

from langgraph_app.checks.wording import is_finished
from langgraph_app.core.types import one_line
from langgraph_app.research.elements import raised

FIRST_POINTER = 1000
"""In `Sentence.passages`, lower numbers are `[n]` markers. The rest are keys of `pointers`."""

_WAIVER = re.compile(r"copydesk-ignore(?:\[([\w, -]*)\])?(?![\w\[-]):?(.*)", re.DOTALL)
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_NOT_PROSE = re.compile(r"<(script|style|pre|svg)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_BLOCK_TAG = re.compile(
    r"(</?(?:p|div|details|summary|h[1-6]|li|dt|dd|tr|caption|figcaption|blockquote|section|aside)"
    r"(?:\s[^<>]*)?>)",
    re.IGNORECASE,
)
_CELL = re.compile(r"<t([hd])\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?\w*")
_ATTRIBUTE = re.compile(r"""\s(href|src|alt)=(["'])(.*?)\2""", re.DOTALL | re.IGNORECASE)
_IN_PLACE_OF = {"<br": " ", "</td": "; ", "</th": "; ", "<script": "<script>"}
_IN_PLACE_OF |= dict.fromkeys(("<kbd", "</kbd", "<code", "</code", "<samp", "</samp"), "`")
_BOX_OR_ALERT = re.compile(r"^\[(?:[ xX]\] |![A-Za-z]+\])")
_UNDEFINED = re.compile(r"(?<![\w\]])\[([^\[\]]+)\]\[((?:[^\W\d][^\[\]]*)?)\]")
_GENERATOR_SYNTAX = re.compile(
    r"(?P<code>`[^`]*`[^\s`]*)|\{\{[<%][^{}]*[>%]\}\}|\{%[^{}]*%\}|\{\{ ?(?:site|page)\.[^{}]*\}\}"
    r"|^:{3,}.*|\{: [^{}]*\}",
    re.MULTILINE,
)
"""Hugo's shortcodes, Liquid's tags, the fences of a `:::tip`, and kramdown's attributes."""
_MDX_STATEMENT = re.compile(
    r"""import\s(?:[^.'"]*\sfrom\s)?["'][^\s"']+["'];?$"""
    r"|export (?:const \w+ =|default |function )",
    re.MULTILINE,
)
_BYLINE_PART = re.compile(
    r"(?i:written |posted )?[Bb]y(?: (?:[A-Z][^\s\d,]*|and|&)){1,6}(?:,(?: [^\s\d]+){1,4})?"
    r"|(?i:\d+[ -]min(?:ute)?s? read)"
    r"|(?i:(?:(?:published|posted|(?:last )?updated)(?: on)?:? )?"
    r"(?:(?:\d\d?(?:st|nd|rd|th)?|(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]*),? ){1,2}"
    r"\d{4}|(?:published|posted|(?:last )?updated)(?: on)?:? \d{4}-\d\d-\d\d)"
)
_NUMBER = re.compile(r"\[?(\d{1,3})\]?")


@dataclass(frozen=True)
class Pointer:
    kind: Literal["link", "picture", "footnote", "undefined"]
    target: str
    """An address, or the label of a footnote or of a link that nothing defines."""
    line: int


@dataclass(frozen=True)
class Waiver:
    line: int
    """The line that it waives."""
    checks: tuple[str, ...]
    """Empty for all."""
    reason: str

    @classmethod
    def of(cls, comment: str, line: int) -> "Waiver | None":
        if found := _WAIVER.match(comment.strip()):
            return cls(line, tuple(re.findall(r"\w+", found[1] or "")), one_line(found[2]))
        return None


@cache
def _parser() -> MarkdownIt:
    # Past its nesting limit the parser drops text, which would hide it from the gate.
    parser = MarkdownIt("commonmark", {"maxNesting": 100, "store_labels": True})
    parser.use(footnote_plugin, inline=False, move_to_end=False, always_match_refs=True)
    return parser.use(admon_plugin).enable(["table", "strikethrough"]).disable("text_join")


class DraftMarkup:
    """`nodes` is the prose, with a `marker` where each pointer stood."""

    def __init__(self, markdown: str) -> None:
        self.pointers: dict[int, Pointer] = {}
        self.waivers: list[Waiver] = []
        self.alt_texts: list[tuple[str, int]] = []
        self.anchors: set[str] = set(
            re.findall(r"""(?:\b(?:id|name)=["']|\{#)([^"'}\s]+)""", markdown)
        )
        self._lines = markdown.split("\n")
        self._header: list[str] = []
        self._definitions: dict[str, Any] = {}
        tree = Node(list(self._blocks(_parser().parse(markdown, self._definitions))))
        self.footnotes = {
            str(node.meta["label"]): node
            for node in tree.walk()
            if node.type == "footnote_reference"
        }
        self.nodes = [node for node in tree.children if node.type != "footnote_reference"]

    def address_of(self, label: str) -> str:
        """What `[label]: address` gives, if the draft has that."""
        return str(self._definitions.get("references", {}).get(label, {}).get("href", ""))

    def _blocks(self, tokens: Sequence[Token]) -> Iterator[Token]:
        for n, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else 1
            if token.type == "html_block":
                yield from self._html_block(token.content, line)
            elif token.type == "inline":
                # A date or a name alone in a cell, an item or a heading is no byline.
                alone = tokens[n - 1].type == "paragraph_open" and token.level == 1
                text = "" if alone and _is_about_the_draft(token.content) else token.content
                yield token.copy(children=self._inline(self._prose(text), line))
            elif token.type.startswith("admonition_title"):
                yield token.copy(type=token.type.replace("admonition_title", "paragraph"))
            elif not token.type.startswith("admonition"):
                yield token

    def _prose(self, text: str) -> list[Token]:
        text = _GENERATOR_SYNTAX.sub(lambda it: _unbroken(it["code"]) or _emptied(it), text)
        tokens, struck = [], 0
        for token in _parser().parseInline(text, self._definitions)[0].children or []:
            struck += token.nesting if token.tag == "s" else 0
            if token.tag == "br" or not (struck or token.tag == "s"):
                tokens.append(token)
        return tokens

    def _html_block(self, content: str, line: int) -> Iterator[Token]:
        for comment in _COMMENT.finditer(content):
            self._comment(comment[0], line + content.count("\n", 0, comment.start()))
        content = _NOT_PROSE.sub(_emptied, _COMMENT.sub(_emptied, content))
        for piece in _BLOCK_TAG.split(content):
            text = piece.strip()
            first = line + piece[: piece.find(text)].count("\n")
            line += piece.count("\n")
            children = self._inline(self._prose(self._under_header(text)), first)
            words = "".join(child.content for child in children if child.type != "marker")
            if words.strip("; "):
                # A caption or a row needs no full stop, and nor does an item.
                kind = "paragraph" if is_finished(words.strip()) else "bullet_list"
                yield Token(f"{kind}_open", "", 1, map=[first - 1, first])
                yield Token("inline", "", 0, map=[first - 1, first], children=children)
                yield Token(f"{kind}_close", "", -1)

    def _under_header(self, text: str) -> str:
        """Puts each cell of an HTML row after its column's name. The header row is dropped."""
        before, *cells = _CELL.split(text)
        kinds, contents = "".join(cells[::2]).lower(), cells[1::2]
        if "<table" in text.lower():
            self._header = []
        if len(kinds) > 1 and "d" not in kinds:
            self._header = [one_line(re.sub(r"<[^<>]*>", " ", cell)) for cell in contents]
            return before
        if len(contents) != len(self._header):
            return text
        named = zip(self._header, contents, strict=True)
        return before + "".join(f"{name}: {cell}" if name else cell for name, cell in named)

    def _inline(self, tokens: list[Token], line: int) -> list[Token]:
        kept: list[Token] = []
        opened, href = 0, ""
        for n, token in enumerate(tokens):
            if token.type == "text":
                kept += self._text(token.content, tokens[n - 1] if n else None, line)
            elif token.type == "footnote_ref":
                self._cite(kept, Pointer("footnote", str(token.meta["label"]), line))
            elif token.type == "image":
                alt = "".join(t.content or " " for t in token.children or () if not t.nesting)
                self._picture(alt, str(token.attrs["src"]), line)
            elif token.type == "link_open":
                opened = len(kept)
                kept.append(token)
            elif token.type == "link_close":
                self._link(kept, opened, tokens[n + 1 : n + 2], line)
            elif token.type == "html_inline":
                href = self._tag(kept, token.content, href, line)
            else:
                kept.append(token)
            within = token.content.count("\n") if token.type in ("image", "html_inline") else 0
            kept += [Token("softbreak", "", 0) for _ in range(within)]
            line += 1 if token.tag == "br" else within
        return kept

    def _text(self, text: str, previous: Token | None, line: int) -> Iterator[Token]:
        if previous is None:
            text = _BOX_OR_ALERT.sub("", text)
        elif previous.content.lower() == "<sup>" and text.isdecimal():
            text = raised(text)
        for found in _UNDEFINED.finditer(text):
            if not _NUMBER.fullmatch(found[1]):
                self._marker(Pointer("undefined", found[2] or found[1], line))
        yield Token("text", "", 0, content=text)

    def _link(self, kept: list[Token], opened: int, following: list[Token], line: int) -> None:
        opening = kept[opened]
        pointer = Pointer("link", str(opening.attrs["href"]), line)
        number = _NUMBER.fullmatch("".join(token.content for token in kept[opened:]))
        # In "[240](notes.md) hives" the number is a figure, and no marker.
        counts = following and re.match(r"%| [a-z]", following[0].content) and not opening.meta
        if opening.markup == "autolink" or (number and not counts):
            del kept[opened:]
            self._cite(kept, pointer)
            # "[1][2]" is read as one link to the second address.
            if number and opening.meta.get("label", number[1]) != number[1]:
                kept.append(Token("marker", "", 0, content=number[1]))
        else:
            kept += [Token("link_close", "a", -1), self._marker(pointer)]

    def _tag(self, kept: list[Token], tag: str, href: str, line: int) -> str:
        """Returns the address of the `<a>` that is open, if one is."""
        name = found[0].lower() if (found := _TAG.match(tag)) else ""
        given = {key.lower(): html.unescape(value) for key, _, value in _ATTRIBUTE.findall(tag)}
        if tag.startswith("<!--"):
            self._comment(tag, line)
        elif name == "<img":
            self._picture(given.get("alt", ""), given.get("src", ""), line)
        elif name == "<a":
            return given.get("href", "")
        elif name == "</a" and href:
            kept.append(self._marker(Pointer("link", href, line)))
            return ""
        elif name in _IN_PLACE_OF:
            kept.append(Token("text_special", "", 0, content=_IN_PLACE_OF[name]))
        return href

    def _picture(self, alt: str, address: str, line: int) -> None:
        self._marker(Pointer("picture", address, line))
        if alt.strip():
            self.alt_texts.append((one_line(alt), line))

    def _marker(self, pointer: Pointer) -> Token:
        number = FIRST_POINTER + len(self.pointers)
        self.pointers[number] = pointer
        return Token("marker", "", 0, content=str(number))

    def _cite(self, kept: list[Token], pointer: Pointer) -> None:
        if kept and kept[-1].type == "text":
            kept[-1].content = kept[-1].content.rstrip()
        kept.append(self._marker(pointer))

    def _comment(self, comment: str, line: int) -> None:
        last = line + comment.count("\n")
        before = self._lines[line - 1].partition("<!--")[0]
        after = self._lines[last - 1].rpartition("-->")[2]
        if not (before + after).strip(" \t>"):
            later = range(last + 1, len(self._lines) + 1)
            line = next((n for n in later if self._lines[n - 1].strip(" \t>")), line)
        if waiver := Waiver.of(comment.removeprefix("<!--").removesuffix("-->"), line):
            self.waivers.append(waiver)


def _is_about_the_draft(text: str) -> bool:
    """Whether it is an MDX import, or a byline with an author, date or reading time."""
    if _MDX_STATEMENT.match(text):
        return True
    parts = re.split(r" [·•|—–-] |\n", re.sub(r"[*_]", "", text))
    return not text.endswith(".") and all(_BYLINE_PART.fullmatch(part.strip()) for part in parts)


def _unbroken(code: str | None) -> str:
    """The parser keeps no line break within code, so each is moved to just after it."""
    return code.replace("\n", " ") + "\n" * code.count("\n") if code else ""


def _emptied(found: re.Match[str]) -> str:
    """Every line stays where it was. A script leaves its tag, for the gate to see."""
    tag = "<script>" if found[0].lower().startswith("<script") else ""
    return tag + "\n" * found[0].count("\n")
