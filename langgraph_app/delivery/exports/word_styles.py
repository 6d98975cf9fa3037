"""An empty Word document with the export's page, styles and languages."""

from importlib.resources import files
from typing import Any

import docx
from docx.document import Document
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import qn
from docx.shared import Mm

MEASURE = Mm(160)


def element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(v) for k, v in attributes.items()})


def new_document(language: str, right_to_left: bool) -> Document:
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
        styles.xpath("w:docDefaults//w:pPr")[0].insert(0, element("bidi"))
    # Otherwise Word opens the file in the compatibility mode of the library's old template.
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")

    number = element("fldSimple", instr="PAGE")
    number.append(element("r"))
    page.footer.paragraphs[0]._p.append(number)
    return document


def restart_numbering(document: Document) -> int:
    """The id of a new numbered list that counts from 1."""
    numbering = document.part.numbering_part.element
    [shared] = document.styles.element.xpath("*[@w:styleId='ListNumber']//w:numId")
    fresh = numbering.add_num(numbering.num_having_numId(shared.val).abstractNumId.val)
    fresh.add_lvlOverride(0).add_startOverride(1)
    return int(fresh.numId)


def _restyle(styles: Any) -> None:
    """Put our definitions in place of the template's, and drop its hundred table styles."""
    ours: list[Any] = list(parse_xml(files(__package__).joinpath("word_styles.xml").read_bytes()))
    replaced = {style.styleId for style in ours}
    for style in styles.xpath("w:style"):
        if style.styleId in replaced or (style.get(qn("w:type")) == "table" and not style.default):
            styles.remove(style)
    styles.extend(ours)
