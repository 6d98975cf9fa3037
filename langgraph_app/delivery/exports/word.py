"""The DOCX export. Its look lives in named styles, so that a team can restyle it in Word."""

import io
from collections.abc import Collection
from importlib.resources import files
from itertools import zip_longest
from typing import Any

import docx
import regex
from docx.document import Document
from docx.enum.table import WD_TABLE_DIRECTION
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.shared import Emu, Mm
from docx.table import Table
from docx.text.paragraph import Paragraph

from langgraph_app.article.document import Block, Image, Sentence, spans_of
from langgraph_app.article.markdown import describe, labels, link_to
from langgraph_app.article.outputs import Reference
from langgraph_app.delivery.exports.published import (
    PublishedArticle,
    address_of,
    is_web_address,
    plain,
    png_of,
    spans,
)

_TEXT_WIDTH = Mm(160)
_TALLEST_PICTURE = Mm(170)
_LONGEST_PROPERTY = 255
_STYLES = {"figure": "Caption", "subheading": "Heading2", "quote": "Quote"}

_LEFT, _RIGHT = r"\p{bc=L}", r"\p{bc=R}\p{bc=AL}"
_DIGITS = r"\p{bc=EN}\p{bc=AN}"
_NUMBER = rf"\p{{bc=ET}}*+[{_DIGITS}]++(?:[\p{{bc=CS}}\p{{bc=ES}}][{_DIGITS}]++)*+\p{{bc=ET}}*+"


def _stretch(letters: str, opposite: str, also: str) -> str:
    """A pattern for words of one direction, with the spaces, signs and brackets between them."""
    between = rf"[^{letters}{opposite}{also}()]*+"
    word = rf"[{letters}{also}][{letters}{also}\p{{M}}]*+"
    return rf"(?=[{letters}]){word}(?:{between}(?:{word}|\([^{opposite}()]*+\)))*+"


_LEFT_TO_RIGHT = regex.compile(f"({_stretch(_LEFT, _RIGHT, _DIGITS)}|{_NUMBER})")
_RIGHT_TO_LEFT = regex.compile(f"({_stretch(_RIGHT, _LEFT, '')})")


def render_docx(published: PublishedArticle, author: str) -> bytes:
    writer = _WordWriter(published)
    writer.article()
    about = writer.document.core_properties
    about.title = published.title[:_LONGEST_PROPERTY]
    about.comments = published.description[:_LONGEST_PROPERTY]
    about.keywords = ", ".join(published.keywords)[:_LONGEST_PROPERTY]
    about.identifier = published.record.text_sha256
    about.language = published.article.language
    about.author = about.last_modified_by = author[:_LONGEST_PROPERTY]
    about.created = about.modified = published.published_at
    output = io.BytesIO()
    writer.document.save(output)
    return output.getvalue()


class _WordWriter:
    def __init__(self, published: PublishedArticle) -> None:
        self.document = _new_document(published.article.language, published.right_to_left)
        self._article = published.article
        self._right_to_left = published.right_to_left
        self._bookmarks = 0

    def article(self) -> None:
        article = self._article
        contents_label, references_label = labels(article.language)
        if article.document.title:
            self._write(self._paragraph("Title"), article.document.title)
        if article.contents:
            self._contents(contents_label)
        for s, section in enumerate(article.document.sections):
            if section.heading:
                self._write(self._paragraph("Heading1", f"section_{s}"), section.heading)
            for block in section.blocks:
                self._block(block)
        for disclosure in article.disclosures:
            self._write(self._paragraph("Disclosure"), disclosure)
        if article.listed:
            self._write(self._paragraph("Heading1"), references_label)
        for reference in article.listed:
            self._reference(reference)

    def _contents(self, label: str) -> None:
        self._write(self._paragraph("TOCHeading"), label)
        for s, section in enumerate(self._article.document.sections):
            if section.heading:
                entry = self._paragraph("toc1")
                self._link(entry, plain(section.heading), "Hyperlink", anchor=f"section_{s}")

    def _block(self, block: Block) -> None:
        if block.kind == "table":
            self._table(block)
        elif block.kind == "code":
            self._paragraph("CodeBlock").add_run("\n".join(block.code.rstrip().splitlines()))
        elif block.kind in ("list", "steps"):
            self._list(block)
        else:
            if block.image:
                self._picture(block.image)
            paragraph = self._paragraph(_STYLES.get(block.kind, "BodyText"))
            for n, (sentence, numbers) in enumerate(self._cited(block)):
                self._runs(paragraph._p, " " if n else "", "")
                self._sentence(paragraph, sentence)
                self._cite(paragraph, numbers)

    def _cited(self, block: Block) -> list[tuple[Sentence, list[int]]]:
        return list(zip(block.sentences, self._article.markers_in(block), strict=True))

    def _sentence(self, paragraph: Paragraph, sentence: Sentence) -> None:
        for span in spans_of(sentence):
            parent, style_id = paragraph._p, "InlineCode" if span.code else ""
            if url := next(filter(None, map(address_of, span.marks)), ""):
                parent, style_id = self._hyperlink(paragraph, url), "Hyperlink"
            self._runs(parent, span.text, style_id, {mark.kind for mark in span.marks})

    def _list(self, block: Block) -> None:
        numbering = _restart_numbering(self.document) if block.kind == "steps" else None
        for sentence, numbers in self._cited(block):
            item = self._paragraph("ListBullet" if numbering is None else "ListNumber")
            if numbering is not None:
                properties: Any = item._p.get_or_add_pPr()
                properties.get_or_add_numPr().get_or_add_numId().val = numbering
            self._sentence(item, sentence)
            self._cite(item, numbers)

    def _table(self, block: Block) -> None:
        rows = [list(block.header), *(row.cells for row in block.sentences)]
        table = self.document.add_table(len(rows), max(1, *map(len, rows)), "Article Table")
        if self._right_to_left:
            table.table_direction = WD_TABLE_DIRECTION.RTL
        _share_width(table, rows)
        cited = [(None, []), *self._cited(block)]
        for row, texts, (sentence, numbers) in zip(table.rows, rows, cited, strict=True):
            paragraphs = [cell.paragraphs[0] for cell in row.cells]
            for paragraph, text in zip(paragraphs, texts, strict=False):
                paragraph._p.style = "TableText" if sentence else "TableHeading"
                self._write(paragraph, text)
            self._cite(paragraphs[len(texts) - 1], numbers)
            row._tr.get_or_add_trPr().append(_element("cantSplit" if sentence else "tblHeader"))
        # Word has no space after a table, and joins two that touch.
        self._paragraph("TableEnd")

    def _picture(self, image: Image) -> None:
        shape = self._paragraph("Figure").add_run().add_picture(io.BytesIO(png_of(image)))
        scale = min(1, _TEXT_WIDTH / shape.width, _TALLEST_PICTURE / shape.height)
        shape.width, shape.height = Emu(int(shape.width * scale)), Emu(int(shape.height * scale))
        shape._inline.docPr.set("descr", plain(image.alt))

    def _reference(self, reference: Reference) -> None:
        entry = self._paragraph("Bibliography", f"ref_{reference.number}")
        self._write(entry, describe(reference), f"{reference.number}.\t")
        url = reference.source.url
        if url and is_web_address(url):
            entry.add_run(" ")
            self._link(entry, link_to(url), "Hyperlink")
        elif url:
            entry.add_run(f" {link_to(url)}")

    def _paragraph(self, style_id: str, bookmark: str = "") -> Paragraph:
        # Styles are set by id: python-docx searches every style for each one given by name.
        paragraph = self.document.add_paragraph()
        paragraph._p.style = style_id
        if bookmark:
            self._bookmarks += 1
            paragraph._p.append(_element("bookmarkStart", id=self._bookmarks, name=bookmark))
            paragraph._p.append(_element("bookmarkEnd", id=self._bookmarks))
        return paragraph

    def _write(self, paragraph: Paragraph, text: str, lead: str = "") -> None:
        for part, code in [(lead, False), *spans(text)]:
            self._runs(paragraph._p, part, "InlineCode" if code else "")

    def _cite(self, paragraph: Paragraph, numbers: list[int]) -> None:
        for number in numbers:
            self._link(paragraph, f"[{number}]", "Citation", anchor=f"ref_{number}")

    def _link(self, paragraph: Paragraph, text: str, style_id: str, anchor: str = "") -> None:
        """A link to a bookmark, or else to the address that its text spells."""
        self._runs(self._hyperlink(paragraph, text, anchor), text, style_id)

    def _hyperlink(self, paragraph: Paragraph, url: str, anchor: str = "") -> Any:
        link = _element("hyperlink", anchor=anchor) if anchor else _element("hyperlink")
        if not anchor:
            link.rId = paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        paragraph._p.append(link)
        return link

    def _runs(self, parent: Any, text: str, style_id: str, marks: Collection[str] = ()) -> None:
        """Word takes direction from each run's own flag, so a run ends where the direction does."""
        right_to_left = self._right_to_left and style_id != "InlineCode"
        for part, backwards in split_by_direction(text, right_to_left):
            run = _element("r")
            run.text = part
            if style_id:
                run.style = style_id
            if "strong" in marks:
                run.get_or_add_rPr().get_or_add_b()
            if "emphasis" in marks:
                run.get_or_add_rPr().get_or_add_i()
            if backwards:
                run.get_or_add_rPr().append(_element("rtl"))
            parent.append(run)


def split_by_direction(text: str, right_to_left: bool) -> list[tuple[str, bool]]:
    """The stretches of a text, each with whether it runs from the right."""
    parts = (_LEFT_TO_RIGHT if right_to_left else _RIGHT_TO_LEFT).split(text)
    return [(part, right_to_left == (n % 2 == 0)) for n, part in enumerate(parts) if part]


def _share_width(table: Table, rows: list[list[str]]) -> None:
    """Wider columns for longer text, since not every reader fits them by itself."""
    columns = list(zip_longest(*rows, fillvalue="")) or [("",)]
    weights = [min(max(map(len, column)), 40) + 8 for column in columns]
    widths = [Emu(_TEXT_WIDTH * weight // sum(weights)) for weight in weights]
    for column, width in zip(table.columns, widths, strict=True):
        column.width = width
    for row in table.rows:
        for cell, width in zip(row.cells, widths, strict=True):
            cell.width = width


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})


def _new_document(language: str, right_to_left: bool) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)

    styles = document.styles.element
    _restyle(styles)
    [languages] = styles.xpath("w:docDefaults//w:lang")
    east_asian = language.partition("-")[0].lower() in ("ja", "ko", "zh")
    languages.set(qn("w:eastAsia" if east_asian else "w:bidi"), language)
    if not (east_asian or right_to_left):
        languages.set(qn("w:val"), language)
    if right_to_left:
        styles.xpath("w:docDefaults//w:pPr")[0].insert(0, _element("bidi"))
    # Otherwise Word opens the file in the compatibility mode of the library's old template.
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")

    number = _element("fldSimple", instr="PAGE")
    number.append(_element("r"))
    page.footer.paragraphs[0]._p.append(number)
    return document


def _restart_numbering(document: Document) -> int:
    """The id of a new numbered list that counts from 1."""
    numbering = document.part.numbering_part.element
    [shared] = document.styles.element.xpath("*[@w:styleId='ListNumber']//w:numId")
    fresh = numbering.add_num(numbering.num_having_numId(shared.val).abstractNumId.val)
    fresh.add_lvlOverride(0).add_startOverride(1)
    return int(fresh.numId)


def _restyle(styles: Any) -> None:
    """Put our definitions in place of the template's, and drop its hundred table styles."""
    source = files(__package__).joinpath("templates/word_styles.xml").read_bytes()
    ours: list[Any] = list(parse_xml(source))
    replaced = {style.styleId for style in ours}
    for style in styles.xpath("w:style"):
        if style.styleId in replaced or (style.get(qn("w:type")) == "table" and not style.default):
            styles.remove(style)
    styles.extend(ours)
