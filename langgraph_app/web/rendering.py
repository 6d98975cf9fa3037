"""Turns a template into a response. Every value is escaped, and a missing one is an error."""

import asyncio
import re
import secrets
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from langgraph_app.article.findings import count_standings
from langgraph_app.article.markdown import describe, labels, link_to
from langgraph_app.core.trail import Usage
from langgraph_app.delivery.exports.html import embedded, inline, marked
from langgraph_app.delivery.exports.published import is_web_address
from langgraph_app.service.statistics import StageStatistics

_FOR_AN_OPERATOR = re.compile(
    r"(?<![\w-])--[a-z]|\bCOPYDESK_|\b[A-Z_]+_(?:KEY|URL|SECRET|TOKEN)\b"
    r"|\bcopydesk(?:\.toml| [a-z])|pip install|environment variable"
)
_PAGE = re.compile(r"pp?\. (\d+)")
_NAMES = {
    "call_writer": "Assignments",
    "seo": "SEO",
    "raw_html": "Raw HTML",
    "human_review": "Review",
    "awaiting_review": "Needs review",
    "wordpress": "WordPress",
    "linkedin": "LinkedIn",
    "how-to": "How-to",
}


def _name(code: str) -> str:
    return _NAMES.get(code) or code.replace("_", " ").replace("-", " ").capitalize()


def _count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def _duration(seconds: float) -> str:
    if seconds < 59.5:
        return f"{seconds:.{2 if seconds < 1 else 1 if seconds < 10 else 0}f} s"
    return "{} min {} s".format(*divmod(round(seconds), 60))


def _dollars(amount: float) -> str:
    return f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"


def _cost(usage: Usage | StageStatistics, runs: int = 1) -> str:
    amount = _dollars(usage.dollars / max(runs, 1))
    if usage.unpriced:
        return f"over {amount}" if usage.dollars else "no price set"
    return amount


def _for_editors(message: object) -> str:
    """Drop the sentences that name a flag, a variable or a command: an editor cannot use them."""
    sentences = re.split(r"(?<=[.!?])\s+", str(message))
    kept = [sentence for sentence in sentences if not _FOR_AN_OPERATOR.search(sentence)]
    if kept and kept[0] == sentences[0]:
        return " ".join(kept)
    return " ".join([*kept, "Copydesk's settings do not allow this. Ask whoever runs it."])


def _fragment(locator: str, words: str) -> str:
    """Opens a file at a passage's first page, and has the browser find and mark `words` there."""
    page = f"page={found[1]}" if (found := _PAGE.match(locator)) else ""
    # A hyphen is part of a text fragment's syntax, and `quote` leaves it as it is.
    text = quote(" ".join(words.split()), safe="").replace("-", "%2D")
    return f"#{page}:~:text={text}" if text else f"#{page}"


def _time(at: datetime) -> Markup:
    """In UTC. desk.js changes it to the reader's time zone."""
    at = at.astimezone(UTC)
    return Markup('<time datetime="{}">{}</time>').format(
        at.isoformat(), f"{at:%d %b %Y, %H:%M} UTC"
    )


_TEMPLATES = Environment(
    loader=PackageLoader("langgraph_app.web"),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    name=_name,
    counted=_count,
    thousands="{:,}".format,
    duration=_duration,
    cost=_cost,
    time=_time,
    fragment=_fragment,
    for_editors=_for_editors,
    inline=lambda text: Markup(inline(text)),
    embedded=embedded,
    marked=lambda sentence: Markup(marked(sentence)),
    standings=count_standings,
    describe=describe,
    link=link_to,
)
_TEMPLATES.tests["web_address"] = lambda url: bool(url) and is_web_address(url)
_TEMPLATES.tests["page"] = lambda locator: bool(_PAGE.match(locator))
_TEMPLATES.globals.update(labels=labels, nonce=lambda: secrets.token_hex(8))


def compile_templates() -> None:
    """At start-up, so that no visitor waits for it."""
    for name in _TEMPLATES.list_templates():
        _TEMPLATES.get_template(name)


async def render(
    request: Request, template: str, status: int = 200, /, **values: Any
) -> HTMLResponse:
    # A long article takes tenths of a second, which other requests must not wait for.
    html = await asyncio.to_thread(
        _TEMPLATES.get_template(f"{template}.html").render,
        root=request.scope["root_path"],
        caller=getattr(request.state, "caller", None),
        csrf=getattr(request.state, "csrf", ""),
        done=request.query_params.get("done", ""),
        **values,
    )
    return HTMLResponse(html, status)


def redirect(request: Request, path: str, **query: str) -> RedirectResponse:
    address = f"{request.scope['root_path']}{path}?{urlencode(query)}".removesuffix("?")
    return RedirectResponse(address, 303)
