"""Ghost, by its Admin API and an integration's key."""

import re
import time
from typing import Any
from urllib.parse import quote

import httpx
import jwt
from pydantic import BaseModel, Field

from langgraph_app.core.errors import BadSettings
from langgraph_app.delivery.release.blog import lines_of
from langgraph_app.delivery.release.client import TargetClient
from langgraph_app.delivery.release.payload import Payload, Post, State, TargetUnreachable, stamp_in

_STATES: dict[str, State] = {"published": "live", "scheduled": "scheduled", "sent": "private"}
_LONGEST_EXCERPT = 300
_TEXT_FIELDS = {"title", "meta_title", "meta_description", "custom_excerpt"}


class _GhostPost(BaseModel):
    id: str
    url: str
    slug: str
    status: str
    updated_at: str
    html: str | None = None
    title: str = ""
    meta_title: str | None = None
    meta_description: str | None = None
    custom_excerpt: str | None = None

    def as_post(self, key: str) -> Post:
        return Post(
            id=self.id,
            url=self.url,
            slug=self.slug,
            state=_STATES.get(self.status, "draft"),
            stamp=stamp_in(self.html or "", key),
            revision=self.updated_at,
            lines=lines_of(self.html or "", **self.model_dump(include=_TEXT_FIELDS)),
        )


class _PostList(BaseModel):
    posts: list[_GhostPost]


class _SavedPosts(BaseModel):
    posts: list[_GhostPost] = Field(min_length=1)


class _UploadedImage(BaseModel):
    url: str


class _UploadedImages(BaseModel):
    images: list[_UploadedImage] = Field(min_length=1)


class Ghost:
    def __init__(self, client: TargetClient) -> None:
        key = re.fullmatch(r"([^:\s]+):((?:[0-9a-fA-F]{2})+)", client.endpoint.secret())
        if key is None:
            raise BadSettings(
                "Ghost's secret is not an Admin API key, which is spelt id:secret.",
                remedy="Copy it from a custom integration in Ghost's settings.",
            )
        self._client = client
        self._key_id, self._secret = key[1], bytes.fromhex(key[2])
        self._api = re.sub(r"/ghost(/api/.*|/#.*)?/*$|/+$", "", client.endpoint.url)

    async def get(self, post: Post, key: str) -> Post | None:
        found = await self._posts(f"posts/{quote(post.id, safe='')}/")
        return found[0].as_post(key) if found else None

    async def find(self, key: str, slug: str) -> Post | None:
        # Ghost respells some slugs, so the marker is also searched for.
        for route, query in ((_by_slug(slug), {}), ("posts/", {"filter": f"html:~'{key}'"})):
            for found in await self._posts(route, **query):
                if (post := found.as_post(key)).stamp:
                    return post
        return None

    async def taken(self, slug: str) -> bool:
        return bool(await self._posts(_by_slug(slug)))

    async def upload(self, filename: str, png: bytes) -> str:
        files = {"file": (filename, png, "image/png")}
        response = await self._call("POST", "images/upload/", files=files)
        return self._client.read(response, _UploadedImages).images[0].url

    def lines_of(self, payload: Payload, figures: dict[str, str]) -> tuple[str, ...]:
        return lines_of(**_fields(payload, figures))

    async def create(self, payload: Payload, figures: dict[str, str], slug: str) -> Post:
        return await self._save("POST", "posts/", payload, figures, slug=slug, status="draft")

    async def update(self, payload: Payload, figures: dict[str, str], post: Post) -> Post:
        route = f"posts/{quote(post.id, safe='')}/"
        return await self._save("PUT", route, payload, figures, updated_at=post.revision)

    async def _save(
        self, method: str, route: str, payload: Payload, figures: dict[str, str], **more: str
    ) -> Post:
        fields = {**_fields(payload, figures), **more}
        fields |= {"status": "published"} if payload.live else {}
        query = {"source": "html", "formats": "html"}
        body = {"posts": [fields]}
        response = await self._call(method, route, params=query, json=body, accept=[409])
        if response.status_code == 409:
            raise TargetUnreachable(
                "Someone is editing the post in Ghost.", remedy="Release again."
            )
        return self._client.read(response, _SavedPosts).posts[0].as_post(payload.key)

    async def _posts(self, route: str, **query: str) -> list[_GhostPost]:
        # 422 is Ghost's answer to a slug that no post of its own could have.
        response = await self._call(
            "GET", route, params={"formats": "html", **query}, accept=[404, 422]
        )
        return self._client.read(response, _PostList).posts if response.is_success else []

    async def _call(self, method: str, route: str, **options: Any) -> httpx.Response:
        now = int(time.time())
        claims = {"iat": now, "exp": now + 300, "aud": "/admin/"}
        token = jwt.encode(claims, self._secret, "HS256", {"kid": self._key_id})
        headers = {"Authorization": f"Ghost {token}", "Accept-Version": "v5.0"}
        url = f"{self._api}/ghost/api/admin/{route}"
        return await self._client.request(method, url, headers=headers, **options)


def _fields(payload: Payload, figures: dict[str, str]) -> dict[str, str]:
    published = payload.published
    fields = {
        "title": published.title,
        # Outside an HTML card, Ghost's conversion would drop tables and the marker.
        "html": f"<!--kg-card-begin: html-->\n{payload.html(figures)}\n<!--kg-card-end: html-->",
    }
    if seo := published.record.seo:
        fields |= {"meta_title": seo.title, "meta_description": seo.description}
    if 0 < len(published.description) <= _LONGEST_EXCERPT:
        fields["custom_excerpt"] = published.description
    return fields


def _by_slug(slug: str) -> str:
    return f"posts/slug/{quote(slug, safe='')}/"
