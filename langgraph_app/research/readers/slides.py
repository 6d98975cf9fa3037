"""PowerPoint: each slide's text, tables, charts and notes."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from lxml.etree import _Element as Node

from langgraph_app.research.cleaning import without_unticked
from langgraph_app.research.elements import (
    BROKEN,
    Element,
    Heading,
    ItemList,
    Layout,
    ListItem,
    Paragraph,
    Unreadable,
    joined_lines,
    listed,
    lowered,
    raised,
)
from langgraph_app.research.readers.office import (
    MATH,
    drawn_elements,
    equation_text,
    has_large_picture,
    office_archive,
    with_properties,
    xml_of,
)
from langgraph_app.research.tables import is_callout
from langgraph_app.research.tables.grids import spread, tables_of

_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_MARGIN_ROLES = ("sldNum", "sldImg", "dt", "hdr")


@dataclass
class _Part:
    archive: zipfile.ZipFile
    name: str

    @cached_property
    def root(self) -> Node:
        return xml_of(self.archive.read(self.name))

    @cached_property
    def targets(self) -> dict[str | None, str]:
        folder, file = posixpath.split(self.name)
        links = f"{folder}/_rels/{file}.rels"
        found = xml_of(self.archive.read(links)) if links in self.archive.NameToInfo else ()
        return {link.get("Id"): link.get("Target", "") for link in found}

    def linked(self, key: str | None) -> "_Part":
        path = posixpath.join(posixpath.dirname(self.name), self.targets[key])
        return _Part(self.archive, posixpath.normpath(path).lstrip("/"))


def text_boxes(archive: zipfile.ZipFile, sheet: str, place: str) -> Iterator[Element]:
    """The text boxes on a worksheet. They are stored in the same XML as a slide's."""
    part = _Part(archive, sheet)
    try:
        for key, target in part.targets.items():
            if re.search(r"drawings/drawing\d*\.xml$", target):
                drawing = part.linked(key)
                for shape in _shapes(drawing.root.iter("{*}sp")):
                    yield from _shape(shape, drawing, place)
    except (KeyError, ValueError) as error:
        raise Unreadable(BROKEN) from error


def read_pptx(data: bytes) -> Layout:
    archive = office_archive(data, max_growth_mb=50)
    layout, pictures = Layout([], kind="slides"), []
    try:
        with zipfile.ZipFile(archive) as parts:
            deck = _Part(parts, "ppt/presentation.xml")
            for number, entry in enumerate(deck.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
                slide = deck.linked(entry.get(f"{_ID}id"))
                if slide.root.get("show") in ("0", "false"):
                    continue
                layout.elements += _slide(slide, number)
                if has_large_picture(slide.root):
                    pictures.append(number)
    except (KeyError, ValueError) as error:
        raise Unreadable(BROKEN) from error
    if pictures:
        where = f"slide{'s' if pictures[1:] else ''} {listed(pictures)}"
        layout.gaps.append(f"has pictures, and any text in them was not read ({where}).")
    return with_properties(layout, archive)


def _slide(slide: _Part, number: int) -> Iterator[Element]:
    place = f"slide {number}"
    shapes = list(_shapes(slide.root.iterfind("{*}cSld/{*}spTree/*")))
    title = next((shape for shape in shapes if _role(shape) in ("title", "ctrTitle")), None)
    cover = number == 1 and title is not None and _role(title) == "ctrTitle"
    yield Heading("" if title is None else _text(title, slide), 1 if cover else 2, place)
    captions = _captions(shapes, slide)
    for shape in shapes:
        if shape in captions:
            yield Paragraph(f"{_text(shape, slide)} {_text(captions[shape], slide)}", place)
        elif shape is not title and shape not in captions.values():
            yield from _shape(shape, slide, place)
    for key, target in slide.targets.items():
        if "notesSlides/" in target:
            notes = slide.linked(key)
            for shape in _shapes(notes.root.iter("{*}sp")):
                yield from _shape(shape, notes, f"{place}, notes")


def _shapes(nodes: Iterator[Node]) -> Iterator[Node]:
    for node in nodes:
        named = node.find("*/{*}cNvPr")
        hidden = named is not None and named.get("hidden") in ("1", "true")
        if hidden or _role(node) in _MARGIN_ROLES:
            continue
        if str(node.tag).endswith("}grpSp"):
            yield from _shapes(iter(node))
        elif str(node.tag).endswith("}AlternateContent"):
            yield from _shapes(node.iterfind("{*}Choice/*"))
        elif str(node.tag).endswith(("}sp", "}graphicFrame")):
            yield node


def _role(shape: Node) -> str:
    placeholder = shape.find("*/{*}nvPr/{*}ph")
    return "" if placeholder is None else placeholder.get("type", "body")


def _captions(shapes: list[Node], slide: _Part) -> dict[Node, Node]:
    """For each box that holds only a figure, the text nearest under it."""
    texts, boxes = {}, {}
    for shape in shapes[:200]:
        at, size = shape.find("{*}spPr/{*}xfrm/{*}off"), shape.find("{*}spPr/{*}xfrm/{*}ext")
        if at is not None and size is not None and (text := _text(shape, slide)):
            numbers = (at.get("x", 0), at.get("y", 0), size.get("cx", 0), size.get("cy", 0))
            texts[shape], boxes[shape] = text, tuple(map(float, numbers))
    figures = [shape for shape, text in texts.items() if is_callout(text)]
    captions: dict[Node, Node] = {}
    for figure in figures:
        left, top, width, height = boxes[figure]
        under = {
            shape: y
            for shape, (x, y, span, _) in boxes.items()
            if x < left + width / 2 < x + span
            and top < y < top + 2 * height
            and shape not in figures
        }
        if under:
            captions[figure] = min(under, key=under.__getitem__)
    return captions


def _shape(shape: Node, part: _Part, place: str) -> Iterator[Element]:
    for table in shape.iter("{*}tbl"):
        rows = [
            [
                (
                    "\n".join(_line(line, part) for line in cell.iter("{*}p")).strip(),
                    int(cell.get("rowSpan", 1)),
                    int(cell.get("gridSpan", 1)),
                )
                for cell in row.iterfind("{*}tc")
                if not (cell.get("hMerge") or cell.get("vMerge"))
            ]
            for row in table.iterfind("{*}tr")
        ]
        if grid := [row for row in spread(rows) if any(row)]:
            marked = table.find("{*}tblPr[@firstRow='1']") is not None
            yield from tables_of(grid, 1 if marked else 0, place=place)
    for drawn in shape.iterfind("{*}graphic/{*}graphicData/*"):
        if key := drawn.get(f"{_ID}id") or drawn.get(f"{_ID}dm"):
            yield from drawn_elements(part.linked(key).root, place)
    items: list[ListItem] = []
    for paragraph in shape.iterfind("{*}txBody/{*}p"):
        style, siblings = paragraph.find("{*}pPr"), items
        for _ in range(0 if style is None else min(int(style.get("lvl", 0)), 8)):
            siblings = siblings[-1].children if siblings else siblings
        if text := _line(paragraph, part):
            siblings.append(ListItem(text))
    for item in items:
        yield ItemList([item], place) if item.children else Paragraph(item.text, place)


def _text(holder: Node, part: _Part) -> str:
    lines = (_line(paragraph, part) for paragraph in holder.iter("{*}p"))
    return joined_lines(lines)


def _line(paragraph: Node, part: _Part) -> str:
    text = ""
    for link, runs in groupby(paragraph, _link):
        text += "".join(map(_run, runs))
        url = part.targets.get(link, "")
        text += f" ({url})" if url.startswith("http") and url not in text else ""
    return joined_lines(without_unticked(text).split("\n"))


def _link(run: Node) -> str | None:
    link = run.find("{*}rPr/{*}hlinkClick")
    return None if link is None else link.get(f"{_ID}id")


def _run(run: Node) -> str:
    if str(run.tag).endswith("}br"):
        return "\n"
    if (equation := run.find(f".//{MATH}oMath")) is not None:
        return equation_text(equation)
    text, style = run.findtext("{*}t") or "", run.find("{*}rPr")
    if style is None:
        return text
    unpainted = style.find("{*}noFill") is not None and style.find("{*}ln/{*}solidFill") is None
    if unpainted or style.get("strike", "noStrike") != "noStrike":
        return ""
    rise = float(style.get("baseline", "0").rstrip("%"))
    return raised(text) if rise > 0 else lowered(text) if rise < 0 else text
