"""Starts a landing page from a form, and reads the owner's changes from another."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from langgraph_app.briefs.fields import fields_from
from langgraph_app.briefs.forms import Form
from langgraph_app.core.errors import BadInput, explain
from langgraph_app.core.types import one_line
from langgraph_app.pages.description import contact_item
from langgraph_app.pages.files import prepare_image
from langgraph_app.pages.page import Item, Page, PageSection
from langgraph_app.pages.state import MAX_IMAGES, PageBrief, PageEdit, PageImage
from langgraph_app.service.access import Caller
from langgraph_app.service.forms import start
from langgraph_app.service.wiring import Service
from langgraph_app.storage.runs import Run

_LISTS = ("custom", "domains")
_CHOOSE_AGAIN = "Choose the images again."


def form_of(brief: PageBrief) -> Form:
    values = brief.model_dump(exclude={"images"}, exclude_none=True)
    values |= {name: "\n".join(values[name]) for name in _LISTS}
    return Form(values, errors={"images": _CHOOSE_AGAIN} if brief.images else {})


async def submit(
    service: Service, caller: Caller, form: Form, files: Sequence[tuple[str, bytes]], nonce: str
) -> Run | None:
    """None if the form now has errors."""
    brief = await asyncio.to_thread(_brief, form, files)
    if brief and not form.errors:
        with form.blaming("description"):
            return await start(service, caller, brief, nonce)
    if files:
        form.refuse("images", _CHOOSE_AGAIN)
    return None


def _brief(form: Form, files: Sequence[tuple[str, bytes]]) -> PageBrief | None:
    fields: dict[str, Any] = {**form.values, "language": None, "images": []}
    for name in _LISTS:
        fields[name] = [line.strip() for line in fields[name].splitlines() if line.strip()]
    with form.blaming("language"):
        fields |= fields_from({"language": form.values["language"]})
    for name, data in files[: MAX_IMAGES + 1]:  # One too many is enough to be refused.
        with form.blaming("images"):
            fields["images"].append(prepare_image(name, data))
    return form.validated(PageBrief, fields)


ROW_FIELDS = {
    **dict.fromkeys(("offer", "features", "steps", "testimonials"), ("title", "text")),
    "pricing": ("title", "price", "text"),
    "contact": ("text",),
}
"""The words of a row, for each kind of section that has rows."""


def texts_of(page: Page) -> dict[str, str]:
    """Every text that the owner can change, by its field's name. Each list has a spare row."""
    texts = {"name": page.name}
    for section in page.sections:
        names = ("label", "heading", "text", *(["action"] if section.action else []))
        own = {name: getattr(section, name) for name in names}
        for n, item in enumerate((*section.items, Item())):
            own |= {f"{n}.{name}": getattr(item, name) for name in ROW_FIELDS.get(section.kind, ())}
        own |= {f"alt.{n}": picture.alt for n, picture in enumerate(section.pictures)}
        own |= {"html": section.custom.html} if section.custom else {}
        texts |= {f"{section.id}.{name}": text for name, text in own.items()}
    return texts


def edit_of(
    page: Page, typed: Mapping[str, str], photos: Mapping[str, Sequence[tuple[str, bytes]]]
) -> PageEdit:
    """`photos` are by section id. Call it in a thread, since it converts images."""
    texts, sections, images = {**texts_of(page), **typed}, [], list[PageImage]()
    for section in page.sections:
        prefix = f"{section.id}."
        own = {
            name.removeprefix(prefix): text
            for name, text in texts.items()
            if name.startswith(prefix)
        }
        files = photos.get(section.id, ())[: MAX_IMAGES + 1]
        added = [prepare_image(name, data, own.get("alt.new", "")) for name, data in files]
        sections.append(_section(section, own, added))
        images += added
    try:
        changed = {**dict(page), "name": texts["name"], "sections": sections}
        return PageEdit.model_validate({"page": changed, "images": images})
    except ValidationError as error:
        raise BadInput(f"{explain(error)}.") from error


def _section(
    section: PageSection, own: Mapping[str, str], added: Sequence[PageImage]
) -> dict[str, Any]:
    pictures = [
        {"file": picture.file, "alt": own[f"alt.{n}"]}
        for n, picture in enumerate(section.pictures)
        if not own.get(f"remove.{n}")
    ]
    return {
        **dict(section),
        **{name: own[name] for name in ("label", "heading", "text", "action") if name in own},
        "items": list(_rows(section, own)),
        "pictures": [*pictures, *(image.picture() for image in added)],
        "custom": section.custom and {**dict(section.custom), "html": own["html"]},
    }


def _rows(section: PageSection, own: Mapping[str, str]) -> Iterator[Item]:
    """A row whose fields are all empty is removed."""
    spare = Item(icon=section.items[-1].icon if section.items else "")
    for n, item in enumerate((*section.items, spare)):
        words = {name: one_line(own[f"{n}.{name}"]) for name in ROW_FIELDS.get(section.kind, ())}
        if section.kind == "contact" and words["text"] not in ("", item.text):
            yield contact_item(words["text"])  # Its link must lead to the new number or address.
        elif any(words.values()):
            yield item.model_copy(update=words)
