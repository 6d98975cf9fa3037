"""Tells whether a person changed an article at its target, so that a release does not undo it."""

from collections.abc import Sequence
from difflib import unified_diff
from html.parser import HTMLParser

from langgraph_app.core.errors import Conflict
from langgraph_app.core.types import one_line

_LINES_SHOWN = 60
_BLOCKS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "li", "tr", "pre", "blockquote", "figure"}
_SPELT = {"strong": "**", "b": "**", "em": "*", "i": "*", "code": "`", "td": " | ", "th": " | "}
_UNSEEN = {"div", "thead", "tbody", "sup"}


class EditedAtTarget(Conflict):
    kind = "edited_at_target"
    remedy = (
        "Make those changes here with `copydesk edit` and release that version, "
        "or discard them with --overwrite."
    )

    def __init__(self, sent: Sequence[str], found: Sequence[str]) -> None:
        super().__init__("The article was changed at the target since it was last released.")
        self.sent, self.found = sent, found
        lines = [line for line in [*unified_diff(sent, found, n=0)][2:] if line[0] != "@"]
        more = [f"and {len(lines) - _LINES_SHOWN} more lines"] if lines[_LINES_SHOWN:] else []
        self.difference = [
            one_line(f"{line[0]} {line[1:]}") for line in lines[:_LINES_SHOWN]
        ] + more
        """Lines that were sent begin with a minus, and those that are there now with a plus."""

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *self.difference])


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines = [""]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag in _BLOCKS:
            self.lines.append("")
        if tag == "a":
            address = given.get("href", "")
            self.lines[-1] += "" if address.startswith("#") else f"<link to {address}>"
        elif tag == "img":
            self.lines[-1] += f"<image {given.get('src', '')} {given.get('alt', '')}>"
        elif tag not in ("p", *_UNSEEN):
            self.lines[-1] += _SPELT.get(tag, f"<{tag}>")

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS:
            self.lines.append("")
        else:
            self.lines[-1] += _SPELT.get(tag, "")

    def handle_data(self, data: str) -> None:
        self.lines[-1] += data


def lines_of(html: str, **fields: str | None) -> tuple[str, ...]:
    """A post's words, emphasis, links and pictures, however a blog respells the HTML."""
    reader = _Reader()
    reader.feed(html)
    reader.close()
    named = [f"{name.replace('_', ' ')}: {text}" for name, text in fields.items() if text]
    return tuple(filter(None, map(one_line, (*named, *reader.lines))))
