"""Cuts a document into passages: whole sentences under one heading, whole turns or whole rows."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, repeat

from langgraph_app.article.corpus import DataTable, Excerpt
from langgraph_app.checks.text import split_sentences
from langgraph_app.core.types import clean_text
from langgraph_app.research.cleaning import ended, is_ended, tidy, without_encoded
from langgraph_app.research.elements import (
    LINK,
    LINK_END,
    Code,
    Element,
    Heading,
    ItemList,
    Layout,
    ListItem,
    Paragraph,
    Table,
    Turn,
    check_table,
    span,
)
from langgraph_app.research.tables import is_callout, is_figure
from langgraph_app.research.tables.columns import type_table

MAX_WORDS = 110
_IDEAL_WORDS = 80
_MAX_CHARACTERS = 1500
"""For text with no sentence ends in it, which has to be cut somewhere."""
_MAX_HEADING = 200
_TABLE_TITLE = re.compile(
    r"^(?:Table|Exhibit|Tabelle|Tableau) \w{1,4}[.:]"
    r"|^\(?(?:\S+ ){0,5}[Ii]n (?:thousands|[mb]illions)\b"
)
_REFERS_BACK = re.compile(
    r"(?:It|Its|They|Their|This|These|That|Those|He|She|His|Her|Such|Both|However|But|And|So|Also"
    r"|Then|Next|Additionally|Therefore|Thus|Instead|In addition|As a result|For example)\b"
)


@dataclass
class _Unit:
    """Text that is never cut."""

    text: str
    place: str
    opens: bool = True
    """Whether it begins a paragraph."""
    speaker: str = ""


@dataclass
class Passages:
    """A document's passages in its own order, its tables as data, and what was doubtful."""

    decimal_mark: str
    excerpts: list[Excerpt] = field(default_factory=list)
    tables: list[DataTable] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, layout: Layout, title: str) -> "Passages":
        passages = cls(layout.decimal_mark)
        for path, elements in _sections(layout.elements):
            passages._section(elements, tuple(text for text in path if text != title)[-3:])
        return passages

    def _section(self, elements: list[Element], headings: tuple[str, ...]) -> None:
        units: list[_Unit] = []
        for kind, run in groupby(_with_captions(elements), type):
            if kind is Turn:
                self._prose(units, headings)
                self.excerpts += _conversation([t for t in run if isinstance(t, Turn)], headings)
                continue
            for element in run:
                self._add(element, units, headings)
        self._prose(units, headings)

    def _add(self, element: Element, units: list[_Unit], headings: tuple[str, ...]) -> None:
        lead = units[-1].text if units and units[-1].text.endswith(":") else ""
        if isinstance(element, Paragraph):
            units += _units(tidy(element.text), element.place)
        elif isinstance(element, ItemList):
            opens = units.pop().opens if lead else True
            for at, text in enumerate(_statements(lead, element.items)):
                units += _units(text, element.place, opens=opens and not at)
        elif isinstance(element, Table):
            above = units[-1].text if units else ""
            titles = bool(lead) or _TABLE_TITLE.search(above)
            lead = units.pop().text.rstrip(":.") if titles and len(above) < _MAX_HEADING else ""
            self._prose(units, headings)
            self._table(element, headings, lead)
        elif isinstance(element, Code):
            self._prose(units, headings)
            self.excerpts += _code(element, headings)

    def _prose(self, units: list[_Unit], headings: tuple[str, ...]) -> None:
        """Turns the waiting sentences into passages, and empties `units`."""
        if len(units) == 1 and units[0].text[0] in "*†‡":
            self._annotate(units[0].text)
        for group in _grouped(units):
            text, places = " ".join(unit.text for unit in group), [unit.place for unit in group]
            locator = _locator(places, headings)
            self.excerpts.append(Excerpt(text=ended(text), headings=headings, locator=locator))
        units.clear()

    def _annotate(self, note: str) -> None:
        """A note under a table goes with the rows that bear its mark."""
        for at in reversed(range(len(self.excerpts))):
            rows = self.excerpts[at]
            if rows.table != len(self.tables) - 1:
                break
            if note[0] in rows.text:
                self.excerpts[at] = rows.model_copy(update={"headings": (*rows.headings, note)})

    def _table(self, table: Table, headings: tuple[str, ...], lead: str) -> None:
        caption = tidy(". ".join(filter(None, [lead, table.caption])))
        if len(caption) > 2 * _MAX_HEADING or not table.rows:
            self._prose(_units(caption, table.place), headings)
            caption = caption[: 2 * _MAX_HEADING].rpartition(" ")[0]
        titles = (*headings, caption) if caption else headings
        header = [tidy(cell).rstrip(":")[:_MAX_HEADING] for cell in table.header]
        check_table(0, len(table.rows) * sum(map(len, header)))
        place = _locator([table.place], headings)
        typed = type_table(header, table.rows, ". ".join(titles[-2:]), place, self.decimal_mark)
        self.gaps += typed.gaps
        start = 0
        for batch in _batches((_row(header, row) for row in typed.shown), MAX_WORDS):
            locator = _row_locator(table, table.numbers[start : start + len(batch)]) or place
            start += len(batch)
            whole = "\n".join(filter(None, batch))
            self.excerpts += (
                Excerpt(
                    text=text,
                    headings=titles,
                    locator=locator,
                    tabular=True,
                    table=len(self.tables),
                )
                for text in ([whole] if batch[1:] else _bounded(whole, 3 * _MAX_CHARACTERS))
                if text
            )
        self.tables.append(typed.data)


def _sections(elements: list[Element]) -> Iterator[tuple[list[str], list[Element]]]:
    above: list[Heading] = []
    body: list[Element] = []
    for element in (*elements, Heading("", 1)):
        if not isinstance(element, Heading):
            body.append(element)
            continue
        if is_callout(element.text) and not re.fullmatch(r"\d\d?(?:\.\d\d?)*", element.text):
            body.append(Paragraph(element.text, element.place))  # It is only set as a heading.
            continue
        texts = (tidy(heading.text).rstrip(":")[:_MAX_HEADING] for heading in above)
        path = list({text.casefold(): text for text in texts if text}.values())
        if above and _would_be_lost(above[-1], body, element):
            body.insert(0, Paragraph(above[-1].text, above[-1].place))
        yield path, body
        above, body = [*(one for one in above if one.level < element.level), element], []


def _with_captions(elements: list[Element]) -> Iterator[Element]:
    """A figure in a paragraph of its own goes with the label before it, or else the words after."""
    at = 0
    while at < len(elements):
        texts = [one.text if isinstance(one, Paragraph) else "" for one in elements[at : at + 3]]
        first, second, third = [*texts, "", ""][:3]
        label = (
            len(first) < 60 and first[:1].isupper() and not (is_ended(first) or third[:1].islower())
        )
        # A bare number before a sentence is a page's.
        folio = first.isdigit() and second[:1].isupper() and (len(second) > 60 or ":" in second)
        leads = is_callout(first)
        if second and leads != is_callout(second) and (not folio if leads else label):
            joint = " " if leads or first.endswith(":") else ": "
            yield Paragraph(first + joint + second, elements[at].place)
            at += 2
        else:
            yield elements[at]
            at += 1


def _would_be_lost(heading: Heading, body: list[Element], following: Heading) -> bool:
    """Whether no passage would carry the heading: it has none under it, or is too long."""
    return len(heading.text) > _MAX_HEADING or (not body and following.level <= heading.level)


def _conversation(turns: list[Turn], headings: tuple[str, ...]) -> Iterator[Excerpt]:
    """One turn a line. A very long one is cut, and each part names the speaker again."""
    units: list[_Unit] = []
    for turn in turns:
        label = tidy(f"[{turn.sent}] {turn.speaker}" if turn.sent else turn.speaker)
        text = tidy(turn.text)
        parts = [text]
        if _words(text) > 2 * MAX_WORDS:
            parts = [" ".join(one.text for one in group) for group in _grouped(_units(text, ""))]
        units += (
            _Unit(f"{label}: {part}" if label else part, turn.place, speaker=tidy(turn.speaker))
            for part in parts
            if part
        )
    for group in _grouped(units):
        speakers = {unit.speaker for unit in group}
        yield Excerpt(
            text="\n".join(unit.text for unit in group),
            headings=headings,
            locator=_locator([unit.place for unit in group], headings),
            speaker=speakers.pop() if len(speakers) == 1 else "",
        )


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


def _statements(lead: str, items: list[ListItem]) -> Iterator[str]:
    """A list as sentences. Fragments are joined to their lead-in, which a long list repeats."""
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
            joined = re.sub(r" (and|or);", r"; \1", "; ".join(batch)).replace(":; ", ": ")
            yield ended(f"{lead} {joined}")


def _are_sentences(texts: list[str]) -> bool:
    size = sum(map(_words, texts)) / len(texts)
    if any(text[0].islower() for text in texts):
        return size > 40
    return size > 16 or (size > 7 and all(map(is_ended, texts)))


def _item_texts(item: ListItem) -> Iterable[str]:
    text = tidy(item.text)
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
    """Groups sentences into passages of even length, preferring cuts between paragraphs."""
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
    leans = bool(_REFERS_BACK.match(after.text)) or before.text.endswith((":", "?"))
    new_page = before.place != after.place
    return (0 if after.opens else 1.5) + (4 if leans else 0) - (1 if new_page else 0)


def _locator(places: list[str], headings: tuple[str, ...]) -> str:
    return span(places) or (headings[-1] if headings else "")


def _row_locator(table: Table, numbers: list[int]) -> str:
    if not numbers:
        return ""
    if table.numbered == "page":
        return span([f"p. {numbers[0]}", f"p. {numbers[-1]}"])
    rows = f"rows {numbers[0]}–{numbers[-1]}" if numbers[1:] else f"row {numbers[0]}"
    return f"{table.place}, {rows}" if table.place else rows


def _row(header: list[str], row: Sequence[str]) -> str:
    if not header and len(row) == 2 and is_figure(row[0]):
        row = [" ".join(row)]
    elif not header and len(row) == 2 and row[1]:
        header, row = [tidy(row[0]).rstrip(":")], row[1:]
    cells = [
        (name, cell) for name, cell in zip(chain(header, repeat("")), row, strict=False) if cell
    ]
    # A semicolon parts the cells of a row, so none may stand inside one.
    parts = (f"{name}: {cell}" if name else cell for name, cell in cells)
    line = tidy("; ".join(part.replace("; ", ", ") for part in parts))
    return re.sub(r"(?<=[a-z\d)])\.; ", "; ", line)


def _code(code: Code, headings: tuple[str, ...]) -> Iterator[Excerpt]:
    text = without_encoded(clean_text(code.text)).replace(LINK, "").replace(LINK_END, "")
    lines = [piece for line in text.split("\n") for piece in _bounded(line)]
    for batch in _batches(lines, 3 * MAX_WORDS):
        if text := "\n".join(batch).strip():
            yield Excerpt(text=text, headings=headings, locator=_locator([code.place], headings))
