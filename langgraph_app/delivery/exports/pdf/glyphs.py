"""The fonts inside a PDF.

Each shaped cluster becomes one glyph that maps back to its exact characters. So any font can be
embedded, variable ones included, and joined or reordered scripts still copy as text.
"""

import re

import pydyf
import uharfbuzz as hb

from langgraph_app.core.types import sha256
from langgraph_app.delivery.exports.pdf.cff import Step, charstring, font_program
from langgraph_app.delivery.exports.typesetting.fonts import Font
from langgraph_app.delivery.exports.typesetting.shaping import Cluster, Shaped

_PEN = hb.DrawFuncs()
_PEN.set_move_to_func(lambda x, y, path: path.append(("move", [(x, y)])))
_PEN.set_line_to_func(lambda x, y, path: path.append(("line", [(x, y)])))
_PEN.set_cubic_to_func(lambda *a: a[6].append(("curve", [a[0:2], a[2:4], a[4:6]])))


class Glyphs:
    def __init__(self) -> None:
        self._fonts: dict[Font, tuple[str, dict[Cluster, int]]] = {}
        self._encoded: dict[tuple[Shaped, Font], tuple[str, str]] = {}

    def encode(self, shaped: Shaped, font: Font) -> tuple[str, str]:
        """The font's name, and the content of a `TJ` array. Only spaces may be in another font."""
        if (shaped, font) not in self._encoded:
            name, codes = self._fonts.setdefault(font, (f"F{len(self._fonts)}", {}))
            shown = [
                f"<{codes.setdefault(cluster, len(codes) + 1):04x}>{cluster.width - advance or ''}"
                for cluster, advance in _extractable(shaped)
            ]
            self._encoded[shaped, font] = name, "".join(shown)
        return self._encoded[shaped, font]

    def embed(self, pdf: pydyf.PDF) -> pydyf.Dictionary:
        return pydyf.Dictionary(
            {name: _embed(pdf, font, codes) for font, (name, codes) in self._fonts.items()}
        )


def add(pdf: pydyf.PDF, item: pydyf.Object) -> bytes:
    pdf.add_object(item)
    return bytes(item.reference)


def _extractable(shaped: Shaped) -> list[tuple[Cluster, int]]:
    """Readers reverse right-to-left text by character, so there each must be its own glyph."""
    parts = []
    for cluster, advance in zip(shaped.clusters, shaped.advances, strict=True):
        if not shaped.right_to_left or len(cluster.text) == 1:
            parts.append((cluster, advance))
            continue
        first, *others = reversed(cluster.text)
        share = advance // len(cluster.text)
        rest = advance - share * len(others)
        parts.append((Cluster(first, cluster.glyphs, rest), rest))
        parts += [(Cluster(character, (), share), share) for character in others]
    return parts


def _embed(pdf: pydyf.PDF, font: Font, codes: dict[Cluster, int]) -> bytes:
    name = _subset_name(font, codes)
    program = font_program(name, [charstring(c.width, _outline(font, c)) for c in codes])
    file = pydyf.Stream([program], {"Subtype": "/CIDFontType0C"}, compress=True)
    descriptor = {
        "Type": "/FontDescriptor", "FontName": f"/{name}", "FontFile3": add(pdf, file),
        "Flags": 4, "ItalicAngle": 0, "StemV": 80, "Ascent": 900, "Descent": -250,
        "CapHeight": 714, "FontBBox": pydyf.Array([-500, -400, 2000, 1100]),
    }  # fmt: skip
    system = {"Registry": "(Adobe)", "Ordering": "(Identity)", "Supplement": 0}
    glyphs = {
        "Type": "/Font",
        "Subtype": "/CIDFontType0",
        "BaseFont": f"/{name}",
        "CIDSystemInfo": pydyf.Dictionary(system),
        "FontDescriptor": add(pdf, pydyf.Dictionary(descriptor)),
        "W": pydyf.Array([1, pydyf.Array(cluster.width for cluster in codes)]),
    }
    entry = {
        "Type": "/Font",
        "Subtype": "/Type0",
        "BaseFont": f"/{name}",
        "Encoding": "/Identity-H",
        "DescendantFonts": pydyf.Array([add(pdf, pydyf.Dictionary(glyphs))]),
        "ToUnicode": add(pdf, _to_unicode(codes)),
    }
    return add(pdf, pydyf.Dictionary(entry))


def _subset_name(font: Font, codes: dict[Cluster, int]) -> str:
    """Six letters tell this subset from another, should two files be merged."""
    tag = "".join(chr(ord("A") + int(digit, 16)) for digit in sha256(repr(codes))[:6])
    family = re.sub(r"\[.*|-(Regular|Bold)$|[^A-Za-z0-9-]", "", font.path.stem)
    return f"{tag}+{family}{'-Bold' if font.bold else ''}"


def _outline(font: Font, cluster: Cluster) -> list[Step]:
    steps: list[Step] = []
    for glyph, dx, dy in () if cluster.text == " " else cluster.glyphs:
        path: list[Step] = []
        font.shaper.draw_glyph(glyph, _PEN, path)
        steps += [(kind, [(round(x + dx), round(y + dy)) for x, y in to]) for kind, to in path]
    return steps


def _to_unicode(codes: dict[Cluster, int]) -> pydyf.Stream:
    pairs = [f"<{code:04x}> <{c.text.encode('utf-16-be').hex()}>" for c, code in codes.items()]
    batches = [pairs[start : start + 100] for start in range(0, len(pairs), 100)]
    return pydyf.Stream(
        [
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap",
            "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
            "/CMapName /Adobe-Identity-UCS def\n/CMapType 2 def",
            "1 begincodespacerange\n<0000> <ffff>\nendcodespacerange",
            *("\n".join([f"{len(batch)} beginbfchar", *batch, "endbfchar"]) for batch in batches),
            "endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend",
        ],
        compress=True,
    )
