"""Renders an article as Markdown. Whatever a user, source or model wrote stays text.

A stored article must keep rendering to the text that its record names. So what this module puts
out may change only for a value of a new field.
"""

import json
import re
from collections import Counter
from collections.abc import Callable
from urllib.parse import quote

from langgraph_app.article.document import CODE_SPAN, Block, Mark, Section, Sentence, spans_of
from langgraph_app.article.outputs import Article, Reference, Seo

Cite = Callable[[Sentence], list[int]]

_DELIMITERS = {"strong": "**", "emphasis": "*"}
_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_BEFORE_A_LINK = re.compile(rf"{CODE_SPAN.pattern}|!(?=\[)")
"""There, an exclamation mark would make the link an image."""
_OPENS_A_BLOCK = re.compile(r"^(?:[#>+=|-]|\d+(?=[.)](?:\s|$)))")
_LABELS = {
    "en": ("Contents", "References"),
    "ar": ("المحتويات", "المراجع"),
    "cs": ("Obsah", "Zdroje"),
    "da": ("Indhold", "Kilder"),
    "de": ("Inhalt", "Quellen"),
    "el": ("Περιεχόμενα", "Πηγές"),
    "es": ("Contenido", "Referencias"),
    "fr": ("Sommaire", "Références"),
    "he": ("תוכן העניינים", "מקורות"),
    "hi": ("विषय-सूची", "संदर्भ"),
    "it": ("Indice", "Riferimenti"),
    "ja": ("目次", "参考文献"),
    "ko": ("목차", "참고 문헌"),
    "nl": ("Inhoud", "Bronnen"),
    "pl": ("Spis treści", "Źródła"),
    "pt": ("Sumário", "Referências"),
    "ru": ("Содержание", "Источники"),
    "sv": ("Innehåll", "Källor"),
    "tr": ("İçindekiler", "Kaynaklar"),
    "uk": ("Зміст", "Джерела"),
    "zh": ("目录", "参考文献"),
}
REFERENCE_HEADINGS = frozenset(references for _, references in _LABELS.values())


def labels(language: str) -> tuple[str, str]:
    """The headings of the contents list and of the references."""
    return _LABELS.get(language.partition("-")[0].lower(), _LABELS["en"])


def escape(text: str) -> str:
    """Plain text as inline Markdown. Code spans are kept."""
    parts = CODE_SPAN.split(" ".join(text.split()))
    return "".join(
        part if index % 2 else _MARKUP.sub(r"\\\g<0>", part) for index, part in enumerate(parts)
    )


def _at_line_start(markdown: str) -> str:
    return _OPENS_A_BLOCK.sub(
        lambda m: f"{m[0]}\\" if m[0].isdigit() else f"\\{m[0]}", markdown, count=1
    )


def as_paragraph(text: str) -> str:
    """Plain text as Markdown that may begin a line."""
    return _at_line_start(escape(text))


def heading(level: int, text: str) -> str:
    # A closing run of # would be read as markup.
    return "#" * level + " " + re.sub(r"(?<!\S)#+$", r"\\\g<0>", escape(text))


def anchors(article: Article) -> list[str]:
    """The id of each section's heading, as GitHub and most site generators make it."""
    seen: Counter[str] = Counter()
    ids = []
    for heading in (article.document.title, *(s.heading for s in article.document.sections)):
        base = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        ids.append(f"{base}-{seen[base]}" if seen[base] else base)
        seen[base] += 1
    return ids[1:]


def describe(reference: Reference) -> str:
    """A reference as plain text, without its number or address."""
    source = reference.source
    if reference.label:
        return reference.label
    authors = ", ".join(source.authors[:3]) + (" et al." if len(source.authors) > 3 else "")
    locator = reference.locator if reference.locator != source.title else ""
    text = ", ".join(part for part in (authors, source.title, locator, source.published) if part)
    return text if source.name == source.title else f"{text} ({source.name})"


def link_to(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'()*+,;=~")


def _markers(numbers: list[int]) -> str:
    return " " + "".join(f"[{number}]" for number in numbers) if numbers else ""


def styled(
    sentence: Sentence,
    text: Callable[[str, bool], str],
    around: Callable[[Mark], tuple[str, str]],
) -> str:
    """A sentence in some markup. `text` writes prose or code, and `around` a mark's two tags."""
    written, opened = "", list[Mark]()
    for span in spans_of(sentence):
        while opened != list(span.marks[: len(opened)]):
            written += around(opened.pop())[1]
        for mark in span.marks[len(opened) :]:
            opened.append(mark)
            written += around(mark)[0]
        written += text(span.text, span.code)
    return written + "".join(around(mark)[1] for mark in reversed(opened))


def inline_markdown(sentence: Sentence) -> str:
    def text(words: str, code: bool) -> str:
        return f"`{words}`" if code else _MARKUP.sub(r"\\\g<0>", words)

    def around(mark: Mark) -> tuple[str, str]:
        if mark.kind == "link":
            return "[", "](" + re.sub("[()]", r"\\\g<0>", link_to(mark.url)) + ")"
        return _DELIMITERS[mark.kind], _DELIMITERS[mark.kind]

    if not sentence.marks:
        return escape(sentence.text)
    return _BEFORE_A_LINK.sub(lambda m: m[1] or "\\!", styled(sentence, text, around))


def _table(block: Block, markers: list[list[int]]) -> str:
    rows = [
        [escape(name).replace("|", r"\|") for name in block.header],
        ["---"] * len(block.header),
    ]
    for row, numbers in zip(block.sentences, markers, strict=True):
        cells = [escape(cell) for cell in row.cells]
        rows.append([*cells[:-1], cells[-1] + _markers(numbers)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _code(block: Block) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.code))])
    language = re.sub(r"[^\w+#.-]", "", block.language)
    return f"{fence}{language}\n{block.code.rstrip()}\n{fence}"


def _is_italic(sentence: Sentence) -> bool:
    return sentence.marks == (Mark(kind="emphasis", start=0, end=len(sentence.text)),)


def render_block(block: Block, markers: list[list[int]]) -> str:
    """`markers` has the reference numbers for each sentence."""
    if block.kind == "table":
        return _table(block, markers)
    if block.kind == "code":
        return _code(block)
    if block.kind == "subheading":
        return heading(3, " ".join(sentence.text for sentence in block.sentences))
    cited = zip(block.sentences, markers, strict=True)
    lines = [inline_markdown(sentence) + _markers(numbers) for sentence, numbers in cited]
    if block.kind == "list":
        return "\n".join(f"- {_at_line_start(line)}" for line in lines)
    if block.kind == "steps":
        return "\n".join(f"{n}. {_at_line_start(line)}" for n, line in enumerate(lines, 1))
    if len(lines) > 1 and all(map(_is_italic, block.sentences)) and not any(markers[:-1]):
        lines = [f"*{' '.join(escape(s.text) for s in block.sentences)}*{_markers(markers[-1])}"]
    paragraph = _at_line_start(" ".join(lines))
    if block.image:
        return f"![{escape(block.image.alt)}]({quote(block.image.filename)})\n\n{paragraph}".strip()
    return f"> {paragraph}" if block.kind == "quote" else paragraph


def render_section(section: Section, cite: Cite) -> str:
    """A section's body to edit: without its heading, and with a marker on every sentence."""
    return "\n\n".join(render_block(b, [*map(cite, b.sentences)]) for b in section.blocks)


def render_body(article: Article) -> str:
    document = article.document
    contents_label, references_label = labels(article.language)
    parts = [heading(1, document.title)] if document.title else []
    if article.contents:
        entries = zip(document.sections, anchors(article), strict=True)
        links = [f"- [{escape(s.heading)}](#{anchor})" for s, anchor in entries if s.heading]
        parts += [f"**{contents_label}**", "\n".join(links)]
    for section in document.sections:
        if section.heading:
            parts.append(heading(2, section.heading))
        parts += [render_block(block, article.markers_in(block)) for block in section.blocks]
    parts += [f"> {as_paragraph(text)}" for text in article.disclosures]
    if article.listed:
        parts += [f"## {references_label}", _references(article.listed)]
    return "\n\n".join(part for part in parts if part) + "\n"


def _references(references: tuple[Reference, ...]) -> str:
    lines, delimiter, expected = [], ".", references[0].number
    for reference in references:
        if reference.number != expected:
            # A revision can leave a gap in the numbers. Markdown would close it, unless a
            # change of delimiter begins a new list.
            delimiter = ")" if delimiter == "." else "."
        expected = reference.number + 1
        address = f" <{link_to(reference.source.url)}>" if reference.source.url else ""
        text = as_paragraph(describe(reference))
        lines.append(f"{reference.number}{delimiter} {text}{address}")
    return "\n".join(lines)


def render(article: Article, seo: Seo | None = None) -> str:
    """The exact text of `article.md`, which the gate passes and the record names."""
    if seo is None:
        return render_body(article)
    fields = {"title": seo.title, "description": seo.description, "slug": seo.slug}
    listed = {"keywords": list(seo.keywords)} if seo.keywords else {}
    # JSON is YAML, and its quoting holds for any text.
    lines = [f"{k}: {json.dumps(v, ensure_ascii=False)}" for k, v in {**fields, **listed}.items()]
    lines += [f"date: {seo.date}"] if seo.date else []
    return "\n".join(["---", *lines, "---", "", render_body(article)])
