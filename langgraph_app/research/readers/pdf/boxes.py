"""Gathers the lines of a PDF page into boxes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from langgraph_app.research.cleaning import is_ended
from langgraph_app.research.readers.pdf.lines import BULLET, TextLine
from langgraph_app.research.readers.pdf.words import HYPHEN
from langgraph_app.research.tables import is_figure

DANGLING = re.compile(r"(?:,| (?:the|an?|of|and|or|to|in|for|by|with|from))$")
_CALLOUT = re.compile(r"[^\w\s]{0,2} ?(?:[A-Z]{1,3}\W{0,2})?\d[\d.,:/–-]*\S{0,4}(?: \S{1,10}){0,2}")
_MAX_CALLOUTS = 50
_URL_TAIL = re.compile(r"\S*[/%_]|\S*(?:html?|pdf|aspx?)\b")


@dataclass
class Box:
    """Lines set one under another: a paragraph, a heading, a list item or a cell."""

    lines: list[TextLine]
    text: str = ""
    callout: bool = False
    """Whether it is a figure in large type, with its caption."""

    @property
    def first(self) -> TextLine:
        return self.lines[0]

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines) if self.lines[1:] else self.lines[0].left

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines) if self.lines[1:] else self.lines[0].right


def boxes_of(lines: list[TextLine], vocabulary: set[str]) -> list[Box]:
    boxes = list(_with_unmarked_lists(stacked(lines)))
    for box in boxes:
        box.text = joined([line.text for line in box.lines], vocabulary)
    return list(_with_signatures(boxes))


def _with_signatures(boxes: list[Box]) -> Iterator[Box]:
    """Joins a bold name to the job title under it, so that it is not taken for a heading."""
    at = 0
    while at < len(boxes):
        name, *rest = boxes[at : at + 3]
        size = name.first.size
        signs = (
            bool(rest)
            and name.first.bold
            and not rest[0].first.bold
            and all(
                len(box.lines) == 1
                and len(box.first.words) < 7
                and re.fullmatch(r"[^\d:]*\w", box.text)
                for box in (name, rest[0])
            )
        )
        if (
            signs
            and _gap(name, rest[0]) < size
            and all(_gap(rest[0], box) > 2 * size for box in rest[1:])
        ):
            yield Box([*name.lines, *rest[0].lines], f"{name.text}, {rest[0].text}")
            at += 2
        else:
            yield name
            at += 1


def stacked(lines: list[TextLine]) -> list[Box]:
    drops = [
        (above.baseline - below.baseline) / above.size
        for above, below in pairwise(lines)
        if above.size == below.size > 0 and below.text[:1].islower()
    ]
    usual = Counter(round(drop, 1) for drop in drops if 0.8 < drop < 2.6).most_common(1)
    leading = max(1.5, usual[0][0] * 1.15 if usual else 0)
    boxes: list[Box] = []
    for line in lines:
        if boxes and _follows(boxes[-1], line, leading):
            boxes[-1].lines.append(line)
        else:
            boxes.append(Box([line]))
    return boxes


def _follows(box: Box, line: TextLine, leading: float) -> bool:
    last = box.lines[-1]
    if not 0 < last.baseline - line.baseline <= leading * last.size:
        return False
    if line.left >= last.right or line.right <= last.left or abs(line.size - last.size) > 0.6:
        return False
    cell = is_figure(last.text) and line.left < last.left - 2 * last.size
    if line.text[0] in "☐☒☑" or (
        cell and len(line.words) > 4 and abs(line.centre - last.centre) > 3
    ):
        return False
    if BULLET.match(line.text) and not _wraps_before_number(box, line):
        return False
    if len(box.lines) == 1 and last.text.isupper() and len(last.text.split()) > 2:
        return line.text.isupper() or line.text[:1].islower()
    return line.bold == last.bold or line.text[:1].islower() or bool(DANGLING.search(last.text))


def _wraps_before_number(box: Box, line: TextLine) -> bool:
    """A line that starts with "(2)" or "10." may go on with a sentence, and be no list item."""
    last = box.lines[-1].text
    running = len(last.split()) > 6 and not (is_ended(last) or last.endswith(":"))
    return line.text[0] in "(0123456789" and running and not BULLET.match(box.first.text)


def _with_unmarked_lists(boxes: list[Box]) -> Iterator[Box]:
    """Browsers draw bullets as shapes. What is indented under a lead-in gets its bullets back."""
    lead = None
    for box in boxes:
        indent = (box.left - lead.left) / lead.first.size if lead and lead.first.size else 0
        if (
            lead
            and 1 < indent < 5
            and box.first.size == lead.first.size
            and not BULLET.match(box.first.text)
        ):
            yield from _items(box)
        else:
            lead = box if box.lines[-1].text.endswith(":") else None
            yield box


def _items(box: Box) -> Iterator[Box]:
    """An item ends where the next word would have fitted on the line."""
    starts, right = [0], box.right
    for at, (above, line) in enumerate(pairwise(box.lines), 1):
        word = (
            (line.right - line.left) * (len(line.text.split(" ")[0]) + 2) / max(len(line.text), 1)
        )
        if above.right + word < right or right - box.left < 20 * line.size:
            starts.append(at)
    for start, end in pairwise([*starts, len(box.lines)]):
        box.lines[start].text = f"• {box.lines[start].text}"
        yield Box(box.lines[start:end])


def joined(lines: list[str], vocabulary: set[str]) -> str:
    text = ""
    for line in lines:
        last = text.rpartition(" ")[2]
        if text.endswith(HYPHEN) or re.search(r"\w-$", last[-2:]):
            text = text[:-1] + _hyphen(last[:-1], line, vocabulary) + line
        elif text[-1:].isdigit() and re.match(r"\d{3}\b", line) and re.fullmatch(r"\d{1,3}", last):
            text += f"; {line}"  # With a space between them they would be one number.
        else:
            in_url = "://" in last and (last.endswith("/") or _URL_TAIL.match(line))
            dashed = re.fullmatch(r"\w–", text[-2:])
            text += line if in_url or dashed or not text else f" {line}"
    return text.replace(HYPHEN, "-")


def _hyphen(before: str, line: str, vocabulary: set[str]) -> str:
    """Whether a hyphen at a line's end belongs to the word, going by the rest of the document."""
    head = re.split(r"[^\w-]", before)[-1].lower()
    tail = re.split(r"[^\w-]", line)[0].lower()
    if head + tail in vocabulary:
        return ""
    compound = (
        len(head) == 1 or "-" in head + tail or "://" in before or f"{head}-{tail}" in vocabulary
    )
    return "-" if compound or not (head.isalpha() and line[:1].islower()) else ""


def is_prose(boxes: list[Box], at: int) -> bool:
    """Whether a box is a paragraph, and neither a column of labels nor a cell that wraps."""
    lines = boxes[at].lines
    wide = sum(len(line.words) for line in lines) >= 4 * len(lines)
    if len(lines) < 2 or not (wide or (len(lines) > 3 and lines[-1].text.endswith("."))):
        return False
    if 3 * sum(line.text[0].islower() for line in lines[1:]) < len(lines) - 1:
        return False
    pairs = pairwise(boxes[max(at - 1, 0) : at + 2])
    return len(lines) > 8 or not any(
        is_beside(left, right)
        and abs(left.first.size - right.first.size) < 0.6
        and min(len(left.lines), len(right.lines)) == 1
        for left, right in pairs
    )


def with_callouts(boxes: list[Box], body_size: float) -> list[Box]:
    """A figure in large type takes the caption that is set against it."""
    taken: set[int] = set()
    figures = [
        box for box in boxes if box.first.size > 1.4 * body_size and _CALLOUT.fullmatch(box.text)
    ]
    for figure in figures[:_MAX_CALLOUTS]:
        free = [
            box
            for box in boxes
            if id(box) not in taken
            and box.first.size < 0.85 * figure.first.size
            and len(box.lines) < 6
        ]
        above, after = (
            _caption_above(figure, free, figures),
            list(_captions_after(figure, free, figures)),
        )
        parts = [*above, figure, *after]
        taken.update(id(box) for box in (*above, *after))
        label = f"{above[0].text.rstrip(':')}: " if above else ""
        figure.text = label + " ".join(box.text for box in (figure, *after))
        figure.lines = [line for box in parts for line in box.lines]
        figure.callout = True
    return [box for box in boxes if id(box) not in taken]


def _gap(upper: Box, lower: Box) -> float:
    """The white space from one down to the other. It is infinite unless they line up."""
    gap = upper.lines[-1].baseline - lower.first.baseline - 0.7 * lower.first.size
    edges = (upper.left - lower.left, upper.right - lower.right)
    lined = min(abs(edges[0]), abs(edges[1]), abs(sum(edges)) / 2) < 8
    return gap if lined and gap > -2 else float("inf")


def _caption_above(figure: Box, free: list[Box], figures: list[Box]) -> list[Box]:
    box = min(free, key=lambda box: _gap(box, figure), default=None)
    if (
        not box
        or is_ended(box.text)
        or box.text[0].islower()
        or _gap(box, figure) > 0.8 * figure.first.size
    ):
        return []
    under = min((_gap(figure, one) for one in free), default=float("inf"))
    return (
        [box]
        if _gap(box, figure) < 2 * under
        and all(_gap(one, box) > _gap(box, figure) for one in figures if not one.callout)
        else []
    )


def _captions_after(figure: Box, free: list[Box], figures: list[Box]) -> Iterator[Box]:
    size, last = figure.first.size, figure
    for box in free:
        level = (
            box.lines[-1].baseline - size / 2
            < figure.first.baseline
            < box.first.baseline + size / 2
        )
        if level and 0 < box.left - figure.right < 1.2 * size:
            yield box
            return
    for reach in (1.2 * size, 0.5 * size):
        box = min(free, key=lambda box: _gap(last, box), default=figure)
        gap = _gap(last, box)
        claimed = not box.text[0].islower() and any(_gap(box, one) < gap / 2 for one in figures)
        if (
            gap > reach
            or claimed
            or (
                last is not figure
                and any(_gap(box, one) < gap for one in figures)
                and not box.text[0].islower()
            )
        ):
            return
        yield box
        last = box
        if is_ended(box.text) or len(box.lines) > 1:
            return


def is_beside(left: Box, right: Box) -> bool:
    slack = left.first.size * 0.8
    level = (
        right.first.baseline + slack >= left.lines[-1].baseline
        and left.first.baseline + slack >= right.lines[-1].baseline
    )
    return level and right.left >= left.right and abs(left.first.size - right.first.size) <= 2
