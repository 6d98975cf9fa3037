"""Pages to draw on, measured in points from the top left, and the file that they make."""

import io
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

import pydyf

from langgraph_app.delivery.exports.pdf.glyphs import Glyphs, add
from langgraph_app.delivery.exports.typesetting.lines import Colour, Line, Piece

if TYPE_CHECKING:
    from PIL.Image import Image

WIDTH, HEIGHT = 595, 842
"""A4."""


@dataclass
class _Page:
    operators: list[str] = field(default_factory=list)
    links: list[tuple[list[float], str]] = field(default_factory=list)


class Canvas:
    def __init__(self) -> None:
        self._pdf = pydyf.PDF()
        self._glyphs = Glyphs()
        self._images: dict[str, bytes] = {}
        self._pages = [_Page()]
        self._places: dict[str, tuple[int, float]] = {}
        self._bookmarks: list[tuple[str, str]] = []

    @property
    def page_number(self) -> int:
        return len(self._pages)

    def turn(self) -> None:
        self._pages.append(_Page())

    def box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self._draw(f"{_fill(colour)} {x:.2f} {HEIGHT - y:.2f} {width:.2f} {-height:.2f} re f")

    def write(self, line: Line, x: float, baseline: float) -> None:
        y = HEIGHT - baseline
        self._draw(f"BT {x:.2f} {y:.2f} Td")
        for style, group in groupby(line.pieces, lambda piece: piece.style):
            pieces = list(group)
            self._draw(f"{_fill(style.colour)} {style.rise} Ts {self._shown(pieces, style.size)}")
            end = x + sum(piece.width for piece in pieces)
            if style.link:
                area = [x, y + style.rise - 2, end, y + style.rise + style.size]
                self._pages[-1].links.append((area, style.link))
            x = end
        self._draw("ET")

    def picture(self, image: "Image", x: float, y: float, width: float, height: float) -> None:
        """`image` is RGB."""
        about = {
            "Type": "/XObject", "Subtype": "/Image", "Width": image.width, "Height": image.height,
            "ColorSpace": "/DeviceRGB", "BitsPerComponent": 8, "Interpolate": "true",
        }  # fmt: skip
        name = f"I{len(self._images)}"
        self._images[name] = add(self._pdf, pydyf.Stream([image.tobytes()], about, compress=True))
        bottom = HEIGHT - y - height
        self._draw(f"q {width:.2f} 0 0 {height:.2f} {x:.2f} {bottom:.2f} cm /{name} Do Q")

    def mark(self, name: str, y: float, bookmark: str = "") -> None:
        """Name this place, for links to `#name`."""
        self._places[name] = len(self._pages) - 1, HEIGHT - y
        if bookmark:
            self._bookmarks.append((bookmark, name))

    def finish(self, about: dict[str, str], language: str) -> bytes:
        pdf = self._pdf
        resources = {"Font": self._glyphs.embed(pdf), "XObject": pydyf.Dictionary(self._images)}
        shared = add(pdf, pydyf.Dictionary(resources))
        pages = [self._add_page(page, shared) for page in self._pages]
        places = {
            name: pydyf.Array([pages[page].reference, "/XYZ", 0, y, "null"])
            for name, (page, y) in self._places.items()
        }
        for entry, page in zip(pages, self._pages, strict=True):
            entry["Annots"] = pydyf.Array(add(pdf, _link(*link, places)) for link in page.links)
        if self._bookmarks:
            pdf.catalog["Outlines"] = self._outline(places)
        pdf.catalog["Lang"] = pydyf.String(language)
        pdf.catalog["ViewerPreferences"] = pydyf.Dictionary({"DisplayDocTitle": "true"})
        pdf.info.update({key: pydyf.String(value) for key, value in about.items() if value})
        output = io.BytesIO()
        pdf.write(output)
        return output.getvalue()

    def _draw(self, operators: str) -> None:
        self._pages[-1].operators.append(operators)

    def _shown(self, pieces: list[Piece], size: float) -> str:
        encoded, face = [], pieces[0].shaped.font
        for piece in pieces:
            # Some readers jumble right-to-left words if the font changes at each space.
            face = face if piece.blank else piece.shaped.font
            encoded.append(self._glyphs.encode(piece.shaped, face))
        return " ".join(
            f"/{font} {size:.2f} Tf [{''.join(codes for _, codes in run)}] TJ".replace("><", "")
            for font, run in groupby(encoded, lambda part: part[0])
        )

    def _add_page(self, page: _Page, resources: bytes) -> pydyf.Dictionary:
        entry = pydyf.Dictionary(
            {
                "Type": "/Page",
                "Parent": self._pdf.pages.reference,
                "MediaBox": pydyf.Array([0, 0, WIDTH, HEIGHT]),
                "Resources": resources,
                "Contents": add(self._pdf, pydyf.Stream(page.operators, compress=True)),
            }
        )
        self._pdf.add_page(entry)
        return entry

    def _outline(self, places: dict[str, pydyf.Array]) -> bytes:
        root = pydyf.Dictionary({"Type": "/Outlines", "Count": len(self._bookmarks)})
        parent = add(self._pdf, root)
        items = [
            pydyf.Dictionary({"Title": pydyf.String(title), "Dest": places[name], "Parent": parent})
            for title, name in self._bookmarks
        ]
        references = [add(self._pdf, item) for item in items]
        for n in range(1, len(items)):
            items[n]["Prev"], items[n - 1]["Next"] = references[n - 1], references[n]
        root["First"], root["Last"] = references[0], references[-1]
        return parent


def _fill(colour: Colour) -> str:
    return "{:.3f} {:.3f} {:.3f} rg".format(*(part / 255 for part in colour))


def _link(area: list[float], target: str, places: dict[str, pydyf.Array]) -> pydyf.Dictionary:
    link = {"Subtype": "/Link", "Rect": pydyf.Array(area), "Border": pydyf.Array([0, 0, 0])}
    if target.startswith("#"):
        return pydyf.Dictionary({**link, "Dest": places[target[1:]]})
    action = pydyf.Dictionary({"S": "/URI", "URI": pydyf.String(target)})
    return pydyf.Dictionary({**link, "A": action})
