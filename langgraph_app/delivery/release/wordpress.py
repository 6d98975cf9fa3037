"""WordPress, by its REST API and an application password."""

import re
from html import escape, unescape
from typing import Any
from urllib.parse import unquote

import httpx
from pydantic import BaseModel

from langgraph_app.core.errors import BadSettings
from langgraph_app.delivery.release.blog import lines_of
from langgraph_app.delivery.release.client import TargetClient
from langgraph_app.delivery.release.payload import Payload, Post, ReleaseFailed, State, stamp_in

_STATES: dict[str, State] = {
    "publish": "live",
    "future": "scheduled",
    "private": "private",
    "draft": "draft",
    "pending": "draft",
}


class _Content(BaseModel):
    raw: str = ""
    rendered: str = ""


class _WordPressPost(BaseModel):
    id: int
    link: str
    slug: str
    status: str
    title: _Content = _Content()
    excerpt: _Content = _Content()
    content: _Content = _Content()

    def as_post(self, key: str) -> Post:
        stamp = stamp_in(self.content.raw or self.content.rendered, key)
        state = _STATES.get(self.status, "draft")
        return Post(
            id=str(self.id),
            url=self.link,
            state=state,
            slug=unquote(self.slug),
            stamp=stamp,
            lines=_lines(self.title.raw, self.excerpt.raw, self.content.raw),
        )


class _Media(BaseModel):
    source_url: str


class WordPress:
    def __init__(self, client: TargetClient, user: str) -> None:
        secret = client.endpoint.secret()
        named, colon, password = secret.rpartition(":")
        if not (user or colon):
            raise BadSettings(
                "WordPress needs a user as well as an application password.",
                remedy="Set `user` for the target, or spell the secret as user:password.",
            )
        self._client = client
        self._auth = httpx.BasicAuth(user or named, password)
        self._site = re.sub(r"(/wp-json.*|/wp-admin.*|/+)$", "", client.endpoint.url)
        self._pretty: bool | None = None

    async def get(self, post: Post, key: str) -> Post | None:
        response = await self._call("GET", f"posts/{post.id}", {"context": "edit"}, accept=[404])
        if response.status_code == 404:
            return None
        found = self._client.read(response, _WordPressPost)
        now = found.as_post(key)
        # Ids are small numbers, which a restored site gives out again.
        ours = now.stamp or now.slug == post.slug
        return now if ours and found.status != "trash" else None

    async def find(self, key: str, slug: str) -> Post | None:
        # A search plugin can lag behind, and WordPress can change a slug, so ask both ways.
        for query in ({"slug": slug}, {"search": key}):
            for found in await self._list(query):
                if (post := found.as_post(key)).stamp:
                    return post
        return None

    async def taken(self, slug: str) -> bool:
        return bool(await self._list({"slug": slug}, context="view"))

    async def upload(self, filename: str, png: bytes) -> str:
        headers = {
            "Content-Type": "image/png",
            "Content-Disposition": f'attachment; filename="{filename}"',
        }
        response = await self._call("POST", "media", content=png, headers=headers)
        return self._client.read(response, _Media).source_url

    def lines_of(self, payload: Payload, figures: dict[str, str]) -> tuple[str, ...]:
        return _lines(**_fields(payload, figures))

    async def create(self, payload: Payload, figures: dict[str, str], slug: str) -> Post:
        return await self._save("posts", payload, figures, slug=slug, status="draft")

    async def update(self, payload: Payload, figures: dict[str, str], post: Post) -> Post:
        return await self._save(f"posts/{post.id}", payload, figures)

    async def _save(
        self, route: str, payload: Payload, figures: dict[str, str], **more: str
    ) -> Post:
        fields = {
            **_fields(payload, figures),
            **more,
            **({"status": "publish"} if payload.live else {}),
        }
        response = await self._call("POST", route, json=fields)
        return self._client.read(response, _WordPressPost).as_post(payload.key)

    async def _list(self, query: dict[str, str], context: str = "edit") -> list[_WordPressPost]:
        every = {"status": ",".join(_STATES), "context": context, "per_page": "100"}
        response = await self._call("GET", "posts", every | query, accept=[400])
        if response.is_success:
            return self._client.read(response, list[_WordPressPost])
        # WordPress can take a wrong password for none, and then objects only to the query.
        if "rest_forbidden_status" not in response.text:
            raise self._client.failure(response)
        raise ReleaseFailed(
            f"{self._client.endpoint.host} does not let this user write posts.",
            remedy="Check the secret, the user's role, and that the web server passes the "
            "Authorization header on to WordPress.",
        )

    async def _call(
        self, method: str, route: str, query: dict[str, str] | None = None, **options: Any
    ) -> httpx.Response:
        if await self._has_pretty_links():
            url = f"{self._site}/wp-json/wp/v2/{route}"
        else:
            url, query = f"{self._site}/", {"rest_route": f"/wp/v2/{route}", **(query or {})}
        return await self._client.request(method, url, params=query, auth=self._auth, **options)

    async def _has_pretty_links(self) -> bool:
        """A site with plain permalinks has no /wp-json, and answers there with a page."""
        if self._pretty is None:
            url = f"{self._site}/wp-json/wp/v2/posts?per_page=1"
            answer = await self._client.request("GET", url, auth=self._auth, accept=[301, 404])
            self._pretty = answer.is_success and "json" in answer.headers.get("content-type", "")
        return self._pretty


def _fields(payload: Payload, figures: dict[str, str]) -> dict[str, str]:
    return {
        "title": _as_plain_text(escape(payload.published.title, False)),
        "excerpt": _as_plain_text(escape(payload.published.description, False)),
        # In an HTML block, WordPress adds no paragraphs of its own.
        "content": f"<!-- wp:html -->\n{_as_plain_text(payload.html(figures))}\n<!-- /wp:html -->",
    }


def _lines(title: str, excerpt: str, content: str) -> tuple[str, ...]:
    return lines_of(content, title=unescape(title), excerpt=unescape(excerpt))


def _as_plain_text(html: str) -> str:
    """WordPress would run `[name]` as a shortcode, and embed an address that stands alone."""
    unbracketed = re.sub(r"\[(?!\d+\]</a>)", "&#91;", html)
    return re.sub(r"(?im)((?:^|<p>)\s*https?):", r"\1&#58;", unbracketed)
