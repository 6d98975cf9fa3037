"""The parts of a document, as every reader reports them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from langgraph_app.article.evidence import SourceKind

LINK, LINK_END = "\ue000", "\ue001"
"""Private characters that mark where a link's text starts and ends."""
_SUPERSCRIPT = str.maketrans("0123456789-−–+(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺⁽⁾˒", " ")
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
BROKEN = "is broken, or is not what its name says. Open it and save it again."
ENCRYPTED = "is encrypted. Save a copy without a password."


@dataclass
class Heading:
    text: str
    level: int
    place: str = ""
    """A page or a sheet. Without one, a citation gives the heading."""


@dataclass
class Paragraph:
    text: str
    place: str = ""
    lines: list[str] = field(default_factory=list)
    """The same text line by line, if it has several."""


@dataclass
class ListItem:
    text: str
    children: list["ListItem"] = field(default_factory=list)
    link: bool = False
    """Whether it is a link and nothing else."""


@dataclass
class ItemList:
    items: list[ListItem]
    place: str = ""


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    caption: str = ""
    place: str = ""
    numbers: list[int] = field(default_factory=list)
    """Each row's number in a spreadsheet, or its page."""
    numbered: Literal["row", "page"] = "row"


@dataclass
class Turn:
    """What one person says in a conversation."""

    speaker: str
    text: str
    place: str = ""
    sent: str = ""
    """A message's date, as the export gives it."""


def check_table(cells: int, characters: int) -> None:
    """Merged cells, shared strings and repeated headers can make a small file a vast table."""
    if cells > 2_000_000 or characters > 60_000_000:
        raise Unreadable("has a table of over 2 million cells or 60 MB. Split or summarize it.")


def listed(pages: Sequence[int]) -> str:
    """`1, 3–5`, with every page named."""
    steps = groupby(enumerate(sorted(set(pages))), lambda pair: pair[1] - pair[0])
    runs = ([page for _, page in run] for _, run in steps)
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def span(places: list[str]) -> str:
    """One place that covers them all: `p. 3` and `p. 4` make `pp. 3–4`."""
    pages = re.findall(r"\d+", f"{places[0]} {places[-1]}")
    crosses = places[0].startswith(("p. ", "pp. ")) and pages[0] != pages[-1]
    return f"pp. {pages[0]}–{pages[-1]}" if crosses else places[0]


@dataclass
class Code:
    text: str
    place: str = ""


Element = Heading | Paragraph | ItemList | Table | Code | Turn


@dataclass
class Layout:
    elements: list[Element]
    title: str = ""
    """This and the next four come from the file's metadata. `cards.py` decides which to trust."""
    kind: SourceKind = "document"
    authors: list[str] = field(default_factory=list)
    publisher: str = ""
    published: str = ""
    scanned_pages: list[int] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    own_text: dict[str, str] = field(default_factory=dict)
    """By page, the visible text as the file holds it, for `lost_figures` to compare."""
    decimal_mark: str = "."
    """For figures that do not settle it themselves. Empty where either is as likely."""


def joined_lines(lines: Iterable[str]) -> str:
    """Joins lines. A semicolon keeps `12` and `500` on two lines from reading as one number."""
    text = "\n".join(filter(None, map(str.strip, lines)))
    return re.sub(r"(?<=\d)\n(?=\d)", "; ", text).replace("\n", " ")


def raised(text: str) -> str:
    """A footnote's mark or an exponent, in a form that cannot pass for digits of a number."""
    text = text.strip()
    if re.fullmatch(r"[-−–+(]?\d[\d,–\-() ]*", text):
        return text.translate(_SUPERSCRIPT)
    return f"[{text}]" if any(map(str.isdigit, text)) or re.fullmatch("[kmbKMB]", text) else text


def lowered(text: str) -> str:
    return text.translate(_SUBSCRIPT)


class Unreadable(Exception):
    """A reader's refusal. The message follows the file's name: "is encrypted. Save a copy…"."""
