"""An article as HTML: its body, for blogs and webhooks, and a standalone page.

`verify` compares a stored `article.html` with a new one byte for byte, so the page must not change.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from html import escape
from importlib.resources import files

from langgraph_app.article.document import Block, Image, Mark, Place, Sentence
from langgraph_app.article.findings import Claim
from langgraph_app.article.markdown import anchors, describe, labels, link_to, styled
from langgraph_app.article.outputs import Article, Reference
from langgraph_app.checks.seo import json_ld
from langgraph_app.delivery.exports.published import (
    PublishedArticle,
    address_of,
    is_web_address,
    opening_of,
    plain,
    spans,
)


def inline(text: str) -> str:
    return "".join(
        f"<code>{escape(part, False)}</code>" if code else escape(part, False)
        for part, code in spans(text)
    )


def marked(sentence: Sentence) -> str:
    """A sentence with its emphasis and links."""

    def text(words: str, code: bool) -> str:
        return f"<code>{escape(words, False)}</code>" if code else escape(words, False)

    def around(mark: Mark) -> tuple[str, str]:
        if mark.kind != "link":
            return ("<strong>", "</strong>") if mark.kind == "strong" else ("<em>", "</em>")
        url = address_of(mark)
        return (f'<a href="{escape(url)}">', "</a>") if url else ("", "")

    return styled(sentence, text, around) if sentence.marks else inline(sentence.text)


def embedded(image: Image) -> str:
    return f"data:image/png;base64,{image.png_base64}"


@dataclass(frozen=True)
class BodyRenderer:
    """Renders the body of an article as HTML."""

    article: Article
    image_url: Callable[[Image], str] = embedded
    beside: Callable[[Place, Block], str] = lambda place, block: ""
    """HTML to put after a block."""
    scrolling_tables: bool = False
    """Put each table in a box of its own. A blog's theme styles only a bare one."""

    def body(self) -> str:
        """All but the title, which a page or a blog's theme sets for itself."""
        parts = [self._contents()] if self.article.contents else []
        sections = zip(self.article.document.sections, anchors(self.article), strict=True)
        for s, (section, anchor) in enumerate(sections):
            if section.heading:
                parts.append(f'<h2 id="{escape(anchor)}">{inline(section.heading)}</h2>')
            for b, block in enumerate(section.blocks):
                parts += [self._block(block), self.beside(Place(section=s, block=b), block)]
        parts += [
            f'<blockquote class="disclosure"><p>{inline(text)}</p></blockquote>'
            for text in self.article.disclosures
        ]
        if self.article.listed:
            parts.append(self._references())
        return "\n".join(part for part in parts if part)

    def _contents(self) -> str:
        entries = zip(self.article.document.sections, anchors(self.article), strict=True)
        items = "".join(
            f'<li><a href="#{escape(anchor)}">{inline(section.heading)}</a></li>'
            for section, anchor in entries
            if section.heading
        )
        label = labels(self.article.language)[0]
        return f'<div class="contents"><p><strong>{label}</strong></p><ul>{items}</ul></div>'

    def _references(self) -> str:
        items = "\n".join(map(_reference, self.article.listed))
        label = labels(self.article.language)[1]
        return f'<h2>{label}</h2>\n<ol class="references">\n{items}\n</ol>'

    def _block(self, block: Block) -> str:
        if block.kind == "table":
            return self._table(block)
        if block.kind == "code":
            return _code(block)
        cited = zip(block.sentences, self.article.markers_in(block), strict=True)
        sentences = [marked(sentence) + _markers(numbers) for sentence, numbers in cited]
        if block.kind == "subheading":
            return f"<h3>{' '.join(sentences)}</h3>"
        if block.kind == "quote":
            return f"<blockquote><p>{' '.join(sentences)}</p></blockquote>"
        if block.kind in ("list", "steps"):
            tag = "ul" if block.kind == "list" else "ol"
            return f"<{tag}>{''.join(f'<li>{item}</li>' for item in sentences)}</{tag}>"
        if block.image:
            return self._figure(block.image, " ".join(sentences))
        return f"<p>{' '.join(sentences)}</p>"

    def _figure(self, image: Image, caption: str) -> str:
        picture = f'<img src="{escape(self.image_url(image))}" alt="{escape(plain(image.alt))}">'
        return f"<figure>{picture}{caption and f'<figcaption>{caption}</figcaption>'}</figure>"

    def _table(self, block: Block) -> str:
        head = "".join(f'<th scope="col">{inline(name)}</th>' for name in block.header)
        rows = []
        for row, numbers in zip(block.sentences, self.article.markers_in(block), strict=True):
            cells = [inline(cell) for cell in row.cells]
            cells[-1] += _markers(numbers)
            rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
        table = f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
        return f'<div class="table">{table}</div>' if self.scrolling_tables else table


def _markers(numbers: list[int]) -> str:
    links = "".join(f'<a href="#ref.{n}">[{n}]</a>' for n in numbers)
    return f'<sup class="cite">{links}</sup>' if links else ""


def _code(block: Block) -> str:
    language = re.sub(r"[^\w+#.-]", "", block.language)
    named = f' class="language-{language}"' if language else ""
    return f'<pre dir="ltr"><code{named}>{escape(block.code.rstrip(), False)}</code></pre>'


def _reference(reference: Reference) -> str:
    text = inline(describe(reference))
    if url := reference.source.url:
        shown = escape(link_to(url))
        text += f' <a href="{shown}" dir="ltr">{shown}</a>' if is_web_address(url) else f" {shown}"
    return f'<li id="ref.{reference.number}" value="{reference.number}">{text}</li>'


_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_html(published: PublishedArticle, *, quotes: bool = False) -> bytes:
    """One file that loads and runs nothing. With `quotes`, it holds words of the sources."""
    article = published.article
    renderer = BodyRenderer(article, scrolling_tables=True)
    if quotes:
        renderer = replace(renderer, beside=_EvidenceNotes(published).beside)
    title = f"<h1>{inline(article.document.title)}</h1>\n" if article.document.title else ""
    direction = "rtl" if published.right_to_left else "ltr"
    return f"""<!doctype html>
<html lang="{escape(article.language)}" dir="{direction}">
<head>
{_head(published)}
</head>
<body{' class="with-evidence"' if quotes else ""}>
<main><article>
{title}{renderer.body()}
</article></main>
</body>
</html>
""".encode()


def _head(published: PublishedArticle) -> str:
    seo = published.record.seo
    title = seo.title if seo else published.title
    named = {
        "viewport": "width=device-width, initial-scale=1",
        "description": published.description,
        "keywords": ", ".join(published.keywords),
        "copydesk:text-sha256": published.record.text_sha256,
    }
    shared = {"og:type": "article", "og:title": title, "og:description": published.description}
    style = files(__package__).joinpath("templates/webpage.css").read_text("utf-8")
    return "\n".join(
        [
            '<meta charset="utf-8">',
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
            f"<title>{escape(title)}</title>",
            *(f'<meta name="{k}" content="{escape(v)}">' for k, v in named.items() if v),
            *(f'<meta property="{k}" content="{escape(v)}">' for k, v in shared.items() if v),
            *_structured_data(published),
            f"<style>\n{style}</style>",
        ]
    )


def _structured_data(published: PublishedArticle) -> list[str]:
    if published.record.seo is None:
        return []
    data = json_ld(published.record.seo, published.article, published.record.published_at)
    # Inside a script element only the spelling of "<" keeps text from becoming markup.
    text = json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")
    return [f'<script type="application/ld+json">{text}</script>']


class _EvidenceNotes:
    """The supporting quotes of each block's claims."""

    def __init__(self, published: PublishedArticle) -> None:
        self._numbers = {p: r.number for r in published.article.listed for p in r.passages}
        self._claims: dict[tuple[int, int | None], list[Claim]] = defaultdict(list)
        for claim in published.record.claims:
            if claim.place and claim.part == "body" and (claim.quote or claim.vouched_by):
                self._claims[claim.place.section, claim.place.block].append(claim)

    def beside(self, place: Place, block: Block) -> str:
        notes = "".join(map(self._note, self._claims[place.section, place.block]))
        return f'<div class="evidence" role="note">{notes}</div>' if notes else ""

    def _note(self, claim: Claim) -> str:
        quote = f'<q dir="auto">{escape(claim.quote)}</q>' if claim.quote else ""
        return (
            f'<p><span class="claim">{escape(opening_of(claim.text))}</span>{quote}'
            f' <span class="standing" lang="en" dir="ltr">{self._standing(claim)}</span></p>'
        )

    def _standing(self, claim: Claim) -> str:
        if claim.vouched_by:
            return f"Vouched for by {escape(claim.vouched_by)}"
        number = self._numbers.get(claim.passage or 0)
        cited = f'<a href="#ref.{number}">[{number}]</a>' if number else "a source"
        origin = "the brief" if claim.passage is None else cited
        judged = ", in a model’s reading" if claim.settled_by == "model" else ""
        return f"{(claim.standing or claim.verdict).capitalize()}{judged} · {origin}"
