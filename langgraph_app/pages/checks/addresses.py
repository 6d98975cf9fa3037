"""Where a page may point. Only a spelling that every browser reads in one way is accepted."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from langgraph_app.core.ports import Fault

_HTTPS = re.compile(r"https://([a-z0-9.-]+)(?:[/?#][\w.~:/?#@!$&()*+,;=%-]*)?", re.I | re.ASCII)
_CONTACT = re.compile(r"mailto:[\w.+'-]+@[\w.-]+|tel:\+?\d{3,20}")
_FRAGMENT = re.compile(r"#[\w-]*")
_RUNS = re.compile(r"(?:java|vb)script:", re.IGNORECASE)
_IGNORED = re.compile(r"[\x00-\x20]")


@dataclass(frozen=True)
class Approved:
    domains: Collection[str] = ()
    files: Collection[str] = ()
    """The page's own images."""


def is_link(address: str) -> bool:
    return any(kind.fullmatch(address) for kind in (_HTTPS, _CONTACT, _FRAGMENT))


def link_faults(address: str, approved: Approved) -> Iterator[Fault]:
    if not (_CONTACT.fullmatch(address) or _FRAGMENT.fullmatch(address)):
        yield from load_faults(address, approved)


def load_faults(address: str, approved: Approved) -> Iterator[Fault]:
    if address in approved.files:
        return
    shown = repr(address[:80])
    if _RUNS.match(_IGNORED.sub("", address)):
        yield Fault("script", f"The address {shown} is a script. Take it out.")
    elif not (match := _HTTPS.fullmatch(address)):
        yield Fault("address", f"The address {shown} is not a plain https:// address.")
    elif match[1].lower() not in approved.domains:
        listed = ", ".join(approved.domains) or "none"
        yield Fault("address", f"{match[1]} is not an approved domain. Those are: {listed}.")
