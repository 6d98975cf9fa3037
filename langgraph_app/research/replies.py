"""What the search services reply, as far as it is read. Nearly every field can be null."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel

ReplyT = TypeVar("ReplyT", bound=BaseModel)


def parse(reply: type[ReplyT], body: bytes) -> ReplyT:
    # Pydantic's own parser would refuse the whole reply for one lone surrogate in one page.
    return reply.model_validate(json.loads(body))


def reason(body: bytes) -> str:
    """The words of an error reply, wherever the service puts them."""
    try:
        found = json.loads(body)
    except ValueError:
        return ""
    while isinstance(found, dict):
        found = found.get("message") or found.get("detail") or found.get("error")
    return found if isinstance(found, str) else ""


class WebResult(BaseModel):
    url: str | None = None
    title: str | None = None
    raw_content: str | None = None


class Web(BaseModel):
    """Tavily's reply, and SearXNG's."""

    results: list[WebResult]
    unresponsive_engines: list[list[Any]] = []


class _Named(BaseModel):
    display_name: str | None = None


class _Authorship(BaseModel):
    author: _Named | None = None


class _Location(BaseModel):
    landing_page_url: str | None = None
    source: _Named | None = None


class Work(BaseModel):
    id: str | None = None
    doi: str | None = None
    display_name: str | None = None
    publication_date: str | None = None
    is_retracted: bool | None = None
    authorships: list[_Authorship] | None = None
    primary_location: _Location | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None

    @property
    def urls(self) -> list[str]:
        landing = self.primary_location.landing_page_url if self.primary_location else None
        return [url for url in (self.doi, landing, self.id) if url]

    @property
    def venue(self) -> str:
        source = self.primary_location.source if self.primary_location else None
        return (source.display_name or "") if source else ""

    @property
    def authors(self) -> tuple[str, ...]:
        names = (one.author.display_name for one in self.authorships or () if one.author)
        return tuple(filter(None, names))

    @property
    def abstract(self) -> str:
        places = (self.abstract_inverted_index or {}).items()
        return " ".join(
            word for _, word in sorted((at, word) for word, ats in places for at in ats)
        )


class Works(BaseModel):
    results: list[Work]
