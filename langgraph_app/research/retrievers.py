"""The search services. Each turns one query into pages. Nearly any field of a reply can be null."""

import asyncio
import json
import re
from base64 import b64encode
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from langgraph_app.article.corpus import Reading, SourceDocument
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.types import clean_text, one_line
from langgraph_app.research.fetching import (
    Fetcher,
    Reply,
    Unreachable,
    headers_for,
    host_of,
    page_document,
    send,
    within,
    without_credentials,
)
from langgraph_app.research.readers import UnreadableFile, read_bytes
from langgraph_app.research.settings import GivenRetriever, RetrieverSettings

ReplyT = TypeVar("ReplyT", bound=BaseModel)
_ATTEMPTS = 3
_LONGEST_WAIT = 5.0
"""In seconds. A longer Retry-After means that the quota is spent, so nothing is retried."""
_FIRST_WAIT = 0.5
_ADVICE = {
    401: "check its key",
    429: "it is rate-limited or out of quota",
    432: "the plan's limit is reached",
    433: "the spending limit is reached",
}


def _parse_reply(reply: type[ReplyT], body: bytes) -> ReplyT:
    # Pydantic's own parser would refuse the whole reply for one lone surrogate in one page.
    return reply.model_validate(json.loads(body))


def _error_text(body: bytes) -> str:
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


class WebReply(BaseModel):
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


class WorksReply(BaseModel):
    results: list[Work]


@dataclass
class Hits:
    documents: list[SourceDocument] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What went wrong with a part of the search."""


@dataclass(frozen=True)
class Retriever:
    name: str
    settings: RetrieverSettings
    fetcher: Fetcher
    key: str = field(default="", repr=False)

    async def search(self, query: str) -> Hits:
        return await _KINDS[self.settings.kind](self, query)

    async def ask(self, base: str, path: str, reply: type[ReplyT], **content: Any) -> ReplyT:
        """Calls the service, with retries. Its address is the operator's, and may be internal."""
        limits = self.fetcher.settings
        async with within(limits.timeout_seconds):
            request = self._request(httpx.URL(self.settings.url or base), path, content)
            for attempt in range(_ATTEMPTS):
                answer = await send(request, 5 * limits.max_page_mb, proxies=True)
                if attempt == _ATTEMPTS - 1 or (wait := _wait(answer, attempt)) is None:
                    break
                await asyncio.sleep(wait)
        if answer.status != 200:
            raise Unreachable(self._refusal(answer))
        try:
            return await asyncio.to_thread(_parse_reply, reply, answer.body)
        except (ValidationError, ValueError) as error:
            raise Unreachable("its reply was not the JSON expected") from error

    def _request(self, base: httpx.URL, path: str, content: dict[str, Any]) -> httpx.Request:
        headers = headers_for(self.fetcher.settings, "application/json")
        if self.key:
            headers["Authorization"] = f"Bearer {self.key}"
        elif base.userinfo:
            login = b64encode(f"{base.username}:{base.password}".encode()).decode()
            headers["Authorization"] = f"Basic {login}"
        url = base.copy_with(path=base.path.rstrip("/").removesuffix(path) + path, userinfo=b"")
        url = url.copy_merge_params(content.pop("params", {}))
        return httpx.Request("POST" if content else "GET", url, headers=headers, **content)

    def _refusal(self, answer: Reply) -> str:
        advice = _ADVICE.get(answer.status, "")
        if self.settings.kind == "searxng" and answer.status == 403:
            advice = "add json to search.formats in its settings"
        # A reply about a bad key often repeats a part of it.
        reason = "" if answer.status in (401, 403) else _error_text(answer.body)
        url = httpx.URL(self.settings.url or "")
        for secret in filter(None, (self.key, url.password, *url.params.values())):
            reason = reason.replace(secret, "…")
        said = reason and f'"{one_line(reason)[:200]}"'
        return "; ".join(filter(None, [f"it answered with status {answer.status}", advice, said]))


def _wait(answer: Reply, attempt: int) -> float | None:
    if answer.status not in (429, 500, 502, 503, 504):
        return None
    asked = answer.headers.get("retry-after", "")
    wait = float(asked) if asked.isdecimal() else _FIRST_WAIT * 2**attempt
    spent = answer.headers.get("x-ratelimit-remaining") == "0" and not asked
    return None if spent or wait > _LONGEST_WAIT else wait


async def _reading(text: str, suffix: str = ".md", *, web: bool = False) -> Reading | None:
    try:
        return await asyncio.to_thread(
            read_bytes, f"page{suffix}", clean_text(text).encode(), web=web
        )
    except UnreadableFile:
        return None


async def _pages(retriever: Retriever, results: list[WebResult]) -> Hits:
    """A result's snippet may be a machine's summary, so only the page itself is evidence."""
    fetcher, hits = retriever.fetcher, Hits()

    async def page(url: str, result: WebResult) -> SourceDocument | str:
        if reading := await _reading(result.raw_content or "", web=True):
            return page_document(url, reading, title=result.title or "")
        try:
            return await fetcher.page(url, found=True)
        except Unreachable as error:
            return f"{without_credentials(one_line(url))} could not be read: {error}"

    allowed = {one.url: one for one in results if one.url and fetcher.domains.permit(one.url)}
    first = list(allowed.items())[: retriever.settings.results]
    for outcome in await all_of(page(url, result) for url, result in first):
        if isinstance(outcome, str):
            hits.problems.append(outcome)
        else:
            hits.documents.append(outcome)
    return hits


async def _tavily(retriever: Retriever, query: str) -> Hits:
    domains = retriever.fetcher.domains
    request = {
        "query": query,
        "max_results": retriever.settings.results,
        "include_raw_content": "markdown",
        "include_domains": next(filter(None, domains.allow), ())[:300],
        "exclude_domains": domains.deny[:150],
    }
    reply = await retriever.ask("https://api.tavily.com", "/search", WebReply, json=request)
    return await _pages(retriever, reply.results)


async def _searxng(retriever: Retriever, query: str) -> Hits:
    # A word that starts with one of these is a command, which could choose another engine.
    params = {"q": re.sub(r"(?<!\S)[!:<]+", "", query), "format": "json"}
    reply = await retriever.ask("", "/search", WebReply, params=params)
    hits = await _pages(retriever, reply.results)
    if engines := [one_line(str(entry[0])) for entry in reply.unresponsive_engines if entry]:
        hits.problems.append(f"these engines did not answer: {', '.join(engines)[:200]}")
    return hits


async def _openalex(retriever: Retriever, query: str) -> Hits:
    params = {
        "search": " ".join(re.findall(r"\w+(?:[-.]\w+)*", query.lower())),
        "filter": "is_retracted:false,has_abstract:true",
        "per_page": retriever.settings.results,
        "select": ",".join(Work.model_fields),
    }
    reply = await retriever.ask("https://api.openalex.org", "/works", WorksReply, params=params)
    works = await all_of(_work(retriever, work) for work in reply.results if not work.is_retracted)
    return Hits([work for work in works if work])


async def _work(retriever: Retriever, work: Work) -> SourceDocument | None:
    domains = retriever.fetcher.domains
    url = next(filter(domains.permit, work.urls), None)
    if not url or any(map(domains.denies, work.urls)):
        return None
    if not (reading := await _reading(work.abstract, ".txt")):
        return None
    return page_document(
        url,
        reading,
        title=re.sub(r"</?\w+>", "", work.display_name or ""),
        name=work.venue,
        authors=work.authors,
        published=work.publication_date or "",
    )


def _connector(settings: RetrieverSettings) -> Any:
    if isinstance(settings, GivenRetriever):
        return settings.retriever
    made = resolve_name(settings.factory or "")
    return made if hasattr(made, "ainvoke") else made()


async def _langchain(retriever: Retriever, query: str) -> Hits:
    try:
        async with asyncio.timeout(retriever.fetcher.settings.timeout_seconds):
            connector = await asyncio.to_thread(_connector, retriever.settings)
            documents = [(one.page_content, one.metadata) for one in await connector.ainvoke(query)]
    except Exception as error:
        # It is the operator's code, and may raise anything. Its message may hold a secret.
        raise Unreachable(f"it raised {type(error).__name__}") from error
    first = documents[: retriever.settings.results]
    found = await all_of(_document(retriever, text, about) for text, about in first)
    return Hits([document for document in found if document])


async def _document(
    retriever: Retriever, text: str, about: dict[str, Any]
) -> SourceDocument | None:
    origin = str(about.get("url") or about.get("source") or "")
    url = origin if host_of(origin) else None
    if (url and not retriever.fetcher.domains.permit(url)) or not (reading := await _reading(text)):
        return None
    # A source that is no web address may be a path or a connection string.
    file = "" if "://" in origin else re.split(r"[\\/]", origin)[-1]
    name = "" if url else file or retriever.name
    title = str(about.get("title") or "")
    return page_document(url, reading, title=title, name=name, scope=retriever.settings.scope)


_KINDS: dict[str, Callable[[Retriever, str], Awaitable[Hits]]] = {
    "tavily": _tavily,
    "searxng": _searxng,
    "openalex": _openalex,
    "langchain": _langchain,
}
