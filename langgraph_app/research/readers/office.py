"""What DOCX, PPTX and XLSX files share: the archive, properties, charts and equations."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree
from lxml.etree import QName
from lxml.etree import _Element as Node

from langgraph_app.research.elements import (
    BROKEN,
    ENCRYPTED,
    Element,
    ItemList,
    Layout,
    ListItem,
    Unreadable,
    check_table,
    lowered,
    raised,
)
from langgraph_app.research.tables.grids import tables_of
from langgraph_app.research.tables.spreadsheets import shown

_TEMPLATE_DATES = ("2013-12-23T23:15", "2013-01-27T09:1")
"""Those of python-docx and python-pptx."""
_OLE = b"\xd0\xcf\x11\xe0"
_LARGE_PICTURE = 40 * 360_000**2
"""40 cm², in Office's units. A smaller one is a logo or a portrait."""
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def office_archive(data: bytes, max_growth_mb: int = 100) -> io.BytesIO:
    """An Office file, unpacked within bounds so that no parser meets a compressed member.

    The limit is on what unpacking adds. That is text, which is costly to parse, and not pictures.
    """
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable(ENCRYPTED)
        raise Unreadable("is encrypted or in an old Office format. Save it as DOCX, XLSX or PPTX.")
    unpacked = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(unpacked, "w") as plain:
            members = {member.filename: member for member in archive.infolist()}
            if sum(one.file_size for one in members.values()) > len(data) + max_growth_mb * 1e6:
                raise Unreadable(f"unpacks to more than {max_growth_mb} MB of text. Split it.")
            for name, member in members.items():
                plain.writestr(name, _content(archive, member))
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError) as error:
        raise Unreadable(BROKEN) from error
    return unpacked


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(BROKEN)
    # Without a size, `read` unpacks all there is before it cuts to the size declared.
    with archive.open(member) as packed:
        return packed.read(member.file_size)


def xml_of(content: bytes) -> etree._Element:
    try:
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise Unreadable(BROKEN) from error


def with_properties(layout: Layout, archive: io.BytesIO) -> Layout:
    with zipfile.ZipFile(archive) as parts:
        if "docProps/core.xml" not in parts.namelist():
            return layout
        core = xml_of(parts.read("docProps/core.xml"))
    layout.title = core.findtext("{*}title") or layout.title
    layout.authors = [core.findtext("{*}creator") or ""]
    made, saved = (core.findtext(f"{{*}}{key}") or "" for key in ("created", "modified"))
    # The first may be a template's and the second a chance save. Only together are they the text's.
    if made != saved and made[:7] == saved[:7] and core.findtext("{*}lastModifiedBy"):
        layout.published = "" if made.startswith(_TEMPLATE_DATES) else saved
    return layout


def has_large_picture(part: Node) -> bool:
    sizes = part.iterfind(".//{*}pic/{*}spPr/{*}xfrm/{*}ext")
    sides = ((size.get("cx", ""), size.get("cy", "")) for size in sizes)
    return any(
        re.fullmatch(r"\d{1,12} \d{1,12}", f"{x} {y}") and int(x) * int(y) > _LARGE_PICTURE
        for x, y in sides
    )


def drawn_elements(part: Node, place: str = "") -> Iterator[Element]:
    if str(part.tag).endswith("}dataModel"):
        points = (" ".join(map(_text, point.iterfind(".//{*}p"))) for point in part.iter("{*}pt"))
        yield ItemList([ListItem(text) for text in points if text.strip()], place)
        return
    series = list(part.iter("{*}ser"))
    labels = [_points(one, "cat", "xVal") for one in series]
    values = [_points(one, "val", "yVal") for one in series]
    check_table(len(series) * sum(map(len, values)), 0)
    rows: dict[tuple[int, str], list[str]] = {}
    for column, (names, figures) in enumerate(zip(labels, values, strict=True)):
        for at, figure in figures.items():
            rows.setdefault((at, names.get(at, "")), [""] * len(series))[column] = figure
    if rows:
        header = ["", *(one.findtext("{*}tx//{*}v") or "" for one in series)]
        titles = ". ".join(filter(None, map(_text, part.iter("{*}title"))))
        grid = [header, *([name, *cells] for (_, name), cells in rows.items())]
        yield from tables_of(
            grid if any(header) else grid[1:], 1 if any(header) else 0, titles, place
        )


def _text(node: Node) -> str:
    return "".join(run.text or "" for run in node.iter("{*}t"))


def _points(series: Node, *names: str) -> dict[int, str]:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    points: dict[int, str] = {}
    for holder in (node for name in names for node in series.iterfind(f"{{*}}{name}")):
        form = holder.findtext(".//{*}formatCode") or "General"
        numeric = holder.find(".//{*}numCache") is not None
        for point in holder.iter("{*}pt"):
            text, at = point.findtext("{*}v") or "", point.get("idx", "")
            if numeric and text.lstrip("-").replace(".", "", 1).replace("E-", "", 1).isdecimal():
                dated = is_date_format(form) and 1 < float(text) < 200_000
                text = shown(from_excel(float(text)) if dated else float(text), form)
            if at.isdecimal():
                points[int(at)] = f"{text} {points.get(int(at), '')}".strip()
    return points


def equation_text(node: Node) -> str:
    def part(name: str) -> str:
        return "".join(map(equation_text, node.iterfind(f"{MATH}{name}")))

    def sign(name: str, usual: str) -> str:
        given = node.find(f"*/{MATH}{name}")
        return usual if given is None else given.get(f"{MATH}val", "")

    match QName(node).localname if isinstance(node.tag, str) else "":
        case "t":
            return node.text or ""
        case "f":
            return f" {_bracketed(part('num'))}/{_bracketed(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + lowered(part("sub")) + _power(part("sup"))
        case "rad":
            return f"{raised(part('deg'))}√{_bracketed(part('e'))}"
        case "d":
            terms = sign("sepChr", "|").join(map(equation_text, node.iterfind(f"{MATH}e")))
            return sign("begChr", "(") + terms + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{lowered(part('sub'))}{_power(part('sup'))} {part('e')}"
        case "m" | "mr" | "eqArr":
            return "; ".join(filter(None, map(equation_text, node)))
        case "del" | "":
            return ""
        case _:
            return "".join(map(equation_text, node))


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"[\w.,]*|\(.*\)", text.strip()) else f"({text.strip()})"


def _power(text: str) -> str:
    return raised(text) if re.fullmatch(r"[-−+]?\d*", text) else f"^{_bracketed(text)}"
