"""What is sent to a target, what comes back, and how sending can fail."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from difflib import unified_diff
from typing import Literal

from langgraph_app.checks.seo import slugify
from langgraph_app.core.errors import Conflict, CopydeskError
from langgraph_app.core.types import Value, one_line
from langgraph_app.delivery.exports.html import BodyRenderer
from langgraph_app.delivery.exports.published import PublishedArticle

State = Literal["draft", "live", "scheduled", "private", "delivered"]
_LINES_SHOWN = 60


class ReleaseFailed(CopydeskError):
    """The target refused the request, and a retry would not help."""

    kind = "release_failed"


class TargetUnreachable(ReleaseFailed):
    """The target did not take the request, but may later."""

    remedy = "Release again when it is back."
    retry_after: float = 0


class Unclear(TargetUnreachable):
    """The target may have acted on the request."""

    kind = "release_unclear"
    remedy = "It is safe to release again: Copydesk goes on from what the target already has."


class TimedOut(Unclear):
    """The target may still be acting on the request."""


class PostIsLive(Conflict):
    kind = "post_is_live"
    remedy = "To change what readers see, release it with --live."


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


class Post(Value):
    """An article as a target holds it."""

    id: str
    url: str
    state: State
    slug: str = ""
    stamp: str = ""
    """The version and text hash that our marker in it gives."""
    revision: str = ""
    """The target's own token against lost updates."""
    lines: tuple[str, ...] = ()
    """The post's normalized text, from `blog.lines_of`, to detect edits made at the blog."""


class ReleaseProgress(Value):
    """What a release to a blog saves, so that it can go on after a crash."""

    post: Post | None = None
    """As the site answered our last write."""
    slug: str = ""
    unanswered: bool = False
    """A write was begun and its outcome never seen."""
    figures: dict[str, str] = {}
    """The address of each uploaded figure, by a name made from its content."""


@dataclass(frozen=True)
class Payload:
    """One version of an article, ready to send."""

    published: PublishedArticle
    key: str
    """The same for every version of one article, and unique to it."""
    version: int
    live: bool
    release_id: str
    requested_at: datetime
    earlier: tuple["Payload", ...] = ()
    """The versions that may have reached this target before, oldest first."""
    overwrite: bool = False
    """Replace even what a person changed there."""

    @property
    def slug(self) -> str:
        seo = self.published.record.seo
        return slugify(seo.slug if seo else self.published.title)

    @property
    def stamp(self) -> str:
        return f"{self.version}-{self.published.record.text_sha256[:16]}"

    def html(self, figures: Mapping[str, str]) -> str:
        """The body, with each figure at its given address, and the marker that finds it again."""
        body = BodyRenderer(self.published.article, lambda image: figures[image.filename]).body()
        if self.published.right_to_left:
            body = f'<div dir="rtl">\n{body}\n</div>'
        # An element, since Ghost drops comments.
        return f'{body}\n<div data-copydesk="{self.key} {self.stamp}" hidden></div>'


def stamp_in(text: str, key: str) -> str:
    """The stamp in this article's marker. Empty if the text is somebody else's."""
    marker = re.search(rf'<div[^<>]* data-copydesk="{key} ([^"]+)"', text)
    return marker[1] if marker else ""
