"""Which URLs and addresses a run may fetch. Nothing here touches the network."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address
from urllib.parse import unquote_plus, urlsplit, urlunsplit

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
