"""Renders an article as Markdown. Whatever a user, source or model wrote stays text.

A stored article must keep rendering to the text that its record names. So a change to what this
module puts out needs a new version of the record.
"""

import json
import re
from collections import Counter
from collections.abc import Callable
from urllib.parse import quote

from langgraph_app.core.article import Article, Reference, Seo
from langgraph_app.core.document import Block, Section, Sentence

Cite = Callable[[Sentence], list[int]]

CODE_SPAN = re.compile(r"(`[^`\n]+`)")
_MARKUP = re.compile(r"[\\`*\[\]<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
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


def _heading(level: int, text: str) -> str:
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
    authors = ", ".join(source.authors[:3]) + (" et al." if len(source.authors) > 3 else "")
    locator = reference.locator if reference.locator != source.title else ""
    text = ", ".join(part for part in (authors, source.title, locator, source.published) if part)
    return text if source.name == source.title else f"{text} ({source.name})"


def link_to(url: str) -> str:
    return quote(url, safe="%/:?#[]@!$&'()*+,;=~")


def _markers(numbers: list[int]) -> str:
    return " " + "".join(f"[{number}]" for number in numbers) if numbers else ""


def _cited(sentence: Sentence, cite: Cite) -> str:
    return escape(sentence.text) + _markers(cite(sentence))


def _table(block: Block, cite: Cite) -> str:
    rows = [
        [escape(name).replace("|", r"\|") for name in block.header],
        ["---"] * len(block.header),
    ]
    for row in block.sentences:
        cells = [escape(cell) for cell in row.cells]
        rows.append([*cells[:-1], cells[-1] + _markers(cite(row))])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _code(block: Block) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.code))])
    language = re.sub(r"[^\w+#.-]", "", block.language)
    return f"{fence}{language}\n{block.code.rstrip()}\n{fence}"


def render_block(block: Block, cite: Cite) -> str:
    if block.kind == "table":
        return _table(block, cite)
    if block.kind == "code":
        return _code(block)
    lines = [_cited(sentence, cite) for sentence in block.sentences]
    if block.kind == "list":
        return "\n".join(f"- {_at_line_start(line)}" for line in lines)
    if block.kind == "steps":
        return "\n".join(f"{n}. {_at_line_start(line)}" for n, line in enumerate(lines, 1))
    paragraph = _at_line_start(" ".join(lines))
    if block.image:
        return f"![{escape(block.image.alt)}]({quote(block.image.filename)})\n\n{paragraph}".strip()
    return paragraph


def render_section(section: Section, cite: Cite) -> str:
    """A section's body, without its heading."""
    return "\n\n".join(render_block(block, cite) for block in section.blocks)


def render_body(article: Article) -> str:
    document = article.document
    contents_label, references_label = labels(article.language)
    parts = [_heading(1, document.title)] if document.title else []
    if article.contents:
        entries = zip(document.sections, anchors(article), strict=True)
        links = [f"- [{escape(s.heading)}](#{anchor})" for s, anchor in entries if s.heading]
        parts += [f"**{contents_label}**", "\n".join(links)]
    for section in document.sections:
        if section.heading:
            parts.append(_heading(2, section.heading))
        parts.append(render_section(section, article.citations))
    parts += [f"> {_at_line_start(escape(text))}" for text in article.disclosures]
    if article.references:
        parts += [f"## {references_label}", _references(article.references)]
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
        text = _at_line_start(escape(describe(reference)))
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
    return "\n".join(["---", *lines, "---", "", render_body(article)])
