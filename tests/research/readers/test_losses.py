"""What could not be read is named, and is no evidence."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from langgraph_app.article.corpus import Found
from langgraph_app.article.evidence import Research
from langgraph_app.research.corpus import Documents
from langgraph_app.research.files import document_of
from langgraph_app.research.readers import UnreadableFile, ocr
from langgraph_app.research.readers import pdf as pdf_reader
from tests.research.readers.formats import grid_of, placed, read, whole
from tests.research.samples import SCAN, docx, line, paragraph, pdf, pptx, shape, xlsx

_FACT = "The roof has 12 hives."
_PAGE = [(50, 700, 10, _FACT)]
_PICTURE = "<p:pic><p:spPr><a:xfrm><a:ext cx='5000000' cy='3000000'/></a:xfrm></p:spPr></p:pic>"


def _uncalculated(book):
    book.active.append([_FACT])
    book.active.append(["=19*2"])


def _filtered(book):
    for row in ([_FACT], ["There were 19."]):
        book.active.append(row)
    book.active.auto_filter.ref, book.active.row_dimensions[2].hidden = "A1:A2", True


_LOSSES = {
    "headless.pdf": (
        pdf(_PAGE, placed(grid_of("Roof|19|50 / Yard|6|70"))),
        "has a table whose rows or headers could not be made out, which was left out (page 2)",
    ),
    "axis.pdf": (
        pdf(_PAGE, [(50, 500, 10, "0 19 38 57")]),
        "as in a chart, which were left out (page 2)",
    ),
    "glyph.pdf": (
        pdf(_PAGE, [(50, 500, 10, "The store is at \x0119 degrees.")]),
        "Figures with one were left out (page 2)",
    ),
    "redacted.pdf": (
        pdf(_PAGE, "50 495 200 16 re f BT /F 10 Tf 52 500 Td (There were 19.) Tj ET"),
        "in the colour of its background, which was left out (page 2)",
    ),
    "picture.pdf": (pdf(_PAGE, SCAN.replace("600 0 0 800", "300 0 0 200")), "not read (page 2)"),
    "picture.pptx": (pptx(shape(line(_FACT)), _PICTURE), "not read (slide 2)"),
    "picture.docx": (docx(f"{paragraph(_FACT)}<w:p>{_PICTURE}</w:p>"), "has pictures"),
    "inserted.docx": (docx(f"{paragraph(_FACT)}<w:altChunk r:id='r0'/>"), "an inserted file"),
    "unknown.docx": (
        docx(f"{paragraph(_FACT)}<w:novelty>{paragraph('There were 19.5.')}</w:novelty>"),
        "has figures that could not be read, such as 19.5.",
    ),
    "drawing.html": (f"<p>{_FACT}<svg><text>19</text></svg>", "has figures in a drawing"),
    "formula.xlsx": (xlsx(_uncalculated), "Cell A2 holds a formula with no saved result"),
    "filter.xlsx": (xlsx(_filtered), "1 rows that a filter hides"),
    "shifted.csv": (f"Note,Jars\n{_FACT},4\nYard,19,200\n", "the first is row 3"),
}


@pytest.mark.parametrize("name", _LOSSES)
def test_a_loss_is_named_and_the_rest_is_read(name):
    content, message = _LOSSES[name]
    reading = read(name, content)
    [gap] = reading.gaps
    assert message in gap
    assert _FACT[:-1] in whole(name, content)
    assert "19" not in whole(name, content) + str(reading.tables)


def test_a_figure_that_the_layout_drops_is_noticed(monkeypatch):
    order = pdf_reader.in_reading_order
    monkeypatch.setattr(pdf_reader, "in_reading_order", lambda *given: order(*given)[:1])
    second = [(50, 700, 10, "The yard is shady."), (50, 500, 10, "It gave 4,750 jars.")]
    assert read("a.pdf", pdf(_PAGE, second)).gaps == (
        "has figures that could not be read, such as 4,750 (page 2).",
    )


def test_without_ocr_a_scan_is_named_with_the_remedy(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert read("a.pdf", pdf([(50, 700, 10, "Only this is text.")], SCAN)).scanned_pages == (2,)
    with pytest.raises(UnreadableFile, match=r"copydesk\[ocr\]"):
        read("a.pdf", pdf(SCAN))


@pytest.mark.skipif(not ocr.is_installed(), reason="needs the ocr extra")
@pytest.mark.parametrize("dpi", [75, 200])
def test_ocr_reads_a_scan_and_says_so(dpi):
    picture, saved = Image.new("L", (8 * dpi, 11 * dpi), "white"), io.BytesIO()
    font, draw = ImageFont.load_default(dpi // 5), ImageDraw.Draw(picture)
    for x, y, _, text in [
        (50, 740, 0, _FACT),
        *placed(grid_of("Site|Jars / Roof|1,450 / Yard|70")),
    ]:
        draw.text((x * dpi / 50, (800 - y) * dpi / 50), text, font=font)
    picture.save(saved, "PDF", resolution=dpi)
    assert whole("a.pdf", saved.getvalue()).split("\n") == [
        _FACT,
        "Site: Roof; Jars: 1,450",
        "Site: Yard; Jars: 70",
    ]
    assert "was read by OCR (page 1)" in read("a.pdf", saved.getvalue()).gaps[0]


def test_a_loss_reaches_the_account_of_the_research():
    document = document_of("axis.pdf", read("axis.pdf", _LOSSES["axis.pdf"][0]))
    [query] = Documents(Found(documents=(document,)), "en", Research()).queries
    assert (query.status, query.detail[:8], query.detail[-9:]) == (
        "failed",
        "axis.pdf",
        "(page 2).",
    )
