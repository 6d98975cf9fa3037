"""Fetches pages: only from allowed domains, never from an internal address, and within limits."""

import asyncio
import re
import socket
import ssl
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from pathlib import PurePosixPath
from urllib.parse import unquote_plus, urlsplit, urlunsplit

import httpx
from protego import Protego

from langgraph_app.article.corpus import Reading, SourceDocument
from langgraph_app.article.evidence import Source
from langgraph_app.core.types import DataScope, one_line
from langgraph_app.research.readers import READERS, UnreadableFile, read_bytes
from langgraph_app.research.settings import ResearchSettings

Network = IPv4Network | IPv6Network
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_ALSO_INTERNAL = (IPv4Network("192.0.0.0/24"), IPv4Network("168.63.129.16/32"))
"""Protocol assignments, which older Pythons call global, and Azure's host endpoint."""
_SECRET_PARAMETER = re.compile(
    r"(?:.*[_-])?(?:(?:api|access|auth)?(?:token|secret|passw(?:or)?d|pwd|credential|signature)=.+"
    r"|(?:api|access)[_-]?key=.+|(?:key|sig|auth|jwt|sessionid)=.{16,})",
    re.IGNORECASE,
)
_AGENT = "Copydesk"
_PAGES = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8"
_REDIRECTS = 5
_AT_ONCE = 8
_MEANS_WINDOWS_1252 = ("iso-8859-1", "iso8859-1", "latin1", "us-ascii", "ascii")
"""Browsers read these so, and pages rely on it for the euro sign, dashes and quotation marks."""
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "application/vnd.openxmlformats-officedocument.presentationml.presentation": ".pptx",
    "text/vtt": ".vtt",
}
_TEXT = (".html", ".htm", ".md", ".markdown", ".txt", ".csv", ".tsv", ".vtt", ".srt")
"""The formats that a reply's charset applies to."""


def is_internal(address: str, allowed: Iterable[Network] = ()) -> bool:
    found = _unwrapped(ip_address(address))
    if any(found in network for network in allowed):
        return False
    if isinstance(found, IPv6Address):
        return not (found.is_global and found in _GLOBAL_UNICAST and not found.teredo)
    return not found.is_global or found.is_multicast or any(found in net for net in _ALSO_INTERNAL)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    """An IPv6 address can carry an IPv4 one, and reach it."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address


def host_of(url: str) -> str:
    """The host of an http or https URL, as DNS spells it. "" for anything else."""
    try:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or parts.port == 0 or "\\" in parts.netloc:
            return ""
        return (parts.hostname or "").encode("idna").decode().rstrip(".")
    except ValueError:
        return ""


def without_credentials(url: str) -> str:
    parts = urlsplit(url)
    query, fragment = (
        "&".join(p for p in text.split("&") if not _SECRET_PARAMETER.fullmatch(unquote_plus(p)))
        for text in (parts.query, parts.fragment)
    )
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, query, fragment))


def has_credentials(url: str) -> bool:
    return without_credentials(url) != urlunsplit(urlsplit(url))


def domain_of(entry: str) -> str:
    """An entry of a domain list as people write it: `*.example.com`, or a whole URL."""
    return host_of(entry if "://" in entry else f"https://{entry.lstrip('*.')}").removeprefix(
        "www."
    )


@dataclass(frozen=True)
class Domains:
    """A domain covers its subdomains."""

    allow: tuple[tuple[str, ...], ...] = ()
    """Lists of which a host must be on each, so that a brief cannot widen the operator's."""
    deny: tuple[str, ...] = ()

    def permit(self, url: str) -> bool:
        host = host_of(url)
        listed = all(_on_list(host, domains) for domains in self.allow if domains)
        return bool(host) and listed and not self.denies(url)

    def denies(self, url: str) -> bool:
        return _on_list(host_of(url), self.deny)


def _on_list(host: str, domains: Iterable[str]) -> bool:
    return any(f".{host}".endswith(f".{domain}") for domain in domains)


class Unreachable(Exception):
    """Why a page or a service gave nothing. Its message is safe to show and to store."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes
    charset: str | None


def headers_for(settings: ResearchSettings, accept: str) -> dict[str, str]:
    agent = f"{_AGENT} (+{settings.contact})" if settings.contact else _AGENT
    return {"User-Agent": agent, "Accept": accept, "Accept-Encoding": "gzip"}


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()


async def send(request: httpx.Request, max_mb: float, *, proxies: bool = False) -> Reply:
    """One request on a connection of its own, so that no cookie or session passes between runs."""
    tls = await asyncio.to_thread(_tls)
    client = await asyncio.to_thread(httpx.AsyncClient, verify=tls, trust_env=proxies, timeout=None)
    async with client:
        response = await client.send(request, stream=True)
        body = await _bounded_body(response, max_mb)
    return Reply(response.status_code, response.headers, body, response.charset_encoding)


async def _bounded_body(response: httpx.Response, max_mb: float) -> bytes:
    # httpx would unpack a whole chunk before its size could be seen.
    packed = response.headers.get("content-encoding", "").lower() in ("gzip", "deflate")
    unpacker, limit = zlib.decompressobj(zlib.MAX_WBITS | 32), int(max_mb * 1e6)
    body = bytearray()
    async for chunk in response.aiter_raw():
        body += unpacker.decompress(chunk, limit + 1 - len(body)) if packed else chunk
        if max(len(body), response.num_bytes_downloaded) > limit:
            raise Unreachable(f"it is larger than {max_mb:g} MB (research.max_page_mb)")
    if packed and body and not unpacker.eof:
        raise Unreachable("it was cut off before its end")
    return bytes(body)


@asynccontextmanager
async def within(seconds: float) -> AsyncIterator[None]:
    """A deadline, under which every network error becomes `Unreachable`."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError as error:
        raise Unreachable(f"it did not answer within {seconds:g} seconds") from error
    except socket.gaierror as error:
        raise Unreachable("its host was not found") from error
    except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
        # The library's own words can repeat a URL or a header, and so a key.
        raise Unreachable(f"the connection failed ({type(error).__name__})") from error


async def addresses_of(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


class Fetcher:
    """One run's pages. Each is fetched once."""

    def __init__(self, settings: ResearchSettings, domains: Domains) -> None:
        self.settings = settings
        self.domains = domains
        self._pages: dict[str, SourceDocument] = {}
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._robots: dict[str, Protego] = {}
        self._slots = asyncio.Semaphore(_AT_ONCE)

    async def page(self, url: str, *, found: bool = False) -> SourceDocument:
        """A page that a search `found`, and no person named, is read only if robots.txt allows."""
        async with self._locks[url]:
            if url not in self._pages:
                async with self._slots, within(self.settings.timeout_seconds):
                    final, reply = await self._follow(url, found)
                reading = await asyncio.to_thread(_read, final, reply)
                self._pages[url] = page_document(str(final), reading)
        return self._pages[url]

    async def _rules_at(self, url: httpx.URL) -> Protego:
        robots = str(url.join("/robots.txt"))
        async with self._locks[f"rules of {robots}"]:
            if robots not in self._robots:
                text = ""
                with suppress(Unreachable):  # A site that has no such file has no rules.
                    _, reply = await self._follow(robots)
                    text = reply.body[:500_000].decode("utf-8-sig", "replace")
                self._robots[robots] = await asyncio.to_thread(Protego.parse, text)
        return self._robots[robots]

    async def _follow(self, start: str, as_robot: bool = False) -> tuple[httpx.URL, Reply]:
        # Some sites redirect until a cookie comes back. None outlives this one page.
        url, cookies = httpx.URL(start), httpx.Cookies()
        for _ in range(_REDIRECTS + 1):
            if as_robot and not (await self._rules_at(url)).can_fetch(str(url), _AGENT):
                raise Unreachable("its site's robots.txt does not allow it")
            asked = httpx.Request(
                "GET", url, headers=headers_for(self.settings, _PAGES), cookies=cookies
            )
            reply = await self._get(url, asked.headers)
            cookies.extract_cookies(
                httpx.Response(reply.status, headers=reply.headers, request=asked)
            )
            if reply.status == 200:
                return url, reply
            if not (httpx.codes.is_redirect(reply.status) and "location" in reply.headers):
                raise Unreachable(f"it answered with status {reply.status}")
            url = url.join(reply.headers["location"])
        raise Unreachable(f"it redirects more than {_REDIRECTS} times")

    async def _get(self, url: httpx.URL, headers: httpx.Headers) -> Reply:
        if not self.domains.permit(str(url)):
            raise Unreachable(f"it leads to {host_of(str(url)) or 'a place'}, which is not allowed")
        host = url.raw_host.decode()
        addresses = await addresses_of(host)
        if any(is_internal(address, self.settings.allow_networks) for address in addresses):
            raise Unreachable(
                f"{host} is an internal address, which only research.allow_networks can allow"
            )
        for address in addresses[:-1]:
            try:
                return await send(_pinned(url, address, headers), self.settings.max_page_mb)
            except httpx.ConnectError:
                continue
        return await send(_pinned(url, addresses[-1], headers), self.settings.max_page_mb)


def _pinned(url: httpx.URL, address: str, headers: httpx.Headers) -> httpx.Request:
    """Goes to the address that was checked, so a second answer from DNS cannot redirect it."""
    return httpx.Request(
        "GET",
        url.copy_with(host=address, userinfo=b""),
        headers=headers,  # With the Host of `url`.
        extensions={"sni_hostname": url.raw_host.decode()},
    )


def _read(url: httpx.URL, reply: Reply) -> Reading:
    kind = reply.headers.get("content-type", "").partition(";")[0].strip().lower()
    named = PurePosixPath(url.path).suffix.lower()
    suffix = _SUFFIXES.get(kind) or (named if named in READERS else "")
    if not suffix and kind == "text/plain":
        suffix = ".txt"
    body = reply.body
    if reply.charset and suffix in _TEXT:
        charset = "cp1252" if reply.charset in _MEANS_WINDOWS_1252 else reply.charset
        headers = {b"content-type": f"text/plain; charset={charset}".encode()}
        body = httpx.Response(200, headers=headers, content=body).text.encode()
    try:
        return read_bytes(f"page{suffix}", body, web=True)
    except UnreadableFile as error:
        raise Unreachable(f"it {error.why.partition('. ')[0].rstrip('.')}") from error


def page_document(
    url: str | None,
    reading: Reading,
    *,
    title: str = "",
    name: str = "",
    scope: DataScope = "public",
    authors: tuple[str, ...] = (),
    published: str = "",
) -> SourceDocument:
    name = one_line(name)[:200] or host_of(url or "").removeprefix("www.")
    source = Source(
        id=reading.id,
        title=reading.title or one_line(title)[:300] or name,
        name=name,
        url=url and without_credentials(one_line(url)),
        kind="web page" if url and reading.kind == "document" else reading.kind,
        publisher=reading.publisher,
        authors=tuple(map(one_line, authors)) or reading.authors,
        published=one_line(published) or reading.published,
        scope=scope,
    )
    return SourceDocument(source=source, reading=reading)
