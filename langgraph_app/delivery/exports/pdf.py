"""The PDF export: an article as the data that `templates/article.typ` sets."""

import io
import re
from typing import Any

from PIL import Image as Pillow

from langgraph_app.article.document import Block, Image, Sentence, spans_of
from langgraph_app.article.markdown import describe, labels, link_to
from langgraph_app.article.outputs import Article, Reference
from langgraph_app.delivery.exports.published import (
    PublishedArticle,
    address_of,
    is_web_address,
    plain,
    png_of,
)
from langgraph_app.delivery.exports.typesetting import typeset_pdf

Data = dict[str, Any]

_LONGEST_URL = 8000
"""Typst refuses to link a longer one."""
_LONGEST_PROPERTY = 2000
_LONGEST_REPEATED_HEADER = 400
_SERIF_LETTERS = re.compile(r"[\u0041-\u052f\u1e00-\u1fff]")
"""Latin, Greek and Cyrillic, which the serif font has."""


def render_pdf(published: PublishedArticle, author: str) -> bytes:
    article = published.article
    contents_label, references_label = labels(article.language)
    language = article.language.partition("-")[0].lower()
    letters = "".join(c for _, _, s in article.document.walk() for c in s.text if c.isalpha())
    builder = _BlockBuilder(article)
    data = {
        "metadata": _metadata(published, author),
        "language": language if re.fullmatch("[a-z]{2,3}", language) else "und",
        "right_to_left": published.right_to_left,
        "serif": len(_SERIF_LETTERS.findall(letters)) >= 0.9 * len(letters),
        "title": _text(article.document.title),
        "contents": contents_label if article.contents else None,
        "sections": [
            {"heading": _text(section.heading), "blocks": [*map(builder.block, section.blocks)]}
            for section in article.document.sections
        ],
        "disclosures": [*map(_text, article.disclosures)],
        "references_label": references_label,
        "references": [*map(_reference, article.listed)],
    }
    return typeset_pdf("article.typ", data, builder.figures, published.published_at)


def _metadata(published: PublishedArticle, author: str) -> Data:
    keywords = ", ".join(published.keywords)[:_LONGEST_PROPERTY]
    return {
        "title": published.title[:_LONGEST_PROPERTY],
        "author": author[:_LONGEST_PROPERTY] or "Copydesk",
        "description": published.description[:_LONGEST_PROPERTY] or None,
        "keywords": [*filter(None, [keywords]), f"text-sha256:{published.record.text_sha256}"],
    }


class _BlockBuilder:
    """Turns blocks into data, and collects the files of their figures."""

    def __init__(self, article: Article) -> None:
        self._article = article
        self._listed = {reference.number for reference in article.listed}
        self.figures: dict[str, bytes] = {}

    def block(self, block: Block) -> Data:
        if block.kind == "code":
            return {"kind": "code", "code": block.code.rstrip().expandtabs(4)}
        markers = [
            [{"cites": number, "linked": number in self._listed} for number in numbers]
            for numbers in self._article.markers_in(block)
        ]
        if block.kind == "table":
            return _table(block, markers)
        sentences = [_spans(one) + own for one, own in zip(block.sentences, markers, strict=True)]
        if block.kind in ("list", "steps"):
            return {"kind": block.kind, "items": sentences}
        text = [span for sentence in sentences for span in (_span(" "), *sentence)][1:]
        if block.image:
            return {"kind": "figure", "text": text, **self._picture(block.image)}
        return {"kind": "paragraph" if block.kind == "figure" else block.kind, "text": text}

    def _picture(self, image: Image) -> Data:
        png = png_of(image)
        name = f"figure-{len(self.figures)}"
        self.figures[name] = png
        width, height = Pillow.open(io.BytesIO(png)).size
        alt = plain(image.alt)[:_LONGEST_PROPERTY]
        return {"file": name, "alt": alt, "width": width, "height": height}


def _table(block: Block, markers: list[list[Data]]) -> Data:
    rows = [[*map(_text, row.cells)] for row in block.sentences]
    for cells, own in zip(rows, markers, strict=True):
        cells[-1] += own
    rows.insert(0, [*map(_text, block.header)])
    columns = max(1, *map(len, rows))
    header, *rows = (cells + [[]] * (columns - len(cells)) for cells in rows)
    # Typst never splits a repeated header, so a very deep one would run off the page.
    repeat = columns * max(map(len, block.header), default=0) <= _LONGEST_REPEATED_HEADER
    return {"kind": "table", "header": header, "rows": rows, "repeat_header": repeat}


def _reference(reference: Reference) -> Data:
    url = link_to(reference.source.url or "")
    address = [_span(url, url=url if is_web_address(url) else "")] if url else []
    return {"number": reference.number, "text": _text(describe(reference)), "address": address}


def _text(text: str) -> list[Data]:
    return _spans(Sentence(text=" ".join(text.split())))


def _spans(sentence: Sentence) -> list[Data]:
    return [
        _span(
            re.sub(r"\s+", " ", span.text),
            code=span.code,
            marks=tuple(mark.kind for mark in span.marks),
            url=next(filter(None, map(address_of, span.marks)), ""),
        )
        for span in spans_of(sentence)
    ]


def _span(text: str, *, code: bool = False, marks: tuple[str, ...] = (), url: str = "") -> Data:
    linked = url if len(url) <= _LONGEST_URL else ""
    return {"text": text, "code": code, "marks": marks, "url": linked}
