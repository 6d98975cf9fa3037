"""The parts of a document, as every reader reports them."""

import re
from dataclasses import dataclass, field
from itertools import zip_longest

FIGURE = re.compile(r"(?!(?:19|20)\d\d$)[-+$€£(]*\s?\d[\d,. ]*\s?(?:[%)kKMB€]|[mb]illion)?")

LINK, LINK_END = "\ue000", "\ue001"
"""They stand round a link's text, so that a sentence which only points elsewhere can be told."""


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


@dataclass
class Item:
    text: str
    children: list["Item"] = field(default_factory=list)
    link: bool = False
    """Whether it is a link and nothing else."""


@dataclass
class Listing:
    items: list[Item]
    place: str = ""


@dataclass
class Table:
    header: list[str]
    rows: list[list[str]]
    caption: str = ""
    place: str = ""
    numbers: list[int] = field(default_factory=list)
    """Each row's number in a spreadsheet."""

    @classmethod
    def from_grid(cls, grid: list[list[str]], heads: int, caption: str = "") -> "Table":
        """`heads` rows are marked as the header. With none, the first is if it looks like one."""
        heads = heads or int(is_header(grid[0]))
        if heads > 1 and len(spanning := set(filter(None, grid[0]))) == 1 and all(grid[0][1:]):
            return cls.from_grid(grid[1:], heads - 1, ". ".join(filter(None, [caption, *spanning])))
        columns = zip_longest(*grid[:heads], fillvalue="")
        header = [" ".join(dict.fromkeys(filter(None, column))) for column in columns]
        return cls(header, grid[heads:], caption)


def check_table(cells: int, characters: int) -> None:
    """Merged cells, shared strings and repeated headers can make a small file a vast table."""
    if cells > 2_000_000 or characters > 60_000_000:
        raise Unreadable("has a table of over 2 million cells or 60 MB. Split or summarize it.")


def span(places: list[str]) -> str:
    """One place that covers them all: `p. 3` and `p. 4` make `pp. 3–4`."""
    pages = re.findall(r"\d+", f"{places[0]} {places[-1]}")
    crosses = places[0].startswith(("p. ", "pp. ")) and pages[0] != pages[-1]
    return f"pp. {pages[0]}–{pages[-1]}" if crosses else places[0]


def is_header(row: list[str]) -> bool:
    """Whether the cells are labels: short, and no figure but a year."""
    return not any(len(cell.split()) > 12 or FIGURE.fullmatch(cell) for cell in row)


@dataclass
class Code:
    text: str
    place: str = ""


Element = Heading | Paragraph | Listing | Table | Code


@dataclass
class Layout:
    elements: list[Element]
    title: str = ""
    scanned_pages: list[int] = field(default_factory=list)


class Unreadable(Exception):
    """Its message goes on from the file's name: "is encrypted. Save a copy…"."""
