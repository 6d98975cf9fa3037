"""Tidies text, and tells a web page's statements from what only steers a reader round it."""

import re
import unicodedata
from bisect import bisect_left
from itertools import accumulate

from langgraph_app.checks.text import split_sentences
from langgraph_app.core.types import one_line
from langgraph_app.research.elements import LINK, LINK_END

_URL = r"(?:https?://|www\.)\S+"
_ASIDE = re.compile(
    rf" ?\(\s*{LINK}?(?:https?://|www\.)[^\s()]+\s*\)| \((?:PDF|XLSX?|DOCX?|CSV)\)"
    rf"|(?<=[.!?]) {LINK}[^{LINK_END}\d]{{0,60}}{LINK_END}\.?$"
)
"""A URL or a file type in brackets, and a link left standing after the last sentence."""
_INVISIBLE = re.compile(
    f"[{LINK}{LINK_END}\u00ad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)
_VARIANT = re.compile("[\ufb00-\ufb06]|[０-９]+(?:[．，][０-９]+)*％?")
"""Ligatures and full-width figures."""
_FRACTION = re.compile("[⁰¹²³⁴-⁹]{1,4}[/⁄][₀-₉]{1,4}")
_FURNITURE = re.compile(
    r"\{\{|\{%|\b(?:click|tap) here\b|\ball rights reserved\b|^©|^copyright (?:©|\d)"
    r"|\b(?:this (?:web)?site|we) uses? cookies\b|^(?:skip|back|return) to (?:top|main|content)"
    r"|^for (?:more|further|additional) (?:information|details|info)\b"
    r"|^(?:you can |to )?(?:learn|read|find out|see|view) more\b|^\(?see (?:also )?(?:page|p\.) ?\d"
    r"|^(?:click|tap|hover) (?:on|over) .{0,60}\b(?:for (?:a|more|details)|to (?:see|learn|view))\b"
    r"|^to (?:see|view) .{0,80}\bclick\b",
    re.IGNORECASE,
)
_SUSPECT = re.compile(
    rf"[{{©{LINK}]|://|www\.|\.(?:gov|com|org|net|edu)\b|\b(?:see (?:also )?p|click|tap|hover"
    r"|rights|copyright|cookies|(?:skip|back|return) to|for (?:more|further|additional)"
    r"|(?:learn|read|out|see|view) more)",
    re.IGNORECASE,
)
"""A quick test that spares most paragraphs from being split into sentences."""
_LINKED = re.compile(rf"{LINK}|{_URL}|\b\w+\.(?:gov|com|org|net|edu)\b")
_SENDS = re.compile(
    r"(?:\w+, )?(?:online )?(?:you can (?:also )?\w+|please|see|view|visit|download|explore|read"
    r"|review|browse|check out|learn|find|subscribe|sign up|follow|like|pin|share|tweet)\b",
    re.IGNORECASE,
)
_REFERS = re.compile(
    r"[,;] (?:please )?(?:see|visit)\b|\bhere\W*$|(?:://|www\.)\S{1,300}$"
    r"|\bfor more (?:information|details)\b"
    r"|\b(?:can be (?:found|seen|viewed)|available) (?:online )?(?:at|here)\b"
)
_A_FIGURE = re.compile(r"[$€£]\d|\d ?(?:%|percent|million|billion)")
_ENCODED = re.compile(
    r"(?<![\w+/=-])(?:[A-Za-z0-9+/=_-]{60,}+\s{0,2})++(?:[A-Za-z0-9+/]{0,59}={1,2})?"
    r"|\b(?:[0-9a-fA-F]{2}(?:[0-9a-fA-F]{2})?+[ :\n]){64,}+"
)
_LEAST_ENCODED = 256
"""Longer than any hash or address that a sentence might be about."""
_ENDED = re.compile(r"[.!?…。！？؟।][\"'”’)\]⁰¹²³⁴⁵⁶⁷⁸⁹]*$")


def tidy(text: str) -> str:
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
        text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _FRACTION.sub(
            lambda found: f" {unicodedata.normalize('NFKC', found[0])}".replace("⁄", "/"), text
        )
    return one_line(without_encoded(text))


def without_encoded(text: str) -> str:
    """A long run of base64 or hex says nothing, and costs about a token a character."""

    def shortened(run: re.Match[str]) -> str:
        mixed = re.search("[A-Za-z]", run[0]) and (re.search(r"\d", run[0]) or " " not in run[0])
        return "[encoded data] " if mixed and len(run[0]) >= _LEAST_ENCODED else run[0]

    return _ENCODED.sub(shortened, text) if len(text) >= _LEAST_ENCODED else text


def without_unticked(text: str, line_break: str = "\n") -> str:
    """An option beside an empty box is no fact. It runs to the next box or the end of its line."""
    if "☐" not in text or text.strip(f" \n{line_break}") == "☐":
        return text
    lines = text.split(line_break)
    return line_break.join(_ticked_options(line) if "☐" in line else line for line in lines)


def _ticked_options(line: str) -> str:
    first = re.split("[☐☒☑]", line, maxsplit=1)[0].strip()
    # "Yes ☐ No ☒" has each box after its option.
    if (
        first
        and not first.endswith((":", "?", "."))
        and (line.rstrip(". \n")[-1] in "☐☒☑" or first.endswith("Yes"))
    ):
        options = re.split("(?<=[☐☒☑])", line)
        asked = re.match(r"(?s).*[.:?]\s", first)
        kept = [one for one in options if not one.endswith("☐")]
        return (asked[0] if asked and options[0].endswith("☐") else "") + "".join(kept)
    return re.sub("☐[^☐☒☑]*", " ", line)


def without_furniture(text: str) -> str:
    text = _ASIDE.sub("", text)
    if not _SUSPECT.search(text):
        return tidy(text)
    # The splitter must see plain text, so links are found again by counting characters.
    links = list(accumulate(_length(tidy(part)) for part in text.split(LINK)[:-1]))
    kept, end = [], 0
    for sentence in split_sentences(tidy(text)):
        start, end = end, end + _length(sentence)
        linked = bisect_left(links, start) < bisect_left(links, end)
        if not (_FURNITURE.search(sentence) or is_pointer(LINK * linked + sentence)):
            kept.append(sentence)
    return " ".join(kept)


def _length(text: str) -> int:
    return len(text) - text.count(" ")


def is_pointer(sentence: str) -> bool:
    """Whether it has a link, sends the reader to it, and gives no figure of its own."""
    if not _LINKED.search(sentence):
        return False
    plain = tidy(sentence)
    points = _SENDS.match(plain) or _REFERS.search(plain)
    return bool(points) and not _A_FIGURE.search(re.sub(_URL, "", plain))


def is_ended(text: str) -> bool:
    return bool(_ENDED.search(text[-8:]))


def ended(text: str) -> str:
    """With a full stop, so that a fragment does not run into the sentence after it."""
    if is_ended(text):
        return text
    # Against an address, the stop would be copied as part of it.
    return text.rstrip(",;: ") + (" ." if re.match(r"https?://", text.rpartition(" ")[2]) else ".")
