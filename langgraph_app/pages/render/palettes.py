"""The palettes that the design stage chooses among."""

from langgraph_app.checks.text import terms
from langgraph_app.pages.page import Palette

# Its colour and what it suits; then background, tint, text, muted, accent, deep and glow.
_PALETTES = {
    "terracotta": (
        "orange brown bakery bread restaurant food pizza pottery ceramic craft wood",
        "#fffaf3 #f9ecdc #2b1b14 #66524a #a8431c #38190f #f6b978",
    ),
    "forest": (
        "green garden landscaping tree farm plant outdoor hiking organic",
        "#fbfcf7 #ebf2e3 #16241b #4b5d51 #256b3e #11301f #bfe38a",
    ),
    "ocean": (
        "blue plumbing plumber heating electrician roofing removals moving travel surf",
        "#fbfdff #e8f1fb #0f1f33 #485a70 #0f5cb8 #0b2545 #ffc857",
    ),
    "teal": (
        "teal dental dentist clinic health physiotherapy therapy cleaning care",
        "#fafefd #e2f4f1 #0e2628 #456062 #0a6d6c #08363a #8fe3cf",
    ),
    "indigo": (
        "indigo software app online platform tutoring school course data",
        "#fcfcff #eeeefd #17163a #53527a #4b3fd1 #191650 #b9b4ff",
    ),
    "rose": (
        "pink beauty florist flower wedding hair nails boutique",
        "#fffafa #fbeaec #2e1620 #6b4f59 #a82a58 #40132a #f9b9c6",
    ),
    "navy": (
        "navy gold law solicitor accountant bookkeeping tax property consulting",
        "#fdfcf9 #f2eee4 #141c2e #505869 #80591a #121d36 #e3c283",
    ),
    "plum": (
        "purple yoga massage spa music violin piano art dance photography wine",
        "#fefbfd #f4eaf4 #26152b #625068 #7a2f8a #2e1238 #f3c58e",
    ),
    "ember": (
        "red black gym fitness bike bicycle car garage builder barber tattoo",
        "#fcfbfa #f2efec #191817 #57534f #bb2f14 #1b1917 #ffab70",
    ),
    "honey": (
        "yellow dog cat pet grooming children nursery cafe coffee honey",
        "#fffdf6 #fdf2d0 #27200f #5f5438 #94500a #33260d #ffd25e",
    ),
}
SUITS = {name: suits for name, (suits, _) in _PALETTES.items()}
MANNERS = {
    "terracotta": ("warm", "split"),
    "forest": ("warm", "bold"),
    "ocean": ("modern", "bold"),
    "teal": ("modern", "split"),
    "indigo": ("technical", "bold"),
    "rose": ("elegant", "split"),
    "navy": ("elegant", "centered"),
    "plum": ("elegant", "centered"),
    "ember": ("technical", "bold"),
    "honey": ("warm", "split"),
}
"""The typeface and hero layout that go with each palette's trades."""


def palette_named(name: str) -> Palette:
    roles = ("background", "tint", "text", "muted", "accent", "deep", "glow")
    return Palette(card="#ffffff", **dict(zip(roles, _PALETTES[name][1].split(), strict=True)))


def palettes_for(text: str) -> list[str]:
    """Those whose colour or trade the text names most."""
    named = terms(text)
    scores = {name: sum(map(named.count, terms(suits))) for name, suits in SUITS.items()}
    return [name for name, score in scores.items() if 0 < score == max(scores.values())]
