"""Cuts a document into passages: whole sentences under one heading, or whole rows."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat

from langgraph_app.checks.sentences import split_sentences
from langgraph_app.core.shelf import Excerpt
from langgraph_app.core.types import clean_text
from langgraph_app.research.cleaning import ended, is_ended, tidy, without_furniture
from langgraph_app.research.elements import (
    FIGURE,
    Code,
    Element,
    Heading,
    Item,
    Layout,
    Listing,
    Paragraph,
    Table,
    check_table,
    span,
)

MAX_WORDS = 110
_IDEAL_WORDS = 80
_MAX_CHARACTERS = 1500
"""For text with no sentence ends in it, which has to be cut somewhere."""
_MAX_HEADING = 200
LEANS_BACK = re.compile(
    r"(?:It|Its|They|Their|This|These|That|Those|He|She|His|Her|Such|Both|However|But|And|So|Also"
    r"|Then|Next|Additionally|Therefore|Thus|Instead|In addition|As a result|For example)\b"
)
_NOT_EVIDENCE = re.compile(
    r"(?:table of )?contents|references|bibliography|see also|external links|further reading"
    r"|related (?:articles|posts|links)|on this page|share this.*",
    re.IGNORECASE,
)


@dataclass
class _Unit:
    """Text that is never cut."""

    text: str
    place: str
    opens: bool = True
    """Whether it begins a paragraph."""


def title_of(layout: Layout) -> str:
    first = next((part for part in layout.elements[:8] if isinstance(part, Heading)), None)
    if first and first.level == 1 and first.text:
        return tidy(first.text)[:_MAX_HEADING]
    return tidy(layout.title.split(" | ")[0])[:_MAX_HEADING]


def excerpts_of(layout: Layout) -> list[Excerpt]:
    title = title_of(layout)
    excerpts = [
        excerpt
        for path, elements in _sections(layout.elements)
        if not (path and _NOT_EVIDENCE.fullmatch(path[-1]))
        for excerpt in _section(elements, _shown(path, title))
    ]
    return list({(excerpt.headings, excerpt.text): excerpt for excerpt in excerpts}.values())


def _shown(path: list[str], title: str) -> tuple[str, ...]:
    return tuple(text for text in path if text != title and not _NOT_EVIDENCE.fullmatch(text))[-3:]


def _sections(elements: list[Element]) -> Iterator[tuple[list[str], list[Element]]]:
    above: list[Heading] = []
    body: list[Element] = []
    for element in (*elements, Heading("", 1)):
        if not isinstance(element, Heading):
            body.append(element)
            continue
        texts = (tidy(heading.text).rstrip(":")[:_MAX_HEADING] for heading in above)
        named = {text.casefold(): text for text in texts if text and "{{" not in text}
        yield list(named.values()), body
        above, body = [*(one for one in above if one.level < element.level), element], []


def _section(elements: list[Element], headings: tuple[str, ...]) -> Iterator[Excerpt]:
    units: list[_Unit] = []
    others: list[Excerpt] = []
    for element in elements:
        lead = units[-1].text if units and units[-1].text.endswith(":") else ""
        if isinstance(element, Paragraph):
            units += _units(without_furniture(element.text), element.place)
        elif isinstance(element, Listing):
            opens = units.pop().opens if lead else True
            for at, text in enumerate(_statements(lead, element.items)):
                units += _units(text, element.place, opens=opens and not at)
        elif isinstance(element, Table):
            others += _rows(element, headings, units.pop().text[:-1] if lead else "")
        elif isinstance(element, Code):
            others += _code(element, headings)
    if units and units[-1].text.endswith(":") and _words(units[-1].text) < 6:
        units.pop()  # It led into a picture.
    if others and len(units) == 1 and units[0].text[0] in "*†‡":
        # A note to a table says nothing apart from it.
        note = units.pop().text
        others = [
            one.model_copy(update={"headings": (*one.headings, note)})
            if note[0] in one.text
            else one
            for one in others
        ]
    for group in _grouped(units):
        text = " ".join(unit.text for unit in group)
        places = [unit.place for unit in group]
        yield Excerpt(text=ended(text), headings=headings, locator=_locator(places, headings))
    yield from others


def _units(text: str, place: str, opens: bool = True) -> list[_Unit]:
    if not text:
        return []
    whole = _words(text) <= MAX_WORDS / 2 and not text.endswith(":")
    text = text if text.endswith(":") else ended(text)
    sentences = [text] if whole else split_sentences(text)
    pieces = [piece for sentence in sentences for piece in _bounded(sentence)]
    return [_Unit(piece, place, opens and not at) for at, piece in enumerate(pieces)]


def _bounded(text: str, limit: int = _MAX_CHARACTERS) -> list[str]:
    return [text] if len(text) <= limit else textwrap.wrap(text, _MAX_CHARACTERS // 2)


def _words(text: str) -> int:
    # Chinese and Japanese have no spaces to count.
    return max(text.count(" ") + 1, len(text) // 12)


def _statements(lead: str, items: list[Item]) -> Iterator[str]:
    """A list as sentences. Fragments are joined to their lead-in, which a long list repeats."""
    if not lead and all(item.link or not item.text for item in items):
        return
    texts = [text for item in items for text in _item_texts(item)]
    if not (lead and texts):
        yield from map(ended, texts or filter(None, [lead]))
    elif _words(lead) > MAX_WORDS or _are_sentences(texts):
        labelled = ":" in texts[0][:60]
        yield from (ended(lead), ended(texts[0])) if labelled else (f"{lead} {ended(texts[0])}",)
        yield from map(ended, texts[1:])
    else:
        fragments = [re.sub(r"[;,]( and| or)?$|(?<![A-Z])\.$", r"\1", text) for text in texts]
        for batch in _batches(fragments, max(MAX_WORDS - _words(lead), 30)):
            joined = re.sub(r" (and|or);", r"; \1", "; ".join(batch))
            yield ended(f"{lead} {joined}")


def _are_sentences(texts: list[str]) -> bool:
    size = sum(map(_words, texts)) / len(texts)
    if any(text[0].islower() for text in texts):
        return size > 40
    return size > 16 or (size > 7 and all(map(is_ended, texts)))


def _item_texts(item: Item) -> Iterable[str]:
    text = without_furniture(item.text)
    if item.children and not is_ended(text):
        return _statements(text and f"{text.rstrip(':')}:", item.children)
    return filter(None, [text, *_statements("", item.children)])


def _batches(texts: Iterable[str], words: int) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if batch and size + _words(text) > words:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += _words(text)
    if batch:
        yield batch


def _grouped(units: list[_Unit]) -> list[list[_Unit]]:
    """The cuts that give even passages, each starting where a reader could start."""
    sizes = [_words(unit.text) for unit in units]
    best = [(0.0, 0)]
    for end in range(1, len(units) + 1):
        options: list[tuple[float, int]] = []
        size = 0
        for start in range(end - 1, -1, -1):
            size += sizes[start]
            if size > MAX_WORDS and options:
                break
            options.append((best[start][0] + ((size - _IDEAL_WORDS) / 30) ** 2, start))
        cost, start = min(options)
        best.append(
            (cost + (_cut_cost(units[end - 1], units[end]) if end < len(units) else 0), start)
        )
    groups, end = [], len(units)
    while end:
        groups.append(units[best[end][1] : end])
        end = best[end][1]
    return groups[::-1]


def _cut_cost(before: _Unit, after: _Unit) -> float:
    leans = bool(LEANS_BACK.match(after.text)) or before.text.endswith((":", "?"))
    return 1.5 * (not after.opens) + 4 * leans - (before.place != after.place)


def _locator(places: list[str], headings: tuple[str, ...]) -> str:
    return span(places) or (headings[-1] if headings else "")


def _rows(table: Table, headings: tuple[str, ...], lead: str) -> Iterator[Excerpt]:
    caption = tidy(table.caption or lead)[: 2 * _MAX_HEADING]
    titles = (*headings, caption) if caption else headings
    header = [tidy(cell).rstrip(":")[:_MAX_HEADING] for cell in table.header]
    check_table(0, len(table.rows) * sum(map(len, header)))
    lines = [_row(header, row) for row in table.rows]
    start = 0
    for batch in _batches(lines, MAX_WORDS):
        numbers = table.numbers[start : start + len(batch)]
        start += len(batch)
        rows = numbers and (
            f"rows {numbers[0]}–{numbers[-1]}" if numbers[1:] else f"row {numbers[0]}"
        )
        locator = ", ".join(filter(None, [table.place, rows or ""])) or _locator([""], headings)
        for text in (
            _bounded(batch[0], 3 * _MAX_CHARACTERS)
            if len(batch) == 1
            else ["\n".join(filter(None, batch))]
        ):
            if text:
                yield Excerpt(text=text, headings=titles, locator=locator, tabular=True)


def _row(header: list[str], row: list[str]) -> str:
    if not header and len(row) == 2 and FIGURE.fullmatch(row[0]):
        row = [" ".join(row)]
    elif not header and len(row) == 2:
        header, row = [tidy(row[0]).rstrip(":")], row[1:]
    cells = [
        (name, cell) for name, cell in zip(chain(header, repeat("")), row, strict=False) if cell
    ]
    # A semicolon parts the cells of a row, so none may stand inside one.
    parts = (f"{name}: {cell}" if name else cell for name, cell in cells if "{{" not in cell)
    line = tidy("; ".join(part.replace("; ", ", ") for part in parts))
    return re.sub(r"(?<=[a-z\d)])\.; ", "; ", line)


def _code(code: Code, headings: tuple[str, ...]) -> Iterator[Excerpt]:
    lines = [piece for line in clean_text(code.text).split("\n") for piece in _bounded(line)]
    for batch in _batches(lines, 3 * MAX_WORDS):
        if text := "\n".join(batch).strip():
            yield Excerpt(text=text, headings=headings, locator=_locator([code.place], headings))
