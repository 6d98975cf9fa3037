import io
import json
import zipfile

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from langgraph_app.article.document import Section
from langgraph_app.article.evidence import Source
from langgraph_app.article.markdown import describe
from langgraph_app.article.outputs import Reference
from langgraph_app.article.record import AssuranceRecord, Publication
from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import sha256
from langgraph_app.delivery.exports import FORMATS, export, files_of
from langgraph_app.delivery.exports.published import Altered, png_of
from langgraph_app.delivery.exports.word import split_by_direction
from tests.delivery import samples
from tests.delivery.readers import WORD, html_tree, squeezed, text_of, word_part
from tests.delivery.samples import block, harbour, published, said

every_format = pytest.mark.parametrize("format", FORMATS)


def expected_in_order(article):
    yield article.document.title
    for section in article.document.sections:
        yield section.heading
        for part in section.blocks:
            yield from (*part.header, part.code)
            for sentence in part.sentences:
                markers = "".join(f"[{number}]" for number in article.citations(sentence))
                yield "".join(sentence.cells) + markers
    yield from article.disclosures
    for reference in article.references:
        yield describe(reference) + (reference.source.url or "")


@every_format
def test_every_sentence_citation_and_disclosure_reads_back_in_order(format):
    publication = harbour()
    text = squeezed(text_of(export(publication, format), format))
    at = 0
    for part in expected_in_order(publication.record.article):
        at = text.index(squeezed(part.replace("`", "")), at)
    assert text.count(squeezed(samples.DISCLOSURE)) == 1
    assert text.count("[1]") + text.count("[2]") == 7


@pytest.mark.parametrize("format", ["md", "html", "docx"])
@pytest.mark.parametrize(("language", "sentence"), samples.SCRIPTS.items())
def test_other_scripts_read_back(format, language, sentence):
    text = text_of(export(samples.in_language(language, sentence), format), format)
    assert squeezed(text).count(squeezed(sentence)) == 4


@every_format
@settings(max_examples=25)
@given(st.text("ab1 <>&\"'*_[]()#!\\/-;:{}%é", min_size=1, max_size=60).filter(str.strip))
def test_markup_in_a_sentence_stays_text(format, sentence):
    publication = published(Section(blocks=(block("paragraph", said(f"Say {sentence} now.")),)))
    assert squeezed(text_of(export(publication, format), format)) == squeezed(f"Say{sentence}now.")


def test_the_files_are_the_exact_text_its_record_and_its_figures():
    publication = harbour()
    files = files_of(publication, ["html", "md", "html"])
    assert list(files) == ["article.md", "assurance.json", "figure-1.png", "article.html"]
    assert files["article.md"] == publication.text.encode()
    assert AssuranceRecord.model_validate_json(files["assurance.json"]) == publication.record
    assert files["figure-1.png"] == png_of(samples.figure().image)


@every_format
def test_a_changed_text_is_not_exported(format):
    publication = harbour()
    changed = Publication(text=publication.text.replace("24%", "42%"), record=publication.record)
    with pytest.raises(Altered):
        export(changed, format)


@pytest.mark.parametrize("format", ["html", "docx", "pdf"])
def test_a_structure_that_lost_its_disclosure_is_not_exported(format):
    publication = harbour()
    article = publication.record.article.model_copy(update={"disclosures": ()})
    record = publication.record.model_copy(update={"article": article})
    with pytest.raises(Altered):
        export(Publication(text=publication.text, record=record), format)


def test_the_rendering_of_a_stored_article_never_changes():
    """If this fails, articles that users have stored can no longer be exported or released."""
    assert (
        sha256(harbour().text) == "cc8dee2a495194a75aa9431ec256420595235abedaf3229381b727108a2fb7ed"
    )


def test_a_figure_cannot_name_a_path():
    image = samples.figure().image.model_copy(update={"filename": "../figure.png"})
    with pytest.raises(Altered):
        files_of(published(Section(blocks=(block("figure", image=image),))))


def test_an_unknown_format_names_the_known_ones():
    with pytest.raises(BadInput, match="md, html, docx, pdf"):
        export(harbour(), "odt")


def test_the_page_has_its_metadata_and_loads_nothing():
    page = html_tree(export(harbour(), "html"))
    assert page.findtext(".//title") == samples.SEO.title
    assert page.xpath("//meta[@name='description']/@content") == [samples.SEO.description]
    assert json.loads(page.findtext(".//script"))["headline"] == samples.SEO.title
    assert [source[:15] for source in page.xpath("//@src")] == ["data:image/png;"]
    assert not page.xpath("//link") and "url(" not in page.findtext(".//style")
    assert page.xpath("//img/@alt") == [samples.figure().image.alt]
    assert page.findtext(".//pre/code") == samples.CODE
    inward = {href[1:] for href in page.xpath("//a/@href") if href.startswith("#")}
    assert len(inward) == 4 and inward <= set(page.xpath("//@id"))


def test_metadata_and_addresses_stay_text():
    title = '</script><script>alert(1)</script>" onload="x'
    source = Source(id="a", title=title, name="a", url="javascript:alert(1)")
    publication = published(
        Section(heading=title, blocks=(block("paragraph", said("Power rose.", 1)),)),
        seo=samples.SEO.model_copy(update={"title": title, "description": title}),
        references=(Reference(number=1, source=source, passages=(1,)),),
    )
    page = html_tree(export(publication, "html"))
    assert [json.loads(script.text)["headline"] for script in page.iter("script")] == [title]
    assert page.xpath("//@onload | //@href") == ["#ref.1"]
    links = word_part(export(publication, "docx"), "word/_rels/document.xml.rels")
    assert not links.xpath("//*[@TargetMode='External']")
    assert b"/URI" not in export(publication, "pdf")


def test_quotes_from_sources_are_shown_only_on_request():
    assert samples.QUOTE.encode() not in export(harbour(), "html")
    [quote] = html_tree(export(harbour(), "html", quotes=True)).xpath("//q")
    assert quote.text == samples.QUOTE
    assert quote.xpath("ancestor::div")[0].getprevious().text.startswith("Storage on the harbour")


def test_the_word_file_is_made_of_styles():
    data = export(harbour(), "docx")
    document = docx.Document(io.BytesIO(data))
    styles = {paragraph.style.name: paragraph.text for paragraph in document.paragraphs}
    assert {"Title", "Heading 1", "List Bullet", "List Number", "Caption"} <= styles.keys()
    assert "Normal" not in styles
    assert (styles["Code Block"], styles["Disclosure"]) == (samples.CODE, samples.DISCLOSURE)
    assert [cell.text for cell in document.tables[0].rows[2].cells] == [
        "Quay",
        "31 MWh",
        "Leased[2]",
    ]
    body = word_part(data)
    used = set(body.xpath("//w:pStyle/@w:val | //w:rStyle/@w:val", namespaces=WORD))
    assert used <= {style.style_id for style in document.styles}
    assert len(set(body.xpath("//w:numId/@w:val", namespaces=WORD))) == 2, "each list counts anew"
    assert body.xpath("//@descr") == [samples.figure().image.alt]
    picture = zipfile.ZipFile(io.BytesIO(data)).read("word/media/image1.png")
    assert picture == png_of(samples.figure().image)


def test_arabic_runs_from_the_right():
    publication = samples.in_language("ar", samples.SCRIPTS["ar"])
    assert html_tree(export(publication, "html")).get("dir") == "rtl"
    data = export(publication, "docx")
    assert word_part(data, "word/styles.xml").xpath("w:docDefaults//w:pPr/w:bidi", namespaces=WORD)
    marked = word_part(data).xpath("//w:r[w:rPr/w:rtl]/w:t/text()", namespaces=WORD)
    assert samples.SCRIPTS["ar"] in marked and "2025" not in marked


def test_references_keep_their_numbers_when_a_revision_left_a_gap():
    fourth = samples.REFERENCES[1].model_copy(update={"number": 4})
    publication = harbour(references=(samples.REFERENCES[0], fourth))
    assert html_tree(export(publication, "html")).xpath("//li/@value") == ["1", "4"]
    for format in ("docx", "pdf"):
        assert "4.TidewaterGrid," in squeezed(text_of(export(publication, format), format))


@pytest.mark.parametrize(
    ("right_to_left", "marked"),
    [
        (False, "one <אבג> two"),
        (False, "one <אב, 12 גד>."),
        (False, "<אב> one (<גד>)"),
        (True, "<אב >12.5%< גד>"),
        (True, "<אב (>one two<) גד.>"),
        (True, "<אב >one (two)<.>"),
        (True, "<عام >2025< و >Python 3.11<، ثم >$5"),
    ],
)
def test_a_word_run_ends_where_the_direction_does(right_to_left, marked):
    """What runs from the right is between < and >."""
    parts = split_by_direction(marked.replace("<", "").replace(">", ""), right_to_left)
    assert "".join(f"<{part}>" if backwards else part for part, backwards in parts) == marked
