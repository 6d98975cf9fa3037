"""The calls that leave the machine.

They are made here from the brief's topic, keywords and URLs, by code that is given nothing else.
So neither a source nor a model that has read one can put a word into them.
"""

import os
import textwrap
from collections.abc import Iterator, Mapping
from functools import partial

from langgraph_app.article.brief import Brief
from langgraph_app.article.corpus import Found, Lookup, OutsideTool
from langgraph_app.article.evidence import Query
from langgraph_app.checks.text import terms
from langgraph_app.core.concurrency import all_of
from langgraph_app.core.errors import BadInput, BadSettings
from langgraph_app.research.fetching import (
    Domains,
    Fetcher,
    Unreachable,
    domain_of,
    has_credentials,
    host_of,
)
from langgraph_app.research.files import is_url
from langgraph_app.research.retrievers import Retriever
from langgraph_app.research.settings import BUILT_IN_RETRIEVERS, ResearchSettings

_USUAL_KEY = {"tavily": "TAVILY_API_KEY", "openalex": "OPENALEX_API_KEY"}
_TOOLS: dict[str, OutsideTool] = {
    "tavily": "web",
    "searxng": "web",
    "openalex": "academic",
    "langchain": "connector",
}
_KEYWORD_QUERIES = 3
_QUERY_CHARACTERS = 380
"""Tavily refuses 400 or more."""


def lookups_for(
    brief: Brief, settings: ResearchSettings, environ: Mapping[str, str]
) -> list[Lookup]:
    """Raises `BadInput` for a URL, a domain or a retriever that cannot be used."""
    required = [source.strip() for source in brief.required_sources if is_url(source)]
    urls = list(dict.fromkeys([*required, *map(str.strip, filter(is_url, brief.sources))]))
    if not (urls or brief.search):
        return []
    fetcher = Fetcher(settings, _domains(settings, brief.allow_domains, brief.deny_domains))
    _check_urls(urls, fetcher)
    pages = [
        Lookup("fetch", "public", "fetch", url, partial(_fetch, fetcher, url, needed), needed)
        for url, needed in ((url, url in required) for url in urls)
    ]
    retrievers = [_retriever(name, fetcher, environ) for name in dict.fromkeys(brief.search)]
    return pages + [lookup for retriever in retrievers for lookup in _searches(retriever, brief)]


async def probe_retrievers(
    settings: ResearchSettings, environ: Mapping[str, str] = os.environ
) -> list[Query]:
    """One real search with each retriever that the operator has configured."""

    async def probe(name: str) -> Query:
        try:
            retriever = _retriever(name, Fetcher(settings, _domains(settings)), environ)
        except BadSettings as error:
            return Query(text="water", retriever=name, status="failed", detail=str(error))
        return (await _search(retriever, "water")).queries[0]

    return await all_of(map(probe, settings.retrievers))


def _domains(
    settings: ResearchSettings, allow: tuple[str, ...] = (), deny: tuple[str, ...] = ()
) -> Domains:
    def read(entries: tuple[str, ...]) -> tuple[str, ...]:
        if any(not domain_of(entry) or " " in entry or "," in entry for entry in entries):
            raise BadInput(
                "A domain list has an entry that is no domain.", remedy="Write each as example.com."
            )
        return tuple(map(domain_of, entries))

    return Domains((read(allow), read(settings.allow_domains)), read(deny + settings.deny_domains))


def _check_urls(urls: list[str], fetcher: Fetcher) -> None:
    if len(urls) > (limit := fetcher.settings.max_urls):
        raise BadInput(
            f"The brief names more than {limit} URLs.",
            remedy="Name fewer, or raise research.max_urls.",
        )
    for url in urls:
        if not (host := host_of(url)):
            raise BadInput(
                "A source's URL is not a valid http or https address.", remedy="Check it."
            )
        if has_credentials(url):
            raise BadInput(
                f"The URL at {host} holds a password or a key, which would be stored with the run.",
                remedy="Download the page, and give the file as the source.",
            )
        if not fetcher.domains.permit(url):
            raise BadInput(
                f"The domain lists do not allow {host}.",
                remedy="Remove the source, or change the lists.",
            )


def _retriever(name: str, fetcher: Fetcher, environ: Mapping[str, str]) -> Retriever:
    known = {**BUILT_IN_RETRIEVERS, **fetcher.settings.retrievers}
    if not (chosen := known.get(name)):
        raise BadInput(
            f'There is no retriever named "{name}".',
            remedy=f"Use {' or '.join(sorted(known))}, or add it under [research.retrievers].",
        )
    variable = chosen.key_env or _USUAL_KEY.get(chosen.kind, "")
    key = environ.get(variable, "").strip()
    if not key and (chosen.key_env or chosen.kind == "tavily"):
        raise BadSettings(f"The retriever {name} needs a key.", remedy=f"Set {variable}.")
    return Retriever(name, chosen, fetcher, key)


def _searches(retriever: Retriever, brief: Brief) -> Iterator[Lookup]:
    kind = retriever.settings.kind
    keywords = brief.keywords[:_KEYWORD_QUERIES]
    if kind == "openalex":
        # It returns only works that hold every word.
        words = (word.strip(".,:;?!\"'()") for word in brief.topic.split())
        queries = [" ".join(word for word in words if terms(word, brief.language)), *keywords]
    else:
        queries = [brief.topic, *(f"{keyword} {brief.topic}" for keyword in keywords)]
    scope = retriever.settings.scope if kind == "langchain" else "public"
    for query in dict.fromkeys(
        textwrap.wrap(text or brief.topic, _QUERY_CHARACTERS)[0] for text in queries
    ):
        yield Lookup(_TOOLS[kind], scope, retriever.name, query, partial(_search, retriever, query))


async def _fetch(fetcher: Fetcher, url: str, required: bool) -> Found:
    try:
        page = await fetcher.page(url)
    except Unreachable as error:
        detail = f"{url} could not be read: {error}."
        return Found(queries=(Query(text=url, retriever="fetch", status="failed", detail=detail),))
    source = page.source.model_copy(update={"required": required})
    return Found(
        documents=(page.model_copy(update={"source": source}),),
        queries=(Query(text=url, retriever="fetch", status="ok", hits=1),),
    )


async def _search(retriever: Retriever, query: str) -> Found:
    record = partial(Query, text=query, retriever=retriever.name)
    try:
        hits = await retriever.search(query)
    except Unreachable as error:
        detail = f"The search with {retriever.name} failed: {error}."
        return Found(queries=(record(status="failed", detail=detail),))
    queries = [record(status="ok", hits=len(hits.documents))] if hits.documents else []
    queries += [
        record(status="failed", detail=f"In the search with {retriever.name}, {one}.")
        for one in hits.problems
    ]
    empty = record(status="empty", detail=f'{retriever.name} found nothing for "{query}".')
    return Found(documents=tuple(hits.documents), queries=tuple(queries or [empty]))
