"""Word documents. The XML is first put right where mammoth would misread it."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import chain

import mammoth
from lxml import etree
from lxml.etree import _Element as Node

from langgraph_app.research.elements import BROKEN, Element, Heading, Layout, Paragraph, Unreadable
from langgraph_app.research.readers.html import layout_of
from langgraph_app.research.readers.office import (
    MATH,
    drawn_elements,
    equation_text,
    has_large_picture,
    office_archive,
    with_properties,
    xml_of,
)

_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name^='toc'] => !
p[style-name^='TOC'] => !
p[style-name^='List Bullet'] => ul > li:fresh
p[style-name^='List Number'] => ol > li:fresh
""" + "\n".join(f"p[style-name='Heading {level}'] => h{level + 1}:fresh" for level in range(1, 6))
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_TEXT_PART = re.compile(r"word/(?:document\d*|footnotes|endnotes|(?:header|footer)\d*)\.xml")
_DRAWN_PART = re.compile(r"word/(?:charts/chart|diagrams/data)\d*\.xml")
_BOXES = {"F0A8": "☐", "F06F": "☐", "F0FE": "☒", "F0FD": "☒", "F078": "☒"}
"""In Wingdings."""
_MAX_TEXT_MB, _MAX_DRAFT_MB = 20, 5


def read_word(data: bytes) -> Layout:
    """A source: the body, then its charts, then what its pages' heads and feet say."""
    archive, parts = _mended(office_archive(data, _MAX_TEXT_MB))
    layout = with_properties(layout_of(_html(archive)), archive)
    drawn = [
        one for name in parts if _DRAWN_PART.fullmatch(name) for one in drawn_elements(parts[name])
    ]
    margins = dict.fromkeys(text for name in parts for text in _margin_lines(name, parts[name]))
    extras: list[Element] = [*drawn, *map(Paragraph, margins)]
    if extras and any(isinstance(element, Heading) for element in layout.elements):
        layout.elements.append(Heading("", 2))  # They are no part of the last section.
    layout.elements += extras
    bodies = [part for name, part in parts.items() if "document" in name or "notes" in name]
    layout.own_text = {"": " ".join(text for part in bodies for text in _own_text(part))}
    if any(map(has_large_picture, bodies)):
        layout.gaps.append("has pictures, and any text in them was not read.")
    if any(part.find(f".//{_W}altChunk") is not None for part in bodies):
        layout.gaps.append("has an inserted file that was not read. Open it and save it again.")
    return layout


def _own_text(part: Node) -> Iterator[str]:
    for paragraph in part.iter(f"{_W}p"):
        links = (link.get(f"{_W}anchor", "") for link in paragraph.iter(f"{_W}hyperlink"))
        if not re.search("(?i)toc", " ".join((_value(paragraph, "pPr/pStyle"), *links))):
            yield from (run.text or "" for run in paragraph.iter(f"{_W}t"))


def read_docx(data: bytes) -> Layout:
    """A draft: the body alone, without the addresses of its links."""
    return layout_of(_html(_mended(office_archive(data, _MAX_DRAFT_MB))[0]), addresses=False)


def _html(archive: io.BytesIO) -> str:
    try:
        converted = mammoth.convert_to_html(
            archive, style_map=_STYLES, convert_image=lambda _: [], include_embedded_style_map=False
        )
    except Exception as error:
        # The library has no error of its own: a damaged file raises whatever it runs into.
        raise Unreadable(BROKEN) from error
    return str(converted.value).replace("↑</a>", "</a>")


def _mended(archive: io.BytesIO) -> tuple[io.BytesIO, dict[str, Node]]:
    """The archive, and its parts that hold text."""
    mended = io.BytesIO()
    others: dict[str, Node] = {}
    with zipfile.ZipFile(archive) as parts, zipfile.ZipFile(mended, "w") as written:
        names = parts.namelist()
        styles = (
            _styles(xml_of(parts.read("word/styles.xml"))) if "word/styles.xml" in names else {}
        )
        for name in names:
            content = b"" if name.startswith("word/media/") else parts.read(name)
            if _TEXT_PART.fullmatch(name):
                root = xml_of(content)
                _mend(root, styles)
                content = etree.tostring(root)
                others[name] = root
            elif _DRAWN_PART.fullmatch(name):
                others[name] = xml_of(content)
            written.writestr(name, content)
    return mended, others


def _properties(holder: Node) -> dict[str, str]:
    found = holder.iterfind(f"{_W}rPr/*")
    return {str(one.tag).removeprefix(_W): one.get(f"{_W}val", "1") for one in found}


def _styles(root: Node) -> dict[str, dict[str, str]]:
    """What each style does to a run, with what it inherits."""
    styles = {style.get(f"{_W}styleId", ""): style for style in root.iter(f"{_W}style")}
    resolved: dict[str, dict[str, str]] = {}
    for name in styles:
        line = [name]
        while len(line) < 20 and (base := _value(styles[line[-1]], "basedOn")) in styles:
            line.append(base)
        resolved[name] = {
            k: v for one in reversed(line) for k, v in _properties(styles[one]).items()
        }
    return resolved


def _value(node: Node | None, path: str) -> str:
    found = None if node is None else node.find("/".join(_W + step for step in path.split("/")))
    return "" if found is None else found.get(f"{_W}val", "")


def _mend(root: Node, styles: dict[str, dict[str, str]]) -> None:
    for control in list(root.iter(f"{_W}sdt")):
        if control.find(f"{_W}sdtPr/{_W}showingPlcHdr") is not None:
            control.clear()  # "Click here to enter text."
    etree.strip_elements(root, f"{_W}moveFrom")
    etree.strip_tags(root, f"{_W}moveTo", f"{_W}fldSimple", f"{_W}customXml", f"{MATH}oMathPara")
    for line_break in root.iter(f"{_W}cr", f"{_W}br"):
        # mammoth gives nothing for a break of a page or a column.
        line_break.tag = f"{_W}br"
        line_break.attrib.clear()
    for row in root.iter(f"{_W}tr"):
        # It ignores a row's late start, which would put its cells under the wrong headers.
        late = _value(row, "trPr/gridBefore")
        for _ in range(min(int(late), 63) if late.isdecimal() else 0):
            row.insert(0, etree.Element(f"{_W}tc"))
    _write_out(root)
    paper = root.find(f"{_W}background") is None
    for paragraph in root.iter(f"{_W}p"):
        inherited = styles.get(_value(paragraph, "pPr/pStyle"), {})
        for run in paragraph.iter(f"{_W}r"):
            own = _properties(run)
            _mend_run(
                run, inherited | styles.get(own.get("rStyle", ""), {}) | own, paragraph, paper
            )


def _write_out(root: Node) -> None:
    """Tick boxes, equations and choices from a list become text."""
    for symbol in root.iter(f"{_W}sym"):
        if symbol.get(f"{_W}font") == "Wingdings" and (
            box := _BOXES.get(symbol.get(f"{_W}char", "").upper())
        ):
            symbol.tag, symbol.text = f"{_W}t", box
    for equation in list(root.iter(f"{MATH}oMath")):
        _become_run(equation, equation_text(equation))
    for choice in list(root.iter(f"{_W}ddList")):
        entries = [entry.get(f"{_W}val", "") for entry in choice.iter(f"{_W}listEntry")]
        at = _value(choice, "result") or "0"
        for run in choice.iterancestors(f"{_W}r") if at.isdecimal() else ():
            etree.SubElement(run, f"{_W}t").text = "".join(entries[int(at) :][:1])
            break


def _become_run(node: Node, text: str) -> None:
    node.clear()
    node.tag = f"{_W}r"
    etree.SubElement(node, f"{_W}t").text = text


def _mend_run(run: Node, properties: dict[str, str], paragraph: Node, paper: bool) -> None:
    withdrawn = any(
        properties.get(name, "0") not in ("0", "false", "off")
        for name in ("vanish", "strike", "dstrike")
    )
    white = paper and properties.get("color", "").upper() == "FFFFFF" and _is_bare(run, paragraph)
    if withdrawn or white:
        for content in run.findall("*"):
            if content.tag != f"{_W}fldChar":  # mammoth needs both ends of a field.
                run.remove(content)
    elif shift := _shift(properties):
        etree.strip_elements(run, f"{_W}rPr")
        run.insert(0, own := etree.Element(f"{_W}rPr"))
        etree.SubElement(own, f"{_W}vertAlign").set(f"{_W}val", shift)


def _shift(properties: dict[str, str]) -> str:
    """A style may raise a run, and so may a position in half points."""
    if re.fullmatch(r"[4-9]|\d\d|-[2-9]", position := properties.get("position", "")):
        return "subscript" if position[0] == "-" else "superscript"
    return properties.get("vertAlign", "").removeprefix("baseline")


def _is_bare(run: Node, paragraph: Node) -> bool:
    """Whether the run has no shading, highlight, cell or drawing behind it."""
    boxes = paragraph.iterancestors(f"{_W}tc", f"{_W}txbxContent", f"{_W}hdr")
    shades = chain(run.iter(f"{_W}shd"), paragraph.iterfind(f"{_W}pPr/{_W}shd"))
    fills = (one for one in shades if one.get(f"{_W}fill") not in ("auto", "FFFFFF"))
    backed = chain(boxes, fills, run.iter(f"{_W}highlight"), paragraph.iter(f"{_W}drawing"))
    plain = _value(paragraph, "pPr/pStyle") in ("", "Normal", "BodyText", "TextBody")
    return plain and next(backed, None) is None


def _margin_lines(name: str, part: Node) -> Iterator[str]:
    for paragraph in part.iter(f"{_W}p") if re.search("header|footer", name) else ():
        pieces = (node.text or " " for node in paragraph.iter(f"{_W}t", f"{_W}tab", f"{_W}br"))
        text = re.sub(r"(?i)\bpage \d*(?: of \d*)?", "", "".join(pieces)).strip()
        if any(map(str.isalpha, text)):
            yield text
