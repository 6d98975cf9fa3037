"""A page's files on this machine: what it is asked for with, and `page.json` after an edit."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from langgraph_app.catalog.files import read_bytes, read_text
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.pages.page import Page
from langgraph_app.pages.state import Image, PageBrief

_TEXT_FILES = (".txt", ".md", ".markdown")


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


def _read_image(argument: str) -> Image:
    from langgraph_app.pages.render.images import MAX_BYTES, prepare_image

    whole = os.path.isfile(argument)  # noqa: PTH113
    name, _, alt = (argument, "", "") if whole else argument.partition("=")
    path = Path(name).expanduser()
    return prepare_image(path.name, read_bytes(path, MAX_BYTES), alt)


def render_again(path: Path) -> dict[str, bytes]:
    """The files of an edited `page.json`. Its words are the owner's, so no fact is checked."""
    from langgraph_app.pages.render.rendering import assets_of, render_page

    page = _read_page(path)
    html = render_page(page)
    pictures = {picture.file for section in page.sections for picture in section.pictures}
    own = {file: read_bytes(path.parent / file, 50_000_000) for file in sorted(pictures)}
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
