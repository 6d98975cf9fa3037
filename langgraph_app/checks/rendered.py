"""Reads the final Markdown as a reader's tools would, and holds it to its structure."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from langgraph_app.checks.grounds import Grounds
from langgraph_app.checks.hygiene import link_identity
from langgraph_app.core.article import Article, Seo
from langgraph_app.core.findings import Finding
from langgraph_app.core.markdown import escape, link_to, render

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table")


def _finding(check: str, message: str, text: str = "") -> Finding:
    return Finding(check=check, message=message, part="whole", text=text)


def check_rendered(
    text: str, article: Article, seo: Seo | None, grounds: Grounds
) -> Iterator[Finding]:
    if text != render(article, seo):
        yield _finding(
            "rendering", "The text is not the rendering of the article that was checked."
        )
    blocks = _parser().parse(_FRONT_MATTER.sub("", text))
    inline = [child for token in blocks for child in token.children or ()]
    if any(token.type.startswith("html") for token in (*blocks, *inline)):
        yield _finding("raw_html", "The rendered text holds raw HTML.")
    yield from _links(inline, article, grounds)
    yield from _citations(inline, article, grounds)
    lines = [
        line.removeprefix("> ").replace("\\", "") for line in text.split("\n") if line[:2] == "> "
    ]
    for disclosure in grounds.rules.disclosures:
        if (count := lines.count(escape(disclosure).replace("\\", ""))) != 1:
            message = f"A disclosure must appear exactly once, and appears {count} times."
            yield _finding("disclosures", message, disclosure)


def _links(inline: list[Token], article: Article, grounds: Grounds) -> Iterator[Finding]:
    figures = [b.image.filename for s in article.document.sections for b in s.blocks if b.image]
    retrieved = [link_to(source.url) for source in grounds.sources.values() if source.url]
    known = {link_identity(_parser().normalizeLink(link)) for link in (*figures, *retrieved)}
    for token in inline:
        address = str(token.attrs.get("href") or token.attrs.get("src") or "#")
        if not address.startswith("#") and link_identity(address) not in known:
            yield _finding("links", f"The link {address} leads to nothing that was retrieved.")


def _citations(inline: list[Token], article: Article, grounds: Grounds) -> Iterator[Finding]:
    shown = " ".join(token.content for token in inline if token.type == "text")
    markers = {int(number) for number in re.findall(r"\[(\d{1,5})\]", shown)}
    numbers = {reference.number for reference in article.references}
    used = {n for _, _, sentence in article.document.walk() for n in article.citations(sentence)}
    for _, _, sentence in article.document.walk():
        if sentence.passages and not article.citations(sentence):
            yield _finding("citations", "A citation leads to no reference.", sentence.text)
    for number in sorted(numbers - (markers & used)):
        yield _finding("citations", f"Reference {number} is cited nowhere.")
    for reference in article.references:
        passages = grounds.cited(reference.passages)
        retrieved = grounds.sources.get(reference.source.id) == reference.source
        if not retrieved or {p.source for p in passages} != {reference.source.id}:
            yield _finding("citations", f"Reference {reference.number} is not what was retrieved.")
