"""A published article, checked against its record, and the text helpers that every format uses."""

import base64
import re
from dataclasses import dataclass
from datetime import UTC, datetime

from langgraph_app.article.document import CODE_SPAN, Image, Mark
from langgraph_app.article.markdown import link_to, render
from langgraph_app.article.outputs import Article
from langgraph_app.article.record import AssuranceRecord, Publication
from langgraph_app.core.errors import CopydeskError
from langgraph_app.core.types import sha256

_RIGHT_TO_LEFT = frozenset({"ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"})
_IMAGE_NAME = re.compile(r"\w[\w .-]*\.png", re.IGNORECASE)


class Altered(CopydeskError):
    """What is stored is no longer what passed the gate."""

    kind = "altered"
    remedy = "Nothing was written or sent. Restore the run from a backup, or write it again."


@dataclass(frozen=True)
class PublishedArticle:
    text: str
    record: AssuranceRecord
    article: Article

    @property
    def title(self) -> str:
        """Plain text. An untitled piece goes by its first words, as its brief may be private."""
        document, seo = self.article.document, self.record.seo
        if title := document.title or (seo.title if seo else ""):
            return plain(title)
        return opening_of(next((sentence.text for _, _, sentence in document.walk()), "Untitled"))

    @property
    def description(self) -> str:
        return self.record.seo.description if self.record.seo else ""

    @property
    def keywords(self) -> tuple[str, ...]:
        return self.record.seo.keywords if self.record.seo else ()

    @property
    def published_at(self) -> datetime:
        return self.record.published_at.astimezone(UTC)

    @property
    def right_to_left(self) -> bool:
        return is_right_to_left(self.article.language)

    def images(self) -> dict[str, bytes]:
        return images_of(self.article)


def is_right_to_left(language: str) -> bool:
    return language.partition("-")[0].lower() in _RIGHT_TO_LEFT


def exact_text(publication: Publication) -> str:
    if sha256(publication.text) != publication.record.text_sha256:
        raise Altered("The article's text does not have the hash in its record.")
    return publication.text


def checked_article(publication: Publication) -> PublishedArticle:
    text, record = exact_text(publication), publication.record
    if record.article is None:
        raise CopydeskError(
            "This piece's record holds no article structure.",
            remedy=f"Use its {record.file} as it is.",
        )
    if render(record.article, record.seo) != text:
        raise Altered("The article's structure no longer gives the text that passed the gate.")
    return PublishedArticle(text, record, record.article)


def images_of(article: Article) -> dict[str, bytes]:
    images = [b.image for s in article.document.sections for b in s.blocks if b.image]
    for image in images:
        # These names become paths and HTTP headers.
        if not _IMAGE_NAME.fullmatch(image.filename):
            raise Altered(f"The figure {image.filename!r} is not named as a plain PNG file.")
    return {image.filename: png_of(image) for image in images}


def png_of(image: Image) -> bytes:
    return base64.b64decode(image.png_base64)


def spans(text: str) -> list[tuple[str, bool]]:
    """A sentence's stretches, each with whether it is code."""
    parts = CODE_SPAN.split(" ".join(text.split()))
    return [(part[1:-1], True) if n % 2 else (part, False) for n, part in enumerate(parts) if part]


def plain(text: str) -> str:
    return "".join(part for part, _ in spans(text))


def opening_of(text: str) -> str:
    words = plain(text)
    return words if len(words) <= 60 else f"{words[:60].rsplit(' ', 1)[0]}…"


def address_of(mark: Mark) -> str:
    """Where a link leads, or "" for any other mark or kind of address."""
    safe = is_web_address(mark.url) or mark.url.lower().startswith("mailto:")
    return link_to(mark.url) if safe else ""


def is_web_address(url: str) -> bool:
    """Only these become links: a source can name any address, `javascript:` included."""
    return url.lower().startswith(("http://", "https://"))
