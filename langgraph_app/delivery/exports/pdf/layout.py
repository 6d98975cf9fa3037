"""An article as a PDF, with bookmarks, and citations that link to their references."""

import io
from dataclasses import replace

from langgraph_app.article.document import Block, Image, Section, Sentence, spans_of
from langgraph_app.article.markdown import describe, labels, link_to
from langgraph_app.article.outputs import Reference
from langgraph_app.delivery.exports.edition import (
    Edition,
    address_of,
    is_web_address,
    plain,
    png_of,
)
from langgraph_app.delivery.exports.pdf.flow import MEASURE, Flow
from langgraph_app.delivery.exports.typesetting.lines import ACCENT, SOFT, Paragraph, Span, Style

_TITLE, _HEADING = Style(24, bold=True), Style(14.5, bold=True)
_BODY, _SMALL, _CODE = Style(10.5), Style(9, SOFT), Style(8.6, mono=True)
_LEADING = 1.55
_TALLEST_PICTURE = 480


def render_pdf(edition: Edition) -> bytes:
    layout = _Layout(edition)
    layout.article()
    about = {
        "Title": edition.title,
        "Subject": edition.description,
        "Keywords": ", ".join(edition.keywords),
        "Creator": "Copydesk",
        "CreationDate": edition.published_at.strftime("D:%Y%m%d%H%M%SZ"),
        "TextSHA256": edition.record.text_sha256,
    }
    return layout.flow.canvas.finish(about, edition.article.language)


class _Layout:
    def __init__(self, edition: Edition) -> None:
        self.flow = Flow(edition.right_to_left)
        self._edition = edition
        self._article = edition.article

    def article(self) -> None:
        article = self._article
        contents_label, references_label = labels(article.language)
        if article.document.title:
            self._text(_styled(article.document.title, _TITLE), _TITLE.size * 1.3, after=18)
        if article.contents:
            self._contents(contents_label)
        for s, section in enumerate(article.document.sections):
            self._section(section, f"section.{s}")
        for disclosure in article.disclosures:
            lines = self._set(_styled(disclosure, Style(9.5))).lines(MEASURE - 24)
            self.flow.panel(lines, 14.5)
            self.flow.skip(8)
        if article.listed:
            self._heading(references_label, "references", 40)
        for reference in article.listed:
            self._reference(reference)
        self.flow.number_page()

    def _contents(self, label: str) -> None:
        self._text([(label, replace(_BODY, bold=True))], after=2)
        for s, section in enumerate(self._article.document.sections):
            if section.heading:
                style = replace(_BODY, colour=ACCENT, link=f"#section.{s}")
                self._text(_styled(section.heading, style), after=1)
        self.flow.skip(10)
        self.flow.rule()
        self.flow.skip(14)

    def _section(self, section: Section, name: str) -> None:
        if section.heading:
            image = section.blocks[0].image if section.blocks else None
            self._heading(section.heading, name, _TALLEST_PICTURE + 40 if image else 90)
        for block in section.blocks:
            self._block(block)

    def _heading(self, text: str, name: str, followed_by: float) -> None:
        lines = self._set(_styled(text, _HEADING)).lines(MEASURE)
        self.flow.skip(12)
        self.flow.need(len(lines) * 20 + followed_by)
        self.flow.canvas.mark(name, self.flow.y, bookmark=plain(text))
        self.flow.lines(lines, 20)
        self.flow.skip(5)

    def _block(self, block: Block) -> None:
        if block.kind == "table":
            self._table(block)
        elif block.kind == "code":
            self._code(block.code)
        elif block.kind in ("list", "steps"):
            for n, item in enumerate(self._cited(block, _BODY), 1):
                self._item("•" if block.kind == "list" else f"{n}.", item, _BODY)
            self.flow.skip(5)
        elif block.kind == "subheading":
            self.flow.need(70)
            self._text(self._prose(block, Style(11.5, bold=True)), after=4)
        elif block.kind == "quote":
            self.flow.panel(self._set(self._prose(block, _BODY)).lines(MEASURE - 24), 16.3)
            self.flow.skip(11)
        elif block.image:
            self._picture(block.image)
            self._text(self._prose(block, _SMALL), _SMALL.size * _LEADING, after=12)
        else:
            self._text(self._prose(block, _BODY))

    def _table(self, block: Block) -> None:
        style = Style(9.5 if len(block.header) <= 5 else max(5, 12 - len(block.header) * 0.55))
        rows = [[_styled(name, replace(style, bold=True)) for name in block.header]]
        for row, numbers in zip(block.sentences, self._article.markers_in(block), strict=True):
            rows.append([_styled(cell, style) for cell in row.cells])
            rows[-1][-1] += _markers(numbers, style)
        self.flow.table([[self._set(cell) for cell in row] for row in rows], style.size * 1.45)
        self.flow.skip(14)

    def _code(self, code: str) -> None:
        texts = code.rstrip().expandtabs(4).splitlines()
        paragraphs = (Paragraph([(text, _CODE)], self._article.language, False) for text in texts)
        self.flow.panel([line for p in paragraphs for line in p.lines(MEASURE - 24)], 13, code=True)
        self.flow.skip(11)

    def _picture(self, image: Image) -> None:
        from PIL import Image as Pillow

        drawn = Pillow.open(io.BytesIO(png_of(image))).convert("RGBA")
        flat = Pillow.alpha_composite(Pillow.new("RGBA", drawn.size, "white"), drawn).convert("RGB")
        scale = min(MEASURE / flat.width, _TALLEST_PICTURE / flat.height, 0.75)
        self.flow.need(flat.height * scale + 36)
        self.flow.picture(flat, flat.width * scale, flat.height * scale)
        self.flow.skip(4)

    def _reference(self, reference: Reference) -> None:
        text = _styled(describe(reference), _SMALL)
        if url := reference.source.url:
            link = link_to(url) if is_web_address(url) else ""
            # The mark keeps a closing slash in its place in right-to-left text.
            shown = f"{link_to(url)}\u200e" if self._edition.right_to_left else link_to(url)
            text += [(" ", _SMALL), (shown, replace(_SMALL, colour=ACCENT, link=link))]
        self.flow.need(3 * _SMALL.size * _LEADING)
        self.flow.canvas.mark(f"ref.{reference.number}", self.flow.y)
        self._item(f"{reference.number}.", text, _SMALL)

    def _item(self, marker: str, text: list[Span], style: Style) -> None:
        [mark] = self._set([(marker, replace(style, colour=SOFT))]).lines(MEASURE)
        self.flow.lines(self._set(text).lines(MEASURE - 24), style.size * _LEADING, 24, mark)
        self.flow.skip(3)

    def _text(self, text: list[Span], leading: float = 16.3, after: float = 8) -> None:
        self.flow.lines(self._set(text).lines(MEASURE), leading)
        self.flow.skip(after)

    def _set(self, text: list[Span]) -> Paragraph:
        return Paragraph(text, self._article.language, self._edition.right_to_left)

    def _prose(self, block: Block, style: Style) -> list[Span]:
        return [span for own in self._cited(block, style) for span in ((" ", style), *own)][1:]

    def _cited(self, block: Block, style: Style) -> list[list[Span]]:
        cited = zip(block.sentences, self._article.markers_in(block), strict=True)
        return [[*_marked(one, style), *_markers(numbers, style)] for one, numbers in cited]


def _markers(numbers: list[int], style: Style) -> list[Span]:
    size = style.size * 0.72
    return [(f"[{n}]", Style(size, ACCENT, rise=2.5, link=f"#ref.{n}")) for n in numbers]


def _styled(text: str, style: Style) -> list[Span]:
    return _marked(Sentence(text=" ".join(text.split())), style)


def _marked(sentence: Sentence, base: Style) -> list[Span]:
    spans = []
    for span in spans_of(sentence):
        style = replace(base, mono=True, size=base.size * 0.92) if span.code else base
        for mark in span.marks:
            # The fonts have no italic, so all emphasis is bold.
            link = replace(style, colour=ACCENT, link=address_of(mark))
            style = link if mark.kind == "link" else replace(style, bold=True)
        spans.append((span.text, style))
    return spans
