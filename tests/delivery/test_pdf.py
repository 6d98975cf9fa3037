import pypdfium2
import pytest

from langgraph_app.article.document import Section
from langgraph_app.delivery.exports import export
from langgraph_app.delivery.exports.pdf.flow import MARGIN
from langgraph_app.delivery.exports.typesetting import fonts, shaping
from tests.delivery import samples
from tests.delivery.readers import pdf_pages, squeezed, text_of
from tests.delivery.samples import block, harbour, published, said


def forget_fonts():
    for cached in (fonts.fonts_for, fonts._on_system, fonts._packaged, shaping.shape):
        cached.cache_clear()


@pytest.fixture(autouse=True)
def system_fonts(monkeypatch, tmp_path):
    """A machine whose only font folder is empty."""
    monkeypatch.setattr(fonts, "system_folders", lambda: [tmp_path])
    forget_fonts()
    yield tmp_path
    forget_fonts()


def pdf_of(*blocks, **fields):
    return export(published(Section(blocks=blocks), **fields), "pdf")


def characters(data):
    """Each printed character, with its page and the box around its ink."""
    for page in pypdfium2.PdfDocument(data):
        text = page.get_textpage()
        for n in range(text.count_chars()):
            if text.get_text_range(n, 1).strip():
                yield text.get_text_range(n, 1), page, text.get_charbox(n)


@pytest.mark.parametrize(("language", "sentence"), samples.SCRIPTS.items())
def test_other_scripts_are_drawn_and_read_back_with_no_system_font(language, sentence):
    data = pdf_of(block("paragraph", said(sentence)), language=language)
    assert squeezed(text_of(data, "pdf")) == squeezed(sentence)
    page = pypdfium2.PdfDocument(data)[0]
    line = page.render(crop=(0, 750, 0, 0), grayscale=True).to_pil()
    assert sum(line.histogram()[:200]) > 8 * len(squeezed(sentence))


def test_arabic_starts_at_the_right_margin():
    drawn = list(characters(pdf_of(block("paragraph", said("سلام")), language="ar")))[:-1]
    boxes = {character: box for character, _, box in drawn}
    assert boxes["س"][2] == pytest.approx(595 - MARGIN, abs=2)
    assert boxes["م"][0] < boxes["س"][0]


def test_the_spaces_between_arabic_words_are_blank_and_in_their_font():
    page = pypdfium2.PdfDocument(pdf_of(block("paragraph", said("سلام سلام")), language="ar"))[0]
    assert len(list(page.get_objects())) == 2, "the line, and the page's number"
    text = page.get_textpage()
    left, _, right, _ = text.get_charbox(text.get_text_range().index(" "), loose=True)
    gap = page.render(scale=4, crop=(left + 0.7, 750, 595 - right + 0.7, 0), grayscale=True)
    assert gap.to_pil().getextrema() == (255, 255)


def test_a_missing_font_is_refused_with_a_remedy_that_works(monkeypatch, system_fonts):
    [font] = fonts._packaged(fonts._OPTIONAL[0], False)
    monkeypatch.setattr(fonts, "_OPTIONAL", ())
    sentence = block("paragraph", said("太陽"))
    with pytest.raises(fonts.MissingFont, match=r"U\+592A.*copydesk\[cjk\].*~/.fonts"):
        pdf_of(sentence)
    (system_fonts / "broken.ttf").write_bytes(b"not a font")
    (system_fonts / "empty.ttf").touch()
    (system_fonts / font.path.name).symlink_to(font.path)
    assert squeezed(text_of(pdf_of(sentence), "pdf")) == "太陽"


def test_a_mark_from_another_script_is_drawn_and_an_emoji_is_named():
    assert "太\u064e" in text_of(pdf_of(block("paragraph", said("太\u064e"))), "pdf")
    with pytest.raises(fonts.MissingFont, match=r"U\+1F31E.*Noto Emoji"):
        pdf_of(block("paragraph", said("Sunny 🌞\ufe0f")))


def test_it_has_bookmarks_metadata_and_its_figure():
    pdf = pypdfium2.PdfDocument(export(harbour(), "pdf"))
    titles = [bookmark.get_title() for bookmark in pdf.get_toc()]
    assert titles == ["Where the power is kept", "Sizing a reserve", "References"]
    assert pdf.get_metadata_value("Title") == "How the harbour learned to store its power"
    assert len(list(pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]))) == 1


def test_a_long_table_repeats_its_header_and_loses_no_row():
    rows = [said(f"Street {n} | {n * 7} kWh") for n in range(90)]
    pages = pdf_pages(pdf_of(block("table", *rows, header=("Place", "Use"))))
    assert len(pages) > 2 and all(squeezed(page).startswith("PlaceUse") for page in pages)
    body = "".join(squeezed(page).removeprefix("PlaceUse") for page in pages)
    assert body == "".join(f"Street{n}{n * 7}kWh" for n in range(90))


AWKWARD = {
    "long word": block("paragraph", said("q" * 900)),
    "long code": block("code", code="\n".join(["\t" + "q" * 150] * 6) + "\n\nx" * 90),
    "deep cell": block("table", said("a | " + "qqq and more words " * 300), header=("A", "B")),
    "wide table": block("table", said(" | ".join(["q" * 30] * 30)), header=("Column",) * 30),
    "ragged table": block("table", said("a"), said("a | b | " + "q" * 900), header=("A", "B")),
}


@pytest.mark.parametrize("language", ["en", "ar"])
@pytest.mark.parametrize("name", AWKWARD)
def test_nothing_is_lost_or_drawn_off_the_page(name, language):
    drawn = list(characters(pdf_of(AWKWARD[name], language=language)))
    assert [character for character, _, _ in drawn].count("q") == 900
    for _, _, (left, bottom, right, top) in drawn:
        assert left > MARGIN - 2 and right < 595 - MARGIN + 2
        assert bottom > 30 and top < 842 - MARGIN + 2
