"""Decodes and tidies the text that readers extract."""

import re
import unicodedata

from langgraph_app.catalog import files
from langgraph_app.core.types import one_line
from langgraph_app.research.elements import LINK, LINK_END, Unreadable

_INVISIBLE = re.compile(
    f"[{LINK}{LINK_END}\u00ad\u200b\u2060\ufeff\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]"
)
_VARIANT = re.compile("[\ufb00-\ufb06]|[０-９]+(?:[．，][０-９]+)*％?")
"""Ligatures and full-width figures."""
_FRACTION = re.compile("[⁰¹²³⁴-⁹]{1,4}[/⁄][₀-₉]{1,4}")
_ENCODED = re.compile(
    r"(?<![\w+/=-])(?:[A-Za-z0-9+/=_-]{60,}+\s{0,2})++(?:[A-Za-z0-9+/]{0,59}={1,2})?"
    r"|\b(?:[0-9a-fA-F]{2}(?:[0-9a-fA-F]{2})?+[ :\n]){64,}+"
)
_LEAST_ENCODED = 256
"""Longer than any hash or address that a sentence might be about."""
_ENDED = re.compile(r"[.!?…。！？؟।][\"'”’)\]⁰¹²³⁴⁵⁶⁷⁸⁹]*$")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
"""Saved terminal output has them, and their digits would join the next figure."""


def tidy(text: str) -> str:
    if not text.isascii():
        text = _INVISIBLE.sub("", text)
        text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _FRACTION.sub(
            lambda found: f" {unicodedata.normalize('NFKC', found[0])}".replace("⁄", "/"), text
        )
    return one_line(without_encoded(text))


def without_encoded(text: str) -> str:
    """Replaces long runs of base64 or hex, which cost about a token a character."""

    def shortened(run: re.Match[str]) -> str:
        mixed = re.search("[A-Za-z]", run[0]) and (re.search(r"\d", run[0]) or " " not in run[0])
        return "[encoded data] " if mixed and len(run[0]) >= _LEAST_ENCODED else run[0]

    return _ENCODED.sub(shortened, text) if len(text) >= _LEAST_ENCODED else text


def without_unticked(text: str, line_break: str = "\n") -> str:
    """Drops each option with an empty tick box, up to the next box or the end of the line."""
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


def is_ended(text: str) -> bool:
    return bool(_ENDED.search(text[-8:]))


def ended(text: str) -> str:
    """The text with a full stop, so that it does not run into the next sentence."""
    if is_ended(text):
        return text
    # Against an address, the stop would be copied as part of it.
    return text.rstrip(",;: ") + (" ." if re.match(r"https?://", text.rpartition(" ")[2]) else ".")


def decode(data: bytes) -> str:
    try:
        text = files.decode(data)
    except UnicodeDecodeError as error:
        raise Unreadable("is not text in a known encoding. Save it as UTF-8.") from error
    text = _COLOUR_CODE.sub("", text)
    return text.removeprefix("\ufeff").replace("\0", "").replace("\u00a0", " ")
