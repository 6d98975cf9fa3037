"""Reads the user's files for a page: a description, images, and an edited `page.json`."""

import base64
import hashlib
import io
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from PIL import Image as Pillow
from PIL import ImageOps
from pydantic import ValidationError

from langgraph_app.catalog.files import read_bytes, read_text
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.core.types import one_line
from langgraph_app.pages.page import Page
from langgraph_app.pages.rendering import assets_of, render_page
from langgraph_app.pages.state import PageBrief, PageImage

_TEXT_FILES = (".txt", ".md", ".markdown")
MAX_IMAGE_BYTES = 50_000_000
_MAX_PIXELS = 80_000_000
_LONGEST_SIDE = 1600
_IMAGE_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF")
_FROM_A_CAMERA = re.compile(r"(?i:img|dscn?|pxl|image|photo|screenshot)?[\W\d_]*")


def names_a_file(argument: str) -> bool:
    """A path that is mistyped must not be taken for the description of a business."""
    looks_it = re.fullmatch(r"(?:\S+|\S*[/\\].*)\.(?i:txt|md|markdown|json|docx?|pdf)", argument)
    return bool(looks_it) or os.path.isfile(argument)  # noqa: PTH113 - Path raises on a long text.


def read_page_brief(description: str, images: Sequence[str], **fields: object) -> PageBrief:
    """`description` may name a text file. Each image is `PATH` or `PATH=what it shows`."""
    if names_a_file(description):
        if not description.lower().endswith(_TEXT_FILES):
            raise BadInput(f"{description} is not a text file.", remedy="Give a .txt or .md file.")
        description = read_text(Path(description).expanduser())
    read = tuple({image.file: image for image in map(_read_image, images)}.values())
    if not description.strip():
        raise BadInput("The description is empty.", remedy="Say what the business is and does.")
    try:
        return PageBrief.model_validate({"description": description, "images": read, **fields})
    except ValidationError as error:
        raise BadInput(f"{explain(error)}.", remedy="See copydesk page --help.") from error


def _read_image(argument: str) -> PageImage:
    whole = os.path.isfile(argument)  # noqa: PTH113
    name, _, alt = (argument, "", "") if whole else argument.partition("=")
    path = Path(name).expanduser()
    return prepare_image(path.name, read_bytes(path, MAX_IMAGE_BYTES), alt)


def render_again(path: Path) -> dict[str, bytes]:
    """The files of an edited `page.json`. Its words are the owner's, so no fact is checked."""
    page = _read_page(path)
    html = render_page(page)
    pictures = {picture.file for section in page.sections for picture in section.pictures}
    own = {file: read_bytes(path.parent / file, MAX_IMAGE_BYTES) for file in sorted(pictures)}
    return {"index.html": html.encode(), **assets_of(page), **own}


def _read_page(path: Path) -> Page:
    try:
        return Page.model_validate(json.loads(read_text(path).removeprefix("\ufeff")))
    except json.JSONDecodeError as error:
        raise BadInput(
            f"{path}, line {error.lineno}: {error.msg}.", remedy="Correct it."
        ) from error
    except ValidationError as error:
        raise BadInput(f"{path}: {explain(error)}.", remedy="See docs/pages.md.") from error


def prepare_image(filename: str, data: bytes, alt: str = "") -> PageImage:
    """Without `alt`, the words of the file's name describe it."""
    encoded = _as_webp(filename, data)
    stem = PurePath(filename).stem
    named = "" if _FROM_A_CAMERA.fullmatch(stem) else one_line(re.sub(r"[\W_]+", " ", stem))
    slug = "-".join(re.findall(r"[a-z0-9]+", stem.lower()))[:40] or "image"
    return PageImage(
        file=f"assets/{slug}-{hashlib.sha256(encoded).hexdigest()[:8]}.webp",
        alt=one_line(alt)[:500] or named.capitalize() or "Photograph",
        data=base64.b64encode(encoded).decode(),
    )


def _as_webp(filename: str, data: bytes) -> bytes:
    try:
        with Pillow.open(io.BytesIO(data), formats=_IMAGE_FORMATS) as opened:
            if opened.width * opened.height > _MAX_PIXELS:
                raise Pillow.DecompressionBombError
            opened.draft("RGB", (_LONGEST_SIDE, _LONGEST_SIDE))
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
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    buffer = io.BytesIO()
    # A photograph's metadata can say where it was taken, so none is passed on.
    image.save(buffer, "WEBP", quality=80, icc_profile=profile)
    return buffer.getvalue()
