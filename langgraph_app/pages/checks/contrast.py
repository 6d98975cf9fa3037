"""Contrast, as WCAG 2 defines it."""

from collections.abc import Iterator

from langgraph_app.pages.page import Palette

LEAST = 4.5
_PAIRS = (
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
    for ink, paper in _PAIRS:
        if (ratio := contrast(getattr(palette, ink), getattr(palette, paper))) < LEAST:
            yield (
                f"The colour {ink} on {paper} has a contrast of {int(ratio * 100) / 100}, and text "
                f"needs {LEAST}. Make one darker or the other lighter."
            )
