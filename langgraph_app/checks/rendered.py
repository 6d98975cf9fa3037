"""Reads the final Markdown as a reader's tools would, and holds it to the article's structure.

Both are brought to the same form, without the renderer: lines of characters, each with its style.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cache
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from langgraph_app.article.document import Block, Mark, Place, Sentence, spans_of
from langgraph_app.article.findings import Finding, Part
from langgraph_app.article.markdown import anchors, describe, labels
from langgraph_app.article.outputs import Article, Seo
from langgraph_app.article.rules import Rules

Characters = tuple[tuple[str, frozenset[str]], ...]

_FRONT_MATTER = re.compile(r"\A---\n(.*?\n)---\n", re.DOTALL)
_ADDRESS = "\ufffc"
"""Stands for the text of `<https://…>`, which parsers spell in several ways."""
_TAGS = {"list": "ul", "steps": "ol", "quote": "blockquote", "subheading": "h3"}
_STYLES = {"strong": "strong", "emphasis": "em"}


@dataclass(frozen=True)
class _Piece:
    characters: Characters
    text: str = ""
    part: Part = "whole"
    place: Place | None = None


@dataclass(frozen=True)
class _Line:
    """A heading, paragraph, item, cell or code block, named by its outermost HTML tag."""

    tag: str
    characters: Characters
    pieces: Sequence[_Piece] = field(default=(), compare=False)


def read_back(text: str, article: Article, seo: Seo | None) -> Iterator[Finding]:
    front_matter = _FRONT_MATTER.match(text)
    if _fields_in(front_matter[1] if front_matter else "") != _fields_of(seo):
        message = "The front matter does not read back as the metadata that was checked."
        yield Finding(check="rendering", message=message, part="seo")
    meant = [line for line in _meant(article) if line.characters]
    shown = _shown(text)
    if meant == shown:
        return
    for change, start, end, at, to in SequenceMatcher(None, meant, shown).get_opcodes():
        if change == "insert":
            words = "".join(character for character, _ in shown[at].characters)
            message = "The Markdown shows text that is not in the article that was checked."
            yield Finding(check="rendering", message=message, part="whole", text=words)
        elif change != "equal":
            instead = iter(shown[at:to])
            yield from (_misread(line, next(instead, None)) for line in meant[start:end])


def check_disclosures(text: str, rules: Rules) -> Iterator[Finding]:
    shown = _shown(text) if rules.disclosures else []
    for disclosure in rules.disclosures:
        if (count := shown.count(_line("blockquote", _plain(disclosure)))) != 1:
            message = f"A disclosure must appear exactly once, and appears {count} times."
            yield Finding(check="disclosures", message=message, part="whole", text=disclosure)


def _misread(line: _Line, shown: _Line | None) -> Finding:
    """A finding at the first sentence of the line that reads back differently."""
    rest = shown.characters if shown else ()
    for piece in line.pieces:
        if rest[: len(piece.characters)] != piece.characters:
            break
        rest = rest[len(piece.characters) :]
    message = "As Markdown, this does not show as it was written. Write it with plainer markup."
    return Finding(
        check="rendering", message=message, part=piece.part, place=piece.place, text=piece.text
    )


def _fields_of(seo: Seo | None) -> dict[str, list[str]]:
    fields = seo.model_dump(exclude={"made_from", "schema_type"}) if seo else {}
    return _as_words(fields)


def _fields_in(front_matter: str) -> dict[str, list[str]] | None:
    try:
        fields = yaml.load(front_matter, yaml.BaseLoader) or {}
    except yaml.YAMLError:
        return None
    return _as_words(fields) if isinstance(fields, dict) else None


def _as_words(fields: dict[str, object]) -> dict[str, list[str]]:
    return {
        name: " ".join(map(str, value if isinstance(value, list | tuple) else [value])).split()
        for name, value in fields.items()
        if value
    }


def _characters(text: str, *styles: str) -> Characters:
    style = frozenset(styles)
    return tuple((character, style) for character in text if not character.isspace())


def _link(url: str) -> str:
    return f"link {unquote(_parser().normalizeLink(unquote(url)))}"


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable(["table", "strikethrough"])


def _shown(text: str) -> list[_Line]:
    lines, outermost = [], ""
    for token in _parser().parse(_FRONT_MATTER.sub("", text)):
        if token.level == 0:
            outermost = token.tag or token.type
        if token.type == "inline":
            lines.append(_Line(outermost, tuple(_inline(token.children or ()))))
        elif token.nesting == 0:
            lines.append(_Line(outermost, _characters(token.content or token.markup)))
    return [line for line in lines if line.characters]


def _inline(tokens: Sequence[Token], *outer: str) -> Iterator[tuple[str, frozenset[str]]]:
    styles = list(outer)
    for n, token in enumerate(tokens):
        if token.nesting == 1:
            styles.append(_link(str(token.attrs["href"])) if token.tag == "a" else token.tag)
        elif token.nesting == -1:
            styles.pop()
        elif n and tokens[n - 1].markup == "autolink" and tokens[n - 1].nesting == 1:
            yield from _characters(_ADDRESS, *styles)
        elif token.type == "image":
            yield from _characters(unquote(str(token.attrs["src"])), "image")
            yield from _inline(token.children or (), "alt")
        else:
            own = () if token.type.startswith("text") else (token.type,)
            yield from _characters(token.content, *styles, *own)


def _line(tag: str, *pieces: _Piece) -> _Line:
    return _Line(tag, tuple(c for piece in pieces for c in piece.characters), pieces)


def _style(mark: Mark) -> str:
    return _link(mark.url) if mark.kind == "link" else _STYLES[mark.kind]


def _styled(sentence: Sentence, *outer: str) -> Characters:
    return tuple(
        character
        for span in spans_of(sentence)
        for character in _characters(
            span.text, *outer, *map(_style, span.marks), *(["code_inline"] if span.code else [])
        )
    )


def _plain(text: str, *styles: str, part: Part = "whole", place: Place | None = None) -> _Piece:
    return _Piece(_styled(Sentence(text=" ".join(text.split())), *styles), text, part, place)


def _meant(article: Article) -> Iterator[_Line]:
    document = article.document
    contents, references = labels(article.language)
    yield _line("h1", _plain(document.title, part="title"))
    if article.contents:
        yield _line("p", _plain(contents, "strong"))
        for section, anchor in zip(document.sections, anchors(article), strict=True):
            yield _line("ul", _plain(section.heading, _link(f"#{anchor}")))
    for s, section in enumerate(document.sections):
        yield _line("h2", _plain(section.heading, part="heading", place=Place(section=s)))
        for b, block in enumerate(section.blocks):
            yield from _block(block, article.markers_in(block), Place(section=s, block=b))
    yield from (_line("blockquote", _plain(text)) for text in article.disclosures)
    if article.listed:
        yield _line("h2", _plain(references))
    for reference in article.listed:
        url = reference.source.url or ""
        address = _characters(_ADDRESS, _link(url)) if url else ()
        label = _plain(describe(reference), part="reference")
        yield _line("ol", label, _Piece(address, url, "reference"))


def _block(block: Block, markers: list[list[int]], place: Place) -> Iterator[_Line]:
    if block.kind == "code":
        yield _line("code", _Piece(_characters(block.code), block.code, "body", place))
        return
    if block.image:
        file = _Piece(_characters(block.image.filename, "image"), block.image.alt, "alt", place)
        yield _line("p", file, _plain(block.image.alt, "alt", part="alt", place=place))
    for name in block.header if block.kind == "table" else ():
        yield _line("table", _plain(name, part="body", place=place))
    pieces = []
    for n, (sentence, numbers) in enumerate(zip(block.sentences, markers, strict=True)):
        parts = [_styled(part) for part in _parts_of(sentence, block)]
        parts[-1] += _characters("".join(f"[{number}]" for number in numbers))
        own = place.model_copy(update={"sentence": n})
        pieces += [_Piece(part, sentence.text, "body", own) for part in parts]
    tag = "table" if block.kind == "table" else _TAGS.get(block.kind, "p")
    if tag in ("table", "ul", "ol"):
        yield from (_line(tag, piece) for piece in pieces)
    else:
        yield _line(tag, *pieces)


def _parts_of(sentence: Sentence, block: Block) -> list[Sentence]:
    if block.kind == "table":
        return [Sentence(text=cell) for cell in sentence.cells]
    # A heading is shown without its marks.
    return [Sentence(text=sentence.text) if block.kind == "subheading" else sentence]
