"""What is sent to a target, what comes back, and how sending can fail."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from langgraph_app.checks.seo import slugify
from langgraph_app.core.errors import Conflict, CopydeskError
from langgraph_app.core.types import Value
from langgraph_app.delivery.exports.edition import Edition
from langgraph_app.delivery.exports.html import BodyRenderer

State = Literal["draft", "live", "scheduled", "private", "delivered"]


class ReleaseFailed(CopydeskError):
    """The target said no, and would say so again."""

    kind = "release_failed"


class Unreachable(ReleaseFailed):
    """The target did not take the request, but may later."""

    remedy = "Release again when it is back."
    retry_after: float = 0


class Unclear(Unreachable):
    """The target may have acted on the request."""

    kind = "release_unclear"
    remedy = "It is safe to release again: Copydesk goes on from what the target already has."


class TimedOut(Unclear):
    """The target may still be acting on the request."""


class PostIsLive(Conflict):
    kind = "post_is_live"
    remedy = "To change what readers see, release it with --live."


class Post(Value):
    """An article as a target holds it."""

    id: str
    url: str
    state: State
    slug: str = ""
    stamp: str = ""
    """Which text it holds, by our marker in it."""
    revision: str = ""
    """What the target wants named in an update."""
    lines: tuple[str, ...] = ()
    """All that a release would replace, from `outside_edits.lines_of`."""


class Progress(Value):
    """All that must outlive a crash."""

    post: Post | None = None
    """As the site answered our last write."""
    slug: str = ""
    unanswered: bool = False
    """A write was begun and its outcome never seen."""
    figures: dict[str, str] = {}
    """The address of each uploaded figure, by a name made from its content."""


@dataclass(frozen=True)
class Parcel:
    edition: Edition
    key: str
    """The same for every version of one article, and unique to it."""
    version: int
    live: bool
    release_id: str
    requested_at: datetime
    earlier: tuple["Parcel", ...] = ()
    """Those that may have reached this target before, oldest first."""
    overwrite: bool = False
    """Replace even what a person changed there."""

    @property
    def slug(self) -> str:
        seo = self.edition.record.seo
        return slugify(seo.slug if seo else self.edition.title)

    @property
    def stamp(self) -> str:
        return f"{self.version}-{self.edition.record.text_sha256[:16]}"

    def html(self, figures: Mapping[str, str]) -> str:
        """The body, with each figure at its given address, and the marker that finds it again."""
        body = BodyRenderer(self.edition.article, lambda image: figures[image.filename]).body()
        if self.edition.right_to_left:
            body = f'<div dir="rtl">\n{body}\n</div>'
        # An element, since Ghost drops comments.
        return f'{body}\n<div data-copydesk="{self.key} {self.stamp}" hidden></div>'


def stamp_in(text: str, key: str) -> str:
    """The stamp in this article's marker. Empty if the text is somebody else's."""
    marker = re.search(rf'<div[^<>]* data-copydesk="{key} ([^"]+)"', text)
    return marker[1] if marker else ""
