"""Makes a user's image fit for a page: upright, no larger than needed, and without metadata."""

import base64
import hashlib
import io
import re
from pathlib import PurePath

from PIL import Image as Pillow
from PIL import ImageOps

from langgraph_app.core.errors import BadInput
from langgraph_app.core.types import one_line
from langgraph_app.pages.state import Image

MAX_BYTES = 50_000_000
_MAX_PIXELS = 80_000_000
_LONGEST = 1600
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")
_FROM_A_CAMERA = re.compile(r"(?i:img|dscn?|pxl|image|photo|screenshot)?[\W\d_]*")


def prepare_image(filename: str, data: bytes, alt: str = "") -> Image:
    """Without `alt`, the words of the file's name describe it."""
    encoded = _encoded(filename, data)
    stem = PurePath(filename).stem
    named = "" if _FROM_A_CAMERA.fullmatch(stem) else one_line(re.sub(r"[\W_]+", " ", stem))
    slug = "-".join(re.findall(r"[a-z0-9]+", stem.lower()))[:40] or "image"
    return Image(
        file=f"assets/{slug}-{hashlib.sha256(encoded).hexdigest()[:8]}.webp",
        alt=one_line(alt)[:500] or named.capitalize() or "Photograph",
        data=base64.b64encode(encoded).decode(),
    )


def _encoded(filename: str, data: bytes) -> bytes:
    try:
        with Pillow.open(io.BytesIO(data), formats=_FORMATS) as opened:
            if opened.width * opened.height > _MAX_PIXELS:
                raise Pillow.DecompressionBombError
            opened.draft("RGB", (_LONGEST, _LONGEST))
            upright = ImageOps.exif_transpose(opened)
            profile = opened.info.get("icc_profile") if opened.mode.startswith("RGB") else None
    except Pillow.DecompressionBombError as error:
        raise BadInput(f"{filename} has over 80 megapixels.", remedy="Save it smaller.") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise BadInput(
            f"{filename} is not an image that can be read.", remedy="Save it as JPEG, PNG or WebP."
        ) from error
    if upright.mode.startswith("I;16"):
        upright = upright.point(lambda level: level / 256)
    image = upright.convert("RGBA" if upright.has_transparency_data else "RGB")
    image.thumbnail((_LONGEST, _LONGEST))
    buffer = io.BytesIO()
    # A photograph's metadata can say where it was taken, so none is passed on.
    image.save(buffer, "WEBP", quality=80, icc_profile=profile)
    return buffer.getvalue()
