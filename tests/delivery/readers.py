"""Reads each export back with a library other than the code that wrote it."""

import io
import zipfile

import lxml.etree
import lxml.html
import pypdfium2
from markdown_it import MarkdownIt

WORD = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}


def html_tree(data):
    return lxml.html.document_fromstring(data, lxml.html.HTMLParser(encoding="utf-8"))


def word_part(data, name="word/document.xml"):
    return lxml.etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read(name))


def pdf_pages(data):
    """Each page's text, without its number."""
    texts = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]
    return [text.removesuffix(str(number)) for number, text in enumerate(texts, 1)]


def text_of(data, format):
    if format == "pdf":
        return "\n".join(pdf_pages(data))
    if format == "docx":
        return "".join(word_part(data).xpath("//w:t/text()", namespaces=WORD))
    if format == "md":
        text = data.decode()
        body = text.split("\n---\n", 1)[1] if text.startswith("---\n") else text
        data = MarkdownIt().enable("table").render(body).encode()
    return html_tree(data).body.text_content()


def squeezed(text):
    """Formats break lines where they like."""
    return "".join(text.split())
