"""Typefaces. Their files go beside the page, so that it asks no other host for them."""

from dataclasses import dataclass
from pathlib import Path

from langgraph_app.pages.page import Typeface

ASSETS = Path(__file__).parents[1] / "assets"


@dataclass(frozen=True)
class Font:
    family: str
    weights: str
    heading_weight: int
    tracking: str
    fallback: str

    @property
    def slug(self) -> str:
        return self.family.lower().replace(" ", "-")

    @property
    def file(self) -> str:
        return f"assets/{self.slug}.ttf"


_SERIF, _SANS = "Georgia, serif", "system-ui, sans-serif"
BODY = Font("Figtree", "300 900", 800, "-0.03em", _SANS)
HEADINGS: dict[Typeface, Font] = {
    "warm": Font("Fraunces", "100 900", 600, "-0.02em", _SERIF),
    "elegant": Font("DM Serif Display", "400", 400, "-0.01em", _SERIF),
    "modern": BODY,
    "technical": Font("Space Grotesk", "300 700", 700, "-0.035em", _SANS),
}


def fonts_of(typeface: Typeface) -> list[Font]:
    return list(dict.fromkeys((BODY, HEADINGS[typeface])))
