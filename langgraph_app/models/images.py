"""Pictures from a model behind OpenAI's Images API."""

import base64
import os
from collections.abc import Awaitable, Callable

from langgraph_app.core.errors import BadSettings, ModelFailure

_PNG = b"\x89PNG\r\n\x1a\n"


def image_model(model: str) -> Callable[[str], Awaitable[bytes]]:
    provider, _, name = model.partition(":")
    if provider != "openai":
        raise BadSettings(f"{model} cannot draw.", remedy="Set models.image to an openai: model.")

    async def draw(description: str) -> bytes:
        import openai

        from langgraph_app.models.transport import redact

        try:
            key = os.environ.get("OPENAI_API_KEY") or "none"
            async with openai.AsyncOpenAI(api_key=key, max_retries=0, timeout=150) as client:
                reply = await client.images.generate(model=name, prompt=description)
        except openai.APIError as error:
            raise ModelFailure(f"{model} drew nothing.", detail=redact(str(error))) from error
        png = base64.b64decode((reply.data[0].b64_json if reply.data else None) or "")
        if not png.startswith(_PNG):
            raise ModelFailure(f"{model} did not answer with a PNG.")
        return png

    return draw
