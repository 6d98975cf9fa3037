"""Finds someone's drafts, in Markdown or Word, and parses each into a document with its lines."""

import os
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

import yaml
from markdown_it.tree import SyntaxTreeNode as Node

from langgraph_app.article.document import Block, Document, Image, Place, Section, count_words
from langgraph_app.article.markdown import REFERENCE_HEADINGS, escape
from langgraph_app.article.outputs import Seo
from langgraph_app.audit.markup import FIRST_POINTER, DraftMarkup, Pointer, Waiver
from langgraph_app.checks.markdown import InlineText, ParsedBlock, inline_of, read_blocks, texts_of
from langgraph_app.checks.seo import slugify
from langgraph_app.checks.wording import is_finished
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import clean_text, one_line
from langgraph_app.research import elements
from langgraph_app.research.cleaning import decode
from langgraph_app.research.files import walk

MAX_BYTES = 20_000_000
MAX_WORDS = 50_000
_TEXT = (".md", ".markdown", ".mdx", ".txt", "")
_IN_A_FOLDER = (".md", ".markdown", ".mdx", ".docx")
LABEL_WORDS = 8
"""A byline or a bold label has no full stop, and is no cut-off sentence."""
_FRONT_MATTER = re.compile(
    r"---[ \t]*\n(?P<yaml>(?:#.*\n|\n){0,20}\w[\w -]*:(?s:.*?)\n|)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
    r"|\+\+\+[ \t]*\n(?P<toml>(?s:.*?)\n)\+\+\+[ \t]*(?:\n|\Z)"
)
_DESCRIPTIONS = ("description", "summary", "excerpt", "subtitle")
_BIBLIOGRAPHIES = {h.casefold() for h in REFERENCE_HEADINGS} | {"bibliography", "works cited"}
_HEADING_ID = re.compile(r" ?\{#[^{}]*\}$")
Group = tuple[InlineText, list[Node]]


class EmptyDraft(BadInput):
    """In a folder, such a file is passed over."""


@dataclass(frozen=True)
class BibliographyEntry:
    """A footnote, or an entry of the list of references."""

    text: str
    links: tuple[str, ...] = ()


@dataclass
class ParsedDraft:
    document: Document
    """`Sentence.passages` holds the numbers of the sentence's markers and pointers."""
    lines: dict[Place, range]
    """The lines, from 1, of each section, block and sentence."""
    title_line: int = 1
    seo: Seo | None = None
    seo_lines: dict[str, int] = field(default_factory=dict)
    """By the text of each field of the front matter."""
    pointers: dict[int, Pointer] = field(default_factory=dict)
    references: dict[int, BibliographyEntry] = field(default_factory=dict)
    footnotes: dict[str, BibliographyEntry] = field(default_factory=dict)
    anchors: set[str] = field(default_factory=set)
    """The headings, and the ids that the draft sets itself."""
    waivers: list[Waiver] = field(default_factory=list)


def drafts_in(paths: Sequence[Path], sources: Sequence[str]) -> list[Path]:
    """Each file once. Sources that lie within a folder are not among its drafts."""
    given = {Path(os.path.expanduser(source)).resolve() for source in sources}  # noqa: PTH111
    drafts: dict[Path, Path] = {}
    for path in paths:
        found = list(_drafts_under(path, given)) if path.is_dir() else [path]
        if not found:
            raise BadInput(f"{path} holds no Markdown or DOCX draft.", remedy="Check its path.")
        drafts |= {draft.resolve(): draft for draft in found}
    return list(drafts.values())


def _drafts_under(folder: Path, sources: set[Path]) -> Iterator[Path]:
    for path in walk(folder, lambda path: path.name == "node_modules" or path.resolve() in sources):
        if path.is_dir() and not path.is_symlink():
            raise BadInput(f"The folder {path} cannot be read.", remedy="Check its permissions.")
        if path.suffix.lower() in _IN_A_FOLDER and path.is_file():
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
    lines = [
        line for n, part in enumerate(parts) for line in (*_markdown_lines(part, first=not n), "")
    ]
    draft = _parse(name, "\n".join(lines), language)
    numbers, paragraph = {}, 0
    for number, line in enumerate(lines, 1):
        if line.strip("|- `"):
            paragraph += 1
        numbers[number] = paragraph
    paragraphs = {place: numbers[lines.start] for place, lines in draft.lines.items()}
    return replace(draft, lines={place: range(n, n + 1) for place, n in paragraphs.items()})


def _markdown_lines(part: elements.Element, *, first: bool) -> Iterator[str]:
    if isinstance(part, elements.Heading):
        yield f"{'#' if first else '##'} {_inline(part.text)}"
    elif isinstance(part, elements.ItemList):
        yield from _items(part.items)
    elif isinstance(part, elements.Table):
        width = max(map(len, (part.header, *part.rows)))
        for row in ([*part.header, *[""] * width][:width], ["---"] * width, *part.rows):
            yield "|" + "|".join(_inline(cell).replace("|", r"\|") for cell in row) + "|"
    else:
        # An entity is no markup, so a paragraph that opens with "#" or "1." stays a paragraph.
        text = _inline(part.text)
        yield f"&#{ord(text[0])};{text[1:]}" if re.match(r"[#>+=|\d-]", text) else text


def _items(items: list[elements.ListItem]) -> Iterator[str]:
    for item in items:
        yield f"- {_inline(item.text)}"
        yield from _items(item.children)


def _inline(text: str) -> str:
    plain = text.replace(elements.LINK, "").replace(elements.LINK_END, "")
    # The reader puts brackets round a raised marker, which may have its own.
    escaped = escape(re.sub(r"\[((?:\[[\d, –-]{1,40}\]){1,20})\]", r"\1", plain))
    return re.sub(r"\\\[([\d, –-]{1,40})\\\]", r"[\1]", escaped)


def parse_draft(markdown: str, language: str = "en") -> ParsedDraft:
    markdown = clean_text(re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff")))
    front = _FRONT_MATTER.match(markdown)
    markup = DraftMarkup(
        "\n" * front[0].count("\n") + markdown[front.end() :] if front else markdown
    )
    nodes = [node for node in markup.nodes if node.type != "paragraph" or inline_of(node).text]
    headings = {inline_of(node).text for node in nodes if node.type == "heading"}
    title = inline_of(nodes.pop(0)) if nodes and nodes[0].tag == "h1" else InlineText(1)
    groups = _under_headings(_without_contents(nodes))
    references = dict(e for g in groups if _is_bibliography(*g) for e in _entries(g[1], markup))
    references |= {
        n: BibliographyEntry("", (to,)) for n in range(1000) if (to := markup.address_of(str(n)))
    }
    body = [
        (h, read_blocks(under, language)) for h, under in groups if not _is_bibliography(h, under)
    ]
    for _, blocks in body[-1:]:
        blocks += [_picture(alt, line) for alt, line in markup.alt_texts]
    sections = tuple(
        Section(heading=_heading(heading), blocks=tuple(_labelled(one.block) for one in blocks))
        for heading, blocks in body
    )
    draft = ParsedDraft(
        Document(title=_heading(title), sections=sections),
        dict(_lines(body)),
        title.line,
        pointers=markup.pointers,
        references=references,
        footnotes={k: _entry(texts_of(node), markup) for k, node in markup.footnotes.items()},
        anchors=headings | markup.anchors,
        waivers=markup.waivers,
    )
    if front:
        _read_front_matter(front, draft)
    return draft


def _heading(text: InlineText) -> str:
    return _HEADING_ID.sub("", text.text.strip())


def _picture(alt: str, line: int) -> ParsedBlock:
    # Without pixels, the gate would take it for a picture that an edit made up.
    image = Image(filename="", alt=alt, png_base64="unread")
    return ParsedBlock(Block(kind="figure", image=image), line, [])


def _labelled(block: Block) -> Block:
    text = " ".join(sentence.text for sentence in block.sentences)
    is_label = block.kind == "paragraph" and 0 < count_words(text) <= LABEL_WORDS
    if is_label and not is_finished(text):
        return block.model_copy(update={"kind": "subheading"})
    return block


def _lines(body: list[tuple[InlineText, list[ParsedBlock]]]) -> Iterator[tuple[Place, range]]:
    for s, (heading, blocks) in enumerate(body):
        yield Place(section=s), range(heading.line, heading.line + 1)
        for b, block in enumerate(blocks):
            yield Place(section=s, block=b), range(block.line, block.line + 1)
            for n, lines in enumerate(block.lines):
                yield Place(section=s, block=b, sentence=n), lines


def _without_contents(nodes: list[Node]) -> list[Node]:
    for n, node in enumerate(nodes[:2]):
        entries = texts_of(node) if node.type.endswith("_list") else []
        labelled = n == 0 or len(inline_of(nodes[0]).text.split()) <= 3
        if entries and labelled and all(map(_is_contents_entry, entries)):
            return nodes[n + 1 :]
    return nodes


def _is_contents_entry(entry: InlineText) -> bool:
    return any(m.url[:1] == "#" and m.end - m.start == len(entry.text) for m in entry.marks)


def _under_headings(nodes: list[Node]) -> list[Group]:
    """Headings below the draft's top level, which may be any, are subheadings."""
    top = max("h2", min((node.tag for node in nodes if node.type == "heading"), default=""))
    groups: list[Group] = []
    for node in nodes:
        heading = inline_of(node) if node.type == "heading" else None
        if heading and (
            node.tag <= top or _heading(heading).casefold() in {*_BIBLIOGRAPHIES, "sources"}
        ):
            groups.append((heading, []))
        elif groups:
            groups[-1][1].append(node)
        else:
            groups.append((InlineText(inline_of(node).line), [node]))
    return groups


def _is_bibliography(heading: InlineText, body: list[Node]) -> bool:
    name = _heading(heading).casefold()
    # "Sources" may as well head a section of prose.
    listed = all(node.type.endswith("_list") or _numbers_of(inline_of(node)) for node in body)
    return name in _BIBLIOGRAPHIES or (name == "sources" and listed)


def _numbers_of(text: InlineText) -> list[tuple[int, int]]:
    """Where a line opens with `[n]`, and that number."""
    starts = {0, *text.breaks}
    return [(at, n) for at, n in text.markers if at in starts and n < FIRST_POINTER]


def _entries(body: list[Node], markup: DraftMarkup) -> Iterator[tuple[int, BibliographyEntry]]:
    number = 0
    for node in body:
        if node.type == "ordered_list":
            number = int(node.attrs.get("start", 1)) - 1
        for item in node.children if node.type.endswith("_list") else [node]:
            text, number = inline_of(item), number + 1
            starts = _numbers_of(text) or [(0, number)]
            ends = [at for at, _ in starts[1:]] + [len(text.text)]
            for (start, number), end in zip(starts, ends, strict=True):
                yield number, _entry([text], markup, start, end)


def _entry(
    texts: list[InlineText], markup: DraftMarkup, start: int = 0, end: int | None = None
) -> BibliographyEntry:
    sentences = [text.sentence(start, end)[0] for text in texts]
    pointers = [markup.pointers[n] for s in sentences for n in s.passages if n >= FIRST_POINTER]
    links = tuple(pointer.target for pointer in pointers if pointer.kind == "link")
    return BibliographyEntry(" ".join(sentence.text for sentence in sentences), links)


def _read_front_matter(front: re.Match[str], draft: ParsedDraft) -> None:
    try:
        toml = front["toml"]
        fields = tomllib.loads(toml) if toml else yaml.load(front["yaml"], yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError) as error:
        kind = "TOML" if front["toml"] else "YAML"
        raise BadInput(
            f"The draft's front matter is not {kind}.", remedy="Mend or remove it."
        ) from error
    given = fields.items() if isinstance(fields, dict) else ()
    texts = {name.lower(): one_line(value) for name, value in given if isinstance(value, str)}
    for number, line in enumerate(front[0].split("\n"), 1):
        if (key := re.match(r"([\w-]+) *[:=]", line)) and key[1].lower() in texts:
            draft.seo_lines.setdefault(texts[key[1].lower()], number)
        before, _, comment = line.rpartition("# ")
        if waiver := Waiver.of(comment, number if before.strip() else number + 1):
            draft.waivers.append(waiver)
    title = texts.get("title", "")
    description = next(filter(None, map(texts.get, _DESCRIPTIONS)), "")
    if title or description:
        slug = texts.get("slug") or slugify(title)
        draft.seo = Seo(made_from="", title=title, description=description, slug=slug)
