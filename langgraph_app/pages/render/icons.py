"""Icons, from the Lucide set. Any of its names may stand in `page.json`."""

import gzip
import json
import re
from collections import Counter
from functools import cache

from markupsafe import Markup

from langgraph_app.checks.text import terms
from langgraph_app.pages.render.fonts import ASSETS

PLAIN = "circle-check"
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
def offered() -> dict[str, frozenset[str]]:
    """The icons that a model chooses among, each with the words that it stands for."""
    lines = (ASSETS / "icon-words.txt").read_text(encoding="utf-8").splitlines()
    return {name: frozenset(terms(words)) for name, words in (line.split(":") for line in lines)}


def icons_for(text: str) -> list[str]:
    """The icons that suit a text, best first. Its earlier words weigh more."""
    scores: Counter[str] = Counter()
    for place, term in enumerate(terms(text)):
        for name, words in offered().items():
            if term in words:
                scores[name] += 1000 // (place + 2) + 1
    return [name for name, _ in scores.most_common()]


def emblems_for(trade: str, name: str) -> list[str]:
    """Icons that could stand for a business: all of them, if its trade is not known."""
    # A town such as Bath says nothing of the trade.
    common = re.sub(r"(?<=[\w,] )[A-Z]\w+", "", trade.replace(name, "", 1))
    suited = [icon for icon in icons_for(f"{common} {name}") if icon not in _OF_ANY_TRADE]
    return suited[:2] or list(offered())


@cache
def icon_svg(name: str) -> Markup:
    shapes = all_icons()[name]
    return Markup(f'<svg class="icon" viewBox="0 0 24 24" aria-hidden="true">{shapes}</svg>')
