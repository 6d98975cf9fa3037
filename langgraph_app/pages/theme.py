"""What a page's theme is chosen from: typefaces, icons and palettes."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from langgraph_app.checks.text import terms
from langgraph_app.pages.page import Palette, Typeface

# Typefaces. Their files go beside the page, so that it asks no other host for them.

ASSETS = Path(__file__).with_name("assets")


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


# Icons. Any name in the Lucide set may stand in `page.json`.

DEFAULT_ICON = "circle-check"
_OF_ANY_TRADE = {
    "map-pin",
    "users",
    "clock",
    "building",
    "calendar-check",
    "heart",
    "sun",
    "wallet",
}


@cache
def all_icons() -> dict[str, str]:
    """The SVG shapes of every icon, by name."""
    shapes: dict[str, str] = json.loads(gzip.decompress((ASSETS / "lucide.json.gz").read_bytes()))
    return shapes


@cache
def offered_icons() -> dict[str, frozenset[str]]:
    """The icons that a model chooses among, each with the words that it stands for."""
    lines = (ASSETS / "icon-words.txt").read_text(encoding="utf-8").splitlines()
    return {name: frozenset(terms(words)) for name, words in (line.split(":") for line in lines)}


def icons_for(text: str) -> list[str]:
    """The icons that suit a text, best first. Its earlier words weigh more."""
    scores: Counter[str] = Counter()
    for place, term in enumerate(terms(text)):
        for name, words in offered_icons().items():
            if term in words:
                scores[name] += 1000 // (place + 2) + 1
    return [name for name, _ in scores.most_common()]


def emblems_for(trade: str, name: str) -> list[str]:
    """Icons that could stand for a business: all of them, if its trade is not known."""
    # A town such as Bath says nothing of the trade.
    common = re.sub(r"(?<=[\w,] )[A-Z]\w+", "", trade.replace(name, "", 1))
    suited = [icon for icon in icons_for(f"{common} {name}") if icon not in _OF_ANY_TRADE]
    return suited[:2] or list(offered_icons())


@cache
def icon_svg(name: str) -> Markup:
    shapes = all_icons()[name]
    return Markup(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{shapes}</svg>')


# Palettes.


class Scheme(NamedTuple):
    suits: str
    """Its colour's name, and the trades that it suits."""
    colours: str
    """Background, tint, text, muted, accent, deep and glow."""
    typeface: Typeface
    hero_layout: str


SCHEMES = {
    "terracotta": Scheme(
        "orange brown bakery bread restaurant food pizza pottery ceramic craft wood",
        "#fffaf3 #f9ecdc #2b1b14 #66524a #a8431c #38190f #f6b978",
        "warm",
        "split",
    ),
    "forest": Scheme(
        "green garden landscaping tree farm plant outdoor hiking organic",
        "#fbfcf7 #ebf2e3 #16241b #4b5d51 #256b3e #11301f #bfe38a",
        "warm",
        "bold",
    ),
    "ocean": Scheme(
        "blue plumbing plumber heating electrician roofing removals moving travel surf",
        "#fbfdff #e8f1fb #0f1f33 #485a70 #0f5cb8 #0b2545 #ffc857",
        "modern",
        "bold",
    ),
    "teal": Scheme(
        "teal dental dentist clinic health physiotherapy therapy cleaning care",
        "#fafefd #e2f4f1 #0e2628 #456062 #0a6d6c #08363a #8fe3cf",
        "modern",
        "split",
    ),
    "indigo": Scheme(
        "indigo software app online platform tutoring school course data",
        "#fcfcff #eeeefd #17163a #53527a #4b3fd1 #191650 #b9b4ff",
        "technical",
        "bold",
    ),
    "rose": Scheme(
        "pink beauty florist flower wedding hair nails boutique",
        "#fffafa #fbeaec #2e1620 #6b4f59 #a82a58 #40132a #f9b9c6",
        "elegant",
        "split",
    ),
    "navy": Scheme(
        "navy gold law solicitor accountant bookkeeping tax property consulting",
        "#fdfcf9 #f2eee4 #141c2e #505869 #80591a #121d36 #e3c283",
        "elegant",
        "centered",
    ),
    "plum": Scheme(
        "purple yoga massage spa music violin piano art dance photography wine",
        "#fefbfd #f4eaf4 #26152b #625068 #7a2f8a #2e1238 #f3c58e",
        "elegant",
        "centered",
    ),
    "ember": Scheme(
        "red black gym fitness bike bicycle car garage builder barber tattoo",
        "#fcfbfa #f2efec #191817 #57534f #bb2f14 #1b1917 #ffab70",
        "technical",
        "bold",
    ),
    "honey": Scheme(
        "yellow dog cat pet grooming children nursery cafe coffee honey",
        "#fffdf6 #fdf2d0 #27200f #5f5438 #94500a #33260d #ffd25e",
        "warm",
        "split",
    ),
}
SUITS = {name: scheme.suits for name, scheme in SCHEMES.items()}


def palette_named(name: str) -> Palette:
    roles = ("background", "tint", "text", "muted", "accent", "deep", "glow")
    return Palette(card="#ffffff", **dict(zip(roles, SCHEMES[name].colours.split(), strict=True)))


def palettes_for(text: str) -> list[str]:
    """The palettes whose colour or trade the text names most."""
    named = terms(text)
    scores = {name: sum(map(named.count, terms(suits))) for name, suits in SUITS.items()}
    return [name for name, score in scores.items() if 0 < score == max(scores.values())]


# Contrast, as WCAG 2 defines it.

LEAST_CONTRAST = 4.5
_TEXT_ON_BACKGROUND = (
    *(
        (ink, paper)
        for ink in ("text", "muted", "accent")
        for paper in ("background", "tint", "card")
    ),
    *((ink, "deep") for ink in ("background", "tint", "glow")),
)
"""Every text colour that page.css puts on a background. A button is one of these, reversed."""


def _luminance(colour: str) -> float:
    channels = [channel / 255 for channel in bytes.fromhex(colour[1:])]
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def contrast_problems(palette: Palette) -> Iterator[str]:
    for ink, paper in _TEXT_ON_BACKGROUND:
        if (ratio := contrast(getattr(palette, ink), getattr(palette, paper))) < LEAST_CONTRAST:
            yield (
                f"The colour {ink} on {paper} has a contrast of {int(ratio * 100) / 100}, and text "
                f"needs {LEAST_CONTRAST}. Make one darker or the other lighter."
            )
