"""Typefaces. Their files go beside the page, so that it asks no other host for them."""

from dataclasses import dataclass
from importlib.resources import files

from langgraph_app.pages.page import Typeface


@dataclass(frozen=True)
class Font:
    family: str
    source: str
    weights: str
    heading_weight: int
    tracking: str
    fallback: str

    @property
    def file(self) -> str:
        return f"assets/{self.family.lower().replace(' ', '-')}.ttf"

    def read(self, *path: str) -> bytes:
        return (
            files(f"fontpkg_{self.family.lower().replace(' ', '_')}").joinpath(*path).read_bytes()
        )


_SERIF, _SANS = "Georgia, serif", "system-ui, sans-serif"
BODY = Font("Figtree", "Figtree[wght].ttf", "300 900", 800, "-0.03em", _SANS)
HEADINGS: dict[Typeface, Font] = {
    "warm": Font(
        "Fraunces", "Fraunces[SOFT,WONK,opsz,wght].ttf", "100 900", 600, "-0.02em", _SERIF
    ),
    "elegant": Font(
        "DM Serif Display", "DMSerifDisplay-Regular.ttf", "400", 400, "-0.01em", _SERIF
    ),
    "modern": BODY,
    "technical": Font("Space Grotesk", "SpaceGrotesk[wght].ttf", "300 700", 700, "-0.035em", _SANS),
}


def fonts_of(typeface: Typeface) -> list[Font]:
    return list(dict.fromkeys((BODY, HEADINGS[typeface])))
