"""Messages signed to the Standard Webhooks specification."""

import json
import re
from datetime import UTC, datetime

from standardwebhooks.webhooks import Webhook

from langgraph_app.core.errors import BadSettings
from langgraph_app.delivery.exports.html import BodyRenderer
from langgraph_app.delivery.release.client import connect, with_retries
from langgraph_app.delivery.release.payload import Payload, Post
from langgraph_app.delivery.release.settings import Endpoint

# The library would pass over other characters, and sign with a key that nobody else has.
_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4})+([A-Za-z0-9+/]{2,3}=*)?")


async def send_message(
    endpoint: Endpoint, message_id: str, kind: str, at: datetime, data: dict[str, object]
) -> None:
    """Every attempt carries the same id and body, with a fresh time and signature."""
    signer = _signer(endpoint)
    message = {"type": kind, "timestamp": at.astimezone(UTC).isoformat(), "data": data}
    body = json.dumps(message, ensure_ascii=False)

    async def attempt() -> None:
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer.sign(message_id, now, body),
        }
        await client.request("POST", endpoint.url, content=body.encode(), headers=headers)

    async with connect(endpoint) as client:
        await with_retries(attempt)


async def send_article(endpoint: Endpoint, payload: Payload) -> Post:
    published = payload.published
    blocks = (block for section in published.article.document.sections for block in section.blocks)
    data: dict[str, object] = {
        "article_id": payload.key,
        "run_id": published.record.run_id,
        "version": payload.version,
        "live": payload.live,
        "title": published.title,
        "slug": payload.slug,
        "description": published.description,
        "language": published.article.language,
        "text_sha256": published.record.text_sha256,
        "markdown": published.text,
        "html": BodyRenderer(published.article, lambda image: image.filename).body(),
        "figures": [b.image.model_dump(exclude={"drawn_from"}) for b in blocks if b.image],
    }
    await send_message(endpoint, payload.release_id, "article.released", payload.requested_at, data)
    scheme = endpoint.url.partition(":")[0]
    return Post(id=payload.release_id, url=f"{scheme}://{endpoint.host}", state="delivered")


def _signer(endpoint: Endpoint) -> Webhook:
    if not _SECRET.fullmatch(secret := endpoint.secret()):
        raise BadSettings(
            "A webhook's secret must be whsec_ followed by base64.",
            remedy="Make one with: echo whsec_$(openssl rand -base64 32)",
        )
    return Webhook(secret)
