"""Conversations: WebVTT and SubRip files, and the turns of a transcript or chat in any format."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from langgraph_app.research.cleaning import decode, tidy
from langgraph_app.research.elements import (
    Element,
    Heading,
    ItemList,
    Layout,
    Paragraph,
    Turn,
    joined_lines,
)

_TIMING = re.compile(r"^[ \t]*((?:\d+:)?\d\d?:\d\d)[.,]\d+ *-->.*\n", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[^\s>]{1,100})? ([^<>]{1,100})>")
_LABEL = re.compile(r"(?:- ?|>> ?)?(?:\[([^\]\n]{1,40})\]:?|([^\W\d][^:!?\n]{0,59}):) (?=\S)")
_TAG = re.compile(r"<[^<>\n]{0,200}>|\{\\[^{}]{0,100}\}")
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?: ?[AaPp][Mm])?"
_DAY = (
    r"(?:\d{1,4}[./-]\d\d?[./-]\d{1,4}|[A-Z][a-z]{2,8} \d\d?(?:, \d{4})?"
    r"|\d\d? [A-Z][a-z]{2,8}(?: \d{4})?)"
)
_TIME = rf"[\[(]?(?P<time>(?:{_DAY},?[ T])?{_CLOCK})[\])]?"
_WORD = r"[^\W\d_][\w'’.-]{0,30}"
_NAME = rf"(?P<name>@?{_WORD}(?:,? (?:{_WORD}|\d\d?(?![\d:]))){{0,4}}?(?: \([^()\d]{{1,60}}\))?)"
_LABELS = [
    re.compile(pattern)
    for pattern in (
        rf"{_TIME} ?(?:[-–] )?(?:From )?{_NAME}(?: to Everyone)? ?:(?: (?P<text>.*))?",
        rf"{_TIME} <{_NAME}> (?P<text>.*)",
        rf"{_NAME},? (?:[-–] )?{_TIME}(?::(?: (?P<text>.*))?)?",
        rf"{_NAME}: {_TIME}(?<=[\])])(?: (?P<text>.*))?",
        rf"{_TIME} (?:[-–] )?{_NAME}",
        rf"{_NAME}:(?: (?P<text>.*))?",
    )
]
_FIELD = re.compile(
    r"(?:notes?|examples?|tip|warning|error|info|debug|warn|date|time|from|to|cc|sent|subject|re"
    r"|title|name|owner|status|price|source|step|action|decided|decision|present|attendees|agenda"
    r"|participants|location|duration|summary|description|problem|solution|cause|fix|pros|cons|todo"
    r"|before|after|good|bad|input|output|topic|result|do|don't|why|what|how|when|where)(?: \d+)?",
    re.IGNORECASE,
)
_SPOKEN = re.compile(r"\?|\b(?:I|[Ww]e|[Yy]ou|[Yy]eah|[Tt]hanks|ich|[Ww]ir|je|nous|vous)\b")
_MAX_PARAGRAPHS_A_TURN = 6
_PARTICLES = {"van", "von", "de", "der", "da", "la", "bin", "al", "of"}


def read_captions(data: bytes) -> Layout:
    lines = list(_cue_lines(decode(data)))
    labels = Counter(_label(text) for _, _, text in lines)
    turns: list[Turn] = []
    speaker = said = ""
    for time, voice, text in lines:
        label = _label(text)
        if voice is not None:
            speaker = voice
        elif label and (labels[label] > 1 or label.istitle() or label.isupper()):
            speaker, text = label, _LABEL.sub("", text, count=1)
        elif text.startswith(("- ", ">>")):
            speaker, text = "", text.lstrip("-> ")  # Someone else, who is not named.
        # Captions that roll show each line twice.
        if not turns or (speaker, text) != (turns[-1].speaker, said):
            turns.append(Turn(speaker, text, time))
        said = text
    return Layout(list(_joined(turns)), kind="transcript")


def _cue_lines(text: str) -> Iterator[tuple[str, str | None, str]]:
    """Each line of each cue, with its time and the voice that its tag names."""
    pieces = _TIMING.split(text)
    tagged = bool(_VOICE.search(text))
    for time, cue in zip(pieces[1::2], pieces[2::2], strict=True):
        spoken = re.split(r"\n\n", cue.lstrip(" \t"), maxsplit=1)[0]
        parts = _VOICE.split(spoken)
        for voice, words in zip(["" if tagged else None, *parts[1::2]], parts[::2], strict=True):
            for line in html.unescape(_TAG.sub("", words)).split("\n"):
                if line.strip():
                    yield time, voice and html.unescape(voice).strip(), line.strip()


def _label(text: str) -> str:
    found = _LABEL.match(text)
    name = (found[1] or found[2]).strip() if found else ""
    sound = re.fullmatch(r"(?i)music|applause|laugh\w+|inaudible|crosstalk|note", name)
    return (
        name
        if name[:1].isupper() and len(name.partition(" (")[0].split()) < 5 and not sound
        else ""
    )


def _joined(turns: list[Turn]) -> Iterator[Element]:
    """One person's cues make a turn. A long one starts anew now and then, to keep its time."""
    for speaker, own in groupby(turns, lambda turn: turn.speaker):
        lines: list[str] = []
        time = ""
        for turn in own:
            time = time or turn.place
            lines.append(turn.text)
            if len(lines) > 12 and turn.text.endswith((".", "?", "!")):
                yield Turn(speaker, joined_lines(lines), time)
                lines, time = [], ""
        if lines:
            yield Turn(speaker, joined_lines(lines), time)


def with_turns(layout: Layout) -> Layout:
    if layout.kind not in ("document", "web page"):
        return layout
    found = [
        (at, turn)
        for at, part in enumerate(layout.elements)
        for line in _lines(part)
        if (turn := _turn(line))
    ]
    speakers = _speakers([turn for _, turn in found])
    places = [at for at, turn in found if turn.speaker in speakers]
    if not places or places[-1] - places[0] > _MAX_PARAGRAPHS_A_TURN * len(places):
        return layout
    elements = list(_regrouped(layout.elements, speakers))
    said = sum(len(part.text) for part in elements if isinstance(part, Turn))
    rest = sum(len(part.text) for part in elements if isinstance(part, Paragraph))
    return replace(layout, elements=elements, kind="transcript" if said > rest else layout.kind)


def _lines(element: Element) -> list[str]:
    if isinstance(element, Paragraph):
        return element.lines or [element.text]
    if isinstance(element, ItemList) and not any(item.children for item in element.items):
        return [item.text for item in element.items]
    # A name in bold, on a line of its own, has been taken for a heading.
    bold = isinstance(element, Heading) and (element.level > 6 or element.place)
    return [element.text] if isinstance(element, Heading) and bold else []


def _turn(line: str) -> Turn | None:
    if ":" not in line[:120]:
        return None
    line = tidy(line)
    found = next(filter(None, (label.fullmatch(line) for label in _LABELS)), None)
    if not found or _FIELD.fullmatch(found["name"]):
        return None
    parts = found.groupdict("")
    name, time = parts["name"], parts.get("time", "")
    words = name.partition(" (")[0].split()
    handle = len(words) == 1 and time and parts.get("text")
    if not handle and any(word[0].islower() and word not in _PARTICLES for word in words):
        return None
    dated = not re.fullmatch(_CLOCK, time)
    return Turn(name, parts.get("text", ""), "" if dated else time, time if dated else "")


def _speakers(labels: list[Turn]) -> set[str]:
    """The speakers, if the labels recur as in a conversation. A form's fields give none."""
    timed = [turn for turn in labels if turn.place or turn.sent]
    if len(timed) > len(labels) / 2:
        labels = timed
    counts = Counter(turn.speaker for turn in labels)
    worded = [turn.text for turn in labels if turn.text]
    spoken = sum(bool(_SPOKEN.search(text)) for text in worded) >= len(worded) / 4
    recurring = sum(count for count in counts.values() if count > 1)
    if labels is timed:
        talk = len(labels) > 1 and (recurring > 0 or (spoken and bool(worded)))
    else:
        named = all(name.istitle() and " " in name for name in counts) and bool(worded)
        talk = len(counts) > 1 and (spoken or named) and recurring >= 0.6 * len(labels)
    return set(counts) if talk else set()


def _regrouped(elements: list[Element], speakers: set[str]) -> Iterator[Element]:
    """A line with no label goes on with the turn before it. A heading ends the turn."""
    turn: Turn | None = None
    said: list[str] = []
    for element in (*elements, None):
        lines = _lines(element) if element else []
        found = [
            one if (one := _turn(line)) and one.speaker in speakers else None for line in lines
        ]
        if not any(found) and not (turn and lines and not isinstance(element, Heading)):
            if turn:
                yield replace(turn, text=" ".join(said))
            turn = None
            if element:
                yield element
            continue
        page = element.place if element else ""
        for line, label in zip(lines, found, strict=True):
            if label:
                if turn:
                    yield replace(turn, text=" ".join(said))
                turn, said = replace(label, place=page or label.place), [label.text]
            elif turn:
                said.append(line)
            else:
                yield Paragraph(line, page)
