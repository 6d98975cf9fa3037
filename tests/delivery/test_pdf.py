import ctypes
import os
import re
from pathlib import Path

import pypdfium2
import pytest
import typst
from hypothesis import given, settings
from hypothesis import strategies as st
from typst import Fonts

from langgraph_app.article.document import Mark, Section, Sentence
from langgraph_app.article.evidence import Source
from langgraph_app.article.outputs import Reference
from langgraph_app.article.record import AssuranceRecord, Publication
from langgraph_app.delivery.exports import export, typesetting
from langgraph_app.delivery.exports.chart import draw_bar_chart
from langgraph_app.delivery.exports.typesetting import MissingFont
from tests.delivery import samples
from tests.delivery.readers import pdf_pages, squeezed, text_of
from tests.delivery.samples import block, harbour, published, said

MARGIN = 80
SHIPPED = Path(typesetting.__file__).with_name("fonts")
MORE_SCRIPTS = {"he": "ייצור החשמל עלה בשנה שעברה"}


@pytest.fixture(autouse=True)
def system_fonts(monkeypatch, tmp_path):
    """A machine whose only font folder is empty."""
    monkeypatch.setattr(
        typst, "Fonts", lambda font_paths: Fonts(False, True, [*font_paths, tmp_path])
    )
    typesetting.find_fonts.cache_clear()
    yield tmp_path
    typesetting.find_fonts.cache_clear()


def install_cjk(folder):
    paths = {font.path for font in Fonts().fonts() if font.family == "Noto Sans CJK JP"}
    if not paths:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Noto Sans CJK is not installed.")
    for path in map(Path, paths):
        (folder / path.name).symlink_to(path)


def pdf_of(*blocks, **fields):
    return export(published(Section(blocks=blocks), **fields), "pdf")


def characters(data):
    """Each printed character, with the box around its ink."""
    for page in pypdfium2.PdfDocument(data):
        text = page.get_textpage()
        for n in range(text.count_chars()):
            if text.get_text_range(n, 1).strip():
                yield text.get_text_range(n, 1), text.get_charbox(n)


@pytest.mark.parametrize(("language", "sentence"), (samples.SCRIPTS | MORE_SCRIPTS).items())
def test_other_scripts_are_drawn_and_read_back(language, sentence, system_fonts):
    if language in ("ja", "ko", "zh"):
        install_cjk(system_fonts)
    data = pdf_of(block("paragraph", said(sentence)), language=language)
    assert squeezed(text_of(data, "pdf")) == squeezed(sentence)
    page = pypdfium2.PdfDocument(data)[0]
    line = page.render(crop=(0, 750, 0, 0), grayscale=True).to_pil()
    assert sum(line.histogram()[:200]) > 8 * len(squeezed(sentence))


def test_thai_needs_no_system_font_and_breaks_between_its_words():
    """PDFium repeats a letter whose mark is moved, so these words have none."""
    lines = text_of(pdf_of(block("paragraph", said("ราคาลดลง" * 40)), language="th"), "pdf").split()
    assert "".join(lines) == "ราคาลดลง" * 40
    assert len(lines) > 2 and all(line.startswith(("ราคา", "ลด", "ลง")) for line in lines)


def test_arabic_starts_at_the_right_margin():
    boxes = dict(characters(pdf_of(block("paragraph", said("سلام")), language="ar")))
    assert boxes["س"][2] == pytest.approx(595 - MARGIN, abs=2)
    assert boxes["م"][0] < boxes["س"][0]


def test_a_missing_font_is_refused_with_a_remedy_that_works(system_fonts):
    sentence = block("paragraph", said("太陽"))
    with pytest.raises(MissingFont, match=r"U\+592A.*fonts-noto-cjk.*~/.fonts"):
        pdf_of(sentence)
    (system_fonts / "broken.ttf").write_bytes(b"not a font")
    (system_fonts / "empty.ttf").touch()
    install_cjk(system_fonts)
    assert squeezed(text_of(pdf_of(sentence), "pdf")) == "太陽"


@pytest.mark.parametrize(
    "draw",
    [
        lambda text: pdf_of(block("paragraph", said(text))),
        lambda text: pdf_of(block("paragraph", said("Fine.")), title=text),
        lambda text: pdf_of(block("code", code=text)),
        lambda text: pdf_of(block("table", said(text), header=("A",))),
        lambda text: draw_bar_chart("Sun", [text], [1], ["1"]),
    ],
)
def test_a_missing_glyph_is_named_wherever_it_stands(draw):
    with pytest.raises(MissingFont, match=r"U\+1F31E.*Noto Color Emoji"):
        draw("Sunny 🌞\ufe0f")
    with pytest.raises(MissingFont, match=r"U\+0BA4, tamil letter ta"):
        draw("In தமிழ்")


def test_a_font_of_boxes_does_not_count(monkeypatch, system_fonts):
    font = (SHIPPED / "NotoSansThai-Regular.ttf").read_bytes()
    renamed = font.replace("NotoSansThai".encode("utf-16-be"), "LastResort00".encode("utf-16-be"))
    (system_fonts / "boxes.ttf").write_bytes(renamed)
    monkeypatch.setattr(typesetting, "_FONTS", system_fonts)
    with pytest.raises(MissingFont, match="Last Resort"):
        pdf_of(block("paragraph", said("ไฟ")))


def test_it_has_bookmarks_metadata_and_its_figure():
    publication = harbour()
    pdf = pypdfium2.PdfDocument(export(publication, "pdf"))
    titles = [bookmark.get_title() for bookmark in pdf.get_toc()]
    assert titles == ["Where the power is kept", "Sizing a reserve", "References"]
    about = pdf.get_metadata_dict()
    assert about["Title"] == "How the harbour learned to store its power"
    assert about["Author"] == "Copydesk"
    assert about["CreationDate"].startswith("D:20260304093000")
    assert publication.record.text_sha256 in about["Keywords"]
    assert len(list(pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) == 1


def test_the_contents_keep_their_page_numbers_at_the_end_of_the_line():
    body = (block("paragraph", said("نص")),)
    publication = published(Section(heading="عن `x`", blocks=body), language="ar", contents=True)
    number = next(
        box for character, box in characters(export(publication, "pdf")) if character == "1"
    )
    assert number[0] == pytest.approx(MARGIN, abs=3)


def test_it_is_tagged():
    data = export(harbour(), "pdf")
    assert pypdfium2.PdfDocument(data).is_tagged()
    tags = set(re.findall(r"/S\s*/(\w+)", data.decode("latin-1")))
    assert {"Title", "TOC", "H1", "P", "L", "Table", "TH", "Figure", "Caption", "Code"} <= tags
    assert samples.figure().image.alt.encode() in data


def test_each_citation_links_to_its_own_reference():
    pdf, raw = pypdfium2.PdfDocument(export(harbour(), "pdf")), pypdfium2.raw
    followed = []
    for page in pdf:
        text = page.get_textpage()
        for marker in re.finditer(r"\[(\d)\]", text.get_text_range()):
            left, bottom, right, top = text.get_charbox(marker.start(1))
            link = raw.FPDFLink_GetLinkAtPoint(page, (left + right) / 2, (bottom + top) / 2)
            place = raw.FPDFLink_GetDest(pdf, link)
            given, y = ctypes.c_int(), ctypes.c_float()
            unused = ctypes.c_float()
            raw.FPDFDest_GetLocationInPage(place, given, given, given, unused, y, unused)
            target = pdf[raw.FPDFDest_GetDestPageIndex(pdf, place)].get_textpage()
            line = target.get_text_bounded(bottom=y.value - 16, top=y.value - 8)
            followed.append((marker[1], line[0]))
    assert len(followed) == 7 and all(cited == found for cited, found in followed)


def test_a_long_table_repeats_its_header_and_loses_no_row():
    rows = [said(f"Street {n} | {n * 7} kWh") for n in range(90)]
    pages = pdf_pages(pdf_of(block("table", *rows, header=("Place", "Use"))))
    assert len(pages) > 2 and all(squeezed(page).startswith("PlaceUse") for page in pages)
    body = "".join(squeezed(page).removeprefix("PlaceUse") for page in pages)
    assert body == "".join(f"Street{n}{n * 7}kWh" for n in range(90))


AWKWARD = {
    "long word": block("paragraph", said("q" * 900)),
    "long item": block("steps", said("q" * 900)),
    "long subheading": block("subheading", said("q" * 900)),
    "long quote": block("quote", said("q" * 900)),
    "long word in pieces": block("paragraph", said("qq`q`" * 300)),
    "long caption": samples.figure().model_copy(update={"sentences": (said("qq a" * 450),)}),
    "long code": block("code", code="\n".join(["\t" + "q" * 150] * 6) + "\n\nx" * 90),
    "indented code": block("code", code="\n".join([" " * 120 + "q" * 30] * 30)),
    "deep cell": block("table", said("a | " + "qqq and more words " * 300), header=("A", "B")),
    "deep header": block("table", said("a | b"), header=("A", "qqq and more words " * 300)),
    "wide table": block("table", said(" | ".join(["q" * 30] * 30)), header=("Column",) * 30),
    "ragged table": block("table", said("a"), said("a | b | " + "q" * 900), header=("A", "B")),
}


@pytest.mark.parametrize("language", ["en", "ar"])
@pytest.mark.parametrize("name", AWKWARD)
def test_nothing_is_lost_or_drawn_off_the_page(name, language):
    drawn = list(characters(pdf_of(AWKWARD[name], language=language)))
    assert [character for character, _ in drawn].count("q") == 900
    for _, (left, bottom, right, top) in drawn:
        assert left > MARGIN - 2 and right < 595 - MARGIN + 2
        assert bottom > 30 and top < 842 - 70


TYPST = [
    '#read("/etc/hostname")',
    '#import "missing.typ"',
    "#panic()",
    *"#$*_@<>[]{}()\"'\\=+-~/:;,.x1 ",
    *("//", "/*", "*/", "--", "...", "\\u{41}", "<ref-1>", "https://a.example"),
]


@settings(max_examples=30, deadline=None)
@given(st.lists(st.sampled_from(TYPST), min_size=1, max_size=8).map("".join).filter(str.strip))
def test_typst_markup_stays_text_in_every_place(markup):
    text = markup.strip()
    marks = (Mark(kind="link", start=0, end=len(text), url=f"https://a.example/{text}"),)
    kinds = ("paragraph", "list", "steps", "quote", "subheading")
    blocks = [block(kind, Sentence(text=text, marks=marks)) for kind in kinds]
    blocks += [block("code", code=text, language=text), block("table", said(text), header=(text,))]
    source = Source(id="a", title=text, name=text)
    publication = published(
        Section(heading=text, blocks=blocks),
        title=text,
        language=text,
        disclosures=(text,),
        references=(Reference(number=1, source=source, passages=(1,)),),
    )
    data = export(publication, "pdf")
    own = squeezed(text)
    expected = f"{own * 3}•{own}1.{own * 7}References1.{own}"
    assert squeezed(text_of(data, "pdf")) == expected
    assert pypdfium2.PdfDocument(data).get_metadata_value("Title") == " ".join(text.split())


def test_the_templates_load_and_evaluate_nothing():
    for template in SHIPPED.with_name("templates").glob("*.typ"):
        source = template.read_text("utf-8").replace('#import "common.typ"', "")
        assert not re.search(r"\b(eval|read|plugin)\(|\b(import|include) ", source)


@pytest.mark.parametrize("name", ["v1-api", "v1-premium", "v1-standard"])
def test_an_article_with_a_version_1_record_is_exported(name):
    folder = Path(__file__).parents[1] / "audit/records" / name
    record = AssuranceRecord.model_validate_json((folder / "assurance.json").read_bytes())
    stored = Publication(text=(folder / "article.md").read_bytes().decode(), record=record)
    text = squeezed(text_of(export(stored, "pdf"), "pdf"))
    for _, _, sentence in record.article.document.walk():
        assert squeezed("".join(sentence.cells)).replace("`", "") in text
