"""An article's body as HTML, for the standalone page, the blogs and the webhook."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from langgraph_app.article.document import Block, Image, Mark, Place, Sentence
from langgraph_app.article.markdown import anchors, describe, labels, link_to, styled
from langgraph_app.article.outputs import Article, Reference
from langgraph_app.delivery.exports.edition import address_of, is_web_address, plain, spans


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
class Markup:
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
